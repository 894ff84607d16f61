//! The built-in lights. Colours are linear RGB.

use std::f32::consts::PI;

use glam::{DMat4, DVec3, Mat4, Vec3, Vec4};

use crate::Error;

/// The most built-in lights in one view.
pub const MAX_LIGHTS: usize = 64;

/// A light, in world space. Directions are those in which the light travels.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// Its shape and place.
    pub source: Source,
    /// W/m² on a plane that faces a directional light; W/sr for any other.
    pub color: Vec3,
    /// Metres at which a local light has faded to nothing: its light is multiplied by
    /// `(1 - (distance / range)⁴)²`. Froxels beyond it skip the light. Infinite by default.
    pub range: f32,
    /// Where the host's geometry hides it. None by default.
    pub shadow: Option<ShadowMap>,
}

/// The shape and place of a [`Light`].
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Source {
    /// Parallel light, as from the sun.
    Directional {
        /// Of any length above zero.
        direction: Vec3,
    },
    /// Light in all directions from a point.
    Point {
        /// Metres.
        position: Vec3,
    },
    /// A cone that fades linearly with angle.
    Spot {
        /// Metres.
        position: Vec3,
        /// The cone's axis, of any length above zero.
        direction: Vec3,
        /// Radians from the axis to where it starts to fade.
        inner_angle: f32,
        /// Radians from the axis to where it ends.
        outer_angle: f32,
    },
}

/// One layer of [`Lighting::shadow_maps`].
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct ShadowMap {
    /// The layer.
    pub layer: u32,
    /// The matrix that it was drawn with.
    pub clip_from_world: Mat4,
    /// Whether depth is 1 at the light and falls away from it.
    pub is_reversed: bool,
}

impl ShadowMap {
    /// The map in this layer.
    pub const fn new(layer: u32, clip_from_world: Mat4, is_reversed: bool) -> Self {
        Self { layer, clip_from_world, is_reversed }
    }
}

impl Light {
    /// A light with no limit to its range, and no shadow map.
    pub fn new(source: Source, color: Vec3) -> Self {
        Self { source, color, range: f32::INFINITY, shadow: None }
    }

    /// A sun with this irradiance.
    pub fn directional(direction: Vec3, irradiance: Vec3) -> Self {
        Self::new(Source::Directional { direction }, irradiance)
    }

    /// A bulb with this intensity.
    pub fn point(position: Vec3, intensity: Vec3) -> Self {
        Self::new(Source::Point { position }, intensity)
    }

    fn in_view(&self, view_from_world: DMat4) -> gpu::Light {
        let place = |point: Vec3| view_from_world.transform_point3(point.as_dvec3()).as_vec3();
        let turn = |vector: Vec3| {
            view_from_world.transform_vector3(vector.as_dvec3()).normalize().as_vec3()
        };
        // From 1e9 metres on, the fog takes a light for directional.
        let range = self.range.clamp(1e-9, 1e8);
        let (position, range, axis, inner_angle, outer_angle) = match self.source {
            Source::Directional { direction } => (turn(-direction), 0.0, Vec3::X, 0.0, 0.0),
            Source::Point { position } => (place(position), range, Vec3::X, PI, 2.0 * PI),
            Source::Spot { position, direction, inner_angle, outer_angle } => {
                (place(position), range, turn(direction), inner_angle, outer_angle)
            }
        };
        let shadow_from_view = self.shadow.map_or(DMat4::ZERO, |shadow| {
            let unreverse =
                DMat4::from_translation(DVec3::Z) * DMat4::from_scale(DVec3::new(1.0, 1.0, -1.0));
            let matrix = shadow.clip_from_world.as_dmat4() * view_from_world.inverse();
            if shadow.is_reversed { unreverse * matrix } else { matrix }
        });
        gpu::Light {
            position,
            range,
            color: self.color,
            inner_angle,
            axis,
            outer_angle,
            shadow_from_view: shadow_from_view.as_mat4().to_cols_array(),
            shadow_layer: self.shadow.map_or(u32::MAX, |shadow| shadow.layer),
            shadow_is_reversed: self.shadow.is_some_and(|shadow| shadow.is_reversed).into(),
            _padding: [0; 2],
        }
    }
}

/// Light from all around, in W/(m² sr). It is never seen directly. Dark by default.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Sky {
    /// Real spherical harmonics in the world's axes as they are with Y up, orthonormal and with no alternating sign, in
    /// the order 1, y, z, x, xy, yz, 3z² - 1, xz, x² - y².
    pub harmonics: [Vec3; 9],
}

impl Sky {
    /// A sky that blends from `nadir` below to `zenith` above.
    pub fn new(zenith: Vec3, nadir: Vec3) -> Self {
        let mut harmonics = [Vec3::ZERO; 9];
        harmonics[0] = (zenith + nadir) * PI.sqrt();
        harmonics[1] = (zenith - nadir) * (PI / 3.0).sqrt();
        Self { harmonics }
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
    /// One or more layers of depth, for the lights that have a [`ShadowMap`].
    pub shadow_maps: Option<wgpu::Texture>,
}

pub(crate) mod gpu {
    use glam::Vec3;
    use usva_shaders::shared_struct;

    shared_struct! {
        pub struct Light in "fog/lights" {
            pub position: Vec3,
            pub range: f32,
            pub color: Vec3,
            pub inner_angle: f32,
            pub axis: Vec3,
            pub outer_angle: f32,
            pub shadow_from_view: [f32; 16],
            pub shadow_layer: u32,
            pub shadow_is_reversed: u32,
            pub _padding: [u32; 2],
        }
    }

    shared_struct! {
        pub struct Sky in "fog/lights" {
            pub harmonics: [[f32; 4]; 9],
            pub light_count: u32,
            pub _padding: [u32; 3],
        }
    }
}

impl Lighting {
    /// These lights under this sky.
    pub fn new(lights: Vec<Light>, sky: Sky) -> Self {
        Self { lights, sky, shadow_maps: None }
    }

    pub(crate) fn has_local_light(&self) -> bool {
        self.lights.iter().any(|light| !matches!(light.source, Source::Directional { .. }))
    }

    pub(crate) fn in_view(
        &self,
        view_from_world: DMat4,
    ) -> Result<(gpu::Sky, Vec<gpu::Light>), Error> {
        let count = self.lights.len();
        Error::unless(count <= MAX_LIGHTS, || {
            format!("there are {count} lights, but a view takes at most {MAX_LIGHTS}")
        })?;
        Error::unless(self.sky.harmonics.iter().all(|term| term.is_finite()), || {
            "the sky has a value that is not finite".into()
        })?;
        let layers = self.shadow_maps.as_ref().map_or(0, wgpu::Texture::depth_or_array_layers);
        let lights = self.lights.iter().enumerate().map(|(index, light)| {
            Error::unless(light.shadow.is_none_or(|shadow| shadow.layer < layers), || {
                format!("light {index} names a shadow map, but `shadow_maps` has no such layer")
            })?;
            let light = light.in_view(view_from_world);
            // All but the last four words are floats.
            let floats = &bytemuck::cast::<_, [f32; 32]>(light)[..28];
            let fault =
                || format!("light {index} has a zero direction or a value that is not finite");
            Error::unless(floats.iter().all(|value| value.is_finite()), fault).map(|()| light)
        });
        let harmonics = self.sky.harmonics.map(|term| Vec4::from((term, 0.0)).to_array());
        Ok((
            gpu::Sky { harmonics, light_count: count as u32, _padding: [0; 3] },
            lights.collect::<Result<_, _>>()?,
        ))
    }
}
