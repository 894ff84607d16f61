//! The library's modules against closed forms, and the language's features.

use glam::{Vec3, vec3};
use usva_tests::{Gpu, Random};

use crate::world::{World, ball, effect, floats, table, vectors};
use crate::{assert_close, assert_each_close};

const START: Vec3 = vec3(1.0, 2.0, 3.0);
const THROW: Vec3 = vec3(4.0, 5.0, -6.0);
const GRAVITY: Vec3 = vec3(0.0, -9.81, 0.0);

/// Position and velocity of one thrown point after `seconds`.
fn thrown(world: &mut World, update: &str, seconds: f64) -> (Vec3, Vec3) {
    let mut points = table(&[START]);
    points.set_f32("v", 3, THROW.to_array().into()).unwrap();
    let instance = world.start(
        &effect(
            &format!("points p {{ from x; update {{ {update} }} }}"),
            &points.into_pack().unwrap(),
        ),
        0,
    );
    world.play((30.0 * seconds) as u32, 30.0);
    let points = world.points(instance);
    (vectors(&points, "P")[0], vectors(&points, "v")[0])
}

#[test]
fn gravity_and_drag_match_their_closed_forms() {
    let mut world = World::new();
    let (position, velocity) = thrown(&mut world, "gravity", 2.0);
    assert_each_close(position, START + 2.0 * THROW + 2.0 * GRAVITY, 1e-5);
    assert_each_close(velocity, THROW + 2.0 * GRAVITY, 1e-5);

    for rate in [0.01f32, 1.5, 40.0, 5000.0] {
        let (position, velocity) =
            thrown(&mut world, &format!("gravity; drag {rate} wind=\"1, 0, 2\""), 2.0);
        let (terminal, lost) = (vec3(1.0, 0.0, 2.0) + GRAVITY / rate, -(-2.0 * rate).exp_m1());
        assert_each_close(velocity, THROW + (terminal - THROW) * lost, 1e-4);
        assert_each_close(
            position,
            START + 2.0 * terminal + (THROW - terminal) * lost / rate,
            1e-4,
        );
    }
}

#[test]
fn seek_is_a_damped_spring_and_stays_stable_however_stiff() {
    let mut world = World::new();
    let (position, _) = thrown(&mut world, "seek target=0 stiffness=9", 1.0);
    assert!(
        position.abs_diff_eq((START + THROW + 3.0 * START) * (-3f32).exp(), 2e-3),
        "{position}"
    );
    let (position, _) = thrown(&mut world, "seek target=0 stiffness=9 damping=0", 2.0);
    assert!(
        position.abs_diff_eq(START * 6f32.cos() + THROW / 3.0 * 6f32.sin(), 1e-2),
        "{position}"
    );
    for stiffness in [1e3, 1e5, 1e9] {
        let (position, velocity) =
            thrown(&mut world, &format!("seek stiffness={stiffness:.1}"), 1.0);
        assert!(
            position.abs_diff_eq(START, 1e-4) && velocity.length() < 0.01,
            "{stiffness}: {position} {velocity}"
        );
    }
}

#[test]
fn curl_noise_has_unit_strength_and_no_divergence() {
    let mut world = World::new();
    let text = r#"points p {
        from x
        attribute place "20.0 * p.P" type=vec3f
        attribute flow "curl(p.place)" type=vec3f
        attribute slopes """
            vec3f(
                (curl(p.place + vec3f(0.004, 0, 0)) - curl(p.place - vec3f(0.004, 0, 0))).x,
                (curl(p.place + vec3f(0, 0.004, 0)) - curl(p.place - vec3f(0, 0.004, 0))).y,
                (curl(p.place + vec3f(0, 0, 0.004)) - curl(p.place - vec3f(0, 0, 0.004))).z,
            )
            """ type=vec3f
    }"#;
    let instance = world.start(&effect(text, &ball(4000)), 0);
    let points = world.points(instance);
    let speed = vectors(&points, "flow").iter().map(|flow| flow.length()).sum::<f32>() / 4000.0;
    assert_close(speed, 1.0, 0.1);
    let slopes = vectors(&points, "slopes");
    let divergence: f32 = slopes.iter().map(|slope| slope.element_sum().abs()).sum();
    assert!(divergence < 0.003 * slopes.iter().map(|slope| slope.abs().element_sum()).sum::<f32>());
}

const STIRRED: &str = r#"points p { from x; spawn { set v="rand3(1) - 0.5" }; update { curl-noise 3; drag; seek stiffness=2 } }
    volume smoke voxel=0.1 { splat p }
    fog smoke"#;

