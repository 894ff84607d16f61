//! Reading glTF and GLB.

mod animation;

use proptest::prelude::*;
use serde_json::{Value, json};
use usva_ingest::{Class, ImportOptions, Pack, load};

use crate::support::*;

const SQUARE: [f32; 12] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0];
const QUARTER_TURN_ABOUT_Z: [f64; 4] = [0.0, 0.0, 1.0, 1.0];

/// A document with one mesh of one primitive, under one node.
#[derive(Clone)]
struct Model {
    json: Value,
    buffer: Vec<u8>,
}

impl Model {
    fn new(mode: u32, positions: &[f32]) -> Self {
        let json = json!({
            "asset": {"version": "2.0"}, "accessors": [], "bufferViews": [],
            "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"mode": mode, "attributes": {"POSITION": 0}}]}],
        });
        let mut model = Self { json, buffer: Vec::new() };
        model.floats("VEC3", positions);
        model
    }

    fn add(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()});
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.add("bufferViews", view)
    }

    fn accessor(&mut self, shape: &str, kind: u32, numbers: usize, bytes: &[u8]) -> usize {
        let widths = [("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];
        let count = numbers / widths.iter().find(|row| row.0 == shape).map_or(1, |row| row.1);
        let view = self.view(bytes);
        let accessor =
            json!({"bufferView": view, "componentType": kind, "type": shape, "count": count});
        self.add("accessors", accessor)
    }

    fn floats(&mut self, shape: &str, values: &[f32]) -> usize {
        self.accessor(shape, 5126, values.len(), bytemuck::cast_slice(values))
    }

    fn bytes(&mut self, shape: &str, values: &[u8]) -> usize {
        self.accessor(shape, 5121, values.len(), values)
    }

    fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    fn set_floats(&mut self, name: &str, shape: &str, values: &[f32]) {
        self.primitive()["attributes"][name] = self.floats(shape, values).into();
    }

    fn indexed(mut self, indices: &[u8]) -> Self {
        self.primitive()["indices"] = self.bytes("SCALAR", indices).into();
        self
    }

    fn text(&self, uri: Option<&str>) -> String {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.buffer.len(), "uri": uri}]);
        json.to_string()
    }

    fn embedded(&self) -> String {
        use base64::prelude::*;
        let data = BASE64_STANDARD.encode(&self.buffer);
        self.text(Some(&format!("data:application/octet-stream;base64,{data}")))
    }

    fn glb(&self) -> Vec<u8> {
        let mut json = self.text(None).into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let [version, total, json_size, buffer_size] =
            [2, 28 + json.len() + self.buffer.len(), json.len(), self.buffer.len()]
                .map(|number| (number as u32).to_le_bytes());
        let header = [*b"glTF", version, total, json_size, *b"JSON"].concat();
        [&header[..], &json, &buffer_size, b"BIN\0", &self.buffer].concat()
    }
}

fn triangles(pack: &Pack) -> Vec<[u32; 3]> {
    pack.frame(0).unwrap().triangles().collect()
}

fn curves(pack: &Pack) -> Vec<(Vec<u32>, bool)> {
    pack.frame(0).unwrap().curves().map(|curve| (curve.points.to_vec(), curve.is_closed)).collect()
}

#[track_caller]
fn assert_near(found: &[f64], wanted: &[f64]) {
    let is_near = found.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 1e-5);
    assert!(is_near && found.len() == wanted.len(), "{found:?} is not {wanted:?}");
}

#[test]
fn buffers_may_be_chunks_data_or_files_beside_the_document() {
    let (model, folder) = (Model::new(0, &SQUARE), Folder::new());
    let beside = |uri| load(&folder.write("in", model.text(Some(uri))), &ImportOptions::default());
    folder.write("my data.bin", &model.buffer);
    for pack in [loaded(model.glb()), loaded(model.embedded()), beside("my%20data.bin").unwrap()] {
        assert_eq!(pack.positions().as_flattened(), SQUARE);
        assert!(pack.warnings().is_empty());
    }
    folder.write("short.bin", &model.buffer[1..]);
    assert_refused(beside("short.bin"), &["short.bin: byte 47", "cut short"]);
    assert_refused(beside("absent.bin"), &["`absent.bin` is missing"]);
    for uri in ["../a.bin", "%2e%2e/a.bin", "/a.bin", "scheme:a.bin"] {
        assert_refused(beside(uri), &["outside the file's folder"]);
    }
}

