// The mesh that marching cubes made of all volumes, as one solid.

#import draw/bounds
#import draw/finish
#import draw/surface
#import mesher/mesh

var<storage> finishes: array<SurfaceFinish>;
var<storage> marched_vertices: array<MeshVertex>;
var<storage> marched_colors: array<vec4f>;
var<storage> marched_velocities: array<vec3f>;
var<storage, read_write> marched_counts: MeshCounts;

fn marched_surface(index: u32) -> SolidSurface {
    let vertex = marched_vertices[index];
    let finish = finishes[vertex.volume];
    let axes = eye.turn_to_view * mat3x3f(finish.to_world[0].xyz, finish.to_world[1].xyz, finish.to_world[2].xyz);
    let position = in_view(finish.to_world[3].xyz) + axes * vertex.position;
    let normal = turned_normal(axes, largest(abs(axes[0]) + abs(axes[1]) + abs(axes[2])), vertex.normal);
    let color = marched_colors[index];
    let gloss = vec3f(finish.roughness, finish.metallic, 0.0);
    let paint = finish.color * mix(vec3f(1.0), color.rgb, finish.tint);
    // It is cut for each pixel, so that veins are sharper than the voxels.
    let glow = select(1.0, (largest(color.rgb) - finish.glow.x) / max(finish.glow.y - finish.glow.x, 1e-3), any(finish.glow > vec2f()));
    let skin = vec4f(finish.coat, finish.subsurface, mix(1.0, color.a, finish.occlusion), glow);
    let travel = finish.drift * vec4f(vertex.position, 1.0) + finish.travel_from_velocity * marched_velocities[index];
    return SolidSurface(in_clip(position), position, normal, vec2f(), vec4f(paint, 1.0), color.rgb * finish.emission, gloss, 0u, skin, eye.turn_to_view * travel);
}

@vertex
fn place_marched(@builtin(vertex_index) index: u32) -> SolidSurface {
    return marched_surface(index);
}

@vertex
fn place_marched_caster(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return select(OUT_OF_SIGHT, marched_surface(index).clip, finishes[marched_vertices[index].volume].casts_shadows != 0u);
}

@compute @workgroup_size(LANES)
fn bound_marched(@builtin(global_invocation_id) id: vec3u) {
    let index = invocation_index(id);
    if index < marched_counts.vertices {
        let vertex = marched_vertices[index];
        bound_sphere(vec4f((finishes[vertex.volume].to_world * vec4f(vertex.position, 1.0)).xyz, 0.0));
    }
}
