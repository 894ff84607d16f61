//! Baked clips on copies of a mesh, against the same poses from the CPU.

use std::fmt::Write;
use std::path::Path;

use glam::{Mat4, Vec3};
use usva_ingest::Character;
use usva_tests::Image;

use super::{Easel, Files, area, points};
use crate::world::with_assets;

const PLACED: &str =
    r#"size=1.6 orient="quaternion(1.0, vec3f(1.0, 0.3, 0.0))" lit=#false color=1"#;
/// The place in the mesh's own space shows as colour.
const PAINT: &str = r#"vertex="vertex.Cd = vertex.P + 1.0;""#;

fn model(name: &str) -> Character {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../samples/assets").join(name);
    Character::new(&usva_ingest::load(&path, &Default::default()).unwrap(), &Default::default())
        .unwrap()
}

fn skinning(model: &Character, clip: &str, phase: f32) -> Vec<Mat4> {
    let clip = model.find_clip(clip).unwrap();
    model.skinning(&model.pose(clip, phase * model.clips().nth(clip).unwrap().1, true))
}

fn still(easel: &mut Easel, model: &Character, places: &[Vec3]) -> Image {
    let mut obj = String::new();
    places.iter().for_each(|it| writeln!(obj, "v {} {} {}", it.x, it.y, it.z).unwrap());
    model
        .triangles()
        .iter()
        .for_each(|[a, b, c]| writeln!(obj, "f {} {} {}", a + 1, b + 1, c + 1).unwrap());
    let files = [("posed.obj", obj.as_bytes())];
    easel.paint(
        &Files(points(&[Vec3::ZERO], &[]).0, &files)
            .effect(&format!("meshes p mesh=posed.obj {PLACED} {PAINT}")),
    )
}

fn played(easel: &mut Easel, settings: &str) -> Image {
    easel.paint(
        &with_assets(&format!("points p {{ emit burst=1 }}\nmeshes p {PLACED} {PAINT} {settings}"))
            .unwrap(),
    )
}

#[test]
fn two_clips_blend_as_vertices_and_as_bones_at_each_level_of_detail() {
    let mut easel = Easel::new();
    for (bake, lod, name) in
        [("vertices", 9, "bat.glb"), ("bones", 9, "bat.glb"), ("vertices", 1, "bat-far.glb")]
    {
        let bat = model(name);
        let [flap, glide] = [("flap", 0.5), ("glide", 0.25)]
            .map(|(clip, phase)| bat.skin(&skinning(&bat, clip, phase)));
        let blend: Vec<_> = flap.iter().zip(glide).map(|(a, b)| a.lerp(b, 0.3)).collect();
        let plays = "play flap phase=2.5; play glide phase=0.25 weight=0.3";
        let picture = played(
            &mut easel,
            &format!("mesh=bat.glb bake={bake} {{ {plays}; lod {lod} mesh=bat-far.glb }}"),
        );
        let error = picture.error(&still(&mut easel, &bat, &blend));
        assert!(
            error < 0.02 && picture.error(&still(&mut easel, &bat, &flap)) > 0.2,
            "{bake} {name}: {error}"
        );
    }
}

#[test]
fn a_layer_moves_its_bones_on_top_of_the_clip_below() {
    let (mut easel, beetle) = (Easel::new(), model("beetle.glb"));
    let (walk, buzz) = (skinning(&beetle, "walk", 0.25), skinning(&beetle, "buzz", 0.5));
    let layered = beetle.bones().iter().enumerate().map(|(bone, it)| match it.name.as_str() {
        "case.L" | "wing.L" => walk[0] * buzz[bone],
        _ => walk[bone],
    });
    let expected = still(&mut easel, &beetle, &beetle.skin(&layered.collect::<Vec<_>>()));
    let settings =
        r#"mesh=beetle.glb { play walk phase=0.25; play buzz phase=0.5 bones="case.L, wing.L" }"#;
    let picture = played(&mut easel, settings);
    assert!(
        picture.error(&expected) < 0.02
            && picture.error(&still(&mut easel, &beetle, &beetle.skin(&walk))) > 0.2
    );

    for (slip, words) in
        [(("wing.L", "wnig.L"), "Did you mean `wing.L`?"), (("walk", "run"), "walk")]
    {
        let text =
            format!("points p {{ emit burst=1 }}\nmeshes p {}", settings.replace(slip.0, slip.1));
        assert!(with_assets(&text).unwrap_err().to_string().contains(words));
    }
}

#[test]
fn a_thin_part_keeps_its_pixels() {
    let mut easel = Easel::new();
    let text = r#"meshes p mesh=sphere size=0.001 lit=#false color=1 reach=300 vertex="keep_visible(1.0, 8.0);""#;
    let covered =
        area(&easel.paint(&points(&[Vec3::ZERO], &[]).effect(text))).x / super::PIXEL.powi(2);
    assert!((44.0..54.0).contains(&covered), "{covered}");
}
