//! The solid floor, and the ring that a blast rolls along it.

use super::*;

fn on_floor(cells: [u32; 3], height: f32) -> FluidSettings {
    let mut settings = settings(cells);
    settings.floor = Some(height);
    settings
}

fn blast(radius: f32, speed: f32) -> Stirrer {
    let mut blast = ball(Vec3::ZERO, radius, Vec3::ZERO);
    blast.burst = speed;
    blast
}

#[test]
fn the_window_rests_on_the_floor_and_is_closed_only_there() {
    let mut air = Air::new(on_floor([16; 3], -0.3));
    for (height, bottom, is_closed) in [(-50.0, -0.3, true), (2.7, 0.7, false), (0.0, -0.3, true)] {
        air.centre = height * Vec3::Y;
        air.step(0.0, &[]);
        assert_close(air.fluid.window().0.y, bottom, 1e-6);
        air.blow(|_| Vec3::NEG_Y);
        air.step(0.0, &[]);
        let faces = air.faces();
        let lowest = cells(ivec3(16, 1, 16)).map(|cell| faces.cell(cell).y.abs());
        assert_eq!(lowest.fold(0.0, f32::max), f32::from(!is_closed));
    }
}

#[test]
fn projection_works_against_a_floor() {
    for cells in [[64; 3], [96, 16, 96], [37, 21, 50]] {
        let mut air = Air::new(on_floor(cells, 0.0));
        let middle = Vec3::Y * (3.0 - 0.5 * cells[1] as f32);
        let bell = |place: Vec3| (-place.distance_squared(middle) / 18.0).exp();
        let is_open = |place: Vec3| f32::from(place.y > middle.y - 2.9);
        air.blow(|place| vec3(2.0, -4.0 * is_open(place), 1.0) * bell(place));
        let before = air.faces().divergence();
        air.step(0.0, &[]);
        let removed = 1.0 - air.faces().divergence() / before;
        println!("{cells:?}: {:.2}% of the divergence removed", 100.0 * removed);
        assert!(removed >= 0.9);
    }
}

#[test]
fn a_blast_on_the_floor_sends_all_its_air_through_a_hemisphere() {
    let mut air = Air::new(on_floor([40, 24, 40], 0.0));
    air.step(STEP, &[blast(0.8, 15.0)]);
    let field = air.velocity();
    let shell = field.places().filter(|(place, _)| (place.length() - 2.0).abs() < CELL);
    let flux: Vec<_> = shell.map(|(at, texel)| texel.truncate().dot(at) * at.length()).collect();
    assert_close(flux.iter().sum::<f32>() / flux.len() as f32, 15.0 * 0.8 * 0.8, 0.1);
}

#[test]
fn a_blast_on_the_floor_leaves_a_dense_ring_all_round_that_fills_in() {
    let mut air = Air::new(on_floor([40, 16, 40], 0.0));
    (0..4).for_each(|_| air.step(STEP, &[blast(0.8, 8.0)]));
    air.wait(0.4);
    let ring = air.history();
    assert!(ring.at(0.3 * Vec3::Y).w > 0.7);
    let rims = (0..16).map(|turn| {
        let (sin, cos) = (turn as f32 * std::f32::consts::TAU / 16.0).sin_cos();
        let density = |radius: f32| 1.0 - ring.at(vec3(radius * cos, 0.3, radius * sin)).w;
        let along = (0..18).map(|cell| cell as f32 * CELL).map(|radius| (density(radius), radius));
        let (densest, radius) = along.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        assert!(densest > 1.25 && density(4.5) < 1.1, "{densest} and {}", density(4.5));
        radius
    });
    let radii: Vec<_> = rims.collect();
    println!("the rim's radii: {radii:?}");
    let mean = radii.iter().sum::<f32>() / 16.0;
    radii.iter().for_each(|&radius| assert_close(radius, mean, 0.25));

    (0..120).for_each(|_| air.step(0.125, &[]));
    assert!(air.history().texels.iter().all(|texel| texel.w.abs() < 0.05));
}

#[test]
fn a_minute_of_piling_neither_makes_nor_loses_fog() {
    let mut air = Air::new(on_floor([24, 12, 24], 0.0));
    let volume = air.fluid.window().1.element_product() as f32;
    let (mut densest, mut furthest) = (0.0f32, 0.0f32);
    for step in 0..900 {
        let (sin, cos) = (4.0 * STEP * step as f32).sin_cos();
        let mut spoon = ball(vec3(1.5 * cos, 0.4, 1.5 * sin), 0.5, 3.0 * vec3(-sin, 0.0, cos));
        spoon.clearing = 0.0;
        air.step(2.0 * STEP, &[spoon]);
        if step % 45 == 44 {
            let history = air.history();
            assert!(air.velocity().longest() < 6.0);
            densest = history.texels.iter().map(|texel| 1.0 - texel.w).fold(densest, f32::max);
            furthest = furthest.max(history.cleared().abs() / volume);
        }
    }
    println!("piled to {densest} times its density, the fog's sum strays by {furthest}");
    assert!(densest > 1.2 && furthest < 0.05);
}
