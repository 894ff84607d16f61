// Reads the fluid's history.

#import fog/atmosphere

// Where the air at each place came from, in metres, and how much of its fog has been cleared.
var fluid_history: texture_3d<f32>;

// Fades towards the window's walls, so that it can move without popping.
fn stirring(position: vec3f) -> vec4f {
    let place = atmosphere.fluid_from_view * vec4f(position, 1.0);
    if atmosphere.has_fluid == 0u || !is_inside(place) {
        return vec4f();
    }
    let cells_from_wall = smallest(min(place, 1.0 - place) * vec3f(textureDimensions(fluid_history)));
    return textureSampleLevel(fluid_history, trilinear, place, 0.0) * smoothstep(1.0, 5.0, cells_from_wall);
}
