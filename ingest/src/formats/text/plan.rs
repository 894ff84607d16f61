//! The second pass: which cells make which attributes.

use super::dialect::Dialect;
use super::profile::{ColumnProfile, Profile};
use super::units;
use crate::bytes::Bytes;
use crate::error::quote;
use crate::formats::MAX_FIELDS;
use crate::formats::names::{Field, Mapping, is_position_name, map_fields};
use crate::import::{Batch, BatchColumn, Sink};
use crate::numbers::Storage;
use crate::schema::{Class, Encoding, Meaning};
use crate::sheet::cells::{Cells, tuple_parts, unguard};
use crate::sheet::number::{DecimalMark, Number};
use crate::{Error, Result};

/// The end of a title that marks its column as arrays, even if all are equally long.
pub(super) const ARRAY_MARK: &str = "[]";
/// Longer tuples stay arrays.
const MAX_TUPLE: usize = 64;

/// Where a field is in a row: its cell, and for a tuple its place in that cell.
type Source = (usize, Option<usize>);

pub(super) struct Plan {
    mappings: Vec<Mapping>,
    sources: Vec<Source>,
    mark: DecimalMark,
}

impl Plan {
    pub(super) fn new(
        dialect: &Dialect,
        profile: &Profile,
        mark: DecimalMark,
        sink: &mut Sink,
    ) -> Result<Self> {
        let titles = dialect.titles.clone().unwrap_or_else(|| guess_titles(&profile.columns));
        let (mut fields, sources) = fields_of(&titles, &profile.columns);
        let column_of = |field: usize| &profile.columns[sources[field].0];
        let first_line = dialect.skipped_lines + u64::from(dialect.titles.is_none());
        if fields.len() > MAX_FIELDS {
            let cause = format!("a row has more than {MAX_FIELDS} numbers");
            return Err(Error::new(cause, "Export fewer attributes").at_line(first_line));
        }

        // Text where a number is needed is a mistake to point at, not a column of strings.
        let as_numbers = map_fields(Class::Point, &fields, &[]);
        for mapping in as_numbers.iter().filter(|mapping| must_be_numbers(mapping)) {
            let examples =
                mapping.fields.iter().filter_map(|&field| column_of(field).text.as_ref());
            if let Some((cell, line)) = examples.min_by_key(|example| example.1) {
                return Err(not_a_number(cell, &mapping.schema.name).at_line(*line));
            }
        }
        let mut may_be_code = vec![false; fields.len()];
        for mapping in as_numbers.iter().filter(|mapping| !is_quantity(mapping)) {
            may_be_code[mapping.fields[0]] = true;
        }
        let has_bare_numbers = profile.columns.iter().any(|c| c.has_bare_cell && c.text.is_none());
        for (number, field) in fields.iter_mut().enumerate() {
            let column = column_of(number);
            let is_single = !field.is_array && sources[number].1.is_none();
            let is_code = may_be_code[number] && column.has_leading_zero && !column.has_floats;
            let is_quoted = has_bare_numbers && !column.has_bare_cell;
            field.is_string = column.text.is_some() || is_single && (is_quoted || is_code);
            if field.is_string {
                (field.storage, field.is_array) = (Storage::I32, false);
            }
            warn_about(&field.name, column, field.is_string, sink);
        }

        let mut mappings = map_fields(Class::Point, &fields, &[]);
        let Some(position) = mappings.iter().find(|mapping| mapping.schema.is_position()) else {
            let cause = "no three columns, and no column of `(x, y, z)` cells, hold the position";
            let remedy = "Give the table a header row with columns named x, y and z";
            return Err(Error::new(cause, remedy).at_line(first_line));
        };
        let axes = std::array::from_fn(|axis| &*titles[sources[position.fields[axis]].0]);
        sink.draft.units = units::of_axes(axes).unwrap_or(sink.draft.units);
        for mapping in mappings.iter_mut().filter(|mapping| must_be_numbers(mapping)) {
            // Positions keep their digits until they have been recentred.
            let is_position = mapping.schema.meaning == Meaning::Position;
            mapping.schema.storage = if is_position { Storage::F64 } else { Storage::F32 };
            sink.draft
                .unscaled_colours
                .extend(mapping.is_unscaled_colour.then(|| mapping.schema.clone()));
        }
        if dialect.titles.is_none() && titles.len() > 3 && !dialect.has_count_lines {
            sink.warn(format!(
                "there is no header row, so the columns are read as {}",
                titles.join(" ")
            ));
        }
        if profile.comments > 0 {
            sink.warn(format!("lines among the rows skipped as comments: {}", profile.comments));
        }
        Ok(Self { mappings, sources, mark })
    }

    pub(super) fn empty_batch(&self) -> Batch {
        let column = |mapping: &Mapping| BatchColumn::new(mapping.schema.clone(), Bytes::default());
        Batch { class: Class::Point, count: 0, columns: self.mappings.iter().map(column).collect() }
    }

