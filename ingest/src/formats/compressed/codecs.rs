//! The codecs inside Blosc streams.

use flate2::{Decompress, FlushDecompress, Status};

/// Returns the bytes written, or `None` if the data is damaged or would not fit.
pub(super) type Codec = fn(&[u8], &mut [u8]) -> Option<usize>;

pub(super) fn lz4(packed: &[u8], out: &mut [u8]) -> Option<usize> {
    lz4_flex::block::decompress_into(packed, out).ok()
}

pub(crate) fn zlib(packed: &[u8], out: &mut [u8]) -> Option<usize> {
    let mut decoder = Decompress::new(true);
    let status = decoder.decompress(packed, out, FlushDecompress::Finish).ok()?;
    (status == Status::StreamEnd).then_some(decoder.total_out() as usize)
}

pub(super) fn blosclz(packed: &[u8], out: &mut [u8]) -> Option<usize> {
    /// This distance says that a further one follows, in two bytes.
    const FAR: usize = 8191;
    let mut lz = Lz { packed, out, written: 0 };
    // The top bits of the first byte are a version, so a stream always starts with literals.
    let mut control = lz.number(1)? & 31;
    loop {
        if control < 32 {
            lz.literals(control + 1)?;
        } else {
            let (mut len, mut has_more) = ((control >> 5) + 2, control >> 5 == 7);
            while has_more {
                let more = lz.number(1)?;
                (len, has_more) = (len + more, more == 255);
            }
            let mut distance = ((control & 31) << 8) + lz.number(1)?;
            if distance == FAR {
                distance += (lz.number(1)? << 8) + lz.number(1)?;
            }
            lz.repeat(distance + 1, len)?;
        }
        let Some(next) = lz.number(1) else { return Some(lz.written) };
        control = next;
    }
}

pub(super) fn snappy(packed: &[u8], out: &mut [u8]) -> Option<usize> {
    let mut lz = Lz { packed, out, written: 0 };
    // The unpacked length comes first, seven bits a byte. The chunk has already given it.
    while lz.number(1)? >= 0x80 {}
    while let Some(tag) = lz.number(1) {
        let upper = tag >> 2;
        let (distance, len) = match tag & 3 {
            0 => {
                let len = if upper < 60 { upper } else { lz.number(upper - 59)? };
                lz.literals(len.checked_add(1)?)?;
                continue;
            }
            1 => (((tag >> 5) << 8) + lz.number(1)?, (upper & 7) + 4),
            2 => (lz.number(2)?, upper + 1),
            _ => (lz.number(4)?, upper + 1),
        };
        lz.repeat(distance, len)?;
    }
    Some(lz.written)
}

/// The two steps that every LZ77 codec is made of, checked at both ends.
struct Lz<'a> {
    packed: &'a [u8],
    out: &'a mut [u8],
    written: usize,
}

impl Lz<'_> {
    /// Little-endian.
    fn number(&mut self, len: usize) -> Option<usize> {
        let bytes = self.packed.split_off(..len)?;
        Some(bytes.iter().rev().fold(0, |number, &byte| (number << 8) | usize::from(byte)))
    }

    fn literals(&mut self, len: usize) -> Option<()> {
        self.out[self.written..].get_mut(..len)?.copy_from_slice(self.packed.split_off(..len)?);
        self.written += len;
        Some(())
    }

    fn repeat(&mut self, distance: usize, len: usize) -> Option<()> {
        if !(1..=self.written).contains(&distance) || len > self.out.len() - self.written {
            return None;
        }
        // Byte by byte, because a match may overlap what it writes.
        for at in self.written..self.written + len {
            self.out[at] = self.out[at - distance];
        }
        self.written += len;
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_overlap_and_stay_inside_both_buffers() {
        let cases: [(Codec, &[u8]); 2] =
            [(blosclz, b"\x21ab\xe0\x01\x01\x00c"), (snappy, b"\x0d\x04ab\x19\x02\x00c")];
        for (codec, packed) in cases {
            let mut out = [0; 13];
            assert_eq!((codec(packed, &mut out), &out), (Some(13), b"ababababababc"));
            assert!((0..13).all(|room| codec(packed, &mut out[..room]).is_none()));
            assert!((0..packed.len()).all(|cut| codec(&packed[..cut], &mut out) != Some(13)));
        }
        assert_eq!(blosclz(b"\x00a\x20\x05", &mut [0; 9]), None);
    }
}
