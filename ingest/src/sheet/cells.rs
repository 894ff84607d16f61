//! Cutting a row into cells.

use std::ops::Range;

/// As a delimiter, it stands for any run of spaces and tabs.
pub(crate) const SPACES: char = ' ';

/// One row's cells, unquoted. It keeps its memory from row to row.
#[derive(Default)]
pub(crate) struct Cells {
    text: String,
    /// Each cell's place in `text`, whether it was quoted, and where it starts in the row.
    spans: Vec<(Range<usize>, bool, usize)>,
}

impl Cells {
    /// False if the row ends inside quotes, and so goes on in the next line.
    pub(crate) fn split(&mut self, row: &str, delimiter: char) -> bool {
        self.text.clear();
        self.spans.clear();
        let ends_cell = |c: char| c == delimiter || delimiter == SPACES && c == '\t';
        let is_padding = |c: char| c.is_whitespace() && (c != delimiter || delimiter == SPACES);
        let mut rest = row.trim_end_matches(is_padding);
        let length = rest.len();
        loop {
            rest = rest.trim_start_matches(is_padding);
            let (start, in_row) = (self.text.len(), length - rest.len());
            let is_quoted = rest.starts_with('"');
            while let Some(inside) = rest.strip_prefix('"') {
                let Some((part, after)) = inside.split_once('"') else { return false };
                self.text.push_str(part);
                // Two quotes in a row stand for one.
                self.text.extend(after.starts_with('"').then_some('"'));
                rest = after;
            }
            let kept_whole = if is_quoted { 0 } else { tuple_length(rest) };
            let end = rest[kept_whole..].find(ends_cell).map(|at| kept_whole + at);
            self.text.push_str(rest[..end.unwrap_or(rest.len())].trim_end());
            self.spans.push((start..self.text.len(), is_quoted, in_row));
            match end {
                Some(end) => rest = &rest[end + 1..],
                None => return true,
            }
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.spans.len()
    }

    /// The number of cells up to the last that holds anything.
    pub(crate) fn filled_len(&self) -> usize {
        self.spans.iter().rposition(|span| !span.0.is_empty()).map_or(0, |last| last + 1)
    }

    /// Empty past the last cell.
    pub(crate) fn get(&self, index: usize) -> &str {
        self.spans.get(index).map_or("", |span| &self.text[span.0.clone()])
    }

    pub(crate) fn start_in_row(&self, index: usize) -> usize {
        self.spans[index].2
    }

    pub(crate) fn is_quoted(&self, index: usize) -> bool {
        self.spans.get(index).is_some_and(|span| span.1)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|index| self.get(index))
    }
}

/// The length of the bracketed numbers that `text` starts with, or zero.
fn tuple_length(text: &str) -> usize {
    let Some(inside) = text.strip_prefix(['(', '[']) else { return 0 };
    let end = inside.find(|c: char| !c.is_ascii_digit() && !" ,;.+-eEnNaAiIfF".contains(c));
    end.filter(|&end| inside[end..].starts_with([')', ']'])).map_or(0, |end| end + 2)
}

/// The parts of a cell such as `(1, 2, 3)` or `[1; 2]`.
pub(crate) fn tuple_parts(cell: &str) -> Option<impl Iterator<Item = &str> + Clone> {
    let inside = cell.trim().strip_prefix(['(', '[', '{'])?.strip_suffix([')', ']', '}'])?;
    // In this order, so that decimal commas stay inside their numbers.
    let separator = [";", ", ", ","].into_iter().find(|s| inside.contains(s)).unwrap_or(" ");
    Some(inside.split(separator).map(str::trim).filter(|part| !part.is_empty()))
}

/// Spreadsheets run text that starts like a formula, unless an apostrophe comes first.
pub(crate) fn looks_like_formula(text: &str) -> bool {
    text.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '\t', '\r'])
}

/// Takes off the apostrophe that an export put there.
pub(crate) fn unguard(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| looks_like_formula(rest)).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(row: &str, delimiter: char) -> Option<Vec<String>> {
        let mut cells = Cells::default();
        cells.split(row, delimiter).then(|| cells.iter().map(str::to_owned).collect())
    }

    #[test]
    fn quotes_and_brackets_hold_a_cell_together() {
        let row = r#" 1 , "a, ""b""",(1, 2),(x,"#;
        assert_eq!(split(row, ',').unwrap(), ["1", r#"a, "b""#, "(1, 2)", "(x", ""]);
        assert_eq!(split("  1 \t 2  \"a b\" ", SPACES).unwrap(), ["1", "2", "a b"]);
        assert_eq!(split("\t1\t\t", '\t').unwrap(), ["", "1", "", ""]);
        assert_eq!(split("1,\"open", ','), None);
    }
}
