//! Lines of text, whatever the character set and the line ending.

use std::io::{BufRead, BufReader};

use crate::formats::Input;
use crate::formats::input::Stream;
use crate::sheet::charset::{Charset, from_windows};
use crate::{Error, Result};

pub(super) const MAX_LINE: usize = 1 << 20;

pub(super) struct Lines<'a> {
    stream: BufReader<Stream<'a>>,
    charset: Charset,
    bytes: Vec<u8>,
    after_return: bool,
    /// Of the last line read, counted from one.
    pub number: u64,
    pub offset: u64,
}

impl<'a> Lines<'a> {
    pub(super) fn new(input: &'a Input) -> Self {
        let charset = Charset::detect(input.head()).unwrap_or(Charset::Bytes);
        let stream = input.stream(0);
        Self { stream, charset, bytes: Vec::new(), after_return: false, number: 0, offset: 0 }
    }

    /// Appends the next line to `text`, without its ending. False at the end of the file.
    pub(super) fn read(&mut self, text: &mut String) -> Result<bool> {
        loop {
            let ending = self.read_to_ending().map_err(|error| error.at_line(self.number + 1))?;
            let was_after_return = std::mem::replace(&mut self.after_return, ending == Some(b'\r'));
            match (self.bytes.is_empty(), ending) {
                (true, None) => return Ok(false),
                (true, Some(b'\n')) if was_after_return => {}
                _ => break,
            }
        }
        self.number += 1;
        // A byte order mark can be on any line of joined files, and DOS ends files with 0x1a.
        let mut append = |line: &str| text.push_str(line.trim_matches(['\u{feff}', '\x1a']));
        match (self.charset, str::from_utf8(&self.bytes)) {
            (Charset::Bytes, Ok(line)) => append(line),
            (Charset::Bytes, Err(_)) => {
                append(&self.bytes.iter().map(from_windows).collect::<String>())
            }
            (Charset::Utf16 { .. }, _) => {
                let units = self.bytes.as_chunks().0.iter().map(|&unit| u16::from_le_bytes(unit));
                append(&String::from_utf16_lossy(&units.collect::<Vec<_>>()));
            }
        }
        Ok(true)
    }

    /// Fills `bytes` (UTF-16 as little-endian) and returns the CR or LF that ended them.
    fn read_to_ending(&mut self) -> Result<Option<u8>> {
        self.bytes.clear();
        loop {
            if self.bytes.len() > MAX_LINE {
                return Err(Error::new(
                    "the line is longer than 1 MiB",
                    "Put each point on its own line",
                ));
            }
            let buffer = self.stream.fill_buf().map_err(Error::reading)?;
            if buffer.is_empty() {
                return Ok(None);
            }
            let is_ending = |byte: u8| byte == b'\n' || byte == b'\r';
            let (used, ending) = match self.charset {
                Charset::Bytes => {
                    let end = buffer.iter().position(|&byte| is_ending(byte));
                    self.bytes.extend(&buffer[..end.unwrap_or(buffer.len())]);
                    (end.map_or(buffer.len(), |end| end + 1), end.map(|end| buffer[end]))
                }
                Charset::Utf16 { is_big_endian } => {
                    let byte = buffer[0];
                    (1, self.push_utf16_byte(byte, is_big_endian))
                }
            };
            self.stream.consume(used);
            self.offset += used as u64;
            if ending.is_some() {
                return Ok(ending);
            }
        }
    }

    fn push_utf16_byte(&mut self, byte: u8, is_big_endian: bool) -> Option<u8> {
        self.bytes.push(byte);
        let (units, []) = self.bytes.as_chunks_mut::<2>() else { return None };
        let unit = units.last_mut()?;
        if is_big_endian {
            unit.reverse();
        }
        let [ending @ (b'\n' | b'\r'), 0] = *unit else { return None };
        self.bytes.truncate(self.bytes.len() - 2);
        Some(ending)
    }
}
