//! The passes of one step, and what they read and write.

use glam::UVec3;
use usva_shaders::{
    Commands, Composer, Error, Groups, Kernel, Resources, storage_buffer, uniform_buffer,
};
use wgpu::TextureUsages as Usage;

use super::groups_over;
use super::multigrid::Multigrid;
use super::stirrer::{Capsule, MAX_STIRRERS};

/// Cells across a tile; `fluid/stirrers` has the same figure.
const TILE: u32 = 8;

usva_shaders::shared_struct! {
    pub(super) struct FluidStep in "fluid/window" {
        pub cells: [u32; 3],
        pub cell_size: f32,
        pub shift: [i32; 3],
        pub seconds: f32,
        pub corner: [u32; 3],
        pub number: u32,
        pub velocity_kept: f32,
        pub expansion_kept: f32,
        pub history_kept: f32,
        pub confinement: f32,
        pub travel: f32,
        pub max_expansion: f32,
        pub stirrer_count: u32,
        pub _padding: u32,
    }
}

#[derive(Debug)]
pub(super) struct Passes {
    cull_stirrers: Kernel,
    before_pressure: [Kernel; 4],
    multigrid: Multigrid,
    after_pressure: [Kernel; 2],
    history: [Kernel; 2],
    tiles: UVec3,
    pub resources: Resources,
}

impl Passes {
    pub fn new(device: &wgpu::Device, cells: UVec3) -> Result<Self, Error> {
        let composer = Composer::new();
        let kernel = |module, entry| Kernel::new(device, &composer.compose(module)?, entry);
        let tiles = (cells + (TILE - 1)) / TILE;
        Ok(Self {
            cull_stirrers: kernel("fluid/stirrers", "cull_stirrers")?,
            before_pressure: [
                kernel("fluid/vorticity", "measure_curl")?,
                kernel("fluid/vorticity", "confine")?,
                kernel("fluid/advect", "advect_velocity")?,
                kernel("fluid/project", "measure_excess")?,
            ],
            multigrid: Multigrid::new(device, &composer, cells)?,
            after_pressure: [
                kernel("fluid/project", "subtract_pressure")?,
                kernel("fluid/project", "centre_velocity")?,
            ],
            history: [
                kernel("fluid/history", "predict_history")?,
                kernel("fluid/history", "correct_history")?,
            ],
            tiles,
            resources: allocate(device, cells, tiles),
        })
    }

    pub fn gpu_bytes(&self) -> u64 {
        self.resources.bytes() + self.multigrid.gpu_bytes()
    }

    pub fn run(&self, commands: &mut Commands, step: FluidStep, capsules: &[Capsule]) {
        let sets = [&self.resources, self.multigrid.finest()];
        let on_every_cell = |commands: &mut Commands, kernels: &[Kernel]| {
            for kernel in kernels {
                commands.dispatch(kernel, &sets, groups_over(step.cells.into()));
            }
        };
        commands.write(self.resources.buffer("fluid"), 0, &[step]);
        commands.write(self.resources.buffer("capsules"), 0, capsules);
        commands.stage("fluid velocity");
        let [x, y, z] = self.tiles.to_array().map(|tiles| tiles.div_ceil(4));
        commands.dispatch(&self.cull_stirrers, &sets, Groups::Block(x, y, z));
        on_every_cell(commands, &self.before_pressure);
        commands.stage("fluid pressure");
        self.multigrid.solve(commands);
        on_every_cell(commands, &self.after_pressure);
        commands.stage("fluid history");
        on_every_cell(commands, &self.history);
    }
}

fn allocate(device: &wgpu::Device, cells: UVec3, tiles: UVec3) -> Resources {
    let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
        label: Some("fluid"),
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        ..Default::default()
    });
    let tile_bytes = 8 * u64::from(tiles.element_product());
    let mut resources = Resources::new()
        .with("fluid", uniform_buffer::<FluidStep>(device, "fluid"))
        .with("capsules", uniform_buffer::<[Capsule; MAX_STIRRERS]>(device, "capsules"))
        .with("tile_capsules", storage_buffer(device, "tile_capsules", tile_bytes))
        .with("fluid_sampler", sampler);
    // Fields that are never needed at the same time share a texture.
    for names in [
        &["faces"][..],
        &["fluid_velocity"],
        &["fluid_history"],
        &["curl", "stirred_faces", "earlier"],
        &["eddy_push", "predicted"],
    ] {
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some(names[0]),
            size: wgpu::Extent3d {
                width: cells.x,
                height: cells.y,
                depth_or_array_layers: cells.z,
            },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D3,
            format: wgpu::TextureFormat::Rgba16Float,
            usage: Usage::STORAGE_BINDING
                | Usage::TEXTURE_BINDING
                | Usage::COPY_SRC
                | Usage::COPY_DST,
            view_formats: &[],
        });
        let view = texture.create_view(&Default::default());
        for name in names {
            resources.set(name, view.clone());
            resources.set(&format!("{name}_out"), view.clone());
        }
    }
    resources
}
