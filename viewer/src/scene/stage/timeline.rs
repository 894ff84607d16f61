//! Settings that change with time, through the `key` nodes in their owner's block.

use std::ops::RangeInclusive;

use glam::{EulerRot, Mat4, Quat, Vec3};
use usva_runtime::document::{Node, Value};

use super::values::{self, ANY_AMOUNT};
use crate::cli::MAX_SECONDS;

/// The runtime's default.
pub const STEPS_PER_SECOND: f64 = 60.0;

/// At the end of `step`.
pub fn seconds_at(step: u64) -> f32 {
    (step as f64 / STEPS_PER_SECOND) as f32
}

pub fn nearest_step(seconds: f32) -> u64 {
    (f64::from(seconds).min(MAX_SECONDS) * STEPS_PER_SECOND).round() as u64
}

pub fn read_step(seconds: Value) -> Option<u64> {
    seconds.number(0.0..=MAX_SECONDS as f32).map(nearest_step)
}

/// A node whose settings can have keys.
pub struct Keyed<'a> {
    node: Node<'a>,
    /// Each `key` with its time, and whether the motion after it is linear.
    keys: Vec<(Node<'a>, f32, bool)>,
}

impl<'a> Keyed<'a> {
    /// Reports any setting that is neither `fixed` nor `moving`, and any fault in the keys.
    pub fn read(node: Node<'a>, arguments: usize, fixed: &[&str], moving: &[&str]) -> Self {
        Self::among(node, &[], arguments, fixed, moving)
    }

    /// For a node whose block may hold `parts` besides keys.
    pub fn among(
        node: Node<'a>,
        parts: &[&str],
        arguments: usize,
        fixed: &[&str],
        moving: &[&str],
    ) -> Self {
        node.allow_block(arguments, &[fixed, moving, &["motion"]].concat());
        let usually_linear = is_linear(node).unwrap_or(false);
        let mut keys: Vec<(Node, f32, bool)> = Vec::new();
        for key in node.children().filter(|child| !parts.contains(&child.name())) {
            if key.name() != "key" {
                key.unknown(&format!("part of `{}`", node.name()), [&["key"], parts].concat());
                continue;
            }
            key.allow(1, &[moving, &["motion"]].concat());
            let Some(value) = key.subject("key 1.5 position=\"0, 1, 0\"") else { continue };
            let Some(time) = value.number(ANY_AMOUNT) else { continue };
            if keys.last().is_some_and(|last| last.1 >= time) {
                value.fail("this key is not later than the one before it", "Sort keys by time.");
                continue;
            }
            keys.push((key, time, is_linear(key).unwrap_or(usually_linear)));
        }
        Self { node, keys }
    }

    /// From the keys that give `name`, or else from the node itself.
    pub fn track(&self, name: &str, read: impl Fn(Value) -> Option<Vec3>) -> Option<Track> {
        let still = self.node.property(name).and_then(&read);
        let keys = self.keys.iter().filter_map(|&(key, time, is_linear)| {
            Some(Key { time, value: read(key.property(name)?)?, is_linear })
        });
        let keys: Vec<_> = keys.collect();
        if keys.is_empty() { still.map(Track::still) } else { Some(Track(keys)) }
    }

    /// `example` shows how the setting is written.
    pub fn required(
        &self,
        name: &str,
        example: &str,
        read: impl Fn(Value) -> Option<Vec3>,
    ) -> Option<Track> {
        if self.keys.iter().all(|(key, ..)| key.property(name).is_none()) {
            self.node.require(name, example)?;
        }
        self.track(name, read)
    }

    pub fn vector(&self, name: &str, default: Vec3) -> Track {
        self.track(name, |value| value.vector()).unwrap_or(Track::still(default))
    }

    pub fn color(&self, name: &str, default: Vec3) -> Track {
        self.track(name, values::color).unwrap_or(Track::still(default))
    }

    /// The number is in every component.
    pub fn number(&self, name: &str, range: RangeInclusive<f32>, default: f32) -> Track {
        self.track(name, |value| value.number(range.clone()).map(Vec3::splat))
            .unwrap_or(Track::still(Vec3::splat(default)))
    }
}

fn is_linear(node: Node) -> Option<bool> {
    let value = node.property("motion")?;
    let motion = value.text()?;
    if !["smooth", "linear"].contains(&motion) {
        value.fail(format!("there is no motion `{motion}`"), "Use `smooth` or `linear`.");
    }
    Some(motion == "linear")
}

#[derive(Debug, Clone, Copy)]
struct Key {
    time: f32,
    value: Vec3,
    is_linear: bool,
}

/// One setting over time: at least one key, in order. It holds still before and after them.
#[derive(Debug, Clone)]
pub struct Track(Vec<Key>);

