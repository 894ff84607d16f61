//! Reading OBJ.

use proptest::prelude::*;
use usva_ingest::{Class, ImportOptions, Pack, load};

use crate::support::*;

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";

fn curves(pack: &Pack) -> Vec<(Vec<u32>, bool)> {
    pack.frame(0).unwrap().curves().map(|curve| (curve.points.to_vec(), curve.is_closed)).collect()
}

fn labels(pack: &Pack, name: &str) -> Vec<String> {
    let frame = pack.frame(0).unwrap();
    let attribute = frame.attribute(Class::Primitive, name).unwrap();
    let indices = attribute.to_i32(0..frame.count(Class::Primitive));
    indices.iter().map(|&index| attribute.string(index).unwrap_or("-").to_owned()).collect()
}

fn ends(pack: &Pack) -> [[f32; 3]; 2] {
    [pack.positions()[0], pack.positions()[pack.point_count() - 1]]
}

#[test]
fn faces_keep_their_corners_and_names() {
    let pack = loaded(format!(
        "mtllib a.mtl\n{SQUARE}vt 0.5 1\nvt 0 0.25\nvn 0 0 1\nf 1/1/1 2/2/1 3/1/1\n\
         o my box\ng top\nusemtl Material_#2 # red\ns off\nf -4//-1 -2//-1 -1//-1\nlod 3\n"
    ));
    let frame = pack.frame(0).unwrap();
    assert_eq!(frame.triangles().collect::<Vec<_>>(), [[0, 1, 2], [0, 2, 3]]);
    let uv = frame.attribute(Class::Vertex, "uv").unwrap();
    assert_eq!(*uv.to_f32(0..4), [0.5, 1.0, 0.0, 0.25, 0.5, 1.0, 0.0, 0.0]);
    assert_eq!(values(&pack, "N"), [0.0, 0.0, 1.0].repeat(4));
    assert_eq!(labels(&pack, "name"), ["-", "my box"]);
    assert_eq!(labels(&pack, "group"), ["-", "top"]);
    assert_eq!(labels(&pack, "material"), ["-", "Material_#2"]);
    assert_warns(&pack, "`lod`");
    assert_warns(&pack, "by name only");
}

#[test]
fn normals_reach_points_only_where_they_are_unambiguous() {
    let normals = "vn 0 0 1\nvn 0 1 0\n";
    let creased = loaded(format!("{SQUARE}{normals}f 1//1 2//1 3//1\nf 1//2 3//2 4//2\n"));
    assert!(creased.point_attribute("N").is_none());
    assert!(creased.frame(0).unwrap().attribute(Class::Vertex, "N").is_some());
    let cloud = loaded(format!("{normals}v 0 0 0\nv 1 0 0\np 1 2\n"));
    assert_eq!(values(&cloud, "N"), [0.0, 0.0, 1.0, 0.0, 1.0, 0.0]);
}

#[test]
fn a_mesh_can_be_scattered() {
    let mut options = ImportOptions::default();
    options.scatter = Some(10);
    let file = format!("{SQUARE}vn 0 0 1\nf 1//1 2//1 3//1 4//1\n");
    let pack = load(&Folder::new().write("in", file), &options).unwrap();
    assert_eq!(values(&pack, "N"), [0.0, 0.0, 1.0].repeat(10));
}

#[test]
fn colours_are_srgb_on_either_scale() {
    for file in ["v 0 0 0\nv 1 0 0 1 0.502 0\n", "v 0 0 0\nv 1 0 0 255 128 0\n"] {
        let colours = values(&loaded(file), "Cd");
        assert_eq!(colours[..4], [1.0; 4]);
        assert!((colours[4] - 0.216).abs() < 1e-3, "{colours:?}");
    }
}

#[test]
fn line_endings_and_continuations_change_nothing() {
    let plain = loaded(format!("{SQUARE}l 1 2 3 4 1\n"));
    assert_eq!(curves(&plain), [(vec![0, 1, 2, 3], true)]);
    for ending in ["\r\n", "\r"] {
        let file = format!("\u{feff}# a\n\n{SQUARE}  l\t1 2 \\\n3 4\\\n1").replace('\n', ending);
        assert_eq!(contents(&loaded(file), &[]), contents(&plain, &[]));
    }
}

#[test]
fn a_table_whose_first_title_is_a_keyword_stays_a_table() {
    assert_eq!(values(&loaded("g x y z\n7 1 2 3\n"), "g"), [7.0]);
}

