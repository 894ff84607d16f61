//! The `surface` node.

use std::f32::consts::PI;

use glam::{Mat4, Vec3, vec2, vec3};
use usva_runtime::{Light, ShadowMap};

use super::{Easel, area, at, centroid, pixels, points};
use crate::world::World;
use crate::{assert_close, assert_each_close};

/// A splat whose density is one half at a metre from its middle.
const BALL: &str = "splat p radius=2.2017";

#[test]
fn surfaces_of_plain_and_stepped_volumes_follow_their_instances_in_one_draw() {
    let mut easel = Easel::new();
    let files = points(&[vec3(0.0, 0.4, 0.0)], &[("Cd", &[1.0, 0.5, 0.25])]);
    let place =
        |x: f32| Mat4::from_translation(Vec3::X * x) * Mat4::from_scale(vec3(0.5, -1.0, 1.0));
    for steps in ["", "; set density=\"voxel.density\""] {
        let text = format!(
            "volume v voxel=0.14 {{ {BALL}{steps} }}\nsurface v color=0 roughness=1 emission=2"
        );
        let picture = easel.paint_at(&files.effect(&text), &[place(-1.0), place(1.4)]);
        assert_each_close(area(&picture), 2.0 * PI * vec3(1.0, 0.5, 0.25), 0.02);
        assert!(centroid(&picture).distance(vec2(0.2, -0.4)) < 0.02, "{}", centroid(&picture));
    }
    let [low, high] = easel.world.runtime.solid_bounds().unwrap();
    assert!(low.abs_diff_eq(vec3(-1.5, -1.4, -1.0), 0.02), "{low}");
    assert!(high.abs_diff_eq(vec3(1.9, 0.6, 1.0), 0.02), "{high}");

    let effect = files.effect(&format!("volume v voxel=0.5 {{ {BALL} }}\nsurface v"));
    let [few, many] = [1, 6].map(|count| {
        let before = easel.world.runtime.stats().dispatches;
        easel.paint_at(&effect, &vec![Mat4::IDENTITY; count]);
        easel.world.runtime.stats().dispatches - before
    });
    assert_eq!(few, many);
}

#[test]
fn a_surface_is_lit_by_its_normal_casts_shadows_and_sits_in_fog() {
    let mut easel = Easel::new();
    let direction = vec3(1.0, 0.0, -1.0).normalize();
    let mut sun = Light::directional(direction, Vec3::splat(PI));
    let clip_from_world = Mat4::orthographic_rh(-3.0, 3.0, -3.0, 3.0, -9.0, 9.0)
        * Mat4::look_to_rh(Vec3::ZERO, direction, Vec3::Y);
    sun.shadow = Some(ShadowMap::new(0, clip_from_world, false));
    easel.lighting.lights = vec![sun];
    easel.lighting.shadow_maps = Some(easel.shadow.texture().clone());

    let files = points(&[Vec3::ZERO], &[]);
    let ball = format!("volume v voxel=0.14 {{ {BALL} }}\nsurface v color=0.8 roughness=1");
    let lit = easel.paint(&files.effect(&ball));
    let expected = |x: f32| 0.8 * vec3(x, 0.0, (1.0 - x * x).sqrt()).dot(-direction);
    for x in [-0.719, -0.344, 0.031] {
        assert_close(at(&lit, x, 0.03).x, expected(x), 0.02);
    }
    let blocker = r#"volume b voxel=0.1 { splat p position="-2.5, 0, 3.5" radius=1 }"#;
    let [shadowed, unshadowed] = ["#true", "#false"].map(|shadow| {
        at(
            &easel.paint(&files.effect(&format!("{ball}\n{blocker}\nsurface b shadow={shadow}"))),
            0.031,
            0.03,
        )
        .x
    });
    assert!(
        shadowed < 0.01 && (unshadowed - expected(0.031)).abs() < 0.02,
        "{shadowed} {unshadowed}"
    );

    // Its own fog counts only in front of it: the integral of the kernel from 1 m outwards.
    let glowing =
        format!("volume v voxel=0.14 {{ {BALL} }}\nsurface v color=0 roughness=1 emission=1");
    let fogged = easel.paint(&files.effect(&format!("{glowing}\nfog v scattering=0 absorption=4")));
    // The march jitters from pixel to pixel.
    let middle: Vec<_> = pixels(&fogged).filter(|(place, _)| place.length() < 0.15).collect();
    let mean = middle.iter().map(|(_, pixel)| pixel.x).sum::<f32>() / middle.len() as f32;
    assert_close(mean, (-4.0 * 0.1885_f32).exp(), 0.04);
}

#[test]
fn lost_triangles_are_reported_with_the_budget_that_fits() {
    let mut world = World::new();
    let rasterize = |world: &mut World| world.gpu.run(|it| world.runtime.rasterize(it)).unwrap();
    let effect =
        points(&[Vec3::ZERO], &[]).effect(&format!("volume v voxel=0.2 {{ {BALL} }}\nsurface v"));
    world.runtime.set_triangles(300).unwrap();
    world.start(&effect, 0);
    rasterize(&mut world);
    let short = world.runtime.stats();
    assert!(short.mesh.triangles <= 300 && short.dropped() > 0);
    assert!(short.warnings()[0].contains(&short.mesh.triangles_wanted.to_string()));
    world.runtime.set_triangles(short.mesh.triangles_wanted).unwrap();
    rasterize(&mut world);
    let whole = world.runtime.stats();
    assert_eq!((whole.mesh.triangles, whole.dropped()), (short.mesh.triangles_wanted, 0));
}
