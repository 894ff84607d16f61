//! Which elements of a draft stay, at a bit each.

use std::ops::Range;

use super::Draft;
use super::store::Spill;
use crate::Result;
use crate::schema::Class;

#[derive(Default)]
pub(super) struct Mask {
    words: Vec<u64>,
    len: usize,
}

impl Mask {
    pub(super) fn full(len: usize) -> Self {
        Self { words: vec![u64::MAX; len.div_ceil(64)], len }
    }

    pub(super) fn push(&mut self, stays: bool) {
        self.len += 1;
        self.words.resize(self.len.div_ceil(64), u64::MAX);
        if !stays {
            self.remove(self.len - 1);
        }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn has(&self, element: usize) -> bool {
        self.words[element / 64] >> (element % 64) & 1 == 1
    }

    pub(super) fn remove(&mut self, element: usize) {
        self.words[element / 64] &= !(1 << (element % 64));
    }

    pub(super) fn count(&self, elements: Range<usize>) -> usize {
        elements.filter(|&element| self.has(element)).count()
    }

    /// Takes the other elements out of every column of `class`.
    pub(super) fn apply(
        &self,
        draft: &mut Draft,
        class: Class,
        spill: Option<&Spill>,
    ) -> Result<()> {
        let count = self.count(0..self.len);
        draft.counts[class as usize] = count;
        let columns = draft.columns.iter_mut().filter(|column| column.schema.class == class);
        columns.filter(|_| count < self.len).try_for_each(|column| column.retain(self, spill))
    }
}
