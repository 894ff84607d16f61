//! The pack: typed columns in classes, used in place from memory or from a mapped file.

mod attribute;
mod corners;
mod frame;
mod layout;
mod read;
pub(crate) mod rig;
mod summary;
mod time;
mod tracks;
mod write;

use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use attribute::Attribute;
pub use corners::Corner;
pub(crate) use frame::count_curves;
pub use frame::{Curve, Frame, Skin};
pub(crate) use layout::MAGIC;
pub use summary::{ClipSummary, SourceSummary, Summary};
pub use tracks::{Track, Tracks};
pub(crate) use write::{Section, write_pack};

use crate::bytes::{Blob, Bytes};
use crate::import::files_of;
use crate::output::protect_inputs;
use crate::schema::{Class, Counts, Schema, Structure};
use crate::survey::Bounds;
use crate::{Error, Result, Transform, write_atomically};

/// Imported geometry: points, curves and triangles with their attributes, over one or more frames.
/// Clones share the data.
#[derive(Clone)]
pub struct Pack(Arc<Contents>);

struct Contents {
    facts: Facts,
    columns: Vec<Column>,
    /// Where each frame starts in the classes of [`Class::PER_FRAME`], and where the last one ends.
    frame_starts: Vec<[usize; 4]>,
    /// Absent from a pack that was never saved, which has no checksums to verify.
    stored: Option<read::Stored>,
    /// The file that this was loaded from, to name it in errors and to keep outputs off it.
    path: Option<PathBuf>,
}

/// What a pack says beside its columns.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Facts {
    pub counts: Counts,
    pub transform: Transform,
    pub source: Source,
    pub warnings: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rig: Option<rig::Rig>,
}

/// The input as it was before any change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Source {
    pub points: usize,
    pub curves: usize,
    pub bounds: Option<Bounds>,
}

/// One column's bytes, held as `B`. Sections that its schema does not call for are empty.
#[derive(Clone)]
pub(crate) struct Column<B = Blob> {
    pub schema: Schema,
    pub values: B,
    /// For arrays: the `u64` count of tuples up to the end of each element.
    pub ends: B,
    /// For strings: the `u64` count of bytes up to the end of each string.
    pub string_ends: B,
    pub string_bytes: B,
}

impl<B> Column<B> {
    pub(crate) fn from_sections(schema: Schema, sections: [B; 4]) -> Self {
        let [values, ends, string_ends, string_bytes] = sections;
        Self { schema, values, ends, string_ends, string_bytes }
    }

    fn sections(&self) -> [&B; 4] {
        [&self.values, &self.ends, &self.string_ends, &self.string_bytes]
    }

    pub(crate) fn map<C>(self, convert: impl FnMut(B) -> C) -> Column<C> {
        let sections = [self.values, self.ends, self.string_ends, self.string_bytes];
        Column::from_sections(self.schema, sections.map(convert))
    }
}

impl Column {
    /// These of its first `count` elements. One past the last has zeros.
    pub(crate) fn select(&self, count: usize, elements: &[u32]) -> Self {
        let (attribute, schema) = (Attribute::new(self, 0..count), &self.schema);
        let (mut values, mut ends) = (Bytes::zeroed(0), Vec::new());
        for element in elements.iter().map(|element| *element as usize) {
            match attribute.bytes(element..element + 1) {
                [] if !schema.array => values.extend(&vec![0u8; schema.tuple_size()]),
                tuples => values.extend(tuples),
            }
            ends.extend(schema.array.then(|| (values.len() / schema.tuple_size()) as u64));
        }
        Self { values: values.into(), ends: Bytes::copy_of(&ends).into(), ..self.clone() }
    }
}

impl Pack {
    /// Maps a pack into memory and verifies its table, but not yet its columns: see [`Self::verify`].
    ///
    /// While the pack is open its file may be replaced or deleted, but not changed in place.
    pub fn open(path: &Path) -> Result<Self> {
        File::open(path)
            .and_then(|file| Blob::map(&file))
            .map_err(Error::reading)
            .and_then(|bytes| read::parse(bytes, Some(path)))
            .map_err(|error| error.in_file(path))
    }

