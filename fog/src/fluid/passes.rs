//! The passes of one step, and what they read and write.

use glam::UVec3;
use usva_shaders::{
    Commands, Composer, Error, Groups, Kernel, Resources, storage_buffer, uniform_buffer,
};
use wgpu::TextureUsages as Usage;

use super::multigrid::{Multigrid, packed};
use super::stirrer::{Capsule, MAX_STIRRERS};
use super::{FluidSettings, groups_over};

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
        pub is_grounded: u32,
        pub moved: [f32; 3],
        pub piling: f32,
    }
}

#[derive(Debug)]
pub(super) struct Passes {
    cull_stirrers: Kernel,
    measure_curl: Kernel,
    confine: Kernel,
    advect_velocity: Kernel,
    stir_velocity: Kernel,
    measure_excess: Kernel,
    subtract_pressure: Kernel,
    centre_velocity: Kernel,
    predict_history: Kernel,
    correct_history: Kernel,
    clear_fog: Kernel,
    multigrid: Multigrid,
    tiles: UVec3,
    pub resources: Resources,
}

impl Passes {
    pub fn new(device: &wgpu::Device, settings: FluidSettings) -> Result<Self, Error> {
        let cells = UVec3::from(settings.cells);
        let composer = Composer::new();
        let kernel = |module, entry| Kernel::new(device, &composer.compose(module)?, entry);
        let tiles = (cells + (TILE - 1)) / TILE;
        Ok(Self {
            cull_stirrers: kernel("fluid/stirrers", "cull_stirrers")?,
            measure_curl: kernel("fluid/vorticity", "measure_curl")?,
            confine: kernel("fluid/vorticity", "confine")?,
            advect_velocity: kernel("fluid/advect", "advect_velocity")?,
            stir_velocity: kernel("fluid/advect", "stir_velocity")?,
            measure_excess: kernel("fluid/project", "measure_excess")?,
            subtract_pressure: kernel("fluid/project", "subtract_pressure")?,
            centre_velocity: kernel("fluid/project", "centre_velocity")?,
            predict_history: kernel("fluid/history", "predict_history")?,
            correct_history: kernel("fluid/history", "correct_history")?,
            clear_fog: kernel("fluid/history", "clear_fog")?,
            multigrid: Multigrid::new(device, &composer, cells, settings.floor.is_some())?,
            tiles,
            resources: allocate(device, cells, tiles),
        })
    }

    pub fn gpu_bytes(&self) -> u64 {
        self.resources.bytes() + self.multigrid.gpu_bytes()
    }

    pub fn run(&self, commands: &mut Commands, step: FluidStep, capsules: &[Capsule]) {
        let sets = [&self.resources, self.multigrid.finest()];
        let stirred_groups = self.resources.buffer("stirred_groups");
        let [cells, fours] = [step.cells.into(), packed(step.cells.into())].map(groups_over);
        let stirred = Groups::Indirect(stirred_groups, 0);
        let [x, y, z] = self.tiles.to_array().map(|tiles| tiles.div_ceil(4));
        commands.write(self.resources.buffer("fluid"), 0, &[step]);
        commands.write(self.resources.buffer("capsules"), 0, capsules);
        commands.write(stirred_groups, 0, &[0u32, 2, 2]);

        commands.stage("fluid velocity");
        commands.dispatch(&self.cull_stirrers, &sets, Groups::Block(x, y, z));
        commands.dispatch(&self.measure_curl, &sets, cells);
        commands.dispatch(&self.confine, &sets, cells);
        commands.dispatch(&self.advect_velocity, &sets, cells);
        commands.finish_writes(self.resources.texture("stirred_faces"));
        commands.dispatch(&self.stir_velocity, &sets, stirred);

        commands.stage("fluid pressure");
        commands.dispatch(&self.measure_excess, &sets, fours);
        self.multigrid.solve(commands, &self.resources);
        commands.dispatch(&self.subtract_pressure, &sets, fours);
        commands.dispatch(&self.centre_velocity, &sets, cells);

        commands.stage("fluid history");
        commands.dispatch(&self.predict_history, &sets, cells);
        commands.dispatch(&self.correct_history, &sets, cells);
        commands.finish_writes(self.resources.texture("fluid_history"));
        commands.dispatch(&self.clear_fog, &sets, stirred);
    }
}

fn allocate(device: &wgpu::Device, cells: UVec3, tiles: UVec3) -> Resources {
    let sampler = usva_shaders::linear_sampler(device);
    let tile_bytes = 32 * u64::from(tiles.element_product());
    let mut resources = Resources::new()
        .with("fluid", uniform_buffer::<FluidStep>(device, "fluid"))
        .with("capsules", uniform_buffer::<[Capsule; MAX_STIRRERS]>(device, "capsules"))
        .with("stirred_tiles", storage_buffer(device, "stirred_tiles", tile_bytes))
        .with("stirred_groups", storage_buffer(device, "stirred_groups", 16))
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
