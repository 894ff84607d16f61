//! The fields of LAS point records. Attributes have the specification's names, as laspy spells them.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use bytemuck::cast_slice_mut;

use super::extra_bytes::{self, ExtraAttribute};
use super::header::Header;
use crate::bytes::{Bytes, array_at};
use crate::formats::records::Records;
use crate::import::{Batch, BatchColumn, Sink};
use crate::numbers::Storage::{self, *};
use crate::schema::{Class, Schema};
use crate::{Error, Result};

/// Fields that point formats have or lack together.
struct Block {
    size: usize,
    /// Name, offset in the block, type and width.
    numbers: &'static [(&'static str, usize, Storage, usize)],
    /// Name, offset in the block and bits of that byte.
    flags: &'static [(&'static str, usize, Range<u8>)],
}

const CORE_0: Block = Block {
    size: 20,
    numbers: &[
        ("intensity", 12, U16, 1),
        ("scan_angle_rank", 16, I8, 1),
        ("user_data", 17, U8, 1),
        ("point_source_id", 18, U16, 1),
    ],
    flags: &[
        ("return_number", 14, 0..3),
        ("number_of_returns", 14, 3..6),
        ("scan_direction_flag", 14, 6..7),
        ("edge_of_flight_line", 14, 7..8),
        ("classification", 15, 0..5),
        ("synthetic", 15, 5..6),
        ("key_point", 15, 6..7),
        ("withheld", 15, 7..8),
    ],
};
const CORE_6: Block = Block {
    size: 22,
    numbers: &[
        ("intensity", 12, U16, 1),
        ("classification", 16, U8, 1),
        ("user_data", 17, U8, 1),
        ("scan_angle", 18, I16, 1),
        ("point_source_id", 20, U16, 1),
    ],
    flags: &[
        ("return_number", 14, 0..4),
        ("number_of_returns", 14, 4..8),
        ("synthetic", 15, 0..1),
        ("key_point", 15, 1..2),
        ("withheld", 15, 2..3),
        ("overlap", 15, 3..4),
        ("scanner_channel", 15, 4..6),
        ("scan_direction_flag", 15, 6..7),
        ("edge_of_flight_line", 15, 7..8),
    ],
};
const TIME: Block = Block { size: 8, numbers: &[("gps_time", 0, F64, 1)], flags: &[] };
const COLOUR: Block = Block { size: 6, numbers: &[("Cd", 0, U16, 3)], flags: &[] };
const INFRARED: Block = Block { size: 2, numbers: &[("nir", 0, U16, 1)], flags: &[] };
const WAVEFORM: Block = Block {
    size: 29,
    numbers: &[
        ("wavepacket_index", 0, U8, 1),
        ("wavepacket_offset", 1, U64, 1),
        ("wavepacket_size", 9, U32, 1),
        ("return_point_wave_location", 13, F32, 1),
        ("x_t", 17, F32, 1),
        ("y_t", 21, F32, 1),
        ("z_t", 25, F32, 1),
    ],
    flags: &[],
};

const POINT_FORMATS: [&[Block]; 11] = [
    &[CORE_0],
    &[CORE_0, TIME],
    &[CORE_0, COLOUR],
    &[CORE_0, TIME, COLOUR],
    &[CORE_0, TIME, WAVEFORM],
    &[CORE_0, TIME, COLOUR, WAVEFORM],
    &[CORE_6, TIME],
    &[CORE_6, TIME, COLOUR],
    &[CORE_6, TIME, COLOUR, INFRARED],
    &[CORE_6, TIME, WAVEFORM],
    &[CORE_6, TIME, COLOUR, INFRARED, WAVEFORM],
];

struct StandardField {
    schema: Schema,
    offset: usize,
    bits: Option<Range<u8>>,
}

pub(super) struct PointLayout<'a> {
    header: &'a Header,
    standard: Vec<StandardField>,
    extra: Vec<ExtraAttribute>,
    /// Whether the format has colour, and all of it so far is zero.
    has_blank_colour: AtomicBool,
    withheld: AtomicUsize,
}

impl<'a> PointLayout<'a> {
    pub(super) fn new(header: &'a Header, sink: &mut Sink) -> Result<Self> {
        let format = header.point_format;
        let blocks = POINT_FORMATS.get(usize::from(format)).ok_or_else(|| {
            Error::malformed(format!("point format {format} is not one of 0 to 10")).at_byte(104)
        })?;
        let mut standard = Vec::new();
        let mut size = 0;
        for block in *blocks {
            let field = |name, offset, storage, width, bits| StandardField {
                schema: Schema::attribute(Class::Point, name, storage, width),
                offset: size + offset,
                bits,
            };
            standard.extend(block.numbers.iter().map(|n| field(n.0, n.1, n.2, n.3, None)));
            standard.extend(block.flags.iter().map(|f| field(f.0, f.1, U8, 1, Some(f.2.clone()))));
            size += block.size;
        }
        standard.sort_by_key(|field| field.offset);
        if header.record_size < size {
            let actual = header.record_size;
            let cause = format!("point format {format} needs {size} bytes a point, not {actual}");
            return Err(Error::malformed(cause).at_byte(105));
        }

        let colour = standard.iter().find(|field| field.schema.name == "Cd");
        sink.draft.unscaled_colours.extend(colour.map(|field| field.schema.clone()));
        let mut taken = vec!["P", "blank_rgb"];
        taken.extend(standard.iter().map(|field| field.schema.name.as_str()));
        let extra = extra_bytes::describe(header, size, &taken, sink)?;
        Ok(Self {
            header,
            has_blank_colour: colour.is_some().into(),
            withheld: 0.into(),
            standard,
            extra,
        })
    }

    pub(super) fn has_blank_colour(&self) -> bool {
        self.has_blank_colour.load(Ordering::Relaxed)
    }

    /// The points so far that are marked as deleted.
    pub(super) fn withheld(&self) -> usize {
        self.withheld.load(Ordering::Relaxed)
    }

    pub(super) fn batch(&self, records: &[u8]) -> Batch {
        let records = Records { bytes: records, size: self.header.record_size };
        let mut columns = vec![BatchColumn::new(Schema::position(F64), self.positions(records))];
        for StandardField { schema, offset, bits } in &self.standard {
            let mut values = records.copy(*offset, schema.tuple_size());
            if let Some(bits) = bits {
                let (shift, mask) = (bits.start, (1 << bits.len()) - 1);
                values.iter_mut().for_each(|byte| *byte = (*byte >> shift) & mask);
            }
            if schema.name == "Cd" && values.iter().any(|&byte| byte != 0) {
                self.has_blank_colour.store(false, Ordering::Relaxed);
            }
            if schema.name == "withheld" {
                let count = values.iter().filter(|&&flag| flag != 0).count();
                self.withheld.fetch_add(count, Ordering::Relaxed);
            }
            columns.push(BatchColumn::new(schema.clone(), values));
        }
        columns.extend(self.extra.iter().map(|attribute| attribute.column(records)));
        Batch { class: Class::Point, count: records.count(), columns }
    }

    fn positions(&self, records: Records) -> Bytes {
        let Header { scale, offset, .. } = self.header;
        let mut bytes = Bytes::zeroed(records.count() * size_of::<[f64; 3]>());
        let positions: &mut [[f64; 3]] = cast_slice_mut(&mut bytes);
        for (position, record) in positions.iter_mut().zip(records.bytes.chunks_exact(records.size))
        {
            *position = std::array::from_fn(|axis| {
                f64::from(i32::from_le_bytes(array_at(record, 4 * axis))) * scale[axis]
                    + offset[axis]
            });
        }
        bytes
    }
}
