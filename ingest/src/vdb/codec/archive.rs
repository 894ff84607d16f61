//! Finds the grids in a file, and reads what stands before each one's tree.

use super::cursor::Cursor;
use super::tree::{Encoding, read_tree};
use crate::error::quote;
use crate::vdb::{Class, Entry, Grid, MAGIC, Placement};
use crate::{Error, Result};

/// From OpenVDB 2 on, in which the trees of floats and vectors are all stored alike.
const VERSIONS: std::ops::RangeInclusive<u32> = 222..=225;
const MAX_GRIDS: u32 = 1 << 16;
const MAX_NAME: usize = 1024;

/// OpenVDB's name for a type, its components, and the bytes of each.
const KINDS: [(&str, usize, usize); 5] =
    [("float", 1, 4), ("double", 1, 8), ("half", 1, 2), ("vec3s", 3, 4), ("vec3d", 3, 8)];

struct Descriptor<'a> {
    entry: Entry,
    unique_name: &'a [u8],
    /// The grid whose tree it shares, or nothing.
    parent: &'a [u8],
    encoding: Option<Encoding>,
    start: usize,
}

pub fn list(bytes: &[u8]) -> Result<Vec<Entry>> {
    Ok(descriptors(bytes)?.into_iter().map(|descriptor| descriptor.entry).collect())
}

pub fn read(bytes: &[u8], name: &str) -> Result<Grid> {
    let all = descriptors(bytes)?;
    let own = all.iter().find(|it| it.entry.name == name).ok_or_else(|| {
        let names: Vec<_> = all.iter().take(20).map(|it| quote(&it.entry.name)).collect();
        let remedy = match names.is_empty() {
            true => "The file has no grids at all: export it again".to_owned(),
            false => format!("Choose from {}", names.join(", ")),
        };
        Error::new(format!("there is no grid {}", quote(name)), remedy)
    })?;
    let mut grid = own.read(&mut Cursor { bytes, at: own.start })?;
    if !own.parent.is_empty() {
        let parent = all.iter().find(|it| it.unique_name == own.parent && it.parent.is_empty());
        let orphan =
            || Error::malformed(format!("{} shares a tree that is not in the file", quote(name)));
        let parent = parent.filter(|it| it.entry.kind == own.entry.kind).ok_or_else(orphan)?;
        let shared = parent.read(&mut Cursor { bytes, at: parent.start })?;
        (grid.background, grid.blocks) = (shared.background, shared.blocks);
    }
    Ok(grid)
}

fn descriptors(bytes: &[u8]) -> Result<Vec<Descriptor<'_>>> {
    if !bytes.starts_with(MAGIC) {
        let remedy = "Export it as OpenVDB. NanoVDB and volumes inside .bgeo files are not read";
        return Err(Error::new("this is not an OpenVDB file", remedy).at_byte(0));
    }
    let mut cursor = Cursor { bytes, at: MAGIC.len() };
    let version = cursor.u32()?;
    if !VERSIONS.contains(&version) {
        let cause = format!("the file has format version {version}, not one of {VERSIONS:?}");
        return Err(Error::new(cause, "Open it in Houdini or Blender, and save it again"));
    }
    let (_library, [has_offsets], _uuid) = (cursor.take(8)?, cursor.array()?, cursor.take(36)?);
    cursor.metadata()?;
    let count = cursor.u32()?;
    if count > MAX_GRIDS {
        return Err(cursor.damaged(format!("the file claims to have {count} grids")));
    }
    let mut all = Vec::new();
    for _ in 0..count {
        let (unique_name, tree_type, parent) =
            (cursor.string()?, cursor.string()?, cursor.string()?);
        let (_start, _leaves, end) = (cursor.i64()?, cursor.i64()?, cursor.i64()?);
        if unique_name.len().max(tree_type.len()) > MAX_NAME {
            return Err(cursor.damaged(format!("a grid's name is over {MAX_NAME} bytes long")));
        }
        let descriptor = Descriptor::new(unique_name, tree_type, parent, cursor.at);
        if has_offsets == 0 && descriptor.encoding.is_none() {
            // Nothing says where it ends.
            all.push(descriptor);
            break;
        } else if has_offsets == 0 {
            descriptor.read(&mut cursor)?;
        } else if end > cursor.at as i64 {
            cursor.take(end as usize - cursor.at)?;
        } else {
            return Err(cursor.damaged("a grid ends before it starts"));
        }
        all.push(descriptor);
    }
    Ok(all)
}

