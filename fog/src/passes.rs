//! The kernels that draw a view, and which of them a frame needs.

use std::sync::OnceLock;

use usva_shaders::{Commands, Composer, Groups, Kernel, Resources, Shader};

use crate::patches::Patches;
use crate::{Error, Frame, MarchStats, View, ViewSettings, froxels};

/// Compiled on first use, since not every view asks for it.
type Lazy<T> = OnceLock<Result<T, usva_shaders::Error>>;

fn ready_if<T>(
    wanted: bool,
    lazy: &Lazy<T>,
    compile: impl FnOnce() -> Result<T, usva_shaders::Error>,
) -> Result<Option<&T>, usva_shaders::Error> {
    wanted.then(|| lazy.get_or_init(compile).as_ref().map_err(Clone::clone)).transpose()
}

/// The passes over bricks, which are far lighter when compiled for no atmosphere.
#[derive(Debug)]
struct BrickKernels {
    light_from_sky: Kernel,
    light_from_lights: Kernel,
    march_pixels: Kernel,
    fill_soft_pixels: Kernel,
    /// In clear air, clearing the textures does as much, and faster.
    fill_bare_pixels: Option<Kernel>,
    march_slices: Lazy<Kernel>,
    march: Shader,
}

impl BrickKernels {
    fn new(
        device: &wgpu::Device,
        composer: &Composer,
        has_atmosphere: bool,
    ) -> Result<Self, usva_shaders::Error> {
        let known = format!("const MAY_HAVE_ATMOSPHERE = {has_atmosphere};");
        let composer = composer.clone().with("fog/known", known);
        let (light, march) = (composer.compose("fog/light")?, composer.compose("fog/march")?);
        let fill = composer.compose("fog/fill")?;
        let fill = |entry| Kernel::new(device, &fill, entry);
        Ok(Self {
            light_from_sky: Kernel::new(device, &light, "light_from_sky")?,
            light_from_lights: Kernel::new(device, &light, "light_from_lights")?,
            march_pixels: Kernel::new(device, &march, "march_pixels")?,
            fill_soft_pixels: fill("fill_soft_pixels")?,
            fill_bare_pixels: has_atmosphere.then(|| fill("fill_bare_pixels")).transpose()?,
            march_slices: Lazy::new(),
            march,
        })
    }
}

#[derive(Debug)]
pub(crate) struct Kernels {
    device: wgpu::Device,
    composer: Composer,
    place: Kernel,
    /// From one sample a pixel, and from several.
    gather_depth: [Kernel; 2],
    grouping: [Kernel; 3],
    patches: Patches,
    in_clear_air: BrickKernels,
    in_atmosphere: Lazy<BrickKernels>,
    glow_pixels: Lazy<Kernel>,
    glow_by_depth: Lazy<Kernel>,
    upsample: Lazy<Kernel>,
    shadow_surfaces: Lazy<Kernel>,
    froxels: Lazy<froxels::Passes>,
}

impl Kernels {
    pub fn new(device: &wgpu::Device, composer: Composer) -> Result<Self, Error> {
        let grouping = composer.compose("fog/grouping")?;
        let depth = composer.compose("fog/gather_depth")?;
        let gather = |entry| Kernel::new(device, &depth, entry);
        let group = |entry| Kernel::new(device, &grouping, entry);
        Ok(Self {
            device: device.clone(),
            gather_depth: [gather("gather_pixels")?, gather("gather_samples")?],
            grouping: [group("box_volumes")?, group("order_volumes")?, group("box_groups")?],
            place: Kernel::new(device, &composer.compose("fog/place")?, "place")?,
            patches: Patches::new(device, &composer)?,
            in_clear_air: BrickKernels::new(device, &composer, false)?,
            in_atmosphere: Lazy::new(),
            glow_pixels: Lazy::new(),
            glow_by_depth: Lazy::new(),
            upsample: Lazy::new(),
            shadow_surfaces: Lazy::new(),
            froxels: Lazy::new(),
            composer,
        })
    }

    pub fn choose(
        &self,
        settings: &ViewSettings,
        has_atmosphere: bool,
        has_glow: bool,
    ) -> Result<Passes<'_>, Error> {
        let Self { device, composer, .. } = self;
        let kernel = |wanted, lazy, module, entry| {
            ready_if(wanted, lazy, || Kernel::new(device, &composer.compose(module)?, entry))
        };
        let (sliced, shadows) = (settings.slices.is_some(), settings.shadow_light.is_some());
        let in_atmosphere = || BrickKernels::new(device, composer, true);
        let bricks = ready_if(has_atmosphere, &self.in_atmosphere, in_atmosphere)?;
        let bricks = bricks.unwrap_or(&self.in_clear_air);
        Ok(Passes {
            always: self,
            bricks,
            march_slices: ready_if(sliced, &bricks.march_slices, || {
                Kernel::new(device, &bricks.march, "march_slices")
            })?,
            glow_pixels: kernel(has_glow, &self.glow_pixels, "fog/glow", "glow_pixels")?,
            glow_by_depth: kernel(
                has_glow && sliced,
                &self.glow_by_depth,
                "fog/glow",
                "glow_by_depth",
            )?,
            upsample: kernel(settings.downscale > 1, &self.upsample, "fog/upsample", "upsample")?,
            shadow_surfaces: kernel(
                shadows,
                &self.shadow_surfaces,
                "fog/surface_shadow",
                "shadow_surfaces",
            )?,
            froxels: ready_if(has_atmosphere, &self.froxels, || {
                froxels::Passes::new(device, composer)
            })?,
        })
    }
}

