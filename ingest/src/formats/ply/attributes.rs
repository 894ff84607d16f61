//! From the properties of a PLY element to attributes.

use super::body::{List, Rows};
use super::header::Element;
use super::{COLOUR, splats};
use crate::Result;
use crate::bytes::Bytes;
use crate::formats::names::{Field, Mapping, map_fields};
use crate::formats::records::{Records, Slot};
use crate::import::{Batch, BatchColumn, Sink};
use crate::numbers::Storage;
use crate::schema::{Class, Encoding, Role, Schema};

pub(super) struct Attributes<'a> {
    class: Class,
    element: &'a Element,
    /// Where each property lies in a record. Lists take no room there.
    slots: Vec<Slot>,
    record_size: usize,
    mappings: Vec<Mapping>,
    are_splats: bool,
}

impl<'a> Attributes<'a> {
    pub(super) fn new(class: Class, element: &'a Element, hints: &[(String, Schema)]) -> Self {
        let mut record_size = 0;
        let mut slots = Vec::new();
        for property in &element.properties {
            slots.push(Slot { offset: record_size, storage: property.storage });
            record_size += if property.length.is_some() { 0 } else { property.storage.size() };
        }
        let hinted = from_hints(element, hints);
        let is_foreign = hinted.is_none();
        let mappings = hinted.unwrap_or_else(|| {
            let field = |property: &super::header::Property| Field {
                is_array: property.length.is_some(),
                ..Field::number(&property.name, property.storage)
            };
            map_fields(class, &element.properties.iter().map(field).collect::<Vec<_>>(), &[])
        });
        let are_splats = class == Class::Point && is_foreign && splats::are_splats(&mappings);
        Self { class, element, slots, record_size, mappings, are_splats }
    }

    pub(super) fn without_lists_or(mut self, properties: &[usize]) -> Self {
        let is_named = |mapping: &Mapping| mapping.fields.iter().any(|at| properties.contains(at));
        self.mappings.retain(|mapping| !mapping.schema.array && !is_named(mapping));
        self
    }

    pub(super) fn slot(&self, property: usize) -> Slot {
        self.slots[property]
    }

    pub(super) fn has_position(&self) -> bool {
        self.mappings.iter().any(|mapping| mapping.schema.is_position())
    }

    pub(super) fn record_size(&self) -> usize {
        self.record_size
    }

    pub(super) fn declare(&self, sink: &mut Sink) -> Result<()> {
        let colours = self.mappings.iter().filter(|mapping| mapping.is_unscaled_colour);
        sink.draft.unscaled_colours.extend(colours.map(|mapping| mapping.schema.clone()));
        sink.push(&self.batch(0, &[], &Rows::new(self.element).lists))
    }

    /// For elements without lists.
    pub(super) fn swap_bytes(&self, records: &mut [u8]) {
        for record in records.chunks_exact_mut(self.record_size) {
            for slot in &self.slots {
                record[slot.offset..][..slot.storage.size()].reverse();
            }
        }
    }

    pub(super) fn batch(&self, count: usize, records: &[u8], lists: &[List]) -> Batch {
        let records = Records { bytes: records, size: self.record_size.max(1) };
        let column = |Mapping { schema, fields, .. }: &Mapping| {
            let first = &self.element.properties[fields[0]];
            if first.length.is_some() {
                return list_column(schema, first.storage, &lists[fields[0]]);
            }
            let slots: Vec<Slot> = fields.iter().map(|&field| self.slots[field]).collect();
            BatchColumn::new(schema.clone(), records.gather(&slots, schema.storage))
        };
        let mut columns = self.mappings.iter().map(column).collect();
        if self.are_splats {
            splats::convert(&mut columns);
        }
        Batch { class: self.class, count, columns }
    }
}

fn list_column(schema: &Schema, storage: Storage, list: &List) -> BatchColumn {
    let mut column = BatchColumn::new(schema.clone(), Bytes::default());
    let size = storage.size();
    for range in (0..list.ends.len()).map(|row| list.range(row)) {
        let bytes = &list.values[range.start * size..range.end * size];
        if schema.encoding == Encoding::String {
            let text = String::from_utf8_lossy(bytes);
            column.values.extend(&[if text.is_empty() {
                -1
            } else {
                column.strings.index_of(&text)
            }]);
        } else {
            let tuples = range.len() / schema.width;
            column.values.extend(&bytes[..tuples * schema.width * size]);
            column.ends.push(column.ends.last().unwrap_or(&0) + tuples as u64);
        }
    }
    if schema.array && storage != schema.storage {
        column.values = storage.convert(&column.values, schema.storage);
    }
    column
}

/// The attributes as our own export described them, unless another program has changed the file.
fn from_hints(element: &Element, hints: &[(String, Schema)]) -> Option<Vec<Mapping>> {
    let mut mappings: Vec<Mapping> = Vec::new();
    let mut next = 0_usize;
    for (first_name, schema) in hints {
        let is_string = schema.encoding == Encoding::String;
        let is_list = schema.array || is_string;
        let fields = next..next.checked_add(if is_list { 1 } else { schema.width })?;
        let properties = element.properties.get(fields.clone())?;
        let fits = schema.is_consistent()
            && (schema.class, schema.role) == (Class::Point, Role::Attribute)
            && !(is_string && (schema.array || schema.width > 1))
            && (!schema.is_position() || *schema == Schema::position(schema.storage))
            && properties[0].name == *first_name
            && properties.iter().all(|property| property.length.is_some() == is_list)
            && properties
                .iter()
                .all(|p| is_list || [schema.storage, Storage::F64].contains(&p.storage))
            && mappings.iter().all(|earlier| earlier.schema.name != schema.name);
        if !fits {
            return None;
        }
        next = fields.end;
        let (schema, fields) = (schema.clone(), fields.collect());
        mappings.push(Mapping { schema, fields, is_unscaled_colour: false });
    }
    // 16-bit colour is followed by a copy for other programs.
    let rest = element.properties[next..].iter().map(|property| property.name.as_str());
    let is_copy = mappings.iter().any(|mapping| mapping.schema.name == "Cd") && rest.eq(COLOUR);
    (next == element.properties.len() || is_copy).then_some(mappings)
}
