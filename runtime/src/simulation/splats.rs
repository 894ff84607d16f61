//! One splat's points on the GPU, cut into pages that each fit a binding.

use usva_rasterizer::{Count, Points};
use usva_shaders::{
    Commands, Groups, Kernel, Resources, filled_buffer, shared_struct, storage_buffer,
};

use super::system::LoadedSystem;
use crate::Error;
use crate::codegen::SplatPass;
use crate::effect::Program;

pub(super) const EVERY_INSTANCE: u32 = u32::MAX;

shared_struct! {
    pub(super) struct Page in "effect/instance" {
        pub first: u32,
        pub room: u32,
        pub instance: u32,
    }
}

impl Page {
    /// Cuts `points` of `words` each into pages. Each buffer also holds their count.
    pub fn cut(
        device: &wgpu::Device,
        points: u32,
        words: u32,
        instance: u32,
    ) -> impl Iterator<Item = Self> + use<> {
        let limits = device.limits();
        let binding =
            limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 31);
        let most = (((binding - 16) / 16 * 4 / u64::from(words)) as u32).clamp(1, Points::MAX);
        (0..points.max(1)).step_by(most as usize).map(move |first| Self {
            first,
            room: most.min(points - first),
            instance,
        })
    }

    /// The page itself, and under `name` a buffer for its points.
    pub fn resources(self, device: &wgpu::Device, name: &str, words: u32) -> Resources {
        let uniform = filled_buffer(device, "page", &[self], wgpu::BufferUsages::UNIFORM);
        let bytes = 4 + 4 * u64::from(words) * u64::from(self.room.max(1));
        Resources::new()
            .with("effect_page", uniform)
            .with(name, storage_buffer(device, name, bytes))
    }
}

#[derive(Debug)]
pub(super) struct LoadedSplat {
    kernel: Kernel,
    /// Where each page is written, and the same as the rasterizer reads it.
    pages: Vec<(Page, Resources, Points)>,
}

impl LoadedSplat {
    /// `entry` is one of those in `effect/splat.wgsl`.
    pub fn new(
        device: &wgpu::Device,
        program: &Program,
        splat: &SplatPass,
        system: &LoadedSystem,
        entry: &str,
    ) -> Result<Self, Error> {
        let is_crowd = program.systems[splat.system].is_crowd();
        let pages =
            Page::cut(device, system.capacity(), splat.words(), EVERY_INSTANCE).map(|page| {
                let resources = page.resources(device, "splat_words", splat.words());
                let buffer = resources.buffer("splat_words");
                let mut layout = splat.point_layout(page.room.max(1));
                layout.bundles = Some(is_crowd);
                let mut points = Points::new(device, buffer, layout, page.room)?;
                points.set_count(Count::OnGpu(buffer.clone(), 0));
                Ok((page, resources, points))
            });
        let kernel = Kernel::new(device, program.shader(splat.shader), entry)?;
        Ok(Self { kernel, pages: pages.collect::<Result<_, Error>>()? })
    }

    /// Evaluates it at the moment on the clock.
    pub fn write(&mut self, commands: &mut Commands, effect: &Resources, system: &LoadedSystem) {
        for (page, resources, points) in &mut self.pages {
            let groups = match system.count() {
                Count::Known(all) => {
                    let count = all.saturating_sub(page.first).min(page.room);
                    points.set_count(Count::Known(count));
                    Groups::covering(count)
                }
                Count::OnGpu(..) => system.groups(),
            };
            commands.dispatch(&self.kernel, &[resources, effect], groups);
        }
    }

    pub fn points(&self) -> impl Iterator<Item = &Points> {
        self.pages.iter().map(|(.., points)| points)
    }
}
