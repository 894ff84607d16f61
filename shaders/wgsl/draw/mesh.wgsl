// A copy of a mesh at each point.

#import draw/surface

struct StoredVertex {
    position: vec3f,
    u: f32,
    normal: vec3f,
    v: f32,
    color: vec3f,
    // Its point's number in the mesh's file.
    point: u32,
}

var<storage> mesh_vertices: array<StoredVertex>;

fn mesh_surface(element: DrawnElement, stored: StoredVertex) -> SolidSurface {
    let pose = point_poses[element.index];
    let axes = eye.turn_to_view * axes_of(pose);
    let position = in_view(pose.position) + axes * stored.position;
    let normal = turned_normal(axes, extent_of(pose), stored.normal);
    var surface = solid_surface(element, element.index, position, normal, vec2f(stored.u, stored.v));
    surface.color *= vec4f(stored.color, 1.0);
    surface.emission *= stored.color;
    return surface;
}

@vertex
fn place_mesh(drawn: DrawnVertex) -> SolidSurface {
    let element = element_of(drawn);
    return mesh_surface(element, mesh_vertices[element.vertex]);
}
