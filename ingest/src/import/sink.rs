//! What every reader writes to.

use std::cell::{RefCell, RefMut};
use std::collections::HashMap;

use super::builder::{ColumnBuilder, Strings};
use super::frames::FrameSpan;
use super::made_ids::{MadeIds, MadePoint};
use super::store::{Spill, Store};
use super::{ImportOptions, colour, is_id};
use crate::bytes::Bytes;
use crate::geometry::{SurfaceAreas, no_faces};
use crate::numbers::Storage;
use crate::pack::rig::Rig;
use crate::pack::{Source, count_curves};
use crate::schema::{Class, Counts, Role, Schema, Structure};
use crate::survey::Survey;
use crate::{Error, Result, Up};

pub(super) const NO_POINTS: &str = "the file has no points";

/// Consecutive elements of one class, in the file's own types and coordinates.
///
/// Every batch of a class has the same columns. A batch of no elements just declares them.
pub(crate) struct Batch {
    pub class: Class,
    pub count: usize,
    pub columns: Vec<BatchColumn>,
}

#[derive(Clone)]
pub(crate) struct BatchColumn {
    pub schema: Schema,
    pub values: Bytes,
    /// For arrays: the tuples from the start of the batch to the end of each element.
    pub ends: Vec<u64>,
    /// For strings: what this batch's values index.
    pub strings: Strings,
}

impl BatchColumn {
    pub(crate) fn new(schema: Schema, values: Bytes) -> Self {
        Self { schema, values, ends: Vec::new(), strings: Strings::default() }
    }

    /// The number of elements.
    pub(crate) fn count(&self) -> usize {
        if self.schema.array {
            self.ends.len()
        } else {
            self.values.len() / self.schema.tuple_size().max(1)
        }
    }

    /// Whether the values are exactly those of [`Self::count`] elements.
    pub(crate) fn is_whole(&self) -> bool {
        let tuples = if self.schema.array {
            self.ends.last().copied().unwrap_or(0)
        } else {
            self.count() as u64
        };
        self.ends.is_sorted()
            && tuples.checked_mul(self.schema.tuple_size() as u64) == Some(self.values.len() as u64)
    }

    /// The bytes of one element.
    pub(crate) fn element(&self, index: usize) -> &[u8] {
        let start = |index: usize| match index.checked_sub(1) {
            Some(previous) if self.schema.array => self.ends[previous] as usize,
            _ => index,
        };
        &self.values
            [start(index) * self.schema.tuple_size()..start(index + 1) * self.schema.tuple_size()]
    }
}

/// One input's columns, as its reader gave them.
pub(crate) struct Draft {
    pub(super) columns: Vec<ColumnBuilder>,
    pub(super) counts: Counts,
    pub(super) survey: Survey,
    pub(super) curves: usize,
    pub(super) warnings: Vec<String>,
    /// Empty for geometry that has no time.
    pub(super) frames: Vec<FrameSpan>,
    /// The format's own up axis, if it has one.
    pub up: Option<Up>,
    /// Metres per unit along each axis, where the file says.
    pub units: [f64; 3],
    /// Whether x and y are longitude and latitude, which `units` then does not cover.
    pub is_in_degrees: bool,
    /// Attributes that hold colour or opacity on a scale that only their values can reveal.
    pub unscaled_colours: Vec<Schema>,
    /// The file's own counts and bounds, where they are not those of the columns.
    pub source: Option<Source>,
    pub rig: Option<Rig>,
    pub is_scattered: bool,
    /// What was decided about `unscaled_colours`, from this input alone.
    pub(super) colour_guesses: Vec<colour::Guess>,
    /// In a sequence: a serial for each of the last points, which were made for curves.
    pub(super) made_serials: Option<Store>,
    /// Whether `id` is not the file's, but holds its point numbers.
    pub(super) has_stand_in_ids: bool,
}

impl Draft {
    pub(super) fn points(&self) -> usize {
        self.counts[Class::Point as usize]
    }
}

/// What the inputs of one import share.
pub(super) struct Job<'a> {
    pub options: &'a ImportOptions,
    pub spill: Option<&'a Spill>,
    surface_areas: RefCell<SurfaceAreas>,
    /// `None` unless the inputs are frames.
    pub made_ids: Option<RefCell<MadeIds>>,
}

impl<'a> Job<'a> {
    pub(super) fn new(options: &'a ImportOptions, spill: Option<&'a Spill>) -> Self {
        Self { options, spill, surface_areas: RefCell::default(), made_ids: None }
    }
}

pub(crate) struct Sink<'a> {
    pub draft: Draft,
    column_numbers: HashMap<(Class, Role, String), usize>,
    job: &'a Job<'a>,
    progress: &'a mut dyn FnMut(f64),
}

impl<'a> Sink<'a> {
    pub(super) fn new(job: &'a Job<'a>, progress: &'a mut dyn FnMut(f64)) -> Self {
        let draft = Draft {
            columns: Vec::new(),
            counts: Counts::default(),
            survey: Survey::default(),
            curves: 0,
            warnings: Vec::new(),
            frames: Vec::new(),
            up: None,
            units: [1.0; 3],
            is_in_degrees: false,
            unscaled_colours: Vec::new(),
            source: None,
            rig: None,
            is_scattered: false,
            colour_guesses: Vec::new(),
            made_serials: None,
            has_stand_in_ids: false,
        };
        Self { draft, column_numbers: HashMap::new(), job, progress }
    }

