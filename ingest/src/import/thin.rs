//! Choosing which points survive thinning.
//!
//! In a sequence a point's fate is decided where it first appears, so that nothing flickers.

use std::collections::HashSet;

use bytemuck::cast_slice;

use super::Draft;
use super::ids::{IdSet, Ids, scramble};
use super::mask::Mask;
use super::store::{Cursor, STEP, Spill, Store};
use crate::numbers::Storage;
use crate::{Result, Transform};

/// About the most points whose cells are in memory at once.
const BUCKET_POINTS: usize = 1 << 20;

fn is_sequence(drafts: &[Draft]) -> bool {
    drafts.iter().map(|draft| draft.frames.len()).sum::<usize>() > 1
}

/// Keeps `count` of the points that `masks` still have, and returns how many there were.
pub(super) fn to_count(drafts: &[Draft], count: usize, masks: &mut [Mask]) -> Result<usize> {
    let mut total = 0;
    decide(drafts, masks, || {
        total += 1;
        true
    })?;
    if total > count {
        // One from each of `count` equal stretches. A fixed stride would beat against scan lines.
        let start = |stretch: usize| (stretch as u128 * total as u128 / count as u128) as usize;
        let pick = |stretch: usize| {
            let length = start(stretch + 1) - start(stretch);
            start(stretch) + (scramble(stretch as u64) % length as u64) as usize
        };
        let (mut picks, mut candidates) = ((0..count).map(pick).peekable(), 0..);
        decide(drafts, masks, || {
            candidates.next().is_some_and(|n| picks.next_if_eq(&n).is_some())
        })?;
    }
    Ok(total)
}

/// Asks `stays` once about each remaining point, or in a sequence about each remaining id.
fn decide(drafts: &[Draft], masks: &mut [Mask], mut stays: impl FnMut() -> bool) -> Result<()> {
    if !is_sequence(drafts) {
        for mask in masks {
            for point in 0..mask.len() {
                if mask.has(point) && !stays() {
                    mask.remove(point);
                }
            }
        }
        return Ok(());
    }
    let (mut seen, mut kept) = (IdSet::default(), IdSet::default());
    for (draft, mask) in drafts.iter().zip(masks) {
        let (mut ids, mut point) = (Ids::of(draft), 0);
        for frame in &draft.frames {
            ids.read_frame(frame.points(), |id| {
                if mask.has(point) && seen.insert(id) && stays() {
                    kept.insert(id);
                } else if !kept.contains(id) {
                    mask.remove(point);
                }
                point += 1;
            })?;
        }
    }
    Ok(())
}

/// Keeps the first point in each cell of a grid that all drafts share.
pub(super) fn to_spacing(
    drafts: &[Draft],
    transforms: &[Transform],
    spacing: f64,
    spill: Option<&Spill>,
    masks: &mut [Mask],
) -> Result<()> {
    let grid = Transform { origin: [0.0; 3], scale: [spacing; 3], up: transforms[0].up };
    let cells = drafts.iter().zip(transforms).map(|(draft, t)| Cells::of(draft, t, grid));
    match is_sequence(drafts) {
        true => space_births(drafts, cells, masks),
        false => space_tiles(cells, spill, masks),
    }
}

/// A set of all cells could outgrow memory, so they are dealt into buckets, and each bucket is
/// searched for repeats by itself.
fn space_tiles<'a>(
    cells: impl Iterator<Item = Option<Cells<'a>>>,
    spill: Option<&Spill>,
    masks: &mut [Mask],
) -> Result<()> {
    const POINT_BITS: u32 = 40;
    let bucket_count = masks.iter().map(Mask::len).sum::<usize>() / BUCKET_POINTS + 1;
    let mut buckets: Vec<Store> = (0..bucket_count).map(|_| Store::new(spill)).collect();
    let mut previous = None;
    for (tile, (cells, mask)) in (0_u64..).zip(cells.zip(&mut *masks)) {
        let Some(mut cells) = cells else { continue };
        for start in (0..mask.len()).step_by(STEP) {
            for (point, cell) in (start..).zip(cells.take(STEP.min(mask.len() - start))?) {
                // Neighbours in a scan often share a cell, which settles them at once.
                let Some(cell) = cell.filter(|_| mask.has(point) && cell != previous) else {
                    mask.remove(point);
                    continue;
                };
                previous = Some(cell);
                let entry = [cell, tile << POINT_BITS | point as u64];
                buckets[(cell % bucket_count as u64) as usize].append(cast_slice(&entry))?;
            }
        }
    }
    let mut taken = HashSet::new();
    for bucket in buckets {
        taken.clear();
        bucket.read(16, |piece| {
            for &[cell, place] in cast_slice::<u8, [u64; 2]>(piece) {
                if !taken.insert(cell) {
                    let point = place & ((1 << POINT_BITS) - 1);
                    masks[(place >> POINT_BITS) as usize].remove(point as usize);
                }
            }
            Ok(())
        })?;
    }
    Ok(())
}

/// A point stays for life if it is born in a cell where no other point that stays is.
fn space_births<'a>(
    drafts: &[Draft],
    cells: impl Iterator<Item = Option<Cells<'a>>>,
    masks: &mut [Mask],
) -> Result<()> {
    let (mut seen, mut kept) = (IdSet::default(), IdSet::default());
    for ((draft, cells), mask) in drafts.iter().zip(cells).zip(masks) {
        let Some(mut cells) = cells else { continue };
        let (mut reader, mut start) = (Ids::of(draft), 0);
        for frame in &draft.frames {
            let (cells, mut ids) = (cells.take(frame.points())?, Vec::new());
            reader.read_frame(frame.points(), |id| ids.push(id))?;
            let points = || (start..).zip(ids.iter().zip(&cells));
            let survivors =
                points().filter(|&(point, (&id, _))| mask.has(point) && kept.contains(id));
            let mut taken: HashSet<u64> = survivors.filter_map(|(_, (_, cell))| *cell).collect();
            for (point, (&id, cell)) in points() {
                if mask.has(point) && cell.is_some_and(|cell| seen.insert(id) && taken.insert(cell))
                {
                    kept.insert(id);
                } else if !kept.contains(id) {
                    mask.remove(point);
                }
            }
            start += frame.points();
        }
    }
    Ok(())
}

/// Reads the cell of each point in turn, as a 64-bit hash.
struct Cells<'a> {
    positions: Cursor<'a>,
    storage: Storage,
    to_metres: Transform,
    grid: Transform,
}

impl<'a> Cells<'a> {
    fn of(draft: &'a Draft, transform: &Transform, grid: Transform) -> Option<Self> {
        let column = draft.columns.iter().find(|column| column.schema.is_position())?;
        // The grid is fixed to the source's own origin, whichever tiles are imported.
        let to_metres = Transform { origin: [0.0; 3], ..*transform };
        Some(Self {
            positions: column.values.cursor(),
            storage: column.schema.storage,
            to_metres,
            grid,
        })
    }

    /// A position that is not finite is in no cell.
    fn take(&mut self, count: usize) -> Result<Vec<Option<u64>>> {
        let values = self.storage.to_f64(&self.positions.take(count * 3 * self.storage.size())?);
        let cell = |&position: &[f64; 3]| {
            let place = self.grid.to_source(self.to_metres.to_usva(position));
            // Adding zero turns -0 into 0.
            let add_axis = |hash, axis: &f64| scramble(hash ^ (axis.floor() + 0.0).to_bits());
            position.iter().all(|axis| axis.is_finite()).then(|| place.iter().fold(0, add_axis))
        };
        Ok(values.as_chunks().0.iter().map(cell).collect())
    }
}
