//! Skins: posing points as the joints stand in the file, and keeping their bindings.

use std::collections::HashMap;
use std::ops::Range;

use super::accessor::Accessor;
use super::container::Asset;
use super::document::{Primitive, item};
use super::matrix::Matrix;
use super::scene::Scene;
use crate::Result;
use crate::bytes::Bytes;
use crate::import::BatchColumn;
use crate::pack::rig::RigBone;
use crate::schema::Structure;

/// The most pairs of `JOINTS_n` and `WEIGHTS_n`. Any more are kept as plain attributes.
const MOST_SETS: usize = 16;

pub(super) struct Joint {
    bone: i32,
    /// From the mesh's space to the world's.
    pose: Matrix,
}

/// A primitive's joints and weights, four to a set.
pub(super) struct Influences<'a>(Vec<[Accessor<'a>; 2]>);

impl<'a> Influences<'a> {
    pub(super) fn new(asset: &'a Asset, primitive: &Primitive, count: u32) -> Result<Self> {
        let mut sets = Vec::new();
        for set in 0..MOST_SETS {
            let [joints, weights] = ["JOINTS", "WEIGHTS"].map(|kind| {
                let name = format!("{kind}_{set}");
                let number = *primitive.attributes.get(&name)?;
                Some(Accessor::new(asset, number).and_then(|each| each.shaped(&name, &[4], count)))
            });
            let Some((joints, weights)) = joints.zip(weights) else { break };
            sets.push([joints?, weights?]);
        }
        Ok(Self(sets))
    }

    pub(super) fn includes(&self, attribute: &str) -> bool {
        let set = attribute.strip_prefix("JOINTS_").or(attribute.strip_prefix("WEIGHTS_"));
        set.and_then(|set| set.parse().ok()).is_some_and(|set: usize| set < self.0.len())
    }
}

/// The bones of all skins, and of the nodes that carry meshes, and the points' bindings to them.
#[derive(Default)]
pub(super) struct Skeleton {
    bones_of_nodes: HashMap<usize, Vec<usize>>,
    rig_bones: Vec<RigBone>,
    names: Vec<String>,
    inverse_binds: Vec<[f32; 16]>,
    /// Each is a point, its slot, a bone and a weight.
    bindings: Vec<(usize, usize, i32, f32)>,
}

impl Skeleton {
    pub(super) fn add_skin(
        &mut self,
        asset: &Asset,
        scene: &Scene,
        skin: usize,
    ) -> Result<Vec<Joint>> {
        let skin = item(&asset.document.skins, skin, "skin")?;
        let open = |number| {
            let count = skin.joints.len() as u32;
            Accessor::new(asset, number)?.shaped("a skin's inverse bind matrices", &[16], count)
        };
        let binds = skin.inverse_bind_matrices.map(open).transpose()?;
        let mut placed = Vec::new();
        for (at, &node) in (0..).zip(&skin.joints) {
            let bind = binds.as_ref().map(|binds| Matrix::from_columns(binds.get(at)));
            let bind = bind.unwrap_or(Matrix::IDENTITY);
            placed.push((node, bind, *item(&scene.worlds, node, "node")? * bind));
        }
        let poses: HashMap<usize, Matrix> = placed.iter().map(|each| (each.0, each.2)).collect();
        let line = std::iter::successors(skin.joints.first().copied(), |&node| scene.parents[node]);
        let standing = match line.filter_map(|node| Some((node, *poses.get(&node)?))).last() {
            Some((_, pose)) if poses.values().all(|other| other.resembles(&pose)) => pose,
            Some((top, pose)) => standing(scene, top, pose),
            None => Matrix::IDENTITY,
        };
        let joint = |(node, bind, pose): (usize, Matrix, Matrix)| {
            let rest = bind.inverse().map(|unbound| standing * unbound);
            Joint { bone: self.bone(asset, scene, node, rest), pose }
        };
        Ok(placed.into_iter().map(joint).collect())
    }

