//! Copies of meshes against Houdini's rules, and how they are lit.

use std::f32::consts::PI;

use glam::{Affine3A, Mat3, Mat4, Quat, Vec3, vec3};
use usva_runtime::{Light, ShadowMap, Sky};
use usva_tests::Image;

use super::{Easel, Files, area, at, pixels, png, points};
use crate::{assert_close, assert_each_close};

const CORNERS: [Vec3; 3] = [vec3(1.0, 0.0, 0.1), vec3(0.0, 1.0, -0.3), vec3(-0.4, -0.3, 1.0)];
/// Each corner has a primary colour, so a pixel says where on the triangle it lies.
const TRIANGLE: &[u8] = b"v 1 0 0.1 1 0 0\nv 0 1 -0.3 0 1 0\nv -0.4 -0.3 1 0 0 1\nf 1 2 3\n";

#[track_caller]
fn assert_placed(picture: &Image, transform: Mat4) {
    let corners =
        Mat3::from_cols_array_2d(&CORNERS.map(|corner| transform.transform_point3(corner).into()));
    let drawn: Vec<_> = pixels(picture).filter(|(_, pixel)| *pixel != Vec3::ZERO).collect();
    assert!(drawn.len() > 30, "{}", drawn.len());
    for (place, weights) in drawn {
        assert!((corners * weights).truncate().distance(place) < 0.01, "{place}");
    }
}

