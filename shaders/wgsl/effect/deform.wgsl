// The vertex stage of a mesh that its author reshapes. The generated part defines `run_vertex`,
// which changes `vertex`, `HAS_STATEMENTS`, and `animated`, which plays any clips first.

#import draw/mesh
#import effect/point

// In the mesh's own space.
struct MeshVertex {
    P: vec3f,
    N: vec3f,
    uv: vec2f,
    Cd: vec3f,
    point: u32,
    // The width of a pixel there.
    pixel: f32,
}

var<private> vertex: MeshVertex;

// Unless the author sets the normal, it follows from where two places beside the vertex go.
@vertex
fn deform_mesh(@builtin(vertex_index) index: u32, @builtin(instance_index) batch: u32) -> SolidSurface {
    let element = element_of(DrawnVertex(index, batch));
    var rest = mesh_vertices[element.vertex];
    enter_drawn_point(element.index);
    let posed = animated(element.vertex, mat2x3f(rest.position, rest.normal));
    rest.position = posed[0];
    rest.normal = posed[1];
    if !HAS_STATEMENTS {
        return mesh_surface(element, rest);
    }

    let pose = point_poses[element.index];
    let pixel = pixel_at(in_view(pose.position)) * sqrt(3.0) / max(extent_of(pose), 1e-30);
    let side = direction_or(cross(rest.normal, select(up, vec3f(1.0, 0.0, 0.0), abs(rest.normal.y) > 0.7)), vec3f());
    var places = mat3x3f(side, cross(rest.normal, side), vec3f()) * (0.002 * draw_plan.reach);
    let stream = random_stream;
    for (var place = 0u; place < 3u; place++) {
        random_stream = stream;
        vertex = MeshVertex(rest.position + places[0], rest.normal, vec2f(rest.u, rest.v), rest.color, rest.point, pixel);
        run_vertex();
        places = mat3x3f(places[1], places[2], vertex.P);
    }
    let followed = cross(direction_or(places[0] - places[2], vec3f()), direction_or(places[1] - places[2], vec3f()));
    let normal = select(vertex.N, direction_or(followed, rest.normal), all(vertex.N == rest.normal));
    return mesh_surface(element, StoredVertex(vertex.P, vertex.uv.x, normal, vertex.uv.y, vertex.Cd, vertex.point));
}
