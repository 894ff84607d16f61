//! The light pool, and the order of the passes.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use glam::Mat4;
use usva_rasterizer::{MAX_VOLUMES, Rasterizer};
use usva_shaders::{Commands, Composer, Resources, checked};
use usva_shaders::{storage_buffer, storage_texture, uniform_buffer};

use crate::inspection::{Inspected, Inspection, Inspector};
use crate::passes::{Kernels, Passes, Sets};
use crate::region::Region;
use crate::uniforms::{self, FogVolume, Placement, view_uniform};
use crate::{
    Error, Frame, MAX_LIGHTS, MAX_SHAPES, Medium, Sky, Veil, View, ViewSettings, froxels, lighting,
};

const SKY_TEXELS: u32 = 3;
/// As in `fog/eye_grid`.
const EYE_GRID: [u32; 3] = [16, 12, 12];

/// Of `VolumeGroups` in `fog/groups`.
const GROUPS_BYTES: u64 = 4 * MAX_VOLUMES as u64 + 32 * 584;

/// Lights and draws the atmosphere and the volumes of a [`Rasterizer`]. One serves any number of views.
#[derive(Debug)]
pub struct Fog {
    device: wgpu::Device,
    kernels: Arc<Kernels>,
    inspector: Inspector,
    /// Whether the host has replaced the lights.
    has_own_lights: bool,
    resources: Resources,
    /// Where the sky pass and the light pass write.
    probe_targets: [Resources; 2],
    /// The bricks, and texels across each, that the light pool has room for.
    light_pool: (u32, u32),
}

impl Fog {
    /// Compiles the passes, with the built-in lights.
    pub fn new(device: &wgpu::Device) -> Result<Self, Error> {
        Self::compile(device, Composer::new(), false)
    }

    /// Compiles the passes with a host's own lights and shadows. In view space, `wgsl` defines:
    ///
    /// ```wgsl
    /// // struct Incident { direction: vec3f, distance: f32, irradiance: vec3f }
    /// #import fog/incident
    /// fn light_count() -> u32
    /// // Its position and its range, which is 1e9 or more only for a directional light.
    /// fn light_bounds(index: u32) -> vec4f
    /// fn light_at(index: u32, position: vec3f) -> Incident
    /// // `bands` scale the first and second bands of its spherical harmonics.
    /// fn sky_radiance(direction: vec3f, bands: vec2f) -> vec3f
    /// ```
    ///
    /// Its resources come from [`Frame::light_resources`]; up to four may be storage buffers.
    /// The atmosphere uses the first 256 lights.
    pub fn with_lights(device: &wgpu::Device, wgsl: &str) -> Result<Self, Error> {
        Self::compile(device, Composer::new().with("fog/lights", wgsl), true)
    }

