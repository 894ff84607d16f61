//! One system's grid of neighbours on the GPU, as `effect/neighbour_grid` lays it out.

use usva_shaders::{Commands, Groups, Kernel, Latest, Pairs, Resources, Sort};
use usva_shaders::{storage_buffer, storage_texture};

use crate::Error;
use crate::codegen::grid_name;
use crate::effect::Program;

/// In bytes.
const MOST_BUCKETS_AT: u64 = 4;
const CUT_SHORT_AT: u64 = 8;
const SCALES_AT: u64 = 12;
/// `effect/neighbour_grid` has the same figures.
const TEXELS_ACROSS: u32 = 2048;
const FEWEST_BUCKETS: u32 = 32;

#[derive(Debug)]
pub(crate) struct NeighbourGrid {
    key: Kernel,
    index: Kernel,
    sort: Sort,
    pairs: Pairs,
    resources: Resources,
    /// Until it has been uploaded.
    most_buckets: Option<u32>,
    /// The system's own stages that search it.
    searching_stages: Vec<usize>,
    /// Whether anything else does, for which it is built at the end of each step.
    outlasts_step: bool,
    cut_short: Latest<u32>,
}

impl NeighbourGrid {
    /// Nothing if the system has none. It also binds the grid in `effect`.
    pub(super) fn new(
        device: &wgpu::Device,
        (program, number): (&Program, usize),
        (pool, room): (u32, u32),
        effect: &mut Resources,
    ) -> Result<Option<Self>, Error> {
        let (system, name) = (&program.systems[number], grid_name(number));
        let Some(shader) = system.grid.map(|shader| program.shader(shader)) else {
            return Ok(None);
        };
        // Two points to a bucket cost less than a further byte to sort by.
        let key_bytes = (pool / 2).max(2).next_power_of_two().ilog2().div_ceil(8);
        let most_buckets =
            pool.next_power_of_two().clamp(FEWEST_BUCKETS, 1 << (8 * key_bytes.min(3)));
        let texels = pool.saturating_add(most_buckets / 4 + pool.div_ceil(4));
        let size = [texels.min(TEXELS_ACROSS), texels.div_ceil(TEXELS_ACROSS)];
        if size[1] > device.limits().max_texture_dimension_2d || pool > Pairs::MAX {
            return Err(Error::NoRoom(format!(
                "`{}` may have {pool} points, which is too many for a grid of neighbours on this device; lower their `capacity` or `pool`",
                system.name
            )));
        }
        let grid = storage_buffer(device, "neighbours", SCALES_AT + 4 * u64::from(room));
        let texels = storage_texture(device, "neighbours", size, wgpu::TextureFormat::Rgba32Uint);
        let pairs = Pairs::new(device, pool, key_bytes, &grid);
        effect.set(&name, grid.clone());
        effect.set(&format!("{name}_texels"), texels.clone());

        let users = || program.shader(system.shader).users_of(&name);
        let stage = |entry: &str| entry.strip_prefix("stage_")?.parse().ok();
        let mut others = program.systems.iter().filter(|other| other.name != system.name);
        Ok(Some(Self {
            key: Kernel::new(device, shader, "key_cells")?,
            index: Kernel::new(device, shader, "index_cells")?,
            sort: Sort::new(device)?,
            resources: Resources::new()
                .with("built_grid", grid)
                .with("built_texels", texels)
                .with("cell_keys", pairs.unsorted().clone())
                .with("cell_order", pairs.sorted().clone()),
            pairs,
            most_buckets: Some(most_buckets),
            searching_stages: users().filter_map(stage).collect(),
            outlasts_step: users().any(|entry| stage(entry).is_none())
                || others.any(|other| program.shader(other.shader).uses(&name)),
            cut_short: Latest::default(),
        }))
    }

    /// Builds it from the store in `points` if `stage` searches it, or with `None` if anything else does.
    pub(super) fn build_for(
        &mut self,
        stage: Option<usize>,
        commands: &mut Commands,
        [points, effect]: [&Resources; 2],
        groups: Groups,
    ) {
        if !stage.map_or(self.outlasts_step, |stage| self.searching_stages.contains(&stage)) {
            return;
        }
        if let Some(most) = self.most_buckets.take() {
            commands.write(self.buffer(), MOST_BUCKETS_AT, &[most]);
        }
        let sets = &[points, &self.resources, effect];
        commands.dispatch(&self.key, sets, groups);
        self.sort.run(commands, &self.pairs);
        commands.dispatch(&self.index, sets, groups);
    }

    pub(super) fn request_stats(&self, commands: &mut Commands) {
        let count = self.cut_short.clone();
        commands.download(self.buffer(), CUT_SHORT_AT..CUT_SHORT_AT + 4, move |bytes| {
            *count.lock() = bytemuck::pod_read_unaligned(bytes);
        });
    }

    /// The searches that met their cap, up to the newest finished frame.
    pub(super) fn cut_short(&self) -> u32 {
        *self.cut_short.lock()
    }

    /// Calls `receive` with the metres across an instance's cells, unless it has had no points.
    pub fn download_cell_width(
        &self,
        commands: &mut Commands,
        slot: usize,
        receive: impl FnOnce(Option<f32>) + Send + 'static,
    ) {
        let start = SCALES_AT + 4 * slot as u64;
        commands.download(self.buffer(), start..start + 4, |bytes| {
            receive(
                Some(bytemuck::pod_read_unaligned::<f32>(bytes).recip())
                    .filter(|it| it.is_finite()),
            );
        });
    }

    /// Besides the grid itself, which the effect's resources hold.
    pub(super) fn gpu_bytes(&self) -> u64 {
        self.pairs.gpu_bytes() - self.buffer().size()
    }

    fn buffer(&self) -> &wgpu::Buffer {
        self.resources.buffer("built_grid")
    }
}
