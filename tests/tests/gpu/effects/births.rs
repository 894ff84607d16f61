//! When and where points are born, and when they die.

use glam::{Mat4, Quat, Vec3, vec3};
use usva_runtime::Quality;

use crate::assert_close;
use crate::world::{World, effect, emitted, floats, integers, table, vectors};

#[test]
fn a_stream_is_even_within_steps_and_dies_on_time() {
    let text =
        r#"points p { emit rate=250; spawn { set v="0, 3, 0" life=0.5 }; update { gravity } }"#;
    let points = World::new().outcome(text, 60);
    // Point n is born at (n + 1) / 250 seconds.
    assert_eq!(integers(&points, "id"), (125..250).collect::<Vec<_>>());
    for ((id, age), place) in (125..).zip(floats(&points, "age")).zip(vectors(&points, "P")) {
        let flown = 1.0 - (id + 1) as f32 / 250.0;
        assert!((age - flown).abs() < 1e-5, "{id}: {age}");
        assert!((place.y - flown * (3.0 - 4.905 * flown)).abs() < 1e-4, "{id}: {place}");
    }
}

#[test]
fn bursts_come_at_their_times_and_on_a_rising_condition() {
    let text = r#"param fire #false
        points p {
            emit burst=2 { set kind=0 }
            emit burst=3 at=0.11 every=0.2 { set kind=1 }
            emit burst=5 when="param.fire" { set kind=2 }
            attribute kind type=i32
            attribute born time
        }"#;
    let mut world = World::new();
    let instance = world.run(text, 0);
    assert_eq!(world.points(instance).point_count(), 2);
    for fire in [0.0, 1.0, 1.0, 0.0, 1.0, 1.0] {
        world.runtime.set_param(instance, "fire", &[fire]).unwrap();
        world.play(5, 60.0);
    }
    let points = world.points(instance);
    let kinds = integers(&points, "kind");
    let times = |kind| {
        let born = floats(&points, "born").into_iter().zip(&kinds).filter(|(_, it)| **it == kind);
        born.map(|(time, _)| (time * 1000.0).round()).collect::<Vec<_>>()
    };
    assert_eq!(times(1), [110.0, 110.0, 110.0, 310.0, 310.0, 310.0]);
    assert_eq!(times(2), [[100.0; 5], [350.0; 5]].concat());
}

#[test]
fn a_fast_emitter_leaves_no_gaps_and_a_teleport_leaves_no_trail() {
    let text = r#"simulation space=world
        points p { emit distance=10; attribute speed "emitter.v.x" }
        points thrown { emit rate=60 inherit=0.5; spawn { set v="0, 1, 0" } }"#;
    for fps in [30.0, 144.0] {
        let mut world = World::new();
        let instance = world.run(text, 0);
        let tilt = Mat4::from_quat(Quat::from_rotation_x(std::f32::consts::FRAC_PI_2));
        world.runtime.teleport(instance, tilt).unwrap();
        world.play(1, f64::INFINITY);
        for frame in 1..=(fps / 2.0) as u32 {
            let place = Vec3::X * 120.0 * frame as f32 / fps as f32;
            world.runtime.set_transform(instance, Mat4::from_translation(place) * tilt).unwrap();
            world.play(1, fps);
        }
        world.play(1, 60.0);
        let velocity = vectors(&world.named(instance, "thrown"), "v")[10];
        assert!(velocity.abs_diff_eq(vec3(60.0, 0.0, 1.0), 1e-3), "{velocity}");
        world.runtime.teleport(instance, Mat4::IDENTITY).unwrap();
        world.play(2, 60.0);
        let points = world.points(instance);
        assert_eq!(points.point_count(), 600);
        for (number, place) in (1..).zip(vectors(&points, "P")) {
            assert!(place.abs_diff_eq(Vec3::X * 0.1 * number as f32, 1e-3), "{number}: {place}");
        }
        assert_close(floats(&points, "speed")[300], 120.0, 1e-4);
    }
}

