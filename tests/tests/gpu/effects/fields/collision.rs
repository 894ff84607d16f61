//! Points that bounce off fields, slide on them and never pass through.

use glam::{Mat4, Quat, Vec3, vec3};
use usva_runtime::FieldPlacement;

use super::{effect, sampled};
use crate::world::{World, vectors};

const G: f32 = 9.81;

#[test]
fn points_bounce_slide_and_rest_on_the_hosts_field() {
    let text = r#"
        simulation space=world
        param start "0, 0, 0"; param throw "0, 0, 0"
        points p {
            emit burst=1
            spawn { set P=param.start v=param.throw }
            update { gravity; collide-world }
        }"#;
    let mut world = World::new();
    let loaded = world.runtime.load(&effect(text), 1).unwrap();
    let throw = |world: &mut World, start: Vec3, velocity: Vec3, steps| {
        let instance = world.runtime.spawn(loaded, Mat4::IDENTITY, 1).unwrap();
        world.runtime.set_param(instance, "start", &start.to_array()).unwrap();
        world.runtime.set_param(instance, "throw", &velocity.to_array()).unwrap();
        world.play(steps, 60.0);
        let points = world.points(instance);
        world.runtime.despawn(instance);
        (vectors(&points, "P")[0], vectors(&points, "v")[0])
    };
    let made_of = |world: &mut World, bounce, friction| {
        world
            .runtime
            .place_world_field(FieldPlacement::default().material(bounce, friction))
            .unwrap();
    };

    world.runtime.set_world_field(Some(&sampled(|at| at.y))).unwrap();
    made_of(&mut world, 0.7, 0.0);
    let (place, _) = throw(&mut world, Vec3::Y, Vec3::X, 45);
    let (speed, since) = (0.7 * (2.0 * G).sqrt(), 0.75 - (2.0 / G).sqrt());
    let expected = vec3(0.75, since * (speed - 0.5 * G * since), 0.0);
    assert!(place.abs_diff_eq(expected, 5e-4), "{place} for {expected}");

    // It starts inside, and Coulomb's friction stops it.
    made_of(&mut world, 0.4, 0.5);
    let (place, velocity) = throw(&mut world, -0.2 * Vec3::Y, 3.0 * Vec3::X, 60);
    assert!(place.abs_diff_eq(9.0 / G * Vec3::X, 2e-3) && place.y >= 0.0, "{place}");
    assert!(velocity.length() < 1e-4, "{velocity}");

    // A swing through a bowl keeps most of its energy.
    world.runtime.set_world_field(Some(&sampled(|at| 1.0 - at.length()))).unwrap();
    made_of(&mut world, 0.0, 0.0);
    let (place, velocity) = throw(&mut world, Vec3::X, Vec3::ZERO, 45);
    let kept = 0.5 * velocity.length_squared() / G + place.y + 1.0;
    assert!(place.x < -0.4 && (0.995..=1.0).contains(&place.length()), "{place}");
    assert!((0.8..1.01).contains(&kept), "{kept}");
}

#[test]
fn nothing_tunnels_and_a_moving_field_hands_on_its_velocity() {
    let text = r#"
        field f voxel=0.02 thickness=0.04 {
            from sheet.obj scale=0.5
            capsule start="30.0 * time - 2.0, 9, -1" end="30.0 * time - 2.0, 9, 1" radius=0.01
        }
        points p {
            emit burst=400
            spawn {
                set P="vec3f(-0.1 - 3.0 * rand(0), 0.4 * rand3(1).xy - 0.2)"
                set v="100.0 * unit(vec3f(0, 0.8 * rand3(2).xy - 0.4) - p.P)"
                wgsl "if p.id == 0u { p.P = vec3f(0.1, 9, 0); p.v = vec3f(); }"
            }
            update { collide-field f bounce=0.5 friction=0 }
        }"#;
    let mut world = World::new();
    let instance = world.start(&effect(text), 1);
    world.play(6, 60.0);
    let points = world.points(instance);
    let (places, velocities) = (vectors(&points, "P"), vectors(&points, "v"));
    assert!(velocities[0].abs_diff_eq(45.0 * Vec3::X, 0.01), "{}", velocities[0]);
    for (place, velocity) in places.iter().zip(&velocities).skip(1) {
        assert!(place.x < -0.02 && velocity.x < 0.0, "{place} at {velocity}");
        let before = velocity.with_x(2.0 * velocity.x);
        assert!((before.length() - 100.0).abs() < 0.5, "{velocity}");
    }
}

#[test]
fn points_are_drawn_to_a_field_and_stay_on_it_as_its_instance_moves() {
    let text = r#"
        simulation space=world
        field f { sphere centre="1, 0, 0" radius=0.25 }
        points p {
            emit burst=50
            spawn { set P="rand3(0)" v="rand3(1)" }
            update { snap-to-field f offset=0.1 }
        }
        points q { emit burst=1; update { attract-to-field f strength=2 } }"#;
    let mut world = World::new();
    let loaded = world.runtime.load(&effect(text), 1).unwrap();
    let pose = |at| {
        Mat4::from_scale_rotation_translation(Vec3::splat(2.0), Quat::from_rotation_y(1.0), at)
    };
    let instance = world.runtime.spawn(loaded, pose(Vec3::Y), 1).unwrap();
    world.play(30, 60.0);
    let pulled = vectors(&world.named(instance, "q"), "v")[0];
    assert!(pulled.abs_diff_eq(Quat::from_rotation_y(1.0) * Vec3::X, 1e-3), "{pulled}");

    world.runtime.set_transform(instance, pose(1.1 * Vec3::Y)).unwrap();
    world.play(1, 60.0);
    world.play(1, 60.0);
    let (points, centre) = (world.points(instance), pose(1.1 * Vec3::Y).transform_point3(Vec3::X));
    let [places, velocities, normals] = ["P", "v", "N"].map(|name| vectors(&points, name));
    for ((place, velocity), normal) in places.into_iter().zip(velocities).zip(normals) {
        assert!(place.abs_diff_eq(centre + 0.6 * normal, 1e-4), "{place}");
        assert!(velocity.length() > 0.05 && velocity.dot(normal).abs() < 1e-3, "{velocity}");
    }
}
