//! Over time, and beside walls.

use super::*;

/// Shafts through slats, over billowing ground fog.
fn shafts(set: &Set, is_reversed: bool) -> (Atmosphere, Lighting) {
    let mut air = air(8.0);
    (air.density, air.height.density, air.height.base, air.height.falloff) = (0.1, 1.0, -1.0, 0.3);
    (air.noise.amount, air.noise.scale, air.shadow_distance) = (0.5, 1.5, 3.0);
    (air, set.roofed_sun(is_reversed, |x, z| (1.3 * x + 0.6 * z).rem_euclid(2.0) < 1.0))
}

#[test]
fn a_still_camera_does_not_flicker_and_a_light_fades_in_four_frames() {
    let mut set = Set::new(settings());
    let (air, lighting) = shafts(&set, false);
    let lit = frame(&lighting, &air);
    let mut last = set.settle(&lit);
    let flicker = (0..8).map(|_| {
        let next = set.draw(&lit);
        next.error(&std::mem::replace(&mut last, next.clone()))
    });
    let flicker = flicker.fold(0.0, f32::max);

    let dark = Lighting::default();
    let left =
        (0..4).map(|_| set.draw(&frame(&dark, &air))).last().unwrap().mean().x / last.mean().x;
    println!("flicker {flicker}, glow left {left}");
    assert!(flicker > 0.0 && flicker < 0.01, "{flicker}");
    assert!(left > 0.0 && left < 0.1, "{left}");

    let mut cut = frame(&dark, &air);
    cut.is_cut = true;
    assert_eq!(set.draw(&cut).mean(), Vec3::ZERO);
}

#[test]
fn shadow_maps_cut_shafts_whichever_way_their_depth_runs() {
    let mut set = Set::new(settings());
    let [standard, reversed] = [false, true].map(|is_reversed| {
        let (air, lighting) = shafts(&set, is_reversed);
        set.settle(&frame(&lighting, &air))
    });
    assert!(standard.error(&reversed) < 0.01);
    let open = set.settle(&frame(&sun(Vec3::NEG_Y), &shafts(&set, false).0));
    assert_close(standard.mean().x / open.mean().x, 0.5, 0.15);
}

#[test]
fn history_follows_a_moving_camera() {
    let mut set = Set::new(settings());
    let (air, lighting) = shafts(&set, false);
    let mut moved = frame(&lighting, &air);
    moved.camera.view_from_world *=
        Mat4::from_translation(vec3(0.4, 0.0, 0.3)) * Mat4::from_rotation_y(0.1);
    moved.camera.exposure = 3.0;
    let expected = set.settle(&moved);
    let before = set.settle(&frame(&lighting, &air));
    let stale = Image(before.0.iter().map(|pixel| 3.0 * *pixel).collect()).error(&expected);
    let error = set.draw(&moved).error(&expected);
    assert!(error < 0.15 * stale, "{error} against {stale}");
}

#[test]
fn bright_fog_behind_a_thin_wall_does_not_show() {
    let (mut set, mut air) = (Set::new(settings()), air(30.0));
    air.density = 0.2;
    // The sun falls only behind z = 0, and the roof's texels are a sixth of a metre.
    let lighting = set.roofed_sun(false, |_, z| z < -0.1);
    let lit = set.settle(&frame(&lighting, &air)).mean().x;
    for wall in [3.9, 3.95, 4.0] {
        let depth = set.depth(|_, _| wall);
        let mut walled = frame(&lighting, &air);
        walled.depth = Some(&depth);
        let leak = set.settle(&walled).0.iter().map(|pixel| pixel.x).fold(0.0, f32::max);
        assert!(leak < 1e-4 * lit, "{leak} of {lit} at {wall}");
    }
}

