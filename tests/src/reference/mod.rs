//! Single-scattering scenes in the form of those in `tests/data`, and the ways to draw them.

mod draw;
mod file;
mod lattice;
mod quadrature;

use glam::Vec3;
use usva_fog::{Camera, Light, Medium, Quality, ViewSettings};

use crate::{Image, Point};

/// Frames that the froxels get to settle before they are compared with a path tracer.
pub const FROXEL_FRAMES: u32 = 16;

/// Why a scene cannot be read or drawn.
pub type Error = Box<dyn std::error::Error>;

/// Fog, lights and a pinhole camera, with no surfaces.
#[derive(Debug, Clone)]
pub struct Scene {
    /// Width and height in pixels.
    pub size: [u32; 2],
    /// It has reversed, infinite depth.
    pub camera: Camera,
    /// Where the fog is.
    pub density: Density,
    /// What it is made of.
    pub medium: Medium,
    /// The lights, without the sky.
    pub lights: Vec<Light>,
    /// The sky's radiance, the same from every direction.
    pub sky: Vec3,
    /// The path tracer's picture, if the folder has one.
    pub radiance: Option<Image>,
}

/// Where a scene's fog is.
#[derive(Debug, Clone)]
#[expect(missing_docs, reason = "the fields are those of scene.json")]
pub enum Density {
    /// Constant between two corners.
    Box { min: Vec3, max: Vec3, density: f32 },
    /// The sum of the points' kernels.
    Points { points: Vec<Point>, voxel: f32 },
}

impl Density {
    /// The corners of a box outside which it is zero.
    pub fn bounds(&self) -> (Vec3, Vec3) {
        match self {
            Self::Box { min, max, .. } => (*min, *max),
            Self::Points { points, .. } => {
                points.iter().fold((Vec3::MAX, Vec3::MIN), |(min, max), point| {
                    (min.min(point.position - point.radius), max.max(point.position + point.radius))
                })
            }
        }
    }
}

impl Scene {
    /// The view's settings at this quality.
    pub fn settings(&self, quality: Quality) -> ViewSettings {
        let mut settings = ViewSettings::new(self.size[0], self.size[1]);
        settings.quality = quality;
        settings
    }
}