#[test]
fn a_rational_spline_is_an_exact_circle() {
    let corner = 0.5_f64.sqrt();
    let pack = loaded(format!(
        "v 1 0 0\nv 1 1 0 {corner}\nv 0 1 0\nv -1 1 0 {corner}\nv -1 0 0\nv -1 -1 0 {corner}\n\
         v 0 -1 0\nv 1 -1 0 {corner}\ncstype rat bspline\ndeg 2\ncurv 0 4 1 2 3 4 5 6 7 8 1\n\
         parm u 0 0 0 1 1 2 2 3 3 4 4 4\nend\n"
    ));
    assert!(pack.point_count() > 8 && curves(&pack)[0].1);
    assert!(pack.positions().iter().all(|[x, y, _]| (x.hypot(*y) - 1.0).abs() < 1e-6));
    assert_eq!((pack.summary().source.points, pack.summary().source.curves), (8, 1));
}

#[test]
fn a_bezier_curve_is_drawn_between_its_parameters() {
    let curve = "cstype bezier\ndeg 1\ncurv 15 50 1 2 3 4\nparm u 10 20 40 60\nend\n";
    assert_eq!(ends(&loaded(format!("{SQUARE}{curve}"))), [[0.5, 0.0, 0.0], [0.5, 1.0, 0.0]]);
}

#[test]
fn blenders_knots_are_repaired() {
    let curve = "cstype bspline\ndeg 2\ncurv 0 1 -1 -2 -3 -4\nparm u 0 0 0 0.4 0.6 1 1 1\nend\n";
    let pack = loaded(format!("{SQUARE}{curve}"));
    assert_eq!(ends(&pack), [[0.0, 1.0, 0.0], [0.0; 3]]);
    assert_warns(&pack, "spaced evenly");
}

#[test]
fn faults_are_named_with_their_line() {
    for (statements, parts) in [
        ("f 1 2 4000000000\nf 1 2 3\n", ["line 5", "4000000000, but there are 4"]),
        ("f 1 2 -5\n", ["line 5", "`-5` is not an index"]),
        ("l 0 1\n", ["line 5", "`0` is not an index"]),
        ("f 1/1 2/1 3/1\n", ["line 5", "`vt` number 1"]),
        ("v 1,5 0 0\n", ["line 5", "decimal points"]),
        ("v 1 2", ["line 5", "needs 3"]),
        ("\0\0\0\0", ["line 5", "not text"]),
        ("cstype bspline\ndeg 3\ncurv 0 1 1 2 3 4\n", ["line 7", "no `end`"]),
        ("cstype bspline\ndeg 3\ncurv 0 1 1 2 3 4\nparm u 0 1\nend", ["line 7", "needs 8 knots"]),
        ("cstype bezier\ndeg 9999999999999\ncurv 0 1 1 2\nend", ["line 7", "degree"]),
    ] {
        assert_refused(try_load(format!("{SQUARE}{statements}")), &parts);
    }
}

/// OBJ declares no counts, so a cut between statements leaves a smaller, valid file.
#[test]
fn every_truncation_is_refused_or_reads_what_is_left() {
    let start =
        format!("{SQUARE}vt 0 1\nvn 0 0 1\nf 1/1/1 2/1/1 \\\n3/1/1\nl 1 2\ncstype bezier\ndeg 3\n");
    let file = format!("{start}curv 0 1 1 2 3 4\nparm u 0 1\nend");
    for length in 0..file.len() {
        if let Ok(pack) = try_load(&file[..length]) {
            assert!(length < start.len() + "curv".len(), "cut at {length}");
            assert!(pack.verify().is_ok() && pack.point_count() <= 4, "cut at {length}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn scrambled_lines_become_strands(
        starts in Just(Vec::from_iter((0..30_u32).filter(|start| start % 6 != 5))).prop_shuffle(),
        flips: u32,
        positions: [[i8; 3]; 30],
    ) {
        let points = positions.iter().map(|[x, y, z]| format!("v {x} {y} {z}\n"));
        let lines = starts.iter().map(|start| {
            let flip = flips >> start & 1;
            format!("l {} {}\n", start + 1 + flip, start + 2 - flip)
        });
        let pack = loaded(points.chain(lines).collect::<String>());
        let strands = (0..5).map(|strand| (Vec::from_iter(6 * strand..6 * strand + 6), false));
        prop_assert_eq!(curves(&pack), Vec::from_iter(strands));
        prop_assert_eq!(source_positions(&pack), positions.map(|each| each.map(f64::from)));
    }
}
