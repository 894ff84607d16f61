//! Points on characters: bound, scattered and grown.

use std::fmt::Write;
use std::sync::LazyLock;

use glam::{Mat4, Quat, Vec3};
use usva_ingest::{Anchor, Anchors, BindBy, Binding, Bound, Character, Fit, Growth, Pack};

use crate::support::*;

fn figure_file() -> Vec<u8> {
    std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../samples/assets/figure.glb")).unwrap()
}

fn fitted(height: Option<f32>) -> Character {
    let mut fit = Fit::default();
    (fit.height, fit.parts) = (height, vec![("left arm".into(), vec!["upper_arm.L".into()])]);
    Character::new(&loaded(figure_file()), &fit).unwrap()
}

static FIGURE: LazyLock<Character> = LazyLock::new(|| fitted(None));
static TALL: LazyLock<Character> = LazyLock::new(|| fitted(Some(3.6)));

fn places(pack: &Pack) -> Vec<Vec3> {
    pack.positions().iter().map(|&position| position.into()).collect()
}

fn pack_of(places: impl IntoIterator<Item = Vec3>) -> Pack {
    let line = |Vec3 { x, y, z }| format!("{x},{y},{z}\n");
    loaded("x,y,z\n".to_owned() + &places.into_iter().map(line).collect::<String>())
}

fn binding(change: impl FnOnce(&mut Binding)) -> Binding {
    let mut binding = Binding::default();
    change(&mut binding);
    binding
}

/// Where the points are under `skinning`. An empty one is the rest pose.
fn posed(character: &Character, bound: &Bound, skinning: &[Mat4]) -> Vec<Vec3> {
    let on_triangle = |anchor: &Anchor| {
        let [b, c] = anchor.barycentric.to_array();
        let corners = character.triangles()[anchor.triangle as usize];
        let corners = corners.map(|at| character.vertices()[at as usize]);
        let moved =
            corners.map(|it| it.blend(skinning).transform_point3(it.position + anchor.offset));
        (1.0 - b - c) * moved[0] + b * moved[1] + c * moved[2]
    };
    match &bound.anchors {
        Anchors::OnTriangles(anchors) => anchors.iter().map(on_triangle).collect(),
        Anchors::Weighted(points) => {
            points.iter().map(|it| it.blend(skinning).transform_point3(it.position)).collect()
        }
    }
}

fn worst_gap(one: &[Vec3], other: &[Vec3]) -> f32 {
    assert_eq!(one.len(), other.len());
    one.iter().zip(other).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
}

fn distance_to(points: &[Vec3], place: Vec3) -> f32 {
    points.iter().map(|it| it.distance_squared(place)).fold(f32::MAX, f32::min).sqrt()
}

/// Points 5 mm over the skin.
fn fur(character: &Character) -> Vec<Vec3> {
    let pack = character.scatter(300, None).unwrap().pack;
    let normals = pack.point_attribute("N").unwrap().to_f32(0..300).into_owned();
    let lifted = places(&pack).into_iter().zip(normals.chunks(3));
    lifted.map(|(place, normal)| place + 0.005 * Vec3::from_slice(normal)).collect()
}

#[test]
fn points_bind_at_rest_in_a_pose_and_by_their_rest_attribute() {
    let (plain, tall) = (FIGURE.clone(), TALL.clone());
    let points = fur(&plain);
    let bound = tall.bind(&pack_of(points.clone()), &Binding::default()).unwrap();
    let fitted: Vec<_> = points.iter().map(|&it| tall.fitting().transform_point3(it)).collect();
    assert!(worst_gap(&posed(&tall, &bound, &[]), &fitted) < 1e-5);
    assert!(
        bound.report.contains("300 points") && bound.report.contains("is 10.0 mm"),
        "{bound:?}"
    );
    assert_eq!(bound.warning, None);
    let snapped = tall.bind(&bound.pack, &binding(|it| it.snap = true)).unwrap();
    assert!((0.009..0.0102).contains(&worst_gap(&posed(&tall, &snapped, &[]), &fitted)));

    let walk = plain.find_clip("walk").unwrap();
    let skinning = plain.skinning(&plain.pose(walk, 0.3, false));
    let striding = posed(&plain, &plain.bind(&bound.pack, &Binding::default()).unwrap(), &skinning);
    assert!(worst_gap(&striding, &points) > 0.1);
    let at_pose = binding(|it| it.pose = Some((walk, 0.3)));
    let bound = plain.bind(&pack_of(striding.clone()), &at_pose).unwrap();
    assert!(worst_gap(&posed(&plain, &bound, &skinning), &striding) < 1e-5);
    let at_rest = posed(&plain, &bound, &[]);
    assert!(at_rest.iter().zip(&points).filter(|(a, b)| a.distance(**b) < 1e-3).count() > 285);

    let mut text = "x,y,z,rest.x,rest.y,rest.z\n".to_owned();
    for (now, rest) in striding.iter().zip(&points) {
        writeln!(text, "{},{},{},{},{},{}", now.x, now.y, now.z, rest.x, rest.y, rest.z).unwrap();
    }
    let bound = plain.bind(&loaded(text), &Binding::default()).unwrap();
    assert!(worst_gap(&posed(&plain, &bound, &[]), &points) < 1e-5, "{}", bound.report);

    let by = |by| plain.bind(&pack_of(points.clone()), &binding(|it| it.by = Some(by)));
    assert_refused(by(BindBy::Rest), &["no vector attribute `rest`"]);
    assert_refused(by(BindBy::Weights), &["no skin weights"]);
    let lost = plain.bind(&pack_of([points[0], Vec3::NAN]), &Binding::default()).unwrap();
    assert!(posed(&plain, &lost, &skinning).iter().all(|place| place.is_finite()));
    assert!(lost.warning.unwrap().contains("not finite"));
}