impl Track {
    pub fn still(value: Vec3) -> Self {
        Self(vec![Key { time: 0.0, value, is_linear: true }])
    }

    /// Straight from each time and value to the next. Nothing if there are none.
    pub fn linear(keys: impl Iterator<Item = (f32, Vec3)>) -> Option<Self> {
        let keys: Vec<_> = keys.map(|(time, value)| Key { time, value, is_linear: true }).collect();
        (!keys.is_empty()).then_some(Self(keys))
    }

    pub fn key_times(&self) -> impl Iterator<Item = f32> {
        self.0.iter().map(|key| key.time)
    }

    /// The value of the last key that has passed.
    pub fn held_at(&self, time: f32) -> Vec3 {
        self.0[self.0.partition_point(|key| key.time <= time).saturating_sub(1)].value
    }

    pub fn at(&self, time: f32) -> Vec3 {
        let next = self.0.partition_point(|key| key.time <= time);
        if next == 0 || next == self.0.len() {
            return self.0[next.saturating_sub(1)].value;
        }
        let (from, to) = (self.0[next - 1], self.0[next]);
        let span = to.time - from.time;
        let share = (time - from.time) / span;
        if from.is_linear {
            return from.value.lerp(to.value, share);
        }
        let rest = 1.0 - share;
        let bend = rest * self.slope(next - 1) - share * self.slope(next);
        let eased = from.value.lerp(to.value, share * share * (3.0 - 2.0 * share));
        (eased + span * share * rest * bend)
            .clamp(from.value.min(to.value), from.value.max(to.value))
    }

    /// The harmonic mean of the slopes to either side never overshoots a key, so that an intensity
    /// cannot go negative. It is zero at the ends and where a value turns back.
    fn slope(&self, index: usize) -> Vec3 {
        let Some(&[before, key, after]) = self.0.get(index.saturating_sub(1)..index + 2) else {
            return Vec3::ZERO;
        };
        let between = |from: Key, to: Key| (to.value - from.value) / (to.time - from.time);
        let (arriving, leaving) = (between(before, key), between(key, after));
        let product = arriving * leaving;
        Vec3::select(product.cmpgt(Vec3::ZERO), 2.0 * product / (arriving + leaving), Vec3::ZERO)
    }
}

/// About X, then Y, then Z.
pub fn turn_of(degrees: Vec3) -> Quat {
    let Vec3 { x, y, z } = degrees.map(f32::to_radians);
    Quat::from_euler(EulerRot::ZYX, z, y, x)
}

/// Where something is, over time.
#[derive(Debug, Clone)]
pub struct Placement {
    pub position: Track,
    /// Degrees about X, then Y, then Z.
    rotation: Track,
    pub size: Track,
}

impl Default for Placement {
    fn default() -> Self {
        let [position, rotation, size] = [Vec3::ZERO, Vec3::ZERO, Vec3::ONE].map(Track::still);
        Self { position, rotation, size }
    }
}

impl Placement {
    /// `size` is what the node calls its size.
    pub fn read(node: &Keyed, size: &str) -> Self {
        Self {
            position: node.vector("position", Vec3::ZERO),
            rotation: node.vector("rotation", Vec3::ZERO),
            size: node.track(size, values::size).unwrap_or(Track::still(Vec3::ONE)),
        }
    }

    pub fn key_times(&self) -> impl Iterator<Item = f32> {
        [&self.position, &self.rotation, &self.size].into_iter().flat_map(Track::key_times)
    }

    pub fn rotation(&self, time: f32) -> Quat {
        turn_of(self.rotation.at(time))
    }

    pub fn matrix(&self, time: f32) -> Mat4 {
        let (size, position) = (self.size.at(time), self.position.at(time));
        Mat4::from_scale_rotation_translation(size, self.rotation(time), position)
    }
}

#[test]
fn a_track_passes_through_its_keys_and_holds_beyond_them() {
    let track = |is_linear| {
        let key = |(time, value)| Key { time, value: Vec3::splat(value), is_linear };
        Track([(1.0, 0.0), (2.0, 4.0), (3.0, 8.0), (5.0, 0.0)].map(key).into())
    };
    let (linear, smooth) = (track(true), track(false));
    assert_eq!([0.0, 1.25, 4.0, 9.0].map(|time| linear.at(time).x), [0.0, 1.0, 4.0, 0.0]);
    assert_eq!([1.0, 2.0, 3.0, 5.0].map(|time| smooth.at(time).x), [0.0, 4.0, 8.0, 0.0]);
    let speed = |time: f32| (smooth.at(time + 0.001).x - smooth.at(time - 0.001).x) / 0.002;
    assert!(speed(1.0).abs() < 0.02 && (speed(2.0) - 4.0).abs() < 0.02 && speed(3.0).abs() < 0.02);
}
