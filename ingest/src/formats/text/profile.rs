//! The first pass: what each column holds, over all rows.

use super::dialect::Dialect;
use super::rows::Rows;
use crate::error::quote;
use crate::numbers::Storage;
use crate::sheet::cells::tuple_parts;
use crate::sheet::number::{DecimalMark, Number, fits_f32};
use crate::{Error, Result};

/// A cell to show in a message, and its line.
pub(super) type Example = Option<(String, u64)>;

#[derive(Clone, Default)]
pub(super) struct ColumnProfile {
    /// Cells that are one number.
    pub singles: u64,
    pub missing: u64,
    /// The fewest and the most numbers in a bracketed cell.
    pub tuple_lengths: Option<(usize, usize)>,
    /// The first cell that is neither.
    pub text: Example,
    /// Whether some cell is not in quotes, or needs them for a comma.
    pub has_bare_cell: bool,
    pub has_floats: bool,
    /// Whether some cell is digits with a zero in front, as `007` is.
    pub has_leading_zero: bool,
    /// The least and the greatest number.
    pub range: Option<(f64, f64)>,
    /// The first row's number.
    pub first: Option<f64>,
    needs_f64: bool,
}

impl ColumnProfile {
    /// A type that holds every number. Missing ones need a float, to be NaN.
    pub(super) fn storage(&self) -> Storage {
        let (min, max) = self.range.unwrap_or_default();
        let holds =
            |storage: &Storage| [min, max].iter().all(|&end| storage.holds_integer(end as i128));
        let float = if self.needs_f64 { Storage::F64 } else { Storage::F32 };
        if self.has_floats || self.missing > 0 {
            return float;
        }
        // The range is rounded, so the largest 64-bit integers seem not to fit.
        let widest = if min < 0.0 { Storage::I64 } else { Storage::U64 };
        [Storage::I32, Storage::I64].into_iter().find(holds).unwrap_or(widest)
    }

    fn add_number(&mut self, cell: &str, number: Number) {
        if number == Number::Missing {
            self.missing += 1;
            return;
        }
        let value = number.to_f64();
        let (min, max) = self.range.unwrap_or((value, value));
        self.range = Some((min.min(value), max.max(value)));
        self.first.get_or_insert(value);
        self.has_floats |= matches!(number, Number::Float(_));
        self.has_leading_zero |=
            cell.len() > 1 && cell.starts_with('0') && cell.bytes().all(|b| b.is_ascii_digit());
        self.needs_f64 = self.needs_f64 || !fits_f32(cell, value);
    }
}

pub(super) struct Profile {
    pub columns: Vec<ColumnProfile>,
    pub comments: u64,
    mark: DecimalMark,
    /// Cells that are numbers only under `mark`, and only under the other one.
    votes: [u64; 2],
    /// The first cell such as `1,234`.
    ambiguous: Example,
}

impl Profile {
    /// `progress` hears the offset in the file.
    pub(super) fn of(
        mut rows: Rows,
        mark: DecimalMark,
        mut progress: impl FnMut(u64),
    ) -> Result<Self> {
        let columns = vec![ColumnProfile::default(); rows.dialect.width];
        let mut profile = Self { columns, comments: 0, mark, votes: [0; 2], ambiguous: None };
        while rows.advance()? {
            for column in 0..rows.dialect.width {
                let cell = rows.cells.get(column);
                profile.columns[column].has_bare_cell |=
                    !rows.cells.is_quoted(column) || cell.contains(',');
                profile.add_cell(column, cell, rows.line);
            }
            if rows.line.is_multiple_of(1 << 14) {
                progress(rows.offset());
            }
        }
        profile.comments = rows.comments;
        Ok(profile)
    }

    fn add_cell(&mut self, column: usize, cell: &str, line: u64) {
        let mut is_numeric = true;
        // `(2.5)` is an accountant's negative number, and must not pass for an array.
        if let Some(parts) =
            tuple_parts(cell).filter(|parts| !cell.starts_with('(') || parts.clone().count() != 1)
        {
            let length = parts
                .map(|part| is_numeric &= self.add_number(column, part, line).is_some())
                .count();
            let (min, max) = self.columns[column].tuple_lengths.unwrap_or((length, length));
            self.columns[column].tuple_lengths = Some((min.min(length), max.max(length)));
        } else {
            let number = self.add_number(column, cell, line);
            is_numeric = number.is_some();
            self.columns[column].singles += u64::from(number.is_some_and(|n| n != Number::Missing));
        }
        if !is_numeric {
            self.columns[column].text.get_or_insert_with(|| (cell.to_owned(), line));
        }
    }

    fn add_number(&mut self, column: usize, cell: &str, line: u64) -> Option<Number> {
        let number = Number::parse(cell, self.mark);
        // Only three digits after a separator can be thousands, which spares most cells a second parse.
        let last_group = cell.rsplit_once(['.', ',']).map(|parts| parts.1.trim_end().len());
        let may_be_other = last_group.is_some_and(|digits| number.is_none() || digits == 3);
        let is_other = may_be_other && Number::parse(cell, self.mark.other()).is_some();
        match (number.is_some(), is_other) {
            (true, false) if last_group.is_some() => self.votes[0] += 1,
            (false, true) => self.votes[1] += 1,
            (true, true) if cell.contains(',') => {
                self.ambiguous.get_or_insert_with(|| (cell.to_owned(), line));
            }
            _ => {}
        }
        number.inspect(|&number| self.columns[column].add_number(cell, number))
    }

    /// The mark that the whole file points to.
    pub(super) fn decimal_mark(&self, dialect: &Dialect) -> Result<DecimalMark> {
        match (self.votes, &self.ambiguous) {
            ([0, 0], None) => Ok(DecimalMark::Point),
            // Spreadsheets write semicolons because the comma is their decimal mark.
            ([0, 0], Some(_)) if dialect.delimiter == ';' => Ok(DecimalMark::Comma),
            ([0, 0], Some((cell, line))) => {
                let cause =
                    format!("{} could have a decimal comma or a thousands separator", quote(cell));
                let remedy = "Save the file with decimal points and without thousands separators";
                Err(Error::new(cause, remedy).at_line(*line))
            }
            ([own, other], _) => Ok(if own >= other { self.mark } else { self.mark.other() }),
        }
    }
}
