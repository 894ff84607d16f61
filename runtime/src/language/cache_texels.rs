//! Packs a file's grids as `effect/cache` reads them, and finds the bricks that they fill.

use std::collections::BTreeSet;

use glam::{DAffine3, DMat3, DVec3, IVec3, Vec3};
use usva_ingest::Transform;
use usva_ingest::vdb::{Block, Class, Grid};
use usva_rasterizer::REACH;

use crate::assets::{Baked, Words};

/// What one texture holds.
const MAX_TEXELS: usize = 1 << 26;
/// In one frame. No device holds as many.
const MAX_BRICKS: usize = 1 << 20;
/// The bricks of one region lie in a row. Short rows still fit closely once an instance turns them.
const LONGEST_ROW: usize = 8;
/// How far interpolation carries a value, in the file's voxels. The last hundredth is snapped away.
const SUPPORT: f64 = 0.99;
const FRAME_TEXELS: u32 = 13;
const TILE_SIZES: [i32; 3] = [8, 128, 4096];

#[derive(Debug)]
pub(crate) struct CacheTexels {
    pub texels: Vec<[u32; 4]>,
    /// Whether any frame has density, colour and velocity.
    pub has: [bool; 3],
    /// The most in any frame.
    pub regions: u32,
    pub bricks: u32,
    /// The volume's grid. It coincides with the file's, where it can.
    pub voxel: f32,
    pub origin: Vec3,
}

impl Baked for CacheTexels {
    const KIND: &str = "voxels";

    fn write(&self, words: &mut Words) -> Result<(), Box<dyn std::error::Error>> {
        words.put(self.has.map(u32::from));
        words.put([self.regions, self.bricks]);
        words.put(self.voxel);
        words.put(self.origin);
        words.put_list(&self.texels);
        Ok(())
    }

    fn read(words: &mut Words) -> Option<Self> {
        let (has, [regions, bricks]): ([u32; 3], [u32; 2]) = (words.take()?, words.take()?);
        let (voxel, origin, texels) = (words.take()?, words.take()?, words.take_list()?);
        let read = Self { texels, has: has.map(|it| it != 0), regions, bricks, voxel, origin };
        let is_sound = (1..=MAX_TEXELS).contains(&read.texels.len())
            && regions.max(bricks) as usize <= 2 * MAX_BRICKS
            && read.voxel > 0.0;
        is_sound.then_some(read)
    }
}

pub(super) struct Packer {
    packed: CacheTexels,
    given_voxel: Option<f32>,
    is_placed: bool,
    source: Transform,
    fps: f64,
    frames: Vec<[u32; 4]>,
    last_frame: f64,
}

impl Packer {
    pub fn new(given_voxel: Option<f32>, source: Transform, fps: f64) -> Self {
        let (texels, voxel) = (vec![[0; 4]], given_voxel.unwrap_or(1.0));
        let packed = CacheTexels {
            texels,
            has: [false; 3],
            regions: 0,
            bricks: 0,
            voxel,
            origin: Vec3::ZERO,
        };
        Self {
            packed,
            given_voxel,
            is_placed: false,
            source,
            fps,
            frames: Vec::new(),
            last_frame: -1.0,
        }
    }

    /// The grids of density, colour and velocity, this many frames after the first.
    pub fn add(&mut self, frame: f64, grids: [Option<Grid>; 3]) -> Result<(), String> {
        let (mut bricks, mut headers) = (BTreeSet::new(), [[[0; 4]; 4]; 3]);
        for (role, grid) in grids.iter().enumerate() {
            self.packed.has[role] |= grid.is_some();
            let Some(grid) = grid.as_ref().filter(|it| it.blocks().next().is_some()) else {
                continue;
            };
            let placement = grid.placement.to_usva(&self.source);
            let steps = DMat3::from_cols_array_2d(&placement.steps);
            let to_usva = DAffine3::from_mat3_translation(steps, placement.origin.into());
            if !std::mem::replace(&mut self.is_placed, true) {
                self.place(grid, to_usva, DVec3::from(placement.sides()).min_element());
            }
            let is_color = role == 1;
            if !is_color {
                self.find_bricks(grid, to_usva, &mut bricks)?;
            }
            headers[role] = self.add_grid(grid, to_usva.inverse())?;
        }
        let takes_over = 0.5 * (frame + std::mem::replace(&mut self.last_frame, frame)) / self.fps;
        let [first, count] = self.add_regions(&Vec::from_iter(bricks));
        self.frames.push([(takes_over as f32).to_bits(), first, count, 0]);
        self.frames.extend(headers.as_flattened());
        self.make_room(0)
    }

    pub fn finish(mut self) -> CacheTexels {
        let (texels, period) = (&mut self.packed.texels, (self.last_frame + 1.0) / self.fps);
        texels[0] = [
            texels.len() as u32,
            self.frames.len() as u32 / FRAME_TEXELS,
            (period as f32).to_bits(),
            0,
        ];
        texels.extend(self.frames);
        self.packed
    }

    /// Puts the volume's origin on the corner of a leaf near the middle of `grid`.
    fn place(&mut self, grid: &Grid, to_usva: DAffine3, side: f64) {
        let corners = || grid.blocks().map(|(corner, _)| IVec3::from(corner).as_dvec3());
        let ends = [DVec3::min, DVec3::max].map(|pick| corners().reduce(pick).unwrap_or_default());
        let middle = to_usva.transform_point3(((ends[0] + ends[1]) / 16.0).round() * 8.0);
        self.packed.voxel = self.given_voxel.unwrap_or(side.clamp(1e-9, 1e9) as f32);
        self.packed.origin = (middle - 0.5 * f64::from(self.packed.voxel)).as_vec3();
    }

