//! Against formulas.

use super::*;

#[test]
fn even_fog_follows_its_closed_form_however_thick_and_far() {
    let mut set = Set::new(settings());
    let lobe = |g: f32| (1.0 + g) / (4.0 * PI * (1.0 - g).powi(2));
    let light = 5.0 * (0.7 * lobe(0.5) + 0.3 * lobe(-0.3));
    // The last wall lies beyond the froxels.
    for (density, wall) in [(0.02, 3.0), (0.5, 3.0), (500.0, 3.0), (0.05, 25.0)] {
        let (mut air, lighting, depth) = (air(6.0), sun(Vec3::Z), set.depth(|_, _| wall));
        (air.density, air.shadow_distance, air.medium.emission) = (density, 0.0, Vec3::splat(0.25));
        let mut frame = frame(&lighting, &air);
        frame.depth = Some(&depth);
        let left = (-extinction() * density * (wall - NEAR)).exp();
        assert_each_close(
            set.settle(&frame).0[CENTRE],
            (light * medium().scattering + 0.25) * (1.0 - left) / extinction(),
            0.01,
        );
        assert!(set.transmittance().0[CENTRE].abs_diff_eq(left, 0.002));
    }
}

#[test]
fn height_fog_thins_upwards_and_shadows_itself() {
    let mut set = Set::new(settings());
    let (mut air, lighting) = (air(8.0), sun(Vec3::NEG_Y));
    (air.height.density, air.height.base, air.height.falloff, air.medium.g1, air.medium.blend) =
        (2.0, -1.0, 0.5, 0.0, 0.0);
    let mut frame = frame(&lighting, &air);
    frame.camera = Camera::new(
        Mat4::look_to_rh(Vec3::Y * 4.0, Vec3::NEG_Y, Vec3::Z),
        Mat4::orthographic_rh(-1.0, 1.0, -1.0, 1.0, 0.0, 10.0),
    );
    let depth = set.depth(|_, _| NEAR / 0.55);
    frame.depth = Some(&depth);
    // Half a metre below the base, light has crossed the same fog on its way down and on its way back.
    let optical_depth = extinction() * 2.0 * (0.5 + 0.5);
    let expected = 5.0 / (4.0 * PI) * medium().scattering / extinction()
        * (1.0 - (-2.0 * optical_depth).exp())
        / 2.0;
    assert_each_close(set.settle(&frame).mean(), expected, 0.02);
    assert_each_close(set.transmittance().mean(), (-optical_depth).exp(), 0.02);
}

#[test]
fn the_skys_harmonics_are_integrated_against_the_phase() {
    let (mut set, mut air) = (Set::new(settings()), air(6.0));
    (air.density, air.shadow_distance) = (100.0, 0.0);
    let mut sky = Sky::new(Vec3::splat(2.0), Vec3::splat(2.0));
    (sky.harmonics[2], sky.harmonics[6]) = (Vec3::splat(-1.5), Vec3::splat(1.0));
    let slab = |step: u32| {
        // Towards -z, which is where the camera looks.
        let cosine = 1.0 - (step as f32 + 0.5) / 500.0;
        let lobe = |g: f32| (1.0 - g * g) / (2.0 * (1.0 + g * g - 2.0 * g * cosine).powf(1.5));
        let radiance = 2.0 + 1.5 * 0.488_603 * cosine + 0.315_392 * (3.0 * cosine * cosine - 1.0);
        radiance * (0.7 * lobe(0.5) + 0.3 * lobe(-0.3)) / 500.0
    };
    let picture = set.settle(&frame(&Lighting::new(vec![], sky), &air));
    assert_each_close(
        picture.0[CENTRE],
        (0..1000).map(slab).sum::<f32>() * medium().scattering / extinction(),
        0.01,
    );
}

