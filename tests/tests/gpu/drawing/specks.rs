//! Crowds of small additive sprites, which a kernel draws instead of triangles.

use glam::{Mat4, Vec3};
use usva_runtime::{Atmosphere, Medium};

use super::{Easel, area, at, points};
use crate::assert_each_close;

fn sparks(capacity: u32, count: u32, sprites: &str) -> usva_runtime::Effect {
    let text = format!(
        "points q capacity={capacity} {{ emit burst={count}; spawn {{ sphere 3 speed=4 }} }}\nsprites q blend=additive {sprites}"
    );
    points(&[Vec3::ZERO], &[]).effect(&text)
}

#[test]
fn specks_look_like_triangles_in_fog_beside_a_wall_and_among_larger_sprites() {
    let mut easel = Easel::new();
    easel.camera.clip_from_view = Mat4::perspective_rh(0.8, 1.0, 2.5, 20.0);
    easel.wall = easel.camera.clip_from_view.project_point3(Vec3::Z * -5.5).z;
    let mut air = Atmosphere::new(Medium {
        absorption: Vec3::new(0.1, 0.2, 0.3),
        scattering: Vec3::ZERO,
        ..Default::default()
    });
    (air.density, air.distance) = (1.0, 10.0);
    easel.atmosphere = Some(air);
    let sprites = r#"radius="0.4 * pow(rand(0), 4.0)" stretch=0.03 emission="4.0 * rand3(1)" alpha="rand(2)" feather="rand(3)""#;
    let [triangles, specks] =
        [1000, 200_000].map(|capacity| easel.paint(&sparks(capacity, 600, sprites)));
    let error = specks.error(&triangles);
    assert!(triangles.mean().x > 0.02 && error < 0.02, "{error}");
    assert!(specks != triangles, "the crowd was drawn as triangles");
}

#[test]
fn a_speck_whose_middle_is_behind_a_solid_stays_behind_the_smoke() {
    let mut easel = Easel::new();
    let scene = |smoke: f32| {
        let others = format!(
            r#"meshes p mesh=cube size=0.25 position="0, 0, 2" color=0 lit=#false
            volume v voxel=0.2 {{ splat p radius=1.6 density=1 }}
            fog v scattering=0 absorption={smoke:?}"#
        );
        sparks(
            200_000,
            50,
            &format!(
                "position=\"0.2, 0, -2\" radius=0.2 feather=0 softness=0 emission=1\n{others}"
            ),
        )
    };
    let [clear, smoky] = [0.0, 20.0].map(|smoke| area(&easel.paint(&scene(smoke))).x);
    assert!(clear > 0.5 && smoky < 0.02 * clear, "{clear}, {smoky}");
}

#[test]
fn specks_too_faint_to_count_add_up_and_too_bright_do_not_wrap() {
    let mut easel = Easel::new();
    let sprites = r#"position=0 radius=0.2 softness=0 emission="1e-5, 1, 1e6""#;
    let picture = easel.paint(&sparks(200_000, 10_000, sprites));
    let disc = 0.3 * std::f32::consts::PI * 0.04;
    assert_each_close(area(&picture).with_z(1.0), Vec3::new(0.1 * disc, 1e4 * disc, 1.0), 0.02);
    assert!(at(&picture, 0.0, 0.0).z > 5e4);
}
