//! Wheels, and the samples' master effect for tyres.

use glam::{Mat4, Vec3};
use usva_runtime::{EffectId, InstanceId, Quality};

use crate::world::{World, emitted, floats, mean, sample, vectors};

#[test]
fn a_wheel_throws_in_step_with_its_slide_and_along_it() {
    // Its tread moves at a tenth of `rpm`.
    let effect = emitted(
        r#"param rpm 0.0; param slip 0.0; param speed 0.0; param height 0.0
        points wheel template=wheels radius="3.0 / PI" width=0.5 rpm="param.rpm" slip="param.slip" \
            velocity="0, 0, param.speed" contact="-(3.0 / PI + param.height) * up"
        points p template=wheel-spray wheels=wheel count=400 { spawn { fling carry=0 } }"#,
    );
    let mut world = World::new();
    let loaded = world.runtime.load(&effect, 7).unwrap();
    let cases = [
        [100.0, 0.0, 10.0, 0.0],
        [100.0, 0.2, 8.0, 0.0],
        [100.0, 0.5, 5.0, 0.0],
        [100.0, 1.0, 0.0, 0.0],
        [0.0, -1.0, 10.0, 0.0],
        [-100.0, 1.0, 0.0, 0.0],
        [100.0, 1.0, 0.0, 0.3],
    ];
    let wheels = cases.map(|values| {
        let wheel = world.runtime.spawn(loaded, Mat4::IDENTITY, 1).unwrap();
        for (name, value) in ["rpm", "slip", "speed", "height"].into_iter().zip(values) {
            world.runtime.set_param(wheel, name, &[value]).unwrap();
        }
        wheel
    });
    world.play(60, 60.0);
    let thrown = wheels.map(|wheel| world.points(wheel));
    for (points, expected) in thrown.iter().zip([0.0, 400.0, 1000.0, 2000.0, 2000.0, 2000.0, 0.0]) {
        let count = points.point_count() as f32;
        assert!((count - expected).abs() <= 0.05 * expected, "{count} for {expected}");
    }
    let [light, spinning, locked, reversing] = [1, 3, 4, 5].map(|case| {
        let velocities = vectors(&thrown[case], "v");
        velocities.iter().sum::<Vec3>() / velocities.len() as f32
    });
    assert!(
        spinning.z < -2.0 && locked.z > 2.0 && reversing.z > 2.0,
        "{spinning} {locked} {reversing}"
    );
    assert!(spinning.length() > 4.0 * light.length(), "{spinning} {light}");
    // Only a tread that turns carries things up its arc.
    assert!(spinning.y > 1.5 * locked.y && reversing.y > 1.5 * locked.y, "{spinning} {locked}");
}

#[test]
fn debug_lines_show_the_tyre_and_the_velocity() {
    let points = World::new().outcome(
        r#"points wheel template=wheels radius=0.4 width=0.2 rpm=100 slip=0.5 velocity="0, 0, 7"
        points p template=wheel-debug wheels=wheel"#,
        3,
    );
    let (starts, tips) = (vectors(&points, "P"), vectors(&points, "tip"));
    let hub = starts[62];
    let is_on_rim = |it: Vec3| (it.y.hypot(it.z) - 0.4).abs().max((it.x.abs() - 0.1).abs()) < 1e-4;
    assert!(starts[..48].iter().all(|start| is_on_rim(*start - hub)), "{starts:?}");
    assert!((tips[62] - hub).abs_diff_eq(0.7 * Vec3::Z, 1e-4));
}

#[test]
fn a_body_shoves_smoke_out_of_its_way_and_thins_it() {
    let points = World::new().outcome(
        r#"points p { emit burst=500; spawn { box "8, 0.5, 0.5" }; update { drag 2; disperse 2 } }"#,
        90,
    );
    let (places, densities) = (vectors(&points, "P"), floats(&points, "density"));
    assert!(places.iter().all(|place| place.abs().max_element() > 1.0));
    let far = || places.iter().zip(&densities).filter(|(place, _)| place.x.abs() > 3.0);
    assert!(far().count() > 100 && far().all(|(_, density)| *density == 1.0));
    assert!(densities.iter().filter(|density| **density < 0.7).count() > 50);
}

/// With its rear wheels spinning on the spot.
fn car(world: &mut World, loaded: EffectId, temperature: f32, surface: &str) -> InstanceId {
    let car = world.runtime.spawn(loaded, Mat4::IDENTITY, 2).unwrap();
    world.runtime.set_param(car, "rpm", &[0.0, 0.0, 400.0, 400.0]).unwrap();
    world.runtime.set_param(car, "slip", &[0.0, 0.0, 1.0, 1.0]).unwrap();
    world.runtime.set_param(car, "temperature", &[temperature]).unwrap();
    put_on(world, car, surface);
    car
}