/// Where the passes look for their resources.
pub(crate) struct Sets<'a> {
    pub plain: Vec<&'a Resources>,
    /// With the host's lights, and the sky's probes as the target.
    pub sky: Vec<&'a Resources>,
    /// With the host's lights, and the light volumes as the target.
    pub lit: Vec<&'a Resources>,
}

/// The kernels of one view in one frame.
pub(crate) struct Passes<'a> {
    always: &'a Kernels,
    bricks: &'a BrickKernels,
    march_slices: Option<&'a Kernel>,
    glow_pixels: Option<&'a Kernel>,
    glow_by_depth: Option<&'a Kernel>,
    upsample: Option<&'a Kernel>,
    shadow_surfaces: Option<&'a Kernel>,
    froxels: Option<&'a froxels::Passes>,
}

impl<'a> Passes<'a> {
    pub fn resources(&self) -> Option<&'a Resources> {
        self.froxels.map(|passes| &passes.resources)
    }

    /// Fails if the host's lights name a resource that it has not given.
    pub fn check(&self, sets: &Sets) -> Result<(), usva_shaders::Error> {
        let froxel_light = self.froxels.map(|passes| &passes.light);
        [self.shadow_surfaces, self.glow_pixels, self.glow_by_depth, froxel_light]
            .into_iter()
            .flatten()
            .chain([&self.bricks.light_from_sky, &self.bricks.light_from_lights])
            .try_for_each(|kernel| kernel.check(&sets.lit))
    }

    /// `depth` is what `fog/gather_depth` binds of the host's.
    pub fn gather_depth(&self, commands: &mut Commands, view: &View, depth: &Resources) {
        let is_multisampled = depth.texture("depth_samples").texture().sample_count() > 1;
        let kernel = &self.always.gather_depth[usize::from(is_multisampled)];
        cover(commands, Some(kernel), &[&view.resources, depth], view.settings.size);
    }

    pub fn place(&self, commands: &mut Commands, sets: &Sets, volumes: usize) {
        let [box_volumes, order_volumes, box_groups] = &self.always.grouping;
        for kernel in [&self.always.place, box_volumes, order_volumes] {
            commands.dispatch(kernel, &sets.plain, Groups::covering(volumes.max(1) as u32));
        }
        commands.dispatch(box_groups, &sets.plain, Groups::Count(1));
    }

    pub fn atmosphere(&self, commands: &mut Commands, sets: &Sets, view: &View, frame: &Frame) {
        if let Some(grid) = &view.froxels {
            self.froxels
                .inspect(|passes| passes.run(commands, grid, frame, &sets.plain, &sets.lit));
            grid.advance(frame);
        }
    }

    /// `groups` cover the sky's probes, and then the lights'.
    pub fn light_volumes(&self, commands: &mut Commands, sets: &Sets, groups: &wgpu::Buffer) {
        commands.stage("light");
        commands.dispatch(&self.bricks.light_from_sky, &sets.sky, Groups::Indirect(groups, 0));
        commands.dispatch(&self.bricks.light_from_lights, &sets.lit, Groups::Indirect(groups, 1));
    }

    pub fn light_rays(&self, commands: &mut Commands, sets: &Sets, view: &View) {
        let settings = &view.settings;
        commands.stage("glow");
        cover(commands, self.shadow_surfaces, &sets.lit, settings.size);
        cover(commands, self.glow_pixels, &sets.lit, settings.rays());
        cover(commands, self.glow_by_depth, &sets.lit, slice_columns(settings));
    }

    /// The third of `groups` covers the bricks.
    pub fn march(&self, commands: &mut Commands, sets: &Sets, view: &View, groups: &wgpu::Buffer) {
        let settings = &view.settings;
        commands.stage("march");
        let over_bricks = Groups::Indirect(groups, 2);
        let [rays, soft, bare] = self.always.patches.find(commands, &sets.plain, view, over_bricks);
        match &self.bricks.fill_bare_pixels {
            Some(fill) => commands.dispatch(fill, &sets.plain, bare),
            None => commands.clear(
                [("inscatter_out", 0.0), ("transmittance_out", 1.0), ("depth_out", 0.0)]
                    .map(|(name, value)| (view.resources.texture(name), value)),
            ),
        }
        commands.dispatch(&self.bricks.march_pixels, &sets.plain, rays);
        commands.dispatch(&self.bricks.fill_soft_pixels, &sets.plain, soft);
        cover(commands, self.upsample, &sets.plain, settings.size);
        cover(commands, self.march_slices, &sets.plain, slice_columns(settings));
        if settings.count_samples {
            let (counts, stats) = (view.resources.buffer("march_counts"), view.stats.clone());
            commands.download(counts, 0..size_of::<MarchStats>() as u64, move |bytes| {
                *stats.lock() = bytemuck::pod_read_unaligned(bytes);
            });
            commands.encoder().clear_buffer(counts, 0, None);
        }
    }
}

/// Runs a kernel, if it is wanted, over an image of this size.
fn cover(commands: &mut Commands, kernel: Option<&Kernel>, sets: &[&Resources], size: [u32; 2]) {
    if let Some(kernel) = kernel {
        commands.dispatch(kernel, sets, Groups::Grid(size[0].div_ceil(8), size[1].div_ceil(8)));
    }
}

fn slice_columns(settings: &ViewSettings) -> [u32; 2] {
    settings.slices.map_or([0; 2], |slices| [slices.size[0], slices.size[1]])
}
