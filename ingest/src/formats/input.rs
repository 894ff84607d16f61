//! An input file, read in pieces.
//!
//! It is not mapped: a program that exports over it mid-read would then crash us, and a large scan
//! would count as our memory.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::{Error, Result};

pub(super) const HEAD_SIZE: u64 = 4096;

pub(crate) struct Input {
    file: Mutex<File>,
    len: u64,
    /// The size of the container that these bytes were unpacked from.
    packed_len: Option<u64>,
    head: Vec<u8>,
    path: PathBuf,
    /// Whether the path leads to it, and so to the files beside it.
    is_on_disk: bool,
}

impl Input {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        // Asked before opening, which would wait for ever on a pipe.
        if !fs::metadata(path).map_err(Error::reading)?.is_file() {
            return Err(Error::new("is a folder, a pipe or a device", "Give the name of a file"));
        }
        let file = File::open(path).map_err(Error::reading)?;
        let len = file.metadata().map_err(Error::reading)?.len();
        if len == 0 {
            return Err(Error::new(
                "the file is empty (0 bytes)",
                "Check that its export finished, or export it again",
            ));
        }
        Self::over(file, len, None, path)
    }

    /// Bytes that go by the name `path`.
    pub(crate) fn of_bytes(path: &Path, bytes: &[u8]) -> Result<Self> {
        let file = tempfile::tempfile().and_then(|mut file| file.write_all(bytes).map(|()| file));
        let input = Self::over(file.map_err(Error::writing)?, bytes.len() as u64, None, path)?;
        Ok(Self { is_on_disk: false, ..input })
    }

    /// The contents of this container, which have been unpacked into `file`.
    pub(crate) fn with_contents(&self, file: File, len: u64) -> Result<Self> {
        let input = Self::over(file, len, Some(self.stored_len()), &self.path)?;
        Ok(Self { is_on_disk: self.is_on_disk, ..input })
    }

    fn over(file: File, len: u64, packed_len: Option<u64>, path: &Path) -> Result<Self> {
        let (file, path) = (Mutex::new(file), path.to_owned());
        let mut input = Self { file, len, packed_len, head: Vec::new(), path, is_on_disk: true };
        input.head = input.read_at(0, len.min(HEAD_SIZE), "its start")?;
        Ok(input)
    }

    /// The size on disk, which is less than [`Self::len`] if the file is compressed.
    pub(crate) fn stored_len(&self) -> u64 {
        self.packed_len.unwrap_or(self.len)
    }

    /// Says so, if the place of `error` cannot be found in the file on disk.
    pub(crate) fn explain(&self, error: Error) -> Error {
        if self.packed_len.is_some() { error.in_unpacked_data() } else { error }
    }

    /// For formats that keep data in files beside this one.
    pub(crate) fn beside(&self, name: &str) -> Option<PathBuf> {
        Some(self.path.with_file_name("").join(name)).filter(|it| self.is_on_disk && it.exists())
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn len(&self) -> u64 {
        self.len
    }

    /// The first few kilobytes.
    pub(crate) fn head(&self) -> &[u8] {
        &self.head
    }

    /// Reads `what`. Nothing is allocated unless the file really has that many bytes.
    pub(crate) fn read_at(&self, offset: u64, len: u64, what: &str) -> Result<Vec<u8>> {
        let too_short = || {
            let cause = format!("the file ends inside {what}");
            Error::truncated(cause).at_byte(self.len)
        };
        if offset.saturating_add(len) > self.len {
            return Err(too_short());
        }
        let mut bytes = Vec::with_capacity(len as usize);
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(offset))
            .and_then(|_| (&mut *file).take(len).read_to_end(&mut bytes))
            .map_err(|error| Error::reading(error).at_byte(offset))?;
        if bytes.len() as u64 == len { Ok(bytes) } else { Err(too_short()) }
    }

    /// Reads from `offset` to the end.
    pub(crate) fn stream(&self, offset: u64) -> BufReader<Stream<'_>> {
        BufReader::with_capacity(1 << 16, Stream { input: self, offset })
    }
}

pub(crate) struct Stream<'a> {
    input: &'a Input,
    offset: u64,
}

impl Stream<'_> {
    /// Of the next byte to be read.
    pub(crate) fn offset(&self) -> u64 {
        self.offset
    }
}

impl Read for Stream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.input.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.offset))?;
        let count = file.read(buffer)?;
        self.offset += count as u64;
        Ok(count)
    }
}
