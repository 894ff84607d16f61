//! The passes that fill a pool, in their order.

use std::ops::Range;
use std::sync::OnceLock;

use usva_shaders::{Commands, Composer, Groups, Kernel, Resources};

use crate::bundler::Bundler;
use crate::error::require;
use crate::points::{OVER_POINTS, OVER_WIDE_POINTS};
use crate::pool::{PLANES, Pool, PoolSettings, extent_bytes};
use crate::smoother::Smoother;
use crate::stats::PoolCounts;
use crate::{Channels, Error, Points, Volume};

// Entries of `pool_groups`.
const LEAF_LEVEL: u32 = 3;
const OVER_NODES: u32 = 4;
const OVER_BRICKS: u32 = 5;
const OVER_TILE_ROWS: u32 = 6;
const ONCE_IF_CROWDED: u32 = 7;
const OVER_CROWDED_LEAVES: u32 = 8;
const OVER_CROWDED_BRICKS: u32 = 9;
const COVERING_CROWDED_BRICKS: u32 = 10;

/// The compiled passes that a [`Rasterizer`](crate::Rasterizer) shares with its grids.
#[derive(Debug)]
pub struct Kernels {
    pub(crate) device: wgpu::Device,
    smoother: OnceLock<Result<Smoother, Error>>,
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
    /// Compiles the pass for [`Volume::smoothing`], which is otherwise done on first use.
    pub fn prepare_smoothing(&self) -> Result<(), Error> {
        self.smoother().map(drop)
    }

    pub(crate) fn smoother(&self) -> Result<&Smoother, Error> {
        self.smoother.get_or_init(|| Smoother::new(&self.device)).as_ref().map_err(Clone::clone)
    }

