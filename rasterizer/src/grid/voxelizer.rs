//! Meshes as sources of a grid. `voxelizer/layout.wgsl` describes what they become.
//!
//! The program places their vertices, and their triangles claim bricks. Once the grid has those, the
//! triangles are drawn into tiles beside them, which the program reads as it updates each voxel.

use usva_shaders::{
    Commands, Composer, Groups, Kernel, Resources, Shader, checked, shared_struct, storage_buffer,
};
use wgpu::BufferUsages;
use wgpu::util::DeviceExt;

use super::GridSettings;
use super::mesh::{GridMesh, MeshShape, TriangleShare};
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

shared_struct! {
    struct MeshList in "voxelizer/layout" {
        count: u32,
        vertices: u32,
        shares: u32,
        tiles: u32,
        bricks: u32,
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
