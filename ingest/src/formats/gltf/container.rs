//! Finding a document's JSON and its buffers: in GLB chunks, data URIs or files beside it.

use std::path::{Component, Path};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use serde::de::DeserializeOwned;

use super::document::{Buffer, Document, Preamble};
use crate::bytes::array_at;
use crate::error::quote;
use crate::formats::Input;
use crate::{Error, Result};

pub(super) const MAGIC: &[u8] = b"glTF";
const HEADER_SIZE: u64 = 12;
const CHUNK_HEADER_SIZE: u64 = 8;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub(super) struct Asset {
    pub document: Document,
    pub buffers: Vec<Vec<u8>>,
    /// The bytes that were really there, against which claims are measured.
    pub size: usize,
}

impl Asset {
    /// `binary` is a GLB's own buffer.
    pub(super) fn load(
        document: Document,
        mut binary: Option<Vec<u8>>,
        input: &Input,
    ) -> Result<Self> {
        let mut buffers = Vec::new();
        for (number, Buffer { uri, byte_length }) in document.buffers.iter().enumerate() {
            let bytes = match uri {
                None => binary.take().unwrap_or_default(),
                Some(uri) if uri.starts_with("data:") => decode_data(uri, number)?,
                Some(uri) => read_beside(input, uri, *byte_length)?,
            };
            if (bytes.len() as u64) < *byte_length {
                return Err(Error::truncated(format!(
                    "buffer {number} declares {byte_length} bytes, but has {}",
                    bytes.len()
                )));
            }
            buffers.push(bytes);
        }
        let size = buffers.iter().map(Vec::len).sum::<usize>().max(input.len() as usize);
        Ok(Self { document, buffers, size })
    }
}

pub(super) fn without_byte_order_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text)
}

/// The document, and the binary chunk if there is one.
pub(super) fn read_document(input: &Input) -> Result<(Document, Option<Vec<u8>>)> {
    let (json, binary) = match input.head().starts_with(MAGIC) {
        true => read_chunks(input)?,
        false => (input.read_at(0, input.len(), "its JSON")?, None),
    };
    let version = parse::<Preamble>(&json)?.asset.version.to_string();
    let version = version.trim_matches('"');
    if version.split('.').next() != Some("2") {
        return Err(other_version(version));
    }
    Ok((parse(&json)?, binary))
}

fn other_version(version: &str) -> Error {
    let cause = format!("this is version {} of glTF, which Usva does not read", quote(version));
    Error::new(cause, "Export it as glTF 2.0")
}

fn parse<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    // Some writers pad the chunk with zeros, and not with spaces.
    let end = json.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    let json = without_byte_order_mark(&json[..end]);
    // glTF allows `3.0` for a count, and a key that repeats. Only a direct parse knows a fault's place.
    let loosely = || {
        let mut value = serde_json::from_slice(json).ok()?;
        make_whole(&mut value);
        serde_json::from_value(value).ok()
    };
    serde_json::from_slice(json).or_else(|error| loosely().ok_or(error)).map_err(|error| {
        let text = error.to_string();
        // The message may quote a whole buffer.
        let cause = text.rsplit_once(" at line ").map_or(&*text, |parts| parts.0);
        let cause: String = cause.chars().take(120).collect();
        match error.is_eof() {
            true => Error::truncated("the JSON ends before it is complete"),
            false => Error::malformed(format!("bad glTF at column {}: {cause}", error.column())),
        }
        .at_line(error.line() as u64)
    })
}

fn make_whole(value: &mut serde_json::Value) {
    match value {
        serde_json::Value::Array(items) => items.iter_mut().for_each(make_whole),
        serde_json::Value::Object(items) => items.values_mut().for_each(make_whole),
        _ => {
            if let Some(number) = value.as_f64().filter(|it| *it == *it as u32 as f64) {
                *value = (number as u32).into();
            }
        }
    }
}

fn read_chunks(input: &Input) -> Result<(Vec<u8>, Option<Vec<u8>>)> {
    let number = |bytes: &[u8], at| u64::from(u32::from_le_bytes(array_at(bytes, at)));
    let header = input.read_at(0, HEADER_SIZE, "its header")?;
    let (version, end) = (number(&header, 4), number(&header, 8));
    if version != 2 {
        return Err(other_version(&version.to_string()).at_byte(4));
    }
    if end > input.len() {
        let cause = format!("the header declares {end} bytes, but the file has {}", input.len());
        return Err(Error::truncated(cause).at_byte(8));
    }
    let chunk = |offset: u64, kind: &[u8], what: &str| -> Result<Option<Vec<u8>>> {
        let header = input.read_at(offset, CHUNK_HEADER_SIZE, what)?;
        let read = || input.read_at(offset + CHUNK_HEADER_SIZE, number(&header, 0), what);
        header.ends_with(kind).then(read).transpose()
    };
    let json = chunk(HEADER_SIZE, b"JSON", "its JSON chunk")?
        .ok_or_else(|| Error::malformed("the first chunk is not JSON").at_byte(HEADER_SIZE))?;
    let next = HEADER_SIZE + CHUNK_HEADER_SIZE + json.len() as u64;
    let has_more = next + CHUNK_HEADER_SIZE <= end;
    Ok((json, if has_more { chunk(next, b"BIN\0", "its binary chunk")? } else { None }))
}

fn decode_data(uri: &str, buffer: usize) -> Result<Vec<u8>> {
    let decoded = uri.split_once(";base64,").and_then(|(_, text)| BASE64.decode(text).ok());
    decoded.ok_or_else(|| Error::malformed(format!("the data of buffer {buffer} is not base64")))
}

/// Only from the document's folder or below: a pack is shared, and must not carry off whatever
/// file a stranger's document names.
fn read_beside(input: &Input, uri: &str, len: u64) -> Result<Vec<u8>> {
    let name = unescape(uri);
    let is_below = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    if uri.contains(':') || !Path::new(&name).components().all(is_below) {
        return Err(Error::new(
            format!("the buffer {} is outside the file's folder", quote(uri)),
            "Put it beside the file and name it so, or export one .glb",
        ));
    }
    let Some(path) = input.beside(&name) else {
        return Err(Error::new(
            format!("the buffer {} is missing", quote(&name)),
            "Put it beside the file, or export one .glb",
        ));
    };
    let bytes = Input::open(&path).and_then(|file| file.read_at(0, len, "its glTF buffer"));
    bytes.map_err(|error| error.in_file(&path))
}

/// Undoes `%20` and the like.
fn unescape(uri: &str) -> String {
    let mut pieces = uri.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        match piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([byte].into_iter().chain(piece[2..].bytes())),
            None => bytes.extend([b'%'].into_iter().chain(piece.bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
