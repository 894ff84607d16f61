//! Byte buffers that are aligned for every number type, so columns are used in place.

use std::fs::File;
use std::io;
use std::ops::{Deref, DerefMut, Range};
use std::sync::Arc;

use bytemuck::Pod;

/// A growable buffer.
#[derive(Clone, Default)]
pub(crate) struct Bytes {
    words: Vec<u64>,
    len: usize,
}

impl Bytes {
    pub(crate) fn zeroed(len: usize) -> Self {
        Self { words: vec![0; len.div_ceil(8)], len }
    }

    pub(crate) fn copy_of<T: Pod>(values: &[T]) -> Self {
        let mut bytes = Self::default();
        bytes.extend(values);
        bytes
    }

    pub(crate) fn extend<T: Pod>(&mut self, values: &[T]) {
        let start = self.len;
        self.len += size_of_val(values);
        self.words.resize(self.len.div_ceil(8), 0);
        self[start..].copy_from_slice(bytemuck::cast_slice(values));
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.len]
    }
}

impl DerefMut for Bytes {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut bytemuck::cast_slice_mut(&mut self.words)[..self.len]
    }
}

/// Memory for a large column whose size is known, straight from the system.
///
/// Touching fresh memory in small pages costs more than parsing a binary file, and Linux gives
/// huge pages only to those who ask.
pub(crate) struct Pages {
    map: memmap2::MmapMut,
    len: usize,
}

impl Pages {
    /// `None` where an ordinary buffer does as well.
    pub(crate) fn with_capacity(capacity: usize) -> Option<Self> {
        const HUGE_PAGE: usize = 2 << 20;
        if capacity < HUGE_PAGE {
            return None;
        }
        let map = memmap2::MmapMut::map_anon(capacity.next_multiple_of(HUGE_PAGE)).ok()?;
        // Only advice: the memory works either way.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Some(Self { map, len: 0 })
    }

    /// False, and no change, if `bytes` do not fit.
    pub(crate) fn try_extend(&mut self, bytes: &[u8]) -> bool {
        let Some(room) = self.map.get_mut(self.len..self.len + bytes.len()) else { return false };
        room.copy_from_slice(bytes);
        self.len += bytes.len();
        true
    }
}

impl Deref for Pages {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.map[..self.len]
    }
}

/// A shared, read-only stretch of a buffer or of a mapped file.
#[derive(Clone)]
pub(crate) struct Blob {
    owner: Arc<dyn Deref<Target = [u8]> + Send + Sync>,
    range: Range<usize>,
}

impl Blob {
    pub(crate) fn new(owner: impl Deref<Target = [u8]> + Send + Sync + 'static) -> Self {
        Self { range: 0..owner.len(), owner: Arc::new(owner) }
    }

    #[allow(unsafe_code)]
    pub(crate) fn map(file: &File) -> io::Result<Self> {
        // SAFETY: the map is sound as long as nobody changes the file in place. Usva replaces packs
        // by renaming, which leaves mapped bytes alone, and `Pack::open` asks the same of others.
        unsafe { memmap2::Mmap::map(file) }.map(Self::new)
    }

    /// `range` counts from the start of this blob, and must lie inside it.
    pub(crate) fn slice(&self, range: Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.len());
        let start = self.range.start;
        Self { owner: self.owner.clone(), range: start + range.start..start + range.end }
    }
}

impl Default for Blob {
    fn default() -> Self {
        Bytes::default().into()
    }
}

impl From<Bytes> for Blob {
    fn from(bytes: Bytes) -> Self {
        Self::new(bytes)
    }
}

impl From<Vec<u8>> for Blob {
    fn from(bytes: Vec<u8>) -> Self {
        let is_aligned = bytes.as_ptr().cast::<u64>().is_aligned();
        if is_aligned { Self::new(bytes) } else { Bytes::copy_of(&bytes).into() }
    }
}

impl Deref for Blob {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.owner[self.range.clone()]
    }
}

/// The `N` bytes at `offset`, for `from_le_bytes`. The caller has checked the length.
pub(crate) fn array_at<const N: usize>(bytes: &[u8], offset: usize) -> [u8; N] {
    std::array::from_fn(|i| bytes[offset + i])
}
