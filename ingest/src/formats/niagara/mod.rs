//! Niagara point caches from SideFX Labs: `.hjson` and its binary twin `.hbjson`.
//!
//! Both hold the same tree, so one reader walks it through [`Syntax`]. `.hcsv` is a text table.

mod binary;
mod header;
mod json;
mod scanner;

use binary::Binary;
use header::Header;
use json::Json;

use super::Input;
use crate::bytes::Bytes;
use crate::import::Sink;
use crate::numbers::Storage;
use crate::{Error, Result};

/// Rows are handed over once they hold about this many bytes.
const BATCH_BYTES: usize = 1 << 20;

/// How one of the twins spells the tree.
trait Syntax {
    /// Takes `{` or `[`.
    fn open(&mut self, bracket: u8) -> Result<()>;
    /// Whether another item follows. If none does, it takes the closing `bracket`.
    fn has_more(&mut self, bracket: u8) -> Result<bool>;
    fn string(&mut self) -> Result<String>;
    fn key(&mut self) -> Result<String>;
    /// Binary numbers carry no type, so the caller must know it.
    fn number(&mut self, storage: Storage) -> Result<f64>;
    /// The list of attribute sizes, of which the header has announced `count`.
    fn sizes(&mut self, count: usize) -> Result<Vec<usize>>;
    /// One item of the list of types.
    fn type_letters(&mut self) -> Result<String>;
    /// Appends a row as a little-endian record.
    fn row(&mut self, types: &[Storage], record_size: usize, out: &mut Bytes) -> Result<()>;
    /// Passes over the value of a key that the reader has no use for.
    fn skip(&mut self, key: &str) -> Result<()>;
    fn offset(&self) -> u64;
    /// Gives `error` the current place.
    fn locate(&self, error: Error) -> Error;

    fn count(&mut self, storage: Storage) -> Result<u64> {
        let value = self.number(storage)?;
        let is_count = value as u64 as f64 == value;
        is_count
            .then_some(value as u64)
            .ok_or_else(|| Error::malformed(format!("{value} is not a count")))
    }
}

pub(super) fn recognises(head: &[u8]) -> bool {
    binary::recognises(head) || json::recognises(head)
}

pub(super) fn read(input: &Input, sink: &mut Sink) -> Result<()> {
    match binary::recognises(input.head()) {
        true => read_as(|| Binary::new(input), input.len(), sink),
        false => read_as(|| Json::new(input), input.len(), sink),
    }
}

/// The header gets a pass of its own, because JSON may put it last.
fn read_as<S: Syntax>(start: impl Fn() -> S, len: u64, sink: &mut Sink) -> Result<()> {
    let mut syntax = start();
    let header = find_header(&mut syntax).map_err(|error| syntax.locate(error))?;
    let mut reader = FrameReader {
        syntax: start(),
        header,
        sink,
        len,
        rows: Bytes::default(),
        frames: 0,
        samples: 0,
        time: f64::MIN,
    };
    reader.read_tree().map_err(|error| reader.syntax.locate(error))
}

fn find_header(syntax: &mut impl Syntax) -> Result<Header> {
    syntax.open(b'{')?;
    while syntax.has_more(b'}')? {
        match syntax.key()?.as_str() {
            "header" => return Header::read(syntax),
            key => syntax.skip(key)?,
        }
    }
    Err(Error::malformed("the cache has no `header`"))
}

struct FrameReader<'a, 'b, S> {
    syntax: S,
    header: Header,
    sink: &'a mut Sink<'b>,
    len: u64,
    /// Records that have not been pushed yet.
    rows: Bytes,
    frames: u64,
    samples: u64,
    /// Of the last frame.
    time: f64,
}

impl<S: Syntax> FrameReader<'_, '_, S> {
    fn read_tree(&mut self) -> Result<()> {
        self.syntax.open(b'{')?;
        while self.syntax.has_more(b'}')? {
            match self.syntax.key()?.as_str() {
                "header" => drop(Header::read(&mut self.syntax)?),
                "cache_data" => self.read_cache_data()?,
                key => self.syntax.skip(key)?,
            }
        }
        self.push_rows()?;
        check_count("the header", "frames", self.header.frames, self.frames)?;
        check_count("the header", "samples", self.header.samples, self.samples)?;
        // Each of the header's points needs at least one sample.
        let points = self.header.points.filter(|&points| points > self.samples);
        check_count("the header", "points", points, self.samples)
    }

    fn read_cache_data(&mut self) -> Result<()> {
        self.syntax.open(b'{')?;
        while self.syntax.has_more(b'}')? {
            let key = self.syntax.key()?;
            if key != "frames" {
                self.syntax.skip(&key)?;
                continue;
            }
            self.syntax.open(b'[')?;
            while self.syntax.has_more(b']')? {
                self.read_frame()?;
            }
        }
        Ok(())
    }

    fn read_frame(&mut self) -> Result<()> {
        let (mut time, mut declared, before) = (None, None, self.samples);
        self.frames += 1;
        self.syntax.open(b'{')?;
        while self.syntax.has_more(b'}')? {
            match self.syntax.key()?.as_str() {
                "number" => drop(self.syntax.number(Storage::U32)?),
                "time" => time = Some(self.syntax.number(Storage::F32)?),
                "num_points" => declared = Some(self.syntax.count(Storage::U32)?),
                "frame_data" => self.read_rows()?,
                key => self.syntax.skip(key)?,
            }
        }
        let (frame, points) = (format!("frame {}", self.frames), self.samples - before);
        check_count(&frame, "points", declared, points)?;
        self.time = match time.filter(|time| time.is_finite()) {
            Some(time) if time >= self.time => time,
            Some(time) => {
                return Err(Error::malformed(format!(
                    "{frame} is at {time} s, earlier than the one before it"
                )));
            }
            None => return Err(Error::malformed(format!("{frame} has no finite `time`"))),
        };
        self.sink.add_frame(self.time, points as usize);
        Ok(())
    }

    fn read_rows(&mut self) -> Result<()> {
        self.syntax.open(b'[')?;
        while self.syntax.has_more(b']')? {
            self.syntax.row(&self.header.types, self.header.record_size, &mut self.rows)?;
            self.samples += 1;
            if self.rows.len() >= BATCH_BYTES {
                self.push_rows()?;
            }
        }
        Ok(())
    }

    fn push_rows(&mut self) -> Result<()> {
        self.sink.report_progress(self.syntax.offset(), self.len);
        self.sink.push(&self.header.batch(&std::mem::take(&mut self.rows)))
    }
}

fn check_count(whose: &str, what: &str, declared: Option<u64>, found: u64) -> Result<()> {
    match declared.filter(|&declared| declared != found) {
        Some(declared) => Err(Error::truncated(format!(
            "{whose} declares {declared} {what}, but the file holds {found}"
        ))),
        None => Ok(()),
    }
}
