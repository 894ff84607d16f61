//! Skins: posing points as the joints stand in the file, and keeping their bindings.

use std::collections::HashMap;

use super::accessor::Accessor;
use super::container::Asset;
use super::document::{Primitive, item};
use super::matrix::Matrix;
use crate::Result;
use crate::bytes::Bytes;
use crate::import::BatchColumn;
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

/// The bones of all skins, with each node once, and the points' bindings to them.
#[derive(Default)]
pub(super) struct Skeleton {
    bones: HashMap<usize, i32>,
    names: Vec<String>,
    inverse_binds: Vec<[f32; 16]>,
    /// Each is a point, its slot, a bone and a weight.
    bindings: Vec<(usize, usize, i32, f32)>,
}

impl Skeleton {
    pub(super) fn add_skin(
        &mut self,
        asset: &Asset,
        worlds: &[Matrix],
        skin: usize,
    ) -> Result<Vec<Joint>> {
        let skin = item(&asset.document.skins, skin, "skin")?;
        let open = |number| {
            let count = skin.joints.len() as u32;
            Accessor::new(asset, number)?.shaped("a skin's inverse bind matrices", &[16], count)
        };
        let binds = skin.inverse_bind_matrices.map(open).transpose()?;
        let mut joints = Vec::new();
        for (at, &node) in (0..).zip(&skin.joints) {
            let world = *item(worlds, node, "node")?;
            let bone = *self.bones.entry(node).or_insert_with(|| {
                let name = asset.document.nodes[node].name.clone();
                self.names.push(name.unwrap_or_else(|| format!("node_{node}")));
                // The points are stored as posed, which makes this pose the bind pose.
                self.inverse_binds.push(world.inverse().unwrap_or(Matrix::IDENTITY).to_columns());
                self.names.len() as i32 - 1
            });
            let bind = binds.as_ref().map(|binds| Matrix::from_columns(binds.get(at)));
            joints.push(Joint { bone, pose: world * bind.unwrap_or(Matrix::IDENTITY) });
        }
        Ok(joints)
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
