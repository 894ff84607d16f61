// A volume's `voxelize` lines. The generated part defines `mesh_is_due` and `mesh_placing`.

#import effect/character
#import effect/voxel
#import voxelizer/program

// The emitter's place on the character goes to `position`, and the character turns about it.
struct MeshPlacing {
    character: Character,
    position: vec3f,
    orient: vec4f,
}

var<private> entered_mesh: MeshPlacing;
// The place on the mesh that is nearest to `voxel`.
var<private> skin: Skin;

// `rand` must give the same for every vertex and voxel.
fn placing_of(mesh: u32, seconds_back: f32) -> MeshPlacing {
    let before = vec4u(random_key, random_stream, bitcast<u32>(time));
    random_key = vec2u();
    random_stream = 0u;
    time -= seconds_back;
    var placing = mesh_placing(mesh);
    random_key = before.xy;
    random_stream = before.z;
    time = bitcast<f32>(before.w);
    placing.orient = select(NO_ROTATION, normalize(placing.orient), any(placing.orient != vec4f()));
    return placing;
}

fn placed_by(placing: MeshPlacing, position: vec3f) -> vec3f {
    return placing.position + qrotate(placing.orient, position - emitter.P);
}

fn enter_mesh(mesh: u32) -> bool {
    entered_mesh = placing_of(mesh, 0.0);
    return is_emitting_voxels() && mesh_is_due(mesh);
}

fn mesh_position(vertex: u32) -> vec3f {
    return placed_by(entered_mesh, skin_vertex(entered_mesh.character, vertex).P);
}

fn find_skin(mesh: u32, triangle: u32) {
    entered_mesh = placing_of(mesh, 0.0);
    let vertices = skin_corners(entered_mesh.character, triangle);
    var corners: mat3x3f;
    for (var corner = 0u; corner < 3u; corner++) {
        corners = mat3x3f(corners[1], corners[2], (mesh_position(vertices[corner]) - voxel.P) / grid_step.voxel);
    }
    let own = skin_at(entered_mesh.character, triangle, nearest_on_triangle(corners, vec3f()).xy);
    skin = own;
    skin.P = placed_by(entered_mesh, own.P);
    skin.N = qrotate(entered_mesh.orient, own.N);
    let carried = (skin.P - placed_by(placing_of(mesh, dt), own.P)) / dt;
    skin.v = emitter.v + qrotate(entered_mesh.orient, own.v - emitter.v) + carried;
}
