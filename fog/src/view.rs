//! What one camera's fog is drawn into.

use std::sync::atomic::AtomicBool;

use usva_shaders::{
    Latest, ReadableViews, Resources, checked, clearable_texture, shared_struct, storage_buffer,
    storage_texture, uniform_buffer,
};
use wgpu::TextureFormat::{R32Float, Rgba16Float};

use crate::composite::Composite;
use crate::froxels::Grid;
use crate::patches::Patches;
use crate::region::Region;
use crate::{Error, Quality};

/// A coarse record of the fog by depth, with which sprites and other transparents are fogged.
/// Slice `i` holds the fog in front of the depth `near * (far / near)^(i / (size[2] - 1))`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Slices {
    /// Columns and rows across the view, and at least two slices.
    pub size: [u32; 3],
    /// The first slice's depth in metres, above zero.
    pub near: f32,
    /// The last slice's depth, beyond `near`.
    pub far: f32,
}

impl Slices {
    /// A grid of this size, between two depths.
    pub const fn new(size: [u32; 3], near: f32, far: f32) -> Self {
        Self { size, near, far }
    }
}

/// What stays the same over the life of a [`View`].
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct ViewSettings {
    /// Width and height in pixels: those of the viewport, if the camera has one.
    pub size: [u32; 2],
    /// [`Quality::Medium`] by default.
    pub quality: Quality,
    /// The format that [`View::composite`] draws into: any that the device can blend. `Rgba16Float` by default.
    pub target_format: wgpu::TextureFormat,
    /// That target's samples a pixel. 1 by default.
    pub target_samples: u32,
    /// Columns, rows and slices of the grid that carries an atmosphere, such as 160x90x64 for a
    /// 1280x720 view. Each takes 44 bytes. None by default.
    pub froxels: Option<[u32; 3]>,
    /// Marches one ray for each square of this many pixels a side, from 1 to 8, and enlarges the
    /// result by depth. 1 by default.
    pub downscale: u32,
    /// The index of the light for which [`View::surface_shadow`] is drawn. None by default.
    pub shadow_light: Option<u32>,
    /// None by default.
    pub slices: Option<Slices>,
    /// Whether to fill [`View::stats`], at a small cost. Off by default.
    pub count_samples: bool,
}

impl ViewSettings {
    /// The default settings for this many pixels.
    pub fn new(width: u32, height: u32) -> Self {
        Self {
            size: [width, height],
            quality: Quality::default(),
            target_format: Rgba16Float,
            target_samples: 1,
            froxels: None,
            downscale: 1,
            shadow_light: None,
            slices: None,
            count_samples: false,
        }
    }

    /// Rays across and down.
    pub(crate) fn rays(&self) -> [u32; 2] {
        self.size.map(|side| side.div_ceil(self.downscale))
    }

    fn validate(&self, limits: &wgpu::Limits) -> Result<(), Error> {
        let ([width, height], most) = (self.size, limits.max_texture_dimension_2d);
        if !self.size.iter().all(|side| (1..=most).contains(side)) {
            return Err(Error::Setting(format!(
                "the view is {width}x{height}, but each side must be from 1 to {most}"
            )));
        }
        Error::unless((1..=8).contains(&self.downscale), || {
            format!("downscale is {}, but must be from 1 to 8", self.downscale)
        })?;
        // One workgroup may have to cover them all with a point of mist.
        let fits = |size: [u32; 3]| {
            size.iter().all(|side| (1..=512).contains(side))
                && size.iter().product::<u32>() <= 4_000_000
        };
        Error::unless(self.froxels.is_none_or(fits), || {
            "a view has from 1 to 512 froxels a side, and at most 4 million".into()
        })?;
        match self.slices {
            Some(Slices { size, near, far })
                if !(size[2] >= 2 && 0.0 < near && near < far && far.is_finite()) =>
            {
                Err(Error::Setting(
                    "slices by depth need 0 < near < far, and at least two slices".into(),
                ))
            }
            _ => Ok(()),
        }
    }
}

shared_struct! {
    /// The work of one march, over all pixels. It is the same on any hardware.
    #[non_exhaustive]
    pub struct MarchStats in "fog/march" {
        /// Density samples taken.
        pub samples: u64,
        /// Cells of the trees visited, full or empty.
        pub lookups: u64,
    }
}

/// One camera's fog. All its textures are linear, and can be sampled and copied.
#[derive(Debug)]
pub struct View {
    pub(crate) settings: ViewSettings,
    pub(crate) resources: Resources,
    pub(crate) stats: Latest<MarchStats>,
    pub(crate) froxels: Option<Grid>,
    pub(crate) composite: Composite,
    /// Whether the frame that it was last drawn with had any.
    pub(crate) has_fog: AtomicBool,
    pub(crate) depth_views: ReadableViews,
    pub(crate) shadow_views: ReadableViews,
}

