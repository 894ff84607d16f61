//! Ribbons and tubes.

use std::f32::consts::{PI, TAU};

use glam::{Mat4, Vec2, Vec3, vec3};

use super::{Easel, Files, area, at, pixels, png, points};
use crate::assert_close;

#[test]
fn strands_join_only_points_of_one_key_and_one_instance() {
    // Three strands along X, whose points take turns. The last key stands for none.
    let places: Vec<_> = (0..900)
        .map(|index| vec3((index / 3) as f32 / 299.0 * 3.0 - 1.5, (index % 3) as f32 * 0.5, 0.0))
        .collect();
    let files = points(&places, &[("width", &[0.25; 900])]);
    let instances = [0.5, -1.5].map(|y| Mat4::from_translation(Vec3::Y * y));
    let mut easel = Easel::new();
    for kind in ["ribbons p feather=0", "tubes p sides=16"] {
        let text = format!("{kind} lit=#false strand=\"array(70000, 368, -1)[p.id % 3]\"");
        for (place, pixel) in pixels(&easel.paint_at(&files.effect(&text), &instances)) {
            let off = [0.5, 1.0, -1.5, -1.0]
                .map(|y| (place.y - y).abs())
                .into_iter()
                .fold(f32::MAX, f32::min);
            if place.x.abs() < 1.5 {
                assert!(
                    if off < 0.125 { pixel.x > 0.49 } else { pixel.x == 0.0 },
                    "{kind} {place}"
                );
            }
        }
    }
}

#[test]
fn a_files_curves_are_followed_and_closed_with_a_radius_of_pscale() {
    let ring = (0..48).map(|index| Vec2::from_angle(TAU * index as f32 / 48.0) * 1.5);
    let mut obj: String = ring.map(|Vec2 { x, y }| format!("v {x} {y} 0\n")).collect();
    obj += &format!(
        "v -1 0 0\nv 1 0 0\nl 49 50\nl{} 1\n",
        (1..=48).map(|point| format!(" {point}")).collect::<String>()
    );
    let text = "points q { from \"a.obj\"; spawn { set pscale=0.2 } }\ntubes q sides=32 lit=#false";
    let picture = Easel::new()
        .paint(&Files(points(&[Vec3::ZERO], &[]).0, &[("a.obj", obj.as_bytes())]).effect(text));
    for (place, pixel) in pixels(&picture).filter(|(place, _)| place.length() > 1.15) {
        let off = (place.length() - 1.5).abs();
        assert!((off - 0.2).abs() < 0.01 || (pixel.x > 0.0) == (off < 0.2), "{place}");
    }
    // Each cap is a cone, of 0.4 radii.
    assert_close(area(&picture).x, TAU * 1.5 * 0.4 + 2.0 * 0.4 + 2.0 * 0.2 * 0.08, 0.04);
}

#[test]
fn a_tubes_texture_tiles_by_length_and_does_not_twist() {
    // Red is the half around the first side, and green the first half of each tile.
    let texel = |index: usize| {
        let (u, v) = (index % 16, index / 16);
        [255 * u8::from(!(4..12).contains(&v)), 255 * u8::from(u < 8), 255, 255]
    };
    let texture = png(16, &(0..256).map(texel).collect::<Vec<_>>());
    // A turn of a helix around Z, out of sight, and then a straight run through the view.
    let (radius, rise) = (1.0_f32, 0.75_f32);
    let helix = (0..=700).map(|index| {
        let angle = TAU * (index as f32 / 700.0 - 1.0);
        vec3(radius * angle.sin(), radius * (1.0 - angle.cos()), rise * angle)
    });
    let tangent = vec3(radius, 0.0, rise).normalize();
    let straight = (1..=20).map(|index| tangent * 0.5 * index as f32);
    let level = glam::Quat::from_rotation_arc(tangent, Vec3::X);
    let places: Vec<_> = helix.chain(straight).map(|point| level * point - Vec3::X * 6.0).collect();
    let text = r#"tubes p width=2 sides=64 texture="a.png" tile=2 lit=#false normal="0, 0, 1""#;
    let picture =
        Easel::new().paint(&Files(points(&places, &[]).0, &[("a.png", &texture)]).effect(text));

    // Carried without twist, a side falls behind the helix's own frame by its total torsion.
    let (length, torsion) = (TAU * radius.hypot(rise), TAU * rise / radius.hypot(rise));
    let side = glam::Quat::from_rotation_x(-torsion) * Vec3::Z;
    let mut checked = 0;
    for (place, pixel) in pixels(&picture).filter(|(place, _)| place.y.abs() < 0.9) {
        let around = side.dot(vec3(0.0, place.y, (1.0 - place.y * place.y).sqrt()));
        let along = (PI * (length + 6.0 + place.x)).sin();
        if around.abs() > 0.3 && along.abs() > 0.3 {
            assert_eq!((pixel.x > 0.5, pixel.y > 0.5), (around > 0.0, along > 0.0), "{place}");
            checked += 1;
        }
    }
    assert!(checked > 800);
}

#[test]
fn a_ribbon_faces_its_normal_or_else_the_camera() {
    let files = points(&[Vec3::NEG_X, Vec3::X], &[("N", &[0.0, 0.8, 0.6, 0.0, 0.8, 0.6])]);
    let mut easel = Easel::new();
    for (facing, seen) in [("", 0.6), ("facing=camera", 1.0)] {
        let picture =
            easel.paint(&files.effect(&format!("ribbons p width=2 blend=additive {facing}")));
        assert_close(area(&picture).x, 2.0 * seen, 0.01);
        assert_close(at(&picture, 0.0, 0.0).x, 1.0, 0.01);
    }
}

#[test]
fn each_parent_leaves_a_trail_that_dies_from_its_tail() {
    let text = r#"points heads { emit burst=2; update { set P="3.0 * time - 1.5, f32(p.id) - 0.5, 0.0" } }
        points trails { emit from=heads rate=120; spawn { set life=0.5 } }
        ribbons trails strand="p.parent" width=0.5 blend=additive"#;
    let mut easel = Easel::new();
    easel.world.start(&points(&[Vec3::ZERO], &[]).effect(text), 0);
    easel.world.play(100, 101.0);
    let picture = easel.frame();
    for (place, pixel) in pixels(&picture).filter(|(_, pixel)| pixel.x > 0.0) {
        assert!(
            (-0.1..1.5).contains(&place.x) && (place.y.abs() - 0.5).abs() < 0.25,
            "{place} {pixel}"
        );
    }
    assert_close(area(&picture).x, 2.0 * 1.5 * 0.25, 0.05);
}
