// Rasterizes the ground and the props: depth, and what shading needs to know of each surface.

#import core/noise

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) grain: vec3f,
    @location(3) color: vec3f,
    @location(4) emission: vec3f,
    @location(5) mottle: f32,
}

// The columns of the matrix from the world to clip space.
struct Eye {
    @location(6) x: vec4f,
    @location(7) y: vec4f,
    @location(8) z: vec4f,
    @location(9) w: vec4f,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) normal: vec3f,
    @location(1) grain: vec3f,
    @location(2) color: vec3f,
    @location(3) emission: vec3f,
    @location(4) mottle: f32,
}

struct Surface {
    @location(0) normal: vec4f,
    @location(1) color: vec4f,
    @location(2) emission: vec4f,
}

@vertex
fn project(vertex: Vertex, eye: Eye) -> Fragment {
    let clip = mat4x4f(eye.x, eye.y, eye.z, eye.w) * vec4f(vertex.position, 1.0);
    return Fragment(clip, vertex.normal, vertex.grain, vertex.color, vertex.emission, vertex.mottle);
}

@fragment
fn describe(fragment: Fragment) -> Surface {
    let footprint = length(fwidth(fragment.grain));
    var stain = 0.0;
    var tilt = vec3f();
    // Octaves finer than a pixel would only sparkle.
    for (var frequency = 0.9; fragment.mottle > 0.0 && frequency < 30.0; frequency *= 2.9) {
        let noise = noise_fields(frequency * fragment.grain, 0u).value.xyz * saturate(1.5 - 2.0 * frequency * footprint);
        stain += noise.x;
        tilt += noise;
    }
    let normal = normalize(normalize(fragment.normal) + 0.25 * fragment.mottle * tilt.yzx);
    let color = fragment.color * exp2(1.5 * fragment.mottle * stain);
    return Surface(vec4f(normal, 0.0), vec4f(color, 1.0), vec4f(min(fragment.emission, vec3f(6e4)), 0.0));
}