#[test]
fn weights_find_their_bones_by_the_last_part_of_a_name() {
    let (character, mut file) = (FIGURE.clone(), figure_file());
    for (old, new) in [("\"forearm.L\"", "\"FOREARM_L\""), ("\"shoulder.R\"", "\"r:a/wing.R\"")] {
        let at = file.windows(old.len()).position(|bytes| bytes == old.as_bytes()).unwrap();
        file[at..at + old.len()].copy_from_slice(new.as_bytes());
    }
    let bound = character.bind(&loaded(file), &Binding::default()).unwrap();
    assert!(bound.report.contains("by their weights"), "{}", bound.report);
    assert!(
        bound.warning.as_ref().unwrap().ends_with("lacks: `r:a/wing.R`"),
        "{:?}",
        bound.warning
    );

    let skinning =
        character.skinning(&character.pose(character.find_clip("walk").unwrap(), 0.3, true));
    let expected = character.skin(&skinning);
    let points = places(&bound.pack).into_iter().zip(posed(&character, &bound, &skinning));
    let left = points.filter(|(rest, _)| rest.x > 0.1).step_by(40);
    assert!(left.map(|(_, place)| distance_to(&expected, place)).fold(0.0, f32::max) < 1e-5);
}

#[test]
fn a_misfit_is_named_with_its_cure() {
    let character = TALL.clone();
    let points = fur(&FIGURE);
    let bind = |change: &dyn Fn(Vec3) -> Vec3, binding: &Binding| {
        character.bind(&pack_of(points.iter().map(|&it| change(it))), binding).unwrap()
    };
    let z_up = |it: Vec3| Vec3::new(it.x, -it.z, it.y);
    let cases: [(&dyn Fn(Vec3) -> Vec3, &str); 6] = [
        (&|it| it * 100.0, "100 times too large (give them `scale=0.01`)"),
        (&|it| it * 0.0254, "39.37 times too small (give them `scale=39.37`)"),
        (&z_up, "be Z up (give them `up=\"z\"`)"),
        (&|it| z_up(it) * 1e3, "`scale=0.001`) and Z up"),
        (&|it| Quat::from_rotation_y(-1.571) * it, "turn them 90 degrees"),
        (&|it| it + 5.0, "`stretch=#true`"),
    ];
    for (change, cure) in cases {
        let warning = bind(change, &Binding::default()).warning.unwrap_or_default();
        assert!(warning.contains(cure), "{cure} is not in: {warning}");
    }
    let stretched =
        bind(&|it| it * Vec3::new(30.0, 7.0, 2.0) + 5.0, &binding(|it| it.stretch = true));
    let home = posed(&character, &bind(&|it| it, &Binding::default()), &[]);
    assert!(
        worst_gap(&posed(&character, &stretched, &[]), &home) < 0.18 && stretched.warning.is_none()
    );
}

