//! What all effects share.

use glam::Vec3;
use usva_fog::{Quality, Space};
use usva_shaders::Latest;

use super::collider::Colliders;
use super::events::Event;
use super::lookout::Lookout;
use super::planner::Planner;
use super::{Air, Clock};
use crate::{Error, Settings};

#[derive(Debug)]
pub(crate) struct Surroundings {
    pub clock: Clock,
    /// Since the last frame that was drawn.
    pub frame_seconds: f64,
    pub space: Space,
    pub lookout: Lookout,
    pub gravity: Vec3,
    pub wind: Vec3,
    pub air: Option<Air>,
    pub quality: Quality,
    pub keeps_velocity: bool,
    pub colliders: Colliders,
    /// Those that the host has yet to take.
    pub reports: Latest<Vec<Event>>,
    pub(super) planner: Planner,
}

impl Surroundings {
    pub fn new(device: &wgpu::Device, settings: &Settings) -> Result<Self, Error> {
        Ok(Self {
            clock: Clock::new(settings.steps_per_second, settings.max_steps),
            frame_seconds: 0.0,
            space: Space { up: settings.up, ..Space::default() },
            lookout: Lookout { always_measures: settings.measures_bounds, ..Lookout::default() },
            keeps_velocity: settings.keeps_velocity,
            gravity: -9.81 * settings.up.direction(),
            wind: Vec3::ZERO,
            air: None,
            quality: Quality::default(),
            colliders: Colliders::new(device),
            reports: Latest::default(),
            planner: Planner::new(device)?,
        })
    }
}
