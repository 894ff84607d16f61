//! The data rows of a table, without its blank lines, comments and repeated headers.

use super::dialect::{Dialect, is_comment};
use super::lines::{Lines, MAX_LINE};
use crate::formats::Input;
use crate::sheet::cells::Cells;
use crate::{Error, Result};

pub(super) struct Rows<'a> {
    pub dialect: &'a Dialect,
    /// The current row.
    pub cells: Cells,
    /// Where the current row starts.
    pub line: u64,
    /// The lines skipped so far as comments.
    pub comments: u64,
    lines: Lines<'a>,
    text: String,
    count: u64,
    /// The sum of the count lines so far.
    promised: u64,
}

impl<'a> Rows<'a> {
    pub(super) fn new(input: &'a Input, dialect: &'a Dialect) -> Result<Self> {
        let mut lines = Lines::new(input);
        while lines.number < dialect.skipped_lines && lines.read(&mut String::new())? {}
        let (cells, text) = (Cells::default(), String::new());
        Ok(Self { dialect, cells, line: 0, comments: 0, lines, text, count: 0, promised: 0 })
    }

    pub(super) fn offset(&self) -> u64 {
        self.lines.offset
    }

    /// Moves to the next row. False after the last.
    pub(super) fn advance(&mut self) -> Result<bool> {
        while self.read_cells()? {
            let filled = self.cells.filled_len();
            if filled == 0 || self.is_header() {
                continue;
            }
            if self.dialect.has_count_lines
                && filled == 1
                && let Ok(count) = self.cells.get(0).parse()
            {
                self.promised = self.promised.saturating_add(count);
                continue;
            }
            self.check_width(filled).map_err(|error| error.at_line(self.line))?;
            self.count += 1;
            return Ok(true);
        }
        if self.count < self.promised {
            let Self { count, promised, .. } = self;
            let cause = format!("the file declares {promised} points, but holds {count}");
            return Err(Error::truncated(cause).at_line(self.lines.number));
        }
        Ok(false)
    }

    fn read_cells(&mut self) -> Result<bool> {
        loop {
            self.text.clear();
            if !self.lines.read(&mut self.text)? {
                return Ok(false);
            }
            self.line = self.lines.number;
            if is_comment(&self.text) {
                self.comments += 1;
                continue;
            }
            let is_whole = self.cells.split(&self.text, self.dialect.delimiter);
            return if is_whole { Ok(true) } else { self.read_rest_of_quotes().map(|()| true) };
        }
    }

    fn read_rest_of_quotes(&mut self) -> Result<()> {
        loop {
            let before = self.text.len();
            self.text.push('\n');
            if !self.lines.read(&mut self.text)? || self.text.len() > MAX_LINE {
                let cause = "a quotation mark is never closed";
                return Err(Error::new(cause, "Close it, or remove it").at_line(self.line));
            }
            let may_close = self.text[before..].matches('"').count() % 2 == 1;
            if may_close && self.cells.split(&self.text, self.dialect.delimiter) {
                return Ok(());
            }
        }
    }

    /// Files that were joined end to end have one in the middle.
    fn is_header(&self) -> bool {
        let titles = self.dialect.titles.as_ref();
        titles.is_some_and(|titles| {
            titles.iter().enumerate().all(|(i, title)| title == self.cells.get(i))
        })
    }

    fn check_width(&self, filled: usize) -> Result<()> {
        let width = self.dialect.width;
        let (found, remedy) = if self.cells.len() < width {
            (self.cells.len(), "Complete the row or remove it, and check that the file is whole")
        } else if filled <= width {
            return Ok(());
        } else if self.dialect.delimiter == ',' {
            (filled, "Name every column; if numbers have decimal commas, separate cells with `;`")
        } else {
            (filled, "Name every column, and quote cells that hold the delimiter")
        };
        Err(Error::new(format!("the table has {width} columns, but this row has {found}"), remedy))
    }
}
