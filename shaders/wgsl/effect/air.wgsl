// Reads the fluid that stirs the atmosphere.

#import effect/expressions

var<uniform> air_window: AirWindow;
var air_flow: texture_3d<f32>;
var air_sampler: sampler;

// Fades to zero at the window's walls.
fn air_velocity(position: vec3f) -> vec3f {
    let place = finite_or_zero((air_window.place_from_world * (simulation_to_world() * vec4f(position, 1.0))).xyz);
    let cells_from_wall = smallest(min(place, 1.0 - place) * vec3f(textureDimensions(air_flow)));
    let velocity = textureSampleLevel(air_flow, air_sampler, place, 0.0).xyz * saturate(0.5 * cells_from_wall);
    return turn_into_simulation(host_turn() * velocity) / simulation_scale();
}
