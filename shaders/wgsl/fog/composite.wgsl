// Puts the fog over a host's picture. Coloured transmittance takes two blends: multiply, then add.

#import core/screen
#import fog/region

// Of their distance. Depths that differ by less belong to one surface.
const SAME_SURFACE = 0.03;

var inscatter: texture_2d<f32>;
var transmittance: texture_2d<f32>;
var scene_depth: texture_2d<f32>;

@fragment
fn dim(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return textureLoad(transmittance, vec2u(pixel.xy) - region.corner, 0);
}

@fragment
fn glow(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return textureLoad(inscatter, vec2u(pixel.xy) - region.corner, 0);
}

@fragment
fn dim_samples(@builtin(position) pixel: vec4f, @builtin(sample_index) sample: u32) -> @location(0) vec4f {
    return textureLoad(transmittance, ray_for(vec2u(pixel.xy), sample), 0);
}

@fragment
fn glow_samples(@builtin(position) pixel: vec4f, @builtin(sample_index) sample: u32) -> @location(0) vec4f {
    return textureLoad(inscatter, ray_for(vec2u(pixel.xy), sample), 0);
}

fn metres_to(depth: f32) -> f32 {
    let terms = region.depth_terms;
    return abs(terms.x * depth + terms.y) / max(abs(terms.z * depth + terms.w), 1e-12);
}

// A pixel's own ray, or at an outline the neighbour that stopped nearest to where this sample lies.
fn ray_for(pixel: vec2u, sample: u32) -> vec2u {
    let wanted = metres_to(textureLoad(depth_samples, pixel, i32(sample)).r);
    let own = pixel - region.corner;
    var best = own;
    var least = abs(metres_to(textureLoad(scene_depth, own, 0).r) - wanted);
    if least > SAME_SURFACE * wanted {
        for (var index = 0; index < 9; index++) {
            let offset = vec2i(index % 3, index / 3) - 1;
            let other = vec2u(clamp(vec2i(own) + offset, vec2i(), vec2i(region.size) - 1));
            // Of two that are as good, the closer.
            let mismatch = abs(metres_to(textureLoad(scene_depth, other, 0).r) - wanted) + 0.001 * wanted * f32(dot(offset, offset));
            if mismatch < least {
                least = mismatch;
                best = other;
            }
        }
    }
    return best;
}
