//! The modules and templates of `library/cables.kdl` and `library/constraints.kdl`.

use glam::{Mat4, Vec3, vec3};
use usva_runtime::{Collider, Quality};

use crate::assert_close;
use crate::world::{World, emitted, integers, vectors, with_assets};

fn length(places: &[Vec3]) -> f32 {
    places.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}

#[test]
fn five_metres_across_four_hang_as_a_catenary() {
    let text = r#"points p template=cable start="-2, 0, 0" end="2, 0, 0" length=5 segments=64"#;
    let places = vectors(&World::new().outcome(text, 300), "P");
    // 2 a sinh(2 / a) = 5.
    let a = (0..30).fold(1.0_f32, |a, _| 2.0 / (2.5 / a).asinh());
    let (height, sag) =
        (|x: f32| a * ((x / a).cosh() - (2.0 / a).cosh()), a * ((2.0 / a).cosh() - 1.0));
    let worst =
        places.iter().map(|it| (it.y - height(it.x)).abs().max(it.z.abs())).fold(0.0, f32::max);
    let longest = places.windows(2).map(length).fold(0.0, f32::max) * 64.0 / 5.0;
    println!(
        "off by {} of the sag; stretched by {}, and at most {}",
        worst / sag,
        length(&places) / 5.0 - 1.0,
        longest - 1.0
    );
    assert!(places.len() == 65 && worst < 0.02 * sag && longest < 1.02);
    assert!(places[0].distance(-2.0 * Vec3::X) < 1e-4 && places[64].distance(2.0 * Vec3::X) < 1e-4);
}

#[test]
fn a_free_end_follows_a_moving_hook_blows_in_the_wind_and_lies_on_the_ground() {
    let text = r#"simulation space=world
        quality low count=0.3
        event bang
        points p template=cable count=2 segments=16 length=2 holds-end=#false drag=4 start="emitter.P + vec3f(0.0, 0.0, f32(p.curve))" \
            start-offset="0.5, 0, 0" start-orient="rotation_of(emitter.transform)" end="emitter.P + vec3f(0.5, -2.0, f32(p.curve))" {
            update { blast bang speed=12 radius=3 }
        }"#;
    let mut world = World::new();
    world.runtime.set_quality(Quality::Low);
    let instance = world.start(&emitted(text), 0);
    let after = |world: &mut World, steps| {
        world.play(steps, 60.0);
        vectors(&world.points(instance), "P")
    };
    assert_eq!(after(&mut world, 1).len(), 34);

    let hook = Mat4::from_translation(vec3(0.3, 0.2, 0.0)) * Mat4::from_rotation_y(0.5);
    world.runtime.set_transform(instance, hook).unwrap();
    world.runtime.set_wind(Vec3::X * 9.81 / 4.0).unwrap();
    let blown = after(&mut world, 240);
    assert!(
        blown[0].distance(hook.transform_point3(0.5 * Vec3::X)) < 1e-3
            && (blown[17] - blown[0]).abs_diff_eq(Vec3::Z, 1e-3)
    );
    // The wind pulls as hard as gravity.
    assert!(
        (blown[16] - blown[0]).abs_diff_eq(vec3(1.0, -1.0, 0.0) * 2_f32.sqrt(), 0.04),
        "{blown:?}"
    );

    world.runtime.set_wind(Vec3::ZERO).unwrap();
    world.runtime.set_colliders(&[Collider::plane(-1.3 * Vec3::Y, Vec3::Y)]).unwrap();
    let lying = after(&mut world, 90);
    assert_close(lying[16].y, -1.28, 0.002);
    world
        .runtime
        .send(instance, "bang", &[("P", &(lying[16] - 0.3 * Vec3::Y).to_array())])
        .unwrap();
    assert!(after(&mut world, 10)[16].y > -0.8);
}

#[test]
fn splines_sag_between_their_ends_and_keep_their_length() {
    let text =
        r#"points p template=spline-cable slack=1.2 drag=6 { from "splines.geo" resample=0.05 }"#;
    let (effect, mut world) = (with_assets(text).unwrap(), World::new());
    let instance = world.start(&effect, 0);
    world.play(60, 60.0);
    let file = effect.points().next().unwrap().1.unwrap();
    let (rest, now, mut first) = (vectors(file, "P"), vectors(&world.points(instance), "P"), 0);
    for curve in integers(file, "curve").chunk_by(i32::eq) {
        let [rest, now] = [&rest, &now].map(|it| &it[first..first + curve.len()]);
        assert_close(length(now), 1.2 * length(rest), 0.02);
        assert!([0, curve.len() - 1].iter().all(|end| now[*end].distance(rest[*end]) < 1e-4));
        first += curve.len();
    }
    assert!(
        first > 100
            && now.iter().map(|it| it.y).sum::<f32>()
                < rest.iter().map(|it| it.y).sum::<f32>() - 0.02 * first as f32
    );
}

#[test]
fn a_link_carries_a_load_until_the_strain_tears_it_for_good() {
    let text = r#"param pull 10.0
        points p {
            emit burst=2
            spawn { set P="-up * f32(p.id)" }
            update { gravity "param.pull"; drag 8; pin when="p.id == 0u" }
            stage solve substeps=4 { link "1u - p.id" 1.0 stiffness=0.0025 breaks=0.3 }
        }"#;
    let mut world = World::new();
    let instance = world.run(text, 0);
    let [light, heavy, torn, after] = [10.0, 20.0, 50.0, 0.0].map(|pull| {
        world.runtime.set_param(instance, "pull", &[pull]).unwrap();
        world.play(60, 60.0);
        -vectors(&world.points(instance), "P")[1].y - 1.0
    });
    // A spring's stretch follows its load.
    assert!(
        light > 0.05 && (heavy / light - 2.0).abs() < 0.05 && torn > 1.0 && after > torn,
        "{light} {heavy} {torn}"
    );
    assert_eq!(integers(&world.points(instance), "torn"), [1, 1]);
}
