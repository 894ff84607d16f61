//! Houdini's JSON geometry, as text and as binary.

mod writer;

use proptest::prelude::*;
use serde_json::{Value, json};
use usva_ingest::{Character, Class, ImportOptions, Pack, load};

use self::writer::*;
use crate::support::*;

/// Loads every encoding, and checks that they give the very same pack.
#[track_caller]
fn twins(document: &Value) -> Pack {
    let folder = Folder::new();
    let saved = encodings(document).map(|bytes| {
        loaded(bytes).save(&folder.path("pack")).unwrap();
        std::fs::read(folder.path("pack")).unwrap()
    });
    assert!(saved.iter().all(|pack| *pack == saved[0]), "the encodings differ");
    let contents = String::from_utf8_lossy(&saved[0]);
    assert!(!contents.contains("rembrandt") && !contents.contains("leiden"));
    let pack = Pack::from_bytes(saved[0].clone()).unwrap();
    pack.verify().unwrap();
    pack
}

#[track_caller]
fn assert_all_refused(document: &Value, parts: &[&str]) {
    for bytes in encodings(document) {
        assert_refused(try_load(bytes), parts);
    }
}

fn square() -> Value {
    json!([[0, 0, 0], [0, 1, 0], [1, 1, 0], [1, 0, 0]])
}

fn curve(kind: &str, points: Value, closed: bool, basis: Value) -> Value {
    let vertices: Vec<usize> = (0..points.as_array().unwrap().len()).collect();
    let body = json!(["vertex", vertices, "closed", closed, "basis", basis]);
    with_primitives(points, 1, json!([[["type", kind], body]]))
}

/// A square, with something of every kind on it.
fn rich() -> Value {
    let run = json!([[["type", "p_r"], ["s_v", 0, "n_p", 1, "r_v", [4, 1]]]]);
    let mut document = with_primitives(square(), 1, run);
    let indices = |indices: Value| json!(["size", 1, "storage", "int32", "arrays", [indices]]);
    let names =
        json!(["strings", ["a", "b\"\u{e4}\n", "a"], "indices", indices(json!([2, 1, -1, 0]))]);
    let dicts = json!(["dicts", [{"on": true, "range": [0, 2.5]}], "indices", indices(json!([0]))]);
    let lists =
        json!(["size", 2, "storage", "fpreal32", "values", [[], [1, 2.5], [], [3, 4, 5, 6]]]);
    let tags = json!(["size", 1, "strings", ["x", "y"], "indices", [[1, 0]]]);
    document["attributes"] = json!({
        "pointattributes": [
            position(square()),
            numeric("id", "int64", 1, json!(["arrays", [[1, 2, 3, 1i64 << 40]]])),
            numeric("half", "fpreal16", 2, json!(["arrays", [[0.1, 1, 2, 3], [4, 5, 6, 7]]])),
            attribute("string", "name", names),
            attribute("arraydata", "list", lists),
            attribute("blob", "secret", json!([])),
        ],
        "vertexattributes": [numeric("corner", "uint8", 1, json!(["tuples", [[0], [1], [2], [3]]]))],
        "primitiveattributes": [attribute("stringarray", "tags", tags)],
        "globalattributes": [attribute("dict", "clip", dicts)],
    });
    let group = |name: &str, selection: Value| json!([["name", name], ["selection", selection]]);
    document["pointgroups"] = json!([
        group("flags", json!(["defaults", [0], "unordered", ["i8", [1, 0, 0, 1]]])),
        group("runs", json!(["unordered", ["boolRLE", [1, false, 3, true]]])),
        group("picked", json!(["ordered", [2, 0]])),
    ]);
    document["vertexgroups"] = json!([group("seam", json!(["ordered", ["i32", [1]]]))]);
    document["primitivegroups"] = json!([group("all", json!(["ordered", [0]]))]);
    document["edgegroups"] = json!([[["name", "rim"], ["points", [0, 1]]]]);
    document
}

