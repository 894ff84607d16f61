//! Many sources in one simulation.

use glam::Vec3;

use crate::world::{World, emitted, mean, vectors};

#[test]
fn each_payload_spawns_its_own_shape_in_the_same_dispatches() {
    let effect = emitted(
        r#"event pour { field count; field across type=vec3f; field bow type=vec3f; field radius }
        points p template=payloads event=pour across="parent.across" bow="parent.bow" radius="parent.radius""#,
    );
    let mut world = World::new();
    let instance = world.start(&effect, 1);
    world.play(1, 60.0);
    let mut step = |payloads: &[&[(&str, &[f32])]]| {
        let before = world.runtime.stats().dispatches;
        payloads.iter().for_each(|fields| world.runtime.send(instance, "pour", fields).unwrap());
        world.play(1, 60.0);
        world.runtime.stats().dispatches - before
    };
    let one = step(&[&[("count", &[300.0]), ("radius", &[1.0])]]);
    let arc = [
        ("count", &[200.0][..]),
        ("P", &[0.0, 10.0, 0.0]),
        ("across", &[4.0, 0.0, 0.0]),
        ("bow", &[0.0, 0.0, 1.0]),
    ];
    let jet = [("count", &[400.0][..]), ("P", &[0.0, 20.0, 0.0]), ("v", &[60.0, 0.0, 0.0])];
    assert_eq!(step(&[&arc, &jet]), one);

    let places = vectors(&world.points(instance), "P");
    let [ball, arc, jet] = [0.0, 10.0, 20.0].map(|height| {
        places.iter().copied().filter(|it| (it.y - height).abs() < 2.0).collect::<Vec<Vec3>>()
    });
    assert_eq!([ball.len(), arc.len(), jet.len()], [300, 200, 400]);
    assert!((mean(ball.iter().map(|it| it.length())) - 0.75).abs() < 0.04);
    assert!(arc.iter().all(|it| (it.z - 1.0 + 0.25 * it.x * it.x).abs() < 1e-4));
    assert!((mean(arc.iter().map(|it| it.x.abs())) - 1.0).abs() < 0.15);
    // It is strung out evenly over the metre that it moves in a step.
    let middle = mean(jet.iter().map(|it| it.x));
    assert!((mean(jet.iter().map(|it| (it.x - middle).abs())) - 0.25).abs() < 0.03);
}
