//! A box of fog as points, since bricks hold nothing else.

use glam::{IVec3, Vec3};
use usva_fog::Quality;

use crate::{KERNEL_MASS, Point};

/// The narrowest kernel that the rasterizer draws, in voxels. It blurs the box's faces least.
const RADIUS: f32 = 1.5;

/// The voxel size for a box of this size: it holds as many voxels as a cube that the quality sets.
pub fn voxel_size(size: Vec3, quality: Quality) -> f32 {
    let across = match quality {
        Quality::Low => 40.0,
        Quality::Medium => 80.0,
        _ => 96.0,
    };
    // A sheet or a needle would otherwise be mostly bricks that it barely enters.
    size.map(f32::cbrt).element_product().max(size.max_element() / 6.0) / across
}

/// A point in each voxel of a box around the origin, with the mass that the box has in that voxel.
pub fn fill(size: Vec3, density: f32, voxel: f32) -> Vec<Point> {
    let half = 0.5 * size / voxel;
    let reach = half.ceil().as_ivec3();
    let full = density / (KERNEL_MASS as f32 * RADIUS.powi(3));
    let mut points = Vec::new();
    for z in -reach.z..reach.z {
        for y in -reach.y..reach.y {
            points.extend((-reach.x..reach.x).map(|x| {
                let centre = IVec3::new(x, y, z).as_vec3() + 0.5;
                let coverage = (half - centre.abs() + 0.5).min(Vec3::ONE).element_product();
                Point::new(centre * voxel, RADIUS * voxel, full * coverage)
            }));
        }
    }
    points
}
