//! Ids that a cache leaves out of some frames, and has again later.

use std::collections::HashMap;

use super::ids::{self, Ids};
use super::{Batch, Draft, Sink};
use crate::Result;
use crate::geometry::Blend;
use crate::schema::Class;

/// Where every row has a time of its own, the rows to add grow with the square of the file.
const MOST_ADDED_BYTES: usize = 48 << 20;
/// What it takes to plan a row, beside its values.
const PLANNING_BYTES: usize = 48;

#[derive(Clone, Copy)]
struct Sample {
    frame: usize,
    row: u32,
}

/// Visits each two samples of one id that have frames without it between them.
fn for_each_gap(draft: &Draft, mut visit: impl FnMut(Sample, Sample)) -> Result<()> {
    if draft.frames.len() < 3 || ids::column(draft).is_none() {
        return Ok(());
    }
    let (mut ids, mut latest, mut row) = (Ids::of(draft), HashMap::new(), 0_u32);
    for (frame, span) in draft.frames.iter().enumerate() {
        ids.read_frame(span.points(), |id| {
            let sample = Sample { frame, row };
            if let Some(before) = latest.insert(id, sample).filter(|each| each.frame + 1 < frame) {
                visit(before, sample);
            }
            row = row.saturating_add(1);
        })?;
    }
    Ok(())
}

fn count_missing(draft: &Draft) -> Result<usize> {
    let mut missing = 0;
    for_each_gap(draft, |before, after| missing += after.frame - before.frame - 1)?;
    Ok(missing)
}

/// For the gaps that stay.
pub(super) fn warning(draft: &Draft) -> Result<Option<String>> {
    let missing = count_missing(draft)?;
    Ok((missing > 0).then(|| {
        format!(
            "some ids skip frames and come back, so their points blink; export every point at \
             every time. Missing samples: {missing}"
        )
    }))
}

/// Gives a table's ids a row in every frame between their own samples, if there is room.
pub(super) fn fill(sink: &mut Sink) -> Result<()> {
    let draft = &sink.draft;
    let missing = count_missing(draft)?;
    let row_bytes: usize = draft.columns.iter().map(|column| column.schema.tuple_size()).sum();
    let fits = missing.saturating_mul(row_bytes + PLANNING_BYTES) <= MOST_ADDED_BYTES
        && u32::try_from(draft.points()).is_ok();
    if missing == 0 || !fits {
        return Ok(());
    }
    let mut added = vec![Vec::new(); draft.frames.len()];
    for_each_gap(draft, |before, after| {
        let [start, end] = [before, after].map(|sample| draft.frames[sample.frame].time);
        let between = before.frame + 1..after.frame;
        for (added, frame) in added[between.clone()].iter_mut().zip(&draft.frames[between]) {
            added.push((before.row, after.row, (frame.time - start) / (end - start)));
        }
    })?;

    let (mut rows, mut own_rows) = (Blend::default(), 0..);
    for (frame, added) in sink.draft.frames.iter_mut().zip(added) {
        own_rows.by_ref().take(frame.points()).for_each(|row| rows.copy(row));
        frame.counts[Class::Point as usize] += added.len();
        for (before, after, share) in added {
            rows.mix([(before, 1.0 - share), (after, share)]);
        }
    }
    let columns = sink.take_columns()?.into_iter().map(|column| rows.apply(column)).collect();
    sink.warn(format!(
        "some ids have no row at some times, so they are interpolated between their own rows; \
         rows added: {missing}"
    ));
    sink.push(&Batch { class: Class::Point, count: rows.len(), columns })
}
