//! Reads a grid's tree.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::cursor::Cursor;
use super::{ACTIVE_ONLY, BLOSC, ZIP, corner_of_entry, is_set};
use crate::bytes::array_at;
use crate::formats::compressed::{blosc, codecs};
use crate::vdb::grid::{LEAF_VOXELS, SIZES, corner_of};
use crate::vdb::{Block, Grid};
use crate::{Error, Result};

/// A grid may take this many times its file's size in memory. A vector leaf with one active voxel
/// takes 45 times its own; only great numbers of equal tiles take more.
const MAX_RATIO: usize = 64;
const ALWAYS_ALLOWED: usize = 128 << 20;
/// The memory of a block besides its values, with its share of the map.
const BLOCK_BYTES: usize = 2 * size_of::<Block>();

/// A value's components, and the bytes of one: alone, and in a list.
#[derive(Clone, Copy)]
pub(super) struct Encoding {
    pub width: usize,
    pub full: usize,
    pub stored: usize,
}

struct Reader<'a, 'b> {
    cursor: &'b mut Cursor<'a>,
    encoding: Encoding,
    compression: u32,
    grid: &'b mut Grid,
    /// In the order of the file.
    leaves: Vec<[i32; 3]>,
    memory_left: usize,
}

pub(super) fn read_tree(
    cursor: &mut Cursor,
    encoding: Encoding,
    compression: u32,
    grid: &mut Grid,
) -> Result<()> {
    if compression & !(ZIP | ACTIVE_ONLY | BLOSC) != 0 || cursor.u32()? != 1 {
        return Err(cursor.damaged("the grid's compression or its number of buffers is unknown"));
    }
    let memory_left = cursor.bytes.len().saturating_mul(MAX_RATIO).max(ALWAYS_ALLOWED);
    let mut reader =
        Reader { cursor, encoding, compression, grid, leaves: Vec::new(), memory_left };
    reader.root()?;
    for corner in std::mem::take(&mut reader.leaves) {
        let mask = reader.cursor.take(LEAF_VOXELS / 8)?;
        let active = std::array::from_fn(|word| u64::from_le_bytes(array_at(mask, 8 * word)));
        let values = reader.values(mask)?;
        reader.grid.blocks.insert(corner, Block { size: SIZES[0], values, active });
    }
    Ok(())
}

