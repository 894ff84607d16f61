//! The built-in lights. Colours are linear RGB.

use std::f32::consts::PI;

use glam::{DMat4, Vec3};
use usva_shaders::shared_struct;

use crate::Error;

/// The most built-in lights in one view.
pub const MAX_LIGHTS: usize = 64;

/// A light, in world space. Directions are those in which the light travels.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Light {
    /// Parallel light, as from the sun.
    Directional {
        /// Of any length above zero.
        direction: Vec3,
        /// W/m² on a plane that faces the light.
        irradiance: Vec3,
    },
    /// Light in all directions from a point.
    Point {
        /// Metres.
        position: Vec3,
        /// W/sr.
        intensity: Vec3,
    },
    /// A cone that fades linearly with angle.
    Spot {
        /// Metres.
        position: Vec3,
        /// The cone's axis, of any length above zero.
        direction: Vec3,
        /// W/sr on the axis.
        intensity: Vec3,
        /// Radians from the axis to where it starts to fade.
        inner_angle: f32,
        /// Radians from the axis to where it ends.
        outer_angle: f32,
    },
}

/// Light from all around, in W/(m² sr). It is never seen directly.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Sky {
    /// From straight above.
    pub zenith: Vec3,
    /// From straight below.
    pub nadir: Vec3,
    /// Where above is. +Y by default.
    pub up: Vec3,
}

impl Sky {
    /// A sky that blends from `nadir` to `zenith`.
    pub fn new(zenith: Vec3, nadir: Vec3) -> Self {
        Self { zenith, nadir, up: Vec3::Y }
    }
}

impl Default for Sky {
    fn default() -> Self {
        Self::new(Vec3::ZERO, Vec3::ZERO)
    }
}

/// Everything that lights a view. Dark by default.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Lighting {
    /// At most [`MAX_LIGHTS`].
    pub lights: Vec<Light>,
    /// The sky.
    pub sky: Sky,
}

mod gpu {
    use super::{Vec3, shared_struct};

    shared_struct! {
        pub struct Light in "fog/lights" {
            pub position: Vec3,
            pub is_local: u32,
            pub color: Vec3,
            pub inner_angle: f32,
            pub axis: Vec3,
            pub outer_angle: f32,
        }
    }

    shared_struct! {
        pub struct Sky in "fog/lights" {
            pub zenith: Vec3,
            pub light_count: u32,
            pub nadir: Vec3,
            pub _after_nadir: f32,
            pub up: Vec3,
            pub _after_up: f32,
        }
    }
}

pub(crate) use gpu::{Light as GpuLight, Sky as GpuSky};

impl Lighting {
    /// These lights under this sky.
    pub fn new(lights: Vec<Light>, sky: Sky) -> Self {
        Self { lights, sky }
    }

    pub(crate) fn in_view(&self, view_from_world: DMat4) -> Result<(GpuSky, Vec<GpuLight>), Error> {
        let count = self.lights.len();
        if count > MAX_LIGHTS {
            return Err(Error::Setting(format!(
                "there are {count} lights, but a view takes at most {MAX_LIGHTS}"
            )));
        }
        let place = |point: Vec3| view_from_world.transform_point3(point.as_dvec3()).as_vec3();
        let turn = |vector: Vec3| {
            view_from_world.transform_vector3(vector.as_dvec3()).normalize().as_vec3()
        };
        let lights = self.lights.iter().enumerate().map(|(index, light)| {
            let light = match *light {
                Light::Directional { direction, irradiance } => {
                    GpuLight { position: turn(-direction), color: irradiance, ..Default::default() }
                }
                Light::Point { position, intensity } => {
                    local(place(position), intensity, Vec3::X, PI, 2.0 * PI)
                }
                Light::Spot { position, direction, intensity, inner_angle, outer_angle } => {
                    local(place(position), intensity, turn(direction), inner_angle, outer_angle)
                }
            };
            let finite =
                bytemuck::cast::<_, [f32; 12]>(light).iter().all(|value| value.is_finite());
            let fault = || {
                Error::Setting(format!(
                    "light {index} has a zero direction or a value that is not finite"
                ))
            };
            finite.then_some(light).ok_or_else(fault)
        });
        let Sky { zenith, nadir, up } = self.sky;
        let sky =
            GpuSky { zenith, nadir, up: turn(up), light_count: count as u32, ..Default::default() };
        if !(sky.zenith.is_finite() && sky.nadir.is_finite() && sky.up.is_finite()) {
            return Err(Error::Setting(
                "the sky has a zero `up` or a value that is not finite".into(),
            ));
        }
        Ok((sky, lights.collect::<Result<_, _>>()?))
    }
}

fn local(position: Vec3, color: Vec3, axis: Vec3, inner_angle: f32, outer_angle: f32) -> GpuLight {
    GpuLight { position, is_local: 1, color, axis, inner_angle, outer_angle }
}