fn put_on(world: &mut World, car: InstanceId, surface: &str) {
    ["surface-rl", "surface-rr"]
        .iter()
        .for_each(|it| world.runtime.set_param_row(car, it, surface).unwrap());
}

#[test]
fn the_tyres_follow_temperature_and_their_table() {
    let mut world = World::new();
    let loaded = world.runtime.load(&sample("tyre/tyres.kdl"), 12).unwrap();
    // The compound smokes from 110 °C, and fully from 230.
    let temperatures = [20.0, 110.0, 130.0, 150.0, 170.0, 190.0, 210.0, 230.0, 400.0];
    let cars = temperatures.map(|temperature| car(&mut world, loaded, temperature, "tarmac"));
    world.play(6, 60.0);
    let clouds = cars.map(|car| world.named(car, "cloud"));
    let smoke = clouds.each_ref().map(|cloud| floats(cloud, "density").iter().sum::<f32>());
    println!("smoke at {temperatures:?} °C: {smoke:?}");
    assert_eq!(smoke[..2], [0.0; 2]);
    let rises = || smoke[1..8].windows(2).map(|pair| (pair[1] - pair[0]) / smoke[7]);
    assert!(
        rises().all(|rise| (0.02..0.3).contains(&rise)) && (smoke[8] / smoke[7] - 1.0).abs() < 0.02
    );
    let [brief, lingering] = [2, 7].map(|car| mean(floats(&clouds[car], "life")));
    assert!(brief < 0.7 && lingering > 2.5, "{brief} {lingering}");
    assert!(vectors(&clouds[7], "P").iter().all(|place| place.z < -0.8), "idle wheels smoke");
    let flecks = [0, 7].map(|car| world.named(cars[car], "debris").point_count());
    assert!(flecks[0] == 0 && flecks[1] > 10, "{flecks:?}");
    assert_eq!(world.named(cars[7], "puffs").point_count(), 0);
    cars.into_iter().for_each(|car| world.runtime.despawn(car));

    let compiled =
        |world: &World| world.gpu.device.get_internal_counters().hal.compute_pipelines.read();
    let before = compiled(&world);
    let table = include_str!("../../../../samples/tyre/surfaces.csv");
    let refusal = world.runtime.table_row(loaded, "surfaces", "ash").unwrap_err().to_string();
    assert!(refusal.contains("no row `ash`"), "{refusal}");
    let refusal =
        world.runtime.set_table(loaded, "surfaces", table.replace("depth", "deep").as_bytes());
    assert!(refusal.unwrap_err().to_string().contains("no column `depth`"));
    let longer = format!("{table}ash,1 0 1,0.2,1,stone,500,0.01,1\n");
    world.runtime.set_table(loaded, "surfaces", longer.as_bytes()).unwrap();

    let [ash, border] = ["ash", "tarmac"].map(|surface| car(&mut world, loaded, 20.0, surface));
    world.play(1, 60.0);
    put_on(&mut world, border, "ash");
    // It is then two thirds of the way there, and has thrown 21/9 of a step's debris, against 7.
    world.play(6, 60.0);
    let color = vectors(&world.named(ash, "cloud"), "Cd")[0];
    assert!(color.abs_diff_eq(Vec3::new(1.0, 0.0, 1.0), 1e-5), "{color}");
    let [whole, part] = [ash, border].map(|car| world.named(car, "debris").point_count() as f32);
    assert!(whole > 300.0 && (part / whole - 1.0 / 3.0).abs() < 0.05, "{whole} {part}");
    let [deep, shallow] =
        [ash, border].map(|car| floats(&world.named(car, "cloud"), "swell").pop().unwrap());
    assert!((deep - 1.15).abs() < 1e-3 && (shallow - 1.059).abs() < 1e-3, "{deep} {shallow}");

    // What it has thrown stays with the ground there, when the car climbs away.
    world.runtime.teleport(border, Mat4::from_translation(Vec3::new(0.0, 50.0, 90.0))).unwrap();
    world.play(2, 60.0);
    let debris = vectors(&world.named(border, "debris"), "P");
    assert!(debris.iter().all(|it| (it.y < 3.0 && it.z < 3.0) || it.z > 85.0));

    // At the lowest tier there are sprites for the volume, and ash throws no debris.
    world.runtime.set_quality(Quality::Low);
    world.runtime.restart(ash).unwrap();
    world.play(6, 60.0);
    let counts = ["cloud", "debris", "puffs"].map(|name| world.named(ash, name).point_count());
    assert!(counts[..2] == [0, 0] && counts[2] > 0, "{counts:?}");
    assert_eq!(compiled(&world), before);
}