    pub(crate) fn options(&self) -> &'a ImportOptions {
        self.job.options
    }

    /// Of the file, as far as its reader and the options have said.
    pub(crate) fn metres_per_unit(&self) -> f64 {
        self.options().scale.unwrap_or(self.draft.units[2])
    }

    pub(crate) fn surface_areas(&self) -> RefMut<'a, SurfaceAreas> {
        self.job.surface_areas.borrow_mut()
    }

    pub(crate) fn is_frame_of_sequence(&self) -> bool {
        self.job.made_ids.is_some()
    }

    /// Has the `made` points, which will be the draft's last, keep their ids from frame to frame.
    /// `columns` are still the file's own, with `count` points. They get an `id` if they have none.
    pub(crate) fn track_made_points(
        &mut self,
        made: &[MadePoint],
        columns: &mut Vec<BatchColumn>,
        count: usize,
    ) -> Result<()> {
        let Some(table) = self.job.made_ids.as_ref().filter(|_| !made.is_empty()) else {
            return Ok(());
        };
        let own = columns.iter().find(|column| is_id(&column.schema));
        self.draft.made_serials = Some(table.borrow_mut().number(made, own, self.job.spill)?);
        if !columns.iter().any(|column| column.schema.is(Class::Point, Role::Attribute, "id")) {
            let numbers: Vec<i32> = (0..count as i32).collect();
            let schema = Schema::attribute(Class::Point, "id", Storage::I32, 1);
            columns.push(BatchColumn::new(schema, Bytes::copy_of(&numbers)));
            self.draft.has_stand_in_ids = true;
        }
        Ok(())
    }

    /// Brings everything pushed so far back into memory, with colours settled, and starts afresh.
    pub(crate) fn take_columns(&mut self) -> Result<Vec<BatchColumn>> {
        colour::settle(&mut self.draft, self.job.spill)?;
        self.column_numbers.clear();
        (self.draft.counts, self.draft.survey, self.draft.curves) = Default::default();
        self.draft.columns.drain(..).map(ColumnBuilder::into_batch).collect()
    }

    pub(crate) fn push(&mut self, batch: &Batch) -> Result<()> {
        let draft = &mut self.draft;
        let count = &mut draft.counts[batch.class as usize];
        *count += batch.count;
        for column in &batch.columns {
            let schema = &column.schema;
            let key = (schema.class, schema.role, schema.name.clone());
            let number = *self.column_numbers.entry(key).or_insert_with(|| {
                draft.columns.push(ColumnBuilder::new(schema.clone(), self.job.spill));
                draft.columns.len() - 1
            });
            let builder = &mut draft.columns[number];
            builder.append_batch(column)?;
            debug_assert_eq!((&builder.schema, builder.element_count()), (schema, *count));
            if schema.is_position() {
                draft.survey.add(schema.storage, &column.values);
            } else if Structure::PrimitiveKind.describes(schema) {
                draft.curves += count_curves(&column.values);
            }
        }
        Ok(())
    }

    /// For caches of points: the next `points` of them, pushed or still to come, are a frame.
    pub(crate) fn add_frame(&mut self, time: f64, points: usize) {
        self.draft.frames.push(FrameSpan::of_points(time, points));
    }

    /// Only after the last batch.
    pub(super) fn remove_column(&mut self, schema: &Schema) {
        self.draft.columns.retain(|column| column.schema != *schema);
    }

    /// Makes room in the point columns declared so far. It only saves time, and the file's size must
    /// prove `count`.
    pub(crate) fn expect_points(&mut self, count: u64) {
        for column in self.draft.columns.iter_mut().filter(|c| c.schema.class == Class::Point) {
            column.values.reserve(count as usize * column.schema.tuple_size());
        }
    }

    /// For a reader that learns only at the end what a column is not.
    pub(crate) fn rename_point_attribute(&mut self, old: &str, new: &str) {
        let mut schemas = self.draft.columns.iter_mut().map(|column| &mut column.schema);
        if let Some(schema) = schemas.find(|schema| schema.is(Class::Point, Role::Attribute, old)) {
            new.clone_into(&mut schema.name);
        }
    }

    /// Warnings are saved in the pack, so they must not name paths, users or machines.
    pub(crate) fn warn(&mut self, warning: impl Into<String>) {
        self.draft.warnings.push(warning.into());
    }

    pub(crate) fn report_progress(&mut self, done: u64, total: u64) {
        (self.progress)(done.min(total) as f64 / total.max(1) as f64);
    }

    pub(super) fn finish(mut self) -> Result<Draft> {
        if !self.draft.columns.iter().any(|column| column.schema.is_position()) {
            return Err(Error::new("the file has no positions", "Export points with x, y and z"));
        }
        if self.draft.counts[Class::Point as usize] == 0 {
            self.warn(NO_POINTS);
        } else if self.options().scatter.is_some() && !self.draft.is_scattered {
            return Err(no_faces());
        } else if self.options().resample.is_some() && self.draft.curves == 0 {
            self.warn("there are no curves to resample");
        }
        self.draft.warnings.extend(self.draft.survey.warning());
        self.draft.columns.iter_mut().try_for_each(ColumnBuilder::flush)?;
        colour::settle(&mut self.draft, self.job.spill)?;
        Ok(self.draft)
    }
}