#[test]
fn every_mode_is_read() {
    let read = |mode| loaded(Model::new(mode, &SQUARE).glb());
    assert_eq!(curves(&read(1)), [(vec![0, 1], false), (vec![2, 3], false)]);
    assert_eq!(curves(&read(2)), [(vec![0, 1, 2, 3], true)]);
    assert_eq!(curves(&read(3)), [(vec![0, 1, 2, 3], false)]);
    assert_eq!(triangles(&loaded(Model::new(4, &SQUARE).indexed(&[3, 2, 1]).glb())), [[3, 2, 1]]);
    assert_eq!(triangles(&read(5)), [[0, 1, 2], [1, 3, 2]]);
    assert_eq!(triangles(&read(6)), [[1, 2, 0], [2, 3, 0]]);
    let repeating = Model::new(1, &[&SQUARE[..6], &SQUARE[3..9]].concat());
    assert_eq!(curves(&loaded(repeating.glb())), [(vec![0, 1, 2], false)]);
}

#[test]
fn attributes_get_houdinis_names() {
    let mut model = Model::new(0, &SQUARE[..6]);
    let colours = model.bytes("VEC4", &[255, 51, 0, 255, 0, 0, 255, 51]);
    model.json["accessors"][colours]["normalized"] = true.into();
    model.primitive()["attributes"]["COLOR_0"] = colours.into();
    model.primitive()["attributes"]["_LABEL"] = model.bytes("SCALAR", &[7, 9]).into();
    model.primitive()["material"] = 0.into();
    model.json["materials"] =
        json!([{"pbrMetallicRoughness": {"baseColorFactor": [0.5, 1, 1, 1]}}]);
    model.json["textures"] = json!([{}]);
    model.set_floats("TEXCOORD_0", "VEC2", &[0.0, 0.25, 1.0, 1.0]);
    model.set_floats("_RADIUS", "SCALAR", &[2.0, 3.0]);
    let sparse = json!({"componentType": 5126, "type": "SCALAR", "count": 2, "sparse": {
        "count": 1,
        "indices": {"bufferView": model.view(&[1]), "componentType": 5121},
        "values": {"bufferView": model.view(&8_f32.to_le_bytes())},
    }});
    model.primitive()["attributes"]["_heatMap"] = model.add("accessors", sparse).into();

    let pack = loaded(model.glb());
    assert_near(&values(&pack, "Cd"), &[0.5, 0.2, 0.0, 0.0, 0.0, 1.0]);
    assert_near(&values(&pack, "Alpha"), &[1.0, 0.2]);
    assert_eq!(values(&pack, "uv"), [0.0, 0.75, 1.0, 0.0]);
    assert_eq!(values(&pack, "pscale"), [2.0, 3.0]);
    assert_eq!(values(&pack, "heatMap"), [0.0, 8.0]);
    assert_eq!(values(&pack, "label"), [7.0, 9.0]);
    assert!(pack.point_attribute("label").unwrap().is_integer());
    assert_warns(&pack, "textures are not kept");
}

#[test]
fn primitives_that_share_interleaved_positions_take_only_their_own() {
    let mut model = Model::new(0, &SQUARE).indexed(&[1]);
    model.json["bufferViews"][0]["byteStride"] = 24.into();
    model.json["accessors"][0]["count"] = 2.into();
    let attributes = json!({"POSITION": 0, "COLOR_0": model.floats("VEC3", &[0.5; 6])});
    let second =
        json!({"mode": 0, "attributes": attributes, "indices": model.bytes("SCALAR", &[0])});
    model.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(second);
    let pack = loaded(model.glb());
    assert_eq!(pack.positions(), [[0.0, 1.0, 0.0], [0.0; 3]]);
    assert_eq!(values(&pack, "Cd"), [1.0, 1.0, 1.0, 0.5, 0.5, 0.5]);
}

