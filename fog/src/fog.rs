//! The light pool, and the order of the passes.

use std::sync::OnceLock;

use glam::{DAffine3, DMat4, DVec3, Mat4, Vec3};
use usva_rasterizer::{MAX_VOLUMES, Rasterizer};
use usva_shaders::{Commands, Composer, Groups, Kernel, Resources, checked, shared_struct};
use usva_shaders::{storage_buffer, storage_texture, uniform_buffer};

use crate::lighting::{GpuLight, GpuSky};
use crate::{Camera, Error, Lighting, MAX_LIGHTS, MarchStats, Medium, Quality, ViewSettings};

const SKY_TEXELS: u32 = 3;

/// What a view is drawn with, each frame.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// The camera.
    pub camera: Camera,
    /// The built-in lights.
    pub lighting: &'a Lighting,
    /// The host's depth buffer, with one sample a pixel, at which rays stop. None by default.
    pub depth: Option<&'a wgpu::TextureView>,
    /// What the host's own lights module binds, if it has one.
    pub light_resources: Option<&'a Resources>,
}

impl<'a> Frame<'a> {
    /// Fog with nothing solid in it.
    pub fn new(camera: Camera, lighting: &'a Lighting) -> Self {
        Self { camera, lighting, depth: None, light_resources: None }
    }
}

shared_struct! {
    struct View in "fog/view" {
        view_from_clip: [f32; 16],
        size: [u32; 2],
        near_depth: f32,
        exposure: f32,
        march_step: f32,
        shadow_step: f32,
        sky_step: f32,
        sky_directions: u32,
        light_texels: u32,
        volume_count: u32,
        shortcuts: u32,
        count_samples: u32,
        slice_range: [f32; 2],
        has_depth: u32,
        _padding: u32,
        view_from_world: [f32; 12],
    }
}

shared_struct! {
    struct Placement in "fog/place" {
        grid_from_view: [f32; 16],
        view_from_grid: [f32; 16],
    }
}

shared_struct! {
    struct FogVolume in "fog/view" {
        grid_from_view: [f32; 16],
        view_from_grid: [f32; 16],
        low: Vec3,
        drawn: u32,
        high: Vec3,
        color_scale: f32,
        medium: Medium,
    }
}

impl Placement {
    /// Composed in f64, so that only camera-relative values are rounded. All zero if degenerate.
    fn new(view_from_world: DMat4, world_from_volume: Mat4, voxel: f32) -> Self {
        let volume_from_grid = DAffine3::from_scale(DVec3::splat(voxel.into()))
            * DAffine3::from_translation(DVec3::splat(0.5));
        let view_from_grid = view_from_world * world_from_volume.as_dmat4() * volume_from_grid;
        let pair = [view_from_grid.inverse().as_mat4(), view_from_grid.as_mat4()];
        if !pair.iter().all(Mat4::is_finite) {
            return Self::default();
        }
        Self { grid_from_view: pair[0].to_cols_array(), view_from_grid: pair[1].to_cols_array() }
    }
}

/// Lights and marches the volumes of a [`Rasterizer`]. One serves any number of views.
#[derive(Debug)]
pub struct Fog {
    device: wgpu::Device,
    place: Kernel,
    light_from_sky: Kernel,
    light_from_lights: Kernel,
    march_pixels: Kernel,
    /// Compiled on first use, since few views ask for it.
    march_slices: OnceLock<Result<Kernel, usva_shaders::Error>>,
    resources: Resources,
    /// Where the sky pass and the light pass write.
    probe_targets: [Resources; 2],
    /// The bricks, and texels across each, that the light pool has room for.
    light_pool: (u32, u32),
}

impl Fog {
    /// Compiles the passes, with the built-in lights.
    pub fn new(device: &wgpu::Device) -> Result<Self, Error> {
        Self::compile(device, &Composer::new())
    }