    /// Adds those that have a voxel's centre within reach of a value.
    fn find_bricks(
        &self,
        grid: &Grid,
        to_usva: DAffine3,
        bricks: &mut BTreeSet<[i32; 3]>,
    ) -> Result<(), String> {
        let (voxel, origin) = (f64::from(self.packed.voxel), self.packed.origin.as_dvec3());
        let too_many = || {
            format!(
                "the grid `{}` fills over {MAX_BRICKS} bricks at a voxel size of {}. Give the volume a larger `voxel`.",
                grid.name, self.packed.voxel
            )
        };
        for (corner, block) in grid.blocks() {
            let [low, high] =
                filled_box(block, grid.width()).map(|it| (it + IVec3::from(corner)).as_dvec3());
            let middle = (to_usva.transform_point3(0.5 * (low + high)) - origin) / voxel - 0.5;
            let reach = to_usva.matrix3.abs() * (0.5 * (high - low) + SUPPORT) / voxel;
            // What lies out of reach is kept just outside it, where the grid reports it.
            let limit = DVec3::splat(f64::from(REACH) + 16.0);
            let [low, high] = [(middle - reach).ceil(), (middle + reach).floor()]
                .map(|it| it.clamp(-limit, limit).as_ivec3() >> 3i32);
            if (high - low + 1).as_dvec3().element_product() > MAX_BRICKS as f64
                || bricks.len() > MAX_BRICKS
            {
                return Err(too_many());
            }
            for (x, y) in (low.x..=high.x).flat_map(|x| (low.y..=high.y).map(move |y| (x, y))) {
                bricks.extend((low.z..=high.z).map(|z| [x, y, z]));
            }
        }
        Ok(())
    }

    /// Returns the first texel and the count.
    fn add_regions(&mut self, bricks: &[[i32; 3]]) -> [u32; 2] {
        let CacheTexels { texels, voxel, origin, .. } = &mut self.packed;
        let first = texels.len();
        let rows = bricks.chunk_by(|a, b| [a[0], a[1], a[2] + 1] == *b);
        for row in rows.flat_map(|row| row.chunks(LONGEST_ROW)) {
            texels.extend([(row[0], 0.5), (row[row.len() - 1], 7.5)].map(|(brick, within)| {
                let centre = *origin + *voxel * (8.0 * IVec3::from(brick).as_vec3() + within);
                centre.extend(0.0).to_array().map(f32::to_bits)
            }));
        }
        let count = (texels.len() - first) as u32 / 2;
        self.packed.regions = self.packed.regions.max(count);
        self.packed.bricks = self.packed.bricks.max(bricks.len() as u32);
        [first as u32, count]
    }

    /// Returns its header.
    fn add_grid(&mut self, grid: &Grid, to_index: DAffine3) -> Result<[[u32; 4]; 4], String> {
        let slots = (2 * grid.blocks().count()).next_power_of_two();
        self.make_room(
            slots + grid.blocks().map(|it| it.1.values.len().div_ceil(4)).sum::<usize>(),
        )?;
        let is_staggered = grid.class == Class::Staggered && grid.width() == 3;
        let texels = &mut self.packed.texels;
        let (table, mut levels) = (texels.len(), 1);
        texels.resize(table + slots, [0; 4]);
        for (corner, block) in grid.blocks() {
            let level = TILE_SIZES.iter().position(|size| *size == block.size).unwrap_or(0) as u32;
            let kind = if block.is_tile() { level + 1 } else { 0 };
            levels = levels.max(level + 1);
            let [x, y, z] = corner.map(i32::cast_unsigned);
            let hash = x.wrapping_mul(0x9e37_79b1).wrapping_add(y.wrapping_mul(0x85eb_ca77));
            let hash = hash.wrapping_add(z.wrapping_mul(0xc2b2_ae3d)) as usize >> 9;
            let mut tries = (hash..).map(|slot| table + slot % slots);
            let slot = tries.find(|slot| texels[*slot][3] == 0).expect("the table is half empty");
            texels[slot] = [x, y, z, kind << 30 | (4 * texels.len() as u32)];

            let mut values = block.values.clone();
            values.resize(values.len().next_multiple_of(4), 0.0);
            texels.extend(values.as_chunks::<4>().0.iter().map(|it| it.map(f32::to_bits)));
        }
        let row = |axis| to_index.matrix3.row(axis).extend(to_index.translation[axis]);
        let [x, y, z] = [0, 1, 2].map(|axis| row(axis).as_vec4().to_array().map(f32::to_bits));
        Ok([[table as u32, slots as u32 - 1, levels, is_staggered.into()], x, y, z])
    }

    fn make_room(&self, texels: usize) -> Result<(), String> {
        if self.packed.texels.len() + self.frames.len() + texels > MAX_TEXELS {
            return Err("with this frame the grids take over 1 GiB, which is the most that can play. Export fewer frames or larger voxels, leave out the colour with color=\"\", or render the files without an effect.".into());
        }
        Ok(())
    }
}

/// The first and the last voxel of the box around a block's values, from its corner.
fn filled_box(block: &Block, width: usize) -> [IVec3; 2] {
    if block.is_tile() {
        return [IVec3::ZERO, IVec3::splat(block.size - 1)];
    }
    let filled =
        (0..).zip(block.values.chunks(width)).filter(|it| it.1.iter().any(|it| *it != 0.0));
    let places = filled.map(|(number, _)| IVec3::new(number / 64, number / 8 % 8, number % 8));
    places.fold([IVec3::splat(7), IVec3::ZERO], |[low, high], it| [low.min(it), high.max(it)])
}
