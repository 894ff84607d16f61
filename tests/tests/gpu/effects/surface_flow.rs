//! Points that flow over a skin, against paths on unrolled tubes and a CPU skinning.

use std::f32::consts::{PI, TAU};
use std::fmt::Write;
use std::path::Path;

use glam::{Vec2, Vec3};
use usva_runtime::document::Document;
use usva_runtime::{Effect, Folder};

use super::characters::{compile, largest_gap};
use crate::world::{World, floats, integers, vectors};

const SIDES: usize = 12;
const RADIUS: f32 = 0.25;
/// From a side's number and a place on the unrolled tube, in turns and metres, to its UV.
const UNFOLDINGS: [fn(usize, Vec2) -> Vec2; 4] = [
    |_, at| at,
    |_, at| Vec2::new((at.x - 0.5).abs(), at.y),
    |side, at| if side < 5 { at } else { 4.0 * at.perp() },
    |side, at| if side % 4 == 0 { at } else { Vec2::ZERO },
];

/// A place on one of the open tubes, which are 1 m tall and have flat sides.
fn on_tube(tube: usize, Vec2 { x: turns, y }: Vec2) -> Vec3 {
    let corner = |side: f32| Vec2::from_angle(TAU * (side % SIDES as f32) / SIDES as f32) * RADIUS;
    let side = turns * SIDES as f32;
    let around = corner(side.floor()).lerp(corner(side.floor() + 1.0), side.fract());
    Vec3::new(tube as f32 + around.y, y, around.x)
}

fn tubes() -> String {
    let mut obj = String::new();
    for (tube, unfold) in UNFOLDINGS.iter().enumerate() {
        for side in 0..SIDES {
            for [across, y] in [[0, 0], [1, 0], [1, 1], [0, 1]] {
                let at = Vec2::new((side + across) as f32 / SIDES as f32, y as f32);
                let (place, uv) = (on_tube(tube, at), unfold(side, at));
                writeln!(obj, "v {} {} {}\nvt {} {}", place.x, place.y, place.z, uv.x, uv.y)
                    .unwrap();
            }
            // One side is wound the wrong way.
            obj += if side == 7 {
                "f -1/-1 -2/-2 -3/-3 -4/-4\n"
            } else {
                "f -4/-4 -3/-3 -2/-2 -1/-1\n"
            };
        }
    }
    obj
}

#[test]
fn points_cross_seams_at_constant_speed_and_bounce_at_borders() {
    let (start, girth) =
        (Vec2::new(0.03, 0.4), SIDES as f32 * 2.0 * RADIUS * (PI / SIDES as f32).sin());
    // Metres a second round and up, and the pull downwards. The fast one crosses several edges in a step.
    let launches = [(1.0, 0.0, 0.0), (1.3, 0.9, 0.0), (25.0, -3.1, 0.0), (1.0, 0.5, 0.6)];
    let mut csv = "x,y,z,aim.x,aim.y,aim.z,pull\n".to_owned();
    for tube in 0..UNFOLDINGS.len() {
        let place = on_tube(tube, start);
        let ahead = (on_tube(tube, start + 0.04 * Vec2::X) - place).normalize();
        for (round, up, pull) in launches {
            let row = [place.to_array(), (ahead * round + Vec3::Y * up).to_array()].concat();
            row.iter().for_each(|value| write!(csv, "{value},").unwrap());
            writeln!(csv, "{pull}").unwrap();
        }
    }
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("surface-flow");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("tubes.obj"), tubes()).unwrap();
    std::fs::write(folder.join("points.csv"), csv).unwrap();
    let text = r#"usva 1
        character tubes from=tubes.obj
        points p {
            from points.csv bind=tubes
            spawn { set flow_v="character.tubes.chart(p.triangle, p.barycentric).unfold * p.aim" }
            update { gravity p.pull; surface-flow tubes }
        }"#;
    let effect = Effect::new(&Document::parse("test.kdl", text).unwrap(), &Folder(folder));
    let mut world = World::new();
    let instance = world.start(&effect.unwrap_or_else(|problems| panic!("{problems}")), 1);
    world.play(120, 60.0);

    let points = world.points(instance);
    let found = vectors(&points, "P").into_iter().zip(vectors(&points, "v"));
    assert_eq!(found.len(), 16);
    for (number, (place, velocity)) in found.enumerate() {
        let (round, up, pull) = launches[number % 4];
        let height = (start.y + 2.0 * up - 2.0 * pull).rem_euclid(2.0);
        let expected = Vec2::new(start.x + 2.0 * round / girth, height.min(2.0 - height));
        let (gap, speed) =
            (place.distance(on_tube(number / 4, expected)), round.hypot(up - 2.0 * pull));
        println!("point {number} is {} mm off", 1e3 * gap);
        assert!(gap < 1e-3 * round, "point {number} is {gap} m off");
        assert!(
            (velocity.length() / speed - 1.0).abs() < 1e-3,
            "point {number} moves at {velocity}"
        );
    }
}

#[test]
fn flowing_points_stay_on_a_walking_skin() {
    let effect = compile(
        r#"character hero from=figure.glb clip=walk
        points p {
            scatter hero count=400
            attribute start "p.rest" type=vec3f
            update { drag 6.0; surface-flow hero noise=3.0 seamless="p.id % 2u == 0u" }
        }"#,
    );
    let effect = effect.unwrap_or_else(|problems| panic!("{problems}"));
    let model = effect.characters().next().unwrap().1;
    let mut world = World::new();
    let instance = world.start(&effect, 1);
    world.play(50, 60.0);

    let points = world.points(instance);
    let (triangles, shares) =
        (integers(&points, "flow_triangle"), floats(&points, "flow_barycentric"));
    assert!(shares.chunks(2).all(|it| it[0] >= 0.0 && it[1] >= 0.0 && it[0] + it[1] < 1.0001));
    let on = |vertices: Vec<Vec3>| -> Vec<Vec3> {
        let place = |(&triangle, shares): (&i32, &[f32])| {
            let [a, b, c] = model.triangles()[triangle as usize].map(|it| vertices[it as usize]);
            a + (b - a) * shares[0] + (c - a) * shares[1]
        };
        triangles.iter().zip(shares.chunks(2)).map(place).collect()
    };
    let pose = model.pose(model.find_clip("walk").unwrap(), 50.0 / 60.0, true);
    let gap = largest_gap(&vectors(&points, "P"), &on(model.skin(&model.skinning(&pose))));
    println!("at most {} mm from the CPU's skin", 1e3 * gap);
    assert!(gap < 1e-3);
    let travelled = on(model.skin(&[])).into_iter().zip(vectors(&points, "start"));
    let travelled: Vec<f32> = travelled.map(|(now, start)| now.distance(start)).collect();
    assert!(
        travelled.iter().filter(|it| **it > 0.03).count() > 300
            && travelled.iter().all(|it| *it < 1.0)
    );
}
