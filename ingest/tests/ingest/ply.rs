//! Reading PLY.

use usva_ingest::Class;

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