#[test]
fn a_stored_binding_serves_only_where_it_leads_to_the_points() {
    let (plain, tall, folder) = (FIGURE.clone(), TALL.clone(), Folder::new());
    let points = pack_of(fur(&plain));
    plain.store_binding(&points).unwrap().save(&folder.path("fur.usva")).unwrap();
    let stored = Pack::open(&folder.path("fur.usva")).unwrap();
    let [reused, found] = [&stored, &points].map(|it| tall.bind(it, &Binding::default()).unwrap());
    assert!(
        reused.report.contains("as the pack stores it") && found.report.contains("by position")
    );
    let skinning = tall.skinning(&tall.pose(tall.find_clip("walk").unwrap(), 0.3, true));
    assert!(worst_gap(&posed(&tall, &reused, &skinning), &posed(&tall, &found, &skinning)) < 1e-4);
    assert!(cube().bind(&stored, &Binding::default()).unwrap().report.contains("by position"));
}

/// Of 1 by 2 by 1 m, with twelve triangles.
fn cube() -> Character {
    let corner = |at: u32| format!("v {} {} {}\n", at & 1, at & 2, at >> 2);
    let faces = "f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n";
    Character::new(&loaded((0..8).map(corner).collect::<String>() + faces), &Fit::default())
        .unwrap()
}

#[test]
fn scattered_points_are_even_from_the_first_and_keep_to_their_part() {
    let cube = cube();
    let bound = cube.scatter(8000, None).unwrap();
    let points = places(&bound.pack);
    assert!(worst_gap(&points, &posed(&cube, &bound, &[])) < 1e-6);
    for count in [1000, 8000] {
        // A quarter of a square metre of the front, out of ten. Random points would stray by 20% and 7%.
        for patch in 0..8 {
            let low = Vec3::new((patch % 2) as f32 * 0.5, (patch / 2) as f32 * 0.5, 0.9999);
            let inside = points[..count]
                .iter()
                .filter(|it| it.cmpge(low).all() && it.cmplt(low + 0.5).all());
            let (found, expected) = (inside.count() as f32, count as f32 / 40.0);
            assert!((found - expected).abs() <= 0.6 * expected.sqrt(), "{found} for {expected}");
        }
    }

    let character = FIGURE.clone();
    let part = |name| places(&character.scatter(200, Some(name)).unwrap().pack);
    assert_eq!(part("left arm"), part("upper_arm.L"));
    let (arm, hand) = (part("left arm"), part("hand.L"));
    assert!(arm.iter().all(|it| it.x > 0.1) && hand.iter().all(|it| distance_to(&arm, *it) < 0.06));
    assert_refused(character.scatter(9, Some("tail")), &["`tail`", "`left arm`", "`hips`"]);
}

#[test]
fn grown_curves_cover_the_skin_and_run_along_the_limbs() {
    let mut growth = Growth::default();
    (growth.length, growth.step) = (Some(0.4), Some(0.02));
    for (character, spacing) in [(cube(), 0.2), (FIGURE.clone(), 0.05)] {
        growth.spacing = Some(spacing);
        let bound = character.grow(&growth).unwrap();
        let points = places(&bound.pack);
        assert!(worst_gap(&points, &posed(&character, &bound, &[])) < 1e-6);
        let probes = places(&character.scatter(300, None).unwrap().pack).into_iter();
        assert!(probes.map(|probe| distance_to(&points, probe)).fold(0.0, f32::max) < spacing);
        let along = values(&bound.pack, "curve_u");
        for curve in bound.pack.frame(0).unwrap().curves() {
            let line: Vec<_> = curve.points.iter().map(|&at| points[at as usize]).collect();
            let steps = line.windows(2).map(|pair| pair[0].distance(pair[1]));
            let (longest, length) = (steps.clone().fold(0.0, f32::max), steps.sum::<f32>());
            assert!(longest < 0.031 && length < 0.405, "{length} m, in steps of up to {longest}");
            assert!(line[0].y <= line[line.len() - 1].y && along[curve.points[0] as usize] == 0.0);
        }
    }

    let (character, slope) = (FIGURE.clone(), |bound: Bound| {
        let tangents = values(&bound.pack, "curve_tangent");
        tangents.chunks(3).map(|it| it[1].abs()).sum::<f64>() * 3.0 / tangents.len() as f64
    });
    (growth.spacing, growth.part) = (Some(0.03), Some("thigh.L".into()));
    assert!(slope(character.grow(&growth).unwrap()) > 0.8);
    (growth.twist, growth.depth) = (90.0, 0.01);
    let rings = character.grow(&growth).unwrap();
    let sunk = character.bind(&rings.pack, &Binding::default()).unwrap().report;
    assert!(sunk.contains("the largest 10.0 mm") && slope(rings) < 0.3, "{sunk}");
    growth.spacing = Some(1e-5);
    assert_refused(character.grow(&growth), &["`spacing`"]);
}
