//! One Blosc 1 chunk. Errors are the ends of sentences that begin "a Blosc chunk".

use super::codecs::{self, Codec};
use crate::bytes::array_at;

pub(crate) const HEADER_LEN: usize = 16;
/// Houdini writes chunks of 1 MiB.
const MAX_UNPACKED_LEN: usize = 32 << 20;

const BYTE_SHUFFLE: u8 = 0x01;
const STORED: u8 = 0x02;
const BIT_SHUFFLE: u8 = 0x04;
const UNSPLIT: u8 = 0x10;

pub(crate) struct Chunk {
    flags: u8,
    type_size: usize,
    pub unpacked_len: usize,
    block_len: usize,
    /// Including the header.
    pub packed_len: usize,
}

impl Chunk {
    /// `room` is what the container has left, from the start of the header.
    pub(crate) fn from_header(header: &[u8], room: u64) -> Result<Self, String> {
        let [unpacked_len, block_len, packed_len] =
            [4, 8, 12].map(|at| u32::from_le_bytes(array_at(header, at)) as usize);
        let (flags, type_size) = (header[2], usize::from(header[3]));
        if packed_len < HEADER_LEN || packed_len as u64 > room {
            Err(format!("claims to be {packed_len} bytes long, where {room} are left"))
        } else if unpacked_len > MAX_UNPACKED_LEN {
            Err(format!("claims to unpack to {unpacked_len} bytes, over {MAX_UNPACKED_LEN}"))
        } else if type_size == 0 || block_len == 0 && flags & STORED == 0 {
            Err("has a type size or a block size of 0".to_owned())
        } else {
            Ok(Self { flags, type_size, unpacked_len, block_len, packed_len })
        }
    }

    fn codec(&self) -> Result<Codec, &'static str> {
        match self.flags >> 5 {
            0 => Ok(codecs::blosclz),
            1 => Ok(codecs::lz4),
            2 => Ok(codecs::snappy),
            3 => Ok(codecs::zlib),
            4 => Err("Zstd"),
            _ => Err("an unknown Blosc codec"),
        }
    }

    pub(crate) fn unsupported_codec(&self) -> Option<&'static str> {
        self.codec().err().filter(|_| self.flags & STORED == 0)
    }

    /// `chunk` includes the header.
    pub(crate) fn unpack(&self, chunk: &[u8]) -> Result<Vec<u8>, String> {
        let wrong_size =
            || format!("does not unpack to its stated size of {} bytes", self.unpacked_len);
        if self.flags & STORED != 0 {
            let stored = &chunk[HEADER_LEN..];
            return (stored.len() == self.unpacked_len)
                .then(|| stored.to_vec())
                .ok_or_else(wrong_size);
        }
        let codec = self.codec()?;
        let (mut unpacked, mut shuffled) = (vec![0; self.unpacked_len], Vec::new());
        for (number, block) in unpacked.chunks_mut(self.block_len).enumerate() {
            shuffled.resize(block.len(), 0);
            length_at(chunk, HEADER_LEN + 4 * number)
                .and_then(|start| self.join_streams(chunk.get(start..)?, codec, &mut shuffled))
                .ok_or_else(wrong_size)?;
            self.unshuffle(&shuffled, block);
        }
        Ok(unpacked)
    }

    fn join_streams(&self, mut packed: &[u8], codec: Codec, block: &mut [u8]) -> Option<()> {
        let is_split = self.flags & UNSPLIT == 0
            && block.len() == self.block_len
            && self.type_size <= 16
            && block.len() / self.type_size >= 128;
        let streams = if is_split { self.type_size } else { 1 };
        let stream_len = block.len().is_multiple_of(streams).then(|| block.len() / streams)?;
        for stream in block.chunks_mut(stream_len) {
            let len = length_at(packed, 0)?;
            let (data, rest) = packed[4..].split_at_checked(len)?;
            packed = rest;
            if len == stream.len() {
                stream.copy_from_slice(data);
            } else if codec(data, stream)? != stream.len() {
                return None;
            }
        }
        Some(())
    }

    fn unshuffle(&self, shuffled: &[u8], block: &mut [u8]) {
        // Whatever is not shuffled, such as the bytes after the last whole element, stays as it is.
        block.copy_from_slice(shuffled);
        let count = block.len() / self.type_size;
        let elements = block.chunks_exact_mut(self.type_size).enumerate();
        if self.flags & BYTE_SHUFFLE != 0 && self.type_size > 1 {
            for (element, bytes) in elements {
                for (plane, byte) in bytes.iter_mut().enumerate() {
                    *byte = shuffled[plane * count + element];
                }
            }
        } else if self.flags & BIT_SHUFFLE != 0 && count.is_multiple_of(8) {
            for (element, bytes) in elements {
                let bit =
                    |plane: usize| (shuffled[(plane * count + element) / 8] >> (element % 8)) & 1;
                for (at, byte) in bytes.iter_mut().enumerate() {
                    *byte = (0..8).map(|place| bit(at * 8 + place) << place).sum();
                }
            }
        }
    }
}

fn length_at(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?) as usize)
}
