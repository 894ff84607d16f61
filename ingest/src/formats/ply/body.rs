//! The rows after a PLY header, brought into one form whether they are text or binary.

use std::io::{BufRead, BufReader, Read};

use super::header::{Element, Format, Header, Property};
use crate::bytes::Bytes;
use crate::error::{Place, quote};
use crate::formats::Input;
use crate::formats::input::Stream;
use crate::numbers::Storage;
use crate::sheet::number::is_windows_nan;
use crate::{Error, Result};

const BATCH_BYTES: u64 = 1 << 19;
const MAX_LINE: u64 = 16 << 20;

/// Consecutive rows of one element, little-endian.
#[derive(Default)]
pub(super) struct Rows {
    pub count: usize,
    /// The single properties of each row, packed.
    pub records: Bytes,
    /// One for each property, empty unless that is a list.
    pub lists: Vec<List>,
    /// Where each row starts.
    pub places: Vec<Place>,
}

#[derive(Clone, Default)]
pub(super) struct List {
    pub values: Bytes,
    pub ends: Vec<u64>,
}

impl List {
    /// Which of the values belong to a row.
    pub(super) fn range(&self, row: usize) -> std::ops::Range<usize> {
        row.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..self.ends[row] as usize
    }
}

impl Rows {
    pub(super) fn new(element: &Element) -> Self {
        Self { lists: vec![List::default(); element.properties.len()], ..Self::default() }
    }
}

pub(super) struct Body<'a> {
    input: &'a Input,
    stream: BufReader<Stream<'a>>,
    format: Format,
    newline: u8,
    pub offset: u64,
    line: u64,
    scratch: Vec<u8>,
}

impl<'a> Body<'a> {
    pub(super) fn new(input: &'a Input, header: &Header) -> Self {
        let (offset, line) = (header.size, header.lines);
        let stream = input.stream(offset);
        Self {
            input,
            stream,
            format: header.format,
            newline: header.newline,
            offset,
            line,
            scratch: Vec::new(),
        }
    }

    /// Steps over bytes that were read some other way.
    pub(super) fn skip(&mut self, len: u64) {
        self.offset += len;
        self.stream = self.input.stream(self.offset);
    }

    /// Refuses an element whose rows cannot fit in the rest of the file, before any is read.
    pub(super) fn check_room(&self, element: &Element) -> Result<()> {
        let least = |property: &Property| match self.format {
            Format::Ascii => 1,
            _ => property.length.unwrap_or(property.storage).size() as u64,
        };
        let needed = element.count.saturating_mul(element.properties.iter().map(least).sum());
        let left = self.input.len().saturating_sub(self.offset);
        if needed <= left {
            return Ok(());
        }
        let cause = format!(
            "the header declares {} {} rows, which need at least {needed} bytes, but {left} remain",
            element.count,
            quote(&element.name)
        );
        Err(Error::truncated(cause).at_line(element.line))
    }

    /// Reads a batch of rows, given that `done` rows of the element have been read.
    pub(super) fn read_rows(&mut self, element: &Element, done: u64) -> Result<Rows> {
        let mut rows = Rows::new(element);
        let stop = self.offset + BATCH_BYTES;
        while done + (rows.count as u64) < element.count && self.offset < stop {
            let start = Place::Byte(self.offset);
            let (is_whole, place) = match self.format {
                Format::Ascii => (self.read_text_row(element, &mut rows), Place::Line(self.line)),
                _ => (self.read_binary_row(element, &mut rows), start),
            };
            if !is_whole.map_err(|error| error.at(place))? {
                let (name, read) = (quote(&element.name), done + rows.count as u64);
                let cause =
                    format!("the file ends after {read} of its {} {name} rows", element.count);
                return Err(Error::truncated(cause).at(place));
            }
            rows.places.push(place);
            rows.count += 1;
        }
        Ok(rows)
    }

    /// Whether anything but white space follows the last row.
    pub(super) fn has_more(&mut self) -> Result<bool> {
        let mut rest = Vec::new();
        self.stream.by_ref().take(4096).read_to_end(&mut rest).map_err(Error::reading)?;
        Ok(rest.iter().any(|&byte| !byte.is_ascii_whitespace() && !matches!(byte, 0 | 0x1a)))
    }

