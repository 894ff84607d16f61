//! The samples' master effect for things that break, and the air that carries their pieces.

use glam::{Mat4, Vec3};

use crate::world::{World, sample, vectors};

#[test]
fn a_piece_falls_as_fast_as_its_size_and_density_let_it() {
    let points = World::new().outcome(
        r#"points p {
            emit burst=3
            update { gravity; air-drag "select(50.0, 200.0, p.id == 1u)" size="select(0.01, 0.04, p.id == 2u)" wind="2, 0, 0" }
        }"#,
        300,
    );
    for (velocity, weight) in vectors(&points, "v").into_iter().zip([0.5_f32, 2.0, 2.0]) {
        // Weight and drag balance, where a cube shows one and a half faces.
        let terminal = (2.0 * weight * 9.81 / (1.2 * 1.5)).sqrt();
        assert!(velocity.distance(Vec3::new(2.0, -terminal, 0.0)) < 0.01, "{velocity} {terminal}");
    }
}

#[test]
fn energy_sets_the_count_and_with_the_car_the_motion() {
    let mut world = World::new();
    world.runtime.set_gravity(Vec3::ZERO).unwrap();
    let loaded = world.runtime.load(&sample("smash/smash.kdl"), 4).unwrap();
    let plastic = world.runtime.table_row(loaded, "materials", "plastic").unwrap() as f32;
    let props = [(0.0, 0.0), (1e4, 0.0), (4e4, 0.0), (1e4, 10.0)].map(|(energy, speed)| {
        let prop = world.runtime.spawn(loaded, Mat4::IDENTITY, 5).unwrap();
        let fields =
            [("material", &[plastic][..]), ("energy", &[energy]), ("v", &[speed, 0.0, 0.0])];
        world.runtime.send(prop, "smash", &fields).unwrap();
        prop
    });
    let refusal = world.runtime.send(props[0], "smash", &[("material", &[6.0])]).unwrap_err();
    assert!(refusal.to_string().contains("`materials` has no row 6"), "{refusal}");
    let materials = include_str!("../../../../samples/smash/materials.csv")
        .replace("hay,#e2bd4e,straw", "hay,#e2bd4e,stalk");
    let presets = include_str!("../../../../samples/smash/presets.csv");
    for (table, file, expected) in [
        ("materials", materials, "`presets` has no row `stalk`"),
        ("presets", presets.replace("sparks,", "embers,"), "`presets` has no row `sparks`"),
        ("presets", presets.replace("streak", "line"), "`drawn` cannot be `line`"),
    ] {
        let refusal = world.runtime.set_table(loaded, table, file.as_bytes()).unwrap_err();
        assert!(refusal.to_string().contains(expected), "{refusal}");
    }
    world.play(1, 60.0);
    let pieces = props.map(|prop| vectors(&world.named(prop, "pieces"), "v"));
    assert_eq!(pieces.each_ref().map(Vec::len), [0, 110, 440, 110]);
    let [soft, hard, carried] =
        [1, 2, 3].map(|it| pieces[it].iter().sum::<Vec3>() / pieces[it].len() as f32);
    assert!((hard.y / soft.y - 2.0).abs() < 0.3, "{soft} {hard}");
    assert!(soft.x.abs() < 0.4 && (carried.x - 4.5).abs() < 0.7, "{soft} {carried}");
}
