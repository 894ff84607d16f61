//! What stirrers leave in the history.

use super::*;

#[test]
fn a_trace_fills_in_at_the_stated_rate_however_small_the_steps() {
    let mut slow = settings([8; 3]);
    slow.refill = 30.0;
    let mut air = Air::new(slow);
    let mut half = ball(Vec3::ZERO, 10.0, Vec3::ZERO);
    half.clearing = 0.75;
    air.step(0.0, &[half]);
    assert_close(air.history().cleared(), 6.0, 1e-6);
    // Each step takes away less than half of an f16's last bit.
    (0..240).for_each(|_| air.step(1.0 / 240.0, &[]));
    assert_close(6.0 - air.history().cleared(), 6.0 * (1.0 - (-1.0f64 / 30.0).exp()), 0.03);
}

#[test]
fn wind_carries_a_trace_without_blurring_it_away() {
    let mut calm = settings([48, 16, 16]);
    (calm.drag, calm.refill, calm.piling) = (0.0, 1e9, 0.0);
    let mut air = Air::new(calm);
    air.step(0.0, &[ball(-Vec3::X, 0.6, Vec3::ZERO)]);
    let before = air.history();
    for _ in 0..30 {
        air.blow(|_| 2.0 * Vec3::X);
        air.step(STEP, &[]);
    }
    let after = air.history();
    let (lag, peak) = (after.middle_of_clearing().distance(Vec3::X) / CELL, after.most_cleared());
    println!("after eight cells, it lags by {lag} of one and its peak is {peak}");
    // Worked on the CPU, the limited scheme lags by 0.61 and keeps 0.91; plain interpolation keeps 0.65.
    assert!(lag < 0.7 && peak > 0.85);
    // The limiter does not conserve volume: a trace only five cells wide gains a tenth.
    assert_close(after.cleared(), before.cleared(), 0.12);
    assert!(after.at(Vec3::X).truncate().distance(-2.0 * Vec3::X) < 0.05);
}

#[test]
fn a_walker_leaves_a_swirling_trail_that_fills_in() {
    let spin_left = |vorticity| {
        let mut settings = settings([40, 16, 24]);
        settings.vorticity = vorticity;
        let mut air = Air::new(settings);
        for step in 0..60 {
            let place = Vec3::X * (2.0 * STEP * step as f32 - 2.0);
            let mut walker = Stirrer::new(place - 0.6 * Vec3::Y, place + 0.6 * Vec3::Y, 0.4);
            walker.velocity = 2.0 * Vec3::X;
            air.step(STEP, &[walker]);
        }
        let trail = air.history();
        let behind = trail.at(Vec3::X);
        assert!(behind.w > 0.3 && behind.x < -0.2, "{behind}");
        assert!(trail.at(vec3(0.0, 0.0, 2.0)).w < 0.01);
        air.wait(1.0);
        let velocity = air.velocity();
        // The air that followed the walker comes back round its sides.
        assert!(velocity.places().any(|(_, velocity)| velocity.x < -0.03));
        air.wait(8.0);
        // Three times `refill` has passed.
        assert!(air.history().most_cleared() < 1.05 * (-3.0f32).exp());
        velocity.texels.iter().map(|texel| texel.truncate().length_squared()).sum::<f32>()
    };
    let (without, with) = (spin_left(0.0), spin_left(1.0));
    println!("confinement keeps {} times the energy", with / without);
    assert!(with > 1.3 * without);
}

#[test]
fn a_projectile_thinner_than_a_cell_leaves_an_unbroken_tunnel() {
    let mut air = Air::new(settings([32, 16, 16]));
    // Along the cells' edges, as far from their centres as can be, and from far away.
    let mut bullet = Stirrer::new(-1e8 * Vec3::X, 1e8 * Vec3::X, 0.01);
    bullet.velocity = 400.0 * Vec3::X;
    air.step(STEP, &[bullet]);
    air.wait(0.5);
    let tunnel = air.history();
    for x in -12..12 {
        assert!(tunnel.at(vec3(x as f32 * CELL, 0.0, 0.0)).w > 0.35);
        assert!(tunnel.at(vec3(x as f32 * CELL, 1.0, 0.0)).w < 0.01);
    }
}

#[test]
fn a_burst_blows_at_its_speed_and_leaves_a_growing_ring() {
    let mut plain = settings([40; 3]);
    plain.piling = 0.0;
    let mut air = Air::new(plain);
    let mut blast = ball(Vec3::ZERO, 0.8, Vec3::ZERO);
    blast.burst = 15.0;
    air.step(STEP, &[blast]);
    // The mean outward part, on a sphere, times the square of its radius.
    let outward = |field: Field, radius: f32| {
        let shell = field.places().filter(|(place, _)| (place.length() - radius).abs() < CELL);
        let parts: Vec<_> =
            shell.map(|(at, texel)| texel.truncate().dot(at) * at.length()).collect();
        parts.iter().sum::<f32>() / parts.len() as f32
    };
    assert_close(outward(air.velocity(), 2.0), 15.0 * 0.8 * 0.8, 0.1);
    let mut volumes = vec![air.history().cleared()];
    for _ in 0..3 {
        air.wait(0.1);
        volumes.push(air.history().cleared());
    }
    println!("the hole's cubic metres, 0.1 s apart: {volumes:?}");
    assert!(volumes.is_sorted() && volumes[3] > 5.0 * volumes[0]);
    assert!(outward(air.history(), 2.5) < -1.0, "the air around the hole came from further in");
}

#[test]
fn every_one_of_64_stirrers_acts() {
    let mut air = Air::new(settings([36, 12, 36]));
    let place = |index: i32| ivec3(index % 8 - 4, 0, index / 8 - 4).as_vec3() + 0.125;
    let stirrers: Vec<_> = (0..64).map(|index| ball(place(index), 0.2, Vec3::ZERO)).collect();
    air.step(STEP, &stirrers);
    let history = air.history();
    for stirrer in stirrers {
        assert_eq!([0.0, 0.5].map(|aside| history.at(stirrer.from + aside).w), [1.0, 0.0]);
    }
}

#[test]
fn a_trail_stays_open_at_any_speed_and_winds_from_side_to_side() {
    for speed in [1.0, 4.0] {
        let mut air = Air::new(settings([48, 16, 24]));
        for step in 0..(6.0 / speed / STEP) as u32 {
            let place = Vec3::X * (speed * STEP * step as f32 - 3.0);
            let mut walker = Stirrer::new(place - 0.6 * Vec3::Y, place + 0.6 * Vec3::Y, 0.5);
            walker.velocity = speed * Vec3::X;
            air.step(STEP, &[walker]);
        }
        let trail = air.history();
        for x in 1..8 {
            let across = (-3..3).map(|z| trail.at(CELL * ivec3(x, 0, z).as_vec3()).w);
            let clearest = across.fold(0.0, f32::max);
            assert!(clearest > 0.3, "{clearest} at {speed} m/s");
        }
        // Without eddies, a straight walk would move no air across its own line.
        let across = |x: f32| [-0.1, 0.1].map(|z| trail.at(vec3(x, 0.0, z)).z).iter().sum::<f32>();
        let swings: Vec<_> = (-8..8).map(|x| 0.5 * across(x as f32 * CELL)).collect();
        assert!(
            swings.iter().any(|&z| z > 0.05) && swings.iter().any(|&z| z < -0.05),
            "{swings:?}"
        );
    }
}
