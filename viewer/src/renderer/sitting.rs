//! One picture in the making.

use glam::{Mat4, UVec2};
use usva_runtime::{Atmosphere, Fluid, Frame, Lighting};

use super::film::Film;
use super::solids::Uploaded;
use crate::scene::Camera;

#[derive(Clone, Copy)]
pub enum Output {
    /// Everything over the sky or the backdrop, tone-mapped.
    Picture,
    /// The fog and the solids alone, and linear.
    Layers,
}

/// What all its exposures share, and how many there have been.
pub struct Sitting {
    pub atmosphere: Option<Atmosphere>,
    /// Whether it builds on the light of the picture before it, as a game's frame does.
    pub follows_last: bool,
    pub(super) camera: Camera,
    pub(super) lighting: Lighting,
    pub(super) mesh: Option<Uploaded>,
    pub(super) output: Output,
    pub(super) begun: usize,
    pub(super) exposures: usize,
}

impl Sitting {
    pub fn is_done(&self) -> bool {
        self.begun == self.exposures
    }

    /// Of the exposure that was begun last.
    pub(super) fn frame<'a>(&'a self, film: &'a Film, fluid: Option<&'a Fluid>) -> Frame<'a> {
        let (index, size) = (self.begun.saturating_sub(1), film.format.size);
        let mut camera = self.camera.matrices(size);
        let shift = 2.0 * film.shifts[index] / UVec2::from(size).as_vec2();
        camera.clip_from_view = Mat4::from_translation(shift.extend(0.0)) * camera.clip_from_view;
        let mut frame = Frame::new(camera, &self.lighting);
        frame.depth = film.depth.as_ref();
        frame.atmosphere = self.atmosphere.as_ref();
        frame.fluid = fluid;
        (frame.is_cut, frame.is_repeat) = (index == 0 && !self.follows_last, index > 0);
        frame
    }
}