    /// Compiles the passes with a host's own lights and shadows. In view space, `wgsl` defines:
    ///
    /// ```wgsl
    /// // struct Incident { direction: vec3f, distance: f32, irradiance: vec3f }
    /// #import fog/incident
    /// fn light_count() -> u32
    /// fn light_at(index: u32, position: vec3f) -> Incident
    /// fn sky_radiance(direction: vec3f) -> vec3f
    /// ```
    ///
    /// Its resources come from [`Frame::light_resources`]; up to four may be storage buffers.
    pub fn with_lights(device: &wgpu::Device, wgsl: &str) -> Result<Self, Error> {
        Self::compile(device, &Composer::new().with("fog/lights", wgsl))
    }

    fn compile(device: &wgpu::Device, composer: &Composer) -> Result<Self, Error> {
        let light = composer.compose("fog/light")?;
        let trilinear = device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some("trilinear"),
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        let table =
            |name, record: usize| storage_buffer(device, name, (record * MAX_VOLUMES) as u64);
        let resources = Resources::new()
            .with("trilinear", trilinear)
            .with("view", uniform_buffer::<View>(device, "view"))
            .with("sky", uniform_buffer::<GpuSky>(device, "sky"))
            .with("lights", uniform_buffer::<[GpuLight; MAX_LIGHTS]>(device, "lights"))
            .with("media", table("media", size_of::<Medium>()))
            .with("placements", table("placements", size_of::<Placement>()))
            .with("fog_volumes", table("fog volumes", size_of::<FogVolume>()))
            .with("light_groups", storage_buffer(device, "light groups", 2 * 16))
            .with(
                "scene_depth",
                storage_texture(device, "no depth", [1, 1], wgpu::TextureFormat::R32Float),
            );
        Ok(Self {
            device: device.clone(),
            place: Kernel::new(device, &composer.compose("fog/place")?, "place")?,
            light_from_sky: Kernel::new(device, &light, "light_from_sky")?,
            light_from_lights: Kernel::new(device, &light, "light_from_lights")?,
            march_pixels: Kernel::new(device, &composer.compose("fog/march")?, "march_pixels")?,
            march_slices: OnceLock::new(),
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

    /// GPU memory held by the light pool and the tables.
    pub fn gpu_bytes(&self) -> u64 {
        self.resources.bytes()
    }

    /// Lights and marches what `rasterizer` holds into `view`. `world_from_volume` places each
    /// volume; one whose matrix has no inverse is not drawn.
    pub fn draw(
        &mut self,
        commands: &mut Commands,
        rasterizer: &Rasterizer,
        world_from_volume: &[Mat4],
        view: &crate::View,
        frame: &Frame,
    ) -> Result<(), Error> {
        let (volumes, settings) = (rasterizer.volumes(), &view.settings);
        if volumes.len() != world_from_volume.len() {
            let (held, placed) = (volumes.len(), world_from_volume.len());
            return Err(Error::Setting(format!(
                "the rasterizer holds {held} volumes, but {placed} are placed"
            )));
        }
        let view_from_world = frame.camera.view_from_world.as_dmat4();
        let uniform = view_uniform(settings, frame, volumes.len())?;
        let (sky, lights) = frame.lighting.in_view(view_from_world)?;
        let placements = world_from_volume.iter().zip(volumes);
        let placements = placements
            .map(|(matrix, volume)| Placement::new(view_from_world, *matrix, volume.voxel));
        self.fit_light_pool(rasterizer, view)?;

        let mut of_frame = Resources::new();
        if let Some(depth) = frame.depth {
            of_frame.set("scene_depth", depth.clone());
        }
        let of_host = frame.light_resources.unwrap_or(&of_frame);
        let sets = &[&view.resources, &of_frame, &self.resources, rasterizer.resources()];
        let [sky_sets, light_sets] = &self.probe_targets.each_ref().map(|target| {
            [&view.resources, target, of_host, &self.resources, rasterizer.resources()]
        });
        self.light_from_sky.check(sky_sets)?;
        self.light_from_lights.check(light_sets)?;
        let slices =
            settings.slices.map(|slices| self.slice_kernel().map(|kernel| (kernel, slices.size)));
        let slices = slices.transpose()?;

        commands.stage("light");
        commands.write(self.resources.buffer("view"), 0, &[uniform]);
        commands.write(self.resources.buffer("sky"), 0, &[sky]);
        commands.write(self.resources.buffer("lights"), 0, &lights);
        commands.write(self.resources.buffer("placements"), 0, &placements.collect::<Vec<_>>());
        commands.dispatch(&self.place, sets, Groups::covering(volumes.len().max(1) as u32));
        let light_groups = self.resources.buffer("light_groups");
        commands.dispatch(&self.light_from_sky, sky_sets, Groups::Indirect(light_groups, 0));
        commands.dispatch(&self.light_from_lights, light_sets, Groups::Indirect(light_groups, 1));

        commands.stage("march");
        let tiles = |size: &[u32]| Groups::Grid(size[0].div_ceil(8), size[1].div_ceil(8));
        commands.dispatch(&self.march_pixels, sets, tiles(&settings.size));
        if let Some((kernel, size)) = slices {
            commands.dispatch(kernel, sets, tiles(&size));
        }
        if settings.count_samples {
            let (counts, stats) = (view.resources.buffer("march_counts"), view.stats.clone());
            commands.download(counts, 0..size_of::<MarchStats>() as u64, move |bytes| {
                *stats.lock() = bytemuck::pod_read_unaligned(bytes);
            });
            commands.encoder().clear_buffer(counts, 0, None);
        }
        Ok(())
    }

    fn slice_kernel(&self) -> Result<&Kernel, Error> {
        let compile =
            || Kernel::new(&self.device, &Composer::new().compose("fog/march")?, "march_slices");
        Ok(self.march_slices.get_or_init(compile).as_ref().map_err(Clone::clone)?)
    }

    /// Follows the brick pool's size, at the finest quality that any view has asked for.
    fn fit_light_pool(&mut self, rasterizer: &Rasterizer, view: &crate::View) -> Result<(), Error> {
        let capacity = rasterizer.capacity();
        let texels = view.settings.quality.effort().light_texels.max(self.light_pool.1);
        if self.light_pool == (capacity.bricks, texels) {
            return Ok(());
        }
        let atlases = checked(&self.device, "the light pool; lower the brick budget", || {
            [("sky_atlas", SKY_TEXELS), ("light_atlas", texels)].map(|(name, texels)| {
                (
                    name,
                    storage_texture(
                        &self.device,
                        name,
                        capacity.atlas_size(texels),
                        wgpu::TextureFormat::Rgba16Float,
                    ),
                )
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

fn view_uniform(settings: &ViewSettings, frame: &Frame, volumes: usize) -> Result<View, Error> {
    let (view_from_clip, near_depth) = frame.camera.unprojection()?;
    let effort = settings.quality.effort();
    let rotation = frame.camera.view_from_world.to_cols_array();
    Ok(View {
        view_from_clip: view_from_clip.as_mat4().to_cols_array(),
        size: settings.size,
        near_depth,
        exposure: frame.camera.exposure,
        march_step: effort.march_step,
        shadow_step: effort.shadow_step,
        sky_step: effort.sky_step,
        sky_directions: effort.sky_directions,
        light_texels: effort.light_texels,
        volume_count: volumes as u32,
        shortcuts: (settings.quality != Quality::Reference).into(),
        count_samples: settings.count_samples.into(),
        slice_range: settings.slices.map_or([0.0; 2], |slices| [slices.near, slices.far]),
        has_depth: frame.depth.is_some().into(),
        _padding: 0,
        view_from_world: std::array::from_fn(|index| rotation[index]),
    })
}
