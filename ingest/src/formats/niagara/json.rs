//! `.hjson`: JSON as Python writes it, with `NaN` and `Infinity`, read without building a tree.

use super::Syntax;
use super::header::list;
use super::scanner::{MAX_TOKEN, Scanner, too_long, unexpected};
use crate::bytes::Bytes;
use crate::error::quote;
use crate::formats::Input;
use crate::numbers::Storage;
use crate::{Error, Result};

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
const MAX_DEPTH: usize = 64;

pub(super) fn recognises(head: &[u8]) -> bool {
    let text = head.strip_prefix(BYTE_ORDER_MARK).unwrap_or(head).trim_ascii_start();
    let has = |key: &str| text.windows(key.len()).any(|window| window == key.as_bytes());
    let has_header = has("\"header\"") && (has("\"num_samples\"") || has("\"attrib_name\""));
    text.starts_with(b"{") && (has_header || has("\"cache_data\""))
}

pub(super) struct Json<'a> {
    scanner: Scanner<'a>,
    line: u64,
    word: String,
}

impl<'a> Json<'a> {
    pub(super) fn new(input: &'a Input) -> Self {
        let start =
            if input.head().starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        Self { scanner: Scanner::new(input, start as u64), line: 1, word: String::new() }
    }

    /// The next byte that means something. Brackets and keys give the structure without commas.
    fn peek(&mut self) -> Result<u8> {
        loop {
            match self.scanner.peek()? {
                b'\n' => self.line += 1,
                b' ' | b'\t' | b'\r' | b',' => {}
                byte => return Ok(byte),
            }
            self.scanner.byte()?;
        }
    }

    /// Reads a number or a bare word into `self.word`.
    fn read_word(&mut self) -> Result<()> {
        let first = self.peek()?;
        self.word.clear();
        while matches!(self.scanner.peek()?, b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'+' | b'-' | b'.')
        {
            self.word.push(self.scanner.byte()?.into());
            if self.word.len() > MAX_TOKEN {
                return Err(too_long());
            }
        }
        if self.word.is_empty() { Err(unexpected(first, "a number")) } else { Ok(()) }
    }

    fn word_as_float(&self) -> Result<f64> {
        match self.word.as_str() {
            "true" => Ok(1.0),
            "false" => Ok(0.0),
            "null" => Ok(f64::NAN),
            word => word
                .parse()
                .map_err(|_| Error::malformed(format!("{} is not a number", quote(word)))),
        }
    }

    fn write_number(&mut self, storage: Storage, out: &mut Bytes) -> Result<()> {
        self.read_word()?;
        let value = self.word_as_float()?;
        if storage.is_float() {
            storage.write_float(value, out);
            return Ok(());
        }
        // Parsed again, because a float would round 64-bit integers.
        let integer = self.word.parse().unwrap_or(value as i128);
        if value.fract() != 0.0 || !storage.holds_integer(integer) {
            let cause = format!(
                "{} does not fit the integer type that the header gives it",
                quote(&self.word)
            );
            return Err(Error::malformed(cause));
        }
        storage.write_integer(integer, out);
        Ok(())
    }

    /// Visits a string's bytes as they are written, with both quotes.
    fn scan_string(&mut self, mut visit: impl FnMut(u8) -> Result<()>) -> Result<()> {
        self.open(b'"')?;
        visit(b'"')?;
        loop {
            let byte = self.scanner.byte()?;
            visit(byte)?;
            match byte {
                b'"' => return Ok(()),
                b'\\' => visit(self.scanner.byte()?)?,
                _ => {}
            }
        }
    }
}

fn too_deep() -> Error {
    Error::malformed(format!("brackets are nested more than {MAX_DEPTH} deep"))
}

impl Syntax for Json<'_> {
    fn open(&mut self, bracket: u8) -> Result<()> {
        self.peek()?;
        self.scanner.expect(bracket)
    }

    fn has_more(&mut self, bracket: u8) -> Result<bool> {
        self.peek()?;
        Ok(!self.scanner.take_if(bracket)?)
    }

    fn string(&mut self) -> Result<String> {
        let mut text = Vec::new();
        self.scan_string(|byte| {
            text.push(byte);
            if text.len() > MAX_TOKEN { Err(too_long()) } else { Ok(()) }
        })?;
        serde_json::from_slice(&text).map_err(|_| Error::malformed("a string is not valid JSON"))
    }

    fn key(&mut self) -> Result<String> {
        let key = self.string()?;
        self.open(b':').map(|()| key)
    }

    fn number(&mut self, _: Storage) -> Result<f64> {
        self.read_word()?;
        self.word_as_float()
    }

    fn sizes(&mut self, _: usize) -> Result<Vec<usize>> {
        list(self, |json| Ok(json.count(Storage::U8)? as usize))
    }

    fn type_letters(&mut self) -> Result<String> {
        self.string()
    }

    /// Brackets within a row, around one attribute's numbers, make no difference.
    fn row(&mut self, types: &[Storage], _: usize, out: &mut Bytes) -> Result<()> {
        let wrong_length = |how: &str| {
            Error::malformed(format!("a row has {how} than the header's {} numbers", types.len()))
        };
        let (mut rest, mut depth) = (types.iter(), 1);
        self.open(b'[')?;
        while depth > 0 {
            if !self.has_more(b']')? {
                depth -= 1;
            } else if !self.scanner.take_if(b'[')? {
                self.write_number(*rest.next().ok_or_else(|| wrong_length("more"))?, out)?;
            } else if depth == MAX_DEPTH {
                return Err(too_deep());
            } else {
                depth += 1;
            }
        }
        if rest.next().is_some() { Err(wrong_length("fewer")) } else { Ok(()) }
    }

    fn skip(&mut self, _: &str) -> Result<()> {
        let mut depth = 0;
        loop {
            match self.peek()? {
                b'"' => self.scan_string(|_| Ok(()))?,
                b'[' | b'{' if depth == MAX_DEPTH => return Err(too_deep()),
                b'[' | b'{' => depth += self.scanner.byte().map(|_| 1)?,
                b']' | b'}' if depth > 0 => depth -= self.scanner.byte().map(|_| 1)?,
                b':' if depth > 0 => self.scanner.expect(b':')?,
                _ => self.read_word()?,
            }
            if depth == 0 {
                return Ok(());
            }
        }
    }

    fn offset(&self) -> u64 {
        self.scanner.offset
    }

    /// A line number is no help in a file of one line.
    fn locate(&self, error: Error) -> Error {
        if self.line > 1 { error.at_line(self.line) } else { error.at_byte(self.scanner.offset) }
    }
}