#[test]
fn copies_are_placed_as_houdini_places_them() {
    let (place, scale) = (vec3(0.2, -0.3, 0.5), vec3(1.0, 0.7, -1.2));
    let [orient, rot] = [vec3(0.3, 0.5, -0.2), vec3(0.1, -0.2, 0.9)].map(Quat::from_scaled_axis);
    let (normal, up, velocity) = (vec3(0.5, 0.2, 2.0), vec3(1.0, 1.0, 0.0), vec3(-3.0, 1.0, 4.0));
    let arc = |to: Vec3| Quat::from_rotation_arc(Vec3::Z, to.normalize());
    let aimed = Quat::from_mat4(&Mat4::look_to_lh(Vec3::ZERO, normal.normalize(), up)).inverse();
    let [n, u, v] = [("N", normal.as_ref()), ("up", up.as_ref()), ("v", velocity.as_ref())]
        .map(|(name, values): (_, &[f32; 3])| (name, &values[..]));
    let (o, r) = (("orient", &orient.to_array()[..]), ("rot", &rot.to_array()[..]));
    let instance = Mat4::from(Affine3A::from_scale_rotation_translation(
        vec3(1.2, 0.8, 1.0),
        rot,
        Vec3::X * 0.1,
    ));

    let mut easel = Easel::new();
    for (attributes, turn) in [
        (vec![], Quat::IDENTITY),
        (vec![v], arc(velocity)),
        (vec![n, v], arc(normal)),
        (vec![n, u, v], aimed),
        (vec![o, r, n, u], rot * orient),
    ] {
        let sizes =
            [("pscale", &[1.1][..]), ("scale", &scale.to_array()), ("pivot", &[0.1, 0.2, 0.0])];
        let pack = points(&[place], &[&attributes[..], &sizes].concat()).0;
        let effect =
            Files(pack, &[("a.obj", TRIANGLE)]).effect(r#"meshes p mesh="a.obj" lit=#false"#);
        let copy = Mat4::from_scale_rotation_translation(1.1 * scale, turn, place)
            * Mat4::from_translation(vec3(-0.1, -0.2, 0.0));
        assert_placed(&easel.paint_at(&effect, &[instance]), instance * copy);
    }
}

#[test]
fn distance_chooses_the_level_of_detail_and_alpha_the_share_of_pixels() {
    let places = [vec3(-1.25, 0.0, 3.0), vec3(0.0, 0.0, -1.0), vec3(1.25, 0.0, -9.0)];
    let mut easel = Easel::new();
    for alpha in [1.0, 0.4] {
        let attributes = [("Cd", &Mat3::IDENTITY.to_cols_array()[..]), ("Alpha", &[alpha; 3])];
        let text = "meshes p mesh=cube size=0.5 lit=#false { lod 4 mesh=cylinder; lod 10 }";
        let picture = easel.paint(&points(&places, &attributes).effect(text));
        assert_each_close(area(&picture), alpha * vec3(1.0, 0.765, 0.0), 0.06);
    }
    let [low, high] = easel.world.runtime.solid_bounds().unwrap();
    assert!(
        low.cmplt(vec3(-1.75, -0.5, -9.5)).all() && low.cmpgt(vec3(-3.0, -2.0, -11.0)).all(),
        "{low}"
    );
    assert!(
        high.cmpgt(vec3(1.75, 0.5, 3.5)).all() && high.cmplt(vec3(3.0, 2.0, 5.0)).all(),
        "{high}"
    );
}

#[test]
fn a_vertex_expression_reads_its_point_and_the_normals_follow() {
    let files = points(&[Vec3::NEG_X, Vec3::X], &[("slope", &[0.5, -1.0])]);
    let text = r#"meshes p mesh=quad size=0.8 roughness=1 vertex="vertex.P.z += p.slope * vertex.P.x; vertex.P.y *= 2.0;""#;
    let mut easel = Easel::new();
    let to_sun = vec3(0.6, 0.0, 0.8);
    easel.lighting.lights.push(Light::directional(-to_sun, Vec3::splat(PI)));
    let picture = easel.paint(&files.effect(text));
    for (x, slope) in [(-1.0, 0.5), (1.0, -1.0)] {
        assert_close(at(&picture, x, 1.5).x, vec3(-slope, 0.0, 1.0).normalize().dot(to_sun), 0.01);
    }
}

#[test]
fn solids_cast_shadows_on_solids_and_sprites_but_not_on_themselves() {
    let mut easel = Easel::new();
    let travel = vec3(0.6, 0.0, -0.8);
    let clip_from_world = Mat4::orthographic_rh(-3.0, 3.0, -3.0, 3.0, -5.0, 5.0)
        * Mat4::look_to_rh(Vec3::ZERO, travel, Vec3::Y);
    let mut sun = Light::directional(travel, Vec3::splat(PI));
    sun.shadow = Some(ShadowMap::new(0, clip_from_world, false));
    (easel.lighting.lights, easel.lighting.sky) =
        (vec![sun], Sky::new(Vec3::splat(0.1), Vec3::splat(0.1)));
    easel.lighting.shadow_maps = Some(easel.shadow.texture().clone());

    for (receiver, sunlit) in [
        ("meshes p mesh=quad size=2 roughness=1 color=0.5", 0.8),
        ("sprites p radius=3 feather=0 translucency=1 color=0.5", 0.25),
        ("sprites p radius=3 feather=0 translucency=0 facing=orient color=0.5", 0.8),
    ] {
        let text = format!("{receiver}\nmeshes p mesh=quad size=0.5 position=\"-1, 0, 2\"");
        let picture = easel.paint(&points(&[Vec3::ZERO], &[]).effect(&text));
        assert_close(at(&picture, 0.5, 0.0).x, 0.05, 0.01);
        for (_, pixel) in pixels(&picture).filter(|(place, _)| place.y > 0.8) {
            assert_close(pixel.x, 0.5 * (sunlit + 0.1), 0.01);
        }
    }
}

#[test]
fn a_files_mesh_is_textured_and_is_smooth_except_across_sharp_edges() {
    let texture =
        png(2, &[[255, 0, 0, 255], [255, 255, 0, 255], [255, 0, 255, 255], [255, 255, 255, 0]]);
    let mut easel = Easel::new();
    easel.lighting.lights.push(Light::directional(Vec3::NEG_Z, Vec3::splat(PI)));
    // A roof with its ridge along Y, whose sides meet at 41 and at 90 degrees.
    for (drop, at_ridge) in [(0.6, 1.0), (1.6, 0.5_f32.sqrt())] {
        let obj = format!(
            "v -1.6 -1 -{drop}\nv 0 -1 0\nv 1.6 -1 -{drop}\nv -1.6 1 -{drop}\nv 0 1 0\nv 1.6 1 -{drop}
            vt 0 0\nvt 0.5 0\nvt 1 0\nvt 0 1\nvt 0.5 1\nvt 1 1\nf 1/1 2/2 5/5 4/4\nf 2/2 3/3 6/6 5/5\n"
        );
        let files = [("a.obj", obj.as_bytes()), ("a.png", &texture)];
        let text = r#"meshes p mesh="a.obj" texture="a.png" roughness=1"#;
        let picture = easel.paint(&Files(points(&[Vec3::ZERO], &[]).0, &files).effect(text));
        assert_close(at(&picture, 0.0, 0.5).x, at_ridge, 0.02);
        let is_lit = |x, y| at(&picture, x, y).cmpgt(Vec3::splat(0.2)).bitmask();
        let quarters = [(-0.8, 0.5), (0.8, 0.5), (-0.8, -0.5), (0.8, -0.5)];
        assert_eq!(quarters.map(|(x, y)| is_lit(x, y)), [0b001, 0b011, 0b101, 0]);
    }
}
