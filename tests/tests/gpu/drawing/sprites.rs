//! Where sprites and lines lie, and how they blend.

use std::f32::consts::PI;

use glam::{Mat4, Quat, Vec2, Vec3, vec2, vec3};
use usva_tests::Random;

use super::{Easel, Files, PIXEL, area, at, centroid, pixels, png, points};
use crate::{assert_close, assert_each_close};

/// The integral of a soft disc of radius one.
const SOFT_DISC: f32 = 0.3 * PI;

#[test]
fn a_disc_has_its_points_place_size_colour_and_opacity_however_small() {
    let mut easel = Easel::new();
    for (attribute, value, radius) in
        [("pscale", 0.5, 0.5), ("width", 0.5, 0.25), ("pscale", 0.004, 0.004)]
    {
        let attributes = [(attribute, &[value][..]), ("Cd", &[8.0, 4.0, 2.0]), ("Alpha", &[0.5])];
        let effect = points(&[vec3(0.5, 0.0, 0.0)], &attributes).effect("sprites p lit=#false");
        let transform = Mat4::from_rotation_z(0.5 * PI) * Mat4::from_scale(Vec3::splat(2.0));
        let picture = easel.paint_at(&effect, &[transform]);
        assert!(centroid(&picture).distance(vec2(0.0, 1.0)) < 0.01);
        let expected = vec3(4.0, 2.0, 1.0) * SOFT_DISC * 4.0 * radius * radius;
        assert_each_close(area(&picture), expected, if radius < PIXEL { 0.1 } else { 0.01 });
    }
}

#[test]
fn a_streak_trails_behind_its_point_by_the_velocity_that_the_eye_sees() {
    let attributes = [("v", &[12.0, 16.0, 50.0][..])];
    let text = "sprites p radius=0.2 stretch=0.1 blend=additive emission=1";
    let picture = Easel::new().paint(&points(&[vec3(0.6, 0.8, 0.0)], &attributes).effect(text));
    let along = vec2(0.6, 0.8);
    for (place, pixel) in pixels(&picture) {
        let inside =
            (1.0 - vec2(place.dot(along) / 1.2, place.perp_dot(along) / 0.2).length()).max(0.0);
        assert!((pixel.x - inside * inside * (3.0 - 2.0 * inside)).abs() < 0.02, "{place}");
    }
}

#[test]
fn sprites_turn_with_the_camera_about_their_up_or_not_at_all() {
    let mut easel = Easel::new();
    let (pitch, yaw) = (0.9_f32, 0.6_f32);
    easel.camera.view_from_world *= Mat4::from_rotation_x(pitch) * Mat4::from_rotation_y(yaw);
    let orient = Quat::from_rotation_y(0.3).to_array();
    for (facing, seen) in
        [("camera", 1.0), ("upright", pitch.cos()), ("orient", pitch.cos() * (yaw + 0.3).cos())]
    {
        let text = format!("sprites p radius=1 lit=#false facing={facing}");
        let files = points(&[Vec3::ZERO], &[("orient", &orient), ("scale", &[1.5, 1.0, 1.0])]);
        assert_close(area(&easel.paint(&files.effect(&text))).x, 1.5 * SOFT_DISC * seen, 0.01);
    }
}

#[test]
fn blended_sprites_are_sorted_across_instances_from_either_side() {
    const COUNT: usize = 300;
    let mut random = Random(5);
    let depths: Vec<_> =
        (0..COUNT).map(|index| Vec3::Z * ((index * 77 % COUNT) as f32 - 149.75) / 150.0).collect();
    let colors: Vec<_> = (0..COUNT).map(|_| random.in_cube().abs()).collect();
    let files = points(&depths, &[("Cd", bytemuck::cast_slice(&colors))]);
    let effect = files.effect("sprites p radius=1 alpha=0.3 feather=0 lit=#false");
    let instances = [Mat4::IDENTITY, Mat4::from_rotation_y(PI)];
    let mut easel = Easel::new();
    for side in [1.0, -1.0] {
        easel.camera.view_from_world = Mat4::look_at_rh(Vec3::Z * 5.0 * side, Vec3::ZERO, Vec3::Y);
        let layer =
            |index: usize| [1.0, -1.0].map(|flip| (flip * side * depths[index].z, colors[index]));
        let mut layers: Vec<_> = (0..COUNT).flat_map(layer).collect();
        layers.sort_by(|a, b| a.0.total_cmp(&b.0));
        let expected =
            layers.iter().fold(Vec3::ZERO, |behind, (_, color)| behind.lerp(*color, 0.3));
        assert_each_close(at(&easel.paint_at(&effect, &instances), 0.0, 0.0), expected, 0.01);
    }
}

