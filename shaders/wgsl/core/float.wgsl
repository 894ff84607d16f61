// Bit-level helpers. Compilers may assume that NaN never occurs, so comparisons cannot find one.

const EXPONENT_BITS = 0x7f800000u;
const FAR = 1e30;
const PI = 3.14159265;

fn is_finite(x: f32) -> bool {
    return (bitcast<u32>(x) & EXPONENT_BITS) != EXPONENT_BITS;
}

fn finite_components(x: vec3f) -> vec3<bool> {
    return (bitcast<vec3u>(x) & vec3u(EXPONENT_BITS)) != vec3u(EXPONENT_BITS);
}

fn finite_or_zero(x: vec3f) -> vec3f {
    return select(vec3f(), x, finite_components(x));
}

// Exactly 2^exponent, for exponents from -126 to 127.
fn power_of_two(exponent: i32) -> f32 {
    return bitcast<f32>(u32(exponent + 127) << 23u);
}

// The exponent of the next power of two above a positive `x`.
fn exponent_above(x: f32) -> i32 {
    return i32(bitcast<u32>(x) >> 23u) - 126;
}

// The nearest f16 to a value above -65504. Some drivers truncate when they store, which darkens.
fn nearest_f16(x: vec4f) -> vec4f {
    let bits = bitcast<vec4u>(min(x, vec4f(65504.0)));
    return bitcast<vec4f>((bits + vec4u(0x1000u)) & vec4u(0xffffe000u));
}

// From 0 up to 1, in steps of the golden ratio: any run of indices covers the range evenly.
fn golden_fraction(index: u32) -> f32 {
    return f32((index * 2654435769u) >> 16u) / 65536.0;
}

fn largest(x: vec3f) -> f32 {
    return max(x.x, max(x.y, x.z));
}

fn smallest(x: vec3f) -> f32 {
    return min(x.x, min(x.y, x.z));
}

// An integer that sorts as the float does.
fn sortable_bits(x: f32) -> u32 {
    let bits = bitcast<u32>(x);
    return select(bits | 0x80000000u, ~bits, bits >= 0x80000000u);
}

fn from_sortable_bits(bits: u32) -> f32 {
    return bitcast<f32>(select(~bits, bits & 0x7fffffffu, bits >= 0x80000000u));
}

// `vector` at unit length, or `otherwise` if it has no direction.
fn direction_or(vector: vec3f, otherwise: vec3f) -> vec3f {
    let square = dot(vector, vector);
    return select(otherwise, vector * inverseSqrt(square), square > 1e-30);
}
