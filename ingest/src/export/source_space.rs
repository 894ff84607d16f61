//! Points as every writer wants them: back in the source's coordinates, and in id order.

use std::borrow::Cow;

use bytemuck::cast_slice;

use crate::Transform;
use crate::bytes::Bytes;
use crate::geometry::{CURVE_NEXT, CURVE_PREVIOUS};
use crate::numbers::Storage;
use crate::pack::{Attribute, Column};
use crate::schema::{Encoding, Meaning, Schema};

pub(crate) struct Export {
    pub count: usize,
    /// The position comes first.
    pub columns: Vec<ExportColumn>,
    /// `None` if the points are in order already.
    order: Option<Vec<usize>>,
}

pub(crate) struct ExportColumn {
    /// As `stored`'s, except that several strings to a point count as one.
    pub schema: Schema,
    stored: Column,
    count: usize,
}

impl Export {
    pub(super) fn new(count: usize, columns: &[Column], transform: &Transform) -> Self {
        let order = id_order(columns);
        let export = |column: &Column| {
            let stored = match &order {
                Some(order) if names_neighbours(&column.schema) => to_rows(column, order),
                _ => to_source(column, transform),
            };
            let mut schema = stored.schema.clone();
            if schema.encoding == Encoding::String {
                (schema.width, schema.array) = (1, false);
            }
            ExportColumn { schema, stored, count }
        };
        let mut exported: Vec<ExportColumn> = columns.iter().map(export).collect();
        exported.sort_by_key(|column| !column.schema.is_position());
        Self { count, columns: exported, order }
    }

    pub(crate) fn order(&self) -> impl Iterator<Item = usize> {
        (0..self.count).map(|row| self.order.as_ref().map_or(row, |order| order[row]))
    }
}

impl ExportColumn {
    fn attribute(&self) -> Attribute<'_> {
        Attribute::new(&self.stored, 0..self.count)
    }

    pub(crate) fn values(&self, point: usize) -> &[u8] {
        self.attribute().bytes(point..point + 1)
    }

    pub(crate) fn all_values(&self) -> &[u8] {
        &self.stored.values
    }

    /// A point's string. Several come as a JSON list.
    pub(crate) fn text(&self, point: usize) -> Cow<'_, str> {
        let attribute = self.attribute();
        let indices: &[i32] = cast_slice(self.values(point));
        let mut strings = indices.iter().map(|&index| attribute.string(index).unwrap_or_default());
        match self.schema == self.stored.schema {
            true => strings.next().unwrap_or_default().into(),
            false => serde_json::Value::from_iter(strings).to_string().into(),
        }
    }

    /// A name for each component, chosen so that an import joins them again. An array has one.
    pub(crate) fn titles(&self) -> Vec<String> {
        let Schema { name, width, array, encoding, .. } = &self.schema;
        let own: &[&str] = match (name.as_str(), width, encoding) {
            _ if *array => &[name],
            ("P", 3, _) => &["x", "y", "z"],
            ("N", 3, _) => &["nx", "ny", "nz"],
            ("v", 3, _) => &["vx", "vy", "vz"],
            ("Cd", 3, Encoding::Srgb) => &["red", "green", "blue"],
            ("Cd", 3, _) => &["Cd.r", "Cd.g", "Cd.b"],
            (_, 1, _) => &[name],
            (_, 2..=4, _) => {
                return "xyzw"[..*width].chars().map(|c| format!("{name}.{c}")).collect();
            }
            _ => return (0..*width).map(|i| format!("{name}.{i}")).collect(),
        };
        own.iter().map(|&title| title.to_owned()).collect()
    }
}

fn id_order(columns: &[Column]) -> Option<Vec<usize>> {
    let is_id =
        |s: &Schema| s.name == "id" && s.width == 1 && !s.array && s.encoding == Encoding::Plain;
    let Column { schema, values, .. } = columns.iter().find(|column| is_id(&column.schema))?;
    let size = schema.storage.size();
    let mut order: Vec<usize> = (0..values.len() / size).collect();
    if schema.storage.is_float() {
        let ids = schema.storage.to_f64(values);
        order.sort_by(|&a, &b| ids[a].total_cmp(&ids[b]));
    } else {
        order.sort_by_key(|&point| schema.storage.read_integer(&values[point * size..]));
    }
    Some(order)
}

fn names_neighbours(schema: &Schema) -> bool {
    [CURVE_PREVIOUS, CURVE_NEXT]
        .iter()
        .any(|name| *schema == Schema::attribute(schema.class, name, Storage::I32, 1))
}

/// Turns point numbers into the rows that those points get under `order`.
fn to_rows(column: &Column, order: &[usize]) -> Column {
    let mut rows = vec![0; order.len()];
    (0..).zip(order).for_each(|(row, &point)| rows[point] = row);
    let row = |&point: &i32| rows.get(point as usize).copied().unwrap_or(point);
    let values: Vec<i32> = cast_slice(&column.values).iter().map(row).collect();
    Column { values: Bytes::copy_of(&values).into(), ..column.clone() }
}

fn to_source(column: &Column, transform: &Transform) -> Column {
    let Schema { meaning, storage, .. } = column.schema;
    if !transform.changes(meaning) {
        return column.clone();
    }
    let stored = storage.to_f64(&column.values);
    let mut values = stored.clone();
    transform.undo(meaning, &mut values);
    // Turning is exact in any type. Moving and scaling need more digits to be undone exactly.
    let part = transform.for_meaning(meaning);
    let is_only_turned = (part.origin, part.scale) == ([0.0; 3], [1.0; 3]);
    let (storage, values) = if is_only_turned {
        (storage, Storage::F64.convert(cast_slice(&values), storage))
    } else {
        let width = meaning.width();
        for (tuple, stored) in values.chunks_exact_mut(width).zip(stored.chunks_exact(width)) {
            shorten(tuple, stored, meaning, transform);
        }
        (Storage::F64, Bytes::copy_of(&values))
    };
    Column {
        schema: Schema { storage, ..column.schema.clone() },
        values: values.into(),
        ..column.clone()
    }
}

/// Rounds to the fewest decimals that import as the same `f32`s, which gives back a survey's
/// 636001.76 in place of 636001.7599983.
fn shorten(tuple: &mut [f64], stored: &[f64], meaning: Meaning, transform: &Transform) {
    let mut power = 1.0;
    for _ in 0..=12 {
        let mut rounded = [0.0; 3];
        rounded
            .iter_mut()
            .zip(&*tuple)
            .for_each(|(to, value)| *to = (value * power).round() / power);
        let mut back = rounded;
        transform.apply(meaning, &mut back);
        if back.iter().zip(stored).all(|(&back, &stored)| back as f32 == stored as f32) {
            return tuple.copy_from_slice(&rounded[..tuple.len()]);
        }
        power *= 10.0;
    }
}
