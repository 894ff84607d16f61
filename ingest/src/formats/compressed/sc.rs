//! Houdini's `.sc` container: Blosc chunks between a header and an index, both big-endian.

use super::blosc::{self, Chunk};
use super::{Contents, Input, cut_short, damaged};
use crate::bytes::array_at;
use crate::{Error, Result};

pub(super) const MAGIC: &[u8] = b"scf1";
const END_MAGIC: &[u8] = b"1fcs";
/// A magic and a length, at each end of the file.
const MARGIN: u64 = 12;

pub(super) fn unpack(input: &Input, contents: &mut Contents) -> Result<()> {
    let header = input.read_at(0, MARGIN, "its .sc header")?;
    let trailer_start = input.len() - MARGIN;
    let trailer = input.read_at(trailer_start, MARGIN, "its .sc index")?;
    if !trailer.ends_with(END_MAGIC) {
        return Err(cut_short(input, "the file ends before its .sc index does"));
    }
    let metadata_len = u64::from_be_bytes(array_at(&header, MAGIC.len()));
    let index_len = u64::from_be_bytes(array_at(&trailer, 0));
    let mut offset = MARGIN.saturating_add(metadata_len);
    let end = trailer_start.checked_sub(index_len).filter(|&end| end >= offset);
    let end = end.ok_or_else(|| {
        damaged(trailer_start, "the .sc header and index claim more bytes than there are")
    })?;

    while offset < end {
        let fault = |cause: String| damaged(offset, &format!("a Blosc chunk {cause}"));
        let header = input.read_at(offset, blosc::HEADER_LEN as u64, "a Blosc chunk")?;
        let chunk = Chunk::from_header(&header, end - offset).map_err(fault)?;
        if let Some(codec) = chunk.unsupported_codec() {
            let cause = format!("the file is compressed with {codec}, which Usva does not read");
            return Err(Error::new(cause, "Save it from Houdini as .bgeo.sc or .bgeo"));
        }
        let bytes = input.read_at(offset, chunk.packed_len as u64, "a Blosc chunk")?;
        contents.append(&chunk.unpack(&bytes).map_err(fault)?)?;
        offset += bytes.len() as u64;
    }
    Ok(())
}
