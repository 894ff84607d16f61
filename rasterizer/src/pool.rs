//! The memory that all volumes share. `bricks/layout.wgsl` draws its layout.

use usva_shaders::{
    Resources, checked, filled_buffer, shared_struct, storage_buffer, storage_texture,
    uniform_buffer,
};

use crate::error::require;
use crate::stats::PoolCounts;
use crate::{Error, MAX_VOLUMES};

pub(crate) const PLANE_BYTES_PER_BRICK: u64 = 512 * 4;
pub(crate) const AXES: [&str; 3] = ["x_sums", "y_sums", "z_sums"];
pub(crate) const PLANES: usize = 7;
const NODE_BYTES: u64 = 512 * 4;
const RANKS: u64 = 1024;
const TILE: u32 = 9;
const TILES_PER_ROW: u32 = 32;

/// Enough for a chain from root to leaf.
const NODES_PER_VOLUME: u32 = 4;
const BRICKS_PER_NODE: u32 = 4;

/// What voxels hold besides density. Each takes 6 KB a brick.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Channels {
    /// The points' colour, averaged by density. Without it, voxels are white.
    pub color: bool,
    /// The points' velocity, averaged by density. Without it, voxels are still.
    pub velocity: bool,
}

impl Channels {
    const COLOR: Self = Self { color: true, velocity: false };
    const VELOCITY: Self = Self { color: false, velocity: true };

    /// These two, and no others.
    pub const fn new(color: bool, velocity: bool) -> Self {
        Self { color, velocity }
    }

    pub(crate) fn bits(self) -> u32 {
        u32::from(self.color) | u32::from(self.velocity) << 1
    }
}

impl std::ops::BitOrAssign for Channels {
    fn bitor_assign(&mut self, other: Self) {
        self.color |= other.color;
        self.velocity |= other.velocity;
    }
}

/// The size of the pool.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Capacity {
    /// Bricks for all volumes together, from 1 to [`max_bricks`](Self::max_bricks). With density
    /// alone, each takes about 8 KB. A frame that wants more loses its faintest, and thins out to
    /// hide that.
    pub bricks: u32,
    /// The channels that any volume may ask for.
    pub channels: Channels,
}

impl Capacity {
    /// So many bricks, with these channels.
    pub const fn new(bricks: u32, channels: Channels) -> Self {
        Self { bricks, channels }
    }

    /// The most bricks that this device's limits allow: 65,536 by default.
    pub fn max_bricks(device: &wgpu::Device) -> u32 {
        let limits = device.limits();
        let bytes = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        let tiles = limits.max_texture_dimension_3d / TILE * TILES_PER_ROW * TILES_PER_ROW;
        (bytes / PLANE_BYTES_PER_BRICK).min(tiles.into()) as u32
    }

    /// The size of an atlas that has a cube of `texels` across for each brick.
    pub fn atlas_size(&self, texels: u32) -> [u32; 3] {
        let rows = self.bricks.div_ceil(TILES_PER_ROW);
        [TILES_PER_ROW, rows.min(TILES_PER_ROW), rows.div_ceil(TILES_PER_ROW)]
            .map(|tiles| tiles * texels)
    }

    /// The smallest brick budget that comes with this many nodes.
    pub(crate) fn bricks_for_nodes(nodes: u32, spare_nodes: u32) -> u32 {
        nodes.saturating_sub(spare_nodes).saturating_mul(BRICKS_PER_NODE)
    }
}

shared_struct! {
    pub(crate) struct PoolSettings in "bricks/layout" {
        pub node_capacity: u32,
        pub brick_capacity: u32,
        pub full_weight: f32,
        pub headroom: f32,
    }
}

shared_struct! {
    pub(crate) struct VolumeSettings in "bricks/layout" {
        pub voxel: f32,
        pub threshold: f32,
        pub channels: u32,
        pub smoothing: f32,
    }
}

shared_struct! {
    pub(crate) struct VolumeSurvey in "bricks/layout" {
        pub max_density: f32,
        pub max_color: f32,
        pub max_speed: f32,
        pub reach_down: [u32; 3],
        pub reach_up: [u32; 3],
        pub wanted_down: [u32; 3],
        pub wanted_up: [u32; 3],
        pub bricks_wanted: u32,
        pub bricks_kept: u32,
        pub best_worth: u32,
        pub seam_density: f32,
        pub faded_peak: f32,
        pub faded_mass: u32,
        pub raised_threshold: f32,
    }
}

shared_struct! {
    pub(crate) struct Brick in "bricks/layout" {
        pub cell: [u32; 3],
        pub volume: u32,
        pub address: u32,
        pub exponent: i32,
        pub lost_neighbours: u32,
        _padding: u32,
    }
}

shared_struct! {
    struct NodeOrigin in "bricks/layout" {
        cell: [u32; 3],
        volume: u32,
    }
}

