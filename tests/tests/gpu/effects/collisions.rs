//! Bounces and slides against closed forms, and no way through.

use glam::{Mat4, Quat, Vec3, vec3};
use usva_runtime::Collider;

use crate::assert_close;
use crate::world::{World, floats, integers, vectors};

const G: f32 = 9.81;

fn thrown(world: &mut World, spawn: &str, update: &str, steps: u32) -> (Vec3, Vec3) {
    let text =
        format!("points p {{ emit burst=1; spawn {{ set {spawn} }}; update {{ {update} }} }}");
    let points = world.outcome(&text, steps);
    (vectors(&points, "P")[0], vectors(&points, "v")[0])
}

#[test]
fn a_dropped_point_bounces_as_in_the_closed_form_and_comes_to_rest() {
    let text = r#"points p {
        emit burst=1
        attribute hits 0 type=i32
        spawn { set P="0, 2, 0" v="1, 0, 0" }
        update { gravity; collide-plane bounce=0.7 friction=0; set hits="p.hits + p.hitnum" }
    }"#;
    let mut world = World::new();
    let instance = world.run(text, 0);
    for frame in 1..=12 {
        world.play(15, 60.0);
        // From the last take-off, at this speed.
        let (mut speed, mut hits) = ((2.0 * G * 2.0f32).sqrt(), 0);
        let mut since = frame as f32 / 4.0 + speed / G;
        while since > 2.0 * speed / G {
            (since, speed, hits) = (since - 2.0 * speed / G, 0.7 * speed, hits + 1);
        }
        let points = world.points(instance);
        let expected = vec3(frame as f32 / 4.0, since * (speed - 0.5 * G * since), 0.0);
        let found = vectors(&points, "P")[0];
        assert!(found.abs_diff_eq(expected, 2e-4), "{frame}: {found} for {expected}");
        assert!((hits - 1..=hits).contains(&integers(&points, "hits")[0]));
    }
    world.play(90, 60.0);
    let settled = world.points(instance);
    world.play(30, 60.0);
    let points = world.points(instance);
    assert_eq!(integers(&points, "hits"), integers(&settled, "hits"));
    assert!((0.0..1e-4).contains(&floats(&points, "P")[1]) && floats(&points, "v")[1].abs() < 1e-5);
}

#[test]
fn friction_follows_coulombs_law() {
    let mut world = World::new();
    let (place, velocity) =
        thrown(&mut world, "v=\"3, 0, 0\"", "gravity; collide-plane friction=0.5", 60);
    assert_close(place.x, 9.0 / G, 2e-3);
    assert!(velocity.length() < 1e-4, "{velocity}");

    // A slope of 3 in 4 holds a point from a friction of 0.75.
    for (friction, acceleration) in [(0.8, 0.0), (0.5, G * 0.2)] {
        let slope = format!("gravity; collide-plane normal=\"0.6, 0.8, 0\" friction={friction}");
        let (place, _) = thrown(&mut world, "v=0", &slope, 60);
        assert!((place.length() - 0.5 * acceleration).abs() < 2e-3, "{friction}: {place}");
    }

    let (_, velocity) = thrown(
        &mut world,
        "P=\"0, 0.1, 0\" v=\"5, -2, 0\"",
        "collide-plane bounce=0.5 friction=0.4",
        10,
    );
    assert!(velocity.abs_diff_eq(vec3(5.0 - 0.4 * 3.0, 1.0, 0.0), 1e-5), "{velocity}");
}

#[test]
fn a_sphere_reflects_and_a_moving_capsule_bats() {
    let mut world = World::new();
    let (place, velocity) = thrown(
        &mut world,
        "P=\"-1.8, 0.6, 0\" v=\"10, 0, 0\"",
        "collide-sphere bounce=1 friction=0",
        12,
    );
    assert!(velocity.abs_diff_eq(vec3(-2.8, 9.6, 0.0), 2e-3), "{velocity}");
    assert!(place.abs_diff_eq(vec3(-0.8, 0.6, 0.0) + 0.1 * velocity, 1e-3), "{place}");

    let bat =
        r#"collide-capsule "100.0 * time - 3.0, -1, 0" "100.0 * time - 3.0, 1, 0" 0.01 bounce=0.5"#;
    let (place, velocity) = thrown(&mut world, "v=0", bat, 6);
    assert!(velocity.abs_diff_eq(Vec3::X * 150.0, 0.02), "{velocity}");
    assert_close(place.x, 150.0 * (0.1 - 0.0299), 1e-3);

    let blade = r#"collide-box size="4, 1, 0" orient="quaternion(20.0 * time - 0.5, up)" bounce=0 friction=0"#;
    let (_, velocity) = thrown(&mut world, "P=\"1, 0, 0\"", blade, 2);
    assert!((velocity.z + 20.0).abs() < 1.5, "{velocity}");
}