#[test]
fn glowing_shapes_and_mist_just_behind_a_wall_do_not_show() {
    let (mut set, mut air, dark) = (Set::new(settings()), air(30.0), Lighting::default());
    air.medium.emission = Vec3::splat(10.0);
    air.shapes.push(cuboid((vec3(-1.0, -1.0, -2.0), vec3(1.0, 1.0, -0.02))));
    set.studio.rasterize(&[Volume::new(1.0)], &[]);
    set.volumes = vec![(Medium::default(), Mat4::IDENTITY)];
    let points = set.studio.upload(&[Point::new(vec3(0.0, 0.0, -0.12), 0.1, 50.0)]);
    let (mist, mut open) = ([&points], frame(&dark, &air));
    open.mist = &mist;
    let glow = set.settle(&open).0[CENTRE].x;
    for wall in [3.8, 3.9, 4.0] {
        let (depth, mut walled) = (set.depth(|_, _| wall), open);
        walled.depth = Some(&depth);
        let leak = set.settle(&walled).0.iter().map(|pixel| pixel.x).fold(0.0, f32::max);
        assert!(leak < 1e-4 * glow, "{leak} of {glow} at {wall}");
    }
}

#[test]
fn a_minute_of_stirring_leaves_a_trail_but_does_not_drain_height_fog() {
    let (mut set, mut air, dark) = (Set::new(settings()), air(9.0), Lighting::default());
    (air.height.density, air.height.base, air.height.falloff) = (0.5, -1.0, 0.4);
    let mut small = FluidSettings::default();
    small.cells = [24, 24, 24];
    let mut fluid = Fluid::new(&set.studio.gpu.device, small).unwrap();
    let floor = set.depth(|_, _| NEAR / 0.55);
    // The optical depth of each column, seen from above.
    let columns = |set: &mut Set, fluid: &Fluid| {
        let mut frame = frame(&dark, &air);
        let from_above = Mat4::look_to_rh(Vec3::Y * 4.0, Vec3::NEG_Y, Vec3::Z);
        frame.camera =
            Camera::new(from_above, Mat4::orthographic_rh(-3.0, 3.0, -3.0, 3.0, 0.0, 10.0));
        (frame.depth, frame.fluid) = (Some(&floor), Some(fluid));
        set.draw(&frame);
        set.transmittance().0.iter().map(|left| -left.x.ln()).collect::<Vec<_>>()
    };
    let still: f32 = columns(&mut set, &fluid).iter().sum();
    for second in 0..60 {
        let Studio { gpu, recorder, .. } = &mut set.studio;
        gpu.run(|encoder| {
            for step in 0..15 {
                let (sin, cos) = (second as f32 + step as f32 / 15.0).sin_cos();
                let foot = vec3(1.2 * cos, -1.5, 1.2 * sin);
                let mut walker = Stirrer::new(foot, foot + 1.8 * Vec3::Y, 0.35);
                walker.velocity = vec3(-1.2 * sin, 0.0, 1.2 * cos);
                fluid
                    .step(&mut recorder.record(encoder), 1.0 / 15.0, Vec3::NEG_Y, &[walker])
                    .unwrap();
            }
        });
    }
    let stirred = columns(&mut set, &fluid);
    let (kept, thinnest) =
        (stirred.iter().sum::<f32>() / still, stirred.iter().copied().fold(f32::MAX, f32::min));
    println!("fog kept after a minute: {kept}");
    assert!(thinnest < 0.3 * still / stirred.len() as f32, "there is a trail");
    assert!((0.8..1.1).contains(&kept), "{kept}");
}

#[test]
fn a_nan_never_enters_the_history() {
    let (mut set, mut air, dark) = (Set::new(settings()), air(6.0), Lighting::default());
    air.density = 0.3;
    // The light is NaN at an exposure of 2.
    let wgsl = "#import fog/incident\n#import fog/view
        fn light_count() -> u32 { return 1u; }
        fn light_bounds(index: u32) -> vec4f { return vec4f(0.0, 0.0, 0.0, 1e9); }
        fn light_at(index: u32, position: vec3f) -> Incident { return Incident(vec3f(0.0, 1.0, 0.0), 1.0, vec3f(1.0)); }
        fn sky_radiance(direction: vec3f, bands: vec2f) -> vec3f {
            return vec3f(1.0, 1.0, bitcast<f32>(select(0u, 0x7fc00000u, view.exposure == 2.0)));
        }";
    set.studio.fog = Some(Fog::with_lights(&set.studio.gpu.device, wgsl).unwrap());
    let good = frame(&dark, &air);
    let (before, mut bad) = (set.settle(&good), good);
    bad.camera.exposure = 2.0;
    assert!(set.draw(&bad).mean().is_finite());
    assert!((0..6).map(|_| set.draw(&good)).last().unwrap().error(&before) < 0.02);
}
