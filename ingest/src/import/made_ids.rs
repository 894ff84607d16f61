//! Ids for the points that shaping makes for the curves of a sequence.
//!
//! Such a point gets a serial number, which is the same in every frame that has its curve. Serials
//! become ids after the last frame, because only then is it known which ids the files use.

use std::collections::HashMap;

use bytemuck::cast_slice;

use super::builder::ColumnBuilder;
use super::ids::{self, Ids, is_id};
use super::store::{Spill, Store};
use super::{BatchColumn, Draft};
use crate::Result;
use crate::bytes::Bytes;
use crate::numbers::Storage;
use crate::schema::Encoding;

/// A point that the file does not have.
pub(crate) struct MadePoint {
    /// Its curve's number in the frame.
    pub curve: u32,
    /// The file's numbers of that curve's first two points.
    pub start: [u32; 2],
    /// Its place among the curve's points.
    pub index: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum CurveKey {
    /// The second id tells branches from one root apart, and `twins_before` those that share both.
    Ids { start: [i64; 2], twins_before: u32 },
    /// Point numbers would shift whenever an earlier curve grows.
    Number(u32),
}

/// What the frames of one import share.
#[derive(Default)]
pub(super) struct MadeIds {
    /// By curve, then by place on it.
    serials: HashMap<CurveKey, Vec<Option<u32>>>,
    count: u32,
    /// Of the files' own ids, with those of the control points that shaping removes.
    largest: Option<i64>,
}

impl MadeIds {
    /// The serials of one frame's points, as `u32`. `own` is the file's `id`, if it has one.
    pub(super) fn number(
        &mut self,
        points: &[MadePoint],
        own: Option<&BatchColumn>,
        spill: Option<&Spill>,
    ) -> Result<Store> {
        let own = own.map(ids::in_batch);
        self.largest = self.largest.max(own.iter().flatten().copied().max());
        let (mut twins, mut numbers) = (HashMap::new(), Vec::with_capacity(points.len()));
        for curve in points.chunk_by(|a, b| a.curve == b.curve) {
            let key = own.as_ref().map_or(CurveKey::Number(curve[0].curve), |ids| {
                let start = curve[0].start.map(|point| ids[point as usize]);
                let twins_before = *twins.entry(start).and_modify(|n| *n += 1).or_insert(0);
                CurveKey::Ids { start, twins_before }
            });
            let serials = self.serials.entry(key).or_default();
            for index in curve.iter().map(|point| point.index as usize) {
                serials.resize(serials.len().max(index + 1), None);
                numbers.push(*serials[index].get_or_insert_with(|| {
                    self.count += 1;
                    self.count - 1
                }));
            }
        }
        let mut store = Store::new(spill);
        store.append(cast_slice(&numbers))?;
        store.flush().map(|()| store)
    }

    /// Gives every made point an id above all that the files have.
    pub(super) fn assign(&self, drafts: &mut [Draft], spill: Option<&Spill>) -> Result<()> {
        if self.count == 0 {
            return Ok(());
        }
        let mut largest = self.largest.unwrap_or(-1);
        for draft in drafts.iter_mut() {
            ids::make_integer(draft, spill)?;
            Ids::of(draft).read_frame(draft.points(), |id| largest = largest.max(id))?;
        }
        let first = largest.wrapping_add(1);
        for draft in drafts {
            let at = draft.columns.iter().position(|column| is_id(&column.schema));
            let Some((serials, at)) = draft.made_serials.as_ref().zip(at) else { continue };
            let mut column = draft.columns.remove(at).into_batch()?;
            self.replace_last(&mut column, serials, first)?;
            let mut builder = ColumnBuilder::new(column.schema.clone(), spill);
            builder.append_batch(&column)?;
            builder.flush()?;
            draft.columns.insert(at, builder);
        }
        Ok(())
    }

    /// Made points come after the file's own.
    fn replace_last(&self, column: &mut BatchColumn, serials: &Store, first: i64) -> Result<()> {
        let mut made = Vec::new();
        serials.read(size_of::<u32>(), |piece| {
            made.extend_from_slice(cast_slice::<u8, u32>(piece));
            Ok(())
        })?;
        let from = column.schema.storage;
        let own = &column.values[..(column.count() - made.len()) * from.size()];
        if column.schema.encoding == Encoding::String {
            let mut values = Bytes::copy_of(own);
            for serial in made {
                values.extend(&[column.strings.index_of(&format!("usva curve point {serial}"))]);
            }
            column.values = values;
            return Ok(());
        }
        // Only fractional ids are still floats, and their bits stood in for them in `first`.
        let first = if from.is_float() { 1 << 52 } else { first };
        let last = i128::from(first) + i128::from(self.count);
        let to = match from {
            Storage::F32 | Storage::F64 => Storage::F64,
            _ => [from, from.common(Storage::I32)]
                .into_iter()
                .find(|each| !each.is_float() && each.holds_integer(last))
                .unwrap_or(Storage::I64),
        };
        let mut values = from.convert(own, to);
        for serial in made {
            to.write_integer(first.wrapping_add(serial.into()).into(), &mut values);
        }
        (column.schema.storage, column.values) = (to, values);
        Ok(())
    }
}
