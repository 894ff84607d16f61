// Puts the fog over a host's picture. Coloured transmittance takes two blends: multiply, then add.

#import core/screen

var inscatter: texture_2d<f32>;
var transmittance: texture_2d<f32>;

@fragment
fn dim(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return textureLoad(transmittance, vec2u(pixel.xy), 0);
}

@fragment
fn glow(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return textureLoad(inscatter, vec2u(pixel.xy), 0);
}
