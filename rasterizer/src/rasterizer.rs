//! The pool that is drawn.

use std::sync::Arc;

use usva_shaders::{Commands, Latest, Resources};

use crate::error::require;
use crate::fill::{Filler, Kernels};
use crate::pool::{Pool, VolumeSettings};
use crate::stats::PoolCounts;
use crate::{Capacity, Channels, DrawnGrid, Error, MAX_VOLUMES, Points, Stats, Voxels};

/// The volumes that a new pool has nodes for.
const FIRST_VOLUMES: u32 = 256;

/// One sparse grid.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Volume {
    /// The width of a voxel in metres, above zero.
    pub voxel: f32,
    /// Voxels with less density than this are drawn as empty, and bricks that hold no others are
    /// dropped. Zero, the default, keeps everything. A frame over its budget raises it.
    pub threshold: f32,
    /// What it holds besides density. Nothing by default.
    pub channels: Channels,
}

impl Volume {
    /// A grid of density with this voxel size.
    pub fn new(voxel: f32) -> Self {
        Self { voxel, threshold: 0.0, channels: Channels::default() }
    }

    pub(crate) fn settings(&self, pool: Channels) -> Result<VolumeSettings, Error> {
        let Self { voxel, threshold, channels } = *self;
        require(voxel.is_normal() && voxel > 0.0, || {
            format!("the voxel size is {voxel}, but must be above zero")
        })?;
        require(threshold >= 0.0, || {
            format!("the threshold is {threshold}, but must be zero or more")
        })?;
        require(channels.bits() & !pool.bits() == 0, || {
            format!("a volume asks for {channels:?}, but the pool's capacity has {pool:?}")
        })?;
        Ok(VolumeSettings { voxel, threshold, channels: channels.bits(), unused: 0 })
    }
}

/// The brick pool and the passes that fill it.
#[derive(Debug)]
pub struct Rasterizer {
    pub(crate) device: wgpu::Device,
    pub(crate) kernels: Arc<Kernels>,
    pub(crate) pool: Pool,
    volumes: Vec<Volume>,
    stats: Latest<Stats>,
}

impl Rasterizer {
    /// Compiles the passes and allocates the pool.
    pub fn new(device: &wgpu::Device, capacity: Capacity) -> Result<Self, Error> {
        Ok(Self {
            device: device.clone(),
            pool: Pool::drawn(device, capacity, FIRST_VOLUMES)?,
            kernels: Arc::new(Kernels::new(device)?),
            volumes: Vec::new(),
            stats: Latest::default(),
        })
    }

    /// The size of the pool.
    pub fn capacity(&self) -> Capacity {
        self.pool.capacity
    }

    /// Replaces the pool with an empty one of another size. On an error the old one stays.
    pub fn resize(&mut self, capacity: Capacity) -> Result<(), Error> {
        if capacity != self.pool.capacity {
            self.pool = Pool::drawn(&self.device, capacity, self.pool.volumes)?;
            self.volumes.clear();
        }
        Ok(())
    }

    /// Makes room for this many volumes, up to [`MAX_VOLUMES`]. Each takes 8 KB. A pool that has to
    /// grow is emptied. [`rasterize`](Self::rasterize) does this when it must.
    pub fn reserve_volumes(&mut self, volumes: usize) -> Result<(), Error> {
        let volumes = volumes.min(MAX_VOLUMES).next_power_of_two() as u32;
        if volumes > self.pool.volumes {
            self.pool = Pool::drawn(&self.device, self.pool.capacity, volumes)?;
            self.volumes.clear();
        }
        Ok(())
    }

    /// Replaces the contents of the pool with `points`, each in the one of `volumes` that it names.
    pub fn rasterize(
        &mut self,
        commands: &mut Commands,
        volumes: &[Volume],
        points: &[&Points],
    ) -> Result<(), Error> {
        self.rasterize_with_grids(commands, volumes, points, &[])
    }

    /// As [`rasterize`](Self::rasterize), and adds the density and colour of `grids`.
    pub fn rasterize_with_grids(
        &mut self,
        commands: &mut Commands,
        volumes: &[Volume],
        points: &[&Points],
        grids: &[DrawnGrid],
    ) -> Result<(), Error> {
        self.reserve_volumes(volumes.len())?;
        let filler = Filler { kernels: &self.kernels, pool: &self.pool };
        let shared = &self.pool.shared;
        commands.stage("allocate");
        grids.iter().try_for_each(|grid| grid.check(volumes))?;
        let claims: Vec<_> = grids.iter().flat_map(DrawnGrid::claims).collect();
        filler.begin(commands, volumes, points, &claims, 0.0)?;
        volumes.clone_into(&mut self.volumes);
        grids.iter().for_each(|grid| grid.claim(commands));
        filler.allocate(commands, points, &claims);

        commands.stage("splat");
        let has_velocity = volumes.iter().any(|volume| volume.channels.velocity);
        filler.splat(commands, points, has_velocity);
        grids.iter().for_each(|grid| grid.pour(commands, shared));
        filler.thin(commands, has_velocity);

        commands.stage("publish");
        filler.publish(commands);
        let spare_nodes = self.pool.spare_nodes();
        let stats = self.stats.clone();
        commands.download(
            shared.buffer("counts"),
            0..size_of::<PoolCounts>() as u64,
            move |bytes| {
                *stats.lock() = Stats::new(bytemuck::pod_read_unaligned(bytes), spare_nodes);
            },
        );
        Ok(())
    }

    /// The counts of the newest frame that the GPU has finished.
    pub fn stats(&self) -> Stats {
        *self.stats.lock()
    }

    /// GPU memory held by the pool.
    pub fn gpu_bytes(&self) -> u64 {
        self.pool.bytes()
    }

    /// The volumes that the pool holds.
    pub fn volumes(&self) -> &[Volume] {
        &self.volumes
    }

    /// The pool, for shaders that import `bricks/walk`.
    pub fn resources(&self) -> &Resources {
        &self.pool.shared
    }

    /// Copies the whole pool to the CPU at full precision, for tests and exports.
    pub fn download(&self, commands: &mut Commands) -> Voxels {
        Voxels::download(commands, &self.pool, &self.volumes)
    }
}
