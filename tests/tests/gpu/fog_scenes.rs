//! Fog against itself.

use glam::{Mat4, Vec3, vec3};
use usva_fog::{Camera, Frame, Light, Lighting, Medium, Quality, Sky, ViewSettings};
use usva_rasterizer::Volume;
use usva_tests::reference::{Density, Scene};
use usva_tests::{Point, Random, Studio};

#[test]
fn skipping_and_stopping_early_change_the_picture_by_under_half_a_percent() {
    let (mut studio, mut scene) = (Studio::new(2048), Scene::named("cloud_side"));
    scene.medium.scattering *= 6.0;
    // Strays, so that rays cross empty nodes as well as empty bricks.
    let mut random = Random(1);
    let Density::Points { points, .. } = &mut scene.density else { panic!("a cloud is points") };
    points.extend(
        (0..40)
            .map(|_| Point::new(vec3(1.5, 1.0, 4.0) * random.in_cube() - 2.0 * Vec3::Z, 0.1, 1.0)),
    );
    let [fast, slow] = [Quality::High, Quality::Reference]
        .map(|quality| scene.march(&mut studio, quality).unwrap());
    let errors =
        [fast.inscatter.error(&slow.inscatter), fast.transmittance.error(&slow.transmittance)];
    println!("errors {errors:?}, fast {:?}, slow {:?}", fast.stats, slow.stats);
    assert!(errors[0] < 0.005 && errors[1] < 0.005, "{errors:?}");
    assert!(fast.stats.samples < slow.stats.samples * 9 / 10, "opaque rays stop");
    assert!(fast.stats.lookups < slow.stats.lookups / 16, "empty nodes are leapt, not just bricks");
}

#[test]
fn no_ray_loses_fog_to_the_bounds_of_bricks_from_any_camera() {
    let (mut studio, mut random, lighting) = (Studio::new(512), Random(7), Lighting::default());
    let points: Vec<_> =
        (0..60).map(|_| Point::new(random.in_cube(), random.between(0.05, 0.3), 1.0)).collect();
    studio.splat(&[Volume::new(0.08)], &points);
    let medium = Medium { absorption: Vec3::ONE, ..Medium::default() };
    let projections = [
        Mat4::perspective_rh(1.4, 2.0, 0.05, 20.0),
        Mat4::perspective_infinite_reverse_rh(0.3, 2.0, 0.01),
        Mat4::orthographic_rh(-0.4, 1.2, -0.5, 0.3, -0.5, 9.0),
    ];
    for case in 0..9 {
        // From inside a brick to far outside them all.
        let eye = points[case].position + [0.0, 1.0, 5.0][case / 3] * random.in_cube();
        let view = Mat4::look_at_rh(eye, 0.3 * random.in_cube(), Vec3::Y);
        let frame = Frame::new(Camera::new(view, projections[case % 3]), &lighting);
        let place = Mat4::from_rotation_x(case as f32) * Mat4::from_scale(vec3(-1.0, 1.3, 0.8));
        let [fast, slow] = [Quality::High, Quality::Reference].map(|quality| {
            let mut settings = ViewSettings::new(131, 43);
            settings.quality = quality;
            studio.draw(&[(medium, place)], settings, &frame)
        });
        let pixels = fast.transmittance.0.iter().zip(&slow.transmittance.0);
        let worst = pixels.map(|(a, b)| (a.x - b.x).abs()).fold(0.0, f32::max);
        assert!(slow.transmittance.mean().x < 0.999 && worst < 1e-3, "case {case}: {worst}");
        assert!(fast.stats.samples < slow.stats.samples, "case {case}");
    }
}

#[test]
fn ten_kilometres_from_the_origin_the_picture_is_the_same() {
    let (mut studio, mut scene) = (Studio::new(1024), Scene::named("cloud_side"));
    let projection = scene.camera.clip_from_view;
    scene.camera.view_from_world = Mat4::from_translation(-3.0 * Vec3::Z);
    let near = scene.march(&mut studio, Quality::Low).unwrap().inscatter;
    let lighting = scene.lighting();
    let shift = vec3(10_000.0, -10_000.0, 10_000.0);
    let frame = Frame::new(
        Camera::new(Mat4::from_translation(-shift - 3.0 * Vec3::Z), projection),
        &lighting,
    );
    let far = studio.draw(
        &[(scene.medium, Mat4::from_translation(shift))],
        scene.settings(Quality::Low),
        &frame,
    );
    assert!(far.inscatter.error(&near) < 1e-4);
}

