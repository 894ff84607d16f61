//! The `table` node: presets from a CSV or JSON file.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use usva_ingest::sheet::{Cell, Sheet};

use super::column::{Column, Group};
use super::{identifier, name_code};
use crate::Resolver;
use crate::document::Node;
use crate::problem::{Problem, Source, Span, suggest};

/// So that all of an effect's tables fit one binding, and rows can travel as floats.
const MAX_CELLS: usize = 1 << 20;
const MAX_COLUMNS: usize = 1024;

#[derive(Debug, Clone, Default)]
pub(crate) struct Table {
    pub name: String,
    /// Empty if the file could not be read. Once the effect is compiled, those that it may read.
    pub columns: Vec<Column>,
    /// The rows that the effect names.
    pub needed_rows: BTreeSet<String>,
    pub rows: Rows,
    file: String,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Rows {
    /// Empty for a row with no name.
    pub names: Vec<String>,
    /// Each row's, one column after another.
    pub words: Vec<u32>,
    /// Each cell that names a row of a table: that table, the name, and where it stands.
    references: Vec<(String, String, Span)>,
}

/// A parsed file, which places faults in its text.
pub(super) struct File {
    source: Arc<Source>,
    pub sheet: Sheet,
}

impl Table {
    pub(super) fn read(name: &str, node: Node, resolver: &dyn Resolver) -> Self {
        node.allow_block(1, &["from", "doc"]);
        identifier(name, node);
        let mut table = Self { name: name.to_owned(), ..Self::default() };
        let declared: Vec<_> = node.children().filter_map(Column::declared).collect();
        let Some(from) = node.require("from", "table \"surfaces\" from=\"surfaces.csv\"") else {
            return table;
        };
        let Some(file) = from.file_name() else { return table };
        table.file = file;
        let bytes = resolver.bytes(&table.file);
        let read = bytes
            .map_err(|error| vec![from.span().problem("this cannot be read", error.to_string())])
            .and_then(|bytes| table.read_first(&bytes, declared));
        if let Err(problems) = read {
            problems.into_iter().for_each(|problem| node.report(problem));
            table.columns.clear();
        }
        table
    }

    /// Other rows for the same columns.
    pub fn reread(&self, bytes: &[u8]) -> Result<Rows, Vec<Problem>> {
        self.read_rows(&File::of_table(&self.file, bytes)?)
    }

    /// The cells of all `tables` that name a row which is not there.
    pub fn loose_references(tables: &[Self]) -> Vec<Problem> {
        let check =
            |(table, row, span): &(String, String, Span)| {
                let Some(target) = tables.iter().find(|it| it.name == *table) else {
                    let known = suggest(table, tables.iter().map(|it| it.name.as_str()));
                    return Some(span.problem(
                        format!("this names a row of `{table}`, which is no table"),
                        known,
                    ));
                };
                let remedy = target.rows.find(row).err().filter(|_| !target.is_broken())?;
                Some(span.problem(format!("the table `{table}` has no row `{row}`"), remedy))
            };
        tables.iter().flat_map(|table| &table.rows.references).filter_map(check).take(20).collect()
    }

    pub fn is_broken(&self) -> bool {
        self.columns.is_empty()
    }

    fn read_first(&mut self, bytes: &[u8], declared: Vec<Column>) -> Result<(), Vec<Problem>> {
        let file = File::of_table(&self.file, bytes)?;
        let mut columns = declared;
        for group in Group::all(&file)? {
            match columns.iter_mut().find(|known| known.name == group.name) {
                Some(known) => known.settle(&group, &file.sheet),
                None => columns.extend(Column::found(&group, &file.sheet)),
            }
        }
        self.columns = columns;
        self.rows = self.read_rows(&file)?;
        Ok(())
    }

