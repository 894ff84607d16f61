//! From files to a pack.
//!
//! Each input's reader streams batches into a [`Sink`], which collects a [`Draft`]: the file's
//! columns in the file's own types and coordinates. Steps then work on the drafts: `colour` settles
//! what colours mean, `placement` chooses the transform, `frames` links the points of a sequence,
//! `filter` leaves points out, and `merge` makes the pack's columns.

mod builder;
mod colour;
mod filter;
mod frames;
mod gaps;
mod ids;
mod inputs;
mod made_ids;
mod mask;
mod merge;
mod placement;
#[cfg(test)]
mod round_trip;
mod sink;
mod skin;
mod store;
mod thin;
mod time_column;
mod warnings;

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

pub(crate) use ids::is_id;
pub use inputs::InputsAs;
use inputs::Member;
pub(crate) use inputs::{files_of, frames_of};
pub(crate) use made_ids::MadePoint;
use sink::Job;
pub(crate) use sink::{Batch, BatchColumn, Draft, Sink};
use store::{Spill, Store};
pub(crate) use time_column::split_by_time;

use crate::Character;
use crate::formats::{self, Input};
use crate::geometry::Geometry;
use crate::output::{check_output, temporary_beside};
use crate::pack::{Column, Facts, MAGIC, write_pack};
use crate::{Error, Pack, Result, Up, write_atomically};

/// The shares of an import's progress at which reading and merging end. The rest is writing.
const READ_END: f64 = 0.6;
const MERGE_END: f64 = 0.7;

pub(crate) const MOST_SCATTERED: usize = 50_000_000;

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
    /// Whether several files are frames or tiles. `None` takes files whose names differ only in one
    /// number as frames, unless they are LAS or have map coordinates, and joins any others.
    pub inputs_as: Option<InputsAs>,
    /// Frames per second of numbered files. `None` is 24. Caches have their own times.
    pub fps: Option<f64>,
    /// Keeps only the points whose `classification` is one of these.
    pub classes: Option<Vec<u8>>,
    /// Leaves out the points whose `classification` is one of these.
    pub drop_classes: Vec<u8>,
    /// Keeps this many points, spread evenly over all inputs. In a sequence it counts ids.
    pub thin_count: Option<usize>,
    /// Keeps one point in each cube of this many metres. It acts before `thin_count`.
    pub thin_spacing: Option<f64>,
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
            ("spacing", self.thin_spacing, "Give the metres between the points to keep"),
            ("frame rate", self.fps, "Give the frames in one second, such as 24"),
        ] {
            if let Some(value) = value.filter(|value| !(value.is_normal() && *value > 0.0)) {
                return Err(Error::new(
                    format!("the {name} {value} is not a positive number"),
                    remedy,
                ));
            }
        }
        if self.thin_count == Some(0) {
            return Err(Error::new("thinning to 0 points would leave nothing", "Give at least 1"));
        }
        match self.scatter {
            Some(count) if !(1..=MOST_SCATTERED).contains(&count) => Err(Error::new(
                format!("{count} points cannot be scattered"),
                format!("Give from 1 to {MOST_SCATTERED}"),
            )),
            _ => Ok(()),
        }
    }

    /// `pack`, unless they would have made it otherwise.
    fn accept(&self, pack: Pack) -> Result<Pack> {
        let agrees = *self == Self { up: self.up, scale: self.scale, ..Self::default() }
            && self.up.is_none_or(|up| up == pack.transform().up)
            && self.scale.is_none_or(|scale| [scale; 3] == pack.transform().scale);
        agrees.then_some(pack).ok_or_else(|| {
            Error::new(
                "a pack's axes, scale and points are fixed when it is imported",
                "Leave the import options out, or import its source again with them",
            )
        })
    }
}

/// Opens a pack, or imports any other supported file into memory. The content decides which.
///
/// A name with `$F4`, `$F`, `$FF`, `%04d` or `####` in it stands for a sequence of numbered files.
pub fn load(path: &Path, options: &ImportOptions) -> Result<Pack> {
    let load = || {
        options.check()?;
        let (members, _) = inputs::arrange(&[path.to_owned()], options)?;
        if let [Member { path, .. }] = &members[..]
            && Input::open(path)?.head().starts_with(MAGIC)
        {
            return options.accept(Pack::open(path)?);
        }
        in_memory(read_all(&members, Job::new(options, None), &mut |_| {})?, options, Some(path))
    };
    load().map_err(|error| error.in_file(path))
}

/// As [`load`], for the contents of one file called `name`. No other file is read.
pub fn load_bytes(name: &str, bytes: Vec<u8>, options: &ImportOptions) -> Result<Pack> {
    let load = || {
        options.check()?;
        if bytes.starts_with(MAGIC) {
            return options.accept(Pack::from_bytes(bytes)?);
        }
        let (job, mut progress) = (Job::new(options, None), |_: f64| {});
        let mut sink = Sink::new(&job, &mut progress);
        formats::read(&Input::of_bytes(name.as_ref(), &bytes)?, &mut sink)?;
        in_memory(vec![sink.finish()?], options, None)
    };
    load().map_err(|error| error.in_file(name.as_ref()))
}

