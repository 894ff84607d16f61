//! Reading PLY.

use proptest::prelude::*;
use usva_ingest::{Class, ImportOptions, load};

use crate::support::*;

const FORMATS: [&str; 3] = ["ascii", "binary_little_endian", "binary_big_endian"];
const XYZ: &str = "property float x\nproperty float y\nproperty float z\n";

/// Each word of `rows` is a type's letter and a number: `f`loat, `d`ouble, `i`nt or `b`yte.
fn ply(format: &str, header: &str, rows: &[&str]) -> Vec<u8> {
    let mut file = format!("ply\nformat {format} 1.0\n{header}end_header\n").into_bytes();
    for row in rows {
        if format == "ascii" {
            file.extend(format!("{}\n", row.replace(['f', 'd', 'i', 'b'], "")).bytes());
            continue;
        }
        for (letter, number) in row.split(' ').map(|word| word.split_at(1)) {
            let number: f64 = number.parse().unwrap();
            let mut bytes = match letter {
                "f" => (number as f32).to_le_bytes().to_vec(),
                "d" => number.to_le_bytes().to_vec(),
                "i" => (number as i32).to_le_bytes().to_vec(),
                _ => vec![number as u8],
            };
            if format == "binary_big_endian" {
                bytes.reverse();
            }
            file.extend(bytes);
        }
    }
    file
}

fn mesh(format: &str) -> Vec<u8> {
    let header = format!(
        "element face 1\nproperty list uchar int vertex_indices\nproperty int part\n\
         element vertex 4\n{XYZ}property list uchar float near\nelement edge 1\nproperty int a\n"
    );
    let points = ["f0 f0 f0 b0", "f1 f0 f0 b2 f5 f6", "f1 f1 f0 b0", "f0 f1 f0 b1 f7"];
    ply(format, &header, &[&["b4 i0 i1 i2 i3 i9"], &points[..], &["i1"]].concat())
}

#[test]
fn all_three_formats_give_the_same_attributes() {
    let header = "element vertex 2\nproperty float x\nproperty uchar red\nproperty double y\n\
        property float z\nproperty uchar green\nproperty uchar blue\nproperty uchar alpha\n\
        property float radius\nproperty int label\n";
    for format in FORMATS {
        let rows = ["f0.1 b255 d2 f3 b0 b128 b51 f0.5 i-7", "f4 b0 d5 f6 b0 b0 b255 f2 i70000"];
        let pack = loaded(ply(format, header, &rows));
        assert_eq!(pack.positions(), [[0.1, 2.0, 3.0], [4.0, 5.0, 6.0]]);
        assert_eq!(pack.summary().attributes, ["P", "Cd", "Alpha", "pscale", "label"]);
        let colour = pack.point_attribute("Cd").unwrap();
        assert!(!colour.is_integer() && (colour.to_f32(0..1)[2] - 0.21586).abs() < 1e-5);
        assert_eq!(*pack.point_attribute("Alpha").unwrap().to_f32(0..2), [0.2, 1.0]);
        assert_eq!(*pack.point_attribute("label").unwrap().to_i32(0..2), [-7, 70_000]);
        assert!(pack.warnings().is_empty());
    }
}

#[test]
fn faces_become_triangles_and_lists_become_arrays() {
    for pack in FORMATS.map(|format| loaded(mesh(format))) {
        let frame = pack.frame(0).unwrap();
        assert_eq!(frame.triangles().collect::<Vec<_>>(), [[0, 1, 2], [0, 2, 3]]);
        assert_eq!(*frame.attribute(Class::Primitive, "part").unwrap().to_i32(0..2), [9, 9]);
        assert_eq!(contents(&pack, &["P"]), ["near [] [5.0, 6.0] [] [7.0]"]);
        assert_warns(&pack, "`edge` is not kept");
    }
}

#[test]
fn lines_may_end_in_carriage_returns_and_nan_may_be_spelt_as_on_windows() {
    let header = properties("float", "x y z heat");
    let text = format!(
        "ply\nformat ascii 1.0\nelement vertex 2\n{header}\nend_header\n1 2 3 -nan(ind)\n4 5 6 -1.#IND\n"
    );
    let pack = loaded(text.replace('\n', "\r"));
    assert!(
        pack.positions()[1] == [4.0, 5.0, 6.0]
            && values(&pack, "heat").iter().all(|it| it.is_nan())
    );
}

