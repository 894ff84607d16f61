//! With the bricks and with the host's geometry.

use super::*;

#[test]
fn half_froxels_and_half_bricks_match_either_alone() {
    let (low, high) = (vec3(-0.8, -0.6, -0.8), vec3(0.8, 0.6, 0.8));
    let mut settings = settings();
    settings.froxels = Some([48, 48, 96]);
    let (mut set, lighting) = (Set::new(settings), sun(vec3(0.7, -0.5, 0.4)));
    let mut draw = |bricks: Option<(Vec3, Vec3)>, bricks_density: f32, shape: Option<Shape>| {
        set.fill_bricks(bricks.unwrap_or((low, high)));
        let density = if bricks.is_some() { bricks_density } else { 0.0 };
        set.volumes[0].0 = Medium {
            scattering: density * medium().scattering,
            absorption: density * medium().absorption,
            ..medium()
        };
        let mut air = air(5.2);
        air.shapes.extend(shape);
        (set.settle(&frame(&lighting, &air)), set.transmittance())
    };
    let wholes = [draw(Some((low, high)), 1.0, None), draw(None, 0.0, Some(cuboid((low, high))))];
    let (behind, in_front) = ((low, high.with_z(0.0)), (low.with_z(0.0), high));
    let (left, right) = ((low, high.with_x(0.0)), (low.with_x(0.0), high));
    let mut thin = cuboid((low, high));
    thin.density = 0.5;
    for (name, half) in [
        ("bricks behind", draw(Some(behind), 1.0, Some(cuboid(in_front)))),
        ("bricks in front", draw(Some(in_front), 1.0, Some(cuboid(behind)))),
        ("bricks towards the sun", draw(Some(left), 1.0, Some(cuboid(right)))),
        ("both everywhere", draw(Some((low, high)), 0.5, Some(thin))),
    ] {
        let errors =
            wholes.each_ref().map(|whole| half.0.error(&whole.0).max(half.1.error(&whole.1)));
        println!("{name}: {errors:?} from all bricks and all froxels");
        assert!(errors[0] < 0.05 && errors[1] < 0.05, "{name}: {errors:?}");
    }
}

#[test]
fn both_kinds_of_fog_shadow_the_hosts_geometry() {
    let mut settings = settings();
    settings.shadow_light = Some(0);
    let (mut set, mut air, lighting) = (Set::new(settings), air(7.0), sun(Vec3::NEG_Y));
    set.fill_bricks((vec3(-0.5, 1.0, -0.5), vec3(0.5, 1.5, 0.5)));
    air.shapes.push(Shape::sphere(Mat4::from_translation(9.0 * Vec3::Y), 0.2));
    let (depth, mut frame) = (set.depth(|_, _| 4.0), frame(&lighting, &air));
    frame.depth = Some(&depth);
    for translucency in [0.0, 0.5] {
        set.volumes[0].0.translucency = translucency;
        set.draw(&frame);
        let shadow = Image::download(&set.studio.gpu, set.view.surface_shadow().unwrap());
        assert_each_close(
            shadow.0[CENTRE],
            (-extinction() * (0.5 * (1.0 - translucency) + 0.4)).exp(),
            0.005,
        );
        assert_eq!(shadow.0[CENTRE + 22], Vec3::ONE);
    }
}

#[test]
fn reduced_resolution_keeps_the_outlines_of_geometry() {
    let [whole, half, quarter] = [1, 2, 4].map(|downscale| {
        let mut settings = settings();
        settings.downscale = downscale;
        let (mut set, mut air, lighting) = (Set::new(settings), air(9.0), sun(Vec3::X));
        air.density = 0.15;
        let depth = set.depth(|x, y| if (x - 0.45).hypot(y - 0.5) < 0.3 { 0.5 } else { 8.0 });
        let mut frame = frame(&lighting, &air);
        frame.depth = Some(&depth);
        set.settle(&frame)
    });
    for reduced in [half, quarter] {
        reduced
            .0
            .iter()
            .zip(&whole.0)
            .for_each(|(found, expected)| assert_each_close(*found, *expected, 0.06));
    }
}

#[test]
fn pixels_share_rays_through_wide_voxels_except_beside_geometry() {
    let [mut shared, mut own] = [Quality::Medium, Quality::High].map(|quality| {
        let mut settings = settings();
        (settings.quality, settings.count_samples) = (quality, true);
        let mut set = Set::new(settings);
        set.studio.splat(&[Volume::new(0.4)], &[Point::new(vec3(0.2, 0.1, -0.5), 1.7, 1.0)]);
        set.volumes = vec![(medium(), Mat4::IDENTITY)];
        set
    });
    let (lighting, mut air) = (sun(vec3(0.7, -0.5, 0.4)), air(9.0));
    air.density = 0.05;
    // A wire in the ball, one pixel wide and between two shared rays.
    for (has_air, wire, most_samples) in [(false, 20.0, 0.14), (true, 20.0, 0.14), (true, 4.3, 0.3)]
    {
        let [found, expected] = [&mut shared, &mut own].map(|set| {
            let depth = set.depth(|x, _| if (x * SIDE as f32) as u32 == 25 { wire } else { 20.0 });
            let mut frame = frame(&lighting, &air);
            (frame.depth, frame.atmosphere) = (Some(&depth), has_air.then_some(&air));
            let light = set.settle(&frame);
            let depth = Image::download(&set.studio.gpu, set.view.depth());
            (light, set.transmittance(), depth.0[CENTRE].x, set.view.stats().samples as f32)
        });
        let errors = [found.0.error(&expected.0), found.1.error(&expected.1)];
        println!("errors {errors:?}, with {} of the samples", found.3 / expected.3);
        // Steps of 40 cm stop at the wire roughly, so there only the mean is close.
        assert!(errors[0] < 0.01 && (errors[1] < 0.005 || wire < 20.0), "{errors:?}");
        let column = |image: &Image| image.0.iter().skip(25).step_by(SIDE as usize).sum();
        assert_each_close(column(&found.1), column(&expected.1), 0.02);
        assert_close(found.2, expected.2, 0.01);
        assert!(found.3 < most_samples * expected.3);
    }
}

/// If the edge snapped to the probes, a slanted one would show as stripes.
#[test]
fn a_hard_shadow_crosses_bricks_smoothly_and_keeps_its_light() {
    let mut set = Set::new(ViewSettings::new(2 * SIDE, 2 * SIDE));
    set.fill_bricks((Vec3::splat(-0.4), Vec3::splat(0.4)));
    let whole = set.draw(&Frame::new(camera(), &sun(Vec3::NEG_Y))).mean().x;
    // Probes are 10 cm apart.
    for edge in [-0.04, -0.02, 0.0, 0.02, 0.04] {
        let mut lighting = set.roofed_sun(false, |x, _| x < 0.0);
        lighting.lights[0].shadow.as_mut().unwrap().clip_from_world *=
            Mat4::from_scale(vec3(6.0, 1.0, 6.0)) * Mat4::from_translation(-edge * Vec3::X);
        let found = 0.8 * set.draw(&Frame::new(camera(), &lighting)).mean().x / whole - 0.4;
        println!("an edge at {edge} m acts as one at {found:.4}");
        assert!((found - edge).abs() < 0.01, "{found} for {edge}");
    }
}
