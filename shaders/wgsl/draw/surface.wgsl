// What a solid's vertex stage hands to its fragment stage, in view space.

#import draw/element

struct SolidSurface {
    @builtin(position) @invariant clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
    @location(4) emission: vec3f,
    // Roughness, metalness and the flipbook's frame.
    @location(5) finish: vec3f,
    @location(6) @interpolate(flat) element: u32,
    // The coat, the metres that light spreads within, how open it lies to the sky, and its glow: none below 0, all above 1.
    @location(7) skin: vec4f,
    // Since the frame before.
    @location(8) travel: vec3f,
}

// The same for each point, in the world.
var<storage> point_travels: array<vec3f>;

const PLAIN_SKIN = vec4f(0.0, 0.0, 1.0, 1.0);

// Normals take the cofactors of axes that are about `size` long. A mirror flips them, and shading
// flips them back.
fn turned_normal(axes: mat3x3f, size: f32, normal: vec3f) -> vec3f {
    let unit = axes * (1.0 / max(size, 1e-30));
    return direction_or(mat3x3f(cross(unit[1], unit[2]), cross(unit[2], unit[0]), cross(unit[0], unit[1])) * normal, vec3f());
}

fn solid_surface(element: DrawnElement, point: u32, position: vec3f, normal: vec3f, uv: vec2f) -> SolidSurface {
    let look = point_looks[point];
    let clip = select(OUT_OF_SIGHT, in_clip(position), element.exists);
    return SolidSurface(clip, position, normal, uv, unpack_halves(look.color), unpack_halves(look.emission).rgb, finish_of(look), element.index, PLAIN_SKIN, eye.turn_to_view * point_travels[point]);
}