#[test]
fn every_truncation_is_refused() {
    for format in FORMATS {
        let file = mesh(format);
        // Text is still whole without its last line ending.
        for length in 0..file.len() - usize::from(format == "ascii") {
            assert!(try_load(&file[..length]).is_err(), "{format} cut at {length}");
        }
    }
}

#[test]
fn faults_are_named_with_their_place() {
    let points = |count: u64| format!("element vertex {count}\n{XYZ}");
    let lying = ply(FORMATS[1], &points(4_000_000_000), &["f1 f2 f3"]);
    assert_refused(try_load(lying), &["input: line 3", "4000000000", "12 remain"]);
    assert_refused(
        try_load(ply("ascii", &points(2), &["1 2 3", "1 2"])),
        &["line 9", "shorter", "`z`"],
    );
    assert_refused(try_load(ply("ascii", &points(1), &["1 2 3 4"])), &["line 8", "longer"]);
    assert_refused(try_load(ply("ascii", &points(1), &["1 2,5 3"])), &["`2,5`", "`y`"]);
    let faces = points(1) + "element face 1\nproperty list int int vertex_index\n";
    assert_refused(try_load(ply("ascii", &faces, &["1 2 3", "3 0 0 1"])), &["line 11", "vertex 1"]);
    let endless = ply(FORMATS[1], &faces, &["f1 f2 f3", "i2000000000 i0"]);
    assert_refused(try_load(endless), &["byte ", "ends after 0 of its 1 `face` rows"]);
}

#[test]
fn no_points_is_a_warning_and_no_bytes_an_error() {
    let pack = loaded(ply(FORMATS[1], &format!("element vertex 0\n{XYZ}"), &[]));
    assert_eq!((pack.positions().len(), pack.summary().source.bounds_min), (0, None));
    assert_warns(&pack, "no points");
    assert_refused(try_load(""), &["empty"]);
}

fn properties(kind: &str, names: &str) -> String {
    names.split(' ').map(|name| format!("property {kind} {name}\n")).collect()
}

#[track_caller]
fn assert_near(found: &[f64], wanted: &[f64]) {
    let is_near = found.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 2e-3);
    assert!(is_near && found.len() == wanted.len(), "{found:?} is not {wanted:?}");
}

#[test]
fn faces_and_edges_keep_their_own_attributes() {
    let header = format!(
        "element vertex 5\n{XYZ}element face 1\nproperty list uchar int vertex_indices\n\
         property list uchar float texcoord\nproperty int part\nelement edge 2\n{}{}",
        properties("int", "vertex1 vertex2"),
        properties("uchar", "red green blue"),
    );
    let points = ["f0 f0 f0", "f1 f0 f0", "f0 f1 f0", "f0 f2 f0", "f0 f3 f0"];
    let others = ["b3 i0 i1 i2 b6 f0 f0 f1 f0 f0 f1 i9", "i4 i3 b0 b0 b255", "i2 i3 b0 b0 b255"];
    for format in FORMATS {
        let pack = loaded(ply(format, &header, &[&points[..], &others].concat()));
        let frame = pack.frame(0).unwrap();
        assert_eq!(frame.curves().map(|curve| curve.points).collect::<Vec<_>>(), [[2, 3, 4]]);
        let of = |class, name, count| frame.attribute(class, name).unwrap().to_f64(0..count);
        assert_eq!(of(Class::Primitive, "part", 2), [9.0, 0.0]);
        assert_eq!(of(Class::Primitive, "Cd", 2), [1.0, 1.0, 1.0, 0.0, 0.0, 1.0]);
        assert_eq!(of(Class::Vertex, "uv", 4), [0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0, 0.0]);
        assert!(pack.warnings().is_empty());
    }
    let rows = [&points[..], &[others[0], others[1], "2 5 0 0 0"]].concat();
    assert_refused(try_load(ply("ascii", &header, &rows)), &["line 25", "`edge` uses vertex 5"]);
}

#[test]
fn strips_alternate_their_winding_and_can_be_scattered() {
    let header = format!(
        "element vertex 4\n{XYZ}element tristrips 1\nproperty list int int vertex_indices\n"
    );
    let file = ply("ascii", &header, &["0 0 0", "1 0 0", "0 1 0", "1 1 0", "7 0 1 2 3 -1 0 1"]);
    let triangles: Vec<_> = loaded(&file).frame(0).unwrap().triangles().collect();
    assert_eq!(triangles, [[0, 1, 2], [2, 1, 3]]);
    let mut options = ImportOptions::default();
    options.scatter = Some(50);
    assert_eq!(load(&Folder::new().write("in", file), &options).unwrap().point_count(), 50);
}

