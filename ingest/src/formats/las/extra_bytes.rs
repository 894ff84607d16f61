//! The attributes that a LAS file adds after the standard fields of each point.

use bytemuck::cast_slice_mut;

use super::header::{EXTRA_BYTES, Header, fixed_text};
use crate::bytes::array_at;
use crate::formats::MAX_FIELDS;
use crate::formats::names::{Field, Mapping, map_fields};
use crate::formats::records::{Records, Slot};
use crate::import::{BatchColumn, Sink};
use crate::numbers::Storage::{self, *};
use crate::schema::{Class, Schema};
use crate::{Error, Result};

const DESCRIPTOR_SIZE: usize = 192;
/// Data types 1 to 10. The next ten are pairs of them, and the ten after that triples.
const TYPES: [Storage; 10] = [U8, I8, U16, I16, U32, I32, U64, I64, F32, F64];
const HAS_NO_DATA: u8 = 1;
const HAS_SCALE: u8 = 1 << 3;
const HAS_OFFSET: u8 = 1 << 4;
const UNSCALED: Scaling = Scaling { factor: 1.0, offset: 0.0, no_data: None };

#[derive(Clone, Copy, PartialEq)]
struct Scaling {
    factor: f64,
    offset: f64,
    /// The stored number that stands for none. It becomes NaN.
    no_data: Option<f64>,
}

pub(super) struct ExtraAttribute {
    schema: Schema,
    slots: Vec<Slot>,
    /// One for each component.
    scalings: Vec<Scaling>,
}

impl ExtraAttribute {
    pub(super) fn column(&self, records: Records) -> BatchColumn {
        let mut values = records.gather(&self.slots, self.schema.storage);
        if self.scalings.iter().any(|&scaling| scaling != UNSCALED) {
            let numbers: &mut [f64] = cast_slice_mut(&mut values);
            for (number, scaling) in numbers.iter_mut().zip(self.scalings.iter().cycle()) {
                let Scaling { factor, offset, no_data } = *scaling;
                *number =
                    if Some(*number) == no_data { f64::NAN } else { *number * factor + offset };
            }
        }
        BatchColumn::new(self.schema.clone(), values)
    }
}

/// The numbers found so far, and the offset of the next.
struct Components {
    fields: Vec<Field>,
    slots: Vec<Slot>,
    scalings: Vec<Scaling>,
    offset: usize,
}

impl Components {
    fn add(&mut self, name: &str, storage: Storage, scalings: &[Scaling]) {
        for (i, &scaling) in scalings.iter().enumerate() {
            let name = if scalings.len() == 1 { name.to_owned() } else { format!("{name}.{i}") };
            self.fields.push(Field::number(&name, if scaling == UNSCALED { storage } else { F64 }));
            self.slots.push(Slot { offset: self.offset, storage });
            self.scalings.push(scaling);
            self.offset += storage.size();
        }
    }
}

/// The attributes that fill a record from `offset` to its end.
pub(super) fn describe(
    header: &Header,
    offset: usize,
    taken: &[&str],
    sink: &mut Sink,
) -> Result<Vec<ExtraAttribute>> {
    if header.record_size - offset > MAX_FIELDS {
        let cause = format!("each point has more than {MAX_FIELDS} extra bytes");
        return Err(Error::new(cause, "Export fewer attributes").at_byte(105));
    }
    let mut found = Components { fields: vec![], slots: vec![], scalings: vec![], offset };
    for descriptor in header.record(EXTRA_BYTES).unwrap_or_default().chunks_exact(DESCRIPTOR_SIZE) {
        let parsed = parse_descriptor(descriptor).filter(|(storage, scalings)| {
            found.offset + storage.size() * scalings.len() <= header.record_size
        });
        let Some((storage, scalings)) = parsed else {
            sink.warn(
                "the description of the extra bytes does not fit the points, so some is ignored",
            );
            break;
        };
        let name = fixed_text(&descriptor[4..36]);
        found.add(if name.is_empty() { "extra" } else { &name }, storage, &scalings);
    }
    found.add("extra_bytes", U8, &vec![UNSCALED; header.record_size - found.offset]);

    let attribute = |Mapping { schema, fields, is_unscaled_colour }| {
        sink.draft.unscaled_colours.extend(is_unscaled_colour.then(|| schema.clone()));
        let slots = fields.iter().map(|&i| found.slots[i]).collect();
        ExtraAttribute {
            schema,
            slots,
            scalings: fields.iter().map(|&i| found.scalings[i]).collect(),
        }
    };
    Ok(map_fields(Class::Point, &found.fields, taken).into_iter().map(attribute).collect())
}

/// The type, and a scaling for each component.
fn parse_descriptor(descriptor: &[u8]) -> Option<(Storage, Vec<Scaling>)> {
    let options = descriptor[3];
    let index = match descriptor[2] {
        // Undocumented bytes, counted by the options field.
        0 => return Some((U8, vec![UNSCALED; options.into()])),
        data_type @ 1..=30 => usize::from(data_type - 1),
        _ => return None,
    };
    let option = |flag: u8, at: usize, default: f64| {
        if options & flag == 0 { default } else { f64::from_le_bytes(array_at(descriptor, at)) }
    };
    let storage = TYPES[index % 10];
    let no_data = |at: usize| match (storage, array_at(descriptor, at)) {
        (F32, bytes) => Some(f64::from(f64::from_le_bytes(bytes) as f32)),
        (F64, bytes) => Some(f64::from_le_bytes(bytes)),
        // As floats, these would lose digits.
        (U64 | I64, _) => None,
        (_, bytes) => Some(i64::from_le_bytes(bytes) as f64),
    };
    let scaling = |i| Scaling {
        factor: option(HAS_SCALE, 112 + 8 * i, 1.0),
        offset: option(HAS_OFFSET, 136 + 8 * i, 0.0),
        no_data: no_data(40 + 8 * i).filter(|_| options & HAS_NO_DATA != 0),
    };
    Some((storage, (0..=index / 10).map(scaling).collect()))
}