    /// False if the file ends first.
    fn read_binary_row(&mut self, element: &Element, rows: &mut Rows) -> Result<bool> {
        for (property, list) in element.properties.iter().zip(&mut rows.lists) {
            if !self.read_numbers(property.length.unwrap_or(property.storage), 1)? {
                return Ok(false);
            }
            let Some(length) = property.length else {
                rows.records.extend(&self.scratch);
                continue;
            };
            let count = u64::try_from(length.read_integer(&self.scratch)).map_err(|_| {
                Error::malformed(format!(
                    "the list {} has a negative length",
                    quote(&property.name)
                ))
            })?;
            if !self.read_numbers(property.storage, count)? {
                return Ok(false);
            }
            list.values.extend(&self.scratch);
            list.ends.push(list.ends.last().unwrap_or(&0) + count);
        }
        Ok(true)
    }

    /// Fills `scratch`, or returns false if the file is too short.
    fn read_numbers(&mut self, storage: Storage, count: u64) -> Result<bool> {
        let len = count.saturating_mul(storage.size() as u64);
        if len > self.input.len().saturating_sub(self.offset) {
            return Ok(false);
        }
        self.scratch.resize(len as usize, 0);
        self.stream.read_exact(&mut self.scratch).map_err(Error::reading)?;
        self.offset += len;
        if self.format == Format::BigEndian {
            self.scratch.chunks_exact_mut(storage.size()).for_each(<[u8]>::reverse);
        }
        Ok(true)
    }

    /// False if the file ends first.
    fn read_text_row(&mut self, element: &Element, rows: &mut Rows) -> Result<bool> {
        self.scratch.clear();
        while self.scratch.trim_ascii().is_empty() {
            self.scratch.clear();
            self.line += 1;
            let mut stream = self.stream.by_ref().take(MAX_LINE);
            match stream.read_until(self.newline, &mut self.scratch).map_err(Error::reading)? as u64
            {
                0 => return Ok(false),
                MAX_LINE => return Err(Error::malformed("the line is longer than 16 MiB")),
                len => self.offset += len,
            }
        }
        let line = str::from_utf8(&self.scratch)
            .map_err(|_| Error::malformed("the header says `ascii`, but this row is not text"))?;
        let mut words = line.split_ascii_whitespace();
        let mismatch = |comparison: &str, detail: String| {
            let name = quote(&element.name);
            Error::malformed(format!(
                "this {name} row is {comparison} than the header declares: {detail}"
            ))
        };
        for (property, list) in element.properties.iter().zip(&mut rows.lists) {
            let mut next = || {
                let missing = || format!("it has no value for {}", quote(&property.name));
                words.next().ok_or_else(|| mismatch("shorter", missing()))
            };
            if property.length.is_none() {
                parse_number(next()?, property, &mut rows.records)?;
                continue;
            }
            let length = next()?;
            let count: u64 = length.parse().map_err(|_| {
                let (length, name) = (quote(length), quote(&property.name));
                Error::malformed(format!("{length} is not a length for the list {name}"))
            })?;
            (0..count).try_for_each(|_| parse_number(next()?, property, &mut list.values))?;
            list.ends.push(list.ends.last().unwrap_or(&0) + count);
        }
        match words.next() {
            Some(extra) => Err(mismatch("longer", format!("{} is left over", quote(extra)))),
            None => Ok(true),
        }
    }
}

fn parse_number(word: &str, property: &Property, out: &mut Bytes) -> Result<()> {
    let storage = property.storage;
    let written = match storage {
        Storage::F32 => parse_float(word).map(|value: f32| out.extend(&[value])),
        Storage::F64 => parse_float(word).map(|value: f64| out.extend(&[value])),
        // Some writers print every number as a float.
        _ => (word.parse().ok())
            .or_else(|| word.parse().ok().filter(|v: &f64| v.fract() == 0.0).map(|v| v as i128))
            .filter(|&value| storage.holds_integer(value))
            .map(|value| storage.write_integer(value, out)),
    };
    written.ok_or_else(|| {
        let (word, name, storage) = (quote(word), quote(&property.name), super::type_name(storage));
        Error::malformed(format!("{word} is not a valid {storage} for the property {name}"))
    })
}

fn parse_float<T: std::str::FromStr>(word: &str) -> Option<T> {
    word.parse().ok().or_else(|| "nan".parse().ok().filter(|_| is_windows_nan(word)))
}
