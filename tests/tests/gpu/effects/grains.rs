//! The modules and templates of `library/grains.kdl`.

use glam::{Quat, Vec3, vec3};
use usva_ingest::Pack;
use usva_runtime::Collider;

use crate::world::{World, floats, integers, mean, vectors, with_assets};

/// Of each pair that touches, as a share of the radius.
fn overlaps(points: &Pack, radius: f32) -> Vec<f32> {
    let mut places = vectors(points, "P");
    places.sort_by(|a, b| a.x.total_cmp(&b.x));
    let of = |(number, own): (usize, &Vec3)| -> Vec<f32> {
        let near = places[number + 1..].iter().take_while(|other| other.x - own.x < 2.0 * radius);
        near.map(|other| 2.0 - other.distance(*own) / radius).filter(|it| *it > 0.0).collect()
    };
    places.iter().enumerate().flat_map(of).collect()
}

#[test]
fn two_grains_conserve_momentum_and_the_lighter_gives_way() {
    let text = r#"points p template=grains largest=0.1 {
        emit burst=2
        spawn {
            set mass="select(1.0, 4.0, p.id == 1u)" pscale="select(0.05, 0.1, p.id == 1u)"
            set P="vec3f(0.4, 0.05, 0.0) * f32(p.id)" v="select(vec3f(3.0, 0.0, 0.0), vec3f(-1.0, 0.0, 0.2), p.id == 1u)"
        }
        update { gravity 0 }
    }"#;
    let velocities = vectors(&World::new().outcome(text, 20), "v");
    let momentum = velocities[0] + 4.0 * velocities[1];
    assert!(momentum.abs_diff_eq(vec3(-1.0, 0.0, 0.8), 1e-4), "{momentum}");
    let energy = velocities[0].length_squared() + 4.0 * velocities[1].length_squared();
    assert!(velocities[0].x < 1.0 && energy < 9.0 + 4.0 * 1.04, "{velocities:?}");
}

#[test]
fn a_clump_of_rough_grains_drifts_and_falls_as_one_would() {
    let text = r#"points p template=grains friction=1.2 {
        emit burst=216
        spawn { set P="0.0999 * vec3f(vec3u(p.id % 6u, p.id / 6u % 6u, p.id / 36u))" v="0.2, 0, 0" }
    }"#;
    let velocity = vectors(&World::new().outcome(text, 30), "v").iter().sum::<Vec3>() / 216.0;
    assert!(velocity.abs_diff_eq(vec3(0.2, -4.905, 0.0), 0.02), "{velocity}");
}

fn settle(side: u32, layers: u32, steps: u32) {
    let mut world = World::new();
    let wall = |normal: Vec3| Collider::plane(-0.055 * side as f32 * normal, normal);
    let walls = [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z].map(wall);
    world
        .runtime
        .set_colliders(&[&walls[..], &[Collider::plane(Vec3::ZERO, Vec3::Y)]].concat())
        .unwrap();
    let count = side * side * layers;
    let text = format!(
        r#"points p template=grains capacity={count} {{
            emit burst={count}
            spawn {{
                set P="vec3f(vec3u(p.id % {side}u, p.id / ({side}u * {side}u), p.id / {side}u % {side}u)) + 0.5"
                set P="(p.P - vec3f(0.5 * {side}, 0.0, 0.5 * {side})) * vec3f(0.11, 0.13, 0.11) + 0.03 * (rand3(0) - 0.5)"
            }}
        }}"#
    );
    let points = world.outcome(&text, steps);
    let (overlaps, speed) =
        (overlaps(&points, 0.05), mean(vectors(&points, "v").iter().map(|it| it.length())));
    let (contacts, overlap) = (2.0 * overlaps.len() as f32 / count as f32, mean(overlaps));
    println!(
        "{count} grains: mean overlap {overlap} of a radius, {contacts} contacts each, {speed} m/s"
    );
    assert!(
        overlap < 0.05 && contacts > 3.0 && speed < 0.02 && world.runtime.stats().dropped() == 0
    );
    assert!(vectors(&points, "P").iter().all(|it| (0.045..0.11 * layers as f32).contains(&it.y)));
}

#[test]
fn a_small_pile_settles() {
    settle(6, 16, 120);
}

