//! Containers that can hold any format: gzip, and Houdini's `.sc`.
//!
//! They are unpacked into a nameless temporary file, so that readers can seek and memory stays flat.

pub(crate) mod blosc;
pub(crate) mod codecs;
mod gzip;
mod sc;

use std::fs::File;
use std::io::{self, Write};

use super::Input;
use crate::{Error, Result};

const MAX_LAYERS: usize = 4;
/// Twice what gzip can reach, so only containers inside containers or looping blocks exceed it.
const MAX_RATIO: u64 = 2048;
const ALWAYS_ALLOWED: u64 = 16 << 20;

/// What is inside `input`, or `None` if it is not a container.
pub(super) fn unpack(input: &Input) -> Result<Option<Input>> {
    let (mut unpacked, mut layers) = (None, 0);
    loop {
        let container = unpacked.as_ref().unwrap_or(input);
        let unpack_layer = match container.head() {
            head if head.starts_with(gzip::MAGIC) => gzip::unpack,
            head if head.starts_with(sc::MAGIC) => sc::unpack,
            _ => return Ok(unpacked),
        };
        layers += 1;
        if layers > MAX_LAYERS {
            let cause = format!("the file is compressed more than {MAX_LAYERS} times over");
            return Err(Error::new(cause, UNPACK_FIRST));
        }
        let mut contents = Contents::new(container)?;
        unpack_layer(container, &mut contents).map_err(|error| container.explain(error))?;
        if contents.len == 0 {
            let remedy = "Check that its export finished, or export it again";
            return Err(Error::new("the file is empty once it is unpacked", remedy));
        }
        unpacked = Some(container.with_contents(contents.file, contents.len)?);
    }
}

const UNPACK_FIRST: &str = "If you trust it, unpack it first and import what is inside";

struct Contents {
    file: File,
    len: u64,
    limit: u64,
}

impl Contents {
    fn new(container: &Input) -> Result<Self> {
        let limit = container.stored_len().saturating_mul(MAX_RATIO).max(ALWAYS_ALLOWED);
        Ok(Self { file: tempfile::tempfile().map_err(no_room)?, len: 0, limit })
    }

    fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.len += bytes.len() as u64;
        if self.len > self.limit {
            let cause = format!("the file unpacks to over {MAX_RATIO} times its size");
            return Err(Error::new(cause, UNPACK_FIRST));
        }
        self.file.write_all(bytes).map_err(no_room)
    }
}

fn no_room(error: io::Error) -> Error {
    Error::new(
        format!("cannot be unpacked into the temporary folder: {error}"),
        "Free some space there, or name another folder in TMPDIR (TMP on Windows)",
    )
}

fn damaged(byte: u64, cause: &str) -> Error {
    let remedy = "The file is damaged: copy or export it again";
    Error::new(cause, remedy).at_byte(byte)
}

fn cut_short(container: &Input, cause: &str) -> Error {
    Error::truncated(cause).at_byte(container.len())
}
