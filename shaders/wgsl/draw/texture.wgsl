// A drawing's picture: premultiplied, with one layer for each frame of a flipbook.

#import draw/options

var frames: texture_2d_array<f32>;
var frame_sampler: sampler;

// v runs upwards. Frames blend, and wrap around. It must be called from uniform control flow.
fn texel_at(uv: vec2f, frame: f32) -> vec4f {
    return texel_of_map(0u, uv, frame);
}

// A six-way texture has two maps: all the positive frames, and then all the negative ones.
fn texel_of_map(map: u32, uv: vec2f, frame: f32) -> vec4f {
    if !HAS_TEXTURE {
        return vec4f(1.0);
    }
    let count = textureNumLayers(frames) >> u32(IS_SIX_WAY);
    let first = u32(floor(frame) - f32(count) * floor(frame / f32(count))) % count;
    let place = vec2f(uv.x, 1.0 - uv.y);
    let texel = textureSample(frames, frame_sampler, place, map * count + first);
    if count == 1u {
        return texel;
    }
    return mix(texel, textureSample(frames, frame_sampler, place, map * count + (first + 1u) % count), fract(frame));
}
