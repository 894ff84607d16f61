//! The `id` attribute, which tells that points in different frames are the same point.

use std::collections::HashMap;

use super::builder::ColumnBuilder;
use super::store::{Cursor, STEP, Spill};
use super::{BatchColumn, Draft};
use crate::Result;
use crate::numbers::Storage;
use crate::schema::{Class, Encoding, Schema};

/// A set that takes about a bit for each id, where ids lie close together.
#[derive(Default)]
pub(super) struct IdSet(HashMap<i64, u64>);

impl IdSet {
    /// Whether the id is new.
    pub(super) fn insert(&mut self, id: i64) -> bool {
        let (word, bit) = (self.0.entry(id >> 6).or_default(), 1 << (id & 63));
        std::mem::replace(word, *word | bit) & bit == 0
    }

    pub(super) fn contains(&self, id: i64) -> bool {
        self.0.get(&(id >> 6)).is_some_and(|word| word >> (id & 63) & 1 == 1)
    }
}

/// Spreads any change in `value` over all bits, the same way on every system (SplitMix64).
pub(super) fn scramble(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}

pub(super) fn column(draft: &Draft) -> Option<&ColumnBuilder> {
    draft.columns.iter().find(|column| is_id(&column.schema))
}

pub(crate) fn is_id(schema: &Schema) -> bool {
    schema.name == "id" && is_point_scalar(schema)
}

pub(super) fn is_point_scalar(schema: &Schema) -> bool {
    let plain = Schema::attribute(Class::Point, &schema.name, schema.storage, 1);
    *schema == Schema { encoding: schema.encoding, meaning: schema.meaning, ..plain }
}

/// Reads a draft's ids in order. Where it has none, a point's id is its number in its frame.
pub(super) struct Ids<'a> {
    column: Option<(&'a Schema, Cursor<'a>)>,
    /// Each draft numbers its own strings, so they go by their hashes.
    string_ids: Vec<i64>,
}

impl<'a> Ids<'a> {
    pub(super) fn of(draft: &'a Draft) -> Self {
        let strings = column(draft).into_iter().flat_map(|column| column.strings.in_order());
        Self {
            column: column(draft).map(|column| (&column.schema, column.values.cursor())),
            string_ids: strings.map(hash).collect(),
        }
    }

    /// Visits the ids of the next frame, which has `count` points.
    pub(super) fn read_frame(&mut self, count: usize, mut visit: impl FnMut(i64)) -> Result<()> {
        let Some((schema, cursor)) = &mut self.column else {
            (0..count as i64).for_each(visit);
            return Ok(());
        };
        let size = schema.tuple_size();
        for start in (0..count).step_by(STEP) {
            let bytes = cursor.take(STEP.min(count - start) * size)?;
            decode(schema.storage, &bytes, &self.string_ids, &mut visit);
        }
        Ok(())
    }
}

/// The ids of a column in memory, as [`Ids`] reads them.
pub(super) fn in_batch(column: &BatchColumn) -> Vec<i64> {
    let string_ids: Vec<i64> = column.strings.in_order().into_iter().map(hash).collect();
    let mut ids = Vec::new();
    decode(column.schema.storage, &column.values, &string_ids, |id| ids.push(id));
    ids
}

fn hash(text: &str) -> i64 {
    text.bytes().fold(0, |all, byte| scramble(all ^ u64::from(byte))) as i64
}

fn decode(storage: Storage, bytes: &[u8], string_ids: &[i64], mut visit: impl FnMut(i64)) {
    if storage.is_float() {
        let id = |v: f64| if v.fract() == 0.0 { v as i64 } else { v.to_bits() as i64 };
        return storage.to_f64(bytes).into_iter().for_each(|value| visit(id(value)));
    }
    for id in bytes.chunks_exact(storage.size()).map(|bytes| storage.read_integer(bytes) as i64) {
        visit(string_ids.get(id as usize).copied().unwrap_or(id));
    }
}

/// Stores a float `id` as an integer, if all its values are whole.
pub(super) fn make_integer(draft: &mut Draft, spill: Option<&Spill>) -> Result<()> {
    let is_float_id = |schema: &Schema| is_id(schema) && schema.storage.is_float();
    let Some(column) = draft.columns.iter_mut().find(|column| is_float_id(&column.schema)) else {
        return Ok(());
    };
    let (from, mut largest, mut are_whole) = (column.schema.storage, 0.0_f64, true);
    column.values.read(from.size(), |piece| {
        for value in from.to_f64(piece) {
            largest = largest.max(value.abs());
            are_whole &= value as i64 as f64 == value;
        }
        Ok(())
    })?;
    if !are_whole {
        return Ok(());
    }
    let storage = if largest <= i32::MAX.into() { Storage::I32 } else { Storage::I64 };
    let schema = Schema { storage, encoding: Encoding::Plain, ..column.schema.clone() };
    column.rewrite(schema, spill, |piece| from.convert(piece, storage))
}

/// What the ids of some frames amount to.
#[derive(Default)]
pub(super) struct Census {
    seen: IdSet,
    pub distinct: usize,
    /// Points whose id an earlier point of the same frame has.
    pub duplicates: usize,
}

impl Census {
    /// `frame_sizes` divide the draft's points.
    pub(super) fn add(
        &mut self,
        draft: &Draft,
        frame_sizes: impl IntoIterator<Item = usize>,
    ) -> Result<()> {
        let mut ids = Ids::of(draft);
        for size in frame_sizes {
            let mut in_frame = IdSet::default();
            ids.read_frame(size, |id| self.count(id, &mut in_frame))?;
        }
        Ok(())
    }

    /// `in_frame` holds the ids so far of the point's frame.
    pub(super) fn count(&mut self, id: i64, in_frame: &mut IdSet) {
        self.distinct += usize::from(self.seen.insert(id));
        self.duplicates += usize::from(!in_frame.insert(id));
    }
}
