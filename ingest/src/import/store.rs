//! Where a growing column keeps its bytes: in memory, or in a temporary file.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::bytes::{Blob, Bytes, Pages};
use crate::output::folder_of;
use crate::pack::Section;
use crate::{Error, Result};

/// The bytes that a store gathers before it spills, and about the size of the pieces it hands out.
const PIECE_SIZE: usize = 1 << 18;

/// The elements that a pass over a column takes at a time.
pub(super) const STEP: usize = 1 << 14;

/// One nameless file for all the stores of an import, so that a thousand tiles need one handle and
/// a killed import leaves nothing behind.
#[derive(Clone)]
pub(crate) struct Spill(Arc<(Mutex<File>, PathBuf)>);

impl Spill {
    /// The output's disk must have room anyway, whereas the system's temporary folder may be memory.
    pub(super) fn beside(output: &Path) -> Result<Self> {
        let file = tempfile::tempfile_in(folder_of(output))
            .map_err(|error| Error::writing(error).in_file(output))?;
        Ok(Self(Arc::new((Mutex::new(file), output.to_owned()))))
    }

    fn file(&self) -> MutexGuard<'_, File> {
        self.0.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self, bytes: &[u8]) -> Result<Piece> {
        let mut file = self.file();
        let offset = file.seek(SeekFrom::End(0)).map_err(|error| self.failure(error))?;
        file.write_all(bytes).map_err(|error| self.failure(error))?;
        Ok(Piece { offset, len: bytes.len() })
    }

    fn read(&self, piece: Piece) -> io::Result<Bytes> {
        let mut bytes = Bytes::zeroed(piece.len);
        let mut file = self.file();
        file.seek(SeekFrom::Start(piece.offset))?;
        file.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    fn failure(&self, error: io::Error) -> Error {
        Error::writing(error).in_file(&self.0.1)
    }
}

#[derive(Clone, Copy)]
struct Piece {
    offset: u64,
    len: usize,
}

/// Bytes that are appended, then read from start to end.
pub(crate) struct Store {
    spill: Option<Spill>,
    spilled: Vec<Piece>,
    /// What follows the spilled pieces: everything, if there is no spill file.
    tail: Bytes,
    /// Stands in for `tail` for as long as a reservation holds.
    reserved: Option<Pages>,
    len: u64,
}

impl Store {
    pub(super) fn new(spill: Option<&Spill>) -> Self {
        Self {
            spill: spill.cloned(),
            spilled: Vec::new(),
            tail: Bytes::default(),
            reserved: None,
            len: 0,
        }
    }

    /// Makes room in an empty store in memory. `len` must be proven, never a header's claim.
    pub(super) fn reserve(&mut self, len: usize) {
        if self.len == 0 && self.spill.is_none() {
            self.reserved = Pages::with_capacity(len);
        }
    }

    fn in_memory(&self) -> &[u8] {
        self.reserved.as_deref().unwrap_or(&self.tail)
    }

    pub(super) fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.len += bytes.len() as u64;
        if self.reserved.as_mut().is_some_and(|pages| pages.try_extend(bytes)) {
            return Ok(());
        }
        if let Some(outgrown) = self.reserved.take() {
            self.tail.extend(&outgrown);
        }
        self.tail.extend(bytes);
        if self.tail.len() >= PIECE_SIZE { self.flush() } else { Ok(()) }
    }

    /// Appends a store of the same import, without copying what it has spilled.
    pub(super) fn append_store(&mut self, other: Self) -> Result<()> {
        if self.len == 0 {
            *self = other;
            return Ok(());
        }
        self.flush()?;
        self.len += other.len - other.in_memory().len() as u64;
        self.spilled.extend(&other.spilled);
        self.append(other.in_memory())
    }

    /// Gives up the store's memory, if it has a spill file.
    pub(super) fn flush(&mut self) -> Result<()> {
        if let Some(spill) = self.spill.as_ref().filter(|_| !self.tail.is_empty()) {
            self.spilled.push(spill.write(&std::mem::take(&mut self.tail))?);
        }
        Ok(())
    }

    /// Visits the bytes in aligned pieces. If every append held whole `unit`s, so does every piece.
    pub(super) fn read(
        &self,
        unit: usize,
        mut visit: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        if let Some(spill) = &self.spill {
            for &piece in &self.spilled {
                visit(&spill.read(piece).map_err(|error| spill.failure(error))?)?;
            }
        }
        self.in_memory().chunks(PIECE_SIZE.next_multiple_of(unit)).try_for_each(visit)
    }

    pub(super) fn cursor(&self) -> Cursor<'_> {
        Cursor {
            store: self,
            pieces: &self.spilled,
            piece: Bytes::default(),
            in_piece: 0,
            in_memory: 0,
        }
    }

    /// For stores without a spill file.
    pub(super) fn into_blob(self) -> Blob {
        assert!(self.spilled.is_empty());
        self.reserved.map_or_else(|| self.tail.into(), Blob::new)
    }
}

/// Reads a store at its caller's pace, so that several can be read side by side.
pub(super) struct Cursor<'a> {
    store: &'a Store,
    /// Those after `piece`.
    pieces: &'a [Piece],
    piece: Bytes,
    in_piece: usize,
    in_memory: usize,
}

impl Cursor<'_> {
    /// The next `len` bytes, which the store must have.
    pub(super) fn take(&mut self, len: usize) -> Result<Bytes> {
        let mut bytes = Bytes::default();
        while bytes.len() < len {
            let (wanted, rest) = (len - bytes.len(), &self.piece[self.in_piece..]);
            if !rest.is_empty() {
                let part = &rest[..wanted.min(rest.len())];
                bytes.extend(part);
                self.in_piece += part.len();
            } else if let Some((spill, &next)) =
                self.store.spill.as_ref().zip(self.pieces.split_off_first())
            {
                self.piece = spill.read(next).map_err(|error| spill.failure(error))?;
                self.in_piece = 0;
            } else {
                bytes.extend(&self.store.in_memory()[self.in_memory..][..wanted]);
                self.in_memory += wanted;
            }
        }
        Ok(bytes)
    }
}

impl Section for Store {
    fn byte_count(&self) -> u64 {
        self.len
    }

    fn for_each_piece(&self, visit: &mut dyn FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
        if let Some(spill) = &self.spill {
            self.spilled.iter().try_for_each(|&piece| visit(&spill.read(piece)?))?;
        }
        visit(self.in_memory())
    }
}
