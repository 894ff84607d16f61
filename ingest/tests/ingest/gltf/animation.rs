//! Characters from glTF, against the specification's skinning worked out here.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Mat4, Quat, Vec3};
use serde_json::json;
use usva_ingest::{Character, Fit, Pack, Up, load};

use super::Model;
use crate::support::*;

const CORNERS: [Vec3; 3] = [Vec3::ZERO, Vec3::new(1.0, 0.0, 1.0), Vec3::new(0.0, 0.5, 2.0)];
/// The hand's share of each corner. The hip has the rest.
const SHARES: [f32; 3] = [0.0, 0.4, 1.0];
const BINDS: [Vec3; 2] = [Vec3::new(0.0, 0.0, -1.0), Vec3::ZERO];

/// A triangle that is bound lying down, and saved with its hand bent. The hand holds another, and a
/// third stands still. Between the two joints, and above them, are nodes that are not joints.
fn puppet(shift: f64) -> Model {
    let mut model = Model::new(4, bytemuck::cast_slice(&CORNERS));
    model.primitive()["attributes"]["JOINTS_0"] =
        model.bytes("VEC4", &[0, 1, 0, 0].repeat(3)).into();
    model.set_floats("WEIGHTS_0", "VEC4", &SHARES.map(|it| [it, 1.0 - it, 0.0, 0.0]).concat());
    let binds =
        model.floats("MAT4", &BINDS.map(|it| Mat4::from_translation(it).to_cols_array()).concat());
    model.add("meshes", json!({"primitives": [{"attributes": {"POSITION": 0}}]}));
    model.json["skins"] = json!([{"joints": [4, 2], "inverseBindMatrices": binds}]);
    model.json["scenes"][0]["nodes"] = json!([0, 1, 6]);
    model.json["nodes"] = json!([
        {"mesh": 0, "skin": 0},
        {"children": [2], "matrix": [2, 0, 0, 0, 0, 0, -2, 0, 0, 2, 0, 0, shift, 0, 0, 1]},
        {"name": "hip", "children": [3], "rotation": Quat::from_rotation_y(0.3).to_array()},
        {"children": [4], "translation": [0, 0, 1]},
        {"name": "hand", "children": [5], "rotation": Quat::from_rotation_x(1.0).to_array()},
        {"mesh": 1, "translation": [3, 0, 0]},
        {"mesh": 1, "translation": [shift, 0, 9]},
    ]);
    let times = model.floats("SCALAR", &[1.0, 3.0]);
    // The second is negated, so that only the short way round gives a quarter turn.
    let turns = [Quat::IDENTITY, -Quat::from_rotation_z(FRAC_PI_2)].map(|it| it.to_array());
    let turns = model.floats("VEC4", &turns.concat());
    let sizes = model.floats("VEC3", &[1.0, 2.0, 1.0, 3.0, 3.0, 3.0]);
    // With these tangents, z is the cube of the seconds since the first key.
    let path =
        model.floats("VEC3", &[7.0, 0.0, 0.0, 12.0, 8.0, 7.0].map(|z| [0.0, 0.0, z]).concat());
    let channel =
        |sampler, node, path| json!({"sampler": sampler, "target": {"node": node, "path": path}});
    model.json["animations"] = json!([{"name": "still"}, {
        "samplers": [
            {"input": times, "output": turns},
            {"input": times, "output": sizes, "interpolation": "STEP"},
            {"input": times, "output": path, "interpolation": "CUBICSPLINE"},
        ],
        "channels": [channel(0, 4, "rotation"), channel(1, 2, "scale"), channel(2, 3, "translation")],
    }]);
    model
}

fn standing() -> Mat4 {
    Mat4::from_rotation_x(-FRAC_PI_2) * Mat4::from_scale(Vec3::splat(2.0))
}

