//! Drafts as the frames of a sequence.

use super::builder::ColumnBuilder;
use super::ids::{self, Census};
use super::store::{STEP, Spill};
use super::{BatchColumn, Draft, gaps};
use crate::bytes::Bytes;
use crate::numbers::Storage;
use crate::pack::Facts;
use crate::schema::{Class, Role, Schema, Structure};
use crate::{Error, Result};

/// One frame's share of a draft.
#[derive(Clone, Copy)]
pub(super) struct FrameSpan {
    pub time: f64,
    /// Its elements in the classes of [`Class::PER_FRAME`].
    pub counts: [usize; 4],
}

impl FrameSpan {
    pub(super) fn of_points(time: f64, points: usize) -> Self {
        Self { time, counts: [points, 0, 0, 0] }
    }

    pub(super) fn points(&self) -> usize {
        self.counts[Class::Point as usize]
    }
}

/// Makes one of several inputs the frame at `time`, or without one a part of the only frame.
pub(super) fn place_among_others(draft: &mut Draft, time: Option<f64>) -> Result<()> {
    if draft.frames.len() > 1 {
        let cause = "a file with several frames cannot be combined with other files";
        return Err(Error::new(cause, "Import it by itself"));
    }
    let counts = Class::PER_FRAME.map(|class| draft.counts[class as usize]);
    draft.frames = time.map(|time| FrameSpan { time, counts }).into_iter().collect();
    Ok(())
}

/// Settles how points are matched from frame to frame, and counts the different points.
pub(super) fn link(drafts: &mut [Draft], spill: Option<&Spill>, facts: &mut Facts) -> Result<()> {
    let has_ids = drafts.iter().any(|draft| ids::column(draft).is_some() && draft.points() > 0);
    let has_own_ids =
        drafts.iter().any(|d| ids::column(d).is_some() && d.points() > 0 && !d.has_stand_in_ids);
    let (mut census, mut numbered) = (Census::default(), 0);
    for draft in drafts.iter_mut() {
        ids::make_integer(draft, spill)?;
        let has_name =
            draft.columns.iter().any(|c| c.schema.is(Class::Point, Role::Attribute, "id"));
        if has_ids && !has_name && draft.points() > 0 {
            draft.columns.push(point_numbers(draft.points(), spill)?);
            draft.has_stand_in_ids = true;
        }
        numbered += usize::from(draft.has_stand_in_ids);
        facts.warnings.extend(gaps::warning(draft)?);
        census.add(draft, draft.frames.iter().map(FrameSpan::points))?;
    }

    // Scattered points and those made for curves have ids that the files never had.
    let own_points = |d: &Draft| d.source.as_ref().map_or(d.points(), |source| source.points);
    let own_size = |draft: &Draft, frame: &FrameSpan| match draft.made_serials {
        Some(_) => own_points(draft),
        None => frame.points(),
    };
    let sizes = drafts.iter().flat_map(|d| d.frames.iter().map(|frame| own_size(d, frame)));
    let sizes: Vec<usize> = sizes.filter(|&size| size > 0).collect();
    if !has_own_ids && sizes.iter().min() != sizes.iter().max() {
        facts.warnings.push(
            "the point count changes and there is no `id`, so points are matched by number and \
             may jump; export the attribute `id`"
                .into(),
        );
    }
    if has_own_ids && numbered > 0 {
        facts
            .warnings
            .push(format!("frames without `id`, where point numbers stand in: {numbered}"));
    }
    if census.duplicates > 0 {
        facts.warnings.push(format!(
            "points with a duplicate `id` within their frame, matched in file order: {}",
            census.duplicates
        ));
    }

    let is_unshaped = |d: &Draft| own_points(d) == d.points() && d.made_serials.is_none();
    facts.source.points = match drafts.iter().all(is_unshaped) {
        true => census.distinct,
        false => drafts.iter().map(own_points).max().unwrap_or(0),
    };
    let own_curves = |d: &Draft| d.source.as_ref().map_or(d.curves, |source| source.curves);
    facts.source.curves = drafts.iter().map(own_curves).max().unwrap_or(0);
    Ok(())
}

fn point_numbers(count: usize, spill: Option<&Spill>) -> Result<ColumnBuilder> {
    let schema = Schema::attribute(Class::Point, "id", Storage::I32, 1);
    let mut column = ColumnBuilder::new(schema, spill);
    for start in (0..count).step_by(STEP) {
        let numbers: Vec<i32> = (start..count.min(start + STEP)).map(|n| n as i32).collect();
        column.values.append(bytemuck::cast_slice(&numbers))?;
    }
    column.flush().map(|()| column)
}

/// Gives each draft the columns that list its frames in a pack.
pub(super) fn add_columns(drafts: &mut [Draft]) -> Result<()> {
    for draft in drafts.iter_mut().filter(|draft| !draft.frames.is_empty()) {
        let (mut times, mut counts) = (Bytes::default(), Bytes::default());
        for frame in &draft.frames {
            times.extend(&[frame.time]);
            for count in frame.counts {
                counts.extend(&[u32::try_from(count).map_err(|_| too_many_elements())?]);
            }
        }
        for (structure, values) in [(Structure::FrameTime, times), (Structure::FrameCounts, counts)]
        {
            let mut column = ColumnBuilder::new(structure.schema(1), None);
            column.append_batch(&BatchColumn::new(structure.schema(1), values))?;
            draft.columns.push(column);
        }
        draft.counts[Class::Frame as usize] = draft.frames.len();
    }
    Ok(())
}

pub(super) fn too_many_elements() -> Error {
    Error::new(
        format!("a frame holds at most {} points or vertices", u32::MAX),
        "Import fewer files into each pack, or thin them",
    )
}