    pub(crate) fn new(device: &wgpu::Device) -> Result<Self, Error> {
        let [mark, allocate, budget, scatter, thin, publish] =
            ["mark", "allocate", "budget", "scatter", "thin", "publish"]
                .map(|name| Composer::new().compose(&format!("rasterizer/{name}")));
        let (mark, allocate, scatter, publish) = (&mark?, &allocate?, &scatter?, &publish?);
        let (budget, thin) = (&budget?, &thin?);
        let kernel = |shader, entry| Kernel::new(device, shader, entry);
        Ok(Self {
            device: device.clone(),
            smoother: OnceLock::new(),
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

/// Stand in for the passes over points. Every segment takes the way of a wide point.
#[derive(Debug)]
pub(crate) struct SegmentKernels {
    /// Only strands have it.
    link: Option<Kernel>,
    survey: Kernel,
    mark: Kernel,
    weigh: Kernel,
    scatter: Kernel,
}

impl SegmentKernels {
    pub fn new(device: &wgpu::Device, are_strands: bool) -> Result<Self, Error> {
        let module = if are_strands { "rasterizer/strands" } else { "rasterizer/streaks" };
        let shader = Composer::new().compose(module)?;
        let kernel = |pass: &str| Kernel::new(device, &shader, &format!("{pass}_segments"));
        Ok(Self {
            link: are_strands.then(|| Kernel::new(device, &shader, "link_strands")).transpose()?,
            survey: kernel("survey")?,
            mark: kernel("mark")?,
            weigh: kernel("weigh")?,
            scatter: kernel("scatter")?,
        })
    }
}

/// Boxes that a source other than points wants bricks for, as `bricks/claim.wgsl` lists them.
#[derive(Debug)]
pub(crate) struct Claims<'a> {
    /// `mark_claims`, which only such sources compile.
    pub mark: &'a Kernel,
    /// Has `claims`.
    pub resources: &'a Resources,
    pub groups: Groups<'a>,
    /// The most boxes that the list can hold.
    pub most: u32,
}

/// Call its methods in their order. Other sources add to the sums between `splat` and `thin`.
#[derive(Debug)]
pub(crate) struct Filler<'a> {
    pub kernels: &'a Kernels,
    pub pool: &'a Pool,
}

impl Filler<'_> {
    /// Every brick gets room for `headroom` more density than its points and claims bring.
    pub fn begin(
        &self,
        commands: &mut Commands,
        volumes: &[Volume],
        points: &[&Points],
        claims: &[Claims],
        headroom: f32,
    ) -> Result<(), Error> {
        let Pool { capacity, shared, volumes: most, .. } = self.pool;
        require(volumes.len() <= *most as usize, || {
            format!("there are {} volumes, but a pool holds at most {most}", volumes.len())
        })?;
        let settings = volumes.iter().map(|volume| volume.settings(capacity.channels));
        let settings = settings.collect::<Result<Vec<_>, _>>()?;
        let sources = points.iter().map(|points| points.most_alive());
        let total: u64 = sources.chain(claims.iter().map(|list| list.most)).map(u64::from).sum();
        require(total <= 1 << 30, || {
            format!("there are {total} points, but at most 2^30 can be summed")
        })?;

        let roots = volumes.len() as u32;
        let pool = PoolSettings {
            node_capacity: self.pool.nodes(),
            brick_capacity: capacity.bricks,
            full_weight: ((1 << 31) / total.max(1 << 11)) as f32,
            headroom,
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

    pub fn allocate(&self, commands: &mut Commands, points: &[&Points], claims: &[Claims]) {
        let (kernels, shared) = (&self.kernels, &self.pool.shared);
        commands.dispatch(&kernels.clear_nodes, &[shared], self.pool_groups(OVER_NODES));
        for level in 0..=LEAF_LEVEL {
            points.iter().for_each(|points| self.mark(commands, points, level));
            for list in claims {
                commands.dispatch(list.mark, &[list.resources, shared], list.groups);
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

    /// `channels` are those that any volume has.
    pub fn splat(&self, commands: &mut Commands, points: &[&Points], channels: Channels) {
        let Pool { shared, velocity, .. } = self.pool;
        self.scatter(commands, points, shared, 0..if channels.color { 4 } else { 1 });
        if channels.velocity {
            self.scatter(commands, points, velocity, 4..PLANES);
        }
    }

    pub fn thin(&self, commands: &mut Commands, has_velocity: bool) {
        let (kernels, Pool { shared, velocity, .. }) = (self.kernels, self.pool);
        let crowded_bricks = self.pool_groups(OVER_CROWDED_BRICKS);
        for kernel in [&kernels.measure_seams, &kernels.measure_mass, &kernels.thin] {
            commands.dispatch(kernel, &[shared], crowded_bricks);
        }
        if has_velocity {
            commands.dispatch(&kernels.thin, &[velocity, shared], crowded_bricks);
        }
    }

    pub fn publish(&self, commands: &mut Commands) {
        let tree = self.pool.shared.buffer("tree");
        commands.encoder().clear_buffer(tree, tree.size() - extent_bytes(self.pool.capacity), None);
        let groups = self.pool_groups(OVER_TILE_ROWS);
        commands.dispatch(&self.kernels.publish, &[&self.pool.shared], groups);
    }

    /// A workgroup for each node in use.
    pub fn over_nodes(&self) -> Groups<'_> {
        self.pool_groups(OVER_NODES)
    }

    /// A workgroup for each brick in use.
    pub fn over_bricks(&self) -> Groups<'_> {
        self.pool_groups(OVER_BRICKS)
    }

    fn mark(&self, commands: &mut Commands, points: &Points, level: u32) {
        let (kernels, sets) = (self.kernels, &[&points.resources, &self.pool.shared]);
        let (segments, bundler) = (points.segments.as_ref(), points.bundler.as_ref());
        if level == 0 {
            self.survey(commands, points);
        }
        if level == LEAF_LEVEL {
            narrow_and_wide(commands, &kernels.weigh, segments.map(|it| &it.weigh), sets, points);
        } else if level > 0 || bundler.is_some() {
            let mark = segments.map_or(&kernels.mark, |it| &it.mark);
            commands.dispatch(mark, sets, points.groups(OVER_POINTS));
        }
        if let Some(Bundler { mark, weigh, .. }) = bundler {
            let kernel = if level == LEAF_LEVEL { weigh } else { mark };
            commands.dispatch(kernel, sets, Bundler::over_bundles(points));
        }
    }

    /// Without bundles, it also marks the roots.
    fn survey(&self, commands: &mut Commands, points: &Points) {
        let (kernels, sets) = (self.kernels, &[&points.resources, &self.pool.shared]);
        let (segments, over_points) = (points.segments.as_ref(), points.groups(OVER_POINTS));
        commands.dispatch(&kernels.plan_points, sets, Groups::Count(1));
        if let Some(link) = segments.and_then(|it| it.link.as_ref()) {
            commands.dispatch(link, sets, over_points);
        }
        if let Some(bundler) = &points.bundler {
            bundler.sort(commands, sets, points);
        } else {
            commands.dispatch(segments.map_or(&kernels.survey, |it| &it.survey), sets, over_points);
        }
        commands.dispatch(&kernels.plan_wide_points, sets, Groups::Count(1));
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

    fn scatter(
        &self,
        commands: &mut Commands,
        points: &[&Points],
        channel: &Resources,
        planes: Range<usize>,
    ) {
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
                points.segments.as_ref().map(|it| &it.scatter),
                &[&points.resources, channel, shared],
                points,
            );
            let Some(bundler) = &points.bundler else { continue };
            for plane in planes.clone() {
                bundler.scatter(commands, points, self.pool, channel, plane);
            }
        }
    }

    fn pool_groups(&self, entry: u32) -> Groups<'_> {
        Groups::Indirect(self.pool.shared.buffer("pool_groups"), entry)
    }
}

fn narrow_and_wide(
    commands: &mut Commands,
    [narrow, wide]: &[Kernel; 2],
    of_segments: Option<&Kernel>,
    sets: &[&Resources],
    points: &Points,
) {
    if of_segments.is_none() {
        commands.dispatch(narrow, sets, points.groups(OVER_POINTS));
    }
    commands.dispatch(of_segments.unwrap_or(wide), sets, points.groups(OVER_WIDE_POINTS));
}