#[test]
fn splats_become_fog() {
    let names = "x y z f_dc_0 f_dc_1 f_dc_2 f_rest_0 f_rest_1 opacity scale_0 scale_1 scale_2 \
                 rot_0 rot_1 rot_2 rot_3";
    let header = format!("element vertex 1\n{}", properties("float", names));
    for format in FORMATS {
        let file =
            ply(format, &header, &["f1 f2 f3 f0 f9 f-9 f5 f6 f1.0986 f-1 f0 f1 f4 f0 f3 f0"]);
        let pack = load(&Folder::new().write("in", file), &placed(None, Some(2.0))).unwrap();
        assert_near(&values(&pack, "Cd"), &[0.214, 1.0, 0.0]);
        assert_near(&[values(&pack, "Alpha"), values(&pack, "density")].concat(), &[0.75; 2]);
        assert_near(&values(&pack, "scale"), &[0.736, 2.0, 5.437]);
        assert_near(&values(&pack, "orient"), &[0.0, 0.6, 0.0, 0.8]);
        assert_eq!(values(&pack, "f_rest"), [5.0, 6.0]);
        // The kernel holds as much as a Gaussian whose sigma is 2.
        let (radius, pi) = (values(&pack, "pscale")[0], std::f64::consts::PI);
        assert_near(&[64.0 * pi / 315.0 * radius.powi(3) / (8.0 * (2.0 * pi).powf(1.5))], &[1.0]);
    }
}

#[test]
fn compressed_splats_are_unpacked_within_their_chunk() {
    let ranges = "min_x min_y min_z max_x max_y max_z min_scale_x min_scale_y min_scale_z \
                  max_scale_x max_scale_y max_scale_z";
    let header = |chunks: usize| {
        let words = properties("uint", "packed_position packed_rotation packed_scale packed_color");
        format!(
            "element chunk {chunks}\n{}element vertex 257\n{words}",
            properties("float", ranges)
        )
    };
    let rotation = 2_u32 << 30 | 945 << 20 | 512 << 10 | 512;
    let splat = format!("{} {rotation} {} {}", 0xffe0_07ff_u32, 0x3ff << 11, 0xff00_8033_u32);
    let mut rows = vec!["0 0 0 1 1 1 0 0 0 1 1 1", "4 5 6 7 8 9 0 0 0 1 1 1"];
    rows.extend([&*splat; 257]);
    let pack = loaded(ply("ascii", &header(2), &rows));
    assert_eq!(pack.positions()[255..], [[1.0, 0.0, 1.0], [7.0, 5.0, 9.0]]);
    assert_near(&values(&pack, "Cd")[..3], &[1.0, 0.0, 0.216]);
    assert_near(&values(&pack, "Alpha")[..1], &[0.2]);
    assert_near(&values(&pack, "scale")[..3], &[1.0, std::f64::consts::E, 1.0]);
    assert_near(&values(&pack, "orient")[..4], &[0.0, 0.8, 0.0, 0.6]);
    assert_refused(try_load(ply("ascii", &header(1), &rows[1..])), &["line 16", "need 2 chunks"]);
}

/// The edges of five strands of four points, in any order.
fn scrambled_edges() -> impl Strategy<Value = Vec<u32>> {
    Just((0..20).filter(|start| start % 4 != 3).collect::<Vec<u32>>()).prop_shuffle()
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn scrambled_edges_become_strands(starts in scrambled_edges(), flips: u32, format in 0..3_usize) {
        let ends = properties("int", "vertex1 vertex2");
        let header = format!("element vertex 20\n{XYZ}element edge 15\n{ends}");
        let edge = |&start: &u32| {
            let flip = flips >> start & 1;
            format!("i{} i{}", start + flip, start + 1 - flip)
        };
        let rows: Vec<_> = (0..20).map(|x| format!("f{x} f0 f0")).chain(starts.iter().map(edge)).collect();
        let pack = loaded(ply(FORMATS[format], &header, &Vec::from_iter(rows.iter().map(|row| &**row))));
        let strands: Vec<_> = pack.frame(0).unwrap().curves().map(|curve| curve.points).collect();
        prop_assert_eq!(strands.len(), 5);
        prop_assert_eq!(strands.concat(), Vec::from_iter(0..20));
    }
}
