//! Events from the host, between systems, and back to the host.

use glam::{Mat4, Vec3, vec3};

use crate::assert_close;
use crate::world::{World, emitted, floats, integers, vectors};

#[test]
fn the_hosts_events_reach_their_instance_with_their_payload() {
    let text = r#"event impact { field energy 2.0; field kind 0 type=i32 }
        points p { emit from=impact burst="parent.energy" inherit=1 { set density="f32(parent.kind)" } }"#;
    let mut world = World::new();
    let loaded = world.runtime.load(&emitted(text), 3).unwrap();
    let at = Mat4::from_translation(Vec3::X);
    let [a, b, gone] = [0, 1, 2].map(|seed| world.runtime.spawn(loaded, at, seed).unwrap());
    let runtime = &mut world.runtime;
    runtime
        .send(b, "impact", &[("P", &[1.0, 2.0, 3.0]), ("energy", &[3.0]), ("kind", &[-4.0])])
        .unwrap();
    runtime.send(a, "impact", &[("v", &[0.0, 6.0, 0.0])]).unwrap();
    runtime.send(b, "impact", &[("energy", &[1.0])]).unwrap();
    runtime.send(gone, "impact", &[]).unwrap();
    runtime.despawn(gone);
    let heir = runtime.spawn(loaded, at, 0).unwrap();
    world.play(11, 60.0);

    assert_eq!(floats(&world.points(b), "density"), [-4.0, -4.0, -4.0, 0.0]);
    assert_eq!(vectors(&world.points(b), "P")[2..], [vec3(0.0, 2.0, 3.0), Vec3::ZERO]);
    let places = vectors(&world.points(a), "P");
    assert!(places.len() == 2 && places[1].abs_diff_eq(Vec3::Y, 1e-5), "{places:?}");
    assert_eq!(world.points(heir).point_count(), 0);

    let mut refusal = |name, field, value: &[f32]| {
        world.runtime.send(a, name, &[(field, value)]).unwrap_err().to_string()
    };
    assert!(refusal("impcat", "P", &[0.0]).contains("Did you mean `impact`?"));
    assert!(refusal("impact", "enrgy", &[0.0]).contains("Did you mean `energy`?"));
    assert!(refusal("impact", "P", &[0.0, 1.0]).contains("takes 3 finite"));
}

#[test]
fn collisions_deaths_and_conditions_come_back_to_the_host_in_order() {
    let text = r#"
        event landed report=#true { field N; field loudness }
        event ended report=#true { field density; field why 0 type=i32 }
        points sparks {
            emit burst=2
            spawn { set P="f32(p.id), 1.0 + f32(p.id), 0" life=0.9 density="10 + p.id" }
            update { gravity 2; collide-plane "0, 0.75, 0" bounce=0 }
            send landed on=collision loudness="length(p.hitv)"
            send ended on=death why=1
        }
        points clock { emit burst=1; send ended when="abs(time - 0.7) < 0.001" why=2 }
        points p { emit from=landed burst=4 }"#;
    let mut world = World::new();
    let instance = world.run(text, 70);
    let events = world.runtime.take_events();
    let seen: Vec<_> =
        events.iter().map(|event| (event.name(), (60.0 * event.time).round())).collect();
    assert!(matches!(seen[0], ("landed", 30.0 | 31.0)), "{seen:?}");
    assert_eq!(seen[1..], [("ended", 42.0), ("ended", 54.0), ("ended", 54.0)]);
    assert!(events.iter().all(|event| event.instance == instance));
    assert_close(events[0].field("loudness").unwrap()[0], 1.0, 1e-3);
    assert_eq!(events[0].field("N"), Some(&[0.0, 1.0, 0.0][..]));
    assert_eq!(
        [events[1].field("why"), events[3].field("density")],
        [Some(&[2.0][..]), Some(&[11.0])]
    );
    let smoke = vectors(&world.points(instance), "P");
    assert!(smoke.len() == 4 && smoke[3].abs_diff_eq(Vec3::Y * 0.75, 1e-4), "{smoke:?}");
    assert!(world.runtime.take_events().is_empty());
}

#[test]
fn points_can_split_through_an_event() {
    let text = r#"event split { field generation 0 type=i32 }
        points p {
            emit burst=1
            emit from=split burst=2 { set generation="parent.generation + 1" }
            attribute generation 0 type=i32
            spawn { set life=0.1 }
            send split on=death
        }"#;
    assert_eq!(integers(&World::new().outcome(text, 38), "generation"), [5; 32]);
}

#[test]
fn events_past_their_capacity_are_counted() {
    let mut world = World::new();
    let text = "event e capacity=10; points p { emit burst=25; send e on=birth }; points q { emit from=e burst=1 }";
    let instance = world.run(text, 0);
    (0..12).for_each(|_| world.runtime.send(instance, "e", &[]).unwrap());
    world.play(2, 60.0);
    assert_eq!(world.named(instance, "q").point_count(), 20);
    assert_eq!(world.runtime.stats().dropped(), 15 + 2);
}

#[test]
fn the_host_sends_and_hears_in_the_world() {
    let mut world = World::new();
    let instance =
        world.run("event e report=#true { field N }; points p { emit from=e burst=1 }", 0);
    let transform = Mat4::from_translation(Vec3::X)
        * Mat4::from_rotation_y(1.0)
        * Mat4::from_scale(Vec3::splat(2.0));
    world.runtime.teleport(instance, transform).unwrap();
    let fields = [("P", &[3.0, 4.0, 5.0][..]), ("v", &[1.0, 2.0, 3.0]), ("N", &[1.0, 0.0, 0.0])];
    world.runtime.send(instance, "e", &fields).unwrap();
    world.play(1, 60.0);
    let [event] = &world.runtime.take_events()[..] else { panic!("one event") };
    for (name, sent) in fields {
        assert!(
            Vec3::from_slice(event.field(name).unwrap()).abs_diff_eq(Vec3::from_slice(sent), 1e-5),
            "{name}"
        );
    }
    let born = transform.transform_point3(vectors(&world.points(instance), "P")[0]);
    assert!(born.abs_diff_eq(vec3(3.0, 4.0, 5.0), 1e-5), "{born}");
}
