//! Fog on its way out to a file.

use std::collections::BTreeMap;
use std::path::Path;

use super::grid::{LEAF_VOXELS, SIZES, corner_of, number_in_leaf};
use super::{Block, Class, Grid, Placement, codec};
use crate::{Result, Transform};

/// How a file's values are stored. Every build of OpenVDB 3 or later reads both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Packing {
    /// As they are, which is fastest.
    Plain,
    /// Compressed without loss.
    Zip,
}

/// Collects voxels in Usva's space, and writes them in the coordinates of their source.
#[derive(Clone, Debug)]
pub struct Fog {
    /// `density`, `Cd` and `vel`.
    grids: [Grid; 3],
    /// Without its origin.
    turn: Transform,
}

impl Fog {
    /// The centre of voxel `i` lies at `corner + (i + 0.5) * voxel` in Usva's space.
    pub fn new(corner: [f64; 3], voxel: f64, source: &Transform) -> Self {
        let turn = Transform { origin: [0.0; 3], ..*source };
        let own = Placement::along_axes(corner.map(|it| it + 0.5 * voxel), [voxel; 3]);
        let placement = Placement {
            origin: source.to_source(own.origin),
            steps: own.steps.map(|step| turn.to_source(step)),
        };
        let kinds =
            [("density", Class::Fog, 1), ("Cd", Class::Unknown, 3), ("vel", Class::Unknown, 3)];
        let grids = kinds.map(|(name, class, width)| Grid {
            name: name.to_owned(),
            class,
            placement,
            background: vec![0.0; width],
            blocks: BTreeMap::new(),
        });
        Self { grids, turn }
    }

    /// Sets one voxel. The file has a grid of colour, or of velocity, if any voxel has one.
    pub fn set(
        &mut self,
        index: [i32; 3],
        density: f32,
        color: Option<[f32; 3]>,
        velocity: Option<[f32; 3]>,
    ) {
        let velocity =
            velocity.map(|it| self.turn.to_source(it.map(f64::from)).map(|it| it as f32));
        let values = [
            Some(&[density][..]),
            color.as_ref().map(|it| &it[..]),
            velocity.as_ref().map(|it| &it[..]),
        ];
        let number = number_in_leaf(index);
        for (grid, value) in self.grids.iter_mut().zip(values) {
            let Some(value) = value else { continue };
            let leaf = grid.blocks.entry(corner_of(index, SIZES[0])).or_insert_with(|| Block {
                size: SIZES[0],
                values: vec![0.0; LEAF_VOXELS * value.len()],
                active: [0; 8],
            });
            leaf.active[number / 64] |= 1 << (number % 64);
            leaf.values[number * value.len()..][..value.len()].copy_from_slice(value);
        }
    }

    /// Whether no voxel has been set.
    pub fn is_empty(&self) -> bool {
        self.grids[0].blocks.is_empty()
    }

    /// Writes a `.vdb` file, whole or not at all. The same voxels give the same bytes, in whatever
    /// order they were set.
    pub fn write(&self, path: &Path, packing: Packing) -> Result<()> {
        let [density, others @ ..] = &self.grids;
        let others = others.iter().filter(|grid| !grid.blocks.is_empty());
        let grids: Vec<_> = [density].into_iter().chain(others).collect();
        codec::write(path, &grids, packing).map_err(|error| error.in_file(path))
    }
}
