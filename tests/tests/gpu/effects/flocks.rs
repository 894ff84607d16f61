//! The modules of `library/flocks.kdl`.

use glam::{Quat, Vec3, vec3};
use usva_runtime::Collider;

use crate::assert_close;
use crate::world::{World, floats, mean, vectors};

/// The mean cosine between each flier's heading and the mean heading of those near it.
fn local_alignment(places: &[Vec3], flights: &[Vec3]) -> f32 {
    mean((0..places.len()).filter_map(|own| {
        let near =
            (0..places.len()).filter(|it| *it != own && places[*it].distance(places[own]) < 1.5);
        let cosines: Vec<_> =
            near.map(|it| flights[it].normalize().dot(flights[own].normalize())).collect();
        (!cosines.is_empty()).then(|| mean(cosines))
    }))
}

#[test]
fn a_flock_aligns_and_never_enters_an_obstacle_in_thirty_seconds() {
    let mut world = World::new();
    let (ball, pillar, block) = (vec3(3.0, 3.0, 0.0), vec3(-3.0, 0.0, 2.0), vec3(0.0, 1.5, -4.0));
    let obstacles = [
        Collider::plane(Vec3::ZERO, Vec3::Y),
        Collider::sphere(ball, 1.5),
        Collider::capsule(pillar, pillar + 9.0 * Vec3::Y, 0.4),
        Collider::cuboid(block, vec3(4.0, 3.0, 0.3), Quat::IDENTITY),
    ];
    world.runtime.set_colliders(&obstacles).unwrap();
    // There is no collider.
    let text = r#"points p capacity=300 {
        emit burst=300
        neighbours cell=1.5
        attribute nearest "FAR"; attribute slowest "FAR"; attribute met 0
        spawn { sphere 3 centre="0, 3, 0"; set dead="field.world(p.P) < 1.0" }
        update {
            set nearest="min(p.nearest, field.world(p.P))" slowest="min(p.slowest, length(p.flight))"
            fly; flock; avoid-field; stay-within "18, 12, 18" centre="0, 3, 0"
        }
    }"#;
    let instance = world.run(text, 1);
    let mut alignment = |steps| {
        world.play(steps, 60.0);
        let points = world.points(instance);
        (local_alignment(&vectors(&points, "P"), &vectors(&points, "flight")), points)
    };
    let [start, middle, (end, points)] = [0, 900, 900].map(&mut alignment);
    let [nearest, slowest] = ["nearest", "slowest"]
        .map(|name| floats(&points, name).into_iter().fold(f32::MAX, f32::min));
    println!(
        "alignment {} {} {end}; nearest {nearest} m; slowest {slowest} m/s",
        start.0, middle.0
    );
    let brushed = mean(floats(&points, "nearest").iter().map(|it| f32::from(*it < 0.15)));
    println!("{brushed} of them have brushed an obstacle");
    assert!(brushed < 0.25 && start.0 < 0.2 && middle.0 > 0.8 && end > 0.8);
    assert!((0.0..0.6).contains(&nearest) && slowest > 1.0 && points.point_count() > 150);
    assert!(vectors(&points, "P").iter().all(|place| place.length() < 15.0));
}

#[test]
fn only_those_in_the_cone_of_vision_steer_a_flier() {
    // The first flies ahead of the second, and a little to its left.
    let text = r#"points p {
        emit burst=2
        neighbours cell=1.5
        spawn { set P="vec3f(0.3, 0.0, 1.0) * f32(p.id == 0u)" v="0, 0, 1" }
        update { fly; flock vision=180 }
    }"#;
    let flights = vectors(&World::new().outcome(text, 5), "flight");
    assert!(flights[0].x == 0.0 && flights[1].x > 0.05, "{flights:?}");
}

#[test]
fn fliers_swerve_from_a_meeting_take_on_a_turn_and_keep_apart() {
    // Three pairs: one meets, one has a leader that circles, and one flies side by side.
    let text = r#"points p {
        emit burst=6
        neighbours cell=1.5
        attribute pair "p.id / 2u" type=u32
        spawn {
            set P="vec3f(0.1, 0.0, select(1.2, 0.0, p.pair == 2u)) * f32(p.id % 2u) + 9.0 * f32(p.pair) * up"
            set v="0, 0, select(1.0, -1.0, p.id == 1u)"
        }
        update {
            fly speed=1
            flock separation=0 cohesion=0 alignment=0 body=0 match-turn="f32(p.id == 2u)"
            keep-apart "0.3 * f32(p.pair == 2u)"
            wgsl "accelerate(f32(p.id == 3u) * cross(up, p.flight));"
        }
    }"#;
    let flights = vectors(&World::new().outcome(text, 15), "flight");
    let sides: Vec<_> = flights.iter().map(|it| (it.x / 0.05).trunc().clamp(-1.0, 1.0)).collect();
    assert_eq!(sides, [-1.0, 1.0, 1.0, 1.0, -1.0, 1.0], "{flights:?}");
}

