//! The memory of one step's result. `grids/sample.wgsl` describes its textures.

use usva_shaders::{
    Groups, Resource, Resources, shared_struct, storage_buffer, storage_texture, uniform_buffer,
};
use wgpu::TextureFormat::{R32Float, Rgba16Float};

use super::GridSettings;

const INDEX_WIDTH: u32 = 8192;
pub(super) const FLOW_TILE: u32 = 5;
pub(super) const FLOW_TILES_PER_ROW: u32 = 51;
const FLOW_NODE_BYTES: u64 = 16;
/// The count before a list of bricks or claims.
pub(super) const HEADER_BYTES: u64 = 16;

/// What a shader that imports `grids/sample` needs, by the ends of their names.
pub(super) const SAMPLED: [&str; 4] = ["index", "density", "color", "flow"];

shared_struct! {
    pub(super) struct GridBrick in "grids/state" {
        pub cell: [u32; 3],
        pub copy: u32,
        density_unit: f32,
        color_unit: f32,
        raised_threshold: f32,
        is_held: u32,
        peak_density: f32,
        peak_color: f32,
        planes: u32,
        _padding: u32,
    }
}

shared_struct! {
    struct Claim in "bricks/claim" {
        low: [i32; 3],
        volume: u32,
        high: [i32; 3],
        density: f32,
        color: f32,
        is_vital: u32,
        _padding: [u32; 2],
    }
}

shared_struct! {
    pub(super) struct Pouring in "grids/pour" {
        pub first: u32,
        pub stride: u32,
        pub copies: u32,
        pub share: f32,
    }
}

/// How many invocations a dispatch has for each brick, in the order of `new_groups`.
#[derive(Debug, Clone, Copy)]
pub(super) enum PerBrick {
    One,
    Eight,
    ThirtyTwo,
    Workgroup,
    FlowNodes,
}

#[derive(Debug)]
pub(super) struct State {
    pub bricks: u32,
    /// The same memory under the names that a step reads, and under those that it writes.
    pub as_old: Resources,
    pub as_new: Resources,
}

impl State {
    pub fn new(device: &wgpu::Device, settings: &GridSettings, nodes: u32) -> Self {
        let bricks = u64::from(settings.bricks);
        let voxels = settings.capacity().atlas_size(8);
        let rows = settings.bricks.div_ceil(FLOW_TILES_PER_ROW);
        let flow =
            [FLOW_TILES_PER_ROW, rows.min(FLOW_TILES_PER_ROW), rows.div_ceil(FLOW_TILES_PER_ROW)]
                .map(|tiles| (tiles * FLOW_TILE).next_power_of_two());
        let atlas = |label, is_used: bool, size, format| {
            let size = if is_used { size } else { [1; 3] };
            Resource::from(storage_texture(device, label, size, format))
        };
        let buffer = |label, bytes| Resource::from(storage_buffer(device, label, bytes));
        let index_size = [INDEX_WIDTH, (nodes * 512).div_ceil(INDEX_WIDTH)];
        let has_nodes = settings.has_flow() || settings.motion >= super::GridMotion::Advected;
        let node_bytes = u64::from(FLOW_TILE.pow(3)) * FLOW_NODE_BYTES * u64::from(has_nodes);
        let claims = claims_buffer(device, settings.bricks);
        let parts = [
            ("index", storage_texture(device, "grid index", index_size, R32Float).into()),
            ("density", atlas("grid density", true, voxels, R32Float)),
            ("color", atlas("grid colour", settings.volume.channels.color, voxels, Rgba16Float)),
            ("flow", atlas("grid flow", settings.has_flow(), flow, Rgba16Float)),
            (
                "bricks",
                buffer("grid bricks", HEADER_BYTES + bricks * size_of::<GridBrick>() as u64),
            ),
            ("nodes", buffer("grid nodes", bricks * node_bytes)),
            ("groups", buffer("grid groups", 5 * 16)),
            ("claims", claims.clone().into()),
        ];
        let mut as_old = Resources::new()
            .with("claims", claims)
            .with("pouring", uniform_buffer::<Pouring>(device, "pouring"));
        let mut as_new = Resources::new();
        for (name, part) in parts {
            as_old.set(&format!("old_{name}"), part.clone());
            as_new.set(&format!("new_{name}_out"), part.clone());
            as_new.set(&format!("new_{name}"), part);
        }
        Self { bricks: settings.bricks, as_old, as_new }
    }

    pub fn groups(&self, per_brick: PerBrick) -> Groups<'_> {
        Groups::Indirect(self.as_old.buffer("old_groups"), per_brick as u32)
    }
}

pub(super) fn claims_buffer(device: &wgpu::Device, claims: u32) -> wgpu::Buffer {
    let bytes = HEADER_BYTES + u64::from(claims.max(1)) * size_of::<Claim>() as u64;
    storage_buffer(device, "claims", bytes)
}