#[test]
fn a_seed_gives_the_same_bits_at_any_frame_rate() {
    let effect = effect(STIRRED, &ball(500));
    let run = |seed, fps: u32| {
        let mut world = World::new();
        let instance = world.start(&effect, seed);
        world.play(fps / 2, fps.into());
        // End between two steps.
        world.play(1, 200.0);
        (floats(&world.points(instance), "P"), world.picture(Vec3::ZERO))
    };
    let first = run(1, 60);
    assert!(run(1, 30) == first && run(1, 144) == first);
    assert!(run(2, 60).0 != first.0);
}

#[test]
fn drawing_blends_between_steps() {
    let mut world = World::new();
    let volume = "volume smoke voxel=0.1 { splat p }; fog smoke";
    let moving = world.start(
        &effect(
            &format!("points p {{ from x; spawn {{ set v=\"60, 0, 0\" }}; update }}; {volume}"),
            &ball(50),
        ),
        0,
    );
    world.play(1, 240.0);
    let (between, points) = (world.picture(Vec3::ZERO), world.points(moving));
    assert_close(points.positions()[0][0] - ball(50).positions()[0][0], 0.25, 1e-5);

    world.runtime.despawn(moving);
    world.start(&effect(&format!("points p {{ from x }}; {volume}"), &points), 0);
    assert!(between.error(&world.picture(Vec3::ZERO)) < 1e-3);
}

#[test]
fn modules_expressions_and_every_attribute_work_together() {
    let mut points = table(&[Vec3::X, Vec3::Y]);
    points.set_i32("class", 1, vec![3, -4]).unwrap();
    points.set_f32("uv", 2, vec![0.1, 0.2, 0.3, 0.4]).unwrap();
    points.set_f32("untouched", 5, (0..10).map(|n| n as f32).collect()).unwrap();
    let text = r#"
        param "half-gain" 1.0 min=0 max=5
        param tint "1, 0.5, 0.25"
        module heater {
            input type 0.0
            input first "p.uv.y"
            spawn "p.heat = input.first;"
            update "p.heat += input.type * dt; // per second"
        }
        points p {
            from x
            attribute heat
            attribute steps 0 type=i32
            update {
                heater "2.0 * param.half_gain * f32(p.class)"
                set Cd="param.tint * fit(time, 0.0, 2.0, 0.0, 4.0)"
                wgsl "for (var i = 0u; i <= p.id; i++) { p.steps++; }"
            }
        }"#;
    let mut world = World::new();
    let instance = world.start(&effect(text, &points.into_pack().unwrap()), 0);
    world.play(30, 60.0);
    world.runtime.set_param(instance, "half-gain", &[3.0]).unwrap();
    world.play(30, 60.0);
    let points = world.points(instance);
    assert_close(floats(&points, "heat")[0], 0.2 + 4.0 * 3.0, 1e-5);
    assert_close(floats(&points, "heat")[1], 0.4 - 4.0 * 4.0, 1e-5);
    assert_each_close(vectors(&points, "Cd")[1], vec3(2.0, 1.0, 0.5), 1e-5);
    assert_eq!(*points.point_attribute("steps").unwrap().to_i32(0..2), [60, 120]);
    assert_eq!(floats(&points, "untouched")[9], 9.0);
}

#[test]
fn points_cut_into_pages_give_the_same_result() {
    // Enough for the pool's nodes, but not for these points.
    let small = wgpu::Limits { max_storage_buffer_binding_size: 5 << 19, ..Default::default() };
    let effect = effect(STIRRED, &ball(240_001));
    let [whole, paged] = [Gpu::default(), Gpu::new(small)].map(|gpu| {
        let mut world = World::on(gpu);
        let instance = world.start(&effect, 3);
        world.play(2, 60.0);
        (
            floats(&world.points(instance), "P"),
            world.picture(Vec3::ZERO),
            world.runtime.stats().dispatches,
        )
    });
    assert!(paged.2 > whole.2 + 20);
    assert!(paged.0 == whole.0);
    assert!(paged.1.error(&whole.1) < 1e-3);
}

#[test]
fn points_far_from_the_origin_are_still_drawn() {
    let (mut world, mut random) = (World::new(), Random(0));
    let offsets: Vec<_> = (0..200).map(|_| (random.in_ball() * 64.0).round() / 64.0).collect();
    let [near, far] = [Vec3::ZERO, vec3(5000.0, 0.0, -3000.0)].map(|centre| {
        let pack = table(&offsets.iter().map(|offset| centre + *offset).collect::<Vec<_>>())
            .into_pack()
            .unwrap();
        let instance = world.start(
            &effect("points p { from x }; volume v voxel=0.125 { splat p }; fog v", &pack),
            0,
        );
        let picture = world.picture(Vec3::from(pack.positions()[0]) - offsets[0]);
        world.runtime.despawn(instance);
        picture
    });
    assert!(far.error(&near) < 0.01);
}
