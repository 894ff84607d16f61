//! The distance field of an OpenVDB level set.

use glam::{DMat3, DVec3, Vec3};

use super::lattice::Lattice;
use super::spread::{as_shell, crossings, unsigned_distances, with_signs};
use super::{Bake, interpolate};
use crate::error::quote;
use crate::vdb::{Class, Grid};
use crate::{Error, Result, Transform};

/// Only the grid's zero surface is used, so its units and the width of its band do not matter.
pub(super) fn bake(grid: &Grid, transform: &Transform, bake: &Bake) -> Result<(Lattice, Vec<f32>)> {
    let refusal = |cause: &str| {
        let remedy = "Name a level set (an SDF), whose values are negative inside";
        Error::new(format!("the grid {} {cause}", quote(&grid.name)), remedy)
    };
    if grid.width() != 1 || grid.class == Class::Fog {
        return Err(refusal("holds no distances"));
    }
    let [low, high] = grid.active_bounds().ok_or_else(|| refusal("is empty"))?;
    let placement = grid.placement.to_usva(transform);
    let corners = (0..8).map(|corner| {
        let index = [0, 1, 2].map(|axis| f64::from([low, high][corner >> axis & 1][axis]));
        DVec3::from(placement.position(index)).as_vec3()
    });
    let voxel = bake.voxel.or(Some(placement.volume().cbrt() as f32));
    let lattice = Lattice::around(corners, &Bake { voxel, ..*bake })?;

    let to_index = DMat3::from_cols_array_2d(&placement.steps).inverse();
    let sample = |position: Vec3| {
        let index = to_index * (position.as_dvec3() - DVec3::from(placement.origin));
        let first = index.floor().as_ivec3();
        let (value, slope) = interpolate((index - index.floor()).as_vec3(), |corner| {
            grid.value(first.saturating_add_unsigned(corner).into())[0]
        });
        (value, (to_index.transpose() * slope.as_dvec3()).as_vec3())
    };
    let values = lattice.gather(|(), cell| Some(sample(lattice.position(cell)).0));
    let is_inside: Vec<_> = values.iter().map(|value| *value < 0.0).collect();

    let seeds = crossings(&lattice, &is_inside).into_iter().flat_map(|pair| {
        let [from, to] = pair.map(|index| lattice.position(lattice.cell(index)));
        let share = values[pair[0]] / (values[pair[0]] - values[pair[1]]);
        let crossing = from.lerp(to, if share.is_finite() { share } else { 0.5 });
        // Each sample's foot on the tangent plane, since crossings alone would give a dimpled field.
        let normal = sample(crossing).1.normalize_or((to - from).normalize());
        [(pair[0], from), (pair[1], to)]
            .map(|(it, at)| (it, at - normal * normal.dot(at - crossing)))
    });
    let seeds: Vec<_> = seeds.collect();
    if seeds.is_empty() {
        return Err(refusal("has no inside at this voxel size"));
    }
    let distances = unsigned_distances(&lattice, &seeds);
    let values = match bake.thickness {
        Some(thickness) => as_shell(distances, &lattice, thickness),
        None => with_signs(distances, &is_inside),
    };
    Ok((lattice, values))
}