    /// As [`Self::open`], for a pack that is already in memory.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        read::parse(bytes.into(), None)
    }

    pub(crate) fn new(facts: Facts, columns: Vec<Column>, path: Option<&Path>) -> Result<Self> {
        Self::checked(facts, columns, None, path)
    }

    /// The same elements with other columns, and from no file.
    pub(crate) fn with_columns(&self, columns: Vec<Column>) -> Result<Self> {
        Self::new(self.0.facts.clone(), columns, None)
    }

    fn checked(
        facts: Facts,
        columns: Vec<Column>,
        stored: Option<read::Stored>,
        path: Option<&Path>,
    ) -> Result<Self> {
        read::check_shapes(&facts, &columns)?;
        let frame_starts = frame::starts(&facts.counts, &columns)?;
        let path = path.map(Path::to_owned);
        Ok(Self(Arc::new(Contents { facts, columns, frame_starts, stored, path })))
    }

    /// Reads every byte: checks all checksums, and that every index points at something.
    pub fn verify(&self) -> Result<()> {
        let checksums = self.0.stored.as_ref().map_or(Ok(()), read::Stored::verify);
        checksums.and_then(|()| read::check_references(self)).map_err(|error| match self.path() {
            Some(path) => error.in_file(path),
            None => error,
        })
    }

    /// Writes the pack, whole or not at all. The same pack always gives the same bytes.
    pub fn save(&self, path: &Path) -> Result<()> {
        protect_inputs(path, &self.source_files())?;
        self.verify_stored()?;
        write_atomically(path, |out| write_pack(out, &self.0.facts, &self.0.columns, &mut |_| {}))
    }

    /// What [`Self::save`] would write.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        self.verify_stored()?;
        let mut out = std::io::Cursor::new(Vec::new());
        write_pack(&mut out, &self.0.facts, &self.0.columns, &mut |_| {})
            .map_err(Error::writing)?;
        Ok(out.into_inner())
    }

    /// Fresh checksums would hide damage.
    fn verify_stored(&self) -> Result<()> {
        if self.0.stored.is_some() { self.verify() } else { Ok(()) }
    }

    /// The number of frames: 1 for geometry that does not change.
    pub fn frame_count(&self) -> usize {
        self.0.frame_starts.len() - 1
    }

    /// A frame by its number, counted from zero.
    pub fn frame(&self, index: usize) -> Option<Frame<'_>> {
        (index < self.frame_count()).then_some(Frame::new(self, index))
    }

    pub(crate) fn first_frame(&self) -> Frame<'_> {
        Frame::new(self, 0)
    }

    /// The number of points in the first frame.
    pub fn point_count(&self) -> usize {
        self.first_frame().count(Class::Point)
    }

    /// The number of curves in the first frame.
    pub fn curve_count(&self) -> usize {
        self.first_frame().curve_count()
    }

    /// The first frame's positions, in Usva's space. Some may not be finite.
    pub fn positions(&self) -> &[[f32; 3]] {
        self.first_frame().positions()
    }

    /// A point attribute of the first frame.
    pub fn point_attribute(&self, name: &str) -> Option<Attribute<'_>> {
        self.first_frame().attribute(Class::Point, name)
    }

    /// All point attributes of the first frame, `P` among them.
    pub fn point_attributes(&self) -> impl Iterator<Item = Attribute<'_>> {
        self.first_frame().attributes(Class::Point)
    }

    /// What the import could not keep or had to assume.
    pub fn warnings(&self) -> &[String] {
        &self.0.facts.warnings
    }

    /// How the source's coordinates became Usva's.
    pub fn transform(&self) -> &Transform {
        &self.0.facts.transform
    }

    /// What the pack holds, for people and for scripts.
    pub fn summary(&self) -> Summary {
        Summary::of(self)
    }

    /// The file that this was loaded from, or every file of its sequence. No output may replace them.
    pub fn source_files(&self) -> Vec<PathBuf> {
        self.path().map(files_of).unwrap_or_default()
    }

    pub(crate) fn rig(&self) -> Option<&rig::Rig> {
        self.0.facts.rig.as_ref()
    }

    /// Each animation's name and its length in seconds.
    pub(crate) fn clips(&self) -> impl Iterator<Item = (&str, f32)> {
        self.rig().into_iter().flat_map(|rig| &rig.clips).map(|clip| (&*clip.name, clip.seconds))
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        self.0.path.as_deref()
    }

    pub(crate) fn columns(&self) -> &[Column] {
        &self.0.columns
    }
}

fn find_structure(columns: &[Column], structure: Structure) -> Option<&Column> {
    columns.iter().find(|column| structure.describes(&column.schema))
}

impl fmt::Debug for Pack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.summary().fmt(f)
    }
}
