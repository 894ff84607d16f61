//! Files with several frames.

use std::fmt::Write;
use std::path::Path;

use glam::{Mat4, Vec3, vec3};
use usva_ingest::{ImportOptions, Pack};
use usva_tests::Random;

use crate::world::{World, effect, floats, integers, vectors};

/// Frames at 10 a second, from their numbers and their CSV.
fn sequence(name: &str, frames: impl Iterator<Item = (u32, String)>) -> Pack {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::create_dir_all(&folder).unwrap();
    for (number, text) in frames {
        std::fs::write(folder.join(format!("f.{number}.csv")), text).unwrap();
    }
    let mut options = ImportOptions::default();
    options.fps = Some(10.0);
    usva_ingest::load(&folder.join("f.$F.csv"), &options).unwrap()
}

/// Points that come and go and change places, in unevenly spaced frames over a second.
fn swarm(name: &str) -> Pack {
    let mut random = Random(3);
    let frame = |number: u32| {
        let mut text =
            "x,y,z,N.x,N.y,N.z,orient.x,orient.y,orient.z,orient.w,heat,kind,id\n".to_owned();
        for id in (0..40).map(|place| (place * 7 + number * 3) % 40) {
            let ([x, y, z], [a, b, c]) =
                (random.in_ball().into(), random.in_ball().normalize().into());
            if (id + number) % 9 > 1 && id < 25 + 2 * number {
                writeln!(text, "{x},{y},{z},{a},{b},{c},{b},0.0,{c},{a},{y},{number},{}", 100 + id)
                    .unwrap();
            }
        }
        (number, text)
    };
    sequence(name, [0, 1, 2, 6, 7, 10].into_iter().map(frame))
}

/// The points 0 and 1 move along X at 1 m/s for a second. 2 is there from 0.3 s until 0.6 s.
fn march(name: &str) -> Pack {
    let frame = |number: u32| {
        let ids = 0..2 + u32::from((3..6).contains(&number));
        let x = number as f32 / 10.0;
        let rows = ids.map(|id| format!("{x:.1},{id},0,{x:.1},{id}\n"));
        (number, format!("x,y,z,heat,id\n{}", rows.collect::<String>()))
    };
    sequence(name, (0..=10).map(frame))
}

#[track_caller]
fn assert_near(found: &[f32], wanted: &[f32]) {
    let is_near = found.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 2e-4);
    assert!(is_near && found.len() == wanted.len(), "{found:?} is not {wanted:?}");
}

fn by_id(pack: &Pack, name: &str) -> Vec<f32> {
    let (values, width) = (floats(pack, name), pack.point_attribute(name).unwrap().width());
    let mut rows: Vec<_> = integers(pack, "id").into_iter().zip(values.chunks(width)).collect();
    rows.sort_by_key(|row| row.0);
    rows.into_iter().flat_map(|row| row.1).copied().collect()
}