#[test]
fn flight_keeps_its_limits_and_banks_into_turns() {
    let text = r#"ramp even { at 0 1 }
        points p {
            emit burst=3
            attribute steepest 0; attribute highest 0
            spawn { set v="0, 0, 1" }
            update {
                fly speed=2 turn-rate=90 pitch=20 ceiling=2 pace=even current="vec3f(1.0, 0.0, 0.0) * f32(p.id == 2u)"
                bank most=15
                wgsl "accelerate(100.0 * select(cross(up, unit(p.flight)) * f32(p.id == 0u), up, p.id == 1u));"
                set steepest="max(p.steepest, unit(p.flight).y)" highest="max(p.highest, p.P.y)"
            }
        }"#;
    let mut world = World::new();
    let instance = world.run(text, 60);
    let points = world.points(instance);
    let (flights, orient) =
        (vectors(&points, "flight"), Quat::from_slice(&floats(&points, "orient")));
    // A quarter turn to its left, leaning that way.
    assert!(
        flights[0].abs_diff_eq(2.0 * Vec3::X, 0.02)
            && (orient * Vec3::Z).abs_diff_eq(Vec3::X, 0.01),
        "{flights:?}"
    );
    assert_close((orient * Vec3::Y).z, -15_f32.to_radians().sin(), 0.05);
    // The current moves the third, and does not turn it.
    assert!(
        flights[2].abs_diff_eq(2.0 * Vec3::Z, 1e-4)
            && vectors(&points, "P")[2].abs_diff_eq(vec3(1.0, 0.0, 2.0), 1e-3)
    );
    world.play(300, 60.0);
    let points = world.points(instance);
    assert_close(floats(&points, "steepest")[1], 20_f32.to_radians().sin(), 0.01);
    assert!((1.9..2.02).contains(&floats(&points, "highest")[1]));
}

#[test]
fn wanderers_arrive_outside_obstacles_and_flee_a_predator() {
    let text = r#"field rock { sphere radius=2 }
        param predator 0.0
        points p {
            emit burst=100
            attribute arrivals 0; attribute deepest "FAR"
            spawn { sphere 4 hollow=0.9 }
            update {
                set arrivals="p.arrivals + f32(p.patience > 0.0 && distance(p.P, p.destination) < 0.8)"
                fly; avoid-field rock; wander 8 strength=20 field=rock
                flee "3, 0, 0" radius="3.0 * param.predator + 1e-3"
                set deepest="min(p.deepest, field.rock(p.destination))"
            }
        }"#;
    let mut world = World::new();
    let instance = world.run(text, 420);
    let points = world.points(instance);
    assert!(
        mean(floats(&points, "arrivals")) > 1.5
            && floats(&points, "deepest").iter().all(|it| *it > 0.8)
    );
    let mut near_predator = || {
        let count = |world: &mut World| {
            world.play(15, 60.0);
            vectors(&world.points(instance), "P")
                .iter()
                .filter(|it| it.distance(3.0 * Vec3::X) < 1.2)
                .count()
        };
        let sum: usize = (0..12).map(|_| count(&mut world)).skip(3).sum();
        world.runtime.set_param(instance, "predator", &[1.0]).unwrap();
        sum
    };
    let [calm, scared] = [near_predator(), near_predator()];
    assert!(calm > 8 && 4 * scared < calm, "{calm} {scared}");
}

#[test]
fn roosts_lie_on_the_surface_and_never_overlap() {
    let text = r#"field roof { sphere radius=2 centre="0, 5, 0" }
        points p { emit burst=500; spawn { roost 0 cells=20 spacing=0.25 width=0.15 field=roof } }"#;
    let places = vectors(&World::new().outcome(text, 1), "P");
    assert_close(places.len() as f32, std::f32::consts::PI * 64.0, 0.06);
    for (number, place) in places.iter().enumerate() {
        assert!((place.distance(5.0 * Vec3::Y) - 2.0).abs() < 1e-3 && place.y < 5.0);
        assert!(places[..number].iter().all(|other| other.distance(*place) >= 0.15));
    }
}

#[test]
fn neither_a_fast_obstacle_nor_a_current_takes_fliers_past_their_limits() {
    let points = World::new().outcome(
        r#"field ball { sphere radius=1.5 centre="8.0 * sin(time), 6, 0" }
        points p {
            emit burst=100
            attribute nearest 9.0
            spawn { sphere 1 centre="4, 6, 0" }
            update {
                fly floor=3 current="0, -3, 0"
                attract "0, 6, 0" 8
                avoid-field ball
                set nearest="min(p.nearest, distance(p.P, vec3f(8.0 * sin(time - dt), 6.0, 0.0)))"
            }
        }"#,
        600,
    );
    let nearest = floats(&points, "nearest").into_iter().fold(f32::MAX, f32::min);
    assert!((1.5..2.0).contains(&nearest), "{nearest}");
    assert!(vectors(&points, "P").iter().all(|place| place.y > 2.5));
}