#[derive(Debug)]
pub(crate) struct Pool {
    pub capacity: Capacity,
    /// The most that it holds.
    pub volumes: u32,
    /// Everything, with the colour planes as the vector channel.
    pub shared: Resources,
    /// Shadows the vector channel of `shared`.
    pub velocity: Resources,
    /// Density, colour and velocity again, as the single planes of `bundles/scatter`.
    pub planes: [Resources; PLANES],
}

impl Pool {
    /// Only the sums, with no atlas to draw from.
    pub fn new(device: &wgpu::Device, capacity: Capacity, volumes: u32) -> Result<Self, Error> {
        let (bricks, most) = (capacity.bricks, Capacity::max_bricks(device));
        require((1..=most).contains(&bricks), || {
            format!("the brick budget is {bricks}, but must be from 1 to {most} on this device")
        })?;
        Ok(checked(device, &describe(bricks), || Self::allocate(device, capacity, volumes))?)
    }

    pub fn drawn(device: &wgpu::Device, capacity: Capacity, volumes: u32) -> Result<Self, Error> {
        let mut pool = Self::new(device, capacity, volumes)?;
        let (size, format) = (capacity.atlas_size(TILE), wgpu::TextureFormat::Rgba16Float);
        let create = || storage_texture(device, "atlas", size, format);
        let atlas = checked(device, &describe(capacity.bricks), create)?;
        pool.shared.set("atlas", atlas.clone());
        pool.shared.set("atlas_out", atlas);
        Ok(pool)
    }

    pub fn spare_nodes(&self) -> u32 {
        spare_nodes(self.volumes)
    }

    pub fn nodes(&self) -> u32 {
        nodes(self.capacity, self.volumes)
    }

    pub fn bytes(&self) -> u64 {
        self.shared.bytes() + self.velocity.bytes()
    }

    fn allocate(device: &wgpu::Device, capacity: Capacity, volumes: u32) -> Self {
        let (bricks, nodes) = (u64::from(capacity.bricks), u64::from(nodes(capacity, volumes)));
        let Channels { color, velocity } = capacity.channels;
        let mut shared = vector_planes(device, Channels::COLOR, if color { bricks } else { 0 });
        for (name, bytes) in [
            ("counts", size_of::<PoolCounts>() as u64),
            ("surveys", u64::from(volumes) * size_of::<VolumeSurvey>() as u64),
            ("pool_groups", 11 * 16),
            ("rank_counts", RANKS * 4),
            ("tree", nodes * NODE_BYTES + extent_bytes(capacity)),
            ("node_origins", nodes * size_of::<NodeOrigin>() as u64),
            ("node_children", nodes * 4),
            ("bricks", bricks * size_of::<Brick>() as u64),
            ("density_sums", bricks * PLANE_BYTES_PER_BRICK),
        ] {
            shared.set(name, storage_buffer(device, name, bytes));
        }
        let shared = shared
            .with("pool", uniform_buffer::<PoolSettings>(device, "pool"))
            .with("volumes", uniform_buffer::<[VolumeSettings; MAX_VOLUMES]>(device, "volumes"));
        let velocity = vector_planes(device, Channels::VELOCITY, if velocity { bricks } else { 0 });
        let planes = std::array::from_fn(|plane| {
            let sums = match plane {
                0 => shared.buffer("density_sums"),
                1..4 => shared.buffer(AXES[plane - 1]),
                _ => velocity.buffer(AXES[plane - 4]),
            };
            Resources::new().with("plane_sums", sums.clone())
        });
        Self { capacity, volumes, shared, velocity, planes }
    }
}

/// Small volumes often straddle a node's border, so a few get more than one chain each.
fn spare_nodes(volumes: u32) -> u32 {
    (NODES_PER_VOLUME * volumes).max(64)
}

fn nodes(capacity: Capacity, volumes: u32) -> u32 {
    spare_nodes(volumes) + capacity.bricks / BRICKS_PER_NODE
}

/// `bricks/layout` says why they lie at the end of the tree.
pub(crate) fn extent_bytes(capacity: Capacity) -> u64 {
    4 * u64::from(capacity.bricks)
}

pub(crate) fn describe(bricks: u32) -> String {
    format!("a pool of {bricks} bricks; lower the brick budget")
}

/// A plane for each component, since three together would pass the limit on a binding.
fn vector_planes(device: &wgpu::Device, channel: Channels, bricks: u64) -> Resources {
    let selector =
        filled_buffer(device, "vector_channel", &[channel.bits(); 4], wgpu::BufferUsages::UNIFORM);
    AXES.into_iter().fold(Resources::new().with("vector_channel", selector), |planes, name| {
        planes.with(name, storage_buffer(device, name, bricks * PLANE_BYTES_PER_BRICK))
    })
}
