//! What the shaders know of one exposure, laid out as in shot.wgsl.

use std::f32::consts::PI;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec4};
use usva_runtime::{Frame, Light, Source, ViewSettings};

use crate::scene::Stage;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Shot {
    world_from_view: Mat4,
    view_from_clip: Mat4,
    sky: [Vec4; 2],
    backdrop: [Vec4; 2],
    exposure: f32,
    weight: f32,
    shows_sky: u32,
    lamp_count: u32,
    fog_shadowed_lamp: u32,
    downscale: u32,
    _padding: [u32; 2],
}

impl Shot {
    /// `weight` is this exposure's share of the picture.
    pub fn new(stage: &Stage, frame: &Frame, view: &ViewSettings, weight: f32) -> Self {
        let padded = |ends: Option<[Vec3; 2]>| ends.unwrap_or_default().map(|end| end.extend(0.0));
        Self {
            world_from_view: frame.camera.view_from_world.inverse(),
            view_from_clip: frame.camera.clip_from_view.as_dmat4().inverse().as_mat4(),
            sky: padded(stage.sky),
            backdrop: padded(stage.backdrop()),
            exposure: stage.exposure(),
            weight,
            shows_sky: stage.backdrop().is_none().into(),
            lamp_count: frame.lighting.lights.len() as u32,
            fog_shadowed_lamp: view.shadow_light.unwrap_or(u32::MAX),
            downscale: view.downscale,
            _padding: [0; 2],
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Lamp {
    shadow_from_world: Mat4,
    position: Vec3,
    range: f32,
    color: Vec3,
    inner_angle: f32,
    direction: Vec3,
    outer_angle: f32,
    shadow_layer: i32,
    _padding: [u32; 3],
}

impl Lamp {
    pub fn new(light: &Light) -> Self {
        let bulb = Self {
            shadow_from_world: light.shadow.map_or(Mat4::ZERO, |map| map.clip_from_world),
            position: Vec3::ZERO,
            range: light.range.min(1e18),
            color: light.color,
            inner_angle: PI,
            direction: Vec3::X,
            outer_angle: 2.0 * PI,
            shadow_layer: light.shadow.map_or(-1, |map| map.layer as i32),
            _padding: [0; 3],
        };
        match light.source {
            Source::Directional { direction } => Self { direction, range: 0.0, ..bulb },
            Source::Point { position } => Self { position, ..bulb },
            Source::Spot { position, direction, inner_angle, outer_angle } => {
                Self { position, direction, inner_angle, outer_angle, ..bulb }
            }
            _ => Self::zeroed(),
        }
    }
}