#[test]
fn playback_is_what_the_pack_has_at_that_time() {
    let pack = swarm("playback");
    let text = r#"param start 0.0
        points played { from x time="time + param.start" loop=#true }
        points p {
            emit from=played burst=1 when="u32(round(60.0 * time)) % 6u == 0u"
            attribute heat; attribute kind; attribute who
            spawn { set N="parent.N" orient="parent.orient" heat="parent.heat" kind="parent.kind" who="parent.id" life=0.02 }
        }"#;
    let mut world = World::new();
    let loaded = world.runtime.load(&effect(text, &pack), 3).unwrap();
    let starts = [0.0, 0.37, -0.21];
    let instances = starts.map(|start| {
        let instance = world.runtime.spawn(loaded, Mat4::IDENTITY, 0).unwrap();
        world.runtime.set_param(instance, "start", &[start as f32]).unwrap();
        instance
    });
    for step in (6..=72).step_by(6) {
        world.play(6, 60.0);
        for (instance, start) in instances.into_iter().zip(starts) {
            let wanted = pack.at_time((f64::from(step) / 60.0 + start).rem_euclid(1.0)).unwrap();
            let (played, copies) = (world.named(instance, "played"), world.points(instance));
            let mut copies = usva_ingest::PointTable::from_pack(&copies)
                .select(&newest(&copies, wanted.point_count()));
            let who = integers(&copies.clone().into_pack().unwrap(), "who");
            copies.set_i32("id", 1, who).unwrap();
            let copies = copies.into_pack().unwrap();
            for name in ["id", "P", "N", "orient", "heat", "kind"] {
                assert_near(&by_id(&played, name), &by_id(&wanted, name));
                assert_near(&by_id(&copies, name), &by_id(&wanted, name));
            }
        }
    }
}

fn newest(points: &Pack, count: usize) -> Vec<u32> {
    ((points.point_count() - count) as u32..points.point_count() as u32).collect()
}

#[test]
fn a_sequence_is_drawn_between_steps_holds_at_its_end_and_rides_its_instance() {
    let text = "simulation space=world; points p { from x }; points still { from x frame=4 }";
    let mut world = World::new();
    let instance = world.start(&effect(text, &march("drawn")), 0);
    world.play(36, 144.0);
    let before = vectors(&world.points(instance), "P")[1].x;
    world.play(1, 144.0);
    assert_near(&[vectors(&world.points(instance), "P")[1].x - before], &[1.0 / 144.0]);
    world.runtime.teleport(instance, Mat4::from_translation(Vec3::Z)).unwrap();
    world.play(90, 60.0);
    assert_near(&floats(&world.points(instance), "P"), &[1.0, 0.0, 1.0, 1.0, 1.0, 1.0]);
    assert_near(&floats(&world.named(instance, "still"), "heat"), &[0.4; 3]);
}

#[test]
fn simulated_points_chase_the_file_and_are_born_when_they_appear() {
    for mortal in ["", "life=100"] {
        let text = format!(
            r#"points p {{
                from x loop=#true
                attribute born "time"; attribute seen; attribute lag; attribute steps
                spawn {{ set P="p.P + vec3f(0, 0, 1)" {mortal} }}
                update {{ seek stiffness=2000; set seen="p.heat" lag="p.anchor.x" steps="p.steps + 1.0" }}
            }}
            points puffs {{ emit from=p on=birth burst=1 }}"#
        );
        let mut world = World::new();
        let instance = world.start(&effect(&text, &march("chase")), 0);
        world.play(15, 60.0);
        assert_eq!(integers(&world.points(instance), "id"), [0, 1]);
        world.play(15, 60.0);
        let points = world.points(instance);
        assert_near(&floats(&points, "born"), &[0.0, 0.0, 0.3]);
        assert_near(&floats(&points, "steps"), &[30.0, 30.0, 12.0]);
        assert_near(&[floats(&points, "seen"), floats(&points, "lag")].concat(), &[0.5; 6]);
        assert!(
            vectors(&points, "P")[1].distance(vec3(0.5, 1.0, 0.0)) < 0.08,
            "{:?}",
            floats(&points, "P")
        );
        world.play(54, 60.0);
        assert_near(&floats(&world.points(instance), "born"), &[0.0, 0.0, 1.3]);
        assert_near(
            &floats(&world.named(instance, "puffs"), "P")[6..],
            &[0.3, 2.0, 1.0, 0.3, 2.0, 1.0],
        );
    }
}

#[test]
fn emitted_points_keep_the_file_as_it_was_at_their_birth() {
    let text = r#"points p {
        from x; emit rate=173
        attribute born "time"; attribute speed "p.v.x"; attribute seen; attribute source
        spawn { set v=0 }
        update { set seen="p.heat" source="p.anchor.x" }
    }"#;
    let mut world = World::new();
    let instance = world.start(&effect(text, &march("emitted")), 0);
    world.play(54, 60.0);
    let points = world.points(instance);
    let (born, places) = (floats(&points, "born"), vectors(&points, "P"));
    assert_eq!(floats(&points, "seen").len(), 155);
    assert_near(&floats(&points, "seen"), &floats(&points, "heat"));
    for (index, (born, place)) in born.into_iter().zip(&places).enumerate() {
        let found = [place.x, floats(&points, "seen")[index], floats(&points, "source")[index]];
        if place.y == 2.0 {
            assert!((0.3..0.6).contains(&born), "{born}");
            assert_near(&found, &[born.min(0.5), born.min(0.5), 0.5]);
        } else {
            assert_near(&found, &[born, born, 0.9]);
            assert!((floats(&points, "speed")[index] - 1.0).abs() < 1e-3);
        }
    }
    assert!(places.iter().any(|place| place.y == 2.0));
}

#[test]
fn any_moment_can_be_a_target() {
    let text = r#"points shape { from x time=0.35 }
        points p {
            from x time=0.35
            spawn {
                set P="p.at_time(0.25).P.x, p.at_frame(4.5).heat, points.shape(p.id).at_time(points.shape.duration).P.x"
                set Cd="points.shape(2u - p.id).P"
            }
        }"#;
    let mut world = World::new();
    let instance = world.start(&effect(text, &march("target")), 0);
    let points = world.points(instance);
    assert_near(&floats(&points, "P"), &[0.25, 0.45, 1.0, 0.25, 0.45, 1.0, 0.3, 0.45, 0.5]);
    assert_near(&floats(&points, "Cd")[..3], &[0.35, 2.0, 0.0]);
}
