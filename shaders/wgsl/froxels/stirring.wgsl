// Reads the fluid's history.

#import fog/atmosphere

// Where the air at each place came from, in metres, and how much of its fog has been cleared. That
// is negative where fog has piled up.
var fluid_history: texture_3d<f32>;

// Fades towards the window's open walls, so that it can move without popping.
fn stirring(position: vec3f) -> vec4f {
    let place = atmosphere.fluid_from_view * vec4f(position, 1.0);
    let from_low_walls = vec3f(place.x, select(place.y, 1.0, atmosphere.fluid_is_grounded != 0u), place.z);
    let cells_from_wall = smallest(min(from_low_walls, 1.0 - place) * vec3f(textureDimensions(fluid_history)));
    if atmosphere.has_fluid == 0u || cells_from_wall <= 1.0 {
        return vec4f();
    }
    return textureSampleLevel(fluid_history, trilinear, place, 0.0) * smoothstep(1.0, 5.0, cells_from_wall);
}