#[test]
fn every_instance_is_placed_and_mirrors_keep_their_front() {
    let mut model = Model::new(4, &SQUARE[..9]);
    model.set_floats("NORMAL", "VEC3", &[0.0, 0.0, 1.0].repeat(3));
    model.json["nodes"] = json!([
        {"translation": [0, 0, 5], "children": [1, 2]},
        {"mesh": 0, "name": "turned", "rotation": QUARTER_TURN_ABOUT_Z, "scale": [2, 1, 1]},
        {"mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -3, 0, 7, 0, 0, 1]},
        {"mesh": 0, "name": "outside the scene"},
    ]);
    let pack = loaded(model.glb());
    let turned = [0.0, 0.0, 5.0, 0.0, 2.0, 5.0, -1.0, 0.0, 5.0];
    let mirrored = [7.0, 0.0, 5.0, 8.0, 0.0, 5.0, 7.0, 1.0, 5.0];
    assert_near(&source_positions(&pack).concat(), &[turned, mirrored].concat());
    assert_eq!(triangles(&pack), [[0, 1, 2], [3, 5, 4]]);
    assert_near(&values(&pack, "N")[6..12], &[0.0, 0.0, 1.0, 0.0, 0.0, -1.0]);
    let names = pack.frame(0).unwrap().attribute(Class::Primitive, "name").unwrap();
    assert_eq!(names.string(names.to_i32(0..1)[0]), Some("turned"));
    let source = pack.summary().source;
    assert_eq!((source.points, source.bounds_max), (3, Some([1.0, 1.0, 0.0])));
}

#[test]
fn meshes_that_share_positions_outside_the_default_scene_keep_their_own_points_and_turns() {
    let mut model = Model::new(0, &[1.0, 0.0, 0.0, 2.0, 0.0, 0.0]).indexed(&[0]);
    model.set_floats("_ORIENT", "VEC4", &[0.0, 0.0, 0.0, 1.0].repeat(2));
    let first = model.json["meshes"][0].clone();
    model = model.indexed(&[1]);
    model.add("meshes", first);
    model.add("nodes", json!({"mesh": 1.0, "rotation": [0, 1, 0, 0]}));
    model.json["scenes"] = json!([{"nodes": []}]);
    let pack = loaded(model.glb());
    assert_near(&values(&pack, "P"), &[2.0, 0.0, 0.0, -1.0, 0.0, 0.0]);
    assert_near(&values(&pack, "orient"), &[0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 0.0]);
    assert_warns(&pack, "the default scene has no meshes");
}

#[test]
fn a_material_is_opaque_unless_it_says_otherwise() {
    let mut model = Model::new(0, &[0.0; 3]);
    let glossy = json!({"KHR_materials_pbrSpecularGlossiness": {"diffuseFactor": [1, 0, 0, 0.25]}});
    (model.json["materials"], model.primitive()["material"]) =
        (json!([{"extensions": glossy}]), json!(0));
    let pack = loaded(model.glb());
    assert!(values(&pack, "Cd") == [1.0, 0.0, 0.0] && pack.point_attribute("Alpha").is_none());
    model.json["materials"][0]["alphaMode"] = json!("BLEND");
    assert_eq!(values(&loaded(model.glb()), "Alpha"), [0.25]);
}

#[test]
fn gpu_instances_are_expanded_within_a_limit() {
    let mut model = Model::new(0, &SQUARE[..3]);
    let copies = json!({"attributes": {"TRANSLATION": model.floats("VEC3", &SQUARE)}});
    model.json["nodes"][0]["extensions"] = json!({"EXT_mesh_gpu_instancing": copies});
    assert_eq!(loaded(model.glb()).positions().as_flattened(), SQUARE);

    let mut model = Model::new(0, &[0.0; 30_000]);
    let copies = json!({"attributes": {"TRANSLATION": 0}});
    model.json["nodes"][0]["extensions"] = json!({"EXT_mesh_gpu_instancing": copies});
    assert_refused(try_load(model.glb()), &["fewer instances"]);
}

#[test]
fn joints_alone_place_a_skinned_mesh() {
    let mut model = Model::new(0, &SQUARE[..6]);
    model.primitive()["attributes"]["JOINTS_0"] =
        model.bytes("VEC4", &[1, 9, 0, 0, 0, 1, 0, 0]).into();
    model.set_floats("WEIGHTS_0", "VEC4", &[1.0, 0.0, 0.0, 0.0, 0.5, 0.5, 0.0, 0.0]);
    let lowered =
        |y| [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, y, 0.0, 1.0];
    let binds = model.floats("MAT4", &[lowered(0.0), lowered(-1.0)].concat());
    model.json["skins"] = json!([{"joints": [1, 2], "inverseBindMatrices": binds}]);
    model.json["nodes"] = json!([
        {"mesh": 0, "skin": 0, "translation": [100, 0, 0]},
        {"name": "hip", "children": [2]},
        {"translation": [0, 5, 0]},
    ]);
    let pack = loaded(model.glb());
    assert_eq!(pack.positions(), [[0.0, 4.0, 0.0], [1.0, 2.0, 0.0]]);
    let skin = pack.frame(0).unwrap().skin().unwrap();
    assert_eq!(skin.bone_names, ["hip", "node_2"]);
    assert_eq!((skin.bones, skin.weights), (&[1, -1, 0, 1][..], &[1.0, 0.0, 0.5, 0.5][..]));
    assert_eq!(skin.inverse_binds[1], lowered(-5.0));

    model.json["skins"][0]["joints"] = json!([1]);
    assert_refused(try_load(model.glb()), &["joint 1 is used, but there are 1"]);
}

#[test]
fn faults_are_named() {
    for (pointer, value, part) in [
        ("/accessors/0/count", json!(4_000_000_000_u32), "4000000000 elements"),
        ("/accessors/0/count", json!(2), "uses point 2"),
        ("/accessors/0/count", json!(-1), "line 1: bad glTF at column"),
        ("/accessors/0/type", json!("VEC2"), "do not suit `POSITION`"),
        ("/accessors/1/count", json!(2), "no multiple of 3"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), "past the end"),
        ("/nodes/0", json!({"mesh": 0, "children": [0]}), "cycle"),
        ("/nodes/0/mesh", json!(3), "mesh 3 is used"),
        ("/asset/version", json!("1.0"), "Export it as glTF 2.0"),
        ("/extensionsRequired", json!(["KHR_draco_mesh_compression"]), "compression turned off"),
        ("/extensionsRequired", json!(["EXT_meshopt_compression"]), "compression turned off"),
        (
            "/accessors/0",
            json!({"componentType": 5126, "type": "VEC3", "count": 4_000_000_000_u32}),
            "has no data",
        ),
    ] {
        let mut model = Model::new(4, &SQUARE).indexed(&[0, 1, 2]);
        model.json["extensionsRequired"] = json!([]);
        *model.json.pointer_mut(pointer).unwrap() = value;
        assert_refused(try_load(model.glb()), &[part]);
    }
}

