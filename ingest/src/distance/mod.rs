//! Signed distances on a regular grid.

mod lattice;
mod level_set;
mod mesh;
mod repair;
mod spread;

use std::fmt;
use std::sync::Arc;

use glam::{UVec3, Vec3};

use self::lattice::Lattice;
use crate::{Error, Result, Transform, vdb};

/// How a [`DistanceField`] is made. All lengths are in metres.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Bake {
    /// Between samples. By default a 128th of a mesh's longest side, or a level set's own.
    pub voxel: Option<f32>,
    /// How far the samples reach past the shape. By default a tenth of its longest side.
    pub margin: Option<f32>,
    /// Makes the surface a shell this thick, with free space on both sides: a room, a cave or a bowl.
    pub thickness: Option<f32>,
}

/// Distances to a surface in metres, negative inside it. Clones share the samples.
#[derive(Clone, PartialEq)]
pub struct DistanceField {
    lattice: Lattice,
    values: Arc<[f32]>,
}

impl DistanceField {
    /// The first value lies at `origin`, and x runs fastest. Each side has 2 to 2,048 samples.
    pub fn new(origin: [f32; 3], voxel: f32, size: [u32; 3], values: Vec<f32>) -> Result<Self> {
        let lattice = Lattice::new(origin.into(), voxel, size.into())?;
        if values.len() != lattice.len() {
            let cause = format!("a field of {size:?} samples cannot hold {}", values.len());
            return Err(Error::new(cause, "Give one value for each sample"));
        }
        if let Some(index) = values.iter().position(|value| !value.is_finite()) {
            let cause = format!("distance {index} is not finite");
            return Err(Error::new(cause, "Give a large number where nothing is near"));
        }
        Ok(Self { lattice, values: values.into() })
    }

    /// The field of a mesh, on all cores. Holes are closed, flipped, doubled and buried faces do no
    /// harm, and a mesh that encloses nothing, such as terrain, becomes a thin shell.
    pub fn bake(positions: &[[f32; 3]], triangles: &[[u32; 3]], bake: &Bake) -> Result<Self> {
        let (lattice, values) = mesh::bake(positions, triangles, bake)?;
        Ok(Self { lattice, values: values.into() })
    }

    /// A level set, carried on past its narrow band. `transform` takes the file's space to Usva's.
    pub fn from_vdb(grid: &vdb::Grid, transform: &Transform, bake: &Bake) -> Result<Self> {
        let (lattice, values) = level_set::bake(grid, transform, bake)?;
        Ok(Self { lattice, values: values.into() })
    }

    /// Where the first sample lies.
    pub fn origin(&self) -> [f32; 3] {
        self.lattice.origin.into()
    }

    /// Metres between samples.
    pub fn voxel(&self) -> f32 {
        self.lattice.voxel
    }

    /// Samples along each axis.
    pub fn size(&self) -> [u32; 3] {
        self.lattice.size.into()
    }

    /// The samples, with x running fastest.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// Interpolated. Past the samples, it is the distance to where their nearest place snaps to.
    pub fn distance(&self, position: [f32; 3]) -> f32 {
        let Lattice { origin, voxel, size } = self.lattice;
        let place = (Vec3::from(position) - origin) / voxel;
        let within = place.max(Vec3::ZERO).min((size - 1).as_vec3());
        let first = within.as_uvec3().min(size - 2);
        let (distance, slope) = interpolate(within - first.as_vec3(), |corner| {
            self.values[self.lattice.index(first + corner)]
        });
        if within == place {
            return distance;
        }
        ((place - within) * voxel + slope.normalize_or_zero() * distance).length()
    }
}

/// The value at `share` of the way through a cell with these corners, and its rise across the cell.
fn interpolate(share: Vec3, corner: impl Fn(UVec3) -> f32) -> (f32, Vec3) {
    (0..8).fold((0.0, Vec3::ZERO), |(sum, slope), number| {
        let step = UVec3::new(number & 1, number >> 1 & 1, number >> 2);
        let (value, side) = (corner(step), 2.0 * step.as_vec3() - 1.0);
        let [x, y, z] = (0.5 + side * (share - 0.5)).to_array();
        (sum + value * x * y * z, slope + value * side * Vec3::new(y * z, x * z, x * y))
    })
}

impl fmt::Debug for DistanceField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lattice.fmt(f)
    }
}
