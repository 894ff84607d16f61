//! Tables whose rows are samples in time, as in Niagara's `.hcsv`.

use super::builder::ColumnBuilder;
use super::frames::FrameSpan;
use super::ids::{self, Census, Ids};
use super::{Batch, BatchColumn, Draft, Sink, gaps};
use crate::bytes::Bytes;
use crate::error::quote;
use crate::numbers::Storage;
use crate::schema::{Class, Encoding};
use crate::{Error, Result};

/// Turns the rows pushed so far into frames, if they have a time column and either the file is
/// known to be a cache or its ids come back at other times. The column becomes the frames' times.
pub(crate) fn split_by_time(sink: &mut Sink, is_cache: bool) -> Result<()> {
    let draft = &sink.draft;
    let Some(column) = find_time_column(draft, is_cache) else { return Ok(()) };
    if !is_cache && !ids_repeat(draft)? {
        return Ok(());
    }
    let time_schema = column.schema.clone();
    let mut runs = runs_of(column)?;
    if runs.iter().any(|run| !run.time.is_finite()) {
        let cause = format!("some rows have no number in {}", quote(&time_schema.name));
        return if is_cache { Err(Error::new(cause, "Give every row its time")) } else { Ok(()) };
    }
    let order = (!runs.is_sorted_by(|a, b| a.time < b.time)).then(|| sort_rows(&mut runs));
    if !is_cache && !looks_like_frames(draft, &runs, order.as_deref())? {
        return Ok(());
    }
    if let Some(order) = order {
        let columns = sink.take_columns()?.into_iter().map(|c| reordered(c, &order)).collect();
        sink.push(&Batch { class: Class::Point, count: order.len(), columns })?;
    }
    sink.remove_column(&time_schema);
    sink.draft.frames = runs;
    gaps::fill(sink)
}

/// Niagara takes any title with `time` in it, which only a file known to be a cache can afford.
fn find_time_column(draft: &Draft, is_cache: bool) -> Option<&ColumnBuilder> {
    let titled = |fits: &dyn Fn(&str) -> bool| {
        draft.columns.iter().find(|ColumnBuilder { schema, .. }| {
            let is_number = ids::is_point_scalar(schema) && schema.encoding == Encoding::Plain;
            is_number && fits(&schema.name.to_lowercase())
        })
    };
    let is_other_time = |title: &str| title.contains("gps") || title.contains("life");
    titled(&|title| title.split(['(', '[']).next().is_some_and(|name| name.trim() == "time"))
        .or_else(|| titled(&|title| is_cache && title.contains("time") && !is_other_time(title)))
}

fn ids_repeat(draft: &Draft) -> Result<bool> {
    let mut census = Census::default();
    if ids::column(draft).is_some() {
        census.add(draft, [draft.points()])?;
    }
    Ok(census.duplicates > 0)
}

/// Stretches of rows with the same time.
fn runs_of(column: &ColumnBuilder) -> Result<Vec<FrameSpan>> {
    let (storage, mut runs) = (column.schema.storage, Vec::<FrameSpan>::new());
    column.values.read(storage.size(), |piece| {
        for time in storage.to_f64(piece) {
            match runs.last_mut().filter(|run| run.time == time) {
                Some(run) => run.counts[Class::Point as usize] += 1,
                None => runs.push(FrameSpan::of_points(time, 1)),
            }
        }
        Ok(())
    })?;
    if storage == Storage::F32 {
        // Back to the digits that the file has: 0.1, and not 0.100000001.
        for run in &mut runs {
            run.time = (run.time as f32).to_string().parse().unwrap_or(run.time);
        }
    }
    Ok(runs)
}

/// Joins the runs of each time, in order of time, and returns the rows in that order.
fn sort_rows(runs: &mut Vec<FrameSpan>) -> Vec<usize> {
    let times: Vec<f64> =
        runs.iter().flat_map(|run| std::iter::repeat_n(run.time, run.points())).collect();
    let mut order: Vec<usize> = (0..times.len()).collect();
    order.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
    let frames = order.chunk_by(|&a, &b| times[a] == times[b]);
    *runs = frames.map(|rows| FrameSpan::of_points(times[rows[0]], rows.len())).collect();
    order
}

/// A scan can have `id` and `time` too, but its id names a scanner or an object: it repeats within
/// one time, or nearly every point has a time of its own.
fn looks_like_frames(draft: &Draft, frames: &[FrameSpan], order: Option<&[usize]>) -> Result<bool> {
    let is_from_scanner = draft.columns.iter().any(|column| {
        let title = column.schema.name.to_lowercase();
        ["intensity", "classification", "gps", "return"].iter().any(|word| title.contains(word))
    });
    if frames.len() < 2 || is_from_scanner && 2 * frames.len() > draft.points() {
        return Ok(false);
    }
    let mut census = Census::default();
    match order {
        None => census.add(draft, frames.iter().map(FrameSpan::points))?,
        Some(order) => {
            let mut ids = Vec::new();
            Ids::of(draft).read_frame(order.len(), |id| ids.push(id))?;
            let mut rows = order.iter();
            for frame in frames {
                let mut in_frame = ids::IdSet::default();
                (rows.by_ref().take(frame.points()))
                    .for_each(|&row| census.count(ids[row], &mut in_frame));
            }
        }
    }
    let returns = draft.points() - census.distinct - census.duplicates;
    Ok(returns > census.duplicates)
}

fn reordered(column: BatchColumn, order: &[usize]) -> BatchColumn {
    let (mut values, mut ends) = (Bytes::default(), Vec::new());
    for &row in order {
        values.extend(column.element(row));
        ends.extend(
            column.schema.array.then(|| (values.len() / column.schema.tuple_size()) as u64),
        );
    }
    BatchColumn { values, ends, ..column }
}
