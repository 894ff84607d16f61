//! A sequence at one moment.

use bytemuck::cast_slice;

use super::layout::damaged;
use super::{Attribute, Column, Facts, Frame, Pack, find_structure};
use crate::bytes::{Blob, Bytes};
use crate::import::is_id;
use crate::numbers::Storage;
use crate::schema::{Class, Schema, Structure};
use crate::{Error, Result};

/// Caches keep times as `f32`, so a moment this near a frame, relative to its time, is that frame.
const TIME_ROUNDING: f64 = 2e-7;

impl Pack {
    /// The seconds from the first frame to the last.
    pub fn duration(&self) -> f64 {
        let times = self.times();
        times.last().map_or(0.0, |last| (last - times[0]).max(0.0))
    }

    /// A pack of one frame: the geometry `seconds` after the first frame, held still beyond the ends.
    ///
    /// It has the points and topology of the frame at or before that time. Their float attributes
    /// and colours move linearly towards the next frame's point with the same `id`, or with the
    /// same number where there are no ids. Points that the next frame lacks keep their values.
    /// Normals and rotations turn without shrinking.
    pub fn at_time(&self, seconds: f64) -> Result<Self> {
        if seconds.is_nan() {
            return Err(Error::new("the time is not a number", "Give it in seconds"));
        }
        if self.frame_count() == 1 {
            return Ok(self.clone());
        }
        self.between_frames(seconds).map_err(|error| match self.path() {
            Some(path) => error.in_file(path),
            None => error,
        })
    }

    fn times(&self) -> &[f64] {
        find_structure(self.columns(), Structure::FrameTime).map_or(&[], |c| cast_slice(&c.values))
    }

    fn between_frames(&self, seconds: f64) -> Result<Self> {
        let times = self.times();
        let first = times.first().ok_or_else(|| damaged("its frames have no times"))?;
        let time = first + seconds.clamp(0.0, self.duration());
        let slack = TIME_ROUNDING * time.abs().max(first.abs());
        let mut index = times.partition_point(|&each| each <= time).saturating_sub(1);
        if times[index] < time && times.get(index + 1).is_some_and(|&next| next <= time + slack) {
            index += 1;
        }
        let frame = Frame::new(self, index);
        let motion =
            self.frame(index + 1).filter(|_| time - frame.time() > slack).map(|next| Motion {
                next,
                fraction: (time - frame.time()) / (next.time() - frame.time()),
                partners: partners(frame, next),
            });

        let mut columns = Vec::new();
        for column in self.columns().iter().filter(|column| column.schema.class != Class::Frame) {
            let mut part = part_of(column, frame)?;
            if let Some(motion) =
                motion.as_ref().filter(|_| Attribute::new(column, 0..0).is_blended())
            {
                part.values = motion.apply(column, &part.values);
            }
            columns.push(part);
        }
        let counts =
            Class::ALL.map(|class| if class == Class::Frame { 0 } else { frame.count(class) });
        Self::new(Facts { counts, ..self.0.facts.clone() }, columns, self.path())
    }
}

/// One frame's elements. Their values are shared, not copied.
fn part_of(column: &Column, frame: Frame) -> Result<Column> {
    let (mut tuples, mut ends) = (frame.elements(column.schema.class), Blob::default());
    let size = column.schema.tuple_size();
    if column.schema.array {
        let all: &[u64] = cast_slice(&column.ends);
        let start = |element: usize| element.checked_sub(1).map_or(0, |previous| all[previous]);
        let (first, last) = (start(tuples.start), start(tuples.end));
        if first > last || last > (column.values.len() / size) as u64 {
            return Err(damaged("its arrays do not match their values"));
        }
        let rebased: Vec<u64> = all[tuples].iter().map(|end| end.saturating_sub(first)).collect();
        (tuples, ends) = (first as usize..last as usize, Bytes::copy_of(&rebased).into());
    }
    let values = column.values.slice(tuples.start * size..tuples.end * size);
    Ok(Column { values, ends, ..column.clone() })
}

