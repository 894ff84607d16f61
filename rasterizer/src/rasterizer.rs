//! The order of the passes.

use usva_shaders::{Commands, Composer, Groups, Kernel, Latest, Resources};

use crate::error::require;
use crate::pool::{Pool, PoolSettings, VolumeSettings};
use crate::stats::PoolCounts;
use crate::{Capacity, Channels, Error, MAX_VOLUMES, Points, Stats, Voxels};

// Entries of `pool_groups` and `point_groups`.
const LEAF_LEVEL: u32 = 3;
const OVER_NODES: u32 = 4;
const OVER_BRICKS: u32 = 5;
const OVER_TILE_ROWS: u32 = 6;
const ONCE_IF_CROWDED: u32 = 7;
const OVER_CROWDED_LEAVES: u32 = 8;
const OVER_CROWDED_BRICKS: u32 = 9;
const COVERING_CROWDED_BRICKS: u32 = 10;
const OVER_POINTS: u32 = 0;
const OVER_WIDE_POINTS: u32 = 1;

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

    fn settings(&self, pool: Channels) -> Result<VolumeSettings, Error> {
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

#[derive(Debug)]
struct Kernels {
    clear_nodes: Kernel,
    plan_points: Kernel,
    survey: Kernel,
    plan_wide_points: Kernel,
    mark: Kernel,
    weigh: [Kernel; 2],
    count: Kernel,
    plan_budget: Kernel,
    rank: [Kernel; 3],
    cut_ranks: Kernel,
    reserve: Kernel,
    assign: Kernel,
    find_seams: Kernel,
    forget_lost: Kernel,
    clear_bricks: Kernel,
    scatter: [Kernel; 2],
    measure_seams: Kernel,
    measure_mass: Kernel,
    thin: Kernel,
    publish: Kernel,
}

impl Kernels {
    fn new(device: &wgpu::Device) -> Result<Self, Error> {
        let [mark, allocate, budget, scatter, thin, publish] =
            ["mark", "allocate", "budget", "scatter", "thin", "publish"]
                .map(|name| Composer::new().compose(&format!("rasterizer/{name}")));
        let (mark, allocate, scatter, publish) = (&mark?, &allocate?, &scatter?, &publish?);
        let (budget, thin) = (&budget?, &thin?);
        let kernel = |shader, entry| Kernel::new(device, shader, entry);
        Ok(Self {
            clear_nodes: kernel(allocate, "clear_nodes")?,
            plan_points: kernel(mark, "plan_points")?,
            survey: kernel(mark, "survey")?,
            plan_wide_points: kernel(mark, "plan_wide_points")?,
            mark: kernel(mark, "mark")?,
            weigh: [kernel(mark, "weigh_narrow")?, kernel(mark, "weigh_wide")?],
            count: kernel(allocate, "count")?,
            plan_budget: kernel(allocate, "plan_budget")?,
            rank: [
                kernel(budget, "measure_demand")?,
                kernel(budget, "find_best")?,
                kernel(budget, "count_ranks")?,
            ],
            cut_ranks: kernel(budget, "cut_ranks")?,
            reserve: kernel(allocate, "reserve")?,
            assign: kernel(allocate, "assign")?,
            find_seams: kernel(thin, "find_seams")?,
            forget_lost: kernel(thin, "forget_lost")?,
            clear_bricks: kernel(scatter, "clear_bricks")?,
            scatter: [kernel(scatter, "scatter_narrow")?, kernel(scatter, "scatter_wide")?],
            measure_seams: kernel(thin, "measure_seams")?,
            measure_mass: kernel(thin, "measure_mass")?,
            thin: kernel(thin, "thin")?,
            publish: kernel(publish, "publish")?,
        })
    }
}

/// The brick pool and the passes that fill it.
#[derive(Debug)]
pub struct Rasterizer {
    device: wgpu::Device,
    kernels: Kernels,
    pool: Pool,
    volumes: Vec<Volume>,
    stats: Latest<Stats>,
}

impl Rasterizer {
    /// Compiles the passes and allocates the pool.
    pub fn new(device: &wgpu::Device, capacity: Capacity) -> Result<Self, Error> {
        Ok(Self {
            device: device.clone(),
            pool: Pool::new(device, capacity)?,
            kernels: Kernels::new(device)?,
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
            self.pool = Pool::new(&self.device, capacity)?;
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
        commands.stage("allocate");
        self.begin(commands, volumes, points)?;
        self.allocate(commands, points);

        commands.stage("splat");
        let Pool { shared, velocity, .. } = &self.pool;
        let crowded_bricks = || self.pool_groups(OVER_CROWDED_BRICKS);
        self.scatter(commands, points, shared);
        commands.dispatch(&self.kernels.measure_seams, &[shared], crowded_bricks());
        commands.dispatch(&self.kernels.measure_mass, &[shared], crowded_bricks());
        commands.dispatch(&self.kernels.thin, &[shared], crowded_bricks());
        if volumes.iter().any(|volume| volume.channels.velocity) {
            self.scatter(commands, points, velocity);
            commands.dispatch(&self.kernels.thin, &[velocity, shared], crowded_bricks());
        }

        commands.stage("publish");
        commands.dispatch(&self.kernels.publish, &[shared], self.pool_groups(OVER_TILE_ROWS));
        let stats = self.stats.clone();
        commands.download(
            shared.buffer("counts"),
            0..size_of::<PoolCounts>() as u64,
            move |bytes| {
                *stats.lock() = bytemuck::pod_read_unaligned::<PoolCounts>(bytes).into();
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
        self.pool.shared.bytes() + self.pool.velocity.bytes()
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

    fn begin(
        &mut self,
        commands: &mut Commands,
        volumes: &[Volume],
        points: &[&Points],
    ) -> Result<(), Error> {
        let Pool { capacity, shared, .. } = &self.pool;
        require(volumes.len() <= MAX_VOLUMES, || {
            format!("there are {} volumes, but a pool holds at most {MAX_VOLUMES}", volumes.len())
        })?;
        let settings = volumes.iter().map(|volume| volume.settings(capacity.channels));
        let settings = settings.collect::<Result<Vec<_>, _>>()?;
        let total: u64 = points.iter().map(|points| u64::from(points.most_alive())).sum();
        require(total <= 1 << 30, || {
            format!("there are {total} points, but at most 2^30 can be summed")
        })?;
        volumes.clone_into(&mut self.volumes);

        let roots = volumes.len() as u32;
        let pool = PoolSettings {
            node_capacity: capacity.nodes(),
            brick_capacity: capacity.bricks,
            full_weight: ((1 << 31) / total.max(1 << 11)) as f32,
        };
        let counts = PoolCounts {
            level_start: [0, roots, 0, 0, 0],
            nodes_wanted: roots,
            ..Default::default()
        };
        commands.write(shared.buffer("pool"), 0, &[pool]);
        commands.write(shared.buffer("counts"), 0, &[counts]);
        commands.write(shared.buffer("volumes"), 0, &settings);
        commands.write(shared.buffer("pool_groups"), 0, &[roots, 1, 1]);
        commands.encoder().clear_buffer(shared.buffer("surveys"), 0, None);
        for points in points {
            points.upload(commands, roots);
        }
        Ok(())
    }

    fn allocate(&self, commands: &mut Commands, points: &[&Points]) {
        let (kernels, shared) = (&self.kernels, &self.pool.shared);
        commands.dispatch(&kernels.clear_nodes, &[shared], self.pool_groups(OVER_NODES));
        for level in 0..=LEAF_LEVEL {
            for points in points {
                let sets = &[&points.resources, shared];
                match level {
                    0 => {
                        commands.dispatch(&kernels.plan_points, sets, Groups::Count(1));
                        commands.dispatch(&kernels.survey, sets, point_groups(points, OVER_POINTS));
                        commands.dispatch(&kernels.plan_wide_points, sets, Groups::Count(1));
                    }
                    LEAF_LEVEL => narrow_and_wide(commands, &kernels.weigh, sets, points),
                    _ => commands.dispatch(&kernels.mark, sets, point_groups(points, OVER_POINTS)),
                }
            }
            commands.dispatch(&kernels.count, &[shared], self.pool_groups(level));
            if level == LEAF_LEVEL {
                self.fit_budget(commands);
            }
            commands.dispatch(&kernels.reserve, &[shared], Groups::Count(1));
            commands.dispatch(&kernels.assign, &[shared], self.pool_groups(level));
        }
        commands.dispatch(
            &kernels.find_seams,
            &[shared],
            self.pool_groups(COVERING_CROWDED_BRICKS),
        );
        commands.dispatch(&kernels.forget_lost, &[shared], self.pool_groups(OVER_CROWDED_LEAVES));
    }

    /// Only the GPU knows the demand in time, so it empties these dispatches when everything fits.
    fn fit_budget(&self, commands: &mut Commands) {
        let (kernels, sets) = (&self.kernels, &[&self.pool.shared]);
        commands.dispatch(&kernels.plan_budget, sets, Groups::Count(1));
        for kernel in &kernels.rank {
            commands.dispatch(kernel, sets, self.pool_groups(OVER_CROWDED_LEAVES));
        }
        commands.dispatch(&kernels.cut_ranks, sets, self.pool_groups(ONCE_IF_CROWDED));
        commands.dispatch(&kernels.count, sets, self.pool_groups(OVER_CROWDED_LEAVES));
    }

    fn scatter(&self, commands: &mut Commands, points: &[&Points], channel: &Resources) {
        let shared = &self.pool.shared;
        commands.dispatch(
            &self.kernels.clear_bricks,
            &[channel, shared],
            self.pool_groups(OVER_BRICKS),
        );
        for points in points {
            narrow_and_wide(
                commands,
                &self.kernels.scatter,
                &[&points.resources, channel, shared],
                points,
            );
        }
    }

    fn pool_groups(&self, entry: u32) -> Groups<'_> {
        Groups::Indirect(self.pool.shared.buffer("pool_groups"), entry)
    }
}

fn point_groups(points: &Points, entry: u32) -> Groups<'_> {
    Groups::Indirect(points.resources.buffer("point_groups"), entry)
}

fn narrow_and_wide(
    commands: &mut Commands,
    kernels: &[Kernel; 2],
    sets: &[&Resources],
    points: &Points,
) {
    commands.dispatch(&kernels[0], sets, point_groups(points, OVER_POINTS));
    commands.dispatch(&kernels[1], sets, point_groups(points, OVER_WIDE_POINTS));
}