fn in_memory(drafts: Vec<Draft>, options: &ImportOptions, path: Option<&Path>) -> Result<Pack> {
    let (facts, columns) = merge::merge(drafts, options, None, &mut |_| {})?;
    Pack::new(facts, columns.into_iter().map(|column| column.map(Store::into_blob)).collect(), path)
}

/// Imports geometry that comes from no file.
pub(crate) fn pack_of(geometry: Geometry) -> Result<Pack> {
    let options = ImportOptions { up: Some(Up::Y), ..ImportOptions::default() };
    let (job, mut progress) = (Job::new(&options, None), |_: f64| {});
    let mut sink = Sink::new(&job, &mut progress);
    geometry.finish(&mut sink)?;
    in_memory(vec![sink.finish()?], &options, None)
}

/// Merges `inputs` into one pack, saves it as `output` and opens it. Inputs may be patterns, as for
/// [`load`], and [`ImportOptions::inputs_as`] tells how several belong together.
///
/// Columns wait in a temporary file beside `output`, so memory does not grow with the inputs.
/// `progress` hears how much is done and the total, in the same arbitrary unit.
pub fn import(
    inputs: &[PathBuf],
    output: &Path,
    options: &ImportOptions,
    progress: &mut dyn FnMut(u64, u64),
) -> Result<Pack> {
    import_with(inputs, output, options, None, progress)
}

/// [`import`], with the points' places on a character if one is given.
pub fn import_with(
    inputs: &[PathBuf],
    output: &Path,
    options: &ImportOptions,
    character: Option<&Character>,
    progress: &mut dyn FnMut(u64, u64),
) -> Result<Pack> {
    options.check()?;
    if inputs.is_empty() {
        return Err(Error::new("there is nothing to import", "Name at least one input file"));
    }
    let (members, hint) = inputs::arrange(inputs, options)?;
    check_output(output, &members.iter().map(|each| each.path.clone()).collect::<Vec<_>>())?;
    let total: u64 = members.iter().map(|member| member.size).sum();
    let mut report = |from: f64, to: f64, fraction: f64| {
        progress(((from + (to - from) * fraction) * total as f64) as u64, total);
    };

    let spill = Spill::beside(output)?;
    let job = Job::new(options, Some(&spill));
    let mut drafts =
        read_all(&members, job, &mut |done| report(0.0, READ_END, done / total as f64))?;
    let guess = hint.map(|hint| hint.settle(&mut drafts).to_owned());
    let (mut facts, columns): (Facts, Vec<Column<Store>>) =
        merge::merge(drafts, options, Some(&spill), &mut |f| report(READ_END, MERGE_END, f))
            .map_err(|error| if let [input] = inputs { error.in_file(input) } else { error })?;
    facts.warnings.splice(..0, guess);
    let mut write = |out: &mut _| {
        write_pack(out, &facts, &columns, &mut |fraction| report(MERGE_END, 1.0, fraction))
    };
    if let Some(character) = character {
        // The output changes once, so that it is never left without its binding.
        let failed = |error| Error::writing(error).in_file(output);
        let (file, unbound) = temporary_beside(output).map_err(failed)?.into_parts();
        let mut out = BufWriter::new(file);
        write(&mut out).and_then(|()| out.flush()).map_err(failed)?;
        character.store_binding(&Pack::open(&unbound)?)?.save(output)?;
    } else {
        write_atomically(output, write)?;
    }
    progress(total, total);
    Pack::open(output)
}

/// `progress` hears how many bytes of the files are done.
fn read_all(members: &[Member], mut job: Job, progress: &mut dyn FnMut(f64)) -> Result<Vec<Draft>> {
    job.made_ids = members.iter().any(|member| member.time.is_some()).then(Default::default);
    let (mut drafts, mut done) = (Vec::new(), 0);
    for Member { path, size, time } in members {
        let mut progress = |fraction: f64| progress(done as f64 + fraction * *size as f64);
        let mut read = || {
            let mut sink = Sink::new(&job, &mut progress);
            formats::read(&Input::open(path)?, &mut sink)?;
            let mut draft = sink.finish()?;
            if members.len() > 1 {
                frames::place_among_others(&mut draft, *time)?;
            }
            Ok(draft)
        };
        drafts.push(read().map_err(|error: Error| error.in_file(path))?);
        progress(1.0);
        done += size;
    }
    if let Some(made_ids) = &job.made_ids {
        made_ids.borrow().assign(&mut drafts, job.spill)?;
    }
    Ok(drafts)
}
