// What marching cubes leaves: one indexed mesh for all volumes.

struct MeshVertex {
    // Metres in its volume's space.
    position: vec3f,
    volume: u32,
    // Outwards, at unit length.
    normal: vec3f,
    // The edge between two voxels that it lies on, as `edge_address` packs it.
    edge: u32,
}

struct MeshCounts {
    // The arguments of an indexed draw. Until `reserve_mesh`, the first is the budget.
    index_count: u32,
    instance_count: u32,
    first_index: u32,
    base_vertex: u32,
    first_instance: u32,
    vertices: u32,
    vertices_wanted: u32,
    triangles_wanted: u32,
    // Triangles that were left with no area, because one of their vertices found no room.
    triangles_voided: atomic<u32>,
}
