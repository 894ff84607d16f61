//! Unity's point cache: a text header, then one frame of fixed-size records.

use std::io::{BufRead, Read};

use super::names::{Field, Mapping, map_fields};
use super::records::{Records, Slot};
use super::{Input, MAX_FIELDS};
use crate::bytes::Bytes;
use crate::error::quote;
use crate::import::{Batch, BatchColumn, Sink};
use crate::numbers::Storage;
use crate::schema::Class;
use crate::{Error, Result};

const MAX_HEADER_SIZE: u64 = 1 << 20;
const BATCH_SIZE: usize = 1 << 20;
const TYPES: [(&str, Storage); 8] = [
    ("char", Storage::I8),
    ("uchar", Storage::U8),
    ("short", Storage::I16),
    ("ushort", Storage::U16),
    ("int", Storage::I32),
    ("uint", Storage::U32),
    ("float", Storage::F32),
    ("double", Storage::F64),
];

pub(super) fn recognises(head: &[u8]) -> bool {
    let head = head.strip_prefix(b"\xef\xbb\xbf").unwrap_or(head);
    head.split(|&byte| byte == b'\n').next().is_some_and(|line| line.trim_ascii() == b"pcache")
}

#[derive(Default)]
struct Header {
    is_text: bool,
    count: u64,
    fields: Vec<Field>,
    size: u64,
    lines: u64,
}

pub(super) fn read(input: &Input, sink: &mut Sink) -> Result<()> {
    let header = read_header(input)?;
    let mappings = map_fields(Class::Point, &header.fields, &[]);
    if !mappings.iter().any(|mapping| mapping.schema.is_position()) {
        let cause = "the cache lacks one of position.x, position.y and position.z";
        return Err(Error::new(cause, "Export the positions").at_line(header.lines));
    }
    // Unity's float colours are linear, however bright.
    let colours = mappings
        .iter()
        .filter(|mapping| mapping.is_unscaled_colour && !mapping.schema.storage.is_float());
    sink.draft.unscaled_colours.extend(colours.map(|mapping| mapping.schema.clone()));

    let mut size = 0;
    let slot = |field: &Field| {
        size += field.storage.size();
        Slot { offset: size - field.storage.size(), storage: field.storage }
    };
    let slots: Vec<Slot> = header.fields.iter().map(slot).collect();
    let mut push = |bytes: &[u8]| sink.push(&batch(Records { bytes, size }, &slots, &mappings));
    push(&[])?;
    if header.is_text {
        return read_text(input, &header, size, &mut push);
    }
    let total = header.count.saturating_mul(size as u64);
    if total > input.len() - header.size {
        let cause = format!("the header claims {} points, more than the file holds", header.count);
        return Err(Error::truncated(cause).at_byte(input.len()));
    }
    let step = BATCH_SIZE.next_multiple_of(size);
    for start in (0..total).step_by(step) {
        push(&input.read_at(
            header.size + start,
            (total - start).min(step as u64),
            "its points",
        )?)?;
    }
    Ok(())
}

fn batch(records: Records, slots: &[Slot], mappings: &[Mapping]) -> Batch {
    let column = |mapping: &Mapping| {
        let slots: Vec<Slot> = mapping.fields.iter().map(|&field| slots[field]).collect();
        BatchColumn::new(mapping.schema.clone(), records.gather(&slots, mapping.schema.storage))
    };
    Batch {
        class: Class::Point,
        count: records.count(),
        columns: mappings.iter().map(column).collect(),
    }
}

fn read_text(
    input: &Input,
    header: &Header,
    size: usize,
    push: &mut impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let wanted = header.count.saturating_mul(header.fields.len() as u64);
    let (mut records, mut numbers, mut last_line) = (Bytes::default(), 0, header.lines);
    for line in input.stream(header.size).split(b'\n') {
        last_line += 1;
        for word in String::from_utf8_lossy(&line.map_err(Error::reading)?).split_ascii_whitespace()
        {
            let fault =
                |what: &str| Error::malformed(format!("{} {what}", quote(word))).at_line(last_line);
            if numbers == wanted {
                return Err(fault("follows the last point that the header counts"));
            }
            let storage = header.fields[(numbers % header.fields.len() as u64) as usize].storage;
            storage.write_float(word.parse().map_err(|_| fault("is not a number"))?, &mut records);
            numbers += 1;
            if records.len() == BATCH_SIZE.next_multiple_of(size) {
                push(&std::mem::take(&mut records))?;
            }
        }
    }
    if numbers < wanted {
        let cause = format!("the header claims {} points, more than the file holds", header.count);
        return Err(Error::truncated(cause).at_line(last_line));
    }
    push(&records)
}

fn read_header(input: &Input) -> Result<Header> {
    let (mut header, mut stream) = (Header::default(), input.stream(0).take(MAX_HEADER_SIZE));
    loop {
        let mut bytes = Vec::new();
        header.size += stream.read_until(b'\n', &mut bytes).map_err(Error::reading)? as u64;
        header.lines += 1;
        let line = String::from_utf8_lossy(&bytes);
        let fault = || {
            Error::malformed(format!(
                "{} is not a line of a point cache's header",
                quote(line.trim())
            ))
            .at_line(header.lines)
        };
        match line.split_ascii_whitespace().collect::<Vec<_>>()[..] {
            _ if bytes.is_empty() => {
                return Err(
                    Error::truncated("the header has no `end_header`").at_line(header.lines)
                );
            }
            ["end_header"] => return Ok(header),
            ["format", format @ ("ascii" | "binary"), ..] => header.is_text = format == "ascii",
            ["elements", count] => header.count = count.parse().map_err(|_| fault())?,
            ["property", kind, name] if header.fields.len() < MAX_FIELDS => {
                let (_, storage) =
                    TYPES.into_iter().find(|(known, _)| *known == kind).ok_or_else(fault)?;
                header.fields.push(Field::number(name, storage));
            }
            [] | ["comment", ..] => {}
            _ if header.lines == 1 => {}
            _ => return Err(fault()),
        }
    }
}
