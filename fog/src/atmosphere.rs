//! The low-frequency fog that froxels carry.

use glam::{Mat4, Vec3};

use crate::{Error, Medium};

/// The most shapes in an atmosphere.
pub const MAX_SHAPES: usize = 32;

/// Fog that fills the air, in world space. Its densities add up, and share one medium.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Atmosphere {
    /// What it is made of.
    pub medium: Medium,
    /// Everywhere. Zero or more; 0 by default.
    pub density: f32,
    /// Fog that lies on the ground. None of it by default.
    pub height: HeightFog,
    /// Billows in all of it. None by default.
    pub noise: Noise,
    /// At most [`MAX_SHAPES`].
    pub shapes: Vec<Shape>,
    /// Metres that the froxels reach from the near plane. Even and height fog go on beyond, with
    /// no shadows or detail. 50 by default.
    pub distance: f32,
    /// Metres of even fog, height fog and detail that shadow a point. 10 by default.
    pub shadow_distance: f32,
    /// The last frame's weight in the light, from 0 to 0.99. More smooths shadow edges, and smears
    /// moving lights. 0.5 by default.
    pub history: f32,
}

/// Fog that is even below `base` and thins out above it.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct HeightFog {
    /// At and below the base. Zero or more.
    pub density: f32,
    /// Metres along the world's up.
    pub base: f32,
    /// Metres over which it falls to 37%. Above zero.
    pub falloff: f32,
}

/// Three octaves of noise. They lift and lower height fog, and thicken and thin the rest.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Noise {
    /// Zero or more; at 1, the thinnest places are clear.
    pub amount: f32,
    /// The width of the largest billows in metres. Above zero.
    pub scale: f32,
    /// Metres that the pattern has moved: wind times time.
    pub offset: Vec3,
}

/// A box or an ellipsoid of fog.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Shape {
    /// Places the cube or the sphere that reaches from -1 to 1.
    pub world_from_shape: Mat4,
    /// Whether it is the sphere.
    pub is_sphere: bool,
    /// Zero or more.
    pub density: f32,
    /// How far its edge fades to either side, as a share of its half-size, from 0 to 1. 0 by default.
    pub softness: f32,
}

impl Shape {
    /// A box with hard edges.
    pub fn cuboid(world_from_shape: Mat4, density: f32) -> Self {
        Self { world_from_shape, is_sphere: false, density, softness: 0.0 }
    }

    /// An ellipsoid with a hard edge.
    pub fn sphere(world_from_shape: Mat4, density: f32) -> Self {
        Self { is_sphere: true, ..Self::cuboid(world_from_shape, density) }
    }
}

impl Atmosphere {
    /// Clear air, to which fog of this medium can be added.
    pub fn new(medium: Medium) -> Self {
        Self {
            medium,
            density: 0.0,
            height: HeightFog { density: 0.0, base: 0.0, falloff: 1.0 },
            noise: Noise { amount: 0.0, scale: 1.0, offset: Vec3::ZERO },
            shapes: Vec::new(),
            distance: 50.0,
            shadow_distance: 10.0,
            history: 0.5,
        }
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        const ANY: f32 = 1e9;
        let Self { height, noise, shapes, .. } = self;
        let of_shapes = shapes.iter().flat_map(|shape| {
            [
                ("shape's density", shape.density, 0.0, ANY),
                ("shape's softness", shape.softness, 0.0, 1.0),
            ]
        });
        let own = [
            ("density", self.density, 0.0, ANY),
            ("height density", height.density, 0.0, ANY),
            ("height base", height.base, -ANY, ANY),
            ("height falloff", height.falloff, 1e-6, ANY),
            ("noise amount", noise.amount, 0.0, 100.0),
            ("noise scale", noise.scale, 1e-6, ANY),
            ("noise offset's length", noise.offset.length(), 0.0, ANY),
            ("distance", self.distance, 1e-6, ANY),
            ("shadow distance", self.shadow_distance, 0.0, ANY),
            ("history", self.history, 0.0, 0.99),
            ("number of shapes", shapes.len() as f32, 0.0, MAX_SHAPES as f32),
        ];
        own.into_iter().chain(of_shapes).try_for_each(|(name, value, low, high)| {
            Error::unless((low..=high).contains(&value), || {
                format!("the atmosphere's {name} is {value}, but must be from {low} to {high}")
            })
        })
    }
}
