//! What a [`Mesher`](crate::Mesher) leaves, on the GPU and on the CPU.

use glam::{IVec3, UVec3, Vec3};
use usva_shaders::{Commands, Latest, shared_struct};

use crate::pool::Brick;
use crate::voxels::{ORIGIN_CELL, download_all, record};

shared_struct! {
    /// A vertex in [`MeshBuffers::vertices`]. The WGSL module `mesher/mesh` declares it too.
    pub struct MeshVertex in "mesher/mesh" {
        /// Metres in its volume's space.
        pub position: Vec3,
        /// The number of its volume.
        pub volume: u32,
        /// Outwards, at unit length.
        pub normal: Vec3,
        edge: u32,
    }
}

shared_struct! {
    pub(super) struct MeshCounts in "mesher/mesh" {
        index_count: u32,
        instance_count: u32,
        first_index: u32,
        base_vertex: u32,
        first_instance: u32,
        vertices: u32,
        vertices_wanted: u32,
        triangles_wanted: u32,
        triangles_voided: u32,
    }
}

impl MeshCounts {
    pub fn with_room_for(triangles: u32) -> Self {
        Self { index_count: 3 * triangles, instance_count: 1, ..Self::default() }
    }
}

/// What one mesh used, wanted and lost.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MeshStats {
    /// Vertices written.
    pub vertices: u32,
    /// Triangles drawn.
    pub triangles: u32,
    /// The triangle budget that the whole mesh needs.
    pub triangles_wanted: u32,
    /// Triangles lost to the budget.
    pub dropped_triangles: u32,
}

impl From<MeshCounts> for MeshStats {
    fn from(counts: MeshCounts) -> Self {
        let MeshCounts { vertices, triangles_wanted, .. } = counts;
        let triangles = counts.index_count / 3 - counts.triangles_voided;
        Self {
            vertices,
            triangles,
            // Scraps of open sheets can run out of vertices first.
            triangles_wanted: triangles_wanted.max(counts.vertices_wanted.saturating_mul(4) / 3),
            dropped_triangles: triangles_wanted - triangles,
        }
    }
}

/// The surfaces of all volumes, in the order of the volumes. Each buffer is also a storage buffer.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct MeshBuffers<'a> {
    /// A vertex buffer of [`MeshVertex`].
    pub vertices: &'a wgpu::Buffer,
    /// A vertex buffer of four floats: linear RGB, white if the volume has no colour, and from 0
    /// to 1 how open the vertex lies within seven voxels.
    pub colors: &'a wgpu::Buffer,
    /// The same for metres a second in the volume's space. Zero if the volume has no velocity.
    pub velocities: &'a wgpu::Buffer,
    /// An index buffer of `u32`, anticlockwise from outside. Past the budget, a triangle that has
    /// lost a vertex is (0, 0, 0).
    pub indices: &'a wgpu::Buffer,
    /// Starts with the arguments of `draw_indexed_indirect`.
    pub draw: &'a wgpu::Buffer,
}

/// One volume's surface on the CPU, in that volume's space. Every vertex is in a triangle.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// In metres.
    pub positions: Vec<Vec3>,
    /// Outwards, at unit length.
    pub normals: Vec<Vec3>,
    /// Linear RGB.
    pub colors: Vec<Vec3>,
    /// In metres a second.
    pub velocities: Vec<Vec3>,
    /// Anticlockwise from outside.
    pub triangles: Vec<[u32; 3]>,
    /// For each vertex, the voxel that its edge starts at, and that edge's axis from 0 to 2.
    pub edges: Vec<(IVec3, usize)>,
}

/// A copy of the mesh, which arrives once the GPU has run the submission that asked for it.
#[derive(Debug)]
pub struct PendingMesh(Latest<[Vec<u32>; 6]>);

impl PendingMesh {
    pub(super) fn request(
        commands: &mut Commands,
        buffers: MeshBuffers,
        bricks: &wgpu::Buffer,
    ) -> Self {
        let MeshBuffers { vertices, colors, velocities, indices, draw } = buffers;
        let parts = Latest::default();
        download_all(commands, [vertices, colors, velocities, indices, draw, bricks], &parts);
        Self(parts)
    }

    /// Whether it has arrived.
    pub fn is_ready(&self) -> bool {
        !self.0.lock().iter().any(Vec::is_empty)
    }

    /// The surface of one volume. `None` until the copy has arrived.
    pub fn of_volume(&self, volume: u32) -> Option<Mesh> {
        let parts = self.is_ready().then(|| self.0.lock())?;
        let [vertices, colors, velocities, indices, counts, bricks] = &*parts;
        let counts: MeshCounts = record(counts, 0);
        let vertices: &[MeshVertex] = bytemuck::cast_slice(vertices);
        let vector =
            |words: &[u32], at: usize| Vec3::from_slice(bytemuck::cast_slice(&words[4 * at..]));

        let (mut mesh, mut numbers) = (Mesh::default(), vec![None; counts.vertices as usize]);
        let triangles = indices[..counts.index_count as usize].as_chunks::<3>().0.iter();
        for triangle in
            triangles.filter(|[a, b, _]| a != b && vertices[*a as usize].volume == volume)
        {
            let renumbered = triangle.map(|index| index as usize).map(|at| {
                *numbers[at].get_or_insert_with(|| {
                    mesh.positions.push(vertices[at].position);
                    mesh.normals.push(vertices[at].normal);
                    mesh.colors.push(vector(colors, at));
                    mesh.velocities.push(vector(velocities, at));
                    mesh.edges.push(edge_of(vertices[at].edge, bricks));
                    mesh.positions.len() as u32 - 1
                })
            });
            mesh.triangles.push(renumbered);
        }
        Some(mesh)
    }
}

/// Undoes `edge_address` in `mesher/bricks.wgsl`.
fn edge_of(address: u32, bricks: &[u32]) -> (IVec3, usize) {
    let cell = UVec3::from(record::<Brick>(bricks, address as usize >> 11).cell).as_ivec3();
    let within = UVec3::new(address, address >> 5, address >> 8) & 7;
    ((cell - ORIGIN_CELL) * 8 + within.as_ivec3(), address as usize >> 3 & 3)
}