impl<'a> Descriptor<'a> {
    fn new(unique_name: &'a [u8], tree_type: &[u8], parent: &'a [u8], start: usize) -> Self {
        let [name, tree_type] = [unique_name, tree_type].map(String::from_utf8_lossy);
        let name = match name.split_once('\x1e') {
            None => name.to_string(),
            Some((name, "0")) if !name.is_empty() => name.to_owned(),
            Some((name, number)) => format!("{name}[{number}]"),
        };
        let as_half = tree_type.strip_suffix("_HalfFloat");
        let kind = as_half.unwrap_or(&tree_type).trim_start_matches("Tree_");
        let usual = kind.strip_suffix("_5_4_3");
        let encoding =
            KINDS.iter().find(|known| Some(known.0) == usual).map(|&(_, width, full)| Encoding {
                width,
                full,
                stored: if as_half.is_some() { 2 } else { full },
            });
        let printable = |text: &str| text.replace(char::is_control, "?");
        let (name, kind) = (printable(&name), printable(usual.unwrap_or(kind)));
        let entry = Entry { name, kind, width: encoding.map(|it| it.width) };
        Self { entry, unique_name, parent, encoding, start }
    }

    /// With no values if it shares a tree.
    fn read(&self, cursor: &mut Cursor) -> Result<Grid> {
        let Entry { name, kind, .. } = &self.entry;
        let encoding = self.encoding.ok_or_else(|| {
            let cause =
                format!("the grid {} holds {}, which Usva does not read", quote(name), quote(kind));
            Error::new(cause, "Convert it to a grid of floats or vectors, or leave it out")
        })?;
        let (compression, class) = (cursor.u32()?, cursor.metadata()?);
        let class = Class::ALL
            .into_iter()
            .find(|it| it.name().as_bytes().eq_ignore_ascii_case(class.trim_ascii()));
        let mut grid = Grid {
            name: name.clone(),
            class: class.unwrap_or(Class::Unknown),
            placement: read_placement(cursor)?,
            background: Vec::new(),
            blocks: Default::default(),
        };
        if self.parent.is_empty() {
            read_tree(cursor, encoding, compression, &mut grid)?;
        }
        Ok(grid)
    }
}

fn read_placement(cursor: &mut Cursor) -> Result<Placement> {
    let scaled = |cursor: &mut Cursor, origin| {
        // The rest follows from the scale.
        let (scale, _derived) = (cursor.vector()?, cursor.take(4 * 24)?);
        Result::Ok(Placement::along_axes(origin, scale))
    };
    let placement = match cursor.string()? {
        b"UniformScaleMap" | b"ScaleMap" => scaled(cursor, [0.0; 3])?,
        b"UniformScaleTranslateMap" | b"ScaleTranslateMap" => {
            let origin = cursor.vector()?;
            scaled(cursor, origin)?
        }
        b"TranslationMap" => Placement::along_axes(cursor.vector()?, [1.0; 3]),
        b"AffineMap" | b"UnitaryMap" => {
            let mut row = || cursor.vector().and_then(|row| cursor.take(8).map(|_| row));
            Placement { steps: [row()?, row()?, row()?], origin: row()? }
        }
        other => {
            let name = quote(&String::from_utf8_lossy(other));
            let remedy = "Resample it to a box-shaped grid, as Houdini's VDB Resample does";
            let error =
                Error::new(format!("the grid's transform is {name}, which is not affine"), remedy);
            return Err(error.at_byte(cursor.at as u64));
        }
    };
    if !placement.volume().is_normal() || !placement.origin.iter().all(|it| it.is_finite()) {
        return Err(cursor.damaged("the grid's transform is flat or not finite"));
    }
    Ok(placement)
}
