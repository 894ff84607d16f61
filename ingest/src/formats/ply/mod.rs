//! PLY: ASCII and binary in both byte orders.
//!
//! The parser is our own because the PLY crates hand over one value at a time, which is many times
//! slower than copying columns out of fixed-size records.

mod attributes;
mod body;
mod header;
mod packed_splats;
mod primitives;
mod splats;
mod write;

use attributes::Attributes;
use body::{Body, Rows};
use header::{Element, Format, Header, TYPES};
use packed_splats::{PackedSplats, are_packed};
use primitives::{Layout, Primitives};
pub(crate) use write::write;

use super::{Input, parallel};
use crate::error::quote;
use crate::import::Sink;
use crate::numbers::Storage;
use crate::schema::Class;
use crate::{Error, Result};

const COLOUR: [&str; 3] = ["red", "green", "blue"];

pub(super) fn recognises(head: &[u8]) -> bool {
    let head = head.strip_prefix(b"\xef\xbb\xbf").unwrap_or(head);
    let first_line = head.split(|&byte| byte == b'\n' || byte == b'\r').next().unwrap_or_default();
    first_line.trim_ascii().eq_ignore_ascii_case(b"ply")
}

pub(super) fn read(input: &Input, sink: &mut Sink) -> Result<()> {
    let header = Header::read(input)?;
    let named = |name: &str| header.elements.iter().position(|e| e.name.eq_ignore_ascii_case(name));
    let vertices = named("vertex").ok_or_else(|| {
        Error::new("the header has no `vertex` element", "Export the points").at_line(header.lines)
    })?;
    let mut primitives = Primitives::new(header.elements[vertices].count);
    let mut packed = are_packed(&header.elements[vertices]).then(PackedSplats::default);

    let mut body = Body::new(input, &header);
    for (number, element) in header.elements.iter().enumerate() {
        body.check_room(element)?;
        if let Some(packed) =
            packed.as_mut().filter(|_| element.name == "chunk" && !element.properties.is_empty())
        {
            read_rows(input, element, &mut body, sink, |rows, _| {
                packed.add_chunks(element, &rows)
            })?;
        } else if let Some(packed) = packed.as_mut().filter(|_| number == vertices) {
            // An empty batch declares the columns, even if there are no splats.
            sink.push(&packed.unpack(element, &Rows::new(element))?)?;
            read_rows(input, element, &mut body, sink, |rows, sink| {
                sink.push(&packed.unpack(element, &rows)?)
            })?;
        } else if number == vertices {
            read_points(input, &header, element, &mut body, sink)?;
        } else if element.count == 0 || element.properties.is_empty() {
            continue;
        } else if let Some(layout) = Layout::begin(element, sink)? {
            read_rows(input, element, &mut body, sink, |rows, sink| {
                primitives.push(&layout, &rows, sink)
            })?;
            primitives.end(&layout, sink)?;
        } else {
            read_rows(input, element, &mut body, sink, |_, _| Ok(()))?;
            let (name, count) = (quote(&element.name), element.count);
            sink.warn(format!("the element {name} is not kept (rows: {count})"));
        }
    }
    if body.has_more()? {
        sink.warn("the file has more data than its header declares; the rest is ignored");
    }
    primitives.finish(sink)
}

fn read_points(
    input: &Input,
    header: &Header,
    element: &Element,
    body: &mut Body,
    sink: &mut Sink,
) -> Result<()> {
    let attributes = Attributes::new(Class::Point, element, &header.hints);
    if !attributes.has_position() {
        let cause = "the `vertex` element lacks one of the properties x, y and z";
        return Err(Error::new(cause, "Export the positions").at_line(element.line));
    }
    attributes.declare(sink)?;
    let has_lists = element.properties.iter().any(|property| property.length.is_some());
    if header.format == Format::Ascii || has_lists {
        return read_rows(input, element, body, sink, |rows, sink| {
            sink.push(&attributes.batch(rows.count, &rows.records, &rows.lists))
        });
    }
    let size = attributes.record_size();
    parallel::decode_records(input, sink, (body.offset, element.count, size), |mut records| {
        if header.format == Format::BigEndian {
            attributes.swap_bytes(&mut records);
        }
        attributes.batch(records.len() / size, &records, &[])
    })?;
    body.skip(element.count * size as u64);
    Ok(())
}

fn read_rows(
    input: &Input,
    element: &Element,
    body: &mut Body,
    sink: &mut Sink,
    mut take: impl FnMut(Rows, &mut Sink) -> Result<()>,
) -> Result<()> {
    let mut done = 0;
    while done < element.count {
        let rows = body.read_rows(element, done)?;
        done += rows.count as u64;
        take(rows, sink)?;
        sink.report_progress(body.offset, input.len());
    }
    Ok(())
}

fn type_name(storage: Storage) -> &'static str {
    TYPES.iter().find(|row| row.0 == storage).map_or("", |row| row.1[0])
}
