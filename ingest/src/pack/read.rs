//! Reading a pack file, and everything that must hold before it is trusted.
//!
//! Opening checks what is cheap: the table, and that every section has the size that its schema
//! implies. Accessors rely on that and on nothing else. What the sections hold is for `verify`.

use std::collections::HashSet;
use std::path::Path;

use bytemuck::cast_slice;

use super::layout::{ALIGNMENT, ColumnEntry, HEADER_SIZE, Table, damaged, decode_header};
use super::{Column, Facts, Pack};
use crate::Result;
use crate::bytes::Blob;
use crate::error::quote;
use crate::numbers::Storage;
use crate::schema::{Class, Encoding, Schema};

/// A pack as it lies in its file.
pub(super) struct Stored {
    file: Blob,
    columns: Vec<ColumnEntry>,
}

impl Stored {
    pub(super) fn verify(&self) -> Result<()> {
        self.columns.iter().try_for_each(|column| self.verify_column(column))
    }

    fn verify_column(&self, column: &ColumnEntry) -> Result<()> {
        for extent in column.sections {
            let end = extent.offset + extent.length.next_multiple_of(ALIGNMENT);
            if crc32fast::hash(&self.file[extent.offset as usize..end as usize]) != extent.crc32 {
                return Err(bad_column(&column.schema, "fails its checksum").at_byte(extent.offset));
            }
        }
        Ok(())
    }
}

pub(super) fn parse(file: Blob, path: Option<&Path>) -> Result<Pack> {
    let place = decode_header(&file)?;
    let (length, promised) = (file.len() as u64, place.offset.saturating_add(place.length));
    if length != promised {
        let fault = format!("it has {length} bytes, and its header says {promised}");
        return Err(damaged(fault).at_byte(length.min(promised)));
    }
    let text = &file[place.offset as usize..];
    if crc32fast::hash(text) != place.crc32 {
        return Err(damaged("its table fails its checksum").at_byte(place.offset));
    }
    let table: Table = serde_json::from_slice(text).map_err(|error| {
        damaged(format!("its table is invalid ({error})")).at_byte(place.offset)
    })?;

    // Sections must tile the file, or some byte would escape the checksums.
    let misplaced = || damaged("its sections overlap or leave a gap").at_byte(place.offset);
    let mut offset = HEADER_SIZE as u64;
    for extent in table.columns.iter().flat_map(|column| column.sections) {
        if extent.offset != offset || extent.length > length || offset > place.offset {
            return Err(misplaced());
        }
        offset += extent.length.next_multiple_of(ALIGNMENT);
    }
    if offset != place.offset {
        return Err(misplaced());
    }

    let column = |entry: &ColumnEntry| {
        Column::from_sections(entry.schema.clone(), entry.sections)
            .map(|at| file.slice(at.offset as usize..(at.offset + at.length) as usize))
    };
    let columns = table.columns.iter().map(column).collect();
    let stored = Stored { file, columns: table.columns };
    // Frame columns say where everything else is, so they count as part of the table.
    for column in stored.columns.iter().filter(|column| column.schema.class == Class::Frame) {
        stored.verify_column(column)?;
    }
    Pack::checked(table.facts, columns, Some(stored), path).map_err(|e| e.at_byte(place.offset))
}

pub(super) fn check_shapes(facts: &Facts, columns: &[Column]) -> Result<()> {
    let mut names = HashSet::new();
    for Column { schema, values, ends, string_ends, .. } in columns {
        if !schema.is_consistent() || !names.insert((schema.class, schema.role, &schema.name)) {
            return Err(bad_column(schema, "is repeated or has an impossible type"));
        }
        let count = facts.counts[schema.class as usize];
        let fits = match schema.array {
            true => count.checked_mul(8) == Some(ends.len()),
            false => {
                ends.is_empty() && count.checked_mul(schema.tuple_size()) == Some(values.len())
            }
        };
        if !fits || values.len() % schema.tuple_size() != 0 || string_ends.len() % 8 != 0 {
            return Err(bad_column(schema, "has the wrong length"));
        }
    }
    if !columns.iter().any(|column| column.schema == Schema::position(Storage::F32)) {
        return Err(damaged("it has no positions"));
    }
    if facts.rig.as_ref().is_some_and(|rig| !rig.is_whole(facts.counts[Class::Bone as usize])) {
        return Err(damaged("its bones, nodes and clips do not fit each other"));
    }
    if !facts.transform.scale.iter().all(|&scale| scale > 0.0) {
        return Err(damaged("its scale is not positive"));
    }
    Ok(())
}

pub(super) fn check_references(pack: &Pack) -> Result<()> {
    for Column { schema, values, ends, string_ends, string_bytes } in pack.columns() {
        if schema.array && !divides(cast_slice(ends), values.len() / schema.tuple_size()) {
            return Err(bad_column(schema, "has arrays that do not match its values"));
        }
        if schema.encoding == Encoding::String {
            let ends: &[u64] = cast_slice(string_ends);
            let is_text = str::from_utf8(string_bytes)
                .is_ok_and(|text| ends.iter().all(|&end| text.is_char_boundary(end as usize)));
            let exists = |&index: &i32| (-1..ends.len() as i64).contains(&index.into());
            if !(is_text
                && divides(ends, string_bytes.len())
                && cast_slice(values).iter().all(exists))
            {
                return Err(bad_column(schema, "names strings that it does not hold"));
            }
        }
    }
    match (0..pack.frame_count()).find(|&i| pack.frame(i).is_some_and(|f| !f.is_connected())) {
        Some(frame) => Err(damaged(format!("frame {frame} names points or bones that it lacks"))),
        None => Ok(()),
    }
}

/// Whether `ends` cuts exactly `total` items into consecutive runs.
fn divides(ends: &[u64], total: usize) -> bool {
    ends.is_sorted() && ends.last().copied().unwrap_or(0) == total as u64
}

fn bad_column(schema: &Schema, fault: &str) -> crate::Error {
    damaged(format!("the {} column {} {fault}", schema.class, quote(&schema.name)))
}
