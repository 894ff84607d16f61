//! From files to a pack.
//!
//! Each input's reader streams batches into a [`Sink`], which collects a [`Draft`]: the file's
//! columns in the file's own types and coordinates. Steps then work on the drafts: `colour` settles
//! what colours mean, `placement` chooses the transform, and `merge` makes the pack's columns.

mod builder;
mod colour;
mod merge;
mod placement;
#[cfg(test)]
mod round_trip;
mod sink;
mod store;

use std::path::{Path, PathBuf};

pub(crate) use builder::Strings;
use sink::Job;
pub(crate) use sink::{Batch, BatchColumn, Draft, Sink};
use store::{Spill, Store};

use crate::formats::{self, Input};
use crate::output::protect_inputs;
use crate::pack::{Column, Facts, MAGIC, write_pack};
use crate::{Error, Pack, Result, Up, write_atomically};

/// The shares of an import's progress at which reading and merging end. The rest is writing.
const READ_END: f64 = 0.6;
const MERGE_END: f64 = 0.7;

const MOST_SCATTERED: usize = 50_000_000;

/// What a file does not say about itself, or says wrongly.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ImportOptions {
    /// The file's up axis. `None` takes the format's own: Z for LAS, PTS and map
    /// coordinates, and Y for the rest.
    pub up: Option<Up>,
    /// Metres per file unit, above zero. `None` takes the file's own unit, or else 1.
    pub scale: Option<f64>,
    /// Replaces the points of every curve with evenly spaced ones, about this many metres apart.
    pub resample: Option<f64>,
    /// Replaces a mesh with this many points, spread evenly over its faces.
    pub scatter: Option<usize>,
    /// Reads faces as closed curves. Houdini's files do not tell the two apart.
    pub outlines: bool,
}

impl ImportOptions {
    fn check(&self) -> Result<()> {
        for (name, value, remedy) in [
            (
                "scale",
                self.scale,
                "Give the metres in one unit of the file, such as 0.01 for centimetres",
            ),
            ("spacing", self.resample, "Give the metres between the points of a curve"),
        ] {
            if let Some(value) = value.filter(|value| !(value.is_normal() && *value > 0.0)) {
                return Err(Error::new(
                    format!("the {name} {value} is not a positive number"),
                    remedy,
                ));
            }
        }
        match self.scatter {
            Some(count) if !(1..=MOST_SCATTERED).contains(&count) => Err(Error::new(
                format!("{count} points cannot be scattered"),
                format!("Give from 1 to {MOST_SCATTERED}"),
            )),
            _ => Ok(()),
        }
    }

    fn agrees_with(&self, pack: &Pack) -> bool {
        *self == Self { up: self.up, scale: self.scale, ..Self::default() }
            && self.up.is_none_or(|up| up == pack.transform().up)
            && self.scale.is_none_or(|scale| [scale; 3] == pack.transform().scale)
    }
}

/// Opens a pack, or imports any other supported file into memory. The content decides which.
pub fn load(path: &Path, options: &ImportOptions) -> Result<Pack> {
    let load = || {
        options.check()?;
        let input = Input::open(path)?;
        if input.head().starts_with(MAGIC) {
            let pack = Pack::open(path)?;
            return options.agrees_with(&pack).then_some(pack).ok_or_else(|| {
                Error::new(
                    "a pack's axes, scale and points are fixed when it is imported",
                    "Leave the import options out, or import its source again with them",
                )
            });
        }
        let draft = read(&input, &Job::new(options, None), &mut |_| {})?;
        let (facts, columns) = merge::merge(vec![draft], options, None, &mut |_| {})?;
        let columns = columns.into_iter().map(|column| column.map(Store::into_blob)).collect();
        Pack::new(facts, columns, Some(path))
    };
    load().map_err(|error| error.in_file(path))
}

/// Merges `inputs` into one pack, saves it as `output` and opens it.
///
/// Columns wait in a temporary file beside `output`, so memory does not grow with the inputs.
/// `progress` hears how much is done and the total, in the same arbitrary unit.
pub fn import(
    inputs: &[PathBuf],
    output: &Path,
    options: &ImportOptions,
    progress: &mut dyn FnMut(u64, u64),
) -> Result<Pack> {
    options.check()?;
    if inputs.is_empty() {
        return Err(Error::new("there is nothing to import", "Name at least one input file"));
    }
    protect_inputs(output, inputs)?;
    // A wrong name should fail now, not after the files before it have been read.
    let size = |path: &PathBuf| Ok(Input::open(path).map_err(|error| error.in_file(path))?.len());
    let sizes = inputs.iter().map(size).collect::<Result<Vec<u64>>>()?;
    let total: u64 = sizes.iter().sum();
    let mut report = |from: f64, to: f64, fraction: f64| {
        progress(((from + (to - from) * fraction) * total as f64) as u64, total);
    };

    let spill = Spill::beside(output)?;
    let job = Job::new(options, Some(&spill));
    let mut drafts = Vec::new();
    let mut done = 0;
    for (path, size) in inputs.iter().zip(sizes) {
        let mut progress = |fraction: f64| {
            report(0.0, READ_END, (done as f64 + fraction * size as f64) / total as f64);
        };
        let draft = Input::open(path).and_then(|input| read(&input, &job, &mut progress));
        drafts.push(draft.map_err(|error| error.in_file(path))?);
        done += size;
    }
    let (facts, columns): (Facts, Vec<Column<Store>>) =
        merge::merge(drafts, options, Some(&spill), &mut |f| report(READ_END, MERGE_END, f))?;
    write_atomically(output, |out| {
        write_pack(out, &facts, &columns, &mut |fraction| report(MERGE_END, 1.0, fraction))
    })?;
    progress(total, total);
    Pack::open(output)
}

fn read(input: &Input, job: &Job, progress: &mut dyn FnMut(f64)) -> Result<Draft> {
    let mut sink = Sink::new(job, progress);
    formats::read(input, &mut sink)?;
    sink.finish()
}
