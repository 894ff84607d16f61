//! The readers, and telling by content which one a file needs.
//!
//! A new format is a module with `recognises` and `read`, and a row in [`READERS`].

#[cfg(feature = "houdini")]
mod classic;
#[cfg(feature = "compressed")]
pub(crate) mod compressed;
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

const FROM_A_SCENE: &str = "In Houdini, import it, unpack it and save .bgeo.sc with a File node, with $F4 in the \
    name for an animation. In Blender, export points as PLY, and curves or meshes as OBJ or glTF";

/// Formats that are refused: their signature, their name and what to do instead.
const FOREIGN: &[(&[u8], &str, &str)] = &[
    (b"#usda", "USD", FROM_A_SCENE),
    (b"PXR-USDC", "USD", FROM_A_SCENE),
    (b"Ogawa", "Alembic", FROM_A_SCENE),
    (b"\x89HDF", "Alembic or other HDF5", FROM_A_SCENE),
    (b"Kaydara FBX", "FBX", FROM_A_SCENE),
    (b"BLENDER", "a Blender scene", "Export points as PLY, and curves or meshes as OBJ or glTF"),
    (b"ASTM-E57", "E57", "Convert it to LAS, LAZ or PLY, for example with CloudCompare or PDAL"),
    (ZIP, "a ZIP archive or a spreadsheet", "Unpack it, or save the sheet as CSV"),
];
const ZIP: &[u8] = b"PK\x03\x04";

fn refuse_foreign(head: &[u8]) -> Result<()> {
    // A USDZ package is a ZIP archive whose first file is USD.
    let is_usdz = head.starts_with(ZIP) && head.windows(4).take(256).any(|name| name == b".usd");
    let head = if is_usdz { b"#usda" } else { head.strip_prefix(b"\xef\xbb\xbf").unwrap_or(head) };
    match FOREIGN.iter().find(|(signature, ..)| head.starts_with(signature)) {
        Some((_, name, remedy)) => {
            Err(Error::new(format!("this file is {name}, which Usva does not read"), *remedy))
        }
        None => Ok(()),
    }
}

pub(crate) fn read(input: &Input, sink: &mut Sink) -> Result<()> {
    #[cfg(feature = "compressed")]
    let unpacked = compressed::unpack(input)?;
    #[cfg(feature = "compressed")]
    let input = unpacked.as_ref().unwrap_or(input);
    let head = input.head();
    if head.starts_with(MAGIC) {
        return Err(Error::new("this is already a pack", "Use it as it is, or import its source"));
    }
    if head.starts_with(crate::vdb::MAGIC) {
        let remedy = "Render the .vdb file as it is, or name it in a `volume`";
        return Err(Error::new("this file is OpenVDB, which holds voxels, not points", remedy));
    }
    refuse_foreign(head)?;
    if let Some(reader) = READERS.iter().find(|reader| (reader.recognises)(head)) {
        return (reader.read)(input, sink).map_err(|error| input.explain(error));
    }
    let names: Vec<&str> = READERS.iter().map(|reader| reader.name).collect();
    let remedy = match names.is_empty() {
        true => "This program reads only packs: make one with `usva import`".to_owned(),
        false => format!("Save the points as one of these: {}", names.join(", ")),
    };
    Err(Error::new("this is not a format that Usva reads", remedy).at_byte(0))
}
