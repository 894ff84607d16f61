//! From one attribute of the file to its column.

use bytemuck::cast_slice_mut;
use half::f16;

use super::budget::Budget;
use super::fault::{Checked, malformed};
use super::node::Node;
use super::pages::{Extent, read_block, wrong_count};
use crate::bytes::Bytes;
use crate::error::quote;
use crate::import::BatchColumn;
use crate::numbers::Storage;
use crate::schema::{Class, Encoding, MAX_WIDTH, Meaning, Schema};

pub(super) struct Attribute<'a> {
    pub class: Class,
    pub name: &'a str,
    /// The elements in its class.
    pub count: usize,
    pub header: Node<'a>,
    pub body: Node<'a>,
}

/// A column, or why there can be none.
pub(super) enum Outcome {
    Kept(BatchColumn),
    Lost(String),
}

impl Attribute<'_> {
    pub(super) fn kind(&self) -> &str {
        self.header.get("type").text().unwrap_or_default()
    }

    pub(super) fn read(&self, budget: &mut Budget) -> Checked<Outcome> {
        let (kind, body) = (self.kind(), self.body);
        let (table, is_array) = match kind {
            "numeric" | "arraydata" => (None, kind == "arraydata"),
            "string" | "stringarray" => (Some(body.get("strings")), kind == "stringarray"),
            "dict" | "dictarray" => (Some(body.get("dicts")), kind == "dictarray"),
            _ => return Ok(Outcome::Lost(format!("of type {}", quote(kind)))),
        };
        let values = body.get(if table.is_some() { "indices" } else { "values" });
        let field = |key| body.get(key).or(values.get(key));
        let width = field("size").or(Node::Integer(1)).count("size")?;
        if !(1..=MAX_WIDTH).contains(&width) {
            return Ok(Outcome::Lost(format!("{width} numbers wide")));
        }
        let declared = field("storage").text().unwrap_or_default();
        let Some(storage) = table.map_or(storage_named(declared), |_| Some(Storage::I32)) else {
            return Ok(Outcome::Lost(format!("stored as {}", quote(declared))));
        };

        let mut schema = Schema::attribute(self.class, self.name, storage, width);
        schema.array = is_array;
        schema.meaning = self.meaning(&schema);
        let mut column = if is_array {
            self.read_arrays(values, schema)?
        } else {
            let extent = Extent { count: self.count, width, storage };
            BatchColumn::new(schema, read_block(values, extent, budget)?)
        };
        if let Some(table) = table {
            index_strings(&mut column, table)?;
        } else if declared == "fpreal16" {
            // Text holds a few digits of each, which must give the same number as binary does.
            let floats: &mut [f32] = cast_slice_mut(&mut column.values);
            floats.iter_mut().for_each(|float| *float = f16::from_f32(*float).to_f32());
        }
        Ok(Outcome::Kept(column))
    }

    fn read_arrays(&self, values: Node, schema: Schema) -> Checked<BatchColumn> {
        let (numbers, ends) = values.rows("values")?;
        let width = schema.width;
        if ends.len() != self.count {
            return wrong_count(ends.len(), self.count);
        } else if let Some(element) = ends.iter().position(|end| !end.is_multiple_of(width)) {
            return malformed(format!("element {element} does not hold whole tuples of {width}"));
        }
        let values = numbers.to(schema.storage);
        let ends = ends.iter().map(|end| (end / width) as u64).collect();
        Ok(BatchColumn { ends, ..BatchColumn::new(schema, values) })
    }

    /// The file's word on how the values transform, or where it has none, the name's.
    fn meaning(&self, schema: &Schema) -> Meaning {
        let type_info = self.header.get("options").get("type");
        let stated = type_info.get("value").or(type_info).text();
        match (stated, schema.width) {
            _ if schema.is_position() => schema.meaning,
            _ if !schema.storage.is_float() => Meaning::None,
            (Some("point" | "hpoint"), 3) => Meaning::Position,
            // `N` and `up` are directions, which a change of units must not stretch.
            (Some("vector"), 3) if schema.meaning != Meaning::Normal => Meaning::Vector,
            (Some("normal"), 3) => Meaning::Normal,
            (Some("color" | "texturecoord"), _) => Meaning::None,
            _ if schema.array => Meaning::None,
            _ => schema.meaning,
        }
    }
}

fn storage_named(name: &str) -> Option<Storage> {
    Some(match name {
        "uint8" | "bool" => Storage::U8,
        "int8" => Storage::I8,
        "uint16" => Storage::U16,
        "int16" => Storage::I16,
        "uint32" => Storage::U32,
        "int32" => Storage::I32,
        "int64" => Storage::I64,
        "fpreal16" | "fpreal32" => Storage::F32,
        "fpreal64" => Storage::F64,
        _ => return None,
    })
}

/// Turns indices into the file's table, which may repeat itself, into the column's own.
/// Dictionaries become JSON.
pub(super) fn index_strings(column: &mut BatchColumn, table: Node) -> Checked<()> {
    column.schema.encoding = Encoding::String;
    let number = |entry: Node| match entry {
        Node::Text(text) => column.strings.index_of(text),
        Node::Null => -1,
        _ => column.strings.index_of(&entry.to_json()),
    };
    let numbers: Vec<i32> = table.items().map(number).collect();
    for index in cast_slice_mut::<u8, i32>(&mut column.values) {
        *index = match numbers.get(*index as usize) {
            Some(&number) => number,
            None if *index < 0 => -1,
            None => {
                let count = numbers.len();
                return malformed(format!("it uses string {index}, but there are {count}"));
            }
        };
    }
    Ok(())
}

/// Cuts the `x y z w` of Houdini 13 and 14 to three, and returns `w` as the `Pw` of later versions,
/// unless it is 1 throughout.
pub(super) fn split_off_weights(position: &mut BatchColumn) -> Option<BatchColumn> {
    let storage = position.schema.storage;
    let (mut places, mut weights) = (Bytes::default(), Bytes::default());
    for tuple in position.values.chunks_exact(4 * storage.size()) {
        let (place, weight) = tuple.split_at(3 * storage.size());
        places.extend(place);
        weights.extend(weight);
    }
    *position = BatchColumn::new(Schema::position(storage), places);
    let is_rational = storage.to_f64(&weights).iter().any(|&weight| weight != 1.0);
    is_rational
        .then(|| BatchColumn::new(Schema::attribute(Class::Point, "Pw", storage, 1), weights))
}
