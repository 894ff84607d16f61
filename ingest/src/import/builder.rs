//! A column that is still growing.

use std::collections::HashMap;

use bytemuck::cast_slice;

use super::mask::Mask;
use super::store::{Spill, Store};
use super::{BatchColumn, Result};
use crate::bytes::Bytes;
use crate::pack::{Column, Section};
use crate::schema::{Encoding, Schema};

/// Distinct strings, numbered in order of first appearance.
#[derive(Clone, Default)]
pub(crate) struct Strings(HashMap<String, i32>);

impl Strings {
    pub(crate) fn index_of(&mut self, string: &str) -> i32 {
        if let Some(&index) = self.0.get(string) {
            return index;
        }
        let index = self.0.len() as i32;
        self.0.insert(string.to_owned(), index);
        index
    }

    pub(super) fn in_order(&self) -> Vec<&str> {
        let mut strings = vec![""; self.0.len()];
        self.0.iter().for_each(|(string, &index)| strings[index as usize] = string);
        strings
    }

    /// Takes in `other`, and returns what turns its indices into indices of `self`.
    fn absorb(&mut self, other: &Self) -> impl Fn(&[u8]) -> Bytes + use<> {
        let renumbered: Vec<i32> = other.in_order().iter().map(|s| self.index_of(s)).collect();
        move |indices| {
            let renumber = |&index: &i32| renumbered.get(index as usize).copied().unwrap_or(-1);
            Bytes::copy_of(&cast_slice(indices).iter().map(renumber).collect::<Vec<_>>())
        }
    }
}

pub(crate) struct ColumnBuilder {
    pub schema: Schema,
    pub values: Store,
    ends: Store,
    pub(super) strings: Strings,
}

impl ColumnBuilder {
    pub(super) fn new(schema: Schema, spill: Option<&Spill>) -> Self {
        let (values, ends) = (Store::new(spill), Store::new(spill));
        Self { schema, values, ends, strings: Strings::default() }
    }

    pub(super) fn element_count(&self) -> usize {
        (if self.schema.array { self.ends.byte_count() / 8 } else { self.tuple_count() }) as usize
    }

    fn tuple_count(&self) -> u64 {
        self.values.byte_count() / self.schema.tuple_size() as u64
    }

    pub(super) fn append_batch(&mut self, batch: &BatchColumn) -> Result<()> {
        self.append_ends(self.tuple_count(), &batch.ends)?;
        match self.schema.encoding {
            Encoding::String => {
                self.values.append(&self.strings.absorb(&batch.strings)(&batch.values))
            }
            _ => self.values.append(&batch.values),
        }
    }

    /// Appends a column of the same shape. Its numbers pass through `convert`, if there is one.
    pub(super) fn append_column(
        &mut self,
        other: Self,
        convert: Option<impl Fn(&[u8]) -> Bytes>,
    ) -> Result<()> {
        let before = self.tuple_count();
        other.ends.read(8, |ends| self.append_ends(before, cast_slice(ends)))?;
        let unit = other.schema.tuple_size();
        if self.schema.encoding == Encoding::String {
            let renumber = self.strings.absorb(&other.strings);
            return other.values.read(unit, |piece| self.values.append(&renumber(piece)));
        }
        match convert {
            Some(convert) => {
                self.values.reserve(other.tuple_count() as usize * self.schema.tuple_size());
                other.values.read(unit, |piece| self.values.append(&convert(piece)))
            }
            None => self.values.append_store(other.values),
        }
    }

    /// Passes the column's numbers through `convert`, which makes them fit `schema`.
    pub(super) fn rewrite(
        &mut self,
        schema: Schema,
        spill: Option<&Spill>,
        convert: impl Fn(&[u8]) -> Bytes,
    ) -> Result<()> {
        let old = std::mem::replace(self, Self::new(schema, spill));
        self.append_column(old, Some(convert))?;
        self.flush()
    }

    /// Keeps only the elements that `mask` has.
    pub(super) fn retain(&mut self, mask: &Mask, spill: Option<&Spill>) -> Result<()> {
        let values = std::mem::replace(&mut self.values, Store::new(spill));
        let ends = std::mem::replace(&mut self.ends, Store::new(spill));
        let (size, mut element) = (self.schema.tuple_size(), 0);
        let mut stays = || {
            element += 1;
            mask.has(element - 1)
        };
        if self.schema.array {
            let (mut values, mut start) = (values.cursor(), 0);
            ends.read(8, |piece| {
                for &end in cast_slice::<u8, u64>(piece) {
                    let tuples = values.take((end - start) as usize * size)?;
                    start = end;
                    if stays() {
                        self.values.append(&tuples)?;
                        self.append_ends(self.tuple_count(), &[0])?;
                    }
                }
                Ok(())
            })?;
        } else {
            let mut kept = Vec::new();
            values.read(size, |piece| {
                kept.clear();
                piece
                    .chunks_exact(size)
                    .filter(|_| stays())
                    .for_each(|tuple| kept.extend_from_slice(tuple));
                self.values.append(&kept)
            })?;
        }
        self.flush()
    }

    fn append_ends(&mut self, before: u64, ends: &[u64]) -> Result<()> {
        self.ends.append(cast_slice(&ends.iter().map(|end| before + end).collect::<Vec<_>>()))
    }

    /// Appends `count` elements whose stored numbers are all `value`, or that are empty arrays.
    pub(super) fn pad(&mut self, count: usize, value: f64) -> Result<()> {
        let Schema { storage, width, array, .. } = self.schema;
        let step = (1 << 16) / width;
        for start in (0..count).step_by(step) {
            let elements = step.min(count - start);
            if array {
                self.append_ends(self.tuple_count(), &vec![0; elements])?;
            } else {
                let mut values = Bytes::default();
                (0..elements * width).for_each(|_| storage.write_float(value, &mut values));
                self.values.append(&values)?;
            }
        }
        Ok(())
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        self.values.flush().and_then(|()| self.ends.flush())
    }

    pub(super) fn into_batch(self) -> Result<BatchColumn> {
        let (mut values, mut ends) = (Bytes::default(), Vec::new());
        self.values.read(self.schema.tuple_size(), |piece| {
            values.extend(piece);
            Ok(())
        })?;
        self.ends.read(8, |piece| {
            ends.extend_from_slice(cast_slice(piece));
            Ok(())
        })?;
        Ok(BatchColumn { schema: self.schema, values, ends, strings: self.strings })
    }

    pub(super) fn finish(self) -> Result<Column<Store>> {
        let (mut string_ends, mut string_bytes) = (Store::new(None), Store::new(None));
        for string in self.strings.in_order() {
            string_bytes.append(string.as_bytes())?;
            string_ends.append(&string_bytes.byte_count().to_le_bytes())?;
        }
        Ok(Column::from_sections(self.schema, [self.values, self.ends, string_ends, string_bytes]))
    }
}