    fn compile(
        device: &wgpu::Device,
        composer: Composer,
        has_own_lights: bool,
    ) -> Result<Self, Error> {
        let trilinear = usva_shaders::linear_sampler(device);
        let table =
            |name, record: usize| storage_buffer(device, name, (record * MAX_VOLUMES) as u64);
        let groups = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("volume groups"),
            size: GROUPS_BYTES,
            usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::UNIFORM,
            mapped_at_creation: false,
        });
        let blank = storage_texture(device, "blank", [1; 2], wgpu::TextureFormat::R32Float);
        let layers = wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2Array),
            ..Default::default()
        };
        let mut resources = Resources::new()
            .with("trilinear", trilinear)
            .with("view", uniform_buffer::<uniforms::View>(device, "view"))
            .with("sky", uniform_buffer::<lighting::gpu::Sky>(device, "sky"))
            .with("lights", uniform_buffer::<[lighting::gpu::Light; MAX_LIGHTS]>(device, "lights"))
            .with("atmosphere", uniform_buffer::<froxels::gpu::Atmosphere>(device, "atmosphere"))
            .with("shapes", uniform_buffer::<[froxels::gpu::Shape; MAX_SHAPES]>(device, "shapes"))
            .with("media", table("media", size_of::<Medium>()))
            .with("placements", table("placements", size_of::<Placement>()))
            .with("fog_volumes", table("fog volumes", size_of::<FogVolume>()))
            .with("volume_boxes", table("volume boxes", 32))
            .with("volume_groups", groups.clone())
            .with("volume_groups_out", groups)
            .with("light_groups", storage_buffer(device, "light groups", 3 * 16))
            // These stand in for what a frame or a view leaves out.
            .with("shadow_maps", blank.texture().create_view(&layers));
        let blank = storage_texture(device, "blank", [1; 3], wgpu::TextureFormat::Rgba16Float);
        for name in [
            "fluid_history",
            "froxel_density",
            "froxel_light",
            "froxel_inscatter",
            "froxel_transmittance",
        ] {
            resources.set(name, blank.clone());
        }
        Ok(Self {
            device: device.clone(),
            kernels: Kernels::new(device, composer)?.into(),
            inspector: Inspector::default(),
            has_own_lights,
            resources,
            probe_targets: Default::default(),
            light_pool: (0, 0),
        })
    }

    /// Sets the media of the first volumes. They stay until set again.
    pub fn set_media(&self, commands: &mut Commands, media: &[Medium]) {
        commands.write(self.media(), 0, &media[..media.len().min(MAX_VOLUMES)]);
    }

    /// The `array<Medium>` of `fog/medium`, one for each volume, for kernels that compute media.
    pub fn media(&self) -> &wgpu::Buffer {
        self.resources.buffer("media")
    }

    /// What `fog/lights`, `fog/shadow` and `froxels/lookup` bind, for shading inside the fog. They
    /// describe `view` from its [`draw`](Self::draw) until that of another.
    pub fn resources<'a>(
        &'a self,
        rasterizer: &'a Rasterizer,
        view: &'a View,
    ) -> Vec<&'a Resources> {
        let froxels = view.froxels.as_ref().map(froxels::Grid::last_turn);
        [&[&view.resources], froxels.as_slice(), &[&self.resources, rasterizer.resources()]]
            .concat()
    }

    /// What compiles all the passes that such a view may need, on any thread. Without it, each is
    /// compiled when a frame first needs it.
    pub fn preparation(
        &self,
        view: ViewSettings,
    ) -> impl FnOnce() -> Result<(), Error> + Send + use<> {
        let kernels = Arc::clone(&self.kernels);
        move || {
            kernels.choose(&view, false, true)?;
            kernels.choose(&view, view.froxels.is_some(), true).map(drop)
        }
    }

    /// The bind group for the WGSL of `veil`. It holds from the view's [`draw`](Self::draw) until the
    /// next of any view.
    pub fn bind_veil(
        &self,
        veil: &Veil,
        rasterizer: &Rasterizer,
        view: &View,
    ) -> Result<wgpu::BindGroup, Error> {
        Error::unless(view.settings.slices.is_some(), || {
            "transparents need a view whose settings have `slices`".into()
        })?;
        Ok(veil.0.bind(&self.resources(rasterizer, view))?)
    }

    /// GPU memory held by the light pool and the tables.
    pub fn gpu_bytes(&self) -> u64 {
        self.resources.bytes()
    }

    /// Draws the frame's atmosphere and what `rasterizer` holds into `view`. `world_from_volume`
    /// places each volume; one whose matrix has no inverse is not drawn.
    pub fn draw(
        &mut self,
        commands: &mut Commands,
        rasterizer: &Rasterizer,
        world_from_volume: &[Mat4],
        view: &View,
        frame: &Frame,
    ) -> Result<(), Error> {
        Error::unless(frame.atmosphere.is_none() || view.froxels.is_some(), || {
            "an atmosphere needs a view whose settings have `froxels`".into()
        })?;
        self.fit_light_pool(rasterizer, view)?;
        let has_fog = frame.atmosphere.is_some() || has_foggy_volume(rasterizer);
        let has_local_light = match self.has_own_lights {
            true => frame.has_own_local_lights,
            false => frame.lighting.has_local_light(),
        };
        let has_glow = has_fog && has_local_light;
        let passes = self.kernels.choose(&view.settings, frame.atmosphere.is_some(), has_glow)?;

        let of_frame = view.bind_shadow_maps(frame.lighting)?;
        let depth = frame.depth.map(|depth| -> Result<_, Error> {
            Ok((Region::new(&frame.camera, depth)?, view.bind_depth(depth)?))
        });
        let depth = depth.transpose()?;
        let sets = self.sets(rasterizer, view, frame, &of_frame, &passes);
        passes.check(&sets)?;

        commands.stage("light");
        self.upload(commands, rasterizer, world_from_volume, view, frame, has_glow)?;
        view.has_fog.store(has_fog, Ordering::Relaxed);
        if let Some((region, depth)) = depth {
            commands.write(view.resources.buffer("region"), 0, &[region]);
            passes.gather_depth(commands, view, &depth);
        }
        passes.place(commands, &sets, world_from_volume.len());
        if !frame.is_repeat {
            passes.atmosphere(commands, &sets, view, frame);
            passes.light_volumes(commands, &sets, self.resources.buffer("light_groups"));
        }
        passes.light_rays(commands, &sets, view);
        passes.march(commands, &sets, view, self.resources.buffer("light_groups"));
        Ok(())
    }

    /// Asks for a number for each ray of the view that was drawn last, with the same frame. It is
    /// for editors: it makes buffers, and compiles on first use.
    pub fn inspect(
        &self,
        commands: &mut Commands,
        rasterizer: &Rasterizer,
        view: &View,
        frame: &Frame,
        inspection: Inspection,
    ) -> Result<Inspected, Error> {
        let sets = self.resources(rasterizer, view);
        Ok(self.inspector.run((&self.device, commands), (view, frame, &sets), inspection)?)
    }

    fn sets<'a>(
        &'a self,
        rasterizer: &'a Rasterizer,
        view: &'a View,
        frame: &Frame<'a>,
        of_frame: &'a Resources,
        passes: &Passes<'a>,
    ) -> Sets<'a> {
        let turn = if frame.is_repeat { froxels::Grid::last_turn } else { froxels::Grid::turn };
        let optional = [
            view.froxels.as_ref().map(turn),
            frame.fluid.map(|fluid| fluid.resources()),
            passes.resources(),
        ];
        let plain: Vec<_> = [&view.resources, of_frame]
            .into_iter()
            .chain(optional.into_iter().flatten())
            .chain([&self.resources, rasterizer.resources()])
            .collect();
        // The host's names come before ours, which its module has replaced.
        let [sky, lit] = self.probe_targets.each_ref().map(|target| {
            [&plain[..1], &[target], frame.light_resources.as_slice(), &plain[1..]].concat()
        });
        Sets { plain, sky, lit }
    }

    /// Checks everything that the host gave, and only then records it.
    fn upload(
        &self,
        commands: &mut Commands,
        rasterizer: &Rasterizer,
        world_from_volume: &[Mat4],
        view: &View,
        frame: &Frame,
        has_glow: bool,
    ) -> Result<(), Error> {
        let (volumes, placed) = (rasterizer.volumes(), world_from_volume.len());
        Error::unless(volumes.len() == placed, || {
            format!("the rasterizer holds {} volumes, but {placed} are placed", volumes.len())
        })?;
        let view_from_world = frame.camera.view_from_world.as_dmat4();
        // With no fog among them, no ray need look for the volumes. Mist needs their places, though.
        let are_needed = !frame.mist.is_empty() || has_foggy_volume(rasterizer);
        let sought = if are_needed { placed } else { 0 };
        let has_sky = match self.has_own_lights {
            true => frame.has_own_sky,
            false => frame.lighting.sky != Sky::default(),
        };
        let uniform = view_uniform(&view.settings, frame, sought, (has_glow, has_sky))?;
        let (sky, lights) = frame.lighting.in_view(view_from_world)?;
        let air = frame
            .atmosphere
            .zip(view.froxels.as_ref())
            .map(|(air, grid)| grid.uniforms(air, frame, view.settings.quality));
        let (atmosphere, shapes) = air.transpose()?.unwrap_or_default();
        let placements = world_from_volume
            .iter()
            .zip(volumes)
            .map(|(matrix, volume)| Placement::new(view_from_world, *matrix, volume.voxel));

        commands.write(self.resources.buffer("view"), 0, &[uniform]);
        commands.write(self.resources.buffer("sky"), 0, &[sky]);
        commands.write(self.resources.buffer("lights"), 0, &lights);
        commands.write(self.resources.buffer("atmosphere"), 0, &[atmosphere]);
        commands.write(self.resources.buffer("shapes"), 0, &shapes);
        commands.write(self.resources.buffer("placements"), 0, &placements.collect::<Vec<_>>());
        frame.mist.iter().for_each(|points| points.upload(commands, placed as u32));
        Ok(())
    }

    /// Follows the brick pool's size, at the finest quality that any view has asked for.
    fn fit_light_pool(&mut self, rasterizer: &Rasterizer, view: &View) -> Result<(), Error> {
        let capacity = rasterizer.capacity();
        let texels = view.settings.quality.effort().light_texels.max(self.light_pool.1);
        if self.light_pool == (capacity.bricks, texels) {
            return Ok(());
        }
        let atlases = checked(&self.device, "the light pool; lower the brick budget", || {
            [("sky_atlas", SKY_TEXELS), ("light_atlas", texels)].map(|(name, texels)| {
                let [x, y, z] = capacity.atlas_size(texels);
                let size = [x, y.max(EYE_GRID[1]), z + EYE_GRID[2]];
                (name, storage_texture(&self.device, name, size, wgpu::TextureFormat::Rgba16Float))
            })
        })?;
        for ((name, atlas), target) in atlases.into_iter().zip(&mut self.probe_targets) {
            self.resources.set(name, atlas.clone());
            target.set("probes_out", atlas);
        }
        self.light_pool = (capacity.bricks, texels);
        view.resources.forget_bind_groups();
        Ok(())
    }
}

fn has_foggy_volume(rasterizer: &Rasterizer) -> bool {
    rasterizer.volumes().iter().any(|volume| volume.is_fog && !volume.is_hidden)
}