/// The puppet's nine corners in the file's own world, without its shift.
fn expected(seconds: f32) -> Vec<Vec3> {
    let since = (seconds - 1.0).clamp(0.0, 2.0);
    let size = if since < 2.0 { Vec3::new(1.0, 2.0, 1.0) } else { Vec3::splat(3.0) };
    let hip = standing() * Mat4::from_rotation_y(0.3) * Mat4::from_scale(size);
    let hand = hip
        * Mat4::from_translation(Vec3::Z * since.powi(3))
        * Mat4::from_rotation_z(since * PI / 4.0);
    let skinned = CORNERS.into_iter().zip(SHARES).map(|(corner, share)| {
        hip.transform_point3(corner + BINDS[1])
            .lerp(hand.transform_point3(corner + BINDS[0]), share)
    });
    let held = CORNERS.map(|corner| hand.transform_point3(corner + 3.0 * Vec3::X));
    skinned.chain(held).chain(CORNERS.map(|corner| corner + 9.0 * Vec3::Z)).collect()
}

fn character(pack: &Pack) -> Character {
    Character::new(pack, &Fit::default()).unwrap()
}

#[test]
fn a_saved_pack_plays_as_the_specification_says_in_any_axes() {
    let mut fit = Fit::default();
    fit.height = Some(1.5);
    for (up, scale, shift) in [(None, None, 0.0), (Some(Up::Z), Some(0.5), 4e6)] {
        let folder = Folder::new();
        let pack = load(&folder.write("in", puppet(shift).glb()), &placed(up, scale)).unwrap();
        pack.save(&folder.path("out")).unwrap();
        let pack = Pack::open(&folder.path("out")).unwrap();
        let character = Character::new(&pack, &fit).unwrap();
        assert!(pack.warnings().is_empty(), "{:?}", pack.warnings());
        let fitted = |source: Vec3| {
            let model =
                pack.transform().to_usva((source.as_dvec3() + shift * glam::DVec3::X).into());
            character.fitting().transform_point3(model.map(|value| value as f32).into())
        };
        for (seconds, is_looping, moment) in [
            (0.2, false, 0.2),
            (1.5, false, 1.5),
            (2.6, false, 2.6),
            (9.0, false, 3.0),
            (-1.0, true, 2.0),
        ] {
            let found =
                character.skin(&character.skinning(&character.pose(1, seconds, is_looping)));
            assert_eq!(found.len(), 9);
            for (found, wanted) in found.into_iter().zip(expected(moment).into_iter().map(fitted)) {
                assert!(found.distance(wanted) < 1e-4, "at {seconds} s, {found} is not {wanted}");
            }
        }
        for (vertex, corner) in character.vertices().iter().zip(CORNERS) {
            assert!(vertex.position.distance(fitted(standing().transform_point3(corner))) < 1e-5);
        }
        let heights = || character.vertices().iter().map(|vertex| vertex.position.y);
        assert!(
            heights().fold(9.0, f32::min).abs() + (heights().fold(0.0, f32::max) - 1.5).abs()
                < 1e-5
        );
    }
}

#[test]
fn bones_parts_and_clips_are_named() {
    let (pack, mut fit) = (loaded(puppet(0.0).glb()), Fit::default());
    fit.parts = vec![("all".into(), vec!["hip".into()])];
    let character = Character::new(&pack, &fit).unwrap();
    let bones = character.bones().iter().map(|bone| (&*bone.name, bone.parent, &*bone.part));
    assert_eq!(
        Vec::from_iter(bones),
        [("hand", Some(1), "all"), ("hip", None, "all"), ("root", None, "root")]
    );
    assert_eq!(Vec::from_iter(character.clips()), [("still", 0.0), ("", 3.0)]);
    assert_eq!(["still", "1"].map(|name| character.find_clip(name).unwrap()), [0, 1]);
    assert_refused(character.find_clip("2"), &["no clip `2`", "`still`, 1"]);
    let report = pack.summary().to_string();
    assert!(
        report.contains("hand  below hip") && report.contains("1   (no name), 3.00 s"),
        "{report}"
    );

    fit.parts[0].1[0] = "tail".into();
    assert_refused(Character::new(&pack, &fit), &["input", "no bone `tail`", "`hand`, `hip`"]);
    fit.unfolding = Some("flat".into());
    assert_refused(Character::new(&pack, &fit), &["no attribute `flat`"]);
    assert_refused(Character::new(&loaded("x,y,z\n1,2,3"), &Fit::default()), &["needs faces"]);
}

