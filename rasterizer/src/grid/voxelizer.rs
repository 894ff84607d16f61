//! Meshes as sources of a grid. `voxelizer/layout.wgsl` describes what they become.
//!
//! The program places their vertices, and their triangles claim bricks. Once the grid has those, the
//! triangles are drawn into tiles beside them, which the program reads as it updates each voxel.

use glam::Vec3;
use usva_shaders::{
    Commands, Composer, Groups, Kernel, Resources, Shader, checked, shared_struct, storage_buffer,
};
use wgpu::BufferUsages;
use wgpu::util::DeviceExt;

use super::GridSettings;
use super::state::{PerBrick, State};
use crate::Error;
use crate::error::require;
use crate::fill::Claims;

const TILE_BYTES: u64 = 4096;
/// For each brick of the budget, since meshes can overlap.
const MOST_TILES: u32 = 2;
const COLUMNS: u32 = 32 * 32;
const SURVEY_BYTES: u64 = 4 * (6 + COLUMNS as u64);
const SURVEYS_HEADER_BYTES: u64 = 4 * GridMesh::MOST as u64;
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

    fn shape(&self, first_vertex: u32, voxel: f32) -> Result<MeshShape, Error> {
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

    fn shares(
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
    struct MeshList in "voxelizer/layout" {
        count: u32,
        vertices: u32,
        shares: u32,
        tiles: u32,
        bricks: u32,
    }
}

shared_struct! {
    struct MeshShape in "voxelizer/layout" {
        first_vertex: u32,
        is_solid: u32,
        thickness: f32,
        reach: f32,
    }
}

shared_struct! {
    struct TriangleShare in "voxelizer/shares" {
        corners: [u32; 3],
        triangle: u32,
        mesh: u32,
        member: u32,
        team: u32,
        _padding: u32,
    }
}

type Tiles = [(&'static str, wgpu::Buffer); 3];

#[derive(Debug)]
pub(super) struct Voxelizer {
    pub resources: Resources,
    list: MeshList,
    place_vertices: Kernel,
    mark_blocks: Kernel,
    mark_meshes: Kernel,
    rank_tiles: Kernel,
    clear_tiles: Kernel,
    draw_triangles: Kernel,
    /// If there is a solid: the kernel, and what tells it each axis.
    fill: Option<(Kernel, [Resources; 3])>,
}

impl Voxelizer {
    pub fn new(
        device: &wgpu::Device,
        settings: &GridSettings,
        program: &Shader,
        meshes: &[GridMesh],
    ) -> Result<Self, Error> {
        require(meshes.len() <= GridMesh::MOST, || {
            format!("a grid has at most {} meshes", GridMesh::MOST)
        })?;
        let (voxel, copies) = (settings.volume.voxel, u64::from(settings.copies));
        let binding = binding_bytes(device);
        let most_shares = (binding / size_of::<TriangleShare>() as u64).min((1 << 31) / copies);
        let (mut shapes, mut shares) = ([MeshShape::default(); GridMesh::MOST], Vec::new());
        let mut vertices = 0;
        for (number, mesh) in meshes.iter().enumerate() {
            shapes[number] = mesh.shape(vertices as u32, voxel)?;
            vertices += mesh.positions.len() as u64;
            let own = mesh.shares(number as u32, shapes[number], voxel);
            shares.extend(own.take(most_shares as usize - shares.len()));
        }
        let count = meshes.len() as u32;
        let vertex_bytes = 16 * vertices * copies;
        let survey_bytes = SURVEYS_HEADER_BYTES + SURVEY_BYTES * u64::from(count) * copies;
        let fits = vertex_bytes.max(survey_bytes) <= binding && (shares.len() as u64) < most_shares;
        require(fits, || {
            format!(
                "{copies} copies of {vertices} vertices are too much to voxelize at {voxel} m; \
                 use simpler meshes, wider voxels, thinner shells or fewer copies"
            )
        })?;

        let [claim, triangles, fill] = ["claim", "triangles", "fill"]
            .map(|name| Composer::new().compose(&format!("voxelizer/{name}")));
        let (claim, triangles, fill) = (&claim?, &triangles?, &fill?);
        let kernel = |shader, entry| Kernel::new(device, shader, entry);
        let axis = |axis: u32| {
            let buffer = filled(device, "fill axis", &[axis; 4], BufferUsages::UNIFORM);
            Resources::new().with("fill_axis", buffer)
        };
        let fill = meshes.iter().any(|mesh| mesh.is_solid).then(|| kernel(fill, "fill_columns"));
        let resources = checked(device, "the meshes of a grid", || {
            Resources::new()
                .with("mesh_shapes", filled(device, "mesh shapes", &shapes, BufferUsages::UNIFORM))
                .with("mesh_shares", filled(device, "mesh shares", &shares, BufferUsages::STORAGE))
                .with("mesh_vertices", storage_buffer(device, "mesh vertices", vertex_bytes))
                .with("mesh_surveys", storage_buffer(device, "mesh surveys", survey_bytes))
        })?;
        let (vertices, shares) = (vertices as u32, shares.len() as u32);
        let mut voxelizer = Self {
            resources,
            list: MeshList { count, vertices, shares, ..Default::default() },
            place_vertices: kernel(program, "place_vertices")?,
            mark_blocks: kernel(claim, "mark_blocks")?,
            mark_meshes: kernel(claim, "mark_meshes")?,
            rank_tiles: kernel(claim, "rank_tiles")?,
            clear_tiles: kernel(claim, "clear_tiles")?,
            draw_triangles: kernel(triangles, "draw_triangles")?,
            fill: fill.transpose()?.map(|kernel| (kernel, [0, 1, 2].map(axis))),
        };
        voxelizer.set_tiles(voxelizer.tiles(device, settings.bricks)?);
        Ok(voxelizer)
    }

    /// All that depends on the budget.
    pub fn tiles(&self, device: &wgpu::Device, bricks: u32) -> Result<Tiles, Error> {
        let slot_bytes = 4 * u64::from(bricks) * u64::from(self.list.count + 1);
        let room = binding_bytes(device).saturating_sub(slot_bytes) / TILE_BYTES;
        let tiles = bricks.saturating_mul(self.list.count.min(MOST_TILES)).min(room as u32);
        let tile_bytes = slot_bytes + TILE_BYTES * u64::from(tiles);
        let list = [MeshList { tiles, bricks, ..self.list }; 2];
        Ok(checked(device, &format!("{tiles} tiles for meshes"), || {
            [
                ("mesh_list", filled(device, "mesh list", &list, BufferUsages::UNIFORM)),
                ("mesh_ranks", storage_buffer(device, "mesh ranks", slot_bytes)),
                ("mesh_tiles", storage_buffer(device, "mesh tiles", tile_bytes)),
            ]
        })?)
    }

    pub fn set_tiles(&mut self, tiles: Tiles) {
        tiles.into_iter().for_each(|(name, buffer)| self.resources.set(name, buffer));
    }

    /// Runs before the grid allocates its bricks.
    pub fn place(&self, commands: &mut Commands, sets: &[&Resources], copies: u32) {
        let used = SURVEYS_HEADER_BYTES + SURVEY_BYTES * u64::from(copies * self.list.count);
        commands.encoder().clear_buffer(self.resources.buffer("mesh_surveys"), 0, Some(used));
        let MeshList { vertices, shares, .. } = self.list;
        commands.dispatch(&self.place_vertices, sets, Groups::covering(copies * vertices));
        commands.dispatch(&self.mark_blocks, sets, Groups::covering(copies * shares));
    }

    pub fn claims(&self, copies: u32) -> Claims<'_> {
        Claims {
            mark: &self.mark_meshes,
            resources: &self.resources,
            groups: Groups::covering(copies * self.list.count * COLUMNS),
            // A mesh claims a brick once.
            most: self.list.count,
        }
    }

    /// Runs once the new state has its bricks.
    pub fn draw(&self, commands: &mut Commands, sets: &[&Resources], new: &State, copies: u32) {
        commands.stage("grid meshes");
        commands.dispatch(&self.rank_tiles, sets, new.groups(PerBrick::One));
        commands.dispatch(&self.clear_tiles, sets, new.groups(PerBrick::Workgroup));
        commands.dispatch(&self.draw_triangles, sets, Groups::covering(copies * self.list.shares));
        if let Some((kernel, axes)) = &self.fill {
            for sets in axes.iter().map(|axis| [&[axis], sets].concat()) {
                commands.dispatch(kernel, &sets, new.groups(PerBrick::Workgroup));
            }
        }
        commands.stage("grid density");
    }
}

fn binding_bytes(device: &wgpu::Device) -> u64 {
    let limits = device.limits();
    limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 31)
}

fn filled<T: bytemuck::Pod>(
    device: &wgpu::Device,
    label: &str,
    values: &[T],
    usage: BufferUsages,
) -> wgpu::Buffer {
    let contents = bytemuck::cast_slice(values);
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: Some(label),
        contents,
        usage,
    })
}