impl View {
    /// Allocates the view's textures.
    pub fn new(device: &wgpu::Device, settings: ViewSettings) -> Result<Self, Error> {
        settings.validate(&device.limits())?;
        let (resources, froxels) = checked(device, "a view's textures; lower its size", || {
            let mut resources = textures(device, &settings);
            let froxels = settings.froxels.map(|size| Grid::new(device, size, &mut resources));
            (resources, froxels)
        })?;
        let (composite, (stats, has_fog, depth_views, shadow_views)) =
            (Composite::new(device, &settings)?, Default::default());
        Ok(Self {
            settings,
            resources,
            stats,
            froxels,
            composite,
            has_fog,
            depth_views,
            shadow_views,
        })
    }

    /// The settings that it was made with.
    pub fn settings(&self) -> &ViewSettings {
        &self.settings
    }

    /// `Rgba16Float`: the light that the fog adds, times the exposure, and its mean opacity.
    pub fn inscatter(&self) -> &wgpu::TextureView {
        self.resources.texture("inscatter")
    }

    /// `Rgba16Float`: what is left of the light behind the fog in each channel, and their mean.
    pub fn transmittance(&self) -> &wgpu::TextureView {
        self.resources.texture("transmittance")
    }

    /// `R32Float`: the brick volumes' depth in metres along the view's axis, averaged by opacity, for
    /// each ray. Zero where there are none.
    pub fn depth(&self) -> &wgpu::TextureView {
        self.resources.texture("depth_out")
    }

    /// `R32Float`: its viewport of the last depth that it was drawn with, at each pixel's farthest sample.
    pub fn scene_depth(&self) -> &wgpu::TextureView {
        self.resources.texture("scene_depth")
    }

    /// `Rgba16Float`: the share of [`ViewSettings::shadow_light`] that all fog lets through to the
    /// host's geometry in each pixel, in each channel. Draw the fog after a depth pass and before shading.
    pub fn surface_shadow(&self) -> Option<&wgpu::TextureView> {
        self.settings.shadow_light.map(|_| self.resources.texture("surface_shadow_out"))
    }

    /// In-scatter and transmittance by depth as 3D textures, if the settings ask for [`Slices`].
    pub fn slices(&self) -> Option<[&wgpu::TextureView; 2]> {
        self.settings.slices.map(|_| SLICES.map(|name| self.resources.texture(name)))
    }

    /// The newest march that the GPU has finished, if the settings ask for counts.
    pub fn stats(&self) -> MarchStats {
        *self.stats.lock()
    }

    /// GPU memory held by the view.
    pub fn gpu_bytes(&self) -> u64 {
        self.resources.bytes() + self.froxels.as_ref().map_or(0, Grid::gpu_bytes)
    }
}

const SLICES: [&str; 2] = ["inscatter_slices", "transmittance_slices"];

fn textures(device: &wgpu::Device, settings: &ViewSettings) -> Resources {
    let scene_depth = storage_texture(device, "scene depth", settings.size, R32Float);
    let mut resources = Resources::new()
        .with("region", uniform_buffer::<Region>(device, "region"))
        .with("scene_depth", scene_depth.clone())
        .with("scene_depth_out", scene_depth)
        .with("depth_out", clearable_texture(device, "fog depth", settings.rays(), R32Float))
        .with(
            "march_counts",
            storage_buffer(device, "march counts", size_of::<MarchStats>() as u64),
        );
    Patches::allocate(device, settings.rays(), &mut resources);
    for name in ["inscatter", "transmittance"] {
        let texture = clearable_texture(device, name, settings.size, Rgba16Float);
        resources.set(name, texture.clone());
        let mut marched = texture.clone();
        if settings.downscale > 1 {
            marched = clearable_texture(device, name, settings.rays(), Rgba16Float);
            resources.set(&format!("coarse_{name}"), marched.clone());
            resources.set(&format!("full_{name}_out"), texture);
        }
        resources.set(&format!("{name}_out"), marched);
    }
    let glow = storage_texture(device, "glow", settings.rays(), Rgba16Float);
    resources.set("glow", glow.clone());
    resources.set("glow_out", glow);
    if settings.shadow_light.is_some() {
        resources.set(
            "surface_shadow_out",
            storage_texture(device, "surface shadow", settings.size, Rgba16Float),
        );
    }
    if let Some(slices) = settings.slices {
        for name in SLICES {
            let texture = storage_texture(device, name, slices.size, Rgba16Float);
            resources.set(name, texture.clone());
            resources.set(&format!("{name}_out"), texture);
        }
        let glow = storage_texture(device, "glow slices", slices.size, Rgba16Float);
        resources.set("glow_slices", glow.clone());
        resources.set("glow_slices_out", glow);
    }
    resources
}