/// The benchmark `two_clouds` times the same scene.
#[test]
fn two_clouds_far_apart_cost_what_two_adjacent_ones_do() {
    let mut studio = Studio::new(1024);
    let medium = Medium { scattering: Vec3::splat(0.002), ..Default::default() };
    let lighting = Lighting::new(vec![Light::directional(Vec3::Z, Vec3::ONE)], Sky::default());
    let camera = Camera::new(
        Mat4::from_translation(-100.0 * Vec3::Z),
        Mat4::orthographic_rh(-24.0, 24.0, -24.0, 24.0, 1.0, 5000.0),
    );
    let [near, far] = [50.0, 2000.0].map(|gap| {
        let mut random = Random(2);
        let points: Vec<_> = (0..20_000)
            .map(|index| {
                Point::new(20.0 * random.in_ball() - (index % 2) as f32 * gap * Vec3::Z, 2.0, 1.0)
            })
            .collect();
        let pool = studio.splat(&[Volume::new(1.0)], &points);
        let picture = studio.draw(
            &[(medium, Mat4::IDENTITY)],
            ViewSettings::new(48, 48),
            &Frame::new(camera, &lighting),
        );
        (pool.bricks + pool.nodes, picture.stats.samples + picture.stats.lookups, picture.inscatter)
    });
    println!(
        "bricks and nodes {} -> {}, samples and lookups {} -> {}",
        near.0, far.0, near.1, far.1
    );
    assert!(f64::from(far.0) < 1.5 * f64::from(near.0) && (far.1 as f64) < 1.5 * near.1 as f64);
    assert!(far.2.error(&near.2) < 0.01);
}

#[test]
fn six_hundred_volumes_look_like_one_that_holds_them_all() {
    let (mut studio, mut random) = (Studio::new(2048), Random(4));
    // On whole bricks, so that both have the same voxels and the same probes.
    let mut centres: Vec<_> = (0..600)
        .map(|index| {
            16.0 * vec3((index % 10) as f32, (index / 10 % 10) as f32, (index / 100) as f32)
        })
        .collect();
    centres.sort_by_cached_key(|_| random.in_cube().x.to_bits());
    let medium = Medium { scattering: Vec3::splat(0.2), ..Default::default() };
    let lighting =
        Lighting::new(vec![Light::directional(vec3(1.0, -1.0, 0.0), Vec3::ONE)], Sky::default());
    let eye = Mat4::look_at_rh(vec3(150.0, 110.0, 290.0), vec3(76.0, 76.0, 44.0), Vec3::Y);
    let frame = Frame::new(Camera::new(eye, Mat4::perspective_rh(0.7, 1.0, 1.0, 900.0)), &lighting);
    let puff = |offset: Vec3, volume| Point { volume, ..Point::new(offset + 4.0, 3.0, 1.0) };

    studio.splat(
        &[Volume::new(1.0)],
        &centres.iter().map(|centre| puff(*centre, 0)).collect::<Vec<_>>(),
    );
    let one = studio.draw(&[(medium, Mat4::IDENTITY)], ViewSettings::new(64, 64), &frame);
    let stats = studio.splat(
        &[Volume::new(1.0); 600],
        &(0..600).map(|it| puff(Vec3::ZERO, it)).collect::<Vec<_>>(),
    );
    let placed: Vec<_> =
        centres.iter().map(|centre| (medium, Mat4::from_translation(*centre))).collect();
    let many = studio.draw(&placed, ViewSettings::new(64, 64), &frame);
    assert!(stats.dropped_bricks == 0 && one.transmittance.mean().x < 0.97);
    let errors =
        [many.inscatter.error(&one.inscatter), many.transmittance.error(&one.transmittance)];
    assert!(errors[0] < 0.01 && errors[1] < 0.001, "{errors:?}");
}
