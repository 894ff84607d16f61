//! The pressure solver: one multigrid pass, from the coarsest level up.

use std::f32::consts::PI;

use glam::{UVec3, Vec3};
use usva_shaders::{Commands, Composer, Error, Kernel, Resources, storage_texture};
use wgpu::util::DeviceExt;

use super::groups_over;

/// Jacobi sweeps on each level. An even number ends in the texture that it began in.
const SWEEPS: usize = 4;
/// The sweeps damp the modes whose eigenvalues, over the diagonal, are from this up to 2.
const SMOOTHEST: f32 = 0.2;
/// Averaging down and interpolating up both blur. Taking this much of a coarse pressure's Laplacian,
/// which is its excess, away from it undoes that.
const SHARPENING: f32 = 0.09;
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

usva_shaders::shared_struct! {
    struct Sweep in "fluid/multigrid" {
        weight: f32,
        sharpening: f32,
    }
}

impl Sweep {
    /// The weights are the reciprocals of a Chebyshev polynomial's roots.
    fn new(index: usize, is_finest: bool) -> Self {
        let place = 0.5 + 0.5 * (PI * (index as f32 + 0.5) / SWEEPS as f32).cos();
        Self {
            weight: (SMOOTHEST + (2.0 - SMOOTHEST) * place).recip(),
            sharpening: if index + 1 == SWEEPS && !is_finest { SHARPENING } else { 0.0 },
        }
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

    /// A floor mirrors the pressure, so the level acts as if it were twice as tall.
    fn is_coarsest(&self, has_floor: bool) -> bool {
        let [x, y, z] = self.size;
        x.min(z).min(if has_floor { 2 * y } else { y }) <= COARSEST
    }
}

/// One level's resources. Each set owns the bind groups of the passes that use it.
#[derive(Debug)]
struct Grid {
    texels: UVec3,
    fields: Resources,
    sweeps: [Resources; SWEEPS],
    bytes: u64,
}

impl Grid {
    fn new(device: &wgpu::Device, level: Level, is_finest: bool, is_coarsest: bool) -> Self {
        let texels = packed(level.size.into());
        let field =
            |name| storage_texture(device, name, texels.into(), wgpu::TextureFormat::Rgba32Float);
        let uniform = |contents: &[u8]| {
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some("multigrid"),
                contents,
                usage: wgpu::BufferUsages::UNIFORM,
            })
        };
        let (excess, pressures) = (field("excess"), [field("pressure"), field("pressure")]);
        let fields = Resources::new()
            .with("level", uniform(bytemuck::bytes_of(&level)))
            .with("excess", excess.clone())
            .with("excess_out", excess)
            .with("pressure", pressures[0].clone())
            .with("pressure_out", pressures[0].clone());
        let mut sweeps: [_; SWEEPS] = std::array::from_fn(|index| {
            Resources::new()
                .with("sweep", uniform(bytemuck::bytes_of(&Sweep::new(index, is_finest))))
                .with("pressure", pressures[index % 2].clone())
                .with("pressure_out", pressures[1 - index % 2].clone())
        });
        if is_coarsest {
            sweeps[0].set("pressure", field("zero pressure"));
        }
        let bytes = 16 * u64::from(texels.element_product()) * (3 + u64::from(is_coarsest));
        Self { texels, fields, sweeps, bytes }
    }
}

/// The texels that hold these cells, four along x in each.
pub(super) fn packed(cells: UVec3) -> UVec3 {
    cells.with_x(cells.x.div_ceil(4))
}

#[derive(Debug)]
pub(super) struct Multigrid {
    coarsen: Kernel,
    refine: Kernel,
    relax: Kernel,
    /// From the finest down.
    grids: Vec<Grid>,
}

impl Multigrid {
    pub fn new(
        device: &wgpu::Device,
        composer: &Composer,
        cells: UVec3,
        has_floor: bool,
    ) -> Result<Self, Error> {
        let mut grids = Vec::<Grid>::new();
        loop {
            let level = Level::new(cells, (1 << grids.len()) as f32);
            let is_coarsest = level.is_coarsest(has_floor);
            let mut grid = Grid::new(device, level, grids.is_empty(), is_coarsest);
            if let Some(finer) = grids.last_mut() {
                grid.fields.set("fine_excess", finer.fields.texture("excess").clone());
                finer.fields.set("coarse_level", grid.fields.buffer("level").clone());
                finer.fields.set("coarse_pressure", grid.fields.texture("pressure").clone());
            }
            grids.push(grid);
            if is_coarsest {
                break;
            }
        }
        let shader = composer.compose("fluid/multigrid")?;
        let kernel = |entry| Kernel::new(device, &shader, entry);
        Ok(Self {
            coarsen: kernel("coarsen")?,
            refine: kernel("refine")?,
            relax: kernel("relax")?,
            grids,
        })
    }

    /// Has the `excess` that [`solve`](Self::solve) reads and the `pressure` that it writes.
    pub fn finest(&self) -> &Resources {
        &self.grids[0].fields
    }

    pub fn gpu_bytes(&self) -> u64 {
        self.grids.iter().map(|grid| grid.bytes).sum()
    }

    /// Starts from nothing: what it leaves undone is still in the velocity at the next step.
    pub fn solve(&self, commands: &mut Commands, window: &Resources) {
        for grid in &self.grids[1..] {
            commands.dispatch(&self.coarsen, &[&grid.fields], groups_over(grid.texels));
        }
        for (height, grid) in self.grids.iter().rev().enumerate() {
            if height > 0 {
                commands.dispatch(&self.refine, &[&grid.fields, window], groups_over(grid.texels));
            }
            for sweep in &grid.sweeps {
                commands.dispatch(
                    &self.relax,
                    &[sweep, &grid.fields, window],
                    groups_over(grid.texels),
                );
            }
        }
    }
}
