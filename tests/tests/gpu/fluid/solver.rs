//! The projection, stability and the moving window.

use super::*;

#[test]
fn projection_removes_the_divergence_of_a_gaussian_impulse() {
    let mut air = Air::new(FluidSettings::default());
    // Every way to read "six cells wide".
    for (width, sigma) in [
        ("two sigmas each way", 1.5),
        ("full width at half height", 2.548),
        ("one sigma each way", 3.0),
        ("radius at 1/e", 4.243),
        ("sigma", 6.0),
    ] {
        let removed = share_projected_away(&mut air, Vec3::ZERO, sigma);
        println!("six cells as {width}: {:.2}% of the divergence removed", 100.0 * removed);
        assert!(removed >= 0.9);
    }
}

#[test]
fn projection_works_in_windows_of_any_shape() {
    for cells in [[96, 24, 96], [37, 21, 50]] {
        let removed = share_projected_away(&mut Air::new(settings(cells)), vec3(7., 1., -9.), 3.0);
        println!("{cells:?}: {:.2}% of the divergence removed", 100.0 * removed);
        assert!(removed >= 0.9);
    }
}

#[test]
fn a_minute_of_stirring_neither_blows_up_nor_drains_the_fog() {
    let mut air = Air::new(settings([24, 16, 24]));
    let volume = air.fluid.window().1.element_product() as f32;
    let (mut fastest, mut most_cleared) = (0.0f32, 0.0f32);
    for step in 0..900 {
        let (sin, cos) = (4.0 * STEP * step as f32).sin_cos();
        let mut spoon = ball(1.5 * vec3(cos, 0.0, sin), 0.5, 3.0 * vec3(-sin, 0.0, cos));
        spoon.burst = if step % 150 == 50 { 10.0 } else { 0.0 };
        air.step(2.0 * STEP, &[spoon]);
        if step % 30 == 29 {
            let history = air.history();
            assert!(history.longest() < 9.0, "no air moves faster than the spoon for long");
            assert!(history.texels.iter().all(|texel| (-3.0..=1.0).contains(&texel.w)));
            fastest = fastest.max(air.velocity().longest());
            most_cleared = most_cleared.max(history.cleared().abs() / volume);
        }
    }
    air.wait(15.0);
    let (speed, history) = (air.velocity().longest(), air.history());
    let (offset, cleared) = (history.longest(), history.most_cleared());
    println!("stirred: at most {fastest} m/s, and {most_cleared} of the fog cleared");
    println!("15 s later: {speed} m/s, offsets of {offset} m, {cleared} of a cell cleared");
    assert!((1.5..6.0).contains(&fastest) && most_cleared < 0.2);
    assert!(speed < 0.02 && offset < CELL && cleared < 0.01);
}

fn stir_around(air: &mut Air, middle: Vec3) {
    air.centre = middle;
    for step in 0..10 {
        air.step(STEP, &[ball(middle + 0.125 * step as f32 * Vec3::X, 0.5, vec3(3.0, 1.0, 0.0))]);
    }
}

#[test]
fn moving_the_window_leaves_the_world_as_it_was() {
    let mut air = Air::new(settings([40, 24, 30]));
    stir_around(&mut air, Vec3::ZERO);
    let (history, velocity) = (air.history(), air.velocity());
    air.centre = vec3(1.3, -0.55, 0.8);
    air.step(0.0, &[]);
    assert_eq!(air.fluid.window().0 - history.corner, DVec3::new(1.25, -0.5, 0.75));
    assert!(history.most_cleared() > 0.9 && velocity.longest() > 1.0);
    for (place, texel) in air.history().places() {
        assert!(texel.abs_diff_eq(history.at(place), 2e-3), "{texel} at {place}");
    }
    for (place, texel) in air.velocity().places() {
        assert!(texel.abs_diff_eq(velocity.at(place), 0.03), "{texel} at {place}");
    }

    air.centre = Vec3::splat(-5e8);
    air.step(STEP, &[]);
    for field in [air.history(), air.faces()] {
        assert!(field.texels.iter().all(|texel| *texel == Vec4::ZERO));
    }
}

#[test]
fn the_same_stirring_gives_the_same_air_even_ten_kilometres_out() {
    let [near, again, far] = [0.0, 0.0, 1e4].map(|distance| {
        let mut air = Air::new(settings([24; 3]));
        stir_around(&mut air, Vec3::splat(distance));
        air.history()
    });
    assert!(near == again && near.longest() > 0.2);
    assert!(near.texels.iter().zip(&far.texels).all(|(near, far)| near.abs_diff_eq(*far, 0.01)));
}

#[test]
fn violence_and_nan_leave_nothing_behind() {
    let (mut air, mut random) = (Air::new(settings([17, 8, 13])), Random(1));
    for seconds in [1e-9, STEP, 1.0, 1e3, 0.0, STEP] {
        air.blow(|place| if place.x > 0.0 { Vec3::NAN } else { Vec3::INFINITY });
        let mut blast = ball(random.in_cube(), 1.0, 1e8 * random.in_cube());
        blast.burst = random.between(-1e9, 1e9);
        air.step(seconds, &[blast; 64]);
        assert!(air.faces().longest() < 2e3 && air.history().longest().is_finite());
    }
    (0..400).for_each(|_| air.step(0.1, &[]));
    assert!(air.faces().longest() < 0.01 && air.history().longest() < 0.01);
}

#[test]
fn bad_input_is_refused_and_changes_nothing() {
    let mut air = Air::new(settings([8; 3]));
    let (window, good) = (air.fluid.window(), ball(Vec3::ZERO, 1.0, Vec3::X));
    air.centre = Vec3::ONE;
    let mut refusals = vec![
        air.try_step(STEP, &[good; 65]),
        air.try_step(-1.0, &[good]),
        air.try_step(f32::NAN, &[good]),
        air.try_step(STEP, &[good, ball(Vec3::NAN, 1.0, Vec3::X)]),
        air.try_step(STEP, &[ball(Vec3::ZERO, -1.0, Vec3::X)]),
        air.try_step(STEP, &[ball(Vec3::ZERO, 1.0, Vec3::INFINITY)]),
        Fluid::new(&air.gpu.device, settings([64, 0, 64])).map(drop),
        Fluid::new(&air.gpu.device, settings([4096; 3])).map(drop),
    ];
    air.centre = Vec3::NAN;
    refusals.push(air.try_step(STEP, &[]));
    assert!(refusals.iter().all(|refusal| matches!(refusal, Err(Error::Setting(_)))));
    assert_eq!((air.fluid.window(), air.history().cleared()), (window, 0.0));
}

#[test]
fn steady_steps_create_nothing() {
    let mut air = Air::new(settings([32; 3]));
    let mut after_stirring = |middle| {
        stir_around(&mut air, middle);
        let counters = air.gpu.device.get_internal_counters().hal;
        [counters.buffers, counters.textures, counters.bind_groups].map(|count| count.read())
    };
    assert_eq!(after_stirring(Vec3::ZERO), after_stirring(Vec3::ONE));
    assert_close(air.fluid.gpu_bytes() as f64, 54 * 32 * 32 * 32, 0.03);
}