#[test]
fn a_faulty_clip_costs_a_warning() {
    let mut model = puppet(0.0);
    let backwards = model.floats("SCALAR", &[3.0, 1.0]);
    for (pointer, value) in [
        ("samplers/0/input", json!(backwards)),
        ("samplers/0/output", json!(99)),
        ("samplers/1/interpolation", json!("CUBICSPLINE")),
        ("samplers/1/interpolation", json!("BOUNCY")),
        ("channels/0/sampler", json!(1)),
        ("channels/0/target/node", json!(99)),
    ] {
        let mut model = model.clone();
        *model.json.pointer_mut(&format!("/animations/1/{pointer}")).unwrap() = value;
        let pack = loaded(model.glb());
        assert_warns(&pack, "animation 1 are not kept");
        assert_eq!(character(&pack).pose(1, 2.0, true), character(&pack).pose(0, 0.0, false));
    }
}

#[test]
fn a_rig_that_contradicts_itself_is_refused() {
    let folder = Folder::new();
    loaded(puppet(0.0).glb()).save(&folder.path("out")).unwrap();
    let whole = std::fs::read(folder.path("out")).unwrap();
    let start = u64::from_le_bytes(whole[16..24].try_into().unwrap()) as usize;
    for (pointer, value) in [
        ("nodes/1/parent", json!(1)),
        ("bones/0/node", json!(99)),
        ("bones", json!([])),
        ("clips/1/seconds", json!(1e300)),
        ("clips/1/channels/0/node", json!(99)),
        ("clips/1/channels/0/times", json!([])),
        ("clips/1/channels/0/interpolation", json!("cubic")),
    ] {
        let mut table: serde_json::Value = serde_json::from_slice(&whole[start..]).unwrap();
        *table.pointer_mut(&format!("/rig/{pointer}")).unwrap() = value;
        let table = table.to_string().into_bytes();
        let mut bytes = [&whole[..start], &table].concat();
        bytes[12..16].copy_from_slice(&crc32fast::hash(&table).to_le_bytes());
        bytes[24..32].copy_from_slice(&(table.len() as u64).to_le_bytes());
        let checksum = crc32fast::hash(&bytes[..252]);
        bytes[252..256].copy_from_slice(&checksum.to_le_bytes());
        assert_refused(Pack::from_bytes(bytes), &["nodes and clips do not fit"]);
    }
}

#[test]
fn a_loose_triangle_soup_is_joined_and_gets_the_capsule_that_it_shows() {
    let (axis, radius) = (Vec3::new(0.6, 0.0, 0.8), 0.25);
    let place = |ring: usize, side: usize| {
        let (sin, cos) = (ring as f32 / 17.0 * PI).sin_cos();
        let around = Quat::from_axis_angle(axis, (side % 16) as f32 / 16.0 * TAU) * Vec3::Y;
        (cos.signum() + radius * cos) * axis + radius * sin.max(0.0) * around
    };
    let quad = |at: usize| {
        [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)].map(|(a, b)| place(at / 16 + a, at + b))
    };
    let corners: Vec<Vec3> = (0..17 * 16).flat_map(quad).collect();
    let character = character(&loaded(Model::new(4, bytemuck::cast_slice(&corners)).glb()));
    let &[capsule] = character.capsules() else { panic!("{:?}", character.capsules()) };
    let miss = |end: Vec3| end.distance(axis).min(end.distance(-axis));
    assert!(miss(capsule.start).max(miss(capsule.end)) < 0.02, "{capsule:?}");
    assert!((capsule.radius - radius).abs() < 0.01 && character.bones().len() == 1);

    let across = character.neighbours().as_flattened();
    let end = |edge: usize, turn: usize| corners[edge / 3 * 3 + (edge + turn) % 3];
    let joined = (0..across.len()).filter(|&edge| across[edge] != u32::MAX);
    // The triangles that have collapsed at the poles have no edges.
    assert_eq!(joined.clone().count(), corners.len() - 3 * 2 * 16);
    for (edge, other) in joined.map(|edge| (edge, across[edge] as usize)) {
        assert_eq!((across[other] as usize, end(edge, 1)), (edge, end(other, 2)));
    }
}
