//! VDB files as input.

use glam::{DVec3, IVec3};
use serde_json::Value;
use usva_ingest::Transform;
use usva_ingest::vdb::{Fog, Packing};

use crate::vdb_out::{mass, voxels};
use crate::{Folder, openvdb};

/// Frames 1, 2 and 4 of a red ball with a radius of 0.5, which lies at x = its frame, far from the origin.
fn write_puffs(folder: &Folder) {
    for frame in [1, 2, 4] {
        let mut fog = Fog::new([0.0, 5000.0, 0.0], 0.125, &Transform::default());
        for index in (0..512).map(|n| IVec3::new(n / 64, n / 8 % 8, n % 8) - 4) {
            let density = 1.0 - (index.as_vec3() + 0.5).length() / 4.0;
            if density > 0.0 {
                fog.set(
                    (index + 8 * frame * IVec3::X).into(),
                    0.01 * density,
                    Some([0.9, 0.1, 0.1]),
                    None,
                );
            }
        }
        fog.write(&folder.path(&format!("puff.{frame:04}.vdb")), Packing::Zip).unwrap();
    }
}

#[test]
fn a_bare_sequence_is_described_framed_and_played() {
    let folder = Folder::with(&[("cut.vdb", " BDV\0\0\0\0")]);
    write_puffs(&folder);
    let info: Value = serde_json::from_str(&folder.usva("info puff.$F4.vdb --json", 0)).unwrap();
    assert_eq!((&info["frames"], &info["grids"][1]["name"]), (&3.into(), &"Cd".into()));
    assert_eq!(info["grids"][0]["bounds_min"], serde_json::json!([0.5, 4999.5, -0.5]));
    folder.usva("check puff.$F4.vdb", 0);
    assert!(folder.usva("render cut.vdb -o a.png", 1).contains("cut.vdb: byte 8"));

    let said = folder
        .usva("render puff.$F4.vdb -o a.exr --size 48x16 --quality low --frames 0..1 --fps 8", 0);
    assert!(!said.contains("warning"), "{said}");
    let [first, last] = ["a.0000.exr", "a.0001.exr"].map(|name| {
        let pixels = folder.exr(name).into_iter().enumerate();
        let (at, pixel) = pixels.max_by(|a, b| a.1[3].total_cmp(&b.1[3])).unwrap();
        assert!(pixel[3] > 0.8 && pixel[0] > 3.0 * pixel[2], "{pixel:?}");
        at % 48
    });
    assert!(first < 16 && last > 32, "{first} {last}");
}

#[test]
fn a_volume_takes_its_frame_unchanged_and_adds_it_up_if_it_persists() {
    let played = r#"usva 1
        volume a { from "puff.$F4.vdb" up="z" origin="0, 5000, 0" loop=#true time="time + 4.0 / 24.0" }"#;
    let summed = r#"usva 1
        simulation space="world"
        volume a { from "puff.0001.vdb" amount="60.0 * dt" color="" scale=2 origin="0, 5000, 0"; dissipate 0 }
        stage { effect position="0, 0, 3" }"#;
    let folder = Folder::with(&[("played.kdl", played), ("summed.kdl", summed)]);
    write_puffs(&folder);
    folder.usva("export played.kdl --what fog --frames 1..3 -o a.vdb", 0);
    folder.usva("export summed.kdl --what fog --time 0.05 -o sum.vdb", 0);
    let names = ["puff.0002.vdb", "puff.0004.vdb", "a.0001.vdb", "a.0003.vdb", "sum.vdb"];
    let files = openvdb::dump(&names.map(|name| folder.path(name)));
    for (given, found) in files.iter().zip(&files[2..4]) {
        let (given, colors, found) =
            (voxels(given, "density"), voxels(found, "Cd"), voxels(found, "density"));
        assert_eq!(given.len(), found.len());
        for (centre, density) in given {
            let same =
                found.iter().find(|it| it.0.distance(centre) < 1e-4).expect("a voxel is missing");
            assert!((same.1[0] - density[0]).abs() < 1e-7, "{centre}");
        }
        assert!(
            colors.iter().all(|it| (it.1[0] - 0.9).abs() < 1e-3 && (it.1[2] - 0.1).abs() < 1e-3)
        );
    }
    let (once, (sum, centre)) = (mass(&files[0]).0, mass(&files[4]));
    assert!((sum / once - 3.0).abs() < 0.05 && files[4].len() == 1, "{sum} {once}");
    assert!(centre.distance(DVec3::new(1.0, 5000.0, 1.5)) < 1e-3, "{centre}");
}

#[test]
fn points_sample_the_level_sets_tiles_and_staggered_velocities_of_openvdb() {
    let effect = r#"usva 1
        points probes {
            from "probes.csv"
            attribute ball 0.0; attribute tile 0.0; attribute flow "0, 0, 0"
            update { set ball="volume.ball(p.P)" tile="volume.tiles(p.P + vec3f(2500.0, 500.0, -500.0))" flow="volume.wind.velocity(p.P + vec3f(8.0, 6.0, 12.0))" }
        }
        volume ball { from "full.vdb" density="ball" }
        volume tiles voxel=32 { from "full.vdb" }
        volume wind voxel=1 { from "full.vdb" velocity="vel" }"#;
    let folder =
        Folder::with(&[("a.kdl", effect), ("probes.csv", "x,y,z\n0,0,0\n2,0,0\n0,2.5,0\n")]);
    openvdb::run("write", &[folder.path("")]);
    folder.usva("export a.kdl --what points --time 0.05 -o out.csv", 0);
    let pack = usva_ingest::load(&folder.path("out.csv"), &Default::default()).unwrap();
    // The velocity is (0.1 i, -j, 0.5) at the index i, j. The first probe lies at (1.5, -4, 2), and
    // staggering adds a half along each component's own axis.
    let expected =
        [("ball", vec![1.0, 0.5, 0.0]), ("tile", vec![2.0; 3]), ("flow", vec![0.2, 3.5, 0.5])];
    for (name, wanted) in expected {
        let found = pack.point_attribute(name).expect(name).to_f64(0..3);
        assert!(found.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 0.01), "{name}: {found:?}");
    }

    for (line, part) in [
        ("from \"full.vdb\" density=\"vel\"", "needs a grid of floats"),
        ("from \"full.vdb\" velocity=\"wind\"", "Choose from `ball`"),
        ("from \"full.vdb\"", "larger `voxel`"),
        ("from \"odd.vdb\"", "not affine"),
        ("from \"ball.vdb\"; from \"ball.vdb\"", "two `from` lines"),
        ("from \"ball.vdb\" time=\"voxel.P.x\"", "no voxel here"),
    ] {
        std::fs::write(folder.path("b.kdl"), format!("usva 1\nvolume a {{ {line} }}")).unwrap();
        assert!(folder.usva("check b.kdl", 1).contains(part), "{line}");
    }
}
