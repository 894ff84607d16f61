//! Playing clips, and skinning on the CPU.

use glam::{Mat4, Vec3};

use super::skeleton::to_model_space;
use super::{Character, SkinVertex};
use crate::error::quote;
use crate::{Error, Result};

impl Character {
    /// Each clip's name, which may be empty, and its length in seconds.
    pub fn clips(&self) -> impl Iterator<Item = (&str, f32)> {
        self.pack().clips()
    }

    /// The number of a clip, from its name or else from its number, counted from zero.
    pub fn find_clip(&self, name_or_number: &str) -> Result<usize> {
        let by_number = || name_or_number.parse().ok().filter(|&at| at < self.clips().count());
        let by_name = self.clips().position(|(name, _)| name == name_or_number);
        by_name.or_else(by_number).ok_or_else(|| {
            let label = |(number, (name, _)): (usize, (&str, f32))| match name {
                "" => number.to_string(),
                name => quote(name),
            };
            let known: Vec<String> = self.clips().enumerate().map(label).collect();
            let remedy = match known.is_empty() {
                true => {
                    "It has no clips: leave the clip out, or export it with its animations".into()
                }
                false => format!("Use one of {}", known.join(", ")),
            };
            Error::new(format!("the character has no clip {}", quote(name_or_number)), remedy)
        })
    }

    /// From each bone's space to model space, at a moment of a clip. One that does not loop holds
    /// its ends. A clip that does not exist gives the rest pose.
    pub fn pose(&self, clip: usize, seconds: f32, is_looping: bool) -> Vec<Mat4> {
        let mut pose: Vec<Mat4> = self.bones().iter().map(|bone| bone.rest).collect();
        if let Some(rig) = self.pack().rig()
            && let Some(clip) = rig.clips.get(clip)
        {
            let wraps = is_looping && clip.seconds > 0.0;
            let seconds = if wraps { seconds.rem_euclid(clip.seconds) } else { seconds };
            for (bone, world) in pose.iter_mut().zip(rig.place_bones(Some((clip, seconds)))) {
                *bone = to_model_space(self.pack().transform(), world).as_mat4();
            }
        }
        pose
    }

    /// For each bone of a pose: from fitted rest positions to fitted posed ones. Bones past the end
    /// of `pose` rest.
    pub fn skinning(&self, pose: &[Mat4]) -> Vec<Mat4> {
        let matrix = |(bone, unbind): (usize, &Mat4)| {
            pose.get(bone).map_or(Mat4::IDENTITY, |posed| self.fitting() * *posed * *unbind)
        };
        self.0.unbinds.iter().enumerate().map(matrix).collect()
    }

    /// Where each vertex lies under the matrices of [`Self::skinning`].
    pub fn skin(&self, skinning: &[Mat4]) -> Vec<Vec3> {
        let place = |vertex: &SkinVertex| vertex.blend(skinning).transform_point3(vertex.position);
        self.vertices().iter().map(place).collect()
    }
}

impl SkinVertex {
    /// The weighted sum of its bones' matrices. Bones past the end of `skinning` rest.
    pub fn blend(&self, skinning: &[Mat4]) -> Mat4 {
        let matrix = |bone: u16| *skinning.get(usize::from(bone)).unwrap_or(&Mat4::IDENTITY);
        let used = self.bones.into_iter().zip(self.weights).take_while(|(_, weight)| *weight > 0.0);
        used.map(|(bone, weight)| matrix(bone) * weight).sum()
    }
}
