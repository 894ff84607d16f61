//! LAZ: point records compressed in chunks, which decompress independently.
//!
//! The `laz` crate allocates whatever a file claims, so every claim is checked here first.

use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};

use laz::laszip::ChunkTable;
use laz::record::{
    LayeredPointRecordDecompressor, RecordDecompressor, SequentialPointRecordDecompressor,
};
use laz::{LazItemType, LazVlr};

use super::header::{Header, LASZIP};
use super::points::PointLayout;
use crate::bytes::array_at;
use crate::formats::{Input, parallel};
use crate::import::Sink;
use crate::{Error, Result};

/// Chunks that unpack to more bytes than this are decompressed in turn and in pieces.
const MAX_PARALLEL_CHUNK: u64 = 16 << 20;
/// The first LASzip compressor, which has no chunks.
const POINTWISE: u16 = 1;

struct Chunk {
    start: u64,
    size: u64,
    points: u64,
}

pub(super) fn read(
    input: &Input,
    header: &Header,
    layout: &PointLayout,
    sink: &mut Sink,
) -> Result<()> {
    if header.point_count == 0 {
        return Ok(());
    }
    let (settings, is_chunked) = read_settings(header).map_err(|error| error.at_byte(104))?;
    let (start, points) = (header.points_start, header.point_count);
    let chunks = match is_chunked {
        true => read_chunk_table(input, header, &settings)?,
        false => vec![Chunk { start, size: header.points_end - start, points }],
    };
    // The count is not yet proven, but real points take over a byte each.
    sink.expect_points(points.min(input.len()));
    let size = header.record_size as u64;
    if chunks.iter().all(|chunk| chunk.points <= MAX_PARALLEL_CHUNK / size) {
        return parallel::decode_in_order(&chunks, input, sink, |chunk| {
            let records = Decoder::new(input, chunk, &settings)?.next(chunk.points)?;
            Ok((layout.batch(&records), chunk.start + chunk.size))
        });
    }
    let (step, mut done) = (MAX_PARALLEL_CHUNK / size / 8, 0);
    for chunk in &chunks {
        let mut decoder = Decoder::new(input, chunk, &settings)?;
        for first in (0..chunk.points).step_by(step as usize) {
            let count = step.min(chunk.points - first);
            sink.push(&layout.batch(&decoder.next(count)?))?;
            done += count;
            sink.report_progress(done, points);
        }
    }
    Ok(())
}

fn read_settings(header: &Header) -> Result<(LazVlr, bool)> {
    let record = (header.record(LASZIP)).ok_or_else(|| {
        Error::malformed("the points are compressed, but there is no LASzip record")
    })?;
    let settings = LazVlr::from_buffer(record)
        .map_err(|error| Error::malformed(format!("the LASzip record is invalid ({error})")))?;
    let has_own_size =
        |item: &laz::LazItem| item.size() > 0 && item.size() == item_size(item.item_type());
    let total: usize = settings.items().iter().map(|item| usize::from(item.size())).sum();
    if total != header.record_size || !settings.items().iter().all(has_own_size) {
        return Err(Error::malformed("the LASzip record does not match the point format"));
    }
    Ok((settings, u16::from_le_bytes(array_at(record, 0)) != POINTWISE))
}

fn item_size(item: LazItemType) -> u16 {
    match item {
        LazItemType::Byte(count) | LazItemType::Byte14(count) => count,
        LazItemType::Point10 => 20,
        LazItemType::Point14 => 30,
        LazItemType::RGB12 | LazItemType::RGB14 => 6,
        LazItemType::GpsTime | LazItemType::RGBNIR14 => 8,
        LazItemType::WavePacket13 | LazItemType::WavePacket14 => 29,
    }
}

