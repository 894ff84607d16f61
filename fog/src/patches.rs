//! The patches of a view that are worth marching. `fog/patches` says what they are.

use usva_shaders::{Commands, Composer, Error, Groups, Kernel, Resources, storage_buffer};

use crate::View;

/// `fog/patches` and `fog/cover` have the same figures.
const RAYS_ACROSS: u32 = 8;
const COVER_LEVELS: u32 = 9;

#[derive(Debug)]
pub(crate) struct Patches {
    cover: Kernel,
    list: Kernel,
    plan: Kernel,
}

impl Patches {
    pub fn new(device: &wgpu::Device, composer: &Composer) -> Result<Self, Error> {
        let shader = composer.compose("fog/cover")?;
        let kernel = |entry| Kernel::new(device, &shader, entry);
        Ok(Self {
            cover: kernel("cover_cells")?,
            list: kernel("list_patches")?,
            plan: kernel("plan_patches")?,
        })
    }

    /// Adds what a view of this many rays needs.
    pub fn allocate(device: &wgpu::Device, rays: [u32; 2], resources: &mut Resources) {
        let all_cells: u32 = (0..COVER_LEVELS).map(|level| cells(rays, level)).sum();
        let list = storage_buffer(device, "patches", 4 + 12 * u64::from(cells(rays, 0)));
        resources.set("coverage", storage_buffer(device, "coverage", 8 + 8 * u64::from(all_cells)));
        resources.set("patch_groups", storage_buffer(device, "patch groups", 2 * 16));
        resources.set("patches", list.clone());
        resources.set("patches_out", list);
    }

    /// Returns a group for each covered patch, and one for each bare one.
    pub fn find<'a>(
        &self,
        commands: &mut Commands,
        sets: &[&Resources],
        view: &'a View,
        over_bricks: Groups,
    ) -> [Groups<'a>; 2] {
        commands.encoder().clear_buffer(view.resources.buffer("coverage"), 0, None);
        commands.dispatch(&self.cover, sets, over_bricks);
        commands.dispatch(&self.list, sets, Groups::covering(cells(view.settings.rays(), 0)));
        commands.dispatch(&self.plan, sets, Groups::Count(1));
        [0, 1].map(|entry| Groups::Indirect(view.resources.buffer("patch_groups"), entry))
    }
}

fn cells(rays: [u32; 2], level: u32) -> u32 {
    rays.map(|side| side.div_ceil(RAYS_ACROSS << level)).iter().product()
}
