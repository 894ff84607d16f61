//! Where a field's samples lie.

use glam::{UVec3, Vec3};

use super::Bake;
use crate::{Error, Result};

/// That of a 3D texture.
const MAX_SIDE: u32 = 2048;
const MAX_SAMPLES: u64 = 1 << 25;
const DEFAULT_VOXELS_ACROSS: f32 = 128.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Lattice {
    pub origin: Vec3,
    pub voxel: f32,
    pub size: UVec3,
}

impl Lattice {
    pub fn new(origin: Vec3, voxel: f32, size: UVec3) -> Result<Self> {
        if !(origin.is_finite() && voxel.is_finite() && voxel > 0.0 && size.min_element() >= 2) {
            let cause = format!("a field cannot have {size} samples, {voxel} apart, from {origin}");
            let remedy = "Give a finite origin, a voxel above zero and at least two samples a side";
            return Err(Error::new(cause, remedy));
        }
        if size.max_element() > MAX_SIDE || size.as_u64vec3().element_product() > MAX_SAMPLES {
            let by_count = (size.as_vec3().element_product() / MAX_SAMPLES as f32).cbrt();
            let enough = 1.1 * voxel * by_count.max(size.max_element() as f32 / MAX_SIDE as f32);
            return Err(Error::new(
                format!(
                    "the field would have {size} samples, but the limit is {MAX_SIDE} a side and {MAX_SAMPLES} in all"
                ),
                format!("Raise `voxel` to about {enough:.1e}, or lower `margin`"),
            ));
        }
        Ok(Self { origin, voxel, size })
    }

    /// Around a shape that has these `places`.
    pub fn around(places: impl Iterator<Item = Vec3>, bake: &Bake) -> Result<Self> {
        let lengths =
            [("voxel", bake.voxel), ("margin", bake.margin), ("thickness", bake.thickness)];
        for (name, length) in lengths {
            if let Some(length) = length.filter(|it| !(it.is_finite() && *it >= 0.0)) {
                let cause = format!("a field's {name} cannot be {length}");
                return Err(Error::new(cause, "Give a length in metres"));
            }
        }
        let (low, high) = places.fold((Vec3::MAX, Vec3::MIN), |b, at| (b.0.min(at), b.1.max(at)));
        let longest = (high - low).max_element();
        let voxel = bake.voxel.unwrap_or(longest / DEFAULT_VOXELS_ACROSS);
        if voxel > longest {
            let cause = format!(
                "the field's voxel of {voxel} m is larger than the whole shape, at {longest} m"
            );
            return Err(Error::new(
                cause,
                "Lower `voxel` or leave it out, or check the file's `scale`",
            ));
        }
        // The outermost samples must be outside.
        let margin = bake.margin.unwrap_or(0.1 * longest).max(3.0 * voxel)
            + 0.5 * bake.thickness.unwrap_or(0.0);
        let size = (((high - low + 2.0 * margin) / voxel).ceil() + 1.0).as_uvec3();
        Self::new(low.midpoint(high) - 0.5 * voxel * (size.as_vec3() - 1.0), voxel, size)
    }

    pub fn len(&self) -> usize {
        self.size.element_product() as usize
    }

    pub fn index(&self, cell: UVec3) -> usize {
        (cell.x + self.size.x * (cell.y + self.size.y * cell.z)) as usize
    }

    pub fn cell(&self, index: usize) -> UVec3 {
        let (index, UVec3 { x, y, .. }) = (index as u32, self.size);
        UVec3::new(index % x, index / x % y, index / (x * y))
    }

    pub fn position(&self, cell: UVec3) -> Vec3 {
        self.origin + self.voxel * cell.as_vec3()
    }

    /// The cells of each row along x.
    fn row(&self, number: usize) -> impl Iterator<Item = UVec3> {
        let first = self.cell(number * self.size.x as usize);
        (0..self.size.x).map(move |x| first.with_x(x))
    }

    /// Visits every cell on all cores, and gathers the results in order. Each row has a new `State`.
    pub fn gather<State: Default, T: Send>(
        &self,
        visit: impl Fn(&mut State, UVec3) -> Option<T> + Sync,
    ) -> Vec<T> {
        let rows = (self.size.y * self.size.z) as usize;
        let share = rows.div_ceil(std::thread::available_parallelism().map_or(1, usize::from));
        let work = |first: usize| {
            let mut found = Vec::new();
            for row in first..rows.min(first + share) {
                let mut state = State::default();
                found.extend(self.row(row).filter_map(|cell| visit(&mut state, cell)));
            }
            found
        };
        std::thread::scope(|scope| {
            let start = |first| scope.spawn(move || work(first));
            let workers: Vec<_> = (0..rows).step_by(share).map(start).collect();
            workers.into_iter().flat_map(|it| it.join().expect("a visit does not panic")).collect()
        })
    }
}
