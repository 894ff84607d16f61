//! A grid in memory.

use std::collections::BTreeMap;

use crate::Transform;

/// The widths of a leaf and of the two nodes above it, in voxels. A tile may have any of them.
pub(super) const SIZES: [i32; 3] = [8, 128, 4096];
pub(super) const LEAF_VOXELS: usize = 512;

/// What a grid's values mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Class {
    /// The file does not say.
    Unknown,
    /// Density.
    Fog,
    /// Signed distance, negative inside.
    LevelSet,
    /// Vectors whose components lie on the voxel's three lower faces.
    Staggered,
}

impl Class {
    pub(super) const ALL: [Self; 4] = [Self::Unknown, Self::Fog, Self::LevelSet, Self::Staggered];

    /// As OpenVDB spells it.
    pub fn name(self) -> &'static str {
        ["unknown", "fog volume", "level set", "staggered"][self as usize]
    }
}

/// Where voxels lie.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// The centre of voxel (0, 0, 0).
    pub origin: [f64; 3],
    /// The way to the next voxel along each of the grid's axes.
    pub steps: [[f64; 3]; 3],
}

impl Placement {
    pub(super) fn along_axes(origin: [f64; 3], [x, y, z]: [f64; 3]) -> Self {
        Self { origin, steps: [[x, 0.0, 0.0], [0.0, y, 0.0], [0.0, 0.0, z]] }
    }

    /// The position of an index, which is whole at a voxel's centre.
    pub fn position(&self, index: [f64; 3]) -> [f64; 3] {
        std::array::from_fn(|axis| {
            self.origin[axis] + (0..3).map(|i| index[i] * self.steps[i][axis]).sum::<f64>()
        })
    }

    /// The length of each of a voxel's sides.
    pub fn sides(&self) -> [f64; 3] {
        self.steps.map(|[x, y, z]| x.hypot(y).hypot(z))
    }

    /// The volume of a voxel.
    pub fn volume(&self) -> f64 {
        let [a, b, c] = self.steps;
        let term =
            |i: usize| a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3]);
        (0..3).map(term).sum::<f64>().abs()
    }

    /// The same voxels in Usva's space.
    #[must_use]
    pub fn to_usva(&self, transform: &Transform) -> Self {
        let turn = Transform { origin: [0.0; 3], ..*transform };
        Self {
            origin: transform.to_usva(self.origin),
            steps: self.steps.map(|it| turn.to_usva(it)),
        }
    }
}

/// A cube of voxels: a leaf with a value for each, or a tile with one for all.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    /// Its width in voxels: 8, or for a tile also 128 or 4096.
    pub size: i32,
    /// The components of one value, or of 512 with z running fastest and x slowest.
    pub values: Vec<f32>,
    pub(super) active: [u64; 8],
}

impl Block {
    pub(super) fn tile(size: i32, value: &[f32], is_active: bool) -> Self {
        Self { size, values: value.to_vec(), active: [if is_active { u64::MAX } else { 0 }; 8] }
    }

    /// Whether all its voxels share one value.
    pub fn is_tile(&self) -> bool {
        self.values.len() < LEAF_VOXELS
    }

    /// Whether the value with this number is active.
    pub fn is_active(&self, number: usize) -> bool {
        self.active[number / 64] >> (number % 64) & 1 != 0
    }
}

/// A sparse grid of floats or vectors.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    /// Its name in the file.
    pub name: String,
    /// What its values mean.
    pub class: Class,
    /// Where it lies, in the file's coordinates.
    pub placement: Placement,
    /// The value outside the blocks.
    pub(super) background: Vec<f32>,
    /// By their first voxel. They never overlap.
    pub(super) blocks: BTreeMap<[i32; 3], Block>,
}

impl Grid {
    /// The numbers in a voxel: 1 or 3.
    pub fn width(&self) -> usize {
        self.background.len()
    }

    /// All that differs from an inactive background, each with its first voxel.
    pub fn blocks(&self) -> impl Iterator<Item = ([i32; 3], &Block)> {
        self.blocks.iter().map(|(corner, block)| (*corner, block))
    }

    /// The value of any voxel, active or not.
    pub fn value(&self, index: [i32; 3]) -> &[f32] {
        let around = |size| self.blocks.get(&corner_of(index, size)).filter(|it| it.size == size);
        let Some(block) = SIZES.into_iter().find_map(around) else { return &self.background };
        let number = if block.is_tile() { 0 } else { number_in_leaf(index) };
        &block.values[number * self.width()..][..self.width()]
    }

    /// The active values, each with its first voxel and the width of the cube that it fills.
    pub fn active_values(&self) -> impl Iterator<Item = ([i32; 3], i32, &[f32])> {
        self.blocks().flat_map(|([x, y, z], block)| {
            let size = if block.is_tile() { block.size } else { 1 };
            let values = (0..).zip(block.values.chunks_exact(self.width()));
            values
                .filter(|(number, _)| block.is_active(*number as usize))
                .map(move |(n, value)| ([x + n / 64, y + n / 8 % 8, z + n % 8], size, value))
        })
    }

    /// How many voxels are active.
    pub fn active_count(&self) -> u64 {
        let count = |block: &Block| {
            let bits: u32 = block.active.iter().map(|word| word.count_ones()).sum();
            u64::from(bits) * (block.size as u64 / 8).pow(3)
        };
        self.blocks.values().map(count).fold(0, u64::saturating_add)
    }

    /// The lowest and highest index of the active voxels, if there are any.
    pub fn active_bounds(&self) -> Option<[[i32; 3]; 2]> {
        let boxes = self.active_values().map(|(low, size, _)| [low, low.map(|it| it + (size - 1))]);
        boxes.reduce(|[a, b], [c, d]| {
            [[0, 1, 2].map(|i| a[i].min(c[i])), [0, 1, 2].map(|i| b[i].max(d[i]))]
        })
    }

    /// As an effect sees it: zero wherever it is inactive or not finite, with no empty block. A
    /// level set becomes a density of one inside, with an edge two voxels wide.
    #[must_use]
    pub fn into_field(mut self) -> Self {
        let (width, voxel) = (self.width(), self.placement.volume().cbrt() as f32);
        let is_distance = self.class == Class::LevelSet && width == 1;
        let inside = -self.background[0].abs();
        self.blocks.retain(|_, block| {
            let mut values = std::mem::take(&mut block.values);
            for (at, value) in values.iter_mut().enumerate() {
                *value = match (is_distance, block.is_active(at / width)) {
                    // A large background overflows in half floats.
                    (true, _) if *value == f32::NEG_INFINITY => 1.0,
                    _ if !value.is_finite() => 0.0,
                    (true, true) if *value > inside => (0.5 - 0.5 * *value / voxel).clamp(0.0, 1.0),
                    (true, _) => f32::from(*value < 0.0),
                    (false, true) => *value,
                    (false, false) => 0.0,
                };
            }
            (block.values, block.active) = (values, [u64::MAX; 8]);
            block.values.iter().any(|value| *value != 0.0)
        });
        self.background.fill(0.0);
        Self { class: if is_distance { Class::Fog } else { self.class }, ..self }
    }
}

/// The first voxel of the cube of this size around `index`.
pub(super) fn corner_of(index: [i32; 3], size: i32) -> [i32; 3] {
    index.map(|it| it & -size)
}

pub(super) fn number_in_leaf([x, y, z]: [i32; 3]) -> usize {
    ((x & 7) << 6 | (y & 7) << 3 | z & 7) as usize
}
