//! Writes a model as binary glTF 2.0.

use glam::{Mat4, Vec3};

use crate::model::{Bone, Model, Motion};
use crate::{list, mesh::bounds};

const UNSIGNED_BYTE: u32 = 5121;
const UNSIGNED_SHORT: u32 = 5123;
const FLOAT: u32 = 5126;
const VERTICES: &str = r#","target":34962"#;
const INDICES: &str = r#","target":34963"#;

pub fn glb(model: &Model) -> Vec<u8> {
    let mut buffer = Buffer::default();
    let (name, bones) = (model.name, model.bones.len());
    let primitive = primitive(&mut buffer, model);
    let unbind = model.bones.iter().map(|bone| Mat4::from_translation(-bone.joint).to_cols_array());
    let unbind = buffer.floats(unbind, "", "");
    let mut animations = list(model.motions.iter().map(|motion| animation(&mut buffer, motion)));
    if !animations.is_empty() {
        animations = format!("\"animations\":[{animations}],\n");
    }
    let (nodes, joints) = (list((0..bones).map(|bone| node(&model.bones, bone))), list(0..bones));
    let (views, accessors, length) =
        (list(&buffer.views), list(&buffer.accessors), buffer.bytes.len());
    let mut json = format!(
        r#"{{"asset":{{"version":"2.0","generator":"Usva make-assets"}},
"scene":0,"scenes":[{{"nodes":[0,{bones}]}}],
"nodes":[{nodes},{{"name":"{name}","mesh":0,"skin":0}}],
"meshes":[{{"name":"{name}","primitives":[{primitive}]}}],
"skins":[{{"joints":[{joints}],"skeleton":0,"inverseBindMatrices":{unbind}}}],
{animations}"accessors":[{accessors}],"bufferViews":[{views}],"buffers":[{{"byteLength":{length}}}]}}"#
    );
    json += &" ".repeat(json.len().next_multiple_of(4) - json.len());
    let word = |number: usize| (number as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(28 + json.len() + length), word(json.len()), *b"JSON"];
    [header.as_flattened(), json.as_bytes(), &word(length), b"BIN\0", &buffer.bytes].concat()
}

fn node(bones: &[Bone], number: usize) -> String {
    let Bone { name, parent, joint } = &bones[number];
    let mut children = list((0..bones.len()).filter(|&child| bones[child].parent == Some(number)));
    if !children.is_empty() {
        children = format!(r#","children":[{children}]"#);
    }
    let offset = joint - parent.map_or(Vec3::ZERO, |parent| bones[parent].joint);
    format!(r#"{{"name":"{name}","translation":{offset}{children}}}"#)
}

fn primitive(buffer: &mut Buffer, model: &Model) -> String {
    let vertices = || model.vertices.iter();
    let (low, high) = bounds(&vertices().map(|v| v.position).collect::<Vec<_>>());
    let range = format!(r#","min":{low},"max":{high}"#);
    let position = buffer.floats(vertices().map(|v| v.position.to_array()), VERTICES, &range);
    let normal = buffer.floats(vertices().map(|v| v.normal.to_array()), VERTICES, "");
    let uv = buffer.floats(vertices().map(|v| v.uv.to_array()), VERTICES, "");
    let weights = buffer.floats(vertices().map(|v| v.weights.map(|w| w.1)), VERTICES, "");
    let joints = vertices().map(|v| v.weights.map(|(bone, _)| [bone as u8]));
    let joints = buffer.push(UNSIGNED_BYTE, joints, VERTICES, "");
    let indices = model.triangles.iter().flatten().map(|&v| [(v as u16).to_le_bytes()]);
    let indices = buffer.push(UNSIGNED_SHORT, indices, INDICES, "");
    let mut color = String::new();
    if vertices().any(|v| v.color != Vec3::ONE) {
        color = format!(
            r#","COLOR_0":{}"#,
            buffer.floats(vertices().map(|v| v.color.to_array()), VERTICES, "")
        );
    }
    format!(
        r#"{{"indices":{indices},"attributes":{{"POSITION":{position},"NORMAL":{normal},
"TEXCOORD_0":{uv},"JOINTS_0":{joints},"WEIGHTS_0":{weights}{color}}}}}"#
    )
}

fn animation(buffer: &mut Buffer, Motion { name, seconds, keys }: &Motion) -> String {
    let times = (0..keys.len()).map(|key| [key as f32 / (keys.len() - 1) as f32 * seconds]);
    let times = buffer.floats(times, "", &format!(r#","min":[0],"max":[{seconds}]"#));
    let root = buffer.floats(keys.iter().map(|key| key.0.to_array()), "", "");
    let mut tracks = vec![(0, "translation", root)];
    for bone in 0..keys[0].1.len() {
        // No joint turns as far as 180 degrees, so a positive w keeps neighbouring keys close.
        let turns = keys.iter().map(|key| key.1[bone].normalize());
        let turns = turns.map(|turn| (turn * turn.w.signum()).to_array());
        tracks.push((bone, "rotation", buffer.floats(turns, "", "")));
    }
    let samplers = list(tracks.iter().map(|t| format!(r#"{{"input":{times},"output":{}}}"#, t.2)));
    let channels = list(tracks.iter().enumerate().map(|(sampler, (node, path, _))| {
        format!(r#"{{"sampler":{sampler},"target":{{"node":{node},"path":"{path}"}}}}"#)
    }));
    format!(r#"{{"name":"{name}","samplers":[{samplers}],"channels":[{channels}]}}"#)
}

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    views: Vec<String>,
    accessors: Vec<String>,
}

impl Buffer {
    /// Adds an accessor with a view of its own, and returns its number.
    fn push<const WIDTH: usize, const BYTES: usize>(
        &mut self,
        component: u32,
        tuples: impl Iterator<Item = [[u8; BYTES]; WIDTH]>,
        target: &str,
        range: &str,
    ) -> usize {
        let (start, view) = (self.bytes.len(), self.views.len());
        self.bytes.extend(tuples.flatten().flatten());
        let length = self.bytes.len() - start;
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        let kind = match WIDTH {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{WIDTH}"),
        };
        let count = length / (WIDTH * BYTES);
        self.views
            .push(format!(r#"{{"buffer":0,"byteOffset":{start},"byteLength":{length}{target}}}"#));
        self.accessors.push(format!(
            r#"{{"bufferView":{view},"componentType":{component},"count":{count},"type":"{kind}"{range}}}"#
        ));
        view
    }

    fn floats<const WIDTH: usize>(
        &mut self,
        tuples: impl Iterator<Item = [f32; WIDTH]>,
        target: &str,
        range: &str,
    ) -> usize {
        self.push(FLOAT, tuples.map(|tuple| tuple.map(f32::to_le_bytes)), target, range)
    }
}
