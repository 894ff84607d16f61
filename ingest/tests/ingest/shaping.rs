//! What happens to curves and meshes of any format.

use usva_ingest::{ImportOptions, Pack, Result, load};

use crate::support::*;

/// Classic text, with a `heat` that is ten times x and an `id` from 100.
fn shaped(
    points: &[[f32; 3]],
    primitives: &[&str],
    set: impl FnOnce(&mut ImportOptions),
) -> Result<Pack> {
    let mut file = format!(
        "PGEOMETRY V5 NPoints {} NPrims {} NPointGroups 0 NPrimGroups 0 NPointAttrib 2 NVertexAttrib 0 NPrimAttrib 1 NAttrib 0\n\
         PointAttrib heat 1 float 0 id 1 int 0\n",
        points.len(),
        primitives.len()
    );
    file.extend(
        (100..).zip(points).map(|(id, [x, y, z])| format!("{x} {y} {z} 1 ({} {id})\n", 10.0 * x)),
    );
    file += "PrimitiveAttrib part 1 int 0\n";
    file.extend(
        (0..).zip(primitives).map(|(part, primitive)| format!("Poly {primitive} [{part}]\n")),
    );
    let mut options = ImportOptions::default();
    set(&mut options);
    let pack = load(&Folder::new().write("input", file + "beginExtra endExtra"), &options)?;
    pack.verify().map(|()| pack)
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64]) {
    assert!(
        found.len() == expected.len()
            && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4),
        "{found:?}"
    );
}

const CORNER: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [3.0, 0.0, 0.0], [3.0, 1.0, 0.0], [9.0, 9.0, 9.0]];

#[test]
fn each_point_knows_its_curve_and_shared_points_are_copied() {
    let pack = shaped(&CORNER, &["3 : 0 1 2", "2 : 1 0"], |_| {}).unwrap();
    assert_eq!(
        (pack.point_count(), pack.summary().source.points, pack.summary().source.curves),
        (6, 4, 2)
    );
    assert_eq!(values(&pack, "curve"), [0.0, 0.0, 0.0, -1.0, 1.0, 1.0]);
    assert_eq!(values(&pack, "curve_u"), [0.0, 0.75, 1.0, 0.0, 0.0, 1.0]);
    assert_eq!(values(&pack, "curve_prev"), [-1.0, 0.0, 1.0, -1.0, -1.0, 4.0]);
    assert_eq!(values(&pack, "curve_next"), [1.0, 2.0, -1.0, -1.0, 5.0, -1.0]);
    assert_eq!(values(&pack, "id"), [100.0, 101.0, 102.0, 103.0, 104.0, 105.0]);
    assert_eq!(values(&pack, "heat")[4..], [30.0, 0.0]);
    let half = 0.5f64.sqrt();
    assert_near(
        &values(&pack, "curve_tangent")[..9],
        &[1.0, 0.0, 0.0, half, half, 0.0, 0.0, 1.0, 0.0],
    );
}

#[test]
fn resampling_spaces_points_evenly_in_metres_and_mixes_attributes() {
    let pack = shaped(&CORNER, &["3 : 0 1 2"], |options| {
        (options.resample, options.scale) = (Some(0.41), Some(0.5))
    })
    .unwrap();
    // The point that is on no curve stays, and comes first.
    assert_near(&values(&pack, "heat"), &[90.0, 0.0, 8.0, 16.0, 24.0, 30.0, 30.0]);
    assert_near(&values(&pack, "P")[15..], &[1.5, 0.1, 0.0, 1.5, 0.5, 0.0]);
    assert_refused(
        shaped(&CORNER, &["3 : 0 1 2"], |options| options.resample = Some(1e-9)),
        &["wider spacing"],
    );
    assert_warns(
        &shaped(&CORNER, &[], |options| options.resample = Some(1.0)).unwrap(),
        "no curves",
    );
}

#[test]
fn outlines_are_closed_curves() {
    let square = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
    let pack = shaped(&square, &["4 < 0 1 2 3"], |options| {
        (options.outlines, options.resample) = (true, Some(0.5))
    })
    .unwrap();
    assert!(
        pack.frame(0).unwrap().curves().all(|curve| curve.is_closed && curve.points.len() == 8)
    );
    assert_eq!((values(&pack, "curve_prev")[0], values(&pack, "curve_next")[7]), (7.0, 0.0));
    assert_eq!(values(&pack, "curve_u")[7], 0.875);
}

#[test]
fn scattering_follows_area_and_takes_the_attributes_of_each_spot() {
    let points = [[0.0, 0.0, 0.0], [0.0, 1.0, 0.0], [3.0, 0.0, 0.0], [-1.0, 0.0, 0.0]];
    let pack = shaped(&points, &["3 < 0 1 2", "3 < 0 3 1"], |options| options.scatter = Some(4000))
        .unwrap();
    assert_eq!((pack.point_count(), pack.summary().source.points), (4000, 4));
    let (heat, part) = (values(&pack, "heat"), values(&pack, "part"));
    assert_eq!(part.iter().sum::<f64>(), 1000.0);
    for (index, [x, y, _]) in pack.positions().iter().enumerate() {
        assert!(
            (f64::from(10.0 * x) - heat[index]).abs() < 1e-4 && (*x < 0.0) == (part[index] == 1.0)
        );
        assert!(*y >= 0.0 && *y <= 1.0 - x.abs() / if *x < 0.0 { 1.0 } else { 3.0 } + 1e-5);
    }
    let mean = |axis: usize| {
        pack.positions()[..3000].iter().map(|position| position[axis]).sum::<f32>() / 3000.0
    };
    assert!((mean(0) - 1.0).abs() < 0.005 && (mean(1) - 1.0 / 3.0).abs() < 0.005);
    assert_eq!(values(&pack, "N")[..3], [0.0, 0.0, 1.0]);
    assert_refused(
        shaped(&points, &["2 : 0 1"], |options| options.scatter = Some(5)),
        &["no faces"],
    );
}

#[test]
fn an_index_past_the_points_is_refused() {
    assert_refused(shaped(&CORNER, &["2 : 0 4"], |_| {}), &["uses point 4, but there are 4"]);
}

#[test]
fn usd_and_alembic_are_refused_with_advice() {
    for (file, name) in [
        (&b"#usda 1.0\n"[..], "USD"),
        (b"PXR-USDC\0", "USD"),
        (b"PK\x03\x04..a.usdc", "USD"),
        (b"Ogawa\xff", "Alembic"),
    ] {
        assert_refused(try_load(file), &[name, ".bgeo.sc", "PLY"]);
    }
}
