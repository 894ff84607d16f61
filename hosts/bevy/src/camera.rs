//! The component with which a camera draws effects and fog.

use bevy::camera::Hdr;
use bevy::prelude::*;
use bevy::render::extract_component::ExtractComponent;
use usva_runtime::{Atmosphere, Quality, Slices, ViewSettings};
use wgpu::TextureUsages;

/// Makes a 3D camera draw all effects, and the atmosphere if it has one. End a literal with
/// `..default()`, since fields may be added.
#[derive(Component, ExtractComponent, Debug, Clone)]
#[require(Camera3d, Hdr)]
pub struct UsvaFog {
    /// The fog in the air. None by default.
    pub atmosphere: Option<Atmosphere>,
    /// Of the light and the march.
    pub quality: Quality,
    /// Marches one ray for each square of this many pixels a side, from 1 to 8. 1 by default.
    pub downscale: u32,
    /// Columns, rows and slices of the grid that carries the atmosphere. 160x90x64 by default.
    pub froxels: [u32; 3],
    /// The grid with which sprites, ribbons and lines are fogged. 80x45x64 from 0.5 to 100 m by default.
    pub slices: Slices,
    /// Set it in a frame in which the camera jumps, so that the atmosphere's light does not smear.
    pub is_cut: bool,
    #[doc(hidden)]
    pub _more: (),
}

impl Default for UsvaFog {
    fn default() -> Self {
        Self {
            atmosphere: None,
            quality: Quality::default(),
            downscale: 1,
            froxels: [160, 90, 64],
            slices: Slices::new([80, 45, 64], 0.5, 100.0),
            is_cut: false,
            _more: (),
        }
    }
}

impl UsvaFog {
    pub(crate) fn view_settings(&self, size: UVec2, msaa: Msaa) -> ViewSettings {
        let mut settings = ViewSettings::new(size.x, size.y);
        (settings.quality, settings.downscale) = (self.quality, self.downscale);
        settings.froxels = self.atmosphere.as_ref().map(|_| self.froxels);
        (settings.slices, settings.target_samples) = (Some(self.slices), msaa.samples());
        settings
    }
}

pub(crate) fn end_cuts(cameras: Query<&mut UsvaFog>) {
    cameras.into_iter().filter(|fog| fog.is_cut).for_each(|mut fog| fog.is_cut = false);
}

/// The fog reads the depth buffer, to stop at it.
pub(crate) fn expose_depth(cameras: Query<&mut Camera3d, With<UsvaFog>>) {
    for mut camera in cameras {
        let usage = TextureUsages::from(camera.depth_texture_usages);
        if !usage.contains(TextureUsages::TEXTURE_BINDING) {
            camera.depth_texture_usages = (usage | TextureUsages::TEXTURE_BINDING).into();
        }
    }
}
