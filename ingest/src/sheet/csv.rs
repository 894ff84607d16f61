//! A sheet from delimited text.

use super::cells::{Cells, unguard};
use super::number::DecimalMark::{self, Comma, Point};
use super::values::{numbers, scalar};
use super::{Cell, Fault, Sheet};
use crate::error::quote;

/// Where several fit, the first wins: a file with semicolons may also have decimal commas.
const DELIMITERS: [char; 4] = ['\t', ';', '|', ','];

pub(super) fn parse(text: &str) -> Result<Sheet, Fault> {
    let splits = DELIMITERS.map(|delimiter| (delimiter, split(text, delimiter)));
    let score = |(_, (rows, _)): &(char, (Vec<Vec<Cell>>, _))| {
        (find_header(rows).map_or(0, |at| width(&rows[at]).min(2)), agreement(rows))
    };
    // The last of equals is the maximum, hence the reversal.
    let (delimiter, (mut rows, unclosed)) =
        splits.into_iter().rev().max_by_key(score).unwrap_or_default();
    if let Some(cell) = unclosed {
        return Err(cell.fault("a quote in this row is never closed", "Close it, or remove it."));
    }
    let Some(header) = find_header(&rows) else {
        let first = rows.first().map_or(Cell::default(), |row| row[0].clone());
        let remedy = "Start it with a row that names the columns, such as name,depth.";
        return Err(first.fault("the table has no header row", remedy));
    };
    let mut titles = rows.drain(..=header).next_back().unwrap_or_default();
    titles.truncate(width(&titles));
    let is_header = |row: &[Cell]| titles.iter().zip(row).all(|(a, b)| a.text == b.text);
    rows.retain(|row| row.len() < titles.len() || !is_header(row));
    for row in &mut rows {
        if let Some(extra) = row.iter().skip(titles.len()).find(|cell| !cell.text.is_empty()) {
            let remedy = "Give its column a title, or put a value that has commas in quotes.";
            return Err(extra.fault("this row has more cells than the header", remedy));
        }
        let end = row.last().map_or(0, |last| last.place.end);
        row.resize(titles.len(), Cell::new("", end..end));
    }
    let mark = decimal_mark(&rows, delimiter)?;
    rows.iter_mut().flatten().for_each(|cell| cell.numbers = numbers(&cell.text, mark));
    Ok(Sheet { titles, rows })
}

/// The rows that hold anything, and the rest of the text if it ends inside quotes.
fn split(text: &str, delimiter: char) -> (Vec<Vec<Cell>>, Option<Cell>) {
    let (mut rows, mut cells, mut start, mut end) = (Vec::new(), Cells::default(), 0, 0);
    let mut is_open = false;
    for line in text.split_inclusive('\n') {
        end += line.len();
        let row = text[start..end].trim_end_matches('\n');
        let is_comment = ["# ", "//", "sep="].iter().any(|mark| row.trim_start().starts_with(mark));
        if !is_comment {
            is_open = is_open && !line.contains('"') || !cells.split(row, delimiter);
            if is_open {
                continue;
            }
            let starts = (0..cells.len()).map(|index| start + cells.start_in_row(index));
            let ends = starts.clone().skip(1).map(|next| text.floor_char_boundary(next - 1));
            let ends = ends.chain([start + row.len()]);
            let places = starts.zip(ends).map(|(from, to)| from..to);
            let row = cells.iter().zip(places).map(|(text, place)| Cell::new(unguard(text), place));
            rows.extend(Some(row.collect::<Vec<_>>()).filter(|row| width(row) > 0));
        }
        start = end;
    }
    (rows, is_open.then(|| Cell::new("", start..end)))
}

/// Up to the last cell that holds anything.
fn width(row: &[Cell]) -> usize {
    row.iter().rposition(|cell| !cell.text.is_empty()).map_or(0, |last| last + 1)
}

/// How many rows have as many cells as the one before, and several.
fn agreement(rows: &[Vec<Cell>]) -> usize {
    rows.windows(2).filter(|pair| pair[0].len() > 1 && pair[0].len() == pair[1].len()).count()
}

/// The first of the widest rows that have no number. Titles may stand above it.
fn find_header(rows: &[Vec<Cell>]) -> Option<usize> {
    let is_number = |cell: &Cell| [Point, Comma].iter().any(|it| scalar(&cell.text, *it).is_some());
    let candidates = rows.iter().enumerate().filter(|(_, row)| !row.iter().any(is_number));
    let (header, titles) = candidates.rev().max_by_key(|(_, row)| width(row))?;
    rows[..header].iter().all(|above| width(above) < width(titles)).then_some(header)
}

fn decimal_mark(rows: &[Vec<Cell>], delimiter: char) -> Result<DecimalMark, Fault> {
    let cells = || rows.iter().flatten().filter(|cell| numbers(&cell.text, Point).len() < 3);
    let only = |mark: DecimalMark| {
        cells()
            .find(|it| scalar(&it.text, mark).is_some() && scalar(&it.text, mark.other()).is_none())
    };
    let is_unclear = |cell: &&Cell| {
        scalar(&cell.text, Point) != scalar(&cell.text, Comma)
            && (delimiter == ';' || cell.text.contains(','))
    };
    match (only(Point), only(Comma), cells().find(is_unclear)) {
        (Some(point), Some(comma), _) => Err(comma.fault(
            format!(
                "{} has a decimal comma, but {} a point",
                quote(&comma.text),
                quote(&point.text)
            ),
            "Use one mark throughout. Write a vector of two numbers as (1, 2).",
        )),
        (None, Some(_), _) => Ok(Comma),
        (None, None, Some(cell)) => Err(cell.fault(
            format!("{} may have decimals or thousands", quote(&cell.text)),
            "Save numbers without thousands separators, or with a fourth decimal.",
        )),
        _ => Ok(Point),
    }
}

#[test]
fn a_cell_lies_on_whole_letters_beside_wide_spaces() {
    let text = "a,\u{a0}b\u{a0},\u{3000}c\n\u{a0},\u{a0}1,é";
    let sheet = parse(text).unwrap();
    let mut cells = sheet.titles.iter().chain(&sheet.rows[0]);
    assert!(
        cells.all(|cell| text.get(cell.place.clone()).is_some_and(|it| it.contains(&cell.text)))
    );
}