#[test]
fn attributes_and_groups_of_every_class_are_kept() {
    let pack = twins(&rich());
    let frame = pack.frame(0).unwrap();
    let strings = |class, name, count| -> Vec<Option<&str>> {
        let attribute = frame.attribute(class, name).unwrap();
        attribute.to_i32(0..count).iter().map(|&index| attribute.string(index)).collect()
    };
    assert_eq!(values(&pack, "id"), [1.0, 2.0, 3.0, 2f64.powi(40)]);
    assert_eq!(values(&pack, "half")[..4], [0.0999755859375, 4.0, 1.0, 5.0]);
    assert_eq!(pack.point_attribute("list").unwrap().to_f64(1..3), [1.0, 2.5]);
    assert_eq!(strings(Class::Point, "name", 4), [Some("a"), Some("b\"\u{e4}\n"), None, Some("a")]);
    assert_eq!(strings(Class::Primitive, "tags", 1), [Some("y"), Some("x")]);
    assert_eq!(strings(Class::Detail, "clip", 1), [Some(r#"{"on":true,"range":[0,2.5]}"#)]);

    let corners: Vec<f64> = frame.triangles().flatten().map(f64::from).collect();
    assert_eq!(frame.attribute(Class::Vertex, "corner").unwrap().to_f64(0..6), corners);
    let groups = |class| frame.groups(class).map(|each| format!("{each:?}")).collect::<String>();
    let on_points = r#"("flags", [1, 0, 0, 1])("runs", [0, 1, 1, 1])("picked", [1, 0, 1, 0])"#;
    assert_eq!(groups(Class::Point), on_points);
    assert_eq!(groups(Class::Primitive), r#"("all", [1, 1])"#);
    assert!(groups(Class::Vertex).contains("seam"));
    assert_warns(&pack, "`secret` (of type `blob`), the edge group `rim`");
}

#[test]
fn type_info_says_what_a_change_of_units_scales() {
    let typed = |name: &str, info: &str| {
        let mut attribute = numeric(name, "fpreal32", 3, json!(["tuples", [[1, 0, 0]]]));
        attribute[0][7] = json!({"type": {"type": "string", "value": info}});
        attribute
    };
    let all = [("P", "point"), ("wind", "vector"), ("side", "normal"), ("rest", "color")];
    let document = document(1, all.iter().map(|(name, info)| typed(name, info)).collect());
    let pack = load(&Folder::new().write("a", text(&document)), &placed(None, Some(2.0))).unwrap();
    assert_eq!(["wind", "side", "rest"].map(|name| values(&pack, name)[0]), [2.0, 1.0, 1.0]);
}

#[test]
fn faces_of_every_form_are_turned_counter_clockwise() {
    let run = json!(["type", "run", "runtype", "Poly", "varyingfields", ["vertex"], "uniformfields", {"closed": true}]);
    let forms = [
        json!([["type", "Polygon_run"], ["startvertex", 0, "nprimitives", 1, "nvertices", [4]]]),
        json!([["type", "Poly"], ["vertex", [0, 1, 2, 3], "closed", true]]),
        json!([run, [[[0, 1, 2, 3]]]]),
        json!([
            ["type", "PolySoup"],
            ["vertex", [0, 1, 2, 3], "polyinfo", [[3], [2], [0, 1, 2, 0, 2, 3]]]
        ]),
    ];
    for form in forms {
        let pack = twins(&with_primitives(square(), 1, json!([form])));
        let area = |triangle: [u32; 3]| {
            let [a, b, c] = triangle.map(|point| pack.positions()[point as usize]);
            ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2.0
        };
        assert_eq!(pack.frame(0).unwrap().triangles().map(area).collect::<Vec<_>>(), [0.5; 2]);
    }
}

#[test]
fn polylines_and_outlines_keep_their_direction() {
    let curves = |pack: &Pack| -> Vec<Vec<u32>> {
        pack.frame(0).unwrap().curves().map(|curve| curve.points.to_vec()).collect()
    };
    let run = json!([[["type", "c_r"], ["s_v", 0, "n_p", 2, "r_v", [2, 2]]]]);
    assert_eq!(curves(&twins(&with_primitives(square(), 2, run))), [[0, 1], [2, 3]]);
    let mut options = ImportOptions::default();
    options.outlines = true;
    let outlined = load(&Folder::new().write("a", text(&rich())), &options).unwrap();
    assert_eq!(curves(&outlined), [[0, 1, 2, 3]]);
}

#[test]
fn rational_weights_come_from_w_or_from_pw() {
    let (weight, basis) = (0.5f64.sqrt(), json!(["type", "Bezier", "order", 3, "knots", [0, 1]]));
    let old = json!([[1, 0, 0, 1], [1, 1, 0, weight], [0, 1, 0, 1]]);
    let mut new =
        curve("BezierCurve", json!([[1, 0, 0], [1, 1, 0], [0, 1, 0]]), false, basis.clone());
    let weights = numeric("Pw", "fpreal32", 1, json!(["arrays", [[1, weight, 1]]]));
    new["attributes"]["pointattributes"].as_array_mut().unwrap().push(weights);
    for document in [curve("BezierCurve", old, false, basis), new] {
        let arc = source_positions(&twins(&document));
        assert!(
            arc.len() > 3 && arc.iter().all(|p| (p[0].hypot(p[1]) - 1.0).abs() < 1e-6),
            "{arc:?}"
        );
    }
}

#[test]
fn closed_splines_come_back_to_their_start() {
    let nurbs = |knots: Value| ("NURBCurve", json!(["type", "NURBS", "order", 3, "knots", knots]));
    let cases = [
        (nurbs(json!([0, 0, 0, 1, 2, 3, 3, 3])), [0.0, 0.0, 0.0], 3),
        (nurbs(json!([0, 1, 2, 3, 4, 5, 6, 7, 8])), [0.0, 0.5, 0.0], 4),
        (("BezierCurve", json!(["type", "Bezier", "order", 3, "knots", [0, 1, 2]])), [0.0; 3], 2),
    ];
    for ((kind, basis), start, spans) in cases {
        let pack = twins(&curve(kind, square(), true, basis));
        let curve = pack.frame(0).unwrap().curves().next().unwrap();
        let path = source_positions(&pack);
        let last = path[path.len() - 1];
        assert_eq!((curve.is_closed, path.len(), path[0]), (true, 8 * spans, start));
        assert!((last[0] - start[0]).hypot(last[1] - start[1]) < 0.3, "{last:?}");
    }
}

#[test]
fn other_primitives_leave_their_points_and_advice() {
    let packed = json!(["type", "run", "runtype", "PackedGeometry", "varyingfields", ["vertex"]]);
    let primitives = json!([
        [packed, [[0], [1]]],
        [["type", "VDB"], ["vertex", 2]],
        [["type", "t_r"], ["s_v", 0, "n_p", 1]],
        [["type", "Part"], ["vertex", [3]]],
    ]);
    let mut document = with_primitives(square(), 5, primitives);
    let mass = numeric("mass", "int32", 1, json!(["arrays", [[1, 2, 3, 4, 5]]]));
    document["attributes"]["primitiveattributes"] = json!([mass]);
    let pack = twins(&document);
    assert_eq!((pack.point_count(), pack.warnings().len()), (4, 4));
    for part in
        ["`PackedGeometry` primitives are kept (2)", "Unpack", "Scatter", "`Tetrahedron`", "`mass`"]
    {
        assert_warns(&pack, part);
    }
}

#[test]
fn bone_capture_becomes_the_skin() {
    let data: Vec<[i32; 2]> = (0..20).map(|component| [component, 100 + component]).collect();
    let properties = json!([
        ["name", "pCaptPath", "value", [["hip", "knee"]]],
        ["name", "pCaptData", "value", data]
    ]);
    let skinned = |bones: Value| {
        let weights = json!([["arrays", [[1, 0.25]]], ["arrays", [[-1, 0.75]]]]);
        let bones_and_weights = json!({
            "objectsets": [["entries", 2, "properties", properties]],
            "entries": 2, "index": ["tuples", bones], "value": weights,
        });
        let capture = attribute("indexpair", "boneCapture", bones_and_weights);
        document(2, json!([position(json!([[0, 0, 0], [0, 0, 0]])), capture]))
    };
    let pack = twins(&skinned(json!([[1, -1], [0, 1]])));
    let skin = pack.frame(0).unwrap().skin().unwrap();
    assert_eq!(skin.bone_names, ["hip", "knee"]);
    assert_eq!((skin.bones, skin.weights), (&[1, -1, 0, 1][..], &[1.0, 0.0, 0.25, 0.75][..]));
    assert_eq!(skin.inverse_binds[1][12..15], [112.0, 113.0, 114.0]);
    assert_all_refused(&skinned(json!([[2, -1], [0, 1]])), &["`boneCapture`", "uses bone 2"]);

    // The knee hangs from the hip by way of a joint that captures nothing.
    let triangle = json!([[["type", "p_r"], ["s_v", 0, "n_p", 1, "r_v", [3, 1]]]]);
    let corners = json!([[0, 0, 0], [1, 0, 0], [0, 1, 0]]);
    let parents_with = |parents: Value| {
        let names = json!(["size", 1, "strings", ["knee", "twist", "hip"], "indices", [[0, 1, 2]]]);
        let parents = json!(["size", 1, "storage", "int32", "values", [parents]]);
        let weights = json!({
            "objectsets": [["entries", 2, "properties", properties]],
            "entries": 1, "index": ["arrays", [[0, 1, 1]]], "value": [["arrays", [[1, 1, 1]]]],
        });
        let mut document = with_primitives(corners.clone(), 1, triangle.clone());
        document["attributes"] = json!({
            "pointattributes": [position(corners.clone()), attribute("indexpair", "boneCapture", weights)],
            "globalattributes": [attribute("stringarray", "capt_names", names), attribute("arraydata", "capt_parents", parents)],
        });
        let character = Character::new(&twins(&document), &Default::default()).unwrap();
        character.bones().iter().map(|bone| bone.parent).collect::<Vec<_>>()
    };
    assert_eq!(parents_with(json!([1, 2, -1])), [None, Some(0)]);
    assert_eq!(parents_with(json!([1, 2, 0])), [None, Some(0)]);
    assert_eq!(parents_with(json!([1, 1, 99])), [None, None]);
}

#[test]
fn rare_tokens_and_words_are_read() {
    let marked = numeric("x", "fpreal32", 1, json!(["arrays", ["HERE"]]));
    let document = document(4, json!([position(square()), marked]));
    let read = |file: Vec<u8>, before: usize, after: usize, list: &[u8]| {
        let at = file.windows(4).position(|word| word == b"HERE").unwrap();
        format!(
            "{:?}",
            values(&loaded([&file[..at - before], list, &file[at + after..]].concat()), "x")
        )
    };
    assert_eq!(read(text(&document), 1, 5, b"[nan,-inf,-0,1e2,]"), "[NaN, -inf, -0.0, 100.0]");
    let in_binary = |list| read(binary(&document, false, false), 6, 4, list);
    assert_eq!(in_binary(b"\x40\x18\x04\x00\x3c\x00\xc0\0\0\0\x38"), "[1.0, -2.0, 0.0, 0.5]");
    let tagged = b"[\x21\xff\x2d\x07\x22\xff\xff\x18\x00\x3c\x13\xff\xff\xff\xff]";
    assert_eq!(in_binary(tagged), "[255.0, 65535.0, 1.0, -1.0]");
}

#[test]
fn lies_are_refused_by_name() {
    let huge = 4_000_000_000u64;
    assert_all_refused(&document(huge, json!([position(square())])), &["`P`", "claims 4000000000"]);
    let page = json!(["pagesize", huge, "constantpageflags", [[true]], "rawpagedata", [0, 0, 0]]);
    let constant = document(huge, json!([numeric("P", "fpreal32", 3, page)]));
    assert_all_refused(&constant, &["`P`", "plausibly"]);
    let run = |count: u64, size| {
        json!([[["type", "c_r"], ["s_v", 0, "n_p", count, "r_v", [size, count]]]])
    };
    assert_all_refused(&with_primitives(square(), huge, run(huge, 0)), &["`primitivecount`"]);
    assert_all_refused(&with_primitives(square(), 1, run(huge, 0)), &["claims only 1"]);
    assert_all_refused(&with_primitives(square(), 2, run(2, 3)), &["primitive 1", "6 vertices"]);
    assert_refused(
        try_load(b"\x7fNSJb[\x40\x1a\xf8\xff\xff\xff\xff\xff\xff\xff\xff]"),
        &["ends inside"],
    );
    assert_refused(try_load(b"\x7fNSJb[\x26\x05]"), &["byte 7", "string 5"]);
    assert_refused(try_load("[\"pointcount\",\n1x]"), &["line 2", "`1x`"]);
    assert_refused(try_load("[[1, 2, 3]]"), &["not Houdini geometry"]);
    for start in ["", "\x7fNSJb"] {
        assert_refused(try_load(start.to_owned() + &"[".repeat(10_000)), &["nested more than"]);
    }
}

#[test]
fn every_truncation_is_refused() {
    let (folder, options) = (Folder::new(), ImportOptions::default());
    for bytes in &encodings(&rich())[..2] {
        let path = folder.write("cut", bytes);
        let file = std::fs::File::options().write(true).open(&path).unwrap();
        for cut in (5..bytes.len() as u64).rev() {
            file.set_len(cut).unwrap();
            let result = load(&path, &options);
            assert_refused(result, &[&format!("byte {cut}"), "cut short"]);
        }
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn pages_round_trip(
        tuples in prop::collection::vec(prop::collection::vec(prop_oneof![4 => Just(7), 1 => -40_000..40_000i64], 4), 1..90),
        packing in prop::sample::select(vec![vec![4], vec![3, 1], vec![1, 2, 1], vec![1; 4]]),
        page_len in 1..6usize,
    ) {
        let origins = numeric("P", "fpreal32", 3, paged(&vec![vec![0; 3]; tuples.len()], &[3], 1024));
        let data = numeric("data", "int32", 4, paged(&tuples, &packing, page_len));
        let pack = twins(&document(tuples.len() as u64, json!([origins, data])));
        let expected: Vec<f64> = tuples.concat().iter().map(|&number| number as f64).collect();
        prop_assert_eq!(values(&pack, "data"), expected);
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn damage_gives_an_error_or_a_sound_pack(encoding in 0..4usize, at: prop::sample::Index, byte: u8) {
        let mut bytes = std::mem::take(&mut encodings(&rich())[encoding]);
        *at.get_mut(&mut bytes) = byte;
        prop_assert!(try_load(bytes).map_or(true, |pack| pack.verify().is_ok()));
    }
}