#[test]
fn a_sprite_fades_as_it_nears_the_hosts_depth() {
    let gaps = [-0.1, 0.1, 0.3, 0.9];
    let places: Vec<_> = (0..4).map(|index| vec3(index as f32 - 1.5, 0.0, gaps[index])).collect();
    let mut easel = Easel::new();
    easel.wall = 5.0 / 20.0;
    let text = "sprites p radius=0.4 feather=0 softness=0.5 blend=additive";
    let picture = easel.paint(&points(&places, &[]).effect(text));
    for place in places {
        assert_close(at(&picture, place.x, 0.0).x, (place.z / 0.5).clamp(0.0, 1.0), 0.01);
    }
}

#[test]
fn a_flipbook_blends_its_frames_wraps_and_is_the_right_way_up() {
    // Four frames of 2x2. The last is clear, but for its top left.
    let [r, g, b, w, o] =
        [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 188, 255], [255; 4], [255, 0, 255, 0]];
    let sheet = png(4, &[r, r, g, g, r, r, g, g, b, b, w, o, b, b, o, o]);
    let places: Vec<_> = (0..4).map(|index| Vec3::X * (index as f32 - 1.5)).collect();
    let pack = points(
        &places,
        &[("page", &[0.25, 6.0, -1.0, 3.0]), ("spriterot", &[0.0, 0.0, 0.0, 90.0])],
    )
    .0;
    let text =
        r#"sprites p radius=0.45 texture="a.png" flipbook="2, 2" frame="p.page" blend=additive"#;
    let picture = Easel::new().paint(&Files(pack, &[("a.png", &sheet)]).effect(text));
    assert_each_close(at(&picture, -1.5, 0.0), vec3(0.75, 0.25, 0.0), 0.01);
    assert_each_close(at(&picture, -0.5, 0.0), vec3(0.0, 0.0, 0.503), 0.01);
    for (middle, lit) in [(0.5, vec2(-0.35, 0.35)), (1.5, vec2(-0.35, -0.35))] {
        for corner in [lit, -lit, lit.perp(), -lit.perp()] {
            assert_eq!(
                at(&picture, middle + corner.x, corner.y),
                Vec3::splat(f32::from(corner == lit))
            );
        }
    }
}

#[test]
fn a_line_keeps_its_width_in_pixels() {
    let files = points(&[vec3(-1.0, -1.0, 0.0)], &[]);
    let mut easel = Easel::new();
    let picture =
        easel.paint(&files.effect(r#"lines p to="p.P + vec3f(2.4, 1.0, -3.0)" pixels=3"#));
    assert!(centroid(&picture).distance(vec2(0.2, -0.5)) < 0.02);
    assert_close(area(&picture).x, Vec2::new(2.4, 1.0).length() * 3.0 * PIXEL, 0.03);

    // This one passes beneath the camera, and ends behind it.
    easel.camera.clip_from_view = Mat4::perspective_rh(1.0, 1.0, 0.1, 100.0);
    let picture =
        easel.paint(&files.effect(r#"lines p position="0, -1, -5" to="0, -1, 9" pixels=3"#));
    for row in [-0.6, -1.9] {
        let across: f32 = (-8..8).map(|column| at(&picture, column as f32 * PIXEL, row).x).sum();
        assert_close(across, 3.0, 0.03);
    }
}

#[test]
fn reduced_sprites_keep_their_order_and_the_outline_of_what_hides_them() {
    let mut easel = Easel::new();
    let mut paint = |downscale: u32| {
        let text = format!(
            r#"meshes p mesh=cube size=0.53 position="0.1, 0.07, 1" lit=#false color=0
            sprites p radius=1.9 lit=#false color="1, 0, 0" softness=0
            sprites p radius=1.9 lit=#false color="0, 1, 0" softness=0 alpha=0.7 downscale={downscale}
            sprites p radius=1.9 lit=#false color="0, 0, 1" softness=0 alpha=0.3"#
        );
        easel.paint(&points(&[Vec3::ZERO], &[]).effect(&text))
    };
    let full = paint(1);
    for downscale in [2, 3] {
        let reduced = paint(downscale);
        let errors = reduced.0.iter().zip(&full.0).map(|(a, b)| (*a - *b).abs().max_element());
        let worst = errors.fold(0.0, f32::max);
        println!("sprites at 1/{downscale} of the resolution differ by at most {worst:.3}");
        assert!(worst > 0.0 && worst < 0.06, "{worst}");
    }
}
