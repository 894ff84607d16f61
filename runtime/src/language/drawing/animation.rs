//! The `play` lines of `meshes`, and the texels that they are baked into, as `effect/animation` reads them.
//!
//! | List | The texels of one item |
//! | --- | --- |
//! | Vertices, of all levels | Where its level's tracks start, and its own number there; bones of 16 bits, and their weights |
//! | Tracks, for each `play` of each level | Where its frames start, their count, the texels in each, and the seconds; where its anchors start |
//! | A frame of vertices | Position, and a normal of three bytes |
//! | A frame of bones | The three rows of a matrix |
//! | Anchors, for each bone | The bone that it moves relative to, `UNANCHORED` or `UNTOUCHED` |

use std::sync::Arc;

use glam::{Mat4, Vec3};
use usva_ingest::{Character, SkinVertex};

use crate::codegen::Snippet;
use crate::document::{Node, Value};
use crate::problem::suggest;

const FRAMES_PER_SECOND: f32 = 60.0;
const MOST_PLAYS: usize = 8;
/// 256 MiB.
const MOST_TEXELS: usize = 1 << 24;
const UNANCHORED: u32 = u32::MAX - 1;
const UNTOUCHED: u32 = u32::MAX;

#[derive(Debug, Clone)]
pub(crate) struct Animation {
    pub plays: Vec<Play>,
    /// Whether bones are baked, and not vertices.
    pub has_bones: bool,
    pub texels: Arc<[[u32; 4]]>,
    /// How far any baked vertex lies from the mesh's origin.
    pub radius: f32,
}

#[derive(Debug, Clone)]
pub(crate) struct Play {
    pub phase: Option<Snippet>,
    pub weight: Option<Snippet>,
    /// Whether it moves only some bones.
    pub is_layer: bool,
}

/// A level of detail: its count of vertices, and its model if it comes from a file.
pub(super) type Level = (usize, Option<Character>);

impl Animation {
    pub(super) fn read(node: Node, levels: &[Level]) -> Option<Self> {
        let lines: Vec<_> = node.children().filter(|line| line.name() == "play").collect();
        let baking = node.property("bake");
        if lines.is_empty() {
            baking?.fail("there is no clip to bake", "Add a line such as play \"walk\".");
            return None;
        }
        if let Some(extra) = lines.get(MOST_PLAYS) {
            extra.fail(format!("a mesh plays at most {MOST_PLAYS} clips"), "Remove one.");
        }
        let plays: Vec<_> = lines.iter().map(|line| Play::read(*line)).collect();
        let has_layers = plays.iter().any(|play| play.is_layer);
        let has_bones =
            baking.and_then(|it| it.choice("way to bake", &[("vertices", false), ("bones", true)]));
        if let Some(baking) = baking.filter(|_| has_layers && has_bones == Some(false)) {
            baking.fail("a `play` with `bones` needs them baked", "Write bake=\"bones\".");
        }
        let has_bones = has_bones.unwrap_or(has_layers);
        let mut baker = Baker {
            texels: vec![[0; 4]; 2 * levels.iter().map(|it| it.0).sum::<usize>()],
            radius: 0.0,
            has_bones,
        };
        let mut first_vertex = 0;
        for (number, (vertices, model)) in levels.iter().enumerate() {
            // Only the nearest level must have the clips. Others stay still without them.
            match model.as_ref().filter(|model| number == 0 || model.clips().next().is_some()) {
                Some(model) => baker.add_level(model, first_vertex, &lines)?,
                None if number == 0 && *vertices > 0 => {
                    lines[0].fail("a built-in mesh has no clips", "Name a glTF file in `mesh`.")
                }
                None => {}
            }
            first_vertex += vertices;
        }
        Some(Self { plays, has_bones, texels: baker.texels.into(), radius: baker.radius })
    }
}

impl Play {
    fn read(line: Node) -> Self {
        line.allow(1, &["phase", "weight", "bones"]);
        let [phase, weight] = ["phase", "weight"].map(|name| line.expression(name));
        Self { phase, weight, is_layer: line.property("bones").is_some() }
    }
}

struct Baker {
    texels: Vec<[u32; 4]>,
    radius: f32,
    has_bones: bool,
}

