//! Surfaces, exported and drawn.

use std::f64::consts::PI;

use glam::{DVec3, dvec3};
use usva_ingest::{ImportOptions, load};

use super::Folder;

/// The radius at which a lone point of radius 1 has half its density.
const HALF: f64 = 0.454_202;

/// Its volume and the middle of its vertices, in the file's own coordinates, and its first colour.
fn measure(folder: &Folder, name: &str) -> (f64, DVec3, Option<Vec<f32>>) {
    let pack = load(&folder.path(name), &ImportOptions::default()).unwrap();
    let at = |index: u32| DVec3::from(pack.positions()[index as usize].map(f64::from));
    let count = pack.point_count() as u32;
    let middle = (0..count).map(at).sum::<DVec3>() / f64::from(count);
    let frame = pack.frame(0).unwrap();
    let cones = frame.triangles().map(|corners| corners.map(|index| at(index) - middle));
    let volume = cones.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
    let color = pack.point_attribute("Cd").map(|colors| colors.to_f32(0..1).into_owned());
    (volume, pack.transform().to_source(middle.into()).into(), color)
}

#[test]
fn a_far_survey_point_becomes_a_ball_on_its_source_in_every_format() {
    let folder =
        Folder::with(&[("far.csv", "x,y,z,red,green,blue\n636001.5,849002.25,410,255,188,0\n")]);
    let (source, upright) =
        (dvec3(636_001.5, 849_002.25, 410.0), dvec3(636_001.5, 410.0, -849_002.25));
    for (name, expected) in [("a.ply", source), ("a.obj", source), ("a.glb", upright)] {
        let flags = "--up z --scale 0.5 --voxel 0.04 --radius 1";
        folder.usva(&format!("export far.csv --what surface -o {name} {flags}"), 0);
        let (volume, middle, color) = measure(&folder, name);
        assert!(
            (volume / (4.0 / 3.0 * PI * (2.0 * HALF).powi(3)) - 1.0).abs() < 0.01,
            "{name}: {volume}"
        );
        assert!(middle.distance(expected) < 0.01, "{name}: {middle}");
        let color = glam::Vec3::from_slice(&color.unwrap());
        assert!(color.abs_diff_eq(glam::vec3(1.0, 0.503, 0.0), 0.005), "{name}: {color}");
    }
}

#[test]
fn an_effect_s_surface_outgrows_the_first_budget_and_is_exported_and_counted() {
    let scene = |voxel: f32| {
        format!(
            r#"usva 1
            points p {{ emit burst=1 }}
            volume goo voxel={voxel} {{ splat p position="0, 2, 0" radius=1 }}
            surface goo iso="0.1 * 0.1 * 0.1"
            stage {{ camera position="0, 2, 5" target="0, 2, 0"; sky 1 }}"#
        )
    };
    let folder = Folder::with(&[("fine.kdl", &scene(0.022)), ("coarse.kdl", &scene(0.15))]);
    folder.usva("export fine.kdl --what surface -o goo.ply", 0);
    let (volume, middle, color) = measure(&folder, "goo.ply");
    assert!((volume / (4.0 / 3.0 * PI * 0.9_f64.powf(1.5)) - 1.0).abs() < 0.01, "{volume}");
    assert!(middle.distance(2.0 * DVec3::Y) < 0.005 && color.is_none());
    let pack = load(&folder.path("goo.ply"), &ImportOptions::default()).unwrap();
    assert!(pack.frame(0).unwrap().triangles().count() > 1 << 16);

    folder.usva("render coarse.kdl -o goo.png --size 8x8 --quality low --stats stats.json", 0);
    let stats: serde_json::Value = serde_json::from_str(&folder.text("stats.json")).unwrap();
    // Marching cubes gives a ball about three triangles for each square voxel.
    let expected = 3.0 * 4.0 * PI * 0.9 / 0.15_f64.powi(2);
    assert!((stats["triangles"].as_f64().unwrap() / expected - 1.0).abs() < 0.2, "{stats}");
    assert_eq!(stats["dropped"], 0);
}

#[test]
fn any_range_of_frames_gives_the_same_surfaces() {
    let drips = r#"usva 1
        points p { emit rate=60; update { gravity } }
        volume goo voxel=0.05 { splat p radius=0.3 }"#;
    let folder = Folder::with(&[("a.kdl", drips)]);
    folder.usva("export a.kdl --what surface --frames 2..3 -o all.ply", 0);
    folder.usva("export a.kdl --what surface --frames 3..3 -o part.ply", 0);
    let bytes = |name| std::fs::read(folder.path(name)).unwrap();
    assert!(bytes("all.0003.ply") == bytes("part.0003.ply"));
    assert!(measure(&folder, "all.0003.ply").0 > measure(&folder, "all.0002.ply").0);
}

#[test]
fn faults_in_a_surface_export_have_remedies() {
    let two = "usva 1\npoints p { emit burst=1 }\nvolume a voxel=1 { splat p }\nvolume b voxel=1 { splat p }";
    let folder = Folder::with(&[("two.kdl", two), ("bad.kdl", &format!("{two}\nsurface c iso=0"))]);
    for (line, status, expected) in [
        ("export two.kdl --what surface -o a.csv", 2, ".obj or .glb"),
        ("export two.kdl --what points -o a.glb", 2, ".csv or .ply"),
        ("export two.kdl --what points -o a.csv --iso 1", 2, "--iso"),
        ("export two.kdl --what surface -o a.ply", 1, "--name: a, b"),
        ("export two.kdl --what surface -o a.ply --voxel 1", 1, "bare files"),
        ("export two.kdl --what surface -o a.glb --name b --iso 9", 0, "lower --iso"),
        ("check bad.kdl", 1, "`volume` named"),
    ] {
        let said = folder.usva(line, status);
        assert!(said.contains(expected), "{line}: {said}");
    }
}
