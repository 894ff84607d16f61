//! A box of fog as points, since bricks hold nothing else.

use glam::{UVec3, Vec3, uvec3};
use usva_fog::Quality;

use crate::{KERNEL_MASS, Point};

/// The narrowest kernel that the rasterizer draws, in voxels. It blurs the box's faces least.
const RADIUS: f32 = 1.5;

/// Voxels along each axis of a box of this size: about as many as in a cube that the quality sets.
pub fn voxels(size: Vec3, quality: Quality) -> UVec3 {
    let across = match quality {
        Quality::Low => 40.0,
        Quality::Medium => 80.0,
        _ => 96.0,
    };
    // A sheet or a needle would otherwise be mostly bricks that it barely enters.
    let voxel = size.map(f32::cbrt).element_product().max(size.max_element() / 6.0) / across;
    (size / voxel).ceil().as_uvec3()
}

/// A point in each of so many unit voxels from the origin.
pub fn fill(voxels: UVec3, density: f32) -> Vec<Point> {
    let density = density / (KERNEL_MASS as f32 * RADIUS.powi(3));
    let UVec3 { x, y, .. } = voxels;
    (0..voxels.element_product())
        .map(|index| uvec3(index % x, index / x % y, index / (x * y)))
        .map(|voxel| Point::new(voxel.as_vec3() + 0.5, RADIUS, density))
        .collect()
}
