//! What all effects share.

use glam::Vec3;
use usva_fog::Quality;
use usva_shaders::Latest;

use super::collider::Colliders;
use super::events::Event;
use super::planner::Planner;
use super::{Air, Clock};
use crate::Error;

#[derive(Debug)]
pub(crate) struct Surroundings {
    pub clock: Clock,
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
    pub fn new(device: &wgpu::Device, clock: Clock, keeps_velocity: bool) -> Result<Self, Error> {
        Ok(Self {
            clock,
            keeps_velocity,
            gravity: Vec3::NEG_Y * 9.81,
            wind: Vec3::ZERO,
            air: None,
            quality: Quality::default(),
            colliders: Colliders::new(device),
            reports: Latest::default(),
            planner: Planner::new(device)?,
        })
    }
}
