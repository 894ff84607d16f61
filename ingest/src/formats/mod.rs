//! The readers, and telling by content which one a file needs.
//!
//! A new format is a module with `recognises` and `read`, and a row in [`READERS`].

#[cfg(feature = "houdini")]
mod classic;
#[cfg(feature = "compressed")]
mod compressed;
#[cfg(feature = "gltf")]
mod gltf;
#[cfg(feature = "houdini")]
mod houdini;
mod input;
#[cfg(feature = "las")]
mod las;
mod names;
#[cfg(feature = "caches")]
mod niagara;
#[cfg(feature = "obj")]
mod obj;
#[cfg(any(feature = "las", feature = "ply"))]
mod parallel;
#[cfg(feature = "caches")]
mod pcache;
#[cfg(feature = "ply")]
pub(crate) mod ply;
mod records;
#[cfg(feature = "text")]
pub(crate) mod text;

pub(crate) use input::Input;

use crate::import::Sink;
use crate::pack::MAGIC;
use crate::{Error, Result};

/// The most columns or properties in a row.
const MAX_FIELDS: usize = 4096;

struct Reader {
    name: &'static str,
    /// Given the first few kilobytes.
    recognises: fn(&[u8]) -> bool,
    read: fn(&Input, &mut Sink) -> Result<()>,
}

/// Text comes last, because it has no signature.
const READERS: &[Reader] = &[
    #[cfg(feature = "ply")]
    Reader { name: "PLY", recognises: ply::recognises, read: ply::read },
    #[cfg(feature = "las")]
    Reader { name: "LAS, LAZ", recognises: las::recognises, read: las::read },
    #[cfg(feature = "houdini")]
    Reader { name: "Houdini geometry", recognises: houdini::recognises, read: houdini::read },
    #[cfg(feature = "houdini")]
    Reader {
        name: "classic Houdini geometry",
        recognises: classic::recognises,
        read: classic::read,
    },
    #[cfg(feature = "caches")]
    Reader { name: "Niagara caches", recognises: niagara::recognises, read: niagara::read },
    #[cfg(feature = "caches")]
    Reader { name: "Unity point caches", recognises: pcache::recognises, read: pcache::read },
    #[cfg(feature = "gltf")]
    Reader { name: "glTF", recognises: gltf::recognises, read: gltf::read },
    #[cfg(feature = "obj")]
    Reader { name: "OBJ", recognises: obj::recognises, read: obj::read },
    #[cfg(feature = "text")]
    Reader { name: "CSV, XYZ, PTS", recognises: text::recognises, read: text::read },
];

/// Files that are not tables, though some of them are text.
const FOREIGN: &[(&[u8], &str)] = &[
    (b"PK\x03\x04", "a ZIP archive or a spreadsheet"),
    (b"\x1f\x8b", "compressed with gzip"),
    (b"#usda", "USD"),
    (b"PXR-USDC", "USD"),
    (b"Ogawa", "Alembic"),
    (b"ASTM-E57", "E57"),
];

pub(crate) fn read(input: &Input, sink: &mut Sink) -> Result<()> {
    #[cfg(feature = "compressed")]
    let unpacked = compressed::unpack(input)?;
    #[cfg(feature = "compressed")]
    let input = unpacked.as_ref().unwrap_or(input);
    let head = input.head();
    if head.starts_with(MAGIC) {
        return Err(Error::new("this is already a pack", "Use it as it is, or import its source"));
    }
    let foreign = FOREIGN.iter().find(|(signature, _)| head.starts_with(signature));
    let cause = match (foreign, READERS.iter().find(|reader| (reader.recognises)(head))) {
        (None, Some(reader)) => return (reader.read)(input, sink),
        (Some((_, name)), _) => format!("this file is {name}, which Usva does not read"),
        (None, None) => "this is not a format that Usva reads".to_owned(),
    };
    let names: Vec<&str> = READERS.iter().map(|reader| reader.name).collect();
    let remedy = match names.is_empty() {
        true => "This program reads only packs: make one with `usva import`".to_owned(),
        false => format!("Save the points as one of these: {}", names.join(", ")),
    };
    Err(Error::new(cause, remedy).at_byte(0))
}
