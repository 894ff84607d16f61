//! What a host relies on.

mod conventions;
mod feedback;
mod host;
mod lifetime;
mod odd_values;
mod sight;

use glam::{Mat4, Vec3};

use crate::world::{World, ball, effect, floats};

const PUFF: &str = r#"param glow 1.0 min=0 max=8
    points p { from x; update { curl-noise "param.glow"; drag } }
    volume smoke voxel=0.15 { splat p color="1, 0.5, 0.2" velocity="p.v" }
    fog smoke scattering=0 absorption=1 emission="param.glow""#;

#[test]
fn instances_share_dispatches_but_keep_their_own_state() {
    let effect = effect(PUFF, &ball(300));
    let mut alone = World::new();
    let single = alone.start(&effect, 2);
    alone.runtime.set_param(single, "glow", &[4.0]).unwrap();
    let frame_cost = |world: &mut World| {
        let before = world.runtime.stats().dispatches;
        world.play(10, 60.0);
        (world.picture(Vec3::ZERO), world.runtime.stats().dispatches - before)
    };
    let expected = frame_cost(&mut alone);

    let mut crowd = World::new();
    let loaded = crowd.runtime.load(&effect, 3).unwrap();
    let away = Mat4::from_translation(Vec3::X * 50.0);
    let [_, early, _] = [0, 1, 3].map(|seed| crowd.runtime.spawn(loaded, away, seed).unwrap());
    assert!(
        crowd.runtime.spawn(loaded, away, 0).unwrap_err().to_string().contains("all 3 instances")
    );
    crowd.play(7, 60.0);
    crowd.runtime.despawn(early);
    let late = crowd.runtime.spawn(loaded, away, 2).unwrap();
    crowd.runtime.set_transform(late, Mat4::IDENTITY).unwrap();
    crowd.runtime.set_param(late, "glow", &[4.0]).unwrap();
    assert!(crowd.runtime.set_param(early, "glow", &[0.0]).is_err(), "its slot has a new owner");

    let found = frame_cost(&mut crowd);
    assert_eq!(found.1, expected.1);
    assert!(found.0.error(&expected.0) < 1e-3);
    assert_eq!(floats(&crowd.points(late), "P"), floats(&alone.points(single), "P"));
    assert_eq!(crowd.runtime.stats().points, 900);
}

#[test]
fn bad_requests_are_errors_and_the_next_frame_is_right() {
    let mut world = World::new();
    let instance = world.start(&effect(PUFF, &ball(100)), 0);
    let before = world.picture(Vec3::ZERO);
    let refusal = |result: Result<(), usva_runtime::Error>| result.unwrap_err().to_string();
    assert!(
        refusal(world.runtime.set_param(instance, "glwo", &[1.0])).contains("Did you mean `glow`?")
    );
    assert!(refusal(world.runtime.set_param(instance, "glow", &[9.0])).contains("from 0 to 8"));
    assert!(refusal(world.runtime.set_param(instance, "glow", &[f32::NAN])).contains("NaN"));
    assert!(refusal(world.runtime.set_param(instance, "glow", &[])).contains("not 0"));
    assert!(refusal(world.runtime.set_bricks(u32::MAX)).contains("65536"));
    for seconds in [-1.0, f64::NAN, f64::INFINITY] {
        assert!(
            refusal(world.gpu.run(|encoder| world.runtime.simulate(encoder, seconds)))
                .contains("zero or more")
        );
    }
    for matrix in [Mat4::ZERO, Mat4::NAN] {
        world.runtime.set_transform(instance, matrix).unwrap();
        assert_eq!(world.picture(Vec3::ZERO).mean(), Vec3::ZERO);
    }
    world.runtime.set_transform(instance, Mat4::IDENTITY).unwrap();
    assert!(before.mean().x > 0.01 && world.picture(Vec3::ZERO) == before);
}

#[test]
fn a_full_pool_is_reported_and_can_grow() {
    let mut world = World::new();
    world.start(&effect(PUFF, &ball(300)), 0);
    let whole = world.picture(Vec3::ZERO);
    world.runtime.set_bricks(2).unwrap();
    let thinned = world.picture(Vec3::ZERO);
    assert!(thinned != whole && thinned.mean().x > 0.0);
    let stats = world.runtime.stats();
    assert!(stats.dropped() > 0 && stats.warnings()[0].contains("raise the budget"));
    assert!(stats.pool.raised_threshold > 0.0 && stats.warnings()[0].contains("threshold rose"));
    world.runtime.set_bricks(stats.pool.bricks_wanted).unwrap();
    assert!(
        world.picture(Vec3::ZERO).error(&whole) < 1e-3
            && world.runtime.stats().warnings().is_empty()
    );
}
