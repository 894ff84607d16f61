//! The LAS header and the variable-length records that we use.

use crate::bytes::array_at;
use crate::formats::Input;
use crate::{Error, Result};

const HEADER_SIZE_1_0: usize = 227;
const HEADER_SIZE_1_4: usize = 375;
const MAX_RECORD_SIZE: u64 = 1 << 20;
const MAX_RECORDS: u32 = 100_000;

/// A variable-length record's user and number.
pub(super) type RecordId = (&'static str, u16);
pub(super) const LASZIP: RecordId = ("laszip encoded", 22204);
pub(super) const EXTRA_BYTES: RecordId = ("LASF_Spec", 4);
pub(super) const GEO_KEYS: RecordId = ("LASF_Projection", 34735);
pub(super) const GEO_DOUBLES: RecordId = ("LASF_Projection", 34736);
pub(super) const WKT: RecordId = ("LASF_Projection", 2112);

pub(super) struct Header {
    pub point_format: u8,
    pub is_compressed: bool,
    pub has_waveform_data: bool,
    /// Whether its WKT counts before its GeoTIFF keys.
    pub uses_wkt: bool,
    pub record_size: usize,
    pub point_count: u64,
    pub points_start: u64,
    /// Where extended records begin, or else the end of the file.
    pub points_end: u64,
    pub scale: [f64; 3],
    pub offset: [f64; 3],
    records: Vec<(RecordId, Vec<u8>)>,
}

impl Header {
    pub(super) fn read(input: &Input) -> Result<Self> {
        let bytes = input.read_at(0, HEADER_SIZE_1_0 as u64, "its header")?;
        let u32_at = |offset| u32::from_le_bytes(array_at(&bytes, offset));
        let triple_at =
            |at| std::array::from_fn(|i| f64::from_le_bytes(array_at(&bytes, at + 8 * i)));
        let (major, minor) = (bytes[24], bytes[25]);
        if major != 1 || minor > 4 {
            let cause = format!("this is LAS {major}.{minor}, and Usva reads 1.0 to 1.4");
            return Err(Error::new(cause, "Save it as LAS 1.4").at_byte(24));
        }
        let header_size = u64::from(u16::from_le_bytes(array_at(&bytes, 94)));
        let mut header = Self {
            point_format: bytes[104] & 0x3f,
            is_compressed: bytes[104] & 0xc0 != 0,
            has_waveform_data: minor >= 3 && bytes[6] & 2 != 0,
            uses_wkt: minor >= 4 && bytes[6] & 16 != 0,
            record_size: u16::from_le_bytes(array_at(&bytes, 105)).into(),
            point_count: u32_at(107).into(),
            points_start: u32_at(96).into(),
            points_end: input.len(),
            scale: triple_at(131),
            offset: triple_at(155),
            records: Vec::new(),
        };
        let start = header.points_start;
        if header_size < HEADER_SIZE_1_0 as u64 || start < header_size {
            return Err(Error::malformed("the points start inside the header").at_byte(94));
        }
        if start > input.len() {
            let cause = format!("the file ends before its points, which start at byte {start}");
            return Err(Error::truncated(cause).at_byte(input.len()));
        }
        if !header.scale.iter().all(|s| s.is_normal())
            || !header.offset.iter().all(|o| o.is_finite())
        {
            return Err(
                Error::malformed("a scale is zero, or an offset is not finite").at_byte(131)
            );
        }
        header.read_records(input, header_size, u32_at(100), false)?;

        if minor == 4 && header_size >= HEADER_SIZE_1_4 as u64 {
            let bytes = input.read_at(0, HEADER_SIZE_1_4 as u64, "its header")?;
            let extended_start = u64::from_le_bytes(array_at(&bytes, 235));
            let extended_count = u32::from_le_bytes(array_at(&bytes, 243));
            // The old 32-bit count holds unless it is zero, or the true one does not fit in it.
            let wide_count = u64::from_le_bytes(array_at(&bytes, 247));
            if header.point_count == 0 || wide_count > u32::MAX.into() {
                header.point_count = wide_count;
            }
            if extended_count > 0 && extended_start >= start {
                header.read_records(input, extended_start, extended_count, true)?;
                header.points_end = extended_start;
            }
        }
        Ok(header)
    }

    pub(super) fn record(&self, id: RecordId) -> Option<&[u8]> {
        self.records.iter().find(|record| record.0 == id).map(|record| &*record.1)
    }

    fn read_records(
        &mut self,
        input: &Input,
        mut at: u64,
        count: u32,
        extended: bool,
    ) -> Result<()> {
        const WHAT: &str = "a variable-length record";
        let head_size = if extended { 60 } else { 54 };
        for _ in 0..count.min(MAX_RECORDS) {
            // Some writers count more records than they write.
            if !extended && at + head_size > self.points_start {
                break;
            }
            let head = input.read_at(at, head_size, WHAT)?;
            let size = match extended {
                true => u64::from_le_bytes(array_at(&head, 20)),
                false => u16::from_le_bytes(array_at(&head, 20)).into(),
            };
            let (user, number) =
                (fixed_text(&head[2..18]), u16::from_le_bytes(array_at(&head, 18)));
            let id = [LASZIP, EXTRA_BYTES, GEO_KEYS, GEO_DOUBLES, WKT]
                .into_iter()
                .find(|id| *id == (&user, number));
            if let Some(id) = id.filter(|&id| size <= MAX_RECORD_SIZE && self.record(id).is_none())
            {
                self.records.push((id, input.read_at(at + head_size, size, WHAT)?));
            }
            at = (at + head_size).saturating_add(size);
            if extended && at > input.len() {
                let cause = "the file ends inside an extended variable-length record";
                return Err(Error::truncated(cause).at_byte(input.len()));
            }
        }
        Ok(())
    }
}

/// Text that is padded with zeros.
pub(super) fn fixed_text(bytes: &[u8]) -> String {
    let text = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    String::from_utf8_lossy(text).trim().to_owned()
}
