//! Points on their way out: to a file, or into a pack of their own.

mod mesh;
mod source_space;

use std::fmt;
use std::path::{Path, PathBuf};

use bytemuck::{Pod, cast_slice};
pub use mesh::TriangleMesh;
pub(crate) use source_space::{Export, ExportColumn};

use crate::bytes::{Blob, Bytes};
use crate::error::quote;
use crate::numbers::Storage;
use crate::output::protect_inputs;
use crate::pack::{Attribute, Column, Facts, Source};
use crate::schema::{Class, MAX_WIDTH, Meaning, Role, Schema};
use crate::survey::{Bounds, Survey};
use crate::{Error, Pack, Result, Transform, write_atomically};

type Writer = fn(&mut std::io::BufWriter<std::fs::File>, &Export) -> std::io::Result<()>;

/// By extension.
const WRITERS: &[(&str, Writer)] = &[
    #[cfg(feature = "text")]
    ("csv", crate::formats::text::write),
    #[cfg(feature = "ply")]
    ("ply", crate::formats::ply::write),
];

/// Points and their attributes in Usva's space, to export or to make a pack from.
#[derive(Clone)]
pub struct PointTable {
    count: usize,
    columns: Vec<Column>,
    transform: Transform,
    /// The files that the points came from, which an export must not overwrite.
    inputs: Vec<PathBuf>,
}

impl PointTable {
    /// A table of `count` points. It needs the attribute `P` before it can be written.
    pub fn new(count: usize) -> Self {
        Self { count, columns: Vec::new(), transform: Transform::default(), inputs: Vec::new() }
    }

    /// The first frame's points with all their attributes, and the pack's transform.
    pub fn from_pack(pack: &Pack) -> Self {
        let count = pack.point_count();
        let first_frame = |column: &Column| Column {
            values: column.values.slice(0..Attribute::new(column, 0..count).all_bytes().len()),
            ends: column.ends.slice(0..if column.schema.array { 8 * count } else { 0 }),
            ..column.clone()
        };
        let is_wanted =
            |c: &&Column| (c.schema.class, c.schema.role) == (Class::Point, Role::Attribute);
        Self {
            count,
            columns: pack.columns().iter().filter(is_wanted).map(first_frame).collect(),
            transform: *pack.transform(),
            inputs: pack.source_files(),
        }
    }

    /// These points, in this order and as often as they are named. One past the last has zeros.
    #[must_use]
    pub fn select(&self, rows: &[u32]) -> Self {
        let columns = self.columns.iter().map(|it| it.select(self.count, rows)).collect();
        Self { count: rows.len(), columns, transform: self.transform, inputs: self.inputs.clone() }
    }

    pub(crate) fn with_columns(self, count: usize, columns: Vec<Column>) -> Self {
        Self { count, columns, ..self }
    }

    /// Adds or replaces an attribute, from `width` numbers for each point. `P`, `v`, `N` and
    /// `pscale` follow the transform, and `Cd` is linear.
    pub fn set_f32(&mut self, name: &str, width: usize, values: Vec<f32>) -> Result<()> {
        self.set(Schema::attribute(Class::Point, name, Storage::F32, width), &values)
    }

    /// As [`Self::set_f32`], for integers. Exports are in the order of `id`.
    pub fn set_i32(&mut self, name: &str, width: usize, values: Vec<i32>) -> Result<()> {
        let schema = Schema::attribute(Class::Point, name, Storage::I32, width);
        match schema.meaning {
            Meaning::None => self.set(schema, &values),
            _ => self.set_f32(name, width, values.into_iter().map(|value| value as f32).collect()),
        }
    }

    fn set<T: Pod>(&mut self, schema: Schema, values: &[T]) -> Result<()> {
        let (name, width, count) = (quote(&schema.name), schema.width, self.count);
        if !schema.is_consistent() {
            let remedy = format!("Give `P` a width of 3, and others one from 1 to {MAX_WIDTH}");
            return Err(Error::new(format!("{name} cannot have a width of {width}"), remedy));
        }
        if count.checked_mul(width) != Some(values.len()) {
            let cause = format!("{name} has {} numbers for {count} points", values.len());
            return Err(Error::new(cause, format!("Give {width} for each point")));
        }
        let existing = self.columns.iter().position(|column| column.schema.name == schema.name);
        let sections =
            [Bytes::copy_of(values).into(), Blob::default(), Blob::default(), Blob::default()];
        let column = Column::from_sections(schema, sections);
        match existing {
            Some(at) => self.columns[at] = column,
            None if column.schema.is_position() => self.columns.insert(0, column),
            None => self.columns.push(column),
        }
        Ok(())
    }

    /// Writes a `.csv` or `.ply` file with every attribute, in the source's coordinates and in the
    /// order of `id`. It appears whole or not at all.
    pub fn write(&self, path: &Path) -> Result<()> {
        let extension = path.extension().unwrap_or_default();
        let Some((_, write)) = WRITERS.iter().find(|row| extension.eq_ignore_ascii_case(row.0))
        else {
            let known: Vec<String> = WRITERS.iter().map(|row| format!(".{}", row.0)).collect();
            let remedy = match known.is_empty() {
                true => "Build usva-ingest with the feature `ply` or `text`".to_owned(),
                false => format!("End the name with {}", known.join(" or ")),
            };
            return Err(Error::new("points cannot be written in this format", remedy).in_file(path));
        };
        protect_inputs(path, &self.inputs)?;
        self.positions().map_err(|error| error.in_file(path))?;
        let export = Export::new(self.count, &self.columns, &self.transform);
        write_atomically(path, |out| write(out, &export))
    }

    /// A pack of one frame, in memory.
    pub fn into_pack(self) -> Result<Pack> {
        let mut survey = Survey::default();
        survey.add(Storage::F32, cast_slice(self.positions()?));
        let mut bounds = None;
        for corner in survey.bounds.iter().flat_map(|bounds| [bounds.min, bounds.max]) {
            Bounds::include(&mut bounds, self.transform.to_source(corner));
        }
        let mut facts = Facts {
            transform: self.transform,
            source: Source { points: self.count, curves: 0, bounds },
            warnings: survey.warning().into_iter().collect(),
            ..Facts::default()
        };
        facts.counts[Class::Point as usize] = self.count;
        Pack::new(facts, self.columns, self.inputs.first().map(PathBuf::as_path))
    }

    fn positions(&self) -> Result<&[[f32; 3]]> {
        let column = self.columns.iter().find(|column| column.schema.is_position());
        column.map(|column| cast_slice(&column.values)).ok_or_else(|| {
            Error::new("the points have no positions", "Set the attribute `P`, with a width of 3")
        })
    }
}

impl fmt::Debug for PointTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<&str> = self.columns.iter().map(|column| &*column.schema.name).collect();
        f.debug_struct("PointTable")
            .field("count", &self.count)
            .field("attributes", &names)
            .finish()
    }
}
