// Light is stored as its fourth root. That widens the range of f16, and follows the exponential
// fall of a shadow more closely between texels.

#import core/float

// The sky changes slowly, so its tiles are coarse.
const SKY_TEXELS = 3u;

fn encode_light(light: vec3f) -> vec4f {
    return nearest_f16(vec4f(sqrt(sqrt(max(finite_or_zero(light), vec3f()))), 0.0));
}

fn decode_light(texel: vec4f) -> vec3f {
    let root = texel.rgb * texel.rgb;
    return root * root;
}
