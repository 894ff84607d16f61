//! The modules of `library/swarms.kdl`.

use glam::{Quat, Vec3, vec3};
use usva_ingest::{Bake, DistanceField};
use usva_runtime::Collider;

use crate::assert_close;
use crate::world::{World, floats, mean, vectors};

const VOXEL: f32 = 0.05;

/// The inside of a cube 2 m wide, as a baked field. Its walls' faces lie 0.9 m from the middle.
fn room() -> DistanceField {
    let corners: Vec<_> =
        (0..8).map(|bits| [1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 })).collect();
    let quads =
        [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]];
    let mut bake = Bake::default();
    (bake.voxel, bake.thickness) = (Some(VOXEL), Some(0.2));
    DistanceField::bake(
        &corners,
        quads.map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).as_flattened(),
        &bake,
    )
    .unwrap()
}

#[test]
fn crawlers_cover_a_room_evenly_and_stay_on_it_round_every_corner() {
    let mut world = World::new();
    world.runtime.set_world_field(Some(&room())).unwrap();
    let text = r#"points p {
        emit burst=600
        attribute first_N type=vec3f
        spawn { scatter-on-field 1.9; set first_N="p.N" }
        update { crawl speed=0.6 restlessness=40 }
    }"#;
    let instance = world.run(text, 0);
    let mut worst = 0.0_f32;
    for _ in 0..12 {
        let points = world.points(instance);
        let (places, orients) = (vectors(&points, "P"), floats(&points, "orient"));
        worst = places
            .iter()
            .map(|place| (place.abs().max_element() - 0.9).abs())
            .fold(worst, f32::max);
        for wall in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let on_wall =
                places.iter().filter(|place| place.dot(wall) == place.abs().max_element());
            assert!((60..140).contains(&on_wall.count()), "{wall}");
        }
        let upright = orients
            .chunks(4)
            .zip(vectors(&points, "N"))
            .map(|(it, normal)| (Quat::from_slice(it) * Vec3::Y).dot(normal));
        assert!(mean(upright) > 0.97);
        world.play(20, 60.0);
    }
    let points = world.points(instance);
    let turned = vectors(&points, "N")
        .into_iter()
        .zip(vectors(&points, "first_N"))
        .map(|(a, b)| f32::from(a.dot(b) < 0.5));
    println!("furthest from the surface: {} voxels", worst / VOXEL);
    assert!(worst < VOXEL && mean(turned) > 0.8 && points.point_count() == 600);
    assert_close(mean(vectors(&points, "v").iter().map(|it| it.length())), 0.6, 0.1);
}

#[test]
fn nine_in_ten_leave_a_flashlights_cone_within_two_seconds() {
    let mut world = World::new();
    let wall = Collider::cuboid(vec3(0.0, 2.0, -0.8), vec3(9.0, 4.0, 1.0), Quat::IDENTITY);
    world.runtime.set_colliders(&[Collider::plane(Vec3::ZERO, Vec3::Y), wall]).unwrap();
    let (apex, axis) = (vec3(0.0, 2.0, 3.0), vec3(0.0, -2.0, -3.0).normalize());
    let text = r#"points p {
        emit burst=2000
        spawn { scatter-on-field "4, 2, 4" centre="0, 0.9, 0.5" }
        update {
            moods
            flee-cone "0, 2, 3" "0, -2, -3" angle=14 range="20.0 * f32(time > 1.0)" exit="5, 0, 0" lure=0.7
            crawl "p.manner.x" "p.manner.y" "p.manner.z"
        }
    }"#;
    let instance = world.run(text, 60);
    let is_lit = |place: &Vec3| (*place - apex).angle_between(axis) < 14_f32.to_radians();
    let before = world.points(instance);
    let pausing = mean(vectors(&before, "mood").iter().map(|mood| mood.y));
    assert!((0.12..0.35).contains(&pausing), "{pausing}");
    world.play(120, 60.0);
    let (before, after) = (vectors(&before, "P"), vectors(&world.points(instance), "P"));
    let [lit, still_lit] =
        [&before, &after].map(|places| places.iter().filter(|it| is_lit(it)).count());
    let drift =
        mean(before.iter().zip(&after).filter(|(it, _)| is_lit(it)).map(|(a, b)| b.x - a.x));
    println!("{lit} in the cone, and then {still_lit}; {drift} m towards the exit");
    assert!(lit > 200 && 10 * still_lit <= lit && drift > 0.3);
}

#[test]
fn a_moving_surface_carries_its_crawlers() {
    let points = World::new().outcome(
        r#"field ball { sphere radius=0.4 centre="time, 0, 0" }
        points p { emit burst=300; spawn { scatter-on-field 1 field=ball }; update { crawl field=ball speed=0.2 } }"#,
        120,
    );
    let ahead = vectors(&points, "P").iter().filter(|place| place.x > 2.0).count();
    assert!((110..190).contains(&ahead), "{ahead}");
}
