//! What the user of the window has done to a stage. It is part of the timeline, so it replays.

use std::collections::BTreeMap;

use glam::Vec3;
use usva_runtime::{Collider, Stirrer};

use super::timeline::STEPS_PER_SECOND;

/// The `v` of a shot's event, in m/s.
const SHOT_SPEED: f32 = 4.0;
/// A blast lasts this many steps, and blows at this many of its radii a second.
const BLAST_STEPS: u64 = 8;
const BLAST_SPEED: f32 = 14.0;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Acts {
    pub shots: Vec<Shot>,
    /// At the end of each step in which it was held.
    pub probe: BTreeMap<u64, Ball>,
}

/// It acts in the step after `step`.
#[derive(Debug, Clone, PartialEq)]
pub struct Shot {
    pub step: u64,
    pub ball: Ball,
    pub direction: Vec3,
    pub event: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Ball {
    pub centre: Vec3,
    pub radius: f32,
}

impl Acts {
    pub fn is_empty(&self) -> bool {
        self.first().is_none()
    }

    /// Where one of them began.
    pub fn first(&self) -> Option<Ball> {
        self.shots.first().map(|shot| shot.ball).or(self.probe.values().next().copied())
    }

    pub fn have_begun_by(&self, step: u64) -> bool {
        self.shots.iter().any(|shot| shot.step < step) || self.probe.range(..=step).next().is_some()
    }

    /// The name, `P` and `v` of each event for the step after `step`.
    pub fn events(&self, step: u64) -> impl Iterator<Item = (&str, Vec3, Vec3)> {
        self.shots.iter().filter(move |shot| shot.step == step).filter_map(|shot| {
            Some((shot.event.as_deref()?, shot.ball.centre, SHOT_SPEED * shot.direction))
        })
    }

    pub fn stirrers(&self, step: u64) -> impl Iterator<Item = Stirrer> {
        let wake = self.probe_in(step).map(|(ball, velocity)| {
            let start = ball.centre - velocity / STEPS_PER_SECOND as f32;
            let mut stirrer = Stirrer::new(start, ball.centre, ball.radius);
            (stirrer.velocity, stirrer.clearing) = (velocity, 1.0);
            stirrer
        });
        let is_blowing = move |it: &&Shot| (it.step + 1..=it.step + BLAST_STEPS).contains(&step);
        wake.into_iter().chain(self.shots.iter().filter(is_blowing).map(Shot::blast))
    }

    pub fn collider(&self, step: u64) -> Option<Collider> {
        let (ball, velocity) = self.probe_in(step)?;
        Some(Collider::sphere(ball.centre, ball.radius).moving(velocity, Vec3::ZERO))
    }

    /// With its velocity.
    fn probe_in(&self, step: u64) -> Option<(Ball, Vec3)> {
        let ball = *self.probe.get(&step)?;
        let before = self.probe.get(&step.wrapping_sub(1)).unwrap_or(&ball);
        Some((ball, (ball.centre - before.centre) * STEPS_PER_SECOND as f32))
    }
}

impl Shot {
    fn blast(&self) -> Stirrer {
        let Ball { centre, radius } = self.ball;
        let half = 2.0 * radius * self.direction;
        let mut stirrer = Stirrer::new(centre - half, centre + half, radius);
        (stirrer.burst, stirrer.clearing) = (BLAST_SPEED * radius, 1.0);
        stirrer
    }
}
