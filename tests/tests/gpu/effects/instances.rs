//! Many instances in one set of buffers, and the same bits whatever else is going on.

use glam::Mat4;
use usva_runtime::InstanceId;

use crate::world::{World, emitted, floats};

const FIREWORK: &str = r#"
    simulation prewarm=0.05
    param speed 3.0
    event popped
    points rockets {
        emit rate=45
        emit from=popped burst=0.5
        spawn { launch "param.speed" spread=50; set life="0.1 + 0.1 * rand(0)" }
        update { gravity; collide-plane }
        send popped on=death
    }
    points p {
        emit from=popped burst=6
        emit from=rockets rate=40
        spawn { sphere 0.1 speed=1; set life="0.3 * next_rand()" }
        update { curl-noise; drag }
        stage smooth iterations=3 { set v="mix(p.v, points.p(p.id + 1u).v, 0.2)" }
    }"#;

fn state(world: &mut World, instance: InstanceId) -> [Vec<f32>; 2] {
    let points = world.points(instance);
    [floats(&points, "P"), floats(&points, "id")]
}

#[test]
fn births_and_deaths_give_the_same_bits_at_any_frame_rate() {
    let (mut world, effect) = (World::new(), emitted(FIREWORK));
    let loaded = world.runtime.load(&effect, 1).unwrap();
    let mut run = |seed, fps: u32| {
        let instance = world.runtime.spawn(loaded, Mat4::IDENTITY, seed).unwrap();
        world.play(fps / 2, fps.into());
        let state = state(&mut world, instance);
        world.runtime.despawn(instance);
        state
    };
    let first = run(1, 60);
    assert!(first[1].len() > 50);
    assert!(run(1, 60) == first && run(1, 30) == first && run(1, 144) == first);
    assert!(run(2, 60) != first);
}

#[test]
fn a_thousand_instances_cost_the_dispatches_of_one_and_leave_each_other_alone() {
    let (mut world, effect) = (World::new(), emitted(FIREWORK));
    let loaded = world.runtime.load(&effect, 1000).unwrap();
    let spawn =
        |world: &mut World, seed| world.runtime.spawn(loaded, Mat4::IDENTITY, seed).unwrap();
    let cost = |world: &mut World, steps| {
        let before = world.runtime.stats().dispatches;
        world.play(steps, 60.0);
        world.runtime.stats().dispatches - before
    };
    let alone = spawn(&mut world, 7);
    world.play(10, 60.0);
    let single = cost(&mut world, 10);
    let expected = state(&mut world, alone);

    let crowd: Vec<_> = (1..1000).map(|seed| spawn(&mut world, seed)).collect();
    world.play(3, 60.0);
    world.runtime.despawn(crowd[700]);
    let late = spawn(&mut world, 7);
    world.runtime.restart(alone).unwrap();
    // Others end and start while the two run, between steps as well as on them.
    for ended in &crowd[100..120] {
        world.runtime.despawn(*ended);
        spawn(&mut world, 0);
        world.play(1, 120.0);
    }
    world.runtime.set_param(crowd[0], "speed", &[9.0]).unwrap();
    world.play(1, 60.0);
    assert_eq!(10 * cost(&mut world, 9), 9 * single);
    assert!(state(&mut world, late) == expected && state(&mut world, alone) == expected);
    assert_eq!(world.runtime.stats().dropped(), 0);
}

#[test]
fn a_stopped_instance_lets_its_points_live_out() {
    let mut world = World::new();
    let instance = world.run("points p { emit rate=60; spawn { set life=0.5 } }", 30);
    world.runtime.set_emitting(instance, false).unwrap();
    world.play(20, 60.0);
    assert_eq!(world.points(instance).point_count(), 10);
    world.runtime.set_emitting(instance, true).unwrap();
    world.play(20, 60.0);
    assert_eq!(world.points(instance).point_count(), 20);
}

#[test]
fn counts_hold_across_many_blocks() {
    let text = r#"points p capacity=200000 { emit burst=150000; update { kill "p.id % 3u != 1u" } }
        points q { emit from=p on=death burst="f32(parent.id % 1000u == 0u)" { set density="f32(parent.id)" } }"#;
    let mut world = World::new();
    let instance = world.run(text, 2);
    let ids =
        |keep: fn(&u32) -> bool| (0..150_000).filter(keep).map(|id| id as f32).collect::<Vec<_>>();
    assert!(floats(&world.points(instance), "id") == ids(|id| id % 3 == 1));
    assert_eq!(
        floats(&world.named(instance, "q"), "density"),
        ids(|id| id % 3 != 1 && id % 1000 == 0)
    );
}
