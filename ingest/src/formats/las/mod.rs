//! LAS 1.0 to 1.4 in every point format, plain or compressed (LAZ, COPC).
//!
//! The `laz` crate decompresses. The records are our own to take apart, because the `las` crate
//! builds a struct for every point and leaves extra bytes undecoded.

mod compressed;
mod extra_bytes;
mod header;
mod points;
mod units;

use header::Header;
use points::PointLayout;

use super::{Input, parallel};
use crate::import::Sink;
use crate::{Error, Result, Up};

pub(super) fn recognises(head: &[u8]) -> bool {
    head.starts_with(b"LASF")
}

pub(super) fn read(input: &Input, sink: &mut Sink) -> Result<()> {
    let header = Header::read(input)?;
    let layout = PointLayout::new(&header, sink)?;
    sink.draft.up = Some(Up::Z);
    units::apply(&header, sink);
    sink.push(&layout.batch(&[]))?;
    if header.is_compressed {
        compressed::read(input, &header, &layout, sink)?;
    } else {
        read_plain(input, &header, &layout, sink)?;
    }
    if let count @ 1.. = layout.withheld() {
        sink.warn(format!(
            "{count} point(s) are marked as withheld, but are kept; an effect can leave them out by `p.withheld`"
        ));
    }
    if header.point_count > 0 && layout.has_blank_colour() {
        sink.rename_point_attribute("Cd", "blank_rgb");
        sink.warn(
            "every colour is zero, as in a scan that was never coloured, so there is no `Cd`",
        );
    }
    Ok(())
}

fn read_plain(input: &Input, header: &Header, layout: &PointLayout, sink: &mut Sink) -> Result<()> {
    let Header { points_start, points_end, point_count, record_size, .. } = *header;
    let room = (points_end - points_start) / record_size as u64;
    if point_count > room {
        let cause = format!("the header declares {point_count} points, but the file holds {room}");
        return Err(Error::truncated(cause).at_byte(points_end));
    }
    if room > point_count && !header.has_waveform_data {
        sink.warn(format!(
            "the file has room for {room} points, but only the {point_count} that its header \
             declares are read"
        ));
    }
    let records = (points_start, point_count, record_size);
    parallel::decode_records(input, sink, records, |records| layout.batch(&records))
}