    /// Skins share a node's bone if they agree on where it rests. `None` agrees with any.
    fn bone(&mut self, asset: &Asset, scene: &Scene, node: usize, rest: Option<Matrix>) -> i32 {
        let known = self.bones_of_nodes.entry(node).or_default();
        let agrees = |bone: &&usize| {
            let own = Matrix::from_columns(self.rig_bones[**bone].rest);
            rest.is_none_or(|rest| rest.resembles(&own))
        };
        if let Some(&bone) = known.iter().find(agrees) {
            return bone as i32;
        }
        known.push(self.names.len());
        let (world, name) = (scene.worlds[node], asset.document.nodes[node].name.clone());
        self.names.push(name.unwrap_or_else(|| format!("node_{node}")));
        // The points are stored as posed, so the pack's matrices start from that pose.
        let inverse = world.inverse().unwrap_or(Matrix::IDENTITY);
        self.inverse_binds.push(inverse.to_columns().map(|value| value as f32));
        self.rig_bones.push(RigBone { node, rest: rest.unwrap_or(world).to_columns() });
        self.names.len() as i32 - 1
    }

    /// Has points with no skin follow a node.
    pub(super) fn carry(
        &mut self,
        asset: &Asset,
        scene: &Scene,
        node: usize,
        points: Range<usize>,
    ) {
        let bone = self.bone(asset, scene, node, None);
        self.bindings.extend(points.map(|point| (point, 0, bone, 1.0)));
    }

    /// With the file's node numbers. Empty if no point is bound.
    pub(super) fn rig_bones(&self) -> Vec<RigBone> {
        if self.bindings.is_empty() { Vec::new() } else { self.rig_bones.clone() }
    }

    /// Binds the pack's `point`, which is the primitive's `element`, and returns its transform.
    /// `None` if it has no weight.
    pub(super) fn bind(
        &mut self,
        joints: &[Joint],
        influences: &Influences,
        element: u32,
        point: usize,
    ) -> Result<Option<Matrix>> {
        let pairs = influences.0.iter().flat_map(|[joints, weights]| {
            joints.get::<4>(element).into_iter().zip(weights.get::<4>(element))
        });
        let pairs = pairs.filter(|(_, weight)| weight.is_finite() && *weight > 0.0);
        let total: f64 = pairs.clone().map(|(_, weight)| weight).sum();
        let mut pose = Matrix::default();
        for (slot, (joint, weight)) in pairs.enumerate() {
            let joint = item(joints, joint as usize, "joint")?;
            pose.add_weighted(&joint.pose, weight / total);
            self.bindings.push((point, slot, joint.bone, (weight / total) as f32));
        }
        Ok((total > 0.0).then_some(pose))
    }

    pub(super) fn into_columns(self, points: usize) -> Vec<BatchColumn> {
        let Some(slots) = self.bindings.iter().map(|binding| binding.1 + 1).max() else {
            return Vec::new();
        };
        let (mut bones, mut weights) = (vec![-1; points * slots], vec![0.0; points * slots]);
        for (point, slot, bone, weight) in self.bindings {
            (bones[point * slots + slot], weights[point * slots + slot]) = (bone, weight);
        }
        let column = |structure: Structure, bytes| BatchColumn::new(structure.schema(slots), bytes);
        let mut names = column(Structure::BoneName, Bytes::default());
        self.names.iter().for_each(|name| names.values.extend(&[names.strings.index_of(name)]));
        vec![
            names,
            column(Structure::BoneInverseBind, Bytes::copy_of(&self.inverse_binds)),
            column(Structure::PointBones, Bytes::copy_of(&bones)),
            column(Structure::PointWeights, Bytes::copy_of(&weights)),
        ]
    }
}

/// What stands the bind pose up in the world, from a mesh's own space, which may lie on its side or
/// be in other units. The `top` joint's `pose` would, but a file that is saved in mid-stride tilts it.
/// So this takes the world itself or a node above that joint, if one is near it in turn and size.
fn standing(scene: &Scene, top: usize, pose: Matrix) -> Matrix {
    /// What a turn of 60 degrees gives.
    const FURTHEST: f64 = std::f64::consts::SQRT_2;
    let above = std::iter::successors(scene.parents[top], |&node| scene.parents[node]);
    let candidates = above.map(|node| scene.worlds[node]).chain([Matrix::IDENTITY]);
    let gaps = candidates.map(|candidate| (candidate.gap_in_axes(&pose), candidate));
    let nearest = gaps.filter(|(gap, _)| *gap < FURTHEST).min_by(|a, b| a.0.total_cmp(&b.0));
    nearest.map_or(pose, |(_, candidate)| candidate)
}
