//! The patches of a view that are worth marching. `fog/patches` says what they are.

use usva_shaders::{Commands, Composer, Error, Groups, Kernel, Resources};
use usva_shaders::{storage_buffer, storage_texture};

use crate::View;

/// `fog/patches` and `fog/cover` have the same figures.
const RAYS_ACROSS: u32 = 8;
const SOFT_RAYS: u32 = 4;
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
        let list = storage_buffer(device, "patches", 8 + 2 * 12 * u64::from(cells(rays, 0)));
        resources
            .set("coverage", storage_buffer(device, "coverage", 12 * u64::from(1 + all_cells)));
        resources.set("patch_groups", storage_buffer(device, "patch groups", 3 * 16));
        resources.set("patches", list.clone());
        resources.set("patches_out", list);
        let [width, height] = rays.map(|side| side.div_ceil(RAYS_ACROSS) * SOFT_RAYS);
        let format = wgpu::TextureFormat::Rgba16Float;
        let soft_rays = storage_texture(device, "soft rays", [width, 2 * height], format);
        resources.set("soft_rays", soft_rays.clone());
        resources.set("soft_rays_out", soft_rays);
    }

    /// Returns the groups over the rays to march, over the soft patches, and over the bare ones.
    pub fn find<'a>(
        &self,
        commands: &mut Commands,
        sets: &[&Resources],
        view: &'a View,
        over_bricks: Groups,
    ) -> [Groups<'a>; 3] {
        commands.encoder().clear_buffer(view.resources.buffer("coverage"), 0, None);
        commands.dispatch(&self.cover, sets, over_bricks);
        commands.dispatch(&self.list, sets, Groups::covering(cells(view.settings.rays(), 0)));
        commands.dispatch(&self.plan, sets, Groups::Count(1));
        [0, 1, 2].map(|entry| Groups::Indirect(view.resources.buffer("patch_groups"), entry))
    }
}

fn cells(rays: [u32; 2], level: u32) -> u32 {
    rays.map(|side| side.div_ceil(RAYS_ACROSS << level)).iter().product()
}
