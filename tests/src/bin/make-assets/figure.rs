//! The figure's mesh, and the weights that tie it to the bones.

use glam::{Vec3, vec3};

use crate::model::{Bone, Model, Motion, Vertex};
use crate::{clay::Clay, clips::Clip, mesh::Mesh, simplify::simplify, skeleton::*, unfold::Atlas};

/// Four bones, heaviest first, with weights that sum to one.
pub type Weights = [(usize, f32); 4];

pub struct Figure {
    pub mesh: Mesh,
    pub weights: Vec<Weights>,
}

impl Figure {
    /// A mesh of `triangles`, from a grid of `cell` metres.
    pub fn new(clay: &Clay, cell: f32, triangles: usize) -> Self {
        let mut fine = Mesh::of(clay, vec3(-0.72, -0.053, -0.2), vec3(0.72, 1.87, 0.25), cell);
        fine.positions.iter_mut().for_each(|position| position.y = position.y.clamp(0.0, 1.8));
        let (mesh, kept) = simplify(&fine, triangles);
        let shares = shares(clay, &fine, cell);
        let weights = kept.iter().map(|&vertex| {
            // A bone fades out towards the middle, so that it never pulls the other side.
            let fade = |bone| match side(bone) {
                0.0 => 1.0,
                side => (side * fine.positions[vertex].x / 0.04).clamp(0.0, 1.0),
            };
            let mut all: Vec<_> = (0..BONES).map(|b| (b, shares[b][vertex] * fade(b))).collect();
            all.sort_by(|a, b| b.1.total_cmp(&a.1));
            // Less the fifth weight, a bone leaves the four without a step.
            let four =
                [0, 1, 2, 3].map(|rank| (all[rank].0, (all[rank].1 - all[4].1 - 0.002).max(0.0)));
            let sum: f32 = four.iter().map(|(_, weight)| weight).sum();
            four.map(|(bone, weight)| if weight > 0.0 { (bone, weight / sum) } else { (0, 0.0) })
        });
        Self { mesh, weights: weights.collect() }
    }

    pub fn model(&self, atlas: Atlas, clips: &[Clip]) -> Model {
        let normals = self.mesh.normals();
        let vertex = |(&source, uv): (&usize, _)| Vertex {
            position: self.mesh.positions[source],
            normal: normals[source],
            uv,
            color: Vec3::ONE,
            weights: self.weights[source],
        };
        let key = |pose: &Pose| (pose.hips, (0..BONES).map(|bone| pose.local_turn(bone)).collect());
        let motion = |&Clip { name, seconds, ref poses }| Motion {
            name,
            seconds,
            keys: poses.iter().map(key).collect(),
        };
        Model {
            name: "figure",
            bones: (0..BONES)
                .map(|it| Bone { name: name(it), parent: parent(it), joint: joint(it) })
                .collect(),
            vertices: atlas.sources.iter().zip(atlas.uvs).map(vertex).collect(),
            triangles: atlas.triangles,
            motions: clips.iter().map(motion).collect(),
        }
    }

    pub fn skin(&self, pose: &Pose) -> impl Iterator<Item = Vec3> {
        self.mesh.positions.iter().zip(&self.weights).map(|(&position, weights)| {
            weights.iter().map(|&(bone, weight)| pose.carry(bone, position) * weight).sum()
        })
    }
}

/// Each bone's share of each vertex. It spreads along the skin, so it cannot jump a gap.
fn shares(clay: &Clay, fine: &Mesh, cell: f32) -> Vec<Vec<f32>> {
    let owners: Vec<_> = fine.positions.iter().map(|&p| on_side(clay.bone_at(p), p.x)).collect();
    let share = |bone| {
        let spread = match left_twin(bone) {
            HEAD | HAND | FOOT => 0.014,
            NECK | FOREARM | SHIN => 0.024,
            UPPER_ARM => 0.028,
            _ => 0.042,
        };
        let owned: Vec<f32> = owners.iter().map(|&owner| f32::from(owner == bone)).collect();
        fine.blur(&owned, (2.5 * (spread / cell).powi(2)).ceil() as usize)
    };
    (0..BONES).map(share).collect()
}
