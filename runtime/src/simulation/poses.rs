//! The bones of one instance's characters, from step to step.

use glam::{Mat4, Vec4};

use crate::language::{Character, POSE_VALUES};

/// The skinning matrices that the host has given for each character, if any.
#[derive(Debug, Default)]
pub(super) struct Poses(Vec<Option<Vec<Mat4>>>);

#[derive(Debug, Clone, Copy)]
pub(super) struct PoseStep {
    /// The instance's steps so far, with this one.
    pub count: u32,
    pub dt: f64,
    /// How much of the way to the host's pose it goes.
    pub share: f32,
}

impl Poses {
    pub fn values_for(characters: &[Character]) -> usize {
        characters.iter().map(|it| POSE_VALUES * it.model.bones().len()).sum()
    }

    pub fn hold(&mut self, character: usize, skinning: Vec<Mat4>) {
        self.0.resize(self.0.len().max(character + 1), None);
        self.0[character] = Some(skinning);
    }

    /// `values` has the rows of each bone's newest matrix, and then those of the step before.
    pub fn advance(&self, characters: &[Character], values: &mut [Vec4], step: PoseStep) {
        let mut bones = values.as_chunks_mut::<POSE_VALUES>().0.iter_mut();
        for (number, character) in characters.iter().enumerate() {
            let (held, is_first) = (self.0.get(number).and_then(Option::as_ref), step.count == 0);
            let pose = |steps: f64| {
                held.cloned().unwrap_or_else(|| character.skinning_at(steps * step.dt))
            };
            let before = is_first.then(|| pose(-1.0));
            let share = if held.is_some() && !is_first { step.share } else { 1.0 };
            for ((bone, matrix), rows) in pose(step.count.into()).iter().enumerate().zip(&mut bones)
            {
                for row in 0..3 {
                    rows[3 + row] = before.as_ref().map_or(rows[row], |it| it[bone].row(row));
                    rows[row] = matrix.row(row) + (rows[3 + row] - matrix.row(row)) * (1.0 - share);
                }
            }
        }
    }
}