impl Baker {
    fn add_level(&mut self, model: &Character, first_vertex: usize, lines: &[Node]) -> Option<()> {
        let tracks = self.texels.len();
        for (number, vertex) in model.vertices().iter().enumerate() {
            self.texels[2 * (first_vertex + number)] = [tracks as u32, number as u32, 0, 0];
            self.texels[2 * (first_vertex + number) + 1] = heaviest_bones(vertex);
        }
        self.texels.resize(tracks + 2 * lines.len(), [0; 4]);
        for (number, line) in lines.iter().enumerate() {
            let name = line.subject("play \"walk\"")?;
            let anchors = line.property("bones").map_or_else(
                || Some(vec![UNANCHORED; model.bones().len()]),
                |it| anchors(it, model),
            )?;
            self.texels[tracks + 2 * number + 1][0] = self.texels.len() as u32;
            self.texels.extend(anchors.iter().map(|anchor| [*anchor, 0, 0, 0]));
            self.texels[tracks + 2 * number] = self.add_frames(model, name, &anchors)?;
        }
        Some(())
    }

    /// Both ends of the clip are frames.
    fn add_frames(&mut self, model: &Character, name: Value, anchors: &[u32]) -> Option<[u32; 4]> {
        let clip = crate::language::character::find_clip(name, model)?;
        let seconds = model.clips().nth(clip)?.1;
        let spans = ((seconds * FRAMES_PER_SECOND).round() as usize).clamp(1, MOST_TEXELS);
        let width = if self.has_bones { 3 * anchors.len() } else { model.vertices().len() };
        let first = self.texels.len();
        if first + (spans + 1) * width > MOST_TEXELS {
            let remedy = "Write bake=\"bones\", or use a shorter clip or a lighter mesh.";
            name.fail("the baked clips would take over 256 MiB", remedy);
            return None;
        }
        for frame in 0..=spans {
            let skinning =
                model.skinning(&model.pose(clip, seconds * frame as f32 / spans as f32, false));
            let reach =
                model.skin(&skinning).into_iter().map(Vec3::length).filter(|it| it.is_finite());
            self.radius = reach.fold(self.radius, f32::max);
            if self.has_bones {
                self.texels.extend(skinning.iter().zip(anchors).flat_map(|(own, anchor)| {
                    let relative =
                        skinning.get(*anchor as usize).map_or(*own, |it| it.inverse() * *own);
                    [0, 1, 2].map(|row| relative.row(row).to_array().map(f32::to_bits))
                }));
            } else {
                self.texels.extend(model.vertices().iter().map(|vertex| posed(vertex, &skinning)));
            }
        }
        Some([first as u32, spans as u32 + 1, width as u32, seconds.to_bits()])
    }
}

/// For a layer on the bones that `value` names, and all below them.
fn anchors(value: Value, model: &Character) -> Option<Vec<u32>> {
    let (bones, names) = (model.bones(), || model.bones().iter().map(|bone| bone.name.as_str()));
    let find = |name: &str| {
        let found = names().position(|known| known == name);
        if found.is_none() {
            value.fail(format!("the mesh has no bone `{name}`"), suggest(name, names()));
        }
        found
    };
    let roots: Vec<_> =
        value.text()?.split(',').map(|name| find(name.trim())).collect::<Option<_>>()?;
    let anchor = |bone: usize| {
        let line = std::iter::successors(Some(bone), |bone| bones[*bone].parent);
        let root = line.filter(|it| roots.contains(it)).last();
        root.map_or(UNTOUCHED, |root| bones[root].parent.map_or(UNANCHORED, |it| it as u32))
    };
    Some((0..bones.len()).map(anchor).collect())
}

fn heaviest_bones(vertex: &SkinVertex) -> [u32; 4] {
    let sum: f32 = vertex.weights[..4].iter().sum();
    let weight = |slot: usize| (65535.0 * vertex.weights[slot] / sum).round() as u32;
    std::array::from_fn(|slot| weight(slot) << 16 | u32::from(vertex.bones[slot]))
}

fn posed(vertex: &SkinVertex, skinning: &[Mat4]) -> [u32; 4] {
    let matrix = vertex.blend(skinning);
    let normal = matrix.transform_vector3(vertex.normal).normalize_or_zero().extend(0.0);
    let bytes = normal.to_array().map(|it| (127.0 * it).round() as i8 as u8);
    let [x, y, z] = matrix.transform_point3(vertex.position).to_array().map(f32::to_bits);
    [x, y, z, u32::from_le_bytes(bytes)]
}
