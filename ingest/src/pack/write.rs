//! Writing a pack file.

use std::io::{self, Seek, Write};

use super::layout::{ALIGNMENT, ColumnEntry, Extent, HEADER_SIZE, Table, encode_header};
use super::{Column, Facts};
use crate::bytes::Blob;

/// Bytes that can be written without all being in memory.
pub(crate) trait Section {
    fn byte_count(&self) -> u64;
    fn for_each_piece(&self, visit: &mut dyn FnMut(&[u8]) -> io::Result<()>) -> io::Result<()>;
}

impl Section for Blob {
    fn byte_count(&self) -> u64 {
        self.len() as u64
    }

    fn for_each_piece(&self, visit: &mut dyn FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
        // Small enough to be still in cache for the write after the checksum.
        self.chunks(1 << 18).try_for_each(visit)
    }
}

/// `progress` hears the fraction written.
pub(crate) fn write_pack<S: Section>(
    out: &mut (impl Write + Seek),
    facts: &Facts,
    columns: &[Column<S>],
    progress: &mut dyn FnMut(f64),
) -> io::Result<()> {
    let total: u64 = columns.iter().flat_map(Column::sections).map(S::byte_count).sum();
    let mut written = 0;
    let mut offset = HEADER_SIZE as u64;
    let mut table = Table { facts: facts.clone(), columns: Vec::new() };
    out.write_all(&[0; HEADER_SIZE])?;
    for column in columns {
        let mut sections = [Extent::default(); 4];
        for (extent, section) in sections.iter_mut().zip(column.sections()) {
            let mut checksum = crc32fast::Hasher::new();
            section.for_each_piece(&mut |piece| {
                checksum.update(piece);
                written += piece.len();
                progress(written as f64 / total.max(1) as f64);
                out.write_all(piece)
            })?;
            let length = section.byte_count();
            let padded = length.next_multiple_of(ALIGNMENT);
            let padding = &[0; ALIGNMENT as usize][..(padded - length) as usize];
            checksum.update(padding);
            out.write_all(padding)?;
            *extent = Extent { offset, length, crc32: checksum.finalize() };
            offset += padded;
        }
        table.columns.push(ColumnEntry { schema: column.schema.clone(), sections });
    }
    let table = serde_json::to_vec(&table)?;
    out.write_all(&table)?;
    out.rewind()?;
    let length = table.len() as u64;
    out.write_all(&encode_header(Extent { offset, length, crc32: crc32fast::hash(&table) }))
}
