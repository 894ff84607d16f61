//! The `body` node.

use std::f32::consts::PI;

use glam::{Mat4, Vec3, vec3};
use usva_runtime::{Light, ShadowMap};

use super::{Easel, Files, area, at, points};
use crate::{assert_close, assert_each_close};

/// A metre each way, around the origin.
const SQUARE: &[u8] = b"v -.5 -.5 0\nv .5 -.5 0\nv .5 .5 0\nv -.5 .5 0\nf 1 2 3 4";

pub(super) fn files() -> Files<'static> {
    Files(points(&[Vec3::ZERO], &[]).0, &[("square.obj", SQUARE)])
}

#[test]
fn bodies_follow_their_poses_and_are_cut_pixel_by_pixel_in_shadows_too() {
    let mut easel = Easel::new();
    let direction = vec3(1.0, 0.0, -1.0).normalize();
    let mut sun = Light::directional(direction, Vec3::X * PI);
    let clip_from_world = Mat4::orthographic_rh(-2.0, 2.0, -2.0, 2.0, -9.0, 9.0)
        * Mat4::look_to_rh(Vec3::ZERO, direction, Vec3::Y);
    sun.shadow = Some(ShadowMap::new(0, clip_from_world, false));
    easel.lighting.lights = vec![sun];
    easel.lighting.shadow_maps = Some(easel.shadow.texture().clone());

    // Red is the light, green counts the pixels, and blue is a field that only the shading reads.
    let effect = files().effect(
        r#"param hole 0.0
        character c from=square.obj
        field bones { skeleton c }
        body c color=0.8 roughness=1 cut="length(skin.rest) < param.hole" \
            emission="0, 1, f32(field.bones(skin.P + 9.0) > 5.0) * skin.P.y""#,
    );
    let runtime = &mut easel.world.runtime;
    let loaded = runtime.load(&effect, 3).unwrap();
    let places = [Vec3::NEG_Y, vec3(-1.0, 0.0, 1.0), vec3(0.25, 0.0, 0.0)];
    let [gone, holed, posed] =
        places.map(|place| runtime.spawn(loaded, Mat4::from_translation(place), 0).unwrap());
    runtime.set_param(holed, "hole", &[0.3]).unwrap();
    runtime.set_pose(posed, "c", &[Mat4::from_scale(vec3(1.5, 2.0, 1.0))]).unwrap();
    runtime.despawn(gone);
    easel.world.play(3, 60.0);
    let picture = easel.frame();

    assert_close(area(&picture).y, 4.0 - PI * 0.09, 0.01);
    let lit = 0.8 * -direction.z;
    assert_each_close(at(&picture, 0.78, 0.78), vec3(lit, 1.0, 0.781), 0.01);
    assert_eq!(at(&picture, -1.0, 0.0), Vec3::ZERO);
    assert_close(at(&picture, 0.03, 0.03).x, lit, 0.01);
    assert!(at(&picture, 0.35, 0.35).x < 0.01);
    let [low, high] = easel.world.runtime.solid_bounds().unwrap();
    assert!(low.abs_diff_eq(vec3(-1.5, -1.0, 0.0), 1e-4), "{low}");
    assert!(high.abs_diff_eq(vec3(1.0, 1.0, 1.0), 1e-4), "{high}");
}

#[test]
fn faults_in_a_body_are_named() {
    for (line, wanted) in [
        ("body d", "`character` named"),
        ("body c coat=2", "from 0 to 1"),
        ("body c cut=\"skin.nose\"", "nose"),
        ("body c color=\"p.Cd\"", "cannot read a point"),
    ] {
        let problems =
            files().compile(&format!("character c from=square.obj\n{line}")).unwrap_err();
        let message = problems.to_string();
        assert!(message.contains(wanted) && message.contains("test.kdl:3"), "{message}");
    }
}
