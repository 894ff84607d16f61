//! A sequence by point instead of by frame.

use super::time::{blend, partners};
use super::{Attribute, Column, Frame, Pack};
use crate::PointTable;
use crate::schema::{Class, Role};

/// Every point that a sequence ever has, matched between frames as [`Pack::at_time`] matches them.
///
/// The first frame's points come first, in their order, and the rest in the order of their births.
/// A point that vanishes and comes back has a new track.
#[derive(Clone, Debug)]
pub struct Tracks {
    pack: Pack,
    tracks: Vec<Track>,
    owners: Vec<u32>,
    samples: Vec<u32>,
}

/// The life of one point. It has a sample in each of its frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Track {
    /// In [`Tracks::samples`].
    pub first_sample: u32,
    /// The frame in which it appears.
    pub first_frame: u32,
    /// How many frames have it.
    pub frames: u32,
}

impl Tracks {
    /// The pack must have fewer than 2³² points in all its frames together.
    pub fn new(pack: &Pack) -> Self {
        let (mut tracks, mut owners) = (Vec::<Track>::new(), Vec::<u32>::new());
        for index in 0..pack.frame_count() {
            let frame = Frame::new(pack, index);
            let mut continued = vec![None; frame.count(Class::Point)];
            if let Some(before) = index.checked_sub(1).map(|index| Frame::new(pack, index)) {
                let earlier = &owners[before.elements(Class::Point)];
                for [from, to] in partners(before, frame) {
                    continued[to as usize] = Some(earlier[from as usize]);
                }
            }
            for known in continued {
                let number = known.unwrap_or_else(|| {
                    tracks.push(Track { first_sample: 0, first_frame: index as u32, frames: 0 });
                    tracks.len() as u32 - 1
                });
                tracks[number as usize].frames += 1;
                owners.push(number);
            }
        }
        let mut total = 0;
        for track in &mut tracks {
            (track.first_sample, total) = (total, total + track.frames);
        }
        let mut next: Vec<_> = tracks.iter().map(|track| track.first_sample as usize).collect();
        let mut samples = vec![0; owners.len()];
        for (owner, point) in owners.iter().zip(0..) {
            samples[next[*owner as usize]] = point;
            next[*owner as usize] += 1;
        }
        Self { pack: pack.clone(), tracks, owners, samples }
    }

    /// One for each point that there ever is.
    pub fn list(&self) -> &[Track] {
        &self.tracks
    }

    /// The track of each point of each frame, one frame after another.
    pub fn owners(&self) -> &[u32] {
        &self.owners
    }

    /// The places in [`Self::owners`] of each track's points, one track after another.
    pub fn samples(&self) -> &[u32] {
        &self.samples
    }

    /// Points with all their attributes, each given as a track and a frame, which may have a
    /// fraction. Outside its life a point is held still. A track that is not there has zeros.
    pub fn select(&self, wanted: &[(u32, f32)]) -> PointTable {
        let (mut ends, mut fractions) = ([Vec::new(), Vec::new()], Vec::new());
        for &(number, frame) in wanted {
            let (points, fraction) = self.around(number, frame).unwrap_or(([u32::MAX; 2], 0.0));
            ends.iter_mut().zip(points).for_each(|(list, point)| list.push(point));
            fractions.push(fraction);
        }
        let select = |column: &Column| {
            let mut own = column.select(self.owners.len(), &ends[0]);
            if Attribute::new(column, 0..0).is_blended() {
                let next = column.select(self.owners.len(), &ends[1]);
                let pairs = fractions.iter().zip(0..).map(|(fraction, at)| ([at; 2], *fraction));
                own.values =
                    blend(column, &own.values, &next.values, pairs.filter(|it| it.1 > 0.0));
            }
            own
        };
        let is_wanted =
            |it: &&Column| (it.schema.class, it.schema.role) == (Class::Point, Role::Attribute);
        let columns = self.pack.columns().iter().filter(is_wanted).map(select).collect();
        PointTable::from_pack(&self.pack).with_columns(wanted.len(), columns)
    }

    /// The points before and after a moment, and how far it is between them.
    fn around(&self, number: u32, frame: f32) -> Option<([u32; 2], f64)> {
        let track = self.tracks.get(number as usize)?;
        let last = track.frames - 1;
        let along = (f64::from(frame) - f64::from(track.first_frame)).clamp(0.0, last.into());
        let point = |step: u32| self.samples[(track.first_sample + step.min(last)) as usize];
        Some(([point(along as u32), point(along as u32 + 1)], along.fract()))
    }
}
