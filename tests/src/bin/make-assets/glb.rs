//! Writes the figure as binary glTF 2.0.

use glam::Mat4;

use crate::{clips::Clip, figure::Figure, list, mesh::bounds, skeleton::*, unfold::Atlas};

const UNSIGNED_BYTE: u32 = 5121;
const UNSIGNED_SHORT: u32 = 5123;
const FLOAT: u32 = 5126;
const VERTICES: &str = r#","target":34962"#;
const INDICES: &str = r#","target":34963"#;

pub fn glb(figure: &Figure, atlas: &Atlas, clips: &[Clip]) -> Vec<u8> {
    let mut buffer = Buffer::default();
    let primitive = primitive(&mut buffer, figure, atlas);
    let unbind = (0..BONES).map(|bone| Mat4::from_translation(-joint(bone)).to_cols_array());
    let unbind = buffer.floats(unbind, "", "");
    let animations = list(clips.iter().map(|clip| animation(&mut buffer, clip)));
    let (nodes, joints) = (list((0..BONES).map(node)), list(0..BONES));
    let (views, accessors, length) =
        (list(&buffer.views), list(&buffer.accessors), buffer.bytes.len());
    let mut json = format!(
        r#"{{"asset":{{"version":"2.0","generator":"Usva make-assets"}},
"scene":0,"scenes":[{{"nodes":[{HIPS},{BONES}]}}],
"nodes":[{nodes},{{"name":"figure","mesh":0,"skin":0}}],
"meshes":[{{"name":"figure","primitives":[{primitive}]}}],
"skins":[{{"joints":[{joints}],"skeleton":{HIPS},"inverseBindMatrices":{unbind}}}],
"animations":[{animations}],
"accessors":[{accessors}],"bufferViews":[{views}],"buffers":[{{"byteLength":{length}}}]}}"#
    );
    json += &" ".repeat(json.len().next_multiple_of(4) - json.len());
    let word = |number: usize| (number as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(28 + json.len() + length), word(json.len()), *b"JSON"];
    [header.as_flattened(), json.as_bytes(), &word(length), b"BIN\0", &buffer.bytes].concat()
}

fn node(bone: usize) -> String {
    let mut children = list((0..BONES).filter(|&child| parent(child) == Some(bone)));
    if !children.is_empty() {
        children = format!(r#","children":[{children}]"#);
    }
    format!(r#"{{"name":"{}","translation":{}{children}}}"#, name(bone), offset(bone))
}

fn primitive(buffer: &mut Buffer, figure: &Figure, atlas: &Atlas) -> String {
    let (mesh, sources) = (&figure.mesh, || atlas.sources.iter().copied());
    let (normals, (low, high)) = (mesh.normals(), bounds(&mesh.positions));
    let range = format!(r#","min":{low},"max":{high}"#);
    let position = buffer.floats(sources().map(|v| mesh.positions[v].to_array()), VERTICES, &range);
    let normal = buffer.floats(sources().map(|v| normals[v].to_array()), VERTICES, "");
    let uv = buffer.floats(atlas.uvs.iter().map(|uv| uv.to_array()), VERTICES, "");
    let weights = buffer.floats(sources().map(|v| figure.weights[v].map(|w| w.1)), VERTICES, "");
    let joints = sources().map(|v| figure.weights[v].map(|(bone, _)| [bone as u8]));
    let joints = buffer.push(UNSIGNED_BYTE, joints, VERTICES, "");
    let indices = atlas.triangles.iter().flatten().map(|&v| [(v as u16).to_le_bytes()]);
    let indices = buffer.push(UNSIGNED_SHORT, indices, INDICES, "");
    format!(
        r#"{{"indices":{indices},"attributes":{{"POSITION":{position},"NORMAL":{normal},
"TEXCOORD_0":{uv},"JOINTS_0":{joints},"WEIGHTS_0":{weights}}}}}"#
    )
}

fn animation(buffer: &mut Buffer, Clip { name, seconds, poses }: &Clip) -> String {
    let times = (0..poses.len()).map(|key| [key as f32 / (poses.len() - 1) as f32 * seconds]);
    let times = buffer.floats(times, "", &format!(r#","min":[0],"max":[{seconds}]"#));
    let hips = buffer.floats(poses.iter().map(|pose| pose.hips.to_array()), "", "");
    let mut tracks = vec![(HIPS, "translation", hips)];
    for bone in 0..BONES {
        // No joint turns as far as 180 degrees, so a positive w keeps neighbouring keys close.
        let turns = poses.iter().map(|pose| pose.local_turn(bone).normalize());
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