/// Pairs of point numbers: in `frame`, and of the same point in `next`.
pub(super) fn partners(frame: Frame, next: Frame) -> Vec<[u32; 2]> {
    let counts = [frame, next].map(|frame| frame.count(Class::Point));
    let by_number = || (0..counts[0].min(counts[1]) as u32).map(|point| [point; 2]).collect();
    let Some(column) = frame.pack().columns().iter().find(|column| is_id(&column.schema)) else {
        return by_number();
    };
    let ids =
        [frame, next].map(|frame| Attribute::new(column, frame.elements(Class::Point)).all_bytes());
    if ids[0] == ids[1] {
        return by_number();
    }
    // Sorting pairs the points that share an id in their order.
    let [own, later] = ids.map(|bytes| {
        let key = |id: &[u8]| id.iter().rfold(0_u64, |key, &byte| key << 8 | u64::from(byte));
        let mut keys: Vec<(u64, u32)> =
            bytes.chunks_exact(column.schema.tuple_size()).map(key).zip(0..).collect();
        keys.sort_unstable();
        keys
    });
    let mut later = later.into_iter().peekable();
    let partner = |(id, point): (u64, u32)| {
        while later.next_if(|other| other.0 < id).is_some() {}
        later.next_if(|other| other.0 == id).map(|other| [point, other.1])
    };
    own.into_iter().filter_map(partner).collect()
}

struct Motion<'a> {
    next: Frame<'a>,
    /// How far towards `next`, from 0 to 1.
    fraction: f64,
    partners: Vec<[u32; 2]>,
}

impl Motion<'_> {
    /// `own` is the earlier frame's part of `column`.
    fn apply(&self, column: &Column, own: &[u8]) -> Blob {
        let next = Attribute::new(column, self.next.elements(Class::Point)).all_bytes();
        let pairs = self.partners.iter().map(|&pair| (pair, self.fraction));
        blend(column, own, next, pairs)
    }
}

/// Moves tuples of `own` a fraction of the way to their partners in `next`.
pub(super) fn blend(
    column: &Column,
    own: &[u8],
    next: &[u8],
    pairs: impl Iterator<Item = ([u32; 2], f64)>,
) -> Blob {
    let Schema { storage, width, .. } = column.schema;
    let (mut values, targets) = (storage.to_f64(own), storage.to_f64(next));
    let turns = Attribute::new(column, 0..0).turns();
    for ([point, partner], fraction) in pairs {
        let from = &mut values[point as usize * width..][..width];
        let to = &targets[partner as usize * width..][..width];
        // A quaternion and its negative are the same rotation, and the nearer one is meant.
        let is_opposite =
            turns && width == 4 && from.iter().zip(to).map(|(a, b)| a * b).sum::<f64>() < 0.0;
        let sign = if is_opposite { -1.0 } else { 1.0 };
        let lengths = turns.then(|| [length(from), length(to)]);
        for (from, to) in from.iter_mut().zip(to).filter(|(a, b)| a.is_finite() && b.is_finite()) {
            *from += (sign * to - *from) * fraction;
        }
        if let Some([start, end]) = lengths {
            let stretch = (start + (end - start) * fraction) / length(from);
            if stretch.is_finite() {
                from.iter_mut().for_each(|value| *value *= stretch);
            } else if length(from) == 0.0 && start > 0.0 {
                // Halfway between opposites, no direction is better than the one to come.
                from.copy_from_slice(to);
            }
        }
    }
    if !storage.is_float() {
        values.iter_mut().for_each(|value| *value = value.round());
    }
    Storage::F64.convert(cast_slice(&values), storage).into()
}

fn length(vector: &[f64]) -> f64 {
    vector.iter().map(|value| value * value).sum::<f64>().sqrt()
}
