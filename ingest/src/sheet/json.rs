//! A sheet from JSON: a list of rows, or an object of named rows.

use std::ops::Range;

use serde::de::IgnoredAny;
use serde_json::Deserializer;

use super::number::DecimalMark;
use super::values::numbers;
use super::{Cell, Fault, Sheet};

const SHAPE: &str = r#"Write [{"name": "sand", "depth": 0.1}] or {"sand": {"depth": 0.1}}."#;
/// Objects inside a row become columns such as `debris.size`.
const DEEPEST: u32 = 8;

/// One value of a valid document.
#[derive(Clone, Copy)]
struct Value<'a> {
    text: &'a str,
    start: usize,
}

pub(super) fn parse(text: &str) -> Result<Sheet, Fault> {
    if let Err(error) = serde_json::from_str::<IgnoredAny>(text) {
        let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
        let at = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        let message = error.to_string();
        let cause =
            format!("this is not JSON: {}", message.split(" at line ").next().unwrap_or(""));
        let remedy = "Quote every name, and leave out comments and a comma after the last item.";
        let place = text.floor_char_boundary(at)..text.ceil_char_boundary(at + 1);
        return Err(Fault { place, cause, remedy });
    }
    let root = Value { text: text.trim(), start: text.len() - text.trim_start().len() };
    // Unity and others wrap the list in an object.
    let mut lists = root.parts().into_iter().filter(|part| !root.is_list() && part.is_list());
    let rows = match (lists.next().filter(|_| lists.next().is_none()), root.is_list()) {
        (None, false) => root.members().into_iter().map(|(name, row)| (Some(name), row)).collect(),
        (list, _) => {
            list.unwrap_or(root).parts().into_iter().map(|row| (None, row)).collect::<Vec<_>>()
        }
    };

    let mut sheet = Sheet::default();
    for (name, row) in &rows {
        if !row.is_object() {
            return Err(row.cell().fault("a row must be an object", SHAPE));
        }
        let mut found = Vec::new();
        found.extend(name.clone().map(|name| (Cell::new("", name.place.clone()), name)));
        row.flatten("", DEEPEST, &mut found);
        let mut cells: Vec<Option<Cell>> = Vec::new();
        for (title, cell) in found {
            let known = sheet.titles.iter().position(|known| known.text == title.text);
            let column = known.unwrap_or(sheet.titles.len());
            cells.resize(cells.len().max(column + 1), None);
            if cells[column].replace(cell).is_some() {
                return Err(title.fault("the row has this twice", "Remove one of them."));
            }
            sheet.titles.extend(known.is_none().then_some(title));
        }
        sheet.rows.push(cells.into_iter().map(|cell| cell.unwrap_or(row.gap())).collect());
    }
    for (cells, (_, row)) in sheet.rows.iter_mut().zip(&rows) {
        cells.resize(sheet.titles.len(), row.gap());
    }
    Ok(sheet)
}

impl Value<'_> {
    fn is_list(self) -> bool {
        self.text.starts_with('[')
    }

    fn is_object(self) -> bool {
        self.text.starts_with('{')
    }

    fn place(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// A list's items, or an object's names and values by turns.
    fn parts(self) -> Vec<Self> {
        let (mut parts, mut rest) = (Vec::new(), &self.text[1..]);
        loop {
            rest = rest.trim_start_matches(|it: char| it.is_whitespace() || ",:".contains(it));
            let mut values = Deserializer::from_str(rest).into_iter::<IgnoredAny>();
            let Some(Ok(_)) = values.next() else { return parts };
            let start = self.place().end - rest.len();
            let (text, after) = rest.split_at(values.byte_offset());
            parts.push(Self { text, start });
            rest = after;
        }
    }

    fn members(self) -> Vec<(Cell, Self)> {
        self.parts().chunks_exact(2).map(|pair| (pair[0].cell(), pair[1])).collect()
    }

    /// Adds a title and a cell for each of an object's values.
    fn flatten(self, prefix: &str, depth: u32, found: &mut Vec<(Cell, Cell)>) {
        for (mut title, value) in self.members() {
            title.text.insert_str(0, prefix);
            match value.is_object() && depth > 0 {
                true => value.flatten(&format!("{}.", title.text), depth - 1, found),
                false => found.push((title, value.cell())),
            }
        }
    }

    fn cell(self) -> Cell {
        let string =
            serde_json::from_str::<Option<String>>(self.text).map(Option::unwrap_or_default);
        let mut cell = Cell::new(string.as_deref().unwrap_or(self.text), self.place());
        cell.numbers = serde_json::from_str(self.text)
            .unwrap_or_else(|_| numbers(&cell.text, DecimalMark::Point));
        cell
    }

    /// Stands for a value that this row lacks.
    fn gap(self) -> Cell {
        Cell::new("", self.start..self.start + 1)
    }
}

#[test]
fn a_fault_lies_on_whole_letters_of_its_text() {
    for text in ["{\"a\"ÿ: 1}", "[{\"ÿ", "{\n", "[{}é"] {
        assert!(text.get(parse(text).unwrap_err().place).is_some(), "{text}");
    }
}
