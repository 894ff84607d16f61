//! The hierarchy that moves a pack's bones, and its animation clips, in the source's coordinates.

use glam::{DMat4, DQuat, DVec4};
use serde::{Deserialize, Serialize};

/// Nodes need not be bones: a bone's ancestors move it too.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rig {
    /// Parents come before their children.
    pub nodes: Vec<RigNode>,
    /// One for each of the pack's bones.
    pub bones: Vec<RigBone>,
    pub clips: Vec<Clip>,
}

/// A place in its parent's space: `matrix`, or else scaled, turned and then moved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RigNode {
    pub parent: Option<usize>,
    pub translation: [f64; 3],
    pub rotation: [f64; 4],
    pub scale: [f64; 3],
    pub matrix: Option<[f64; 16]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RigBone {
    pub node: usize,
    /// Where the bone stood when the skin was bound to it. Points are stored as the nodes stand.
    pub rest: [f64; 16],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Clip {
    pub name: String,
    pub seconds: f32,
    pub channels: Vec<Channel>,
}

/// The keys of one property of one node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Channel {
    pub node: usize,
    pub property: Property,
    pub interpolation: Interpolation,
    pub times: Vec<f32>,
    pub values: Vec<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Property {
    Translation,
    Rotation,
    Scale,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Interpolation {
    Step,
    Linear,
    /// Each key has a tangent before its value and another after it.
    Cubic,
}

impl Property {
    pub(crate) fn width(self) -> usize {
        if self == Self::Rotation { 4 } else { 3 }
    }
}

impl Interpolation {
    pub(crate) fn tuples_per_key(self) -> usize {
        if self == Self::Cubic { 3 } else { 1 }
    }
}

impl Rig {
    /// Whether every index and length holds. Everything else here relies on it.
    pub(crate) fn is_whole(&self, bones: usize) -> bool {
        let is_placed = |(number, node): (usize, &RigNode)| {
            node.parent.is_none_or(|parent| parent < number) && node.local().is_finite()
        };
        let is_bound = |bone: &RigBone| {
            bone.node < self.nodes.len() && bone.rest.iter().all(|value| value.is_finite())
        };
        let plays = |clip: &Clip| {
            (0.0..f32::INFINITY).contains(&clip.seconds)
                && clip.channels.iter().all(|each| each.node < self.nodes.len() && each.is_whole())
        };
        self.bones.len() == bones
            && self.nodes.iter().enumerate().all(is_placed)
            && self.bones.iter().all(is_bound)
            && self.clips.iter().all(plays)
    }

    /// Each bone's place in the world, at a moment of a clip or else as the nodes stand.
    pub(crate) fn place_bones(&self, moment: Option<(&Clip, f32)>) -> Vec<DMat4> {
        let mut nodes = self.nodes.clone();
        if let Some((clip, seconds)) = moment {
            for channel in &clip.channels {
                let (node, value) = (&mut nodes[channel.node], channel.sample(seconds));
                match channel.property {
                    Property::Translation => node.translation = value.truncate().into(),
                    Property::Rotation => node.rotation = value.into(),
                    Property::Scale => node.scale = value.truncate().into(),
                }
                node.matrix = None;
            }
        }
        let mut worlds: Vec<DMat4> = Vec::with_capacity(nodes.len());
        for node in &nodes {
            worlds.push(node.parent.map_or(DMat4::IDENTITY, |at| worlds[at]) * node.local());
        }
        self.bones.iter().map(|bone| worlds[bone.node]).collect()
    }

    /// For each bone, the nearest one above it.
    pub(crate) fn bone_parents(&self) -> Vec<Option<usize>> {
        let mut nearest = vec![None; self.nodes.len()];
        for (number, bone) in self.bones.iter().enumerate().rev() {
            nearest[bone.node] = Some(number);
        }
        for (number, node) in self.nodes.iter().enumerate() {
            nearest[number] = nearest[number].or(node.parent.and_then(|parent| nearest[parent]));
        }
        self.bones.iter().map(|bone| nearest[self.nodes[bone.node].parent?]).collect()
    }
}

impl RigNode {
    fn local(&self) -> DMat4 {
        match &self.matrix {
            Some(matrix) => DMat4::from_cols_array(matrix),
            None => DMat4::from_scale_rotation_translation(
                self.scale.into(),
                rotation(self.rotation.into()),
                self.translation.into(),
            ),
        }
    }
}

impl Channel {
    pub(crate) fn is_whole(&self) -> bool {
        let per_key = self.property.width() * self.interpolation.tuples_per_key();
        !self.times.is_empty()
            && self.times.is_sorted()
            && self.values.len() == self.times.len() * per_key
            && self.times.iter().chain(&self.values).all(|value| value.is_finite())
    }

    /// The first and last keys hold before and after them.
    fn sample(&self, seconds: f32) -> DVec4 {
        let (width, per_key) = (self.property.width(), self.interpolation.tuples_per_key());
        let tuple = |at: usize| {
            let numbers = &self.values[at * width..][..width];
            DVec4::from_array(std::array::from_fn(|i| numbers.get(i).map_or(0.0, |&n| n.into())))
        };
        let value = |key: usize| tuple(key * per_key + per_key / 2);
        let next = self.times.partition_point(|&time| time <= seconds);
        let key = next.saturating_sub(1);
        if next == 0 || next == self.times.len() {
            return value(key);
        }
        let span = f64::from(self.times[next]) - f64::from(self.times[key]);
        let t = (f64::from(seconds) - f64::from(self.times[key])) / span;
        match (self.interpolation, self.property) {
            (Interpolation::Step, _) => value(key),
            (Interpolation::Linear, Property::Rotation) => {
                rotation(value(key)).slerp(rotation(value(next)), t).into()
            }
            (Interpolation::Linear, _) => value(key).lerp(value(next), t),
            (Interpolation::Cubic, _) => {
                let (leaving, arriving) = (tuple(3 * key + 2), tuple(3 * next));
                value(key).lerp(value(next), t * t * (3.0 - 2.0 * t))
                    + span * t * (1.0 - t) * ((1.0 - t) * leaving - t * arriving)
            }
        }
    }
}

fn rotation(numbers: DVec4) -> DQuat {
    DQuat::from_vec4(numbers.normalize_or(DVec4::W))
}
