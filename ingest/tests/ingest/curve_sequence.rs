//! The points that are made for curves keep their identity from frame to frame.

use serde_json::{Value, json};
use usva_ingest::{ImportOptions, Pack, load};

use crate::support::*;

/// Points in the plane z = 0, and curves that are cubic Beziers if they have four of them.
fn geo(points: &[[i32; 2]], ids: Option<&[i32]>, curves: &[&[usize]]) -> String {
    let attribute = |name: &str, size: usize, storage: &str, tuples: Value| {
        let values = json!(["size", size, "storage", storage, "tuples", tuples]);
        json!([
            ["type", "numeric", "name", name],
            ["size", size, "storage", storage, "values", values]
        ])
    };
    let positions = points.iter().map(|[x, y]| json!([x, y, 0])).collect();
    let mut attributes = vec![attribute("P", 3, "fpreal32", positions)];
    attributes.extend(
        ids.map(|ids| attribute("id", 1, "int32", ids.iter().map(|id| json!([id])).collect())),
    );
    let (indices, mut next) = (curves.concat(), 0..);
    let primitive = |curve: &&[usize]| {
        let vertices: Vec<i32> = next.by_ref().take(curve.len()).collect();
        let basis = json!(["type", "Bezier", "order", 4, "knots", [0, 1]]);
        let kind = if curve.len() == 4 { "BezierCurve" } else { "Poly" };
        json!([["type", kind], ["vertex", vertices, "closed", false, "basis", basis]])
    };
    let primitives: Vec<Value> = curves.iter().map(primitive).collect();
    let (points, vertices, count) = (points.len(), indices.len(), curves.len());
    let topology = json!(["pointref", ["indices", indices]]);
    format!(
        r#"["fileversion", "20.5", "pointcount", {points}, "vertexcount", {vertices},
        "primitivecount", {count}, "topology", {topology},
        "attributes", ["pointattributes", {}], "primitives", {}]"#,
        json!(attributes),
        json!(primitives)
    )
}

fn halfway(frames: [String; 2], resample: Option<f64>) -> Pack {
    let (folder, mut options) = (Folder::new(), ImportOptions::default());
    (options.fps, options.resample) = (Some(1.0), resample);
    (1..).zip(frames).for_each(|(number, text)| drop(folder.write(&format!("{number}"), text)));
    let pack = load(&folder.path("$F"), &options).unwrap();
    pack.verify().unwrap();
    pack.at_time(0.5).unwrap()
}

fn axis(pack: &Pack, axis: usize) -> Vec<f32> {
    pack.positions().iter().map(|position| position[axis]).collect()
}

#[test]
fn a_growing_strand_blends_only_with_itself() {
    for has_ids in [true, false] {
        let first = geo(
            &[[0, 0], [1, 0], [0, 5], [1, 5]],
            has_ids.then_some(&[0, 1, 2, 3]),
            &[&[0, 1], &[2, 3]],
        );
        let points = [[0, 0], [1, 0], [2, 0], [0, 7], [1, 7]];
        let second = geo(&points, has_ids.then_some(&[0, 1, 4, 2, 3]), &[&[0, 1, 2], &[3, 4]]);
        let pack = halfway([first, second], Some(0.5));
        assert_eq!(axis(&pack, 0), [0.0, 0.5, 1.0, 0.0, 0.5, 1.0]);
        assert_eq!(axis(&pack, 1), [0.0, 0.0, 0.0, 6.0, 6.0, 6.0]);
        assert_eq!(pack.warnings().len(), usize::from(!has_ids), "{:?}", pack.warnings());
    }
}

#[test]
fn a_spline_outlives_the_one_before_it() {
    let upright = |x| [0, 1, 2, 3].map(|y| [x, y]);
    let both = [upright(0), upright(10)].concat();
    let first = geo(&both, Some(&[0, 1, 2, 3, 4, 5, 6, 7]), &[&[0, 1, 2, 3], &[4, 5, 6, 7]]);
    let second = geo(&upright(12), Some(&[4, 5, 6, 7]), &[&[0, 1, 2, 3]]);
    assert_eq!(axis(&halfway([first, second], None), 0), [[0.0; 9], [11.0; 9]].concat());
}

#[test]
fn a_copy_never_takes_the_id_of_a_point_born_later() {
    for has_ids in [true, false] {
        let fork: &[&[usize]] = &[&[0, 1], &[0, 2]];
        let first = geo(&[[0, 0], [1, 1], [-1, 1]], has_ids.then_some(&[0, 1, 2]), fork);
        let second =
            geo(&[[2, 0], [1, 1], [-1, 1], [50, 50]], has_ids.then_some(&[0, 1, 2, 3]), fork);
        let pack = halfway([first, second], None);
        assert_eq!(axis(&pack, 0), [1.0, 1.0, -1.0, 1.0]);
        assert_eq!(values(&pack, "id"), [0.0, 1.0, 2.0, 4.0]);
    }
}

#[test]
fn a_spline_leaves_its_ends_along_its_handles() {
    // In the second, the first handle lies on its end.
    for points in [[[0, 0], [0, 1], [1, 1], [1, 0]], [[1, 0], [1, 0], [1, 1], [1, 0]]] {
        let tangents = values(&loaded(geo(&points, None, &[&[0, 1, 2, 3]])), "curve_tangent");
        let ends = tangents[..3].iter().chain(&tangents[24..]);
        let expected = [0.0, 1.0, 0.0, 0.0, -1.0, 0.0];
        assert!(ends.zip(expected).all(|(a, b)| (a - b).abs() < 1e-4), "{tangents:?}");
    }
}
