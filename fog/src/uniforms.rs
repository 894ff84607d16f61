//! A view and its volumes, as the shaders read them.

use glam::{DAffine3, DMat4, DVec3, Mat4, Vec3};
use usva_shaders::shared_struct;

use crate::{Error, Frame, Medium, Quality, ViewSettings};

shared_struct! {
    pub(crate) struct View in "fog/view" {
        view_from_clip: [f32; 16],
        clip_from_view: [f32; 16],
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
        shadow_light: u32,
        has_glow: u32,
        glow_step: f32,
        glow_readings: f32,
        froxel_sky_directions: u32,
        view_from_world: [f32; 12],
        corner: [f32; 2],
        has_sky: u32,
        soft_voxel: f32,
    }
}

shared_struct! {
    pub(crate) struct Placement in "fog/place" {
        grid_from_view: [f32; 16],
        view_from_grid: [f32; 16],
    }
}

shared_struct! {
    pub(crate) struct FogVolume in "fog/view" {
        grid_from_view: [f32; 16],
        view_from_grid: [f32; 16],
        low: Vec3,
        drawn: u32,
        high: Vec3,
        color_scale: f32,
        medium: Medium,
        eye_grid: u32,
        eye_reach: f32,
        _padding: [u32; 2],
    }
}

impl Placement {
    /// Composed in f64, so that only camera-relative values are rounded. All zero if degenerate.
    pub fn new(view_from_world: DMat4, world_from_volume: Mat4, voxel: f32) -> Self {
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

pub(crate) fn view_uniform(
    settings: &ViewSettings,
    frame: &Frame,
    volumes: usize,
    (has_glow, has_sky): (bool, bool),
) -> Result<View, Error> {
    let (view_from_clip, near_depth) = frame.camera.unprojection()?;
    let effort = settings.quality.effort();
    let rotation = frame.view_from_fixed().as_mat4().to_cols_array();
    let [left, top, ..] = frame.camera.viewport.unwrap_or_default();
    Ok(View {
        view_from_clip: view_from_clip.as_mat4().to_cols_array(),
        clip_from_view: frame.camera.clip_from_view.to_cols_array(),
        size: settings.rays(),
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
        shadow_light: settings.shadow_light.unwrap_or_default(),
        has_glow: has_glow.into(),
        glow_step: effort.glow_step,
        glow_readings: effort.glow_readings,
        froxel_sky_directions: effort.froxel_sky_directions,
        view_from_world: std::array::from_fn(|index| rotation[index]),
        corner: [left as f32, top as f32],
        has_sky: has_sky.into(),
        soft_voxel: effort.soft_voxel,
    })
}
