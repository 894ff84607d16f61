//! Pulling columns out of fixed-size binary records.

use crate::bytes::Bytes;
use crate::numbers::Storage;

/// A little-endian number at the same place in every record.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    pub offset: usize,
    pub storage: Storage,
}

#[derive(Clone, Copy)]
pub(super) struct Records<'a> {
    pub bytes: &'a [u8],
    /// Of one record; above zero.
    pub size: usize,
}

impl Records<'_> {
    pub(super) fn count(self) -> usize {
        self.bytes.len() / self.size
    }

    /// One tuple from each record, with its numbers taken from `slots` and stored as `storage`.
    pub(super) fn gather(self, slots: &[Slot], storage: Storage) -> Bytes {
        let size = storage.size();
        let is_in_place = |(i, slot): (usize, &Slot)| {
            slot.storage == storage && slot.offset == slots[0].offset + i * size
        };
        if slots.iter().enumerate().all(is_in_place) {
            return self.copy(slots[0].offset, slots.len() * size);
        }
        let mut tuples = Bytes::zeroed(self.count() * slots.len() * size);
        for (i, slot) in slots.iter().enumerate() {
            let numbers =
                slot.storage.convert(&self.copy(slot.offset, slot.storage.size()), storage);
            let targets = tuples.chunks_exact_mut(slots.len() * size);
            for (tuple, number) in targets.zip(numbers.chunks_exact(size)) {
                tuple[i * size..][..size].copy_from_slice(number);
            }
        }
        tuples
    }

    /// The same `len` bytes of every record.
    pub(super) fn copy(self, offset: usize, len: usize) -> Bytes {
        let mut out = Bytes::zeroed(self.count() * len);
        // With a constant length each copy is a move or two, and not a call.
        match len {
            1 => self.copy_into(offset, 1, &mut out),
            2 => self.copy_into(offset, 2, &mut out),
            3 => self.copy_into(offset, 3, &mut out),
            4 => self.copy_into(offset, 4, &mut out),
            6 => self.copy_into(offset, 6, &mut out),
            8 => self.copy_into(offset, 8, &mut out),
            12 => self.copy_into(offset, 12, &mut out),
            _ => self.copy_into(offset, len, &mut out),
        }
        out
    }

    #[inline(always)]
    fn copy_into(self, offset: usize, len: usize, out: &mut [u8]) {
        for (to, record) in out.chunks_exact_mut(len).zip(self.bytes.chunks_exact(self.size)) {
            to.copy_from_slice(&record[offset..offset + len]);
        }
    }
}
