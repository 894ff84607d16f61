//! The `character` node: a mesh, the bones that move it, and the clip that it plays by itself.

use glam::{EulerRot, Mat4, Quat, Vec3};
use usva_ingest::Fit;

use super::playback::read_axes;
use super::{Sources, identifier};
use crate::Resolver;
use crate::assets::settings;
use crate::document::{Node, Value};

#[derive(Debug, Clone)]
pub(crate) struct Character {
    pub name: String,
    pub model: usva_ingest::Character,
    /// All that shapes the model, for the recipes of what is bound to it.
    pub recipe: String,
    /// In the instance's space.
    placement: Mat4,
    clip: Option<Clip>,
}

#[derive(Debug, Clone, Copy)]
struct Clip {
    number: usize,
    speed: f32,
    offset: f32,
    is_looping: bool,
}

/// An effect's characters. One that cannot be read keeps its name, so that its uses cause no further faults.
#[derive(Debug, Default)]
pub(crate) struct Cast {
    pub list: Vec<Character>,
    pub broken: Vec<String>,
}

impl Cast {
    pub(super) fn read(sources: &Sources, resolver: &dyn Resolver) -> Self {
        let mut cast = Self::default();
        for (name, node) in sources.named("character") {
            match Character::read(name, node, resolver) {
                Some(character) => cast.list.push(character),
                None => cast.broken.push(name.to_owned()),
            }
        }
        cast
    }

    /// The number of the character that `value` names.
    pub fn named_by(&self, value: Value) -> Option<usize> {
        let names = self.list.iter().map(|it| &it.name).chain(&self.broken).map(String::as_str);
        let number = value.choice("`character` named", &names.zip(0..).collect::<Vec<_>>())?;
        (number < self.list.len()).then_some(number)
    }
}

impl Character {
    fn read(name: &str, node: Node, resolver: &dyn Resolver) -> Option<Self> {
        let playing = ["clip", "loop", "speed", "offset"];
        let others = ["from", "up", "scale", "height", "unfolding", "position", "rotation", "doc"];
        node.allow_block(1, &[&playing[..], &others].concat());
        identifier(name, node)?;
        let mut fit = Fit::default();
        fit.height = node.property("height").and_then(|value| value.number(1e-6..=1e6));
        fit.unfolding = node.property("unfolding").and_then(Value::text).map(str::to_owned);
        fit.parts = node.children().filter_map(read_part).collect();

        let file = node.require("from", &format!("character \"{name}\" from=\"figure.glb\""))?;
        let source = file.file_name()?;
        let pack = resolver.points(&source, &read_axes(node));
        let model = pack.and_then(|pack| Ok(usva_ingest::Character::new(&pack, &fit)?));
        let model =
            model.map_err(|it| file.fail("this cannot be a character", it.to_string())).ok()?;
        if node.property("clip").is_none() {
            for value in playing.into_iter().filter_map(|name| node.property(name)) {
                value.fail("there is no clip to play", "Add `clip`, or remove this.");
            }
        }
        let vector = |name| node.property(name).and_then(Value::vector).unwrap_or_default();
        let Vec3 { x, y, z } = vector("rotation").map(f32::to_radians);
        let turn = Quat::from_euler(EulerRot::ZYX, z, y, x);
        let parts = fit.parts.iter().map(|(part, bones)| format!(" {part}={}", bones.join(",")));
        let shape = settings(node, &["up", "scale", "height", "unfolding"]);
        Some(Self {
            name: name.to_owned(),
            recipe: format!("{source}{shape}{}", parts.collect::<String>()),
            placement: Mat4::from_rotation_translation(turn, vector("position")),
            clip: node.property("clip").and_then(|value| Clip::read(node, value, &model)),
            model,
        })
    }

    /// From the fitted rest pose into the instance's space, for each bone.
    pub fn skinning(&self, pose: &[Mat4]) -> Vec<Mat4> {
        self.model.skinning(pose).into_iter().map(|matrix| self.placement * matrix).collect()
    }

    /// The same, as its own clip has it at an instance's `time`.
    pub fn skinning_at(&self, time: f64) -> Vec<Mat4> {
        let Some(Clip { number, speed, offset, is_looping }) = self.clip else {
            return vec![self.placement; self.model.bones().len()];
        };
        let mut seconds = f64::from(offset) + f64::from(speed) * time;
        // Wrapped before it is narrowed, so that an old instance moves as smoothly as a new one.
        if let Some((_, length)) =
            self.model.clips().nth(number).filter(|it| is_looping && it.1 > 0.0)
        {
            seconds = seconds.rem_euclid(length.into());
        }
        self.skinning(&self.model.pose(number, seconds as f32, is_looping))
    }
}

impl Clip {
    fn read(node: Node, value: Value, model: &usva_ingest::Character) -> Option<Self> {
        let number = find_clip(value, model)?;
        let amount = |name| node.property(name).and_then(|value| value.number(-1e6..=1e6));
        let is_looping = node.property("loop").and_then(Value::flag);
        Some(Self {
            number,
            speed: amount("speed").unwrap_or(1.0),
            offset: amount("offset").unwrap_or(0.0),
            is_looping: is_looping.unwrap_or_else(|| ends_as_it_starts(model, number)),
        })
    }
}

/// By its name or its number.
pub(super) fn find_clip(value: Value, model: &usva_ingest::Character) -> Option<usize> {
    let found = model.find_clip(&value.snippet().text);
    found.map_err(|error| value.fail("this clip cannot be played", error.to_string())).ok()
}

fn ends_as_it_starts(model: &usva_ingest::Character, clip: usize) -> bool {
    let length = model.clips().nth(clip).map_or(0.0, |clip| clip.1);
    let [first, last] =
        [0.0, length].map(|it| model.skin(&model.skinning(&model.pose(clip, it, false))));
    first.iter().zip(last).all(|(first, last)| first.distance(last) < 0.1 * model.height())
}

fn read_part(line: Node) -> Option<(String, Vec<String>)> {
    if line.name() != "part" {
        line.unknown("part of `character`", ["part"]);
        return None;
    }
    line.allow(usize::MAX, &[]);
    let mut names = line.arguments().filter_map(Value::text).map(str::to_owned);
    let part = names.next().map(|name| (name, names.collect::<Vec<_>>()));
    let part = part.filter(|(_, bones)| !bones.is_empty());
    if part.is_none() {
        line.fail(
            "a part has a name, and then its bones",
            "For example: part \"arm\" \"shoulder.L\"",
        );
    }
    part
}
