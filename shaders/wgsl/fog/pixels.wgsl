// What a view's pixels hold.

#import froxels/lookup

// Volumes with less opacity have no depth.
const FAINTEST = 1e-4;

var glow: texture_2d<f32>;
var inscatter_out: texture_storage_2d<rgba16float, write>;
var transmittance_out: texture_storage_2d<rgba16float, write>;
var depth_out: texture_storage_2d<r32float, write>;

// All fog along a ray, from what `fog/integrate` found and the whole atmosphere.
fn merged(volumes: Veil, air: Veil) -> Veil {
    return Veil(finite_or_zero(volumes.light + volumes.transmittance * air.light), volumes.transmittance * air.transmittance);
}

fn store_pixel(pixel: vec2u, without_glow: Veil, depth: f32) {
    var fog = without_glow;
    if view.has_glow != 0u {
        fog.light += textureLoad(glow, pixel, 0).rgb;
    }
    textureStore(inscatter_out, pixel, inscatter_texel(fog));
    textureStore(transmittance_out, pixel, transmittance_texel(fog));
    textureStore(depth_out, pixel, vec4f(depth));
}

fn inscatter_texel(fog: Veil) -> vec4f {
    return nearest_f16(vec4f(fog.light, 1.0 - mean(fog.transmittance)));
}

fn transmittance_texel(fog: Veil) -> vec4f {
    return nearest_f16(vec4f(fog.transmittance, mean(fog.transmittance)));
}

fn mean(x: vec3f) -> f32 {
    return (x.x + x.y + x.z) / 3.0;
}