fn read_chunk_table(input: &Input, header: &Header, settings: &LazVlr) -> Result<Vec<Chunk>> {
    let offset_at = |at| -> Result<i64> {
        Ok(i64::from_le_bytes(array_at(&input.read_at(at, 8, "its points")?, 0)))
    };
    let mut start = header.points_start + 8;
    let table_start = match offset_at(header.points_start)? {
        // A writer that could not seek puts the offset last.
        -1 => offset_at(input.len() - 8)?,
        offset => offset,
    } as u64;
    if table_start < start || table_start > input.len() - 8 {
        let cause = "the table of compressed chunks is missing";
        return Err(Error::truncated(cause).at_byte(table_start.min(input.len())));
    }
    let invalid =
        || Error::malformed("the table of compressed chunks is damaged").at_byte(table_start);
    let count = u32::from_le_bytes(array_at(&input.read_at(table_start, 8, "its chunk table")?, 4));
    // Every chunk starts with one whole record, though a writer may end with an empty chunk.
    if u64::from(count) > (table_start - start) / header.record_size as u64 + 1 {
        return Err(invalid());
    }
    let is_variable = settings.uses_variable_size_chunks();
    let most_bytes = (input.len() - table_start).min(64 + 16 * u64::from(count));
    let bytes = input.read_at(table_start, most_bytes, "its chunk table")?;
    let table = guarded(|| ChunkTable::read(&mut Cursor::new(bytes), is_variable));

    let mut chunks = Vec::new();
    let mut left = header.point_count;
    for entry in &table.ok_or_else(invalid)? {
        let capacity = if is_variable { entry.point_count } else { settings.chunk_size().into() };
        if entry.byte_count > table_start - start {
            return Err(invalid());
        }
        let chunk = Chunk { start, size: entry.byte_count, points: capacity.min(left) };
        start += chunk.size;
        left -= chunk.points;
        chunks.extend((chunk.points > 0).then_some(chunk));
    }
    if left > 0 {
        let (declared, most) = (header.point_count, header.point_count - left);
        let cause =
            format!("the header declares {declared} points, but the file holds at most {most}");
        return Err(Error::truncated(cause).at_byte(table_start));
    }
    Ok(chunks)
}

struct Decoder {
    records: Box<dyn RecordDecompressor<Cursor<Vec<u8>>>>,
    start: u64,
}

impl Decoder {
    fn new(input: &Input, chunk: &Chunk, settings: &LazVlr) -> Result<Self> {
        let bytes = input.read_at(chunk.start, chunk.size, "its points")?;
        let is_layered = settings.items().iter().any(|item| item.version() >= 3);
        if is_layered && !layers_fit(&bytes, chunk.points, settings) {
            return Err(damaged_chunk(chunk.start));
        }
        let mut records: Box<dyn RecordDecompressor<_>> = match is_layered {
            true => Box::new(LayeredPointRecordDecompressor::new(Cursor::new(bytes))),
            false => Box::new(SequentialPointRecordDecompressor::new(Cursor::new(bytes))),
        };
        records.set_fields_from(settings.items()).map_err(|error| {
            let cause = format!("this kind of LAZ compression is not supported ({error})");
            Error::new(cause, "Save the file as LAS").at_byte(chunk.start)
        })?;
        Ok(Self { records, start: chunk.start })
    }

    fn next(&mut self, points: u64) -> Result<Vec<u8>> {
        let mut bytes = vec![0; points as usize * self.records.record_size()];
        guarded(|| self.records.decompress_many(&mut bytes))
            .ok_or_else(|| damaged_chunk(self.start))?;
        Ok(bytes)
    }
}

/// A layered chunk is one whole record, its number of points, each layer's size, then the layers.
fn layers_fit(chunk: &[u8], points: u64, settings: &LazVlr) -> bool {
    let layers = |item: &laz::LazItem| match item.item_type() {
        LazItemType::Point14 => 9,
        LazItemType::RGBNIR14 => 2,
        LazItemType::Byte14(count) => usize::from(count),
        _ => 1,
    };
    let start = settings.items_size() as usize;
    let end = start + 4 + 4 * settings.items().iter().map(layers).sum::<usize>();
    chunk.get(start..end).is_some_and(|words| {
        let mut words = words.as_chunks().0.iter().map(|&word| u64::from(u32::from_le_bytes(word)));
        words.next() >= Some(points) && words.sum::<u64>() <= (chunk.len() - end) as u64
    })
}

/// LAZ has no checksums, and damaged data can lead its decoder out of bounds.
fn guarded<T>(decode: impl FnOnce() -> std::io::Result<T>) -> Option<T> {
    catch_unwind(AssertUnwindSafe(decode)).ok()?.ok()
}

fn damaged_chunk(start: u64) -> Error {
    let cause = "a compressed chunk is damaged, or holds fewer points than the header declares";
    Error::new(cause, "Copy or export the file again").at_byte(start)
}
