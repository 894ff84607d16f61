//! gzip, of one member or of several joined end to end.

use std::io::{ErrorKind, Read};

use flate2::bufread::GzDecoder;

use super::{Contents, Input, cut_short, damaged};
use crate::Result;

pub(super) const MAGIC: &[u8] = b"\x1f\x8b";

pub(super) fn unpack(input: &Input, contents: &mut Contents) -> Result<()> {
    let (mut stream, mut buffer) = (input.stream(0), vec![0; 1 << 18]);
    loop {
        let mut member = GzDecoder::new(&mut stream);
        let outcome = loop {
            match member.read(&mut buffer) {
                Ok(0) => break Ok(()),
                Ok(count) => contents.append(&buffer[..count])?,
                Err(error) => break Err(error),
            }
        };
        let offset = stream.get_ref().offset() - stream.buffer().len() as u64;
        outcome.map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => cut_short(input, "the file ends inside its gzip stream"),
            _ => damaged(offset, &format!("the gzip stream cannot be unpacked: {error}")),
        })?;
        // Like gzip itself, ignore padding after the last member.
        let next = input.read_at(offset, (input.len() - offset).min(2), "its gzip stream")?;
        if next.is_empty() || !MAGIC.starts_with(&next) {
            return Ok(());
        }
    }
}
