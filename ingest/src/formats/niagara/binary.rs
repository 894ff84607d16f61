//! `.hbjson`: bare brackets, strings with a length, and little-endian numbers without a type tag.

use super::Syntax;
use super::scanner::{MAX_TOKEN, Scanner, too_long, unexpected};
use crate::bytes::Bytes;
use crate::error::quote;
use crate::formats::Input;
use crate::numbers::Storage;
use crate::{Error, Result};

pub(super) fn recognises(head: &[u8]) -> bool {
    let starts: [&[u8]; 3] = [b"{B\x06header", b"{H\x06\0header", b"{L\x06\0\0\0header"];
    starts.iter().any(|start| head.starts_with(start))
}

pub(super) struct Binary<'a> {
    scanner: Scanner<'a>,
    record: Vec<u8>,
}

impl<'a> Binary<'a> {
    pub(super) fn new(input: &'a Input) -> Self {
        Self { scanner: Scanner::new(input, 0), record: Vec::new() }
    }
}

impl Syntax for Binary<'_> {
    fn open(&mut self, bracket: u8) -> Result<()> {
        self.scanner.expect(bracket)
    }

    fn has_more(&mut self, bracket: u8) -> Result<bool> {
        Ok(!self.scanner.take_if(bracket)?)
    }

    fn string(&mut self) -> Result<String> {
        let length = match self.scanner.byte()? {
            b'B' => self.count(Storage::U8)?,
            b'H' => self.count(Storage::U16)?,
            b'L' => self.count(Storage::U32)?,
            other => return Err(unexpected(other, "a string")),
        };
        if length > MAX_TOKEN as u64 {
            return Err(too_long());
        }
        let mut bytes = vec![0; length as usize];
        self.scanner.fill(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn key(&mut self) -> Result<String> {
        self.string()
    }

    fn number(&mut self, storage: Storage) -> Result<f64> {
        let mut bytes = Bytes::zeroed(storage.size());
        self.scanner.fill(&mut bytes)?;
        Ok(storage.to_f64(&bytes)[0])
    }

    /// By count, because a size can be the same byte as `]`.
    fn sizes(&mut self, count: usize) -> Result<Vec<usize>> {
        self.open(b'[')?;
        let sizes =
            (0..count).map(|_| self.scanner.byte().map(usize::from)).collect::<Result<_>>()?;
        self.scanner.expect(b']').map(|()| sizes)
    }

    fn type_letters(&mut self) -> Result<String> {
        Ok(char::from(self.scanner.byte()?).into())
    }

    fn row(&mut self, _: &[Storage], record_size: usize, out: &mut Bytes) -> Result<()> {
        self.open(b'[')?;
        self.record.resize(record_size, 0);
        self.scanner.fill(&mut self.record)?;
        out.extend(&self.record);
        self.scanner.expect(b']')
    }

    /// Only a string says how long it is.
    fn skip(&mut self, key: &str) -> Result<()> {
        match self.scanner.peek()? {
            b'B' | b'H' | b'L' => self.string().map(drop),
            _ => Err(Error::malformed(format!(
                "{} is not a key of a Niagara cache here",
                quote(key)
            ))),
        }
    }

    fn offset(&self) -> u64 {
        self.scanner.offset
    }

    fn locate(&self, error: Error) -> Error {
        error.at_byte(self.scanner.offset)
    }
}