    fn read_rows(&self, file: &File) -> Result<Rows, Vec<Problem>> {
        let (groups, mut problems) = (Group::all(file)?, Vec::new());
        let mut sources = Vec::new();
        for column in &self.columns {
            let group = groups.iter().find(|group| group.name == column.name);
            if group.is_none() && column.default.is_none() && column.is_used {
                let known = suggest(&column.name, groups.iter().map(|it| it.name.as_str()));
                problems.push(file.at_header(format!("it has no column `{}`", column.name), known));
            }
            sources.push((column, group));
        }
        let (mut words, mut references) = (Vec::new(), Vec::new());
        for row in &file.sheet.rows {
            for (column, group) in &sources {
                let cell = group.map(|group| &row[group.parts[0]]).filter(|it| !it.text.is_empty());
                if let Some((table, cell)) = column.table.clone().zip(cell) {
                    references.push((table, cell.text.clone(), file.span(cell.place.clone())));
                }
                let start = words.len();
                match column.words(group.filter(|_| column.is_used), row, file) {
                    Ok(value) => words.extend(value),
                    Err(problem) => problems.push(problem),
                }
                words.resize(start + column.ty.width as usize, 0);
            }
        }

        let rows = Rows { names: file.row_names(&groups, &mut problems), words, references };
        for name in &self.needed_rows {
            if let Err(remedy) = rows.find(name) {
                let cause = format!("it has no row `{name}`, which the effect names");
                problems.push(file.at_header(cause, remedy));
            }
        }
        problems.truncate(20);
        if problems.is_empty() { Ok(rows) } else { Err(problems) }
    }
}

impl Rows {
    /// The number of the row with this name, or else a suggestion.
    pub fn find(&self, name: &str) -> Result<u32, String> {
        let named = || self.names.iter().map(String::as_str).zip(0..).filter(|it| !it.0.is_empty());
        let found = named().find(|(known, _)| *known == name);
        found.map(|(_, row)| row).ok_or_else(|| suggest(name, named().map(|(known, _)| known)))
    }
}

impl File {
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Self, Vec<Problem>> {
        let text = Sheet::decode(bytes);
        let source = Source { name: name.to_owned(), text: text.clone().unwrap_or_default() };
        let mut file = Self { source: Arc::new(source), sheet: Sheet::default() };
        let Some(text) = text else {
            return Err(vec![file.at_header("this is not text", "Save it as CSV or as JSON.")]);
        };
        file.sheet = Sheet::parse(&text)
            .map_err(|fault| vec![file.problem(fault.place, fault.cause, fault.remedy)])?;
        if file.sheet.titles.is_empty() || file.sheet.rows.is_empty() {
            return Err(vec![file.at_header("the table has no rows", "Add at least one.")]);
        }
        Ok(file)
    }

    fn of_table(name: &str, bytes: &[u8]) -> Result<Self, Vec<Problem>> {
        let file = Self::parse(name, bytes)?;
        let (columns, rows) = (file.sheet.titles.len(), file.sheet.rows.len());
        if columns * rows > MAX_CELLS || columns > MAX_COLUMNS {
            let cause = format!("a table has at most {MAX_COLUMNS} columns and {MAX_CELLS} cells");
            return Err(vec![file.at_header(cause, "Keep so much data in `points`.")]);
        }
        Ok(file)
    }

    pub fn problem(
        &self,
        bytes: Range<usize>,
        cause: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Problem {
        self.span(bytes).problem(cause, remedy)
    }

    fn span(&self, bytes: Range<usize>) -> Span {
        Span { source: self.source.clone(), bytes }
    }

    pub fn at_header(&self, cause: impl Into<String>, remedy: impl Into<String>) -> Problem {
        self.problem(self.sheet.titles.first().map_or(0..0, |it| it.place.clone()), cause, remedy)
    }

    /// From a first column with no title, as JSON's keys are; else `name`; else the first with text.
    fn row_names(&self, groups: &[Group], problems: &mut Vec<Problem>) -> Vec<String> {
        let Sheet { titles, rows, .. } = &self.sheet;
        let is_text = |column: &usize| rows.iter().any(|row| super::column::is_text(&row[*column]));
        let named = groups.iter().find(|group| group.name == "name").map(|group| group.parts[0]);
        let untitled = Some(0).filter(|first| titles[0].text.is_empty() && is_text(first));
        let Some(column) = untitled.or(named).or((0..titles.len()).find(is_text)) else {
            return vec![String::new(); rows.len()];
        };
        let mut seen = BTreeMap::new();
        for Cell { text, place, .. } in rows.iter().map(|row| &row[column]) {
            if let Some(other) = seen.insert(name_code(text), text).filter(|_| !text.is_empty()) {
                // Any other column of text may repeat itself, and then names no rows.
                if untitled.or(named).is_none() {
                    return vec![String::new(); rows.len()];
                }
                let cause = format!("this name cannot be told from the earlier row `{other}`");
                problems.push(self.problem(place.clone(), cause, "Rename one of them."));
            }
        }
        rows.iter().map(|row| row[column].text.clone()).collect()
    }
}
