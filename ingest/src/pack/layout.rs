//! The bytes of a pack file: a header, the columns' sections, then the table.
//! `docs/pack-format.md` is the specification.

use serde::{Deserialize, Serialize};

use super::Facts;
use crate::bytes::array_at;
use crate::schema::Schema;
use crate::{Error, Result};

/// As in PNG, the high bit and the line ending expose a transfer that treated the file as text.
pub(crate) const MAGIC: &[u8; 8] = b"\x89USVA\r\n\x1a";
const VERSION: u32 = 1;
/// The largest offset alignment that wgpu may demand of a buffer binding.
pub(super) const ALIGNMENT: u64 = 256;
pub(super) const HEADER_SIZE: usize = ALIGNMENT as usize;
const HEADER_CHECKSUM_AT: usize = HEADER_SIZE - 4;

#[derive(Serialize, Deserialize)]
pub(super) struct Table {
    #[serde(flatten)]
    pub facts: Facts,
    pub columns: Vec<ColumnEntry>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ColumnEntry {
    #[serde(flatten)]
    pub schema: Schema,
    /// In the order of the fields of [`super::Column`].
    pub sections: [Extent; 4],
}

/// A stretch of the file. A section's checksum also covers the padding after it.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Extent {
    pub offset: u64,
    pub length: u64,
    pub crc32: u32,
}

pub(super) fn encode_header(table: Extent) -> [u8; HEADER_SIZE] {
    let mut header = [0; HEADER_SIZE];
    header[..8].copy_from_slice(MAGIC);
    header[8..12].copy_from_slice(&VERSION.to_le_bytes());
    header[12..16].copy_from_slice(&table.crc32.to_le_bytes());
    header[16..24].copy_from_slice(&table.offset.to_le_bytes());
    header[24..32].copy_from_slice(&table.length.to_le_bytes());
    let checksum = crc32fast::hash(&header[..HEADER_CHECKSUM_AT]);
    header[HEADER_CHECKSUM_AT..].copy_from_slice(&checksum.to_le_bytes());
    header
}

/// Where the header says that the table is.
pub(super) fn decode_header(file: &[u8]) -> Result<Extent> {
    if !file.starts_with(MAGIC) {
        return Err(Error::new("this is not a Usva pack", "Make one with `usva import`").at_byte(0));
    }
    if file.len() < HEADER_SIZE {
        return Err(damaged("it ends inside its header").at_byte(file.len() as u64));
    }
    // The version comes before the checksum, which a later version may move.
    let version = u32::from_le_bytes(array_at(file, 8));
    if version > VERSION {
        let cause = format!(
            "this pack has format version {version}, and this Usva reads version {VERSION}"
        );
        return Err(Error::new(cause, "Update Usva, or import the source again").at_byte(8));
    }
    let checksum = u32::from_le_bytes(array_at(file, HEADER_CHECKSUM_AT));
    if version == 0 || checksum != crc32fast::hash(&file[..HEADER_CHECKSUM_AT]) {
        return Err(damaged("its header fails its checksum").at_byte(0));
    }
    Ok(Extent {
        crc32: u32::from_le_bytes(array_at(file, 12)),
        offset: u64::from_le_bytes(array_at(file, 16)),
        length: u64::from_le_bytes(array_at(file, 24)),
    })
}

pub(super) fn damaged(fault: impl std::fmt::Display) -> Error {
    Error::new(format!("the pack is damaged: {fault}"), "Copy it again, or import its source again")
}
