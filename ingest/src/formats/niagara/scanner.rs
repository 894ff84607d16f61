//! A cache's bytes, one after another.

use std::io::{BufRead, ErrorKind};

use crate::error::quote;
use crate::formats::Input;
use crate::{Error, Result};

/// Longer than any key, name or number.
pub(super) const MAX_TOKEN: usize = 4096;

pub(super) struct Scanner<'a> {
    stream: Box<dyn BufRead + 'a>,
    pub offset: u64,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(input: &'a Input, offset: u64) -> Self {
        Self { stream: Box::new(input.stream(offset)), offset }
    }

    /// A cache ends with a bracket, so to look past the end is always an error.
    pub(super) fn peek(&mut self) -> Result<u8> {
        self.stream.fill_buf().map_err(Error::reading)?.first().copied().ok_or_else(cut_short)
    }

    pub(super) fn byte(&mut self) -> Result<u8> {
        let byte = self.peek()?;
        self.stream.consume(1);
        self.offset += 1;
        Ok(byte)
    }

    /// Takes `byte` if it is next.
    pub(super) fn take_if(&mut self, byte: u8) -> Result<bool> {
        if self.peek()? == byte { self.byte().map(|_| true) } else { Ok(false) }
    }

    pub(super) fn expect(&mut self, byte: u8) -> Result<()> {
        if self.take_if(byte)? { Ok(()) } else { Err(unexpected(self.peek()?, &show(byte))) }
    }

    pub(super) fn fill(&mut self, bytes: &mut [u8]) -> Result<()> {
        self.stream.read_exact(bytes).map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => cut_short(),
            _ => Error::reading(error),
        })?;
        self.offset += bytes.len() as u64;
        Ok(())
    }
}

fn cut_short() -> Error {
    Error::truncated("the file ends before the cache does")
}

fn show(byte: u8) -> String {
    quote(&byte.escape_ascii().to_string())
}

pub(super) fn unexpected(found: u8, wanted: &str) -> Error {
    Error::malformed(format!("there is {} where {wanted} should be", show(found)))
}

pub(super) fn too_long() -> Error {
    Error::malformed(format!("a name or a number is longer than {MAX_TOKEN} bytes"))
}
