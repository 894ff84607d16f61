//! Evenly spaced lines along a character's limbs, after Jobard and Lefer.
//!
//! A line steps through space and falls back onto the nearest triangle, so that holes, overlaps and
//! loose pieces do not stop it.

use std::collections::{HashMap, VecDeque};

use glam::{IVec3, Vec2, Vec3};

use super::scatter::spread;
use super::surface::{Spot, Surface};
use crate::Result;

pub(super) const STEPS_PER_SPACING: f32 = 3.0;
/// In spacings: a line starts this far from all others, and ends when it comes that near to one.
const ROOM_TO_START: f32 = 0.85;
const ROOM_TO_GO_ON: f32 = 0.55;
/// A line takes this many steps each way even in a crowd, so that it is more than a dot.
const FEWEST_STEPS: i32 = 2;
/// A line's own stations are in its way once they are this many steps behind.
const STEPS_TO_FORGET: i32 = 12;
const MOST_STEPS: i32 = 10_000;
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
    twist: f32,
    /// Each station so far with its line and its step, in cubes two spacings wide.
    passed: HashMap<IVec3, Vec<(Station, usize, i32)>>,
}

/// Lines of at least two stations. `twist` is in radians.
pub(super) fn cover(surface: &Surface, spacing: f32, twist: f32) -> Result<Vec<Vec<Station>>> {
    let mut tracer = Tracer { surface, spacing, twist, passed: HashMap::new() };
    let probes = (PROBES * surface.area() / (spacing * spacing)) as usize;
    // Tips have too little area to be sure of a probe.
    let corners = surface.triangles().flat_map(|(triangle, _)| {
        [Vec2::ZERO, Vec2::X, Vec2::Y].map(|barycentric| Spot { triangle, barycentric })
    });
    let (mut lines, mut seeds) = (Vec::new(), VecDeque::new());
    for probe in spread(surface, probes.max(1))?.chain(corners) {
        seeds.push_back(Station::at(surface, probe));
        while let Some(seed) = seeds.pop_front() {
            if tracer.has_room(seed, ROOM_TO_START, |_, _| true) {
                let line = tracer.trace(seed, lines.len());
                seeds.extend(line.windows(2).flat_map(|pair| tracer.beside(pair)).flatten());
                lines.push(line);
            }
        }
    }
    lines.retain(|line| line.len() > 1);
    Ok(lines)
}

impl Tracer<'_> {
    fn trace(&mut self, seed: Station, number: usize) -> Vec<Station> {
        let mut line = vec![seed];
        self.remember(seed, number, 0);
        for way in [-1, 1] {
            line.reverse();
            let (mut here, mut heading) = (seed, way as f32 * self.direction(seed));
            for step in (1..MOST_STEPS).map(|count| way * count) {
                let along = self.direction(here);
                // Half of the old heading rounds off the kinks about the field's poles.
                let aim = along * along.dot(heading).signum() + heading;
                let Some(next) = self.walk(here, aim, self.spacing / STEPS_PER_SPACING) else {
                    break;
                };
                let counts =
                    |line, then: i32| line != number || (step - then).abs() > STEPS_TO_FORGET;
                if step.abs() > FEWEST_STEPS && !self.has_room(next, ROOM_TO_GO_ON, counts) {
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

    /// Along the nearest capsules, either way. Angles are doubled, so that opposite ways agree.
    fn direction(&self, Station { position, normal, .. }: Station) -> Vec3 {
        let (x, y) = normal.any_orthonormal_pair();
        let doubled = |axis: Vec3| {
            let flat = Vec2::new(axis.dot(x), axis.dot(y));
            flat.rotate(flat)
        };
        let mut sum = 1e-9 * doubled(Vec3::Y);
        for capsule in self.surface.character.capsules() {
            let (axis, length) = (capsule.end - capsule.start).normalize_and_length();
            if length > 0.0 {
                let offset = position - capsule.start;
                let gap = offset.distance(axis * offset.dot(axis).clamp(0.0, length));
                let softness = 0.7 * capsule.radius.max(self.spacing);
                let nearness = 1.0 / (1.0 + ((gap - capsule.radius).max(0.0) / softness).powi(2));
                // A ball says little about direction.
                sum += doubled(axis) * nearness.powi(2) * length / (length + capsule.radius);
            }
        }
        let turned = Vec2::from_angle(0.5 * sum.to_angle() + self.twist);
        turned.x * x + turned.y * y
    }

    fn cell(&self, position: Vec3) -> IVec3 {
        (position / (2.0 * self.spacing)).floor().as_ivec3()
    }

    fn remember(&mut self, station: Station, line: usize, step: i32) {
        self.passed.entry(self.cell(station.position)).or_default().push((station, line, step));
    }

    /// Whether no station that `counts` is within `room` spacings, on this side of the skin.
    fn has_room(&self, at: Station, room: f32, counts: impl Fn(usize, i32) -> bool) -> bool {
        let reach = room * self.spacing;
        let (low, high) = (self.cell(at.position - reach), self.cell(at.position + reach));
        let cells = (low.x..=high.x).flat_map(|x| {
            (low.y..=high.y).flat_map(move |y| (low.z..=high.z).map(move |z| IVec3::new(x, y, z)))
        });
        !cells.filter_map(|cell| self.passed.get(&cell)).flatten().any(|&(other, line, step)| {
            other.position.distance_squared(at.position) < reach * reach
                && other.normal.dot(at.normal) > -0.5
                && counts(line, step)
        })
    }
}
