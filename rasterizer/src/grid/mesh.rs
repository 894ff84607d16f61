//! A mesh that a grid voxelizes, and how its triangles are shared out.

use glam::Vec3;
use usva_shaders::shared_struct;

use crate::Error;
use crate::error::require;

/// The columns of voxels that one invocation takes of a triangle at rest.
const COLUMNS_PER_SHARE: f32 = 48.0;

/// A mesh that a [`Grid`](crate::Grid) turns into voxels at each step.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct GridMesh<'a> {
    /// At rest, in metres. They only plan the work: the program says where they are.
    pub positions: &'a [Vec3],
    /// Corners among the positions.
    pub triangles: &'a [[u32; 3]],
    /// Whether the inside is filled.
    pub is_solid: bool,
    /// In metres, of a shell that is centred on the surface.
    pub thickness: f32,
    /// In voxels, how far beyond what it covers the program needs the nearest triangle, if at all.
    pub nearest_within: Option<f32>,
}

impl<'a> GridMesh<'a> {
    /// The most meshes in a grid.
    pub const MOST: usize = 16;
    /// The most triangles in a mesh.
    pub const MOST_TRIANGLES: usize = (1 << 20) - 1;
    /// The most voxels that a mesh may measure along an axis. A wider one is left out, and counted as oversized.
    pub const MOST_ACROSS: f32 = 1000.0;
    /// The thickest shell, in voxels.
    pub const MOST_THICKNESS: f32 = 32.0;

    /// A solid with no shell.
    pub fn new(positions: &'a [Vec3], triangles: &'a [[u32; 3]]) -> Self {
        Self { positions, triangles, is_solid: true, thickness: 0.0, nearest_within: None }
    }

    pub(super) fn shape(&self, first_vertex: u32, voxel: f32) -> Result<MeshShape, Error> {
        let (thickness, beyond) = (self.thickness / voxel, self.nearest_within.unwrap_or(0.0));
        let mut corners = self.triangles.as_flattened().iter();
        let is_sound = (1..=Self::MOST_TRIANGLES).contains(&self.triangles.len())
            && corners.all(|corner| (*corner as usize) < self.positions.len())
            && [thickness, beyond].iter().all(|it| (0.0..=Self::MOST_THICKNESS).contains(it));
        require(is_sound, || {
            format!(
                "a mesh has 1 to {} triangles among its vertices, and a thickness of 0 to {} voxels",
                Self::MOST_TRIANGLES,
                Self::MOST_THICKNESS
            )
        })?;
        // `mesh_cover` widens a shell to 1.5 voxels, and its edge fades over one.
        let needs_nearest = thickness > 0.0 || self.nearest_within.is_some();
        let reach = if needs_nearest { 0.5 * thickness.max(1.5) + 0.5 + beyond } else { 0.0 };
        Ok(MeshShape { first_vertex, is_solid: self.is_solid.into(), thickness, reach })
    }

    pub(super) fn shares(
        &self,
        mesh: u32,
        shape: MeshShape,
        voxel: f32,
    ) -> impl Iterator<Item = TriangleShare> {
        self.triangles.iter().zip(0..).flat_map(move |(corners, triangle)| {
            let [a, b, c] = corners.map(|corner| self.positions[corner as usize]);
            let longest = a.distance(b).max(b.distance(c)).max(c.distance(a)) / voxel;
            let side = longest.min(Self::MOST_ACROSS) + 2.0 * shape.reach;
            let team = (side * side / COLUMNS_PER_SHARE) as u32 + 1;
            let corners = corners.map(|corner| corner + shape.first_vertex);
            let share = TriangleShare { corners, triangle, mesh, team, ..Default::default() };
            (0..team).map(move |member| TriangleShare { member, ..share })
        })
    }
}

shared_struct! {
    pub(super) struct MeshShape in "voxelizer/layout" {
        first_vertex: u32,
        is_solid: u32,
        thickness: f32,
        reach: f32,
    }
}

shared_struct! {
    pub(super) struct TriangleShare in "voxelizer/shares" {
        corners: [u32; 3],
        triangle: u32,
        mesh: u32,
        member: u32,
        team: u32,
        _padding: u32,
    }
}