#[test]
fn a_pile_of_ten_thousand_settles() {
    settle(25, 16, 120);
}

#[test]
fn a_body_stands_until_a_laser_cuts_its_legs_and_then_all_above_falls() {
    let mut world = World::new();
    world
        .runtime
        .set_colliders(&[Collider::cuboid(Vec3::NEG_Y, vec3(20.0, 2.0, 20.0), Quat::IDENTITY)])
        .unwrap();
    let text = r#"simulation prewarm=0.65
        param sweep -1.0
        character hero from="figure.glb" clip=walk height=1.8
        field skin voxel=0.03 { rest-pose hero }
        points beam template=laser origin="0, 0.5, 5" direction="param.sweep, 0, -1"
        points p template=grain-body character=hero field=skin radius=0.022 capacity=2000 {
            attribute depth 0
            update {
                laser-hit beam
                set loose="p.loose || p.struck" depth="field.skin(p.home)"
            }
        }"#;
    let effect = with_assets(text).unwrap();
    let instance = world.start(&effect, 1);
    world.play(30, 60.0);
    let standing = world.points(instance);
    let (places, homes) = (vectors(&standing, "P"), vectors(&standing, "home"));
    let lag =
        places.iter().zip(vectors(&standing, "goal")).map(|(place, goal)| place.distance(goal));
    let limbs: std::collections::BTreeSet<_> = integers(&standing, "limb").into_iter().collect();
    let packing = places.len() as f32 * 4.19 * 0.022_f32.powi(3)
        / effect.characters().next().unwrap().1.volume();
    println!("{} grains in {} limbs fill {packing} of the body", places.len(), limbs.len());
    assert!(packing > 0.5 && limbs.len() >= 15 && homes.iter().any(|home| home.y > 1.7));
    assert!(
        lag.fold(0.0, f32::max) < 0.05
            && floats(&standing, "depth").iter().all(|depth| *depth <= 0.0)
    );
    assert!(
        integers(&standing, "loose")
            .iter()
            .chain(&integers(&standing, "struck"))
            .all(|it| *it == 0)
    );

    // The beam crosses the whole body within one step.
    world.runtime.set_param(instance, "sweep", &[1.0]).unwrap();
    world.play(1, 60.0);
    let struck = integers(&world.points(instance), "struck");
    let in_plane: Vec<_> =
        places.iter().map(|place| i32::from((place.y - 0.5).abs() < 0.022)).collect();
    assert!(struck == in_plane && struck.iter().sum::<i32>() > 10);

    world.play(70, 60.0);
    let fallen = world.points(instance);
    for ((before, now), loose) in
        places.iter().zip(vectors(&fallen, "P")).zip(integers(&fallen, "loose"))
    {
        assert!(now.y < 0.55 && (before.y < 0.5 || loose == 1), "{before} {now}");
    }
    let feet = homes.iter().zip(integers(&fallen, "loose")).filter(|(home, _)| home.y < 0.2);
    assert!(mean(feet.map(|(_, loose)| loose as f32)) < 0.2);
}

#[test]
fn a_wide_sweep_reaches_as_far_as_the_beam_and_no_further() {
    let points = World::new().outcome(
        r#"points beam template=laser origin=0 length=5 direction="select(-9.0, 9.0, time > 0.04), 0, 1"
        points p {
            emit burst=200
            spawn { set pscale=0.01 P="select(4.9, 5.1, p.id >= 100u) * qrotate(quaternion(2.8 * (rand(0) - 0.5), up), vec3f(0, 0, 1))" }
            update { laser-hit beam }
        }"#,
        4,
    );
    assert_eq!(integers(&points, "struck"), [[1; 100], [0; 100]].concat());
}

#[test]
fn a_misplaced_constraint_and_an_impossible_size_are_refused_at_their_line() {
    for (text, expected) in [
        ("points p { emit burst=2; update { link to=0 length=1 } }", "needs substeps"),
        ("points p template=grains radius=0 { emit burst=2 }", "above 0"),
        ("points p template=cable start=0 end=1 length=2 segments=0", "1 or more"),
    ] {
        let problems = crate::world::with_assets(text).unwrap_err();
        let first = &problems.list()[0];
        assert!(first.cause().contains(expected) && first.file() == "test.kdl", "{problems}");
    }
}
