//! Evenly spaced lines along a character's limbs, after Jobard and Lefer.
//!
//! A line steps through space and falls back onto the nearest triangle, so that holes, overlaps and
//! loose pieces do not stop it.

use std::collections::VecDeque;

use glam::{IVec3, Vec2, Vec3};

use super::grain::Grain;
use super::scatter::spread;
use super::surface::{Spot, Surface};
use crate::Result;

/// In spacings: a line starts this far from all others, and ends when it comes that near to one.
const ROOM_TO_START: f32 = 0.85;
const ROOM_TO_GO_ON: f32 = 0.55;
/// In spacings: a line goes this far each way even in a crowd, so that it is more than a dot.
const SHORTEST: f32 = 0.7;
/// In spacings: a line's own stations are in its way once they are this far behind.
const OWN_WAKE: f32 = 4.0;
const MOST_STEPS: i32 = 100_000;
/// Places in a square spacing at which the skin is searched for gaps.
const PROBES: f32 = 8.0;

/// A place on a line.
#[derive(Clone, Copy)]
pub(super) struct Station {
    pub spot: Spot,
    pub position: Vec3,
    pub normal: Vec3,
}

impl Station {
    fn at(surface: &Surface, spot: Spot) -> Self {
        Self { spot, position: surface.position(spot), normal: surface.normal(spot) }
    }

    pub fn nearest(surface: &Surface, to: Vec3, within: f32) -> Option<Self> {
        surface.nearest(to, within).map(|spot| Self::at(surface, spot))
    }
}

struct Tracer<'a> {
    surface: &'a Surface<'a>,
    spacing: f32,
    stride: f32,
    grain: Grain,
    /// Each station so far with its line and its step, hashed by cubes two spacings wide.
    passed: Vec<Vec<(Station, usize, i32)>>,
}

/// Lines of at least two stations, about `stride` apart. `twist` is in radians.
pub(super) fn cover(
    surface: &Surface,
    spacing: f32,
    stride: f32,
    twist: f32,
) -> Result<Vec<Vec<Station>>> {
    let probes = (PROBES * surface.area() / (spacing * spacing)) as usize;
    let grain = Grain::new(surface.character.capsules(), spacing, twist);
    let mut tracer =
        Tracer { surface, spacing, stride, grain, passed: vec![Vec::new(); probes / 4 + 61] };
    // Tips have too little area to be sure of a probe.
    let (mut corners, mut is_listed) =
        (Vec::new(), vec![false; surface.character.vertices().len()]);
    for (triangle, _) in surface.triangles() {
        let vertices = surface.character.triangles()[triangle as usize];
        for (vertex, barycentric) in vertices.into_iter().zip([Vec2::ZERO, Vec2::X, Vec2::Y]) {
            if !std::mem::replace(&mut is_listed[vertex as usize], true) {
                corners.push(Spot { triangle, barycentric });
            }
        }
    }
    let (mut lines, mut seeds) = (Vec::new(), VecDeque::new());
    for probe in spread(surface, probes.max(1))?.chain(corners) {
        seeds.push_back(Station::at(surface, probe));
        while let Some(seed) = seeds.pop_front() {
            if tracer.has_room(seed, ROOM_TO_START, |_, _| true) {
                let line = tracer.trace(seed, lines.len());
                seeds.extend(
                    line.windows(2).step_by(3).flat_map(|pair| tracer.beside(pair)).flatten(),
                );
                lines.push(line);
            }
        }
    }
    lines.retain(|line| line.len() > 1);
    Ok(lines)
}

impl Tracer<'_> {
    fn trace(&mut self, seed: Station, number: usize) -> Vec<Station> {
        let [shortest, wake] =
            [SHORTEST, OWN_WAKE].map(|it| (it * self.spacing / self.stride) as i32);
        let mut line = vec![seed];
        self.remember(seed, number, 0);
        for way in [-1, 1] {
            line.reverse();
            let (mut here, mut heading) = (seed, way as f32 * self.direction(seed));
            for step in (1..MOST_STEPS).map(|count| way * count) {
                let along = self.direction(here);
                // Half of the old heading rounds off the kinks about the field's poles.
                let aim = along * along.dot(heading).signum() + heading;
                let Some(next) = self.walk(here, aim, self.stride) else {
                    break;
                };
                let counts = |line, then: i32| line != number || (step - then).abs() > wake;
                if step.abs() > shortest && !self.has_room(next, ROOM_TO_GO_ON, counts) {
                    break;
                }
                (here, heading) = (next, (next.position - here.position).normalize_or_zero());
                self.remember(here, number, step);
                line.push(here);
            }
        }
        line
    }

    /// `None` at a border, or in a corner too tight to turn.
    fn walk(&self, from: Station, aim: Vec3, distance: f32) -> Option<Station> {
        let aim = aim.reject_from_normalized(from.normal).try_normalize()?;
        // Aiming under the skin takes a step round a sharp edge.
        let target = from.position + distance * (aim - 0.25 * from.normal);
        let next = Station::nearest(self.surface, target, 1.5 * distance)?;
        ((next.position - from.position).dot(aim) > 0.2 * distance).then_some(next)
    }

    /// Where the lines on either side should pass.
    fn beside(&self, pair: &[Station]) -> [Option<Station>; 2] {
        let across = (pair[1].position - pair[0].position).cross(pair[0].normal);
        [across, -across].map(|aim| self.walk(pair[0], aim, self.spacing))
    }

    fn direction(&self, at: Station) -> Vec3 {
        self.grain.direction(at.position, at.normal)
    }

    fn cell(&self, position: Vec3) -> IVec3 {
        (position / (2.0 * self.spacing)).floor().as_ivec3()
    }

    fn bucket(&self, x: i32, y: i32, z: i32) -> usize {
        let mixed =
            (i64::from(x) * 73_856_093) ^ (i64::from(y) * 19_349_663) ^ (i64::from(z) * 83_492_791);
        mixed as usize % self.passed.len()
    }

    fn remember(&mut self, station: Station, line: usize, step: i32) {
        let IVec3 { x, y, z } = self.cell(station.position);
        let bucket = self.bucket(x, y, z);
        self.passed[bucket].push((station, line, step));
    }

    /// Whether no station that `counts` is within `room` spacings, on this side of the skin.
    fn has_room(&self, at: Station, room: f32, counts: impl Fn(usize, i32) -> bool) -> bool {
        let reach = room * self.spacing;
        let (low, high) = (self.cell(at.position - reach), self.cell(at.position + reach));
        for x in low.x..=high.x {
            for y in low.y..=high.y {
                for z in low.z..=high.z {
                    for (other, line, step) in &self.passed[self.bucket(x, y, z)] {
                        if other.position.distance_squared(at.position) < reach * reach
                            && other.normal.dot(at.normal) > -0.5
                            && counts(*line, *step)
                        {
                            return false;
                        }
                    }
                }
            }
        }
        true
    }
}