#[test]
fn local_space_turns_gravity_and_wind_and_leaves_points_where_they_are() {
    let mut world = World::new();
    world.runtime.set_gravity(Vec3::NEG_Y * 2.0).unwrap();
    world.runtime.set_wind(Vec3::X * 3.0).unwrap();
    let text = "points p { emit burst=1; update { gravity } }; points q { emit burst=1; update { drag 1e6 } }";
    let instance = world.run(text, 0);
    let turn = Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
    let transform = Mat4::from_scale_rotation_translation(Vec3::splat(5.0), turn, Vec3::ONE);
    world.runtime.teleport(instance, transform).unwrap();
    world.play(60, 60.0);
    assert!(vectors(&world.points(instance), "P")[0].abs_diff_eq(Vec3::NEG_X, 1e-4));
    assert!(vectors(&world.named(instance, "q"), "v")[0].abs_diff_eq(Vec3::NEG_Y * 3.0, 1e-4));
}

#[test]
fn shapes_are_filled_evenly() {
    let mut world = World::new();
    let mut scatter = |shape: &str| {
        let points =
            world.outcome(&format!("points p {{ emit burst=20000; spawn {{ {shape} }} }}"), 0);
        (vectors(&points, "P"), vectors(&points, "v"))
    };
    let mean =
        |values: &[Vec3], of: fn(Vec3) -> f32| values.iter().copied().map(of).sum::<f32>() / 2e4;
    let (ball, _) = scatter("sphere 2");
    assert_close(mean(&ball, Vec3::length_squared), 0.6 * 4.0, 0.02);
    assert_close(mean(&ball, |place| place.y * place.y), 0.2 * 4.0, 0.03);
    let (ring, _) = scatter("disc 2 normal=\"1, 0, 0\" hollow=0.5");
    assert_close(mean(&ring, Vec3::length_squared), 2.5, 0.02);
    assert!(mean(&ring, |place| place.x.abs()) < 1e-5);
    let (block, cone) = scatter("box \"1, 2, 6\"; launch 2 direction=\"0, 0, -1\" spread=60");
    assert_close(mean(&block, |place| place.z * place.z), 3.0, 0.03);
    assert_close(mean(&cone, |velocity| -velocity.z), 1.5, 0.01);
    assert!(cone.iter().all(|velocity| velocity.z < -0.9999));
}

#[test]
fn children_follow_their_parents_paths() {
    let text = r#"
        points p { emit from=rockets rate=90 inherit=0.25; attribute born time; attribute at "p.P" type=vec3f; attribute of p.parent type=u32 }
        points rockets { emit burst=100; spawn { set v="8.0, f32(p.id), 0.0" life=0.5 } }
        points spaced { emit from=rockets distance=5 when="parent.id == 0u" }
        points embers { emit from=rockets on=death burst=3 { set density="parent.v.y" } }"#;
    let mut world = World::new();
    let instance = world.run(text, 40);
    let points = world.points(instance);
    assert_eq!(points.point_count(), 100 * 45);
    let rows = integers(&points, "of").into_iter().zip(floats(&points, "born"));
    for (((parent, born), at), v) in rows.zip(vectors(&points, "at")).zip(vectors(&points, "v")) {
        let flight = vec3(8.0, parent as f32, 0.0);
        assert!(
            at.abs_diff_eq(flight * born, 1e-3) && v == flight / 4.0,
            "{parent}: {at} at {born}"
        );
    }
    assert!(world.named(instance, "spaced").point_count().abs_diff(20) <= 1);
    let expected: Vec<_> = (0..300).map(|number| (number / 3) as f32).collect();
    assert_eq!(floats(&world.named(instance, "embers"), "density"), expected);
}

#[test]
fn points_of_a_file_can_be_emitted_and_can_die() {
    let mut file = table(&[Vec3::X, Vec3::Y, Vec3::Z]);
    file.set_i32("id", 1, vec![70, 5, 31]).unwrap();
    file.set_f32("wide", 5, (0..15).map(|n| n as f32).collect()).unwrap();
    let text = r#"
        points p { from x; emit rate=60 pick="id + 1u" }
        points mortal { from x; update { kill "p.id == 70u && time > 0.05" } }
        points finder { emit burst=3 at=0.08; spawn { set P="points.mortal(array(70u, 5u, 31u)[p.id]).P" } }"#;
    let mut world = World::new();
    let instance = world.start(&effect(text, &file.into_pack().unwrap()), 0);
    world.play(5, 60.0);
    let points = world.points(instance);
    assert_eq!(vectors(&points, "P"), [Vec3::Y, Vec3::Z, Vec3::X, Vec3::Y, Vec3::Z]);
    assert_eq!((integers(&points, "id"), floats(&points, "wide")[5]), (vec![0, 1, 2, 3, 4], 10.0));
    assert_eq!(integers(&world.named(instance, "mortal"), "id"), [5, 31]);
    assert_eq!(vectors(&world.named(instance, "finder"), "P"), [Vec3::ZERO, Vec3::Y, Vec3::Z]);
}

