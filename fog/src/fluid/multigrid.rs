//! The pressure solver: one multigrid pass, from the coarsest level up.

use glam::{UVec3, Vec3};
use usva_shaders::{Commands, Composer, Error, Kernel, Resources, storage_buffer};
use wgpu::util::DeviceExt;

use super::groups_over;

/// Red-black sweeps on each level.
const SWEEPS: u32 = 3;
/// A level this thin is so near its walls everywhere that its sweeps alone solve it.
const COARSEST: u32 = 4;

usva_shaders::shared_struct! {
    struct Level in "fluid/multigrid" {
        size: [u32; 3],
        low_mirror: f32,
        high_mirror: [f32; 3],
        _padding: u32,
    }
}

impl Level {
    /// The level whose cells are `spacing` of the window's across. All levels put their walls where
    /// the finest has its zeros, so that sizes need not divide by two.
    fn new(cells: UVec3, spacing: f32) -> Self {
        let high_wall = (cells.as_vec3() - 0.5) / spacing;
        let size = (high_wall - 0.5).ceil();
        let mirror = |gap: f32| 1.0 - gap.recip();
        Self {
            size: size.as_uvec3().to_array(),
            low_mirror: mirror(0.5 + 0.5 / spacing),
            high_mirror: (high_wall - size + Vec3::splat(0.5)).to_array().map(mirror),
            _padding: 0,
        }
    }
}

#[derive(Debug)]
pub(super) struct Multigrid {
    coarsen: Kernel,
    refine: Kernel,
    relax: [Kernel; 2],
    /// From the finest down. Each set also has the next level's buffers, and owns its bind groups.
    levels: Vec<(UVec3, Resources)>,
}

impl Multigrid {
    pub fn new(device: &wgpu::Device, composer: &Composer, cells: UVec3) -> Result<Self, Error> {
        let mut levels = Vec::<(UVec3, Resources)>::new();
        while levels.last().is_none_or(|(size, _)| size.min_element() > COARSEST) {
            let level = Level::new(cells, (1 << levels.len()) as f32);
            let size = UVec3::from(level.size);
            let field = |name| {
                (name, storage_buffer(device, name, 4 * u64::from((size + 2).element_product())))
            };
            let uniform = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some("level"),
                contents: bytemuck::bytes_of(&level),
                usage: wgpu::BufferUsages::UNIFORM,
            });
            let mut resources = Resources::new();
            for (name, buffer) in [("level", uniform), field("pressure"), field("excess")] {
                if let Some((_, finer)) = levels.last_mut() {
                    finer.set(&format!("coarse_{name}"), buffer.clone());
                }
                resources.set(name, buffer);
            }
            levels.push((size, resources));
        }
        let shader = composer.compose("fluid/multigrid")?;
        let kernel = |entry| Kernel::new(device, &shader, entry);
        Ok(Self {
            coarsen: kernel("coarsen")?,
            refine: kernel("refine")?,
            relax: [kernel("relax_red")?, kernel("relax_black")?],
            levels,
        })
    }

    /// Has the `excess` that [`solve`](Self::solve) reads and the `pressure` that it writes.
    pub fn finest(&self) -> &Resources {
        &self.levels[0].1
    }

    pub fn gpu_bytes(&self) -> u64 {
        let own = |set: &Resources| ["level", "pressure", "excess"].map(|of| set.buffer(of).size());
        self.levels.iter().flat_map(|(_, set)| own(set)).sum()
    }

    /// Starts from nothing: what it leaves undone is still in the velocity at the next step.
    pub fn solve(&self, commands: &mut Commands) {
        for ((_, fine), (coarse_size, _)) in self.levels.iter().zip(&self.levels[1..]) {
            commands.dispatch(&self.coarsen, &[fine], groups_over(*coarse_size));
        }
        for (depth, (size, set)) in self.levels.iter().enumerate().rev() {
            if let Some((coarse_size, _)) = self.levels.get(depth + 1) {
                commands.dispatch(&self.refine, &[set], groups_over(coarse_size + 1));
            }
            let one_colour = groups_over(size.with_x(size.x.div_ceil(2)));
            for _ in 0..SWEEPS {
                for colour in &self.relax {
                    commands.dispatch(colour, &[set], one_colour);
                }
            }
        }
    }
}
