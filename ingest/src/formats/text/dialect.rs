//! Learning from a file's first lines how its table is laid out.

use super::lines::Lines;
use crate::error::quote;
use crate::formats::names::{Field, is_position_name, map_fields};
use crate::formats::{Input, MAX_FIELDS};
use crate::import::Sink;
use crate::numbers::Storage;
use crate::schema::Class;
use crate::sheet::cells::{Cells, SPACES, tuple_parts, unguard};
use crate::sheet::number::{DecimalMark, Number, SPREADSHEET_ERRORS};
use crate::{Error, Result, Up};

const SAMPLE_LINES: usize = 200;
const SAMPLE_BYTES: u64 = 2 << 20;
/// More rows of numbers than this above a header are data, not its title.
const MOST_NUMERIC_TITLES: usize = 8;
/// Where several fit, the first wins: a file with semicolons may also have decimal commas.
const DELIMITERS: [char; 5] = ['\t', ';', '|', ',', SPACES];

pub(super) struct Dialect {
    pub delimiter: char,
    /// `None` if the table has no header row.
    pub titles: Option<Vec<String>>,
    /// The number of columns.
    pub width: usize,
    /// Lines before the table, with the header row.
    pub skipped_lines: u64,
    /// PTS and CloudCompare: each scan starts with a line that counts its points.
    pub has_count_lines: bool,
    /// Only a guess, to save a pass.
    pub likely_mark: DecimalMark,
}

struct Line {
    number: u64,
    text: String,
}

impl Dialect {
    pub(super) fn detect(input: &Input, sink: &mut Sink) -> Result<Self> {
        let whole_sample = read_sample(input)?;
        refuse_ptx(&whole_sample)?;
        let (above, sample) = whole_sample.split_at(title_length(&whole_sample));
        // The last of equals is the maximum, hence the reversal.
        let score = |&delimiter: &char| {
            let rows = sample.iter().filter(|line| data_width(line, delimiter).is_some()).count();
            (rows, sample.iter().any(|line| names_position(&titles(line, delimiter))))
        };
        let delimiter = DELIMITERS.into_iter().rev().max_by_key(score).unwrap_or(',');

        // A title can hold numbers too, so the table starts at the first row of the usual width.
        let widths: Vec<_> = sample.iter().map(|line| data_width(line, delimiter)).collect();
        let frequency =
            |width: &usize| widths.iter().filter(|&&other| other == Some(*width)).count();
        let usual = widths.iter().flatten().copied().rev().max_by_key(frequency);
        let first = widths.iter().position(|&width| width.is_some() && width == usual);
        let (before, table) = sample.split_at(first.unwrap_or(sample.len()));

        let has_commas =
            table.first().is_some_and(|row| row.text.contains(',') && !row.text.contains('.'));
        let mut dialect = Self {
            delimiter,
            titles: None,
            width: usual.unwrap_or(0),
            skipped_lines: 0,
            has_count_lines: false,
            likely_mark: if has_commas && delimiter != ',' {
                DecimalMark::Comma
            } else {
                DecimalMark::Point
            },
        };
        // Comments and titles can mention x, y and z, or `Points`, so those must also fit the rows.
        let is_header = |line: &&Line| {
            let titles = titles(line, delimiter);
            let fits = usual.map_or(titles.len() > 1, |width| width <= titles.len());
            match is_comment(&line.text) {
                true => names_position(&titles) && usual.is_none_or(|width| width == titles.len()),
                false => names_axes(&titles) || names_position(&titles) && fits,
            }
        };
        match before.iter().rfind(is_header) {
            Some(header) => {
                dialect.take_header(header, sink);
                let next = before.iter().find(|line| line.number > header.number);
                dialect.has_count_lines = next.is_some_and(is_count);
            }
            None => dialect.do_without_header(before, table.first(), sink)?,
        }
        if let Some(line) = above.iter().find(|l| data_width(l, delimiter) == Some(dialect.width)) {
            let number = line.number;
            sink.warn(format!("line {number} is above the header, so it is taken as a title"));
        }
        if dialect.width > MAX_FIELDS {
            let cause = format!("the table has more than {MAX_FIELDS} columns");
            return Err(Error::new(cause, "Put each point on a line of its own").at_line(1));
        }
        Ok(dialect)
    }

    fn take_header(&mut self, header: &Line, sink: &mut Sink) {
        let titles = titles(header, self.delimiter);
        if titles.iter().any(|title| title.to_lowercase().starts_with("northing")) {
            sink.draft.up = Some(Up::Z);
        }
        self.skipped_lines = header.number;
        self.width = titles.len();
        self.titles = Some(titles);
    }

