//! A pack's bones: their rest pose, their parts, and each point's weights.

use std::collections::HashMap;

use glam::{DMat4, DVec3, Mat4};

use super::bind_weights::last_part;
use super::{Bone, SkinVertex};
use crate::error::quote;
use crate::{Class, Error, Pack, Result, Skin, Transform};

/// The most bones that a message lists.
const LISTED: usize = 40;
/// Between a bone and its parent.
const MOST_UNUSED_JOINTS: usize = 64;

pub(super) struct Skeleton<'a> {
    skin: Option<Skin<'a>>,
    bones: Vec<Bone>,
    /// For each bone: from the rest pose to the one that the pack's points stand in.
    stored_pose: Vec<Mat4>,
    /// Whether some point has no bone, and so follows one more.
    needs_root: bool,
}

impl<'a> Skeleton<'a> {
    pub(super) fn of(pack: &'a Pack) -> Result<Self> {
        let skin = pack.first_frame().skin();
        let (mut bones, mut stored_pose) = (Vec::new(), Vec::new());
        if let Some(skin) = &skin {
            if skin.bone_names.len() > usize::from(u16::MAX) {
                let cause = format!("the skin has {} bones", skin.bone_names.len());
                return Err(Error::new(cause, "Export at most 65,535"));
            }
            for (name, inverse) in skin.bone_names.iter().zip(skin.inverse_binds) {
                let rest = invertible(Mat4::from_cols_array(inverse).inverse());
                let name = (*name).to_owned();
                bones.push(Bone { part: name.clone(), name, parent: None, rest });
            }
        }
        for (bone, parent) in captured_parents(pack, &bones).unwrap_or_default() {
            // A loop would have no top.
            let mut line = std::iter::successors(Some(parent), |&above| bones[above].parent);
            if line.all(|above| above != bone) {
                bones[bone].parent = Some(parent);
            }
        }
        if let Some(rig) = pack.rig() {
            let place = |world| to_model_space(pack.transform(), world).as_mat4();
            let links = rig.bones.iter().zip(rig.bone_parents()).zip(rig.place_bones(None));
            for (bone, ((bound, parent), stored)) in bones.iter_mut().zip(links) {
                bone.parent = parent;
                bone.rest = invertible(place(DMat4::from_cols_array(&bound.rest)));
                stored_pose.push(place(stored) * bone.rest.inverse());
            }
        }
        Ok(Self { skin, bones, stored_pose, needs_root: false })
    }

    /// Gives a vertex the weights of its point, and takes it from the stored pose to the rest pose.
    pub(super) fn attach(&mut self, vertex: &mut SkinVertex, point: usize) {
        let mut pairs: Vec<(i32, f32)> = Vec::new();
        if let Some(Skin { slots, bones, weights, .. }) = self.skin {
            let all = (point * slots..(point + 1) * slots).map(|at| (bones[at], weights[at]));
            pairs.extend(
                all.filter(|&(bone, weight)| bone >= 0 && weight.is_normal() && weight > 0.0),
            );
        }
        if pairs.is_empty() {
            self.needs_root = true;
            pairs.push((self.bones.len() as i32, 1.0));
        }
        pairs.sort_by(|a, b| b.1.total_cmp(&a.1));
        pairs.truncate(vertex.bones.len());
        let total: f64 = pairs.iter().map(|pair| f64::from(pair.1)).sum();
        for (slot, (bone, weight)) in pairs.into_iter().enumerate() {
            vertex.bones[slot] = bone as u16;
            vertex.weights[slot] = (f64::from(weight) / total) as f32;
        }
        if !self.stored_pose.is_empty() {
            let posing = invertible(vertex.blend(&self.stored_pose));
            vertex.position = posing.inverse().transform_point3(vertex.position);
            vertex.normal =
                (posing.transpose() * vertex.normal.extend(0.0)).truncate().normalize_or_zero();
        }
    }

    /// Where parts overlap, the one that starts nearest above a bone has it.
    pub(super) fn into_bones(mut self, parts: &[(String, Vec<String>)]) -> Result<Vec<Bone>> {
        if self.needs_root {
            let name = "root".to_owned();
            self.bones.push(Bone { part: name.clone(), name, parent: None, rest: Mat4::IDENTITY });
        }
        let mut bones = self.bones;
        let mut starts = vec![None; bones.len()];
        for (part, names) in parts {
            for name in names {
                if !bones.iter().any(|bone| bone.name == *name) {
                    return Err(no_bone(name, &bones));
                }
                let named = bones.iter().zip(&mut starts).filter(|(bone, _)| bone.name == *name);
                named.for_each(|(_, start)| *start = Some(part));
            }
        }
        for number in (0..bones.len()).filter(|_| !parts.is_empty()) {
            let mut line = std::iter::successors(Some(number), |&bone| bones[bone].parent);
            if let Some(part) = line.find_map(|bone| starts[bone]) {
                bones[number].part.clone_from(part);
            }
        }
        Ok(bones)
    }
}

/// Bones with the nearest bone above each, from Houdini's list of all joints.
fn captured_parents(pack: &Pack, bones: &[Bone]) -> Option<Vec<(usize, usize)>> {
    let detail = |name| pack.first_frame().attribute(Class::Detail, name);
    let (names, parents) = (detail("capt_names")?, detail("capt_parents")?.to_i32(0..1));
    let known: HashMap<_, _> = bones.iter().map(|bone| last_part(&bone.name)).zip(0..).collect();
    let bone_of = |name: &i32| known.get(&last_part(names.string(*name)?)).copied();
    let joints: Vec<Option<usize>> = names.to_i32(0..1).iter().map(bone_of).collect();
    let above = |joint: &usize| usize::try_from(*parents.get(*joint)?).ok();
    let link = |joint: usize| {
        let mut line = std::iter::successors(above(&joint), above).take(MOST_UNUSED_JOINTS);
        Some((joints[joint]?, line.find_map(|joint| *joints.get(joint)?)?))
    };
    Some((0..joints.len()).filter_map(link).collect())
}

fn no_bone(name: &str, bones: &[Bone]) -> Error {
    let known: Vec<String> = bones.iter().take(LISTED).map(|bone| quote(&bone.name)).collect();
    let more = if bones.len() > LISTED { ", or another that `usva info` lists" } else { "" };
    Error::new(
        format!("the character has no bone {}", quote(name)),
        format!("Use one of {}{more}", known.join(", ")),
    )
}

fn invertible(matrix: Mat4) -> Mat4 {
    if matrix.is_finite() && matrix.inverse().is_finite() { matrix } else { Mat4::IDENTITY }
}

/// A bone's place in the source, as its place in the pack. Its own space keeps its axes, but is
/// then in metres.
pub(super) fn to_model_space(transform: &Transform, world: DMat4) -> DMat4 {
    let turn = Transform { origin: [0.0; 3], ..*transform };
    let [x, y, z] = [world.x_axis, world.y_axis, world.z_axis]
        .map(|axis| DVec3::from(turn.to_usva(axis.truncate().into())) / transform.scale[2]);
    let origin = DVec3::from(transform.to_usva(world.w_axis.truncate().into()));
    DMat4::from_cols(x.extend(0.0), y.extend(0.0), z.extend(0.0), origin.extend(1.0))
}
