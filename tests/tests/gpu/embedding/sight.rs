//! Bounds, and what is saved on instances that nobody sees.

use glam::{Mat4, Vec3, vec3};

use super::host::Host;

const DRIFTING: &str = r#"points p { emit burst=1; spawn { set v="0, 0.6, 0" } }
    volume v voxel=0.1 { splat p radius=0.3 }
    fog v
    meshes p mesh=sphere size=0.5 position="p.P + vec3f(1.0, 0.0, 0.0)""#;

fn look(host: &mut Host, placement: Mat4) {
    host.placement = placement;
    let camera = host.camera();
    host.runtime.set_sights(&[camera.clip_from_view * camera.view_from_world]).unwrap();
}

#[test]
fn bounds_hold_all_that_an_instance_draws() {
    let mut host = Host::new();
    let (_, instance) = host.start(DRIFTING);
    assert!(host.runtime.bounds(instance).unwrap_err().to_string().contains("measures_bounds"));
    look(&mut host, Mat4::IDENTITY);
    host.runtime.teleport(instance, Mat4::from_translation(Vec3::NEG_Z)).unwrap();
    host.frame(0.0);
    let [low, high] = host.runtime.bounds(instance).unwrap().unwrap();
    let slack = [vec3(-0.3, -0.5, -1.5) - low, high - vec3(1.5, 0.5, -0.5)];
    assert!(
        slack.iter().all(|it| it.min_element() > -1e-3 && it.max_element() < 0.8),
        "{low} {high}"
    );
}

#[test]
fn out_of_sight_it_is_not_drawn_and_then_sleeps_until_it_is_seen() {
    let mut host = Host::new();
    host.atmosphere = None;
    let (_, instance) = host.start(DRIFTING);
    let cost = |host: &mut Host, frames: u32| {
        (1..frames).for_each(|_| host.frame(1.0 / 60.0));
        let before = host.runtime.stats().dispatches;
        host.frame(1.0 / 60.0);
        let stats = host.runtime.stats();
        (
            stats.dispatches - before,
            [stats.hidden_instances, stats.sleeping_instances, stats.pool.bricks.min(1)],
        )
    };
    let height = |host: &mut Host| host.runtime.bounds(instance).unwrap().unwrap()[1].y;
    look(&mut host, Mat4::IDENTITY);
    let (seen, start) = (cost(&mut host, 3), height(&mut host));
    look(&mut host, Mat4::from_translation(Vec3::X * 30.0));
    let hidden = cost(&mut host, 10);
    assert!(height(&mut host) > start + 0.05, "it goes on moving");

    host.runtime.set_sleep_delay(Some(0.05)).unwrap();
    let (asleep, rest) = (cost(&mut host, 5), height(&mut host));
    assert_eq!([seen.1, hidden.1, asleep.1], [[0, 0, 1], [1, 0, 0], [1, 1, 0]]);
    assert!(seen.0 > hidden.0 && hidden.0 > asleep.0, "{seen:?} {hidden:?} {asleep:?}");
    host.play(120);
    look(&mut host, Mat4::IDENTITY);
    assert_eq!(cost(&mut host, 2), seen);
    assert!((0.0..0.15).contains(&(height(&mut host) - rest)), "its time stood still");

    host.runtime.set_hidden(instance, true).unwrap();
    assert_eq!(host.picture().mean(), Vec3::ZERO);
}

#[test]
fn a_one_shot_has_faded_only_after_it_has_shown() {
    let mut host = Host::new();
    host.atmosphere = None;
    let (_, instance) =
        host.start("points p { emit burst=3 at=0.09; spawn { set life=0.1 } }\nsprites p");
    look(&mut host, Mat4::IDENTITY);
    let faded = [(); 4].map(|()| {
        host.frame(4.0 / 60.0);
        host.runtime.has_faded(instance).unwrap()
    });
    assert_eq!(faded, [false, false, true, true]);
}
