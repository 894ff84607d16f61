// What an effect's expressions leave of each point once a frame, for fixed shaders to draw.

#import core/dispatch
#import core/float

// The strand of a point that is not drawn.
const NO_STRAND = 0xffffffffu;
// In a look's `instance`: if the point ends a strand, it joins the strand's first.
const CLOSES_STRAND = 0x80000000u;

// How a sprite turns.
const FACE_CAMERA = 0u;
const FACE_VELOCITY = 1u;
const FACE_UPRIGHT = 2u;
const FACE_ORIENT = 3u;

// In the world. What the three axes mean depends on what is drawn:
//
//     mesh, oriented sprite    its own axes, scaled
//     other sprite             two half sides in the plane that faces the eye; its streak or its up
//     strand                   (radius, 0, 0); nothing; the normal, if it has one
//     line                     nothing; nothing; the way to its other end
struct PointPose {
    position: vec3f,
    // Nine signed 16-bit fractions, and the upper half of the float that they are fractions of.
    axes: array<u32, 5>,
}

// Colours and the finish are pairs of halves.
struct PointLook {
    color: vec2u,
    // With the feather.
    emission: vec2u,
    // Roughness and metalness of a solid; softness and translucency of a transparent.
    finish: u32,
    // A flipbook's frame, or a line's width in pixels.
    frame: f32,
    strand: u32,
    instance: u32,
}

struct RecordCount {
    @size(16) count: u32,
    groups: Groups,
}

fn pack_pose(position: vec3f, axes: mat3x3f) -> PointPose {
    let unit_bits = (bitcast<u32>(max(largest(max(abs(axes[0]), max(abs(axes[1]), abs(axes[2])))), 1e-30)) + 0xffffu) & 0xffff0000u;
    let shares = axes * (1.0 / bitcast<f32>(unit_bits));
    return PointPose(position, array(
        pack2x16snorm(shares[0].xy),
        pack2x16snorm(shares[1].xy),
        pack2x16snorm(shares[2].xy),
        pack2x16snorm(vec2f(shares[0].z, shares[1].z)),
        pack2x16snorm(vec2f(shares[2].z, 0.0)) | unit_bits,
    ));
}

fn axes_of(pose: PointPose) -> mat3x3f {
    let z = vec3f(unpack2x16snorm(pose.axes[3]), unpack2x16snorm(pose.axes[4]).x);
    let shares = mat3x3f(vec3f(unpack2x16snorm(pose.axes[0]), z.x), vec3f(unpack2x16snorm(pose.axes[1]), z.y), vec3f(unpack2x16snorm(pose.axes[2]), z.z));
    return shares * bitcast<f32>(pose.axes[4] & 0xffff0000u);
}

// The axes lengthen no vector by more than this.
fn extent_of(pose: PointPose) -> f32 {
    let axes = axes_of(pose);
    return sqrt(dot(axes[0], axes[0]) + dot(axes[1], axes[1]) + dot(axes[2], axes[2]));
}

// A half has no sign, six bits of exponent and ten of fraction. Not every device can unpack f16.
const HALF_BIAS = 87u << 10u;

fn pack_halves(values: vec4f) -> vec2u {
    let finite = vec4f(finite_or_zero(values.xyz), finite_or_zero(values.www).x);
    let rounded = (bitcast<vec4u>(clamp(finite, vec4f(1e-20), vec4f(1e7))) + 0x1000u) >> vec4u(13u);
    let halves = max(rounded, vec4u(HALF_BIAS)) - HALF_BIAS;
    return halves.xz | (halves.yw << vec2u(16u));
}

fn unpack_halves(words: vec2u) -> vec4f {
    let halves = (words.xxyy >> vec4u(0u, 16u, 0u, 16u)) & vec4u(0xffffu);
    return select(bitcast<vec4f>((halves + HALF_BIAS) << vec4u(13u)), vec4f(), halves == vec4u());
}

// With the frame.
fn finish_of(look: PointLook) -> vec3f {
    return vec3f(unpack_halves(vec2u(look.finish)).xy, look.frame);
}
