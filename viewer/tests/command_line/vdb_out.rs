//! `usva export --what fog`, as OpenVDB reads it.

use std::collections::BTreeMap;

use glam::{DVec3, IVec3};
use serde_json::Value;

use crate::{DROPS, FALLING, Folder, openvdb};

/// The centre and the value of each active voxel.
pub fn voxels(grids: &[Value], name: &str) -> Vec<(DVec3, Vec<f32>)> {
    let grid = grids.iter().find(|grid| grid["name"] == name).expect(name);
    let active = openvdb::active(grid).into_iter();
    active.map(|(index, _, value)| (openvdb::position(grid, index).into(), value)).collect()
}

/// The sum of the density, and its centre.
pub fn mass(grids: &[Value]) -> (f64, DVec3) {
    let density = voxels(grids, "density");
    let sum: f64 = density.iter().map(|it| f64::from(it.1[0])).sum();
    (sum, density.iter().map(|it| it.0 * f64::from(it.1[0]) / sum).sum())
}

#[test]
fn a_survey_has_the_exact_kernel_sum_where_its_points_are_in_one_piece_or_in_tiles() {
    // On a map, so Z is up. The last point lies beyond the reach of one pool.
    let site = DVec3::new(5e5, 7e6, 40.0);
    let turn = |n: f64| DVec3::new(9.0 * (0.1 * n).cos(), 9.0 * (0.1 * n).sin(), 0.06 * n);
    let points = (0..150).map(|n| turn(n.into())).chain([DVec3::new(8000.0, 0.0, 0.0)]);
    let points: Vec<_> = points.map(|it| site + (64.0 * it).round() / 64.0).collect();
    let rows = points.iter().map(|DVec3 { x, y, z }| format!("{x},{y},{z},255,0,0,1,2,3\n"));
    let csv = "x,y,z,red,green,blue,vx,vy,vz\nnan,0,0,0,0,0,0,0,0\n".to_owned()
        + &String::from_iter(rows);
    let folder = Folder::with(&[("site.csv", &csv)]);
    let export = "export site.csv --what fog --voxel 0.25 --radius 0.625";
    assert!(folder.usva(&format!("{export} -o whole.vdb"), 0).contains("1 point(s) are left out"));
    folder.usva(&format!("{export} -o tiles.vdb --bricks 64"), 0);

    let mut expected = BTreeMap::<[i32; 3], f64>::new();
    for (point, n) in points.iter().flat_map(|point| (0..343).map(move |n| (point, n))) {
        let index = (4.0 * point).floor().as_ivec3() + IVec3::new(n % 7, n / 7 % 7, n / 49) - 3;
        let near =
            1.0 - (0.25 * (index.as_dvec3() + 0.5)).distance_squared(*point) / 0.625f64.powi(2);
        *expected.entry(index.into()).or_default() += near.max(0.0).powi(3);
    }
    let bricks = expected.iter().filter(|it| *it.1 > 0.0).map(|it| it.0.map(|it| it >> 3));
    assert!(std::collections::BTreeSet::from_iter(bricks).len() > 100);
    for grids in openvdb::dump(&["whole.vdb", "tiles.vdb"].map(|name| folder.path(name))) {
        assert!((mass(&grids).0 / expected.values().sum::<f64>() - 1.0).abs() < 1e-5);
        let [density, color, velocity] = ["density", "Cd", "vel"].map(|it| voxels(&grids, it));
        for (((centre, density), color), velocity) in density.iter().zip(color).zip(velocity) {
            let wanted = expected[&(4.0 * centre).floor().as_ivec3().to_array()];
            assert!(
                (f64::from(density[0]) - wanted).abs() < 1e-4,
                "{centre}: {density:?} {wanted}"
            );
            let found = color.1.iter().chain(&velocity.1).zip([1.0, 0.0, 0.0, 1.0, 2.0, 3.0]);
            assert!(
                wanted < 1e-3 || found.into_iter().all(|(a, b)| (a - b).abs() < 1e-3),
                "{centre}"
            );
        }
    }
}

const DRIFTING: &str = r#"usva 1
points drops { from "drops.csv" up="z" scale=0.5 }
volume balls voxel=0.05 threshold=0.5 { splat drops radius=0.2 velocity="0, 3, 0" }
volume smoke voxel=0.05 threshold=1e-6 {
    spawn { splat drops radius=0.2 }
    advect "1.2, 0, 0"
    set v="voxel.P.x, 0, -2"
}
"#;

#[test]
fn an_effect_lands_on_its_source_and_any_range_gives_the_same_files() {
    let plain = DRIFTING.split("volume smoke").next().unwrap();
    let folder = Folder::with(&[("a.kdl", DRIFTING), ("b.kdl", plain), ("drops.csv", DROPS)]);
    folder.usva("export a.kdl --what fog --name smoke --frames 2..3 -o all.vdb", 0);
    folder.usva("export a.kdl --what fog --name smoke --frames 3..3 -o part.vdb", 0);
    folder.usva("export b.kdl --what fog -o balls.vdb", 0);
    let bytes = |name| std::fs::read(folder.path(name)).unwrap();
    assert!(
        bytes("all.0003.vdb") == bytes("part.0003.vdb")
            && bytes("all.0002.vdb") != bytes("all.0003.vdb")
    );

    let files = openvdb::dump(&["balls.vdb", "all.0003.vdb"].map(|name| folder.path(name)));
    let ball = 64.0 / 315.0 * std::f64::consts::PI * 4f64.powi(3);
    for (grids, drift) in files.iter().zip([0.0, 1.2 * 3.0 / 24.0 / 0.5]) {
        let (sum, centre) = mass(grids);
        assert!((sum / (2.0 * ball) - 1.0).abs() < 2e-3, "{sum}");
        assert!(centre.distance(DVec3::new(2.5 + drift, 3.5, 4.5)) < 2e-3, "{centre}");
        assert_eq!(grids.len(), 2, "it has no colour");
        for ((centre, found), density) in voxels(grids, "vel").iter().zip(voxels(grids, "density"))
        {
            let wanted = if drift == 0.0 { [0.0, 0.0, 6.0] } else { [centre.x as f32, 4.0, 0.0] };
            let is_near = found.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 0.01);
            assert!(is_near || density.1[0] < 0.01, "{centre}: {found:?}");
        }
    }
}

#[test]
fn flags_that_do_not_suit_the_fog_are_refused() {
    let folder = Folder::with(&[("a.kdl", DRIFTING), ("b.kdl", FALLING), ("drops.csv", DROPS)]);
    for (line, status, part) in [
        ("a.kdl --what fog -o a.vdb", 1, "--name: balls, smoke"),
        ("b.kdl --what fog -o a.vdb --voxel 1", 1, "bare files"),
        ("b.kdl --what fog -o a.csv", 2, "end in .vdb"),
        ("b.kdl --what points -o a.vdb", 2, "end in .csv or .ply"),
        ("drops.csv --what fog -o a.vdb --name x", 1, "for an effect"),
    ] {
        assert!(folder.usva(&format!("export {line}"), status).contains(part), "{line}");
    }
    assert!(!folder.path("a.vdb").exists());
}
