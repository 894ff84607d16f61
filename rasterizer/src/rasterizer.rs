//! The pool that is drawn.

use std::sync::Arc;

use usva_shaders::{Commands, Latest, Resources};

use crate::error::require;
use crate::fill::{Filler, Kernels};
use crate::pool::{Pool, VolumeSettings};
use crate::stats::PoolCounts;
use crate::{
    Capacity, Channels, DrawnGrid, Error, MAX_SMOOTHING, MAX_VOLUMES, Points, Stats, Voxels,
};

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
    /// Blurs every channel over this many voxels each way, from 0, the default, to
    /// [`MAX_SMOOTHING`]. Mass is kept.
    pub smoothing: f32,
    /// Whether it is copied into the atlas, as it is by default. Without that it can be meshed and
    /// downloaded, but fog neither lights nor draws it.
    pub is_fog: bool,
    /// Whether its points' `velocity` is their outward normal, and its surface the one sheet through
    /// them. It then holds no velocity, and its points must be balls. False by default.
    pub is_oriented: bool,
    /// Whether it stays empty, whatever is put into it. False by default.
    pub is_hidden: bool,
}

impl Volume {
    /// A grid of density with this voxel size.
    pub fn new(voxel: f32) -> Self {
        Self {
            voxel,
            threshold: 0.0,
            channels: Channels::default(),
            smoothing: 0.0,
            is_fog: true,
            is_oriented: false,
            is_hidden: false,
        }
    }

    /// The channels that the pool must have for it. Tangent planes take the room of velocity.
    pub fn pool_channels(&self) -> Channels {
        Channels { velocity: self.channels.velocity || self.is_oriented, ..self.channels }
    }

    pub(crate) fn settings(&self, pool: Channels) -> Result<VolumeSettings, Error> {
        let Self { voxel, threshold, smoothing, is_fog, is_oriented, is_hidden, .. } = *self;
        let channels = self.pool_channels();
        require(voxel.is_normal() && voxel > 0.0, || {
            format!("the voxel size is {voxel}, but must be above zero")
        })?;
        require(threshold >= 0.0, || {
            format!("the threshold is {threshold}, but must be zero or more")
        })?;
        require(channels.bits() & !pool.bits() == 0, || {
            format!("a volume asks for {channels:?}, but the pool's capacity has {pool:?}")
        })?;
        require((0.0..=MAX_SMOOTHING).contains(&smoothing), || {
            format!("the smoothing is {smoothing}, but must be from 0 to {MAX_SMOOTHING} voxels")
        })?;
        let flags = u32::from(is_fog) | u32::from(is_oriented) << 1 | u32::from(is_hidden) << 2;
        let channels = channels.bits() | flags << 2;
        Ok(VolumeSettings { voxel, threshold, channels, smoothing })
    }
}

/// The brick pool and the passes that fill it.
#[derive(Debug)]
pub struct Rasterizer {
    device: wgpu::Device,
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

    /// Its compiled passes, which any thread may make a [`Grid`](crate::Grid) with.
    #[doc(hidden)]
    pub fn kernels(&self) -> &Arc<Kernels> {
        &self.kernels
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

    /// As [`rasterize`](Self::rasterize), and adds `grids`.
    #[doc(hidden)]
    pub fn rasterize_with_grids(
        &mut self,
        commands: &mut Commands,
        volumes: &[Volume],
        points: &[&Points],
        grids: &[DrawnGrid],
    ) -> Result<(), Error> {
        self.reserve_volumes(volumes.len())?;
        let is_smoothed = volumes.iter().any(|volume| volume.smoothing > 0.0);
        let smoother = is_smoothed.then(|| self.kernels.smoother()).transpose()?;
        let filler = Filler { kernels: &self.kernels, pool: &self.pool };
        let shared = &self.pool.shared;
        commands.stage("allocate");
        grids.iter().try_for_each(|grid| grid.check(volumes))?;
        let claims: Vec<_> = grids.iter().flat_map(DrawnGrid::claims).collect();
        filler.begin(commands, volumes, points, &claims, 0.0)?;
        volumes.clone_into(&mut self.volumes);
        grids.iter().for_each(|grid| grid.claim(commands, &self.pool, volumes));
        filler.allocate(commands, points, &claims);

        commands.stage("splat");
        let mut channels = Channels::default();
        volumes.iter().for_each(|volume| channels |= volume.pool_channels());
        filler.splat(commands, points, channels);
        grids.iter().for_each(|grid| grid.pour(commands, &self.pool, volumes));
        smoother.inspect(|smoother| smoother.run(commands, &filler, volumes));
        filler.thin(commands, channels.velocity);

        commands.stage("publish");
        if volumes.iter().any(|volume| volume.is_fog) {
            filler.publish(commands);
        }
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