#[test]
fn sixty_four_culled_lights_add_up() {
    let (mut set, mut air, mut random) = (Set::new(settings()), air(7.0), Random(1));
    air.density = 0.2;
    let mut light = |_| {
        let mut light = Light::point(1.5 * random.in_cube(), random.in_cube().abs());
        light.range = 0.9;
        light
    };
    let lights: Vec<_> = (0..64).map(&mut light).collect();
    let mut draw = |lights: &[Light]| {
        set.settle(&frame(&Lighting::new(lights.to_vec(), Sky::default()), &air))
    };
    let [all, first, rest] = [&lights[..], &lights[..21], &lights[21..]].map(&mut draw);
    assert!(all.error(&Image(first.0.iter().zip(rest.0).map(|(a, b)| *a + b).collect())) < 0.03);

    // Culling must not clip a light's own sphere: compare one ray with the formula.
    let position = vec3(0.5, 0.1, 0.0);
    let mut light = Light::point(position, Vec3::ONE);
    light.range = 1.5;
    let direction = vec3(0.35f32.tan() / 48.0, -0.35f32.tan() / 48.0, -1.0).normalize();
    let along = (0..700).map(|step| {
        let travelled = 0.01 * (step as f32 + 0.5);
        let offset = position - vec3(0.0, 0.0, 4.0) - direction * (NEAR + travelled);
        let (distance, cosine) = (offset.length(), offset.normalize().dot(direction));
        let lobe = |g: f32| (1.0 - g * g) / (4.0 * PI * (1.0 + g * g - 2.0 * g * cosine).powf(1.5));
        let window = (1.0 - (distance / 1.5).min(1.0).powi(4)).powi(2);
        0.01 * 0.2 * 0.9 * (0.7 * lobe(0.5) + 0.3 * lobe(-0.3)) * window / (distance * distance)
            * (-0.2 * (travelled + distance)).exp()
    });
    assert_close(draw(&[light]).0[CENTRE].x, along.sum::<f32>(), 0.04);
}

#[test]
fn points_keep_their_mass_in_the_froxels_at_any_size() {
    let (mut set, air, dark, mut random) =
        (Set::new(settings()), air(7.0), Lighting::default(), Random(2));
    for radius in [0.01, 0.15, 0.6] {
        let density = 0.002 / (KERNEL_MASS as f32 * radius * radius * radius);
        let points: Vec<_> =
            (0..300).map(|_| Point::new(0.4 * random.in_ball() + 0.2, radius, density)).collect();
        set.studio.rasterize(&[Volume::new(1.0)], &[]);
        set.volumes = vec![(Medium::default(), Mat4::IDENTITY)];
        let points = set.studio.upload(&points);
        let (mist, mut misty) = ([&points], frame(&dark, &air));
        misty.mist = &mist;
        set.settle(&misty);
        let pixel_area = (2.0 * 3.8 * 0.35f32.tan() / SIDE as f32).powi(2);
        assert_close(
            set.transmittance().0.iter().map(|left| -left.x.ln() * pixel_area).sum::<f32>(),
            0.6,
            0.04,
        );
    }
}

#[test]
fn an_effects_mist_goes_into_the_atmosphere_and_not_into_bricks() {
    let (mut world, air, dark) = (World::new(), air(7.0), Lighting::default());
    let instance =
        world.start(&effect("points p { from x }; mist p radius=0.3 density=0.5", &ball(200)), 0);
    world
        .runtime
        .set_transform(
            instance,
            Mat4::from_translation(0.7 * Vec3::X) * Mat4::from_scale(Vec3::splat(0.5)),
        )
        .unwrap();
    let view = View::new(&world.gpu.device, settings()).unwrap();
    world.gpu.run(|encoder| {
        world.runtime.rasterize(encoder).unwrap();
        world.runtime.draw_fog(encoder, &view, &frame(&dark, &air)).unwrap();
    });
    let left = Image::download(&world.gpu, view.transmittance());
    assert!(left.0[CENTRE + 11].x < 0.8 && left.0[CENTRE - 11].x == 1.0);
    assert_eq!(world.runtime.stats().pool.bricks, 0);
}