impl<'a> Reader<'a, '_> {
    fn root(&mut self) -> Result<()> {
        self.grid.background = self.value()?;
        let (tiles, children) = (u64::from(self.cursor.u32()?), u64::from(self.cursor.u32()?));
        let mut seen = BTreeSet::new();
        for number in 0..tiles + children {
            let bytes = self.cursor.take(12)?;
            let corner = [0, 4, 8].map(|at| i32::from_le_bytes(array_at(bytes, at)));
            if corner != corner_of(corner, SIZES[2]) || !seen.insert(corner) {
                return Err(self.cursor.damaged(format!("a node is misplaced at {corner:?}")));
            }
            if number < tiles {
                let (value, [is_active]) = (self.value()?, self.cursor.array()?);
                self.tile(corner, SIZES[2], &value, is_active != 0)?;
            } else {
                self.node(corner, 2)?;
            }
        }
        Ok(())
    }

    fn node(&mut self, corner: [i32; 3], level: usize) -> Result<()> {
        if level == 0 {
            self.cursor.take(LEAF_VOXELS / 8)?;
            self.leaves.push(corner);
            return self.spend(LEAF_VOXELS);
        }
        let (size, step) = (SIZES[level], SIZES[level - 1]);
        let mask_len = (size / step).pow(3) as usize / 8;
        let (children, active) = (self.cursor.take(mask_len)?, self.cursor.take(mask_len)?);
        for (number, value) in self.values(active)?.chunks_exact(self.encoding.width).enumerate() {
            let corner = corner_of_entry(corner, number, size, step);
            match is_set(children, number) {
                true => self.node(corner, level - 1)?,
                false => self.tile(corner, step, value, is_set(active, number))?,
            }
        }
        Ok(())
    }

    fn tile(&mut self, corner: [i32; 3], size: i32, value: &[f32], is_active: bool) -> Result<()> {
        let is_background =
            value.iter().zip(&self.grid.background).all(|(a, b)| a.to_bits() == b.to_bits());
        if is_active || !is_background {
            self.spend(1)?;
            self.grid.blocks.insert(corner, Block::tile(size, value, is_active));
        }
        Ok(())
    }

    fn spend(&mut self, values: usize) -> Result<()> {
        let left = self.memory_left.checked_sub(BLOCK_BYTES + 4 * self.encoding.width * values);
        self.memory_left = left.ok_or_else(|| {
            let cause = format!("the grid unpacks to over {MAX_RATIO} times the file's size");
            Error::new(cause, "If the file is sound, prune the grid or give it larger voxels")
        })?;
        Ok(())
    }

    fn value(&mut self) -> Result<Vec<f32>> {
        let Encoding { width, full, .. } = self.encoding;
        Ok(floats(self.cursor.take(width * full)?, full))
    }

    /// A value for each bit of `active`. The inactive ones are usually left out: they are then one
    /// of two values, of which the first byte says how to get them.
    fn values(&mut self, active: &[u8]) -> Result<Vec<f32>> {
        const ALL_STORED: u8 = 6;
        let [form] = self.cursor.array()?;
        let background = self.grid.background.clone();
        let first = match form {
            0 | ALL_STORED => background.clone(),
            1 | 3 => background.iter().map(|it| -it).collect(),
            2 | 4 | 5 => self.value()?,
            _ => {
                return Err(self
                    .cursor
                    .damaged(format!("values are stored in the unknown form {form}")));
            }
        };
        let second = if form == 5 { self.value()? } else { background };
        let choices =
            (3..=5).contains(&form).then(|| self.cursor.take(active.len())).transpose()?;

        let (all, Encoding { width, stored, .. }) = (8 * active.len(), self.encoding);
        let count = match self.compression & ACTIVE_ONLY != 0 && form != ALL_STORED {
            true => active.iter().map(|byte| byte.count_ones() as usize).sum(),
            false => all,
        };
        let given = floats(&self.unpack(count * width * stored)?, stored);
        if count == all {
            return Ok(given);
        }
        let (mut values, mut given) = (first.repeat(all), given.chunks_exact(width));
        for (number, value) in values.chunks_exact_mut(width).enumerate() {
            if is_set(active, number) {
                value.copy_from_slice(given.next().expect("each active value was read"));
            } else if choices.is_some_and(|choices| is_set(choices, number)) {
                value.copy_from_slice(&second);
            }
        }
        Ok(values)
    }

    fn unpack(&mut self, len: usize) -> Result<Cow<'a, [u8]>> {
        // An empty list has a length before it, unless it was narrowed to half floats.
        let is_absent = len == 0 && self.encoding.stored != self.encoding.full;
        if self.compression & (ZIP | BLOSC) == 0 || is_absent {
            return self.cursor.take(len).map(Cow::Borrowed);
        }
        let stated = self.cursor.i64()?;
        let packed = self.cursor.take(stated.unsigned_abs() as usize)?;
        let unpacked = if stated <= 0 {
            Cow::Borrowed(packed)
        } else if self.compression & BLOSC != 0 {
            let fault = |fault| self.cursor.damaged(format!("a Blosc chunk {fault}"));
            unpack_blosc(packed, len).map_err(fault)?.into()
        } else {
            let mut bytes = vec![0; len];
            let written = codecs::zlib(packed, &mut bytes);
            bytes
                .truncate(written.ok_or_else(|| self.cursor.damaged("zipped values are damaged"))?);
            bytes.into()
        };
        if unpacked.len() != len {
            let cause = format!("values take {} bytes where {len} are due", unpacked.len());
            return Err(self.cursor.damaged(cause));
        }
        Ok(unpacked)
    }
}

fn unpack_blosc(packed: &[u8], len: usize) -> std::result::Result<Vec<u8>, String> {
    let header = packed.get(..blosc::HEADER_LEN).ok_or("is shorter than its header")?;
    let chunk = blosc::Chunk::from_header(header, packed.len() as u64)?;
    if let Some(codec) = chunk.unsupported_codec() {
        return Err(format!("uses {codec}, which Usva does not read"));
    }
    if chunk.unpacked_len != len {
        return Err(format!("holds {} bytes where {len} are due", chunk.unpacked_len));
    }
    chunk.unpack(&packed[..chunk.packed_len])
}

/// From numbers of `size` bytes each.
fn floats(bytes: &[u8], size: usize) -> Vec<f32> {
    match size {
        2 => bytes.as_chunks().0.iter().map(|it| half::f16::from_le_bytes(*it).to_f32()).collect(),
        4 => bytes.as_chunks().0.iter().map(|it| f32::from_le_bytes(*it)).collect(),
        _ => bytes.as_chunks().0.iter().map(|it| f64::from_le_bytes(*it) as f32).collect(),
    }
}
