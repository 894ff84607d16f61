//! A box of fog as points, since bricks hold nothing else.

use glam::{UVec3, Vec3, uvec3};
use usva_fog::Quality;

use crate::{KERNEL_MASS, Point};

/// In voxels. From a corner that eight voxels share, it fills those evenly and reaches no others,
/// so the box's faces are as sharp as bricks can hold.
const RADIUS: f32 = 1.5;

/// Voxels along each axis of a box of this size: an even number, and in all about as many as in a
/// cube that the quality sets.
pub fn voxels(size: Vec3, quality: Quality) -> UVec3 {
    let across = match quality {
        Quality::Low => 40.0,
        Quality::Medium => 80.0,
        _ => 96.0,
    };
    // A sheet or a needle would otherwise be mostly bricks that it barely enters.
    let voxel = size.map(f32::cbrt).element_product().max(size.max_element() / 6.0) / across;
    2 * (0.5 * size / voxel).ceil().as_uvec3()
}

/// Fills so many unit voxels from the origin, with a point for each block of 2x2x2.
pub fn fill(voxels: UVec3, density: f32) -> Vec<Point> {
    let density = 8.0 * density / (KERNEL_MASS as f32 * RADIUS.powi(3));
    let blocks @ UVec3 { x, y, .. } = voxels / 2;
    (0..blocks.element_product())
        .map(|index| uvec3(index % x, index / x % y, index / (x * y)))
        .map(|block| Point::new(2.0 * block.as_vec3() + 1.0, RADIUS, density))
        .collect()
}