#[test]
fn between_steps_points_appear_and_vanish_at_their_own_moments() {
    let text = r#"points p { emit rate=1000; spawn { set v="1, 0, 0" life=0.0205 } }"#;
    let mut world = World::new();
    let instance = world.run(text, 3);
    world.play(1, 1.0 / 0.0072);
    let points = world.points(instance);
    assert_eq!(integers(&points, "id"), (36..57).collect::<Vec<_>>());
    for (id, place) in (36..).zip(vectors(&points, "P")) {
        assert!((place.x - (0.0572 - 0.001 * (id + 1) as f32)).abs() < 1e-5, "{id}: {place}");
    }
}

#[test]
fn tiers_scale_count_and_life_and_prewarming_equals_playing() {
    let text = "points p { emit rate=120; emit burst=1; spawn { launch spread=90; set life=2 }; update { curl-noise } }";
    let mut world = World::new();
    let played = world.outcome(text, 30);
    let warmed = world.outcome(&format!("simulation prewarm=0.25; {text}"), 15);
    assert_eq!((played.point_count(), floats(&played, "P")), (61, floats(&warmed, "P")));

    world.runtime.set_quality(Quality::Low);
    let low = world.outcome(&format!("quality low count=0.25 life=0.5; {text}"), 30);
    assert_eq!(floats(&low, "life"), [1.0; 16]);
}

#[test]
fn a_full_pool_keeps_its_oldest_and_reports_the_rest() {
    let mut world = World::new();
    let loaded =
        world.runtime.load(&emitted("points p capacity=50 pool=120 { emit rate=600 }"), 3).unwrap();
    let instances =
        [0, 1, 2].map(|seed| world.runtime.spawn(loaded, Mat4::IDENTITY, seed).unwrap());
    world.play(3, 60.0);
    world.runtime.set_emitting(instances[2], false).unwrap();
    world.play(7, 60.0);
    let counts = instances.map(|instance| world.points(instance).point_count());
    assert_eq!(counts, [50, 40, 30]);
    let stats = world.runtime.stats();
    assert_eq!((stats.points, stats.dropped()), (120, 110));
    assert!(stats.warnings()[0].starts_with("110 of `p` found no room"));
}

#[test]
fn a_parents_burst_comes_each_time_its_condition_turns_true() {
    let text = r#"points parents { emit rate=30; spawn { set life=0.35 } }
        points p { emit from=parents burst=1 when="parent.age % 0.2 > 0.11 && parent.id < 5u"; attribute of p.parent type=u32 }
        points ticks { emit burst=1 every=0.005; attribute born time }"#;
    let mut world = World::new();
    let loaded = world.runtime.load(&emitted(text), 2).unwrap();
    let instance = world.runtime.spawn(loaded, Mat4::IDENTITY, 0).unwrap();
    world.play(12, 60.0);
    world.runtime.spawn(loaded, Mat4::IDENTITY, 1).unwrap();
    world.play(28, 60.0);
    assert_eq!(integers(&world.points(instance), "of"), [0, 1, 2, 3, 4, 0, 1, 2, 3, 4]);
    for (number, born) in floats(&world.named(instance, "ticks"), "born").into_iter().enumerate() {
        assert!((born - 0.005 * number as f32).abs() < 1e-4, "{number}: {born}");
    }
}

#[test]
fn a_files_directions_turn_with_the_emitter_and_a_life_is_scaled_once() {
    let mut file = table(&[Vec3::X]);
    file.set_f32("N", 3, vec![1.0, 0.0, 0.0]).unwrap();
    let text = r#"simulation space=world; quality medium life=0.5
        points p { from x; spawn { set life=2 } }
        points child { emit from=p burst=1; spawn { set life=parent.life } }"#;
    let mut world = World::new();
    let instance = world.start(&effect(text, &file.into_pack().unwrap()), 0);
    world.runtime.teleport(instance, Mat4::from_rotation_z(std::f32::consts::FRAC_PI_2)).unwrap();
    assert!(vectors(&world.points(instance), "N")[0].abs_diff_eq(Vec3::Y, 1e-5));
    assert_eq!(floats(&world.named(instance, "child"), "life"), [1.0]);
}