    pub(super) fn add_row(&self, cells: &Cells, batch: &mut Batch) -> Result<()> {
        for (mapping, column) in self.mappings.iter().zip(&mut batch.columns) {
            for &field in &mapping.fields {
                let (cell, place) = (cells.get(self.sources[field].0), self.sources[field].1);
                if column.schema.encoding == Encoding::String {
                    let index =
                        if cell.is_empty() { -1 } else { column.strings.index_of(unguard(cell)) };
                    column.values.extend(&[index]);
                } else if column.schema.array {
                    match tuple_parts(cell) {
                        Some(mut parts) => {
                            parts.try_for_each(|part| self.add_number(part, column))?
                        }
                        None if cell.is_empty() => {}
                        None => self.add_number(cell, column)?,
                    }
                    column.ends.push((column.values.len() / column.schema.tuple_size()) as u64);
                } else {
                    let part = place.and_then(|place| tuple_parts(cell)?.nth(place));
                    self.add_number(part.unwrap_or(cell), column)?;
                }
            }
        }
        batch.count += 1;
        Ok(())
    }

    fn add_number(&self, cell: &str, column: &mut BatchColumn) -> Result<()> {
        let storage = column.schema.storage;
        match Number::parse(cell, self.mark)
            .ok_or_else(|| not_a_number(cell, &column.schema.name))?
        {
            Number::Integer(value) => storage.write_integer(value, &mut column.values),
            number => storage.write_float(number.to_f64(), &mut column.values),
        }
        Ok(())
    }
}

fn must_be_numbers(Mapping { schema, .. }: &Mapping) -> bool {
    let is_known = matches!((&*schema.name, schema.width), ("Cd", 3) | ("Alpha" | "density", 1));
    !schema.array
        && schema.encoding != Encoding::String
        && (is_known || schema.meaning != Meaning::None)
}

/// Whether Usva computes with the attribute, so that zeros in front of its numbers are only padding.
fn is_quantity(mapping: &Mapping) -> bool {
    let name = mapping.schema.name.to_lowercase();
    must_be_numbers(mapping)
        || mapping.schema.width > 1
        || ["id", "age", "life", "time", "intensity", "classification"].contains(&&*name)
}

fn not_a_number(cell: &str, attribute: &str) -> Error {
    let cause = format!("{} is not a number, which {} needs", quote(cell), quote(attribute));
    Error::new(cause, "Correct the cell, or remove the row")
}

fn warn_about(name: &str, column: &ColumnProfile, is_string: bool, sink: &mut Sink) {
    let name = quote(name);
    match &column.text {
        Some((_, line)) if column.singles > 0 && column.has_bare_cell => {
            sink.warn(format!(
                "{name} has numbers, but text on line {line}, so all of it is kept as text"
            ));
        }
        None if column.missing > 0 && !is_string => {
            sink.warn(format!("{name} has empty cells, which become NaN: {}", column.missing));
        }
        _ => {}
    }
}

/// A field for each column, or for each number of a column of tuples.
fn fields_of(titles: &[String], columns: &[ColumnProfile]) -> (Vec<Field>, Vec<Source>) {
    let mut fields = Vec::new();
    for (cell, (title, column)) in titles.iter().zip(columns).enumerate() {
        let is_blank =
            column.range.is_none() && column.text.is_none() && column.tuple_lengths.is_none();
        let name = match title.strip_suffix(ARRAY_MARK).unwrap_or(title) {
            "" if is_blank => continue,
            "" => &format!("column_{}", cell + 1),
            name => name,
        };
        let is_marked = title.ends_with(ARRAY_MARK);
        // A table with no rows cannot show that its `P` is a tuple.
        let is_empty_position = is_blank && is_position_name(name);
        let field = |name: &str| Field::number(name, column.storage());
        match column.tuple_lengths.or(is_empty_position.then_some((3, 3))) {
            Some((length @ 2..=MAX_TUPLE, longest))
                if length == longest
                    && !is_marked
                    && column.singles == 0
                    && column.text.is_none() =>
            {
                fields
                    .extend((0..length).map(|i| (field(&format!("{name}.{i}")), (cell, Some(i)))));
            }
            lengths => {
                let is_array = lengths.is_some() || is_marked;
                fields.push((Field { is_array, ..field(name) }, (cell, None)));
            }
        }
    }
    fields.into_iter().unzip()
}

/// Scanners write the position, perhaps an intensity, then colour and normal in either order.
fn guess_titles(columns: &[ColumnProfile]) -> Vec<String> {
    let within = |three: &[ColumnProfile], low: f64, high: f64| {
        three.iter().all(|c| {
            c.text.is_none() && c.range.is_some_and(|(min, max)| low <= min && max <= high)
        })
    };
    let is_normal = |three: &[ColumnProfile]| {
        let length = three.iter().map(|column| column.first.unwrap_or(0.0).powi(2)).sum::<f64>();
        within(three, -1.001, 1.001) && (length - 1.0).abs() < 0.02
    };
    let is_colour = |three: &[ColumnProfile]| {
        within(three, 0.0, 1.0)
            || within(three, 0.0, 65535.0) && three.iter().all(|c| !c.has_floats)
    };

    let mut titles =
        if columns[0].tuple_lengths.is_some() { vec!["P"] } else { vec!["x", "y", "z"] };
    if titles.len() == 3 && columns.len() % 3 == 1 {
        titles.push("intensity");
    }
    while let Some(three) = columns.get(titles.len()..titles.len() + 3) {
        if !titles.contains(&"nx") && is_normal(three) {
            titles.extend(["nx", "ny", "nz"]);
        } else if !titles.contains(&"red") && is_colour(three) {
            titles.extend(["red", "green", "blue"]);
        } else {
            break;
        }
    }
    let title =
        |i: usize| titles.get(i).map_or_else(|| format!("column_{}", i + 1), |&t| t.to_owned());
    (0..columns.len()).map(title).collect()
}
