// Turns linear fog into a picture: backdrop, exposure, a film-like curve, sRGB and dither.

#import core/float
#import core/hash

// The backdrop's top with the exposure, then its bottom.
var<uniform> look: array<vec4f, 2>;
var inscatter: texture_2d<f32>;
var transmittance: texture_2d<f32>;
var picture: texture_storage_2d<rgba8unorm, write>;

// Nearly linear up to mid-grey, with a slight toe and a long shoulder.
fn film_curve(light: vec3f) -> vec3f {
    let lifted = pow(max(light, vec3f(1e-12)), vec3f(1.25));
    return lifted / (lifted + 0.5);
}

// Curving each channel alone whitens highlights but shifts hues; curving the largest keeps them.
fn tone_map(light: vec3f) -> vec3f {
    let each = film_curve(light);
    let together = light * largest(each) / max(largest(light), 1e-12);
    return mix(together, each, 0.4 + 0.6 * largest(each));
}

fn to_srgb(linear: vec3f) -> vec3f {
    return select(1.055 * pow(max(linear, vec3f(1e-12)), vec3f(1.0 / 2.4)) - 0.055, 12.92 * linear, linear < vec3f(0.0031308));
}

@compute @workgroup_size(8, 8)
fn develop(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(picture);
    if any(id.xy >= size) {
        return;
    }
    let backdrop = mix(look[0].rgb, look[1].rgb, smoothstep(0.0, 1.0, (f32(id.y) + 0.5) / f32(size.y)));
    let light = textureLoad(inscatter, id.xy, 0).rgb * look[0].a + textureLoad(transmittance, id.xy, 0).rgb * backdrop;
    let dither = (random3(id).x - 0.5) / 255.0;
    textureStore(picture, id.xy, vec4f(to_srgb(tone_map(light)) + dither, 1.0));
}
