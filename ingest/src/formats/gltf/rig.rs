//! The nodes that move bones, and the animations that move those nodes.

use super::accessor::Accessor;
use super::container::Asset;
use super::document::{Animation, Sampler, item};
use super::scene::Scene;
use crate::import::Sink;
use crate::pack::rig::{Channel, Clip, Interpolation, Property, Rig, RigBone, RigNode};
use crate::{Error, Result};

/// Channels may share their keys, which multiplies a small file. Past this many numbers, there
/// must be a byte for each.
const MOST_NUMBERS: usize = 10_000_000;

/// `bones` name the file's nodes. A faulty clip costs a warning, since the geometry is still of use.
pub(super) fn build(
    asset: &Asset,
    scene: &Scene,
    mut bones: Vec<RigBone>,
    sink: &mut Sink,
) -> Option<Rig> {
    let document = &asset.document;
    let mut numbers = vec![None; document.nodes.len()];
    let mut nodes = Vec::new();
    for bone in &mut bones {
        let line = std::iter::successors(Some(bone.node), |&node| scene.parents[node]);
        let missing: Vec<usize> = line.take_while(|&node| numbers[node].is_none()).collect();
        for &number in missing.iter().rev() {
            let node = &document.nodes[number];
            numbers[number] = Some(nodes.len());
            nodes.push(RigNode {
                parent: scene.parents[number].and_then(|parent| numbers[parent]),
                translation: node.translation.unwrap_or_default(),
                rotation: node.rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]),
                scale: node.scale.unwrap_or([1.0; 3]),
                matrix: node.matrix,
            });
        }
        bone.node = numbers[bone.node]?;
    }
    let mut allowance = asset.size.max(MOST_NUMBERS);
    let mut clips = Vec::new();
    for (number, animation) in document.animations.iter().enumerate() {
        let name = animation.name.clone().unwrap_or_default();
        let mut clip = Clip { name, seconds: 0.0, channels: Vec::new() };
        match read_channels(asset, animation, &numbers, &mut allowance) {
            Ok(read) => (clip.seconds, clip.channels) = read,
            // It keeps its place, so that the others keep their numbers.
            Err(error) => {
                sink.warn(format!("the keys of animation {number} are not kept: {error}"))
            }
        }
        clips.push(clip);
    }
    let rig = Rig { nodes, bones, clips };
    let is_kept = !rig.bones.is_empty() && rig.is_whole(rig.bones.len());
    if !is_kept && !rig.clips.is_empty() {
        sink.warn(format!("animations are not kept: {}", rig.clips.len()));
    }
    is_kept.then_some(rig)
}

/// The clip's length, and the channels of the nodes that have `numbers` in the rig.
fn read_channels(
    asset: &Asset,
    animation: &Animation,
    numbers: &[Option<usize>],
    allowance: &mut usize,
) -> Result<(f32, Vec<Channel>)> {
    let (mut seconds, mut channels) = (0.0_f32, Vec::new());
    for channel in &animation.channels {
        let sampler = item(&animation.samplers, channel.sampler, "sampler")?;
        let times = Accessor::new(asset, sampler.input)?.shaped("the times of keys", &[1], 1)?;
        let [end] = times.get(times.count - 1);
        seconds = if end.is_finite() { seconds.max(end as f32) } else { seconds };
        let (Some(node), Some(property)) = (channel.target.node, channel.target.property()) else {
            continue;
        };
        let Some(node) = *item(numbers, node, "node")? else { continue };
        let interpolation = interpolation(sampler)?;
        let (width, tuples) =
            (property.width(), times.count.saturating_mul(interpolation.tuples_per_key() as u32));
        let values =
            Accessor::new(asset, sampler.output)?.shaped("its channel", &[width], tuples)?;
        *allowance = allowance.checked_sub((width + 1) * tuples as usize).ok_or_else(|| {
            Error::new("the channels add up to far more than the file holds", "Export fewer clips")
        })?;
        let tuple = |at| values.get::<4>(at).into_iter().take(width).map(|value| value as f32);
        let channel = Channel {
            node,
            property,
            interpolation,
            times: (0..times.count).map(|key| times.get::<1>(key)[0] as f32).collect(),
            values: (0..tuples).flat_map(tuple).collect(),
        };
        if !channel.is_whole() {
            return Err(times.fault("has keys that are out of order, or not finite".into()));
        }
        channels.push(channel);
    }
    Ok((seconds, channels))
}

fn interpolation(sampler: &Sampler) -> Result<Interpolation> {
    match sampler.interpolation.as_deref() {
        None | Some("LINEAR") => Ok(Interpolation::Linear),
        Some("STEP") => Ok(Interpolation::Step),
        Some("CUBICSPLINE") => Ok(Interpolation::Cubic),
        Some(_) => Err(Error::malformed("a sampler has an unknown interpolation")),
    }
}

impl super::document::Target {
    /// `None` for morph weights, and whatever else does not move a node.
    pub(super) fn property(&self) -> Option<Property> {
        match &*self.path {
            "translation" => Some(Property::Translation),
            "rotation" => Some(Property::Rotation),
            "scale" => Some(Property::Scale),
            _ => None,
        }
    }
}