#[test]
fn depth_does_not_overflow_the_stack() {
    let mut model = Model::new(0, &SQUARE[..3]);
    let chain = (1..=10_000).map(|child| json!({"children": [child], "translation": [1, 0, 0]}));
    model.json["nodes"] = chain.chain([json!({"mesh": 0})]).collect();
    assert_eq!(source_positions(&loaded(model.glb())), [[10_000.0, 0.0, 0.0]]);
    let nested = format!("{{\"extras\": {}", "[".repeat(10_000));
    assert_refused(try_load(nested), &["line 1", "ends before"]);
}

#[test]
fn every_truncation_is_refused() {
    let model = Model::new(4, &SQUARE).indexed(&[0, 1, 2]);
    for file in [model.glb(), model.embedded().into_bytes()] {
        for length in 0..file.len() {
            assert!(try_load(&file[..length]).is_err(), "cut at {length}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn scrambled_lines_become_strands(
        starts in Just(Vec::from_iter((0..30_u8).filter(|start| start % 6 != 5))).prop_shuffle(),
        flips: u32,
        positions in prop::collection::vec(-9.0..9.0_f32, 90),
    ) {
        let line = |&start: &u8| {
            let flip = (flips >> start & 1) as u8;
            [start + flip, start + 1 - flip]
        };
        let indices: Vec<u8> = starts.iter().flat_map(line).collect();
        let pack = loaded(Model::new(1, &positions).indexed(&indices).glb());
        let strands = (0..5).map(|strand| (Vec::from_iter(6 * strand..6 * strand + 6), false));
        prop_assert_eq!(curves(&pack), Vec::from_iter(strands));
        prop_assert_eq!(pack.positions().as_flattened(), positions);
    }
}