    fn do_without_header(
        &mut self,
        before: &[Line],
        first: Option<&Line>,
        sink: &mut Sink,
    ) -> Result<()> {
        const REMEDY: &str = "Give the table a header row with columns named x, y and z";
        let mut before: Vec<&Line> = before.iter().filter(|line| !is_comment(&line.text)).collect();
        let Some(first) = first else {
            let cause = "this text is not a table of points: no row has three numbers";
            return Err(
                Error::new(cause, REMEDY).at_line(before.first().map_or(1, |line| line.number))
            );
        };
        // A line of mostly numbers is a row with a mistake in it, which the passes will point at.
        let mut first = first;
        while let Some(row) = before.pop_if(|line| {
            let cells = titles(line, self.delimiter);
            let numbers = cells.iter().filter(|cell| is_number(cell)).count();
            cells.len() == self.width && 2 * numbers > self.width
        }) {
            first = row;
        }
        if let Some(header) =
            before.last().filter(|line| titles(line, self.delimiter).len() == self.width)
        {
            let cause = format!("no columns are named x, y and z in {}", quote(&header.text));
            return Err(
                Error::new(cause, "Rename the three that hold the position").at_line(header.number)
            );
        }
        self.skipped_lines = first.number - 1;
        if let Some(count) = before.pop_if(|line| is_count(line)) {
            self.has_count_lines = true;
            self.skipped_lines = count.number - 1;
            sink.draft.up = Some(Up::Z);
        }
        if let Some(line) = before.iter().find(|line| line.text.trim().starts_with(starts_number)) {
            sink.warn(format!(
                "line {} does not fit the table below it, and is ignored",
                line.number
            ));
        }
        Ok(())
    }
}

/// The lines above a header that names the axes. They may look like rows, as a date does.
fn title_length(sample: &[Line]) -> usize {
    let is_row = |line: &&Line| DELIMITERS.iter().any(|&each| data_width(line, each).is_some());
    let is_header = |line: &Line| DELIMITERS.iter().any(|&each| names_axes(&titles(line, each)));
    let is_clear = |&at: &usize| {
        let rows_above = sample[..at].iter().filter(is_row).count();
        !is_comment(&sample[at].text)
            && !is_row(&&sample[at])
            && (1..=MOST_NUMERIC_TITLES).contains(&rows_above)
            && sample[at..].iter().any(|line| is_row(&line))
    };
    sample.iter().position(is_header).filter(is_clear).unwrap_or(0)
}

/// PTX starts with two counts, the scanner's place and axes, and a matrix. All would pass for points.
fn refuse_ptx(sample: &[Line]) -> Result<()> {
    let numbers = |line: &Line| line.text.split_whitespace().take_while(|w| is_number(w)).count();
    if !sample.iter().take(10).map(numbers).eq([1, 1, 3, 3, 3, 3, 4, 4, 4, 4]) {
        return Ok(());
    }
    Err(Error::new(
        "this file is Leica PTX, which Usva does not read",
        "Convert it to LAS, LAZ, PLY or PTS, for example with CloudCompare",
    ))
}

fn is_count(line: &Line) -> bool {
    line.text.trim().parse::<u64>().is_ok()
}

fn is_number(cell: &str) -> bool {
    let is_under = |mark| Number::parse(cell, mark).is_some_and(|n| n != Number::Missing);
    is_under(DecimalMark::Point) || is_under(DecimalMark::Comma)
}

fn starts_number(character: char) -> bool {
    character.is_ascii_digit() || character == '-'
}

pub(super) fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    let is_error_cell = || SPREADSHEET_ERRORS.iter().any(|error| line.starts_with(error));
    line.starts_with("//") || line.starts_with(['#', '%']) && !is_error_cell()
}

fn read_sample(input: &Input) -> Result<Vec<Line>> {
    let mut lines = Lines::new(input);
    let mut sample = Vec::new();
    let mut text = String::new();
    while sample.len() < SAMPLE_LINES && lines.offset < SAMPLE_BYTES && lines.read(&mut text)? {
        let text = std::mem::take(&mut text);
        if !text.trim_matches(|c: char| c.is_whitespace() || DELIMITERS.contains(&c)).is_empty() {
            sample.push(Line { number: lines.number, text });
        }
    }
    Ok(sample)
}

/// The number of cells in a line that could be a point.
fn data_width(line: &Line, delimiter: char) -> Option<usize> {
    let numbers = |cell: &str| match tuple_parts(cell) {
        Some(parts) => parts.filter(|part| is_number(part)).count(),
        None => is_number(cell).into(),
    };
    let mut cells = Cells::default();
    cells.split(&line.text, delimiter);
    let is_data = !is_comment(&line.text) && cells.iter().map(numbers).sum::<usize>() >= 3;
    is_data.then(|| cells.filled_len())
}

/// The cells of a header row, which may be written as a comment.
fn titles(line: &Line, delimiter: char) -> Vec<String> {
    let mut cells = Cells::default();
    let text = if is_comment(&line.text) {
        line.text.trim_start_matches(['/', '#', '%', ' '])
    } else {
        &line.text
    };
    cells.split(text, delimiter);
    let mut titles: Vec<String> = Vec::new();
    for title in cells.iter().take(cells.filled_len().min(MAX_FIELDS + 1)) {
        match titles.last_mut() {
            // Spaces also part a name from its unit.
            Some(name) if delimiter == SPACES && title.starts_with(['(', '[']) => {
                name.extend([" ", title])
            }
            _ => titles.push(unguard(title.trim()).to_owned()),
        }
    }
    titles
}

fn names_position(titles: &[String]) -> bool {
    titles.iter().any(|title| is_position_name(title)) || names_axes(titles)
}

fn names_axes(titles: &[String]) -> bool {
    let fields: Vec<Field> =
        titles.iter().map(|title| Field::number(title, Storage::F64)).collect();
    map_fields(Class::Point, &fields, &[]).iter().any(|mapping| mapping.schema.is_position())
}
