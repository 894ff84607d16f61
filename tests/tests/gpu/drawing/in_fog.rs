//! What is drawn, with fog in front of it and behind it.

use std::f32::consts::PI;

use glam::{Vec3, vec3};
use usva_runtime::{Atmosphere, Light, Medium};

use super::{Easel, at, pixels, points};
use crate::{assert_close, assert_each_close};

const KINDS: [(&str, f32, f32); 3] = [
    ("sprites p radius=0.4 feather=0 alpha=0.6 lit=#false", 0.6, 0.6),
    ("sprites p radius=0.4 feather=0 alpha=0.6 blend=additive", 0.6, 0.0),
    ("meshes p mesh=quad size=0.4 lit=#false", 1.0, 1.0),
];

#[test]
fn glowing_air_dims_what_is_in_it_and_shows_through_it() {
    let (absorption, emission) = (vec3(0.05, 0.1, 0.2), vec3(0.05, 0.03, 0.01));
    let mut easel = Easel::new();
    let mut air = Atmosphere::new(Medium {
        scattering: Vec3::ZERO,
        absorption,
        emission,
        ..Default::default()
    });
    (air.density, air.distance, easel.wall) = (1.0, 16.0, 15.0 / 20.0);
    easel.atmosphere = Some(air);
    let passed = |depth: f32| (-absorption * depth).exp();
    let glow = |depth: f32| emission / absorption * (1.0 - passed(depth));

    // The slices reach from 1 to 8 m.
    let depths = [0.7, 3.0, 6.5, 12.0];
    let places: Vec<_> =
        (0..4).map(|index| vec3(index as f32 - 1.5, 0.0, 5.0 - depths[index])).collect();
    for (kind, alpha, cover) in KINDS {
        let picture = easel.paint(&points(&places, &[]).effect(kind));
        for (place, depth) in places.iter().zip(depths) {
            let expected = alpha * passed(depth) + glow(15.0).lerp(glow(depth), cover);
            assert_each_close(at(&picture, place.x, 0.0), expected, 0.01);
        }
    }
}

/// One point of radius 1.5 at the origin, which absorbs 0.8 a metre at its middle.
const BALL: &str = "volume v voxel=0.1 { splat p position=0 radius=1.5 density=\"f32(p.id == 0)\" }
    fog v scattering=0 absorption=0.8 emission=0.4";

/// Through the whole ball, this far from its middle.
fn optical_depth(miss: f32) -> f32 {
    0.8 * 1.5 * 32.0 / 35.0 * (1.0 - miss * miss / 2.25).max(0.0).powf(3.5)
}

#[test]
fn a_volume_hides_only_what_is_behind_it_and_stays_sharp() {
    let mut easel = Easel::new();
    for (kind, alpha, cover) in KINDS {
        for (z, share, tolerance) in [(2.0, 0.0, 0.01), (0.0, 0.5, 0.04), (-2.0, 1.0, 0.01)] {
            let text = format!("{} position=\"0, 0, {z}\"\n{BALL}", kind.replace("0.4", "1.9"));
            let picture = easel.paint(&points(&[Vec3::ZERO], &[]).effect(&text));
            for (place, pixel) in pixels(&picture).filter(|(place, _)| place.length() < 1.7) {
                let [whole, front] =
                    [1.0, share].map(|share| (-share * optical_depth(place.length())).exp());
                let expected = alpha * front + 0.5 * (1.0 - whole + cover * (whole - front));
                assert!(
                    (pixel.x - expected).abs() < tolerance,
                    "{kind} at {z}, {place}: {pixel}, not {expected}"
                );
            }
        }
    }
}

#[test]
fn a_volume_shadows_solids_and_sprites() {
    let mut easel = Easel::new();
    easel.lighting.lights.push(Light::directional(vec3(0.6, 0.0, -0.8), Vec3::splat(PI)));
    // A sprite's shadow is that of its corners.
    for (kind, lit, miss) in [
        ("meshes p mesh=quad size=0.2 roughness=1", 0.8, 0.0),
        ("sprites p radius=0.2 feather=0 translucency=1", 0.25, 0.2_f32.hypot(0.16)),
    ] {
        let text = format!("{kind} position=\"1.8, 0, -2.4\"\n{BALL}");
        let picture = easel.paint(&points(&[Vec3::ZERO], &[]).effect(&text));
        assert_close(at(&picture, 1.78, 0.0).x, lit * (-optical_depth(miss)).exp(), 0.02);
    }
}
