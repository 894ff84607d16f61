//! Takes numbers and strings from a file's bytes.

use crate::bytes::array_at;
use crate::{Error, Result};

pub(super) struct Cursor<'a> {
    pub bytes: &'a [u8],
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn take(&mut self, len: usize) -> Result<&'a [u8]> {
        let taken =
            self.bytes.get(self.at..).and_then(|rest| rest.get(..len)).ok_or_else(|| {
                let cause =
                    format!("{len} more bytes are needed, but the file has {}", self.bytes.len());
                Error::truncated(cause).at_byte(self.at as u64)
            })?;
        self.at += len;
        Ok(taken)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(array_at(self.take(N)?, 0))
    }

    pub fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn i64(&mut self) -> Result<i64> {
        self.array().map(i64::from_le_bytes)
    }

    pub fn vector(&mut self) -> Result<[f64; 3]> {
        let bytes = self.take(24)?;
        Ok([0, 8, 16].map(|at| f64::from_le_bytes(array_at(bytes, at))))
    }

    pub fn string(&mut self) -> Result<&'a [u8]> {
        let len = self.u32()?;
        self.take(len as usize)
    }

    /// Reads all metadata, and returns the value called `class`.
    pub fn metadata(&mut self) -> Result<&'a [u8]> {
        let mut class = &[][..];
        for _ in 0..self.u32()? {
            let (name, _type, value) = (self.string()?, self.string()?, self.string()?);
            if name == b"class" {
                class = value;
            }
        }
        Ok(class)
    }

    pub fn damaged(&self, cause: impl Into<String>) -> Error {
        Error::malformed(cause).at_byte(self.at as u64)
    }
}