#[test]
fn nothing_at_a_hundred_metres_a_second_passes_a_thin_collider() {
    let mut world = World::new();
    // A closed room of boxes with no thickness, turned askew.
    let walls = (0..6).map(|side| {
        let axis = Vec3::AXES[side % 3];
        let [centre, size] = [axis * [1.0, -1.0][side / 3], 2.2 * (1.0 - axis)].map(|it| it.to_array());
        format!("collide-box \"qrotate(askew(), vec3f{centre:?})\" \"vec3f{size:?}\" \"askew()\" bounce=\"rand(0)\" friction=0\n")
    });
    let walls = walls.collect::<String>().replace('[', "(").replace(']', ")");
    let text = format!(
        r#"functions "fn askew() -> vec4f {{ return quaternion(0.7, vec3f(1, 2, 3)); }}"
        points p {{
            emit burst=2000
            attribute furthest 0.0
            attribute nearest 1.0
            update {{
                set v="100.0 * select(unit(p.v), random_direction(up, PI), time % 0.25 < 0.02)"
                gravity
                {walls}
                collide-sphere "0.3, 0, 0" 0.002
                set furthest="max(p.furthest, largest(abs(qrotate(qinvert(askew()), p.P))))"
                set nearest="min(p.nearest, distance(p.P, vec3f(0.3, 0, 0)))"
            }}
        }}"#
    );
    let points = world.outcome(&text, 60);
    let furthest = floats(&points, "furthest");
    assert!(furthest.iter().all(|distance| (0.9..=1.0).contains(distance)), "{furthest:?}");
    assert!(floats(&points, "nearest").iter().all(|distance| *distance >= 0.002));

    let wire = r#"points p {
        emit burst=500
        spawn { set P="-1.0 - 2.0 * rand(0), rand(1) - 0.5, 0.0009 * (rand(2) - 0.5)" v="100, 0, 0" }
        update { collide-capsule "0, -1, 0" "0, 1, 0" 0.001 bounce=1 friction=0 }
    }"#;
    assert!(vectors(&world.outcome(wire, 4), "v").iter().all(|velocity| velocity.x < -50.0));
}

#[test]
fn the_hosts_colliders_act_in_the_world_on_a_local_effect() {
    let mut world = World::new();
    let text = r#"points p { emit burst=2; spawn { set P="0, 0, 2.0 * f32(p.id)" }; update { gravity; collide-world } }"#;
    let instance = world.run(text, 0);
    let transform = Mat4::from_scale_rotation_translation(
        Vec3::splat(2.0),
        Quat::from_rotation_z(2.0),
        vec3(7.0, 3.0, 0.0),
    );
    world.runtime.teleport(instance, transform).unwrap();
    let ground = Collider::plane(Vec3::ZERO, Vec3::Y).material(0.0, 1.0);
    let pillar =
        Collider::cylinder(vec3(7.0, 1.0, 4.2), 0.5, 2.0, Quat::IDENTITY).material(0.0, 1.0);
    world.runtime.set_colliders(&[ground, pillar]).unwrap();
    world.play(60, 60.0);
    let places = vectors(&world.points(instance), "P");
    for (place, expected) in places.into_iter().zip([vec3(7.0, 0.0, 0.0), vec3(7.0, 2.0, 4.0)]) {
        assert!(transform.transform_point3(place).abs_diff_eq(expected, 1e-3), "{place}");
    }
    let refusal = world.runtime.set_colliders(&[ground, Collider::sphere(Vec3::NAN, 1.0)]);
    assert!(refusal.unwrap_err().to_string().starts_with("collider 1 must be finite"));
}

#[test]
fn a_collider_in_a_stage_bounces_and_holds_points() {
    let text = r#"points falling { emit burst=1; spawn { set P="0, 0.3, 0" }; update { gravity }; stage s { collide-plane } }
        points p { emit from=falling on=collision burst=1 }"#;
    let mut world = World::new();
    let instance = world.run(text, 90);
    let fallen = world.named(instance, "falling");
    assert!(vectors(&fallen, "P")[0].length() < 1e-4 && vectors(&fallen, "v")[0].length() < 1e-4);
    assert!((2..=4).contains(&world.points(instance).point_count()));
}

#[test]
fn a_speed_limit_holds_under_any_force_and_an_authors_names_stay_out_of_the_library() {
    let text = r#"functions "const up = 3.0; fn unit(v: vec3f) -> vec3f { return up * v; }"
        points p { emit burst=1; spawn { launch 0; set Cd="unit(p.Cd)" }; update { limit-speed 0.1; gravity 600 } }"#;
    let points = World::new().outcome(text, 60);
    assert_close(floats(&points, "P")[1], -0.1, 1e-4);
    assert_close(floats(&points, "v")[1], -0.1, 1e-4);
    assert_eq!(floats(&points, "Cd"), [3.0; 3]);
}
