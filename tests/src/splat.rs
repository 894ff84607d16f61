//! The rasterizer's definition, in plain f64.

use std::collections::HashMap;

use glam::{DVec3, IVec3, Vec3};

/// The kernel's integral for a point of unit radius and density.
pub const KERNEL_MASS: f64 = 64.0 * std::f64::consts::PI / 315.0;

/// A point as a host might interleave it.
#[repr(C)]
#[derive(Debug, Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[expect(missing_docs, reason = "the fields are those of `PointLayout`")]
pub struct Point {
    pub position: Vec3,
    pub radius: f32,
    pub color: Vec3,
    pub density: f32,
    pub velocity: Vec3,
    pub volume: u32,
}

impl Point {
    /// White, still and in volume 0.
    pub fn new(position: Vec3, radius: f32, density: f32) -> Self {
        Self { position, radius, density, color: Vec3::ONE, velocity: Vec3::ZERO, volume: 0 }
    }

    /// What it adds to the sum over a grid.
    pub fn mass(&self, voxel: f32) -> f64 {
        KERNEL_MASS * f64::from(self.density) * f64::from(self.radius / voxel).powi(3)
    }
}

/// For each voxel: density, and colour and velocity times density.
pub fn splat_on_cpu(
    points: impl IntoIterator<Item = Point>,
    voxel: f32,
) -> HashMap<IVec3, (f64, DVec3, DVec3)> {
    let mut grid = HashMap::<IVec3, (f64, DVec3, DVec3)>::new();
    for point in points {
        let (centre, radius) = (
            point.position.as_dvec3() / f64::from(voxel),
            f64::from(point.radius / voxel).max(1.5),
        );
        let (low, high) =
            ((centre - radius).floor().as_ivec3(), (centre + radius).ceil().as_ivec3());
        let mut weights = Vec::new();
        for x in low.x..=high.x {
            for y in low.y..=high.y {
                for index in (low.z..=high.z).map(|z| IVec3::new(x, y, z)) {
                    let falloff =
                        1.0 - (index.as_dvec3() + 0.5).distance_squared(centre) / (radius * radius);
                    weights.extend((falloff > 0.0).then(|| (index, falloff.powi(3))));
                }
            }
        }
        let sum: f64 = weights.iter().map(|(_, weight)| weight).sum();
        let scale = if radius < 2.0 { point.mass(voxel) / sum } else { point.density.into() };
        for (index, weight) in weights {
            let (density, color, velocity) = grid.entry(index).or_default();
            *density += scale * weight;
            *color += scale * weight * point.color.as_dvec3();
            *velocity += scale * weight * point.velocity.as_dvec3();
        }
    }
    grid
}
