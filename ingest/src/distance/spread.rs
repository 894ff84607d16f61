//! Carries distances from the samples beside a surface to all the others.

use glam::{UVec3, Vec3};

use super::lattice::Lattice;
use crate::triangle_tree::TriangleTree;

/// In voxels: the thinnest shell that has a negative sample in every cell that it crosses.
const THINNEST: f32 = 1.75;

/// Samples this far apart search all seeds, since sweeps alone drift by a voxel far from the surface.
const SEARCH_STRIDE: u32 = 5;

/// A sample's index, and the nearest place on the surface.
pub(super) type Seed = (usize, Vec3);

/// Each sample takes the nearest of its neighbours' places, in sweeps along each axis. Since it
/// measures to a true place on the surface, errors do not add up along the way.
pub(super) fn unsigned_distances(lattice: &Lattice, seeds: &[Seed]) -> Vec<f32> {
    let mut best = vec![(f32::MAX, u32::MAX); lattice.len()];
    let offer = |best: &mut (f32, u32), cell: UVec3, seed: u32| {
        if let Some((_, place)) = seeds.get(seed as usize).filter(|_| seed != best.1) {
            let squared = place.distance_squared(lattice.position(cell));
            *best = if squared < best.0 { (squared, seed) } else { *best };
        }
    };
    for (&(index, _), seed) in seeds.iter().zip(0..) {
        offer(&mut best[index], lattice.cell(index), seed);
    }
    let tree = TriangleTree::new(seeds.iter().map(|seed| [seed.1; 3]));
    let searched = lattice.gather(|(), cell| {
        let is_due = cell % SEARCH_STRIDE == UVec3::ZERO;
        Some((cell, is_due.then(|| tree.nearest(lattice.position(cell), f32::INFINITY))??.triangle))
    });
    searched.into_iter().for_each(|(cell, seed)| offer(&mut best[lattice.index(cell)], cell, seed));

    let size = lattice.size;
    let strides = UVec3::AXES.map(|step| lattice.index(step));
    for backwards in [[false; 3], [true; 3], [true, false, true], [false, true, false]] {
        let along = |axis: usize| {
            (0..size[axis]).map(move |it| if backwards[axis] { size[axis] - 1 - it } else { it })
        };
        for (z, y) in along(2).flat_map(|z| along(1).map(move |y| (z, y))) {
            for cell in along(0).map(|x| UVec3::new(x, y, z)) {
                let index = lattice.index(cell);
                for (axis, stride) in strides.into_iter().enumerate() {
                    let seed = match backwards[axis] {
                        true if cell[axis] + 1 < size[axis] => best[index + stride].1,
                        false if cell[axis] > 0 => best[index - stride].1,
                        _ => continue,
                    };
                    offer(&mut best[index], cell, seed);
                }
            }
        }
    }
    best.into_iter().map(|(squared, _)| squared.sqrt()).collect()
}

/// Each pair of neighbours of which one is inside.
pub(super) fn crossings(lattice: &Lattice, is_inside: &[bool]) -> Vec<[usize; 2]> {
    let along = |step: UVec3| {
        lattice.gather(|(), cell| {
            let pair = [cell, (cell + step).min(lattice.size - 1)].map(|it| lattice.index(it));
            (is_inside[pair[0]] != is_inside[pair[1]]).then_some(pair)
        })
    };
    UVec3::AXES.into_iter().flat_map(along).collect()
}

pub(super) fn with_signs(mut distances: Vec<f32>, is_inside: &[bool]) -> Vec<f32> {
    distances.iter_mut().zip(is_inside).filter(|it| *it.1).for_each(|(it, _)| *it = -*it);
    distances
}

pub(super) fn as_shell(distances: Vec<f32>, lattice: &Lattice, thickness: f32) -> Vec<f32> {
    let half = 0.5 * thickness.max(THINNEST * lattice.voxel);
    distances.into_iter().map(|distance| distance - half).collect()
}
