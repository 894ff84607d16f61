//! Small tables of presets, as spreadsheets save them and as people write them in JSON.
//!
//! Every cell keeps its place, so that a reader can show its own faults in the file.

pub(crate) mod cells;
pub(crate) mod charset;
mod csv;
mod json;
pub(crate) mod number;
mod values;

use std::ops::Range;

/// Titled columns of cells.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Sheet {
    /// One for each column. A title may be empty.
    pub titles: Vec<Cell>,
    /// Each has a cell for every title.
    pub rows: Vec<Vec<Cell>>,
}

/// One value.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Cell {
    /// Without quotes and padding.
    pub text: String,
    /// Its bytes in the parsed text.
    pub place: Range<usize>,
    /// One for a number, more for a vector or a colour, and none for anything else.
    pub numbers: Vec<f64>,
}

/// Why a text is not a table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fault {
    /// Bytes of the parsed text.
    pub place: Range<usize>,
    /// What is wrong.
    pub cause: String,
    /// What to do about it.
    pub remedy: &'static str,
}

impl Sheet {
    /// A file's text in any usual character set, or `None` if it is not text.
    pub fn decode(bytes: &[u8]) -> Option<String> {
        charset::decode(bytes)
    }

    /// Reads JSON, or CSV with any usual delimiter and decimal mark, from [`Self::decode`].
    pub fn parse(text: &str) -> Result<Self, Fault> {
        let mut start = text.trim_start();
        while let Some((_, rest)) = start.strip_prefix("//").and_then(|it| it.split_once('\n')) {
            start = rest.trim_start();
        }
        let is_list = |rest: &str| rest.trim_start().starts_with(['{', '[', ']']);
        match start.starts_with('{') || start.strip_prefix('[').is_some_and(is_list) {
            true => json::parse(text),
            false => csv::parse(text),
        }
    }
}

impl Cell {
    fn new(text: &str, place: Range<usize>) -> Self {
        Self { text: text.trim().to_owned(), place, numbers: Vec::new() }
    }

    /// What `true`, `no` and their like stand for.
    pub fn flag(&self) -> Option<bool> {
        let is_any = |words: [&str; 2]| words.iter().any(|it| self.text.eq_ignore_ascii_case(it));
        let is_set = is_any(["true", "yes"]);
        (is_set || is_any(["false", "no"])).then_some(is_set)
    }

    fn fault(&self, cause: impl Into<String>, remedy: &'static str) -> Fault {
        Fault { place: self.place.clone(), cause: cause.into(), remedy }
    }
}
