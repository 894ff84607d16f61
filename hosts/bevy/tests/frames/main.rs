//! Frames that Bevy draws with the plugin in it.

mod game;

use std::f32::consts::FRAC_PI_2;

use bevy::core_pipeline::prepass::MotionVectorPrepass;
use bevy::prelude::*;
use bevy_usva::{UsvaEvent, UsvaInstance, UsvaSkeleton, UsvaStats};

use game::Game;

/// One app serves them all, since each would compile Bevy's shaders again.
#[test]
fn effects_live_in_bevys_world() {
    let mut game = Game::new();
    solids_share_depth_lights_and_shadows(&mut game);
    early_orders_are_kept_and_events_come_back(&mut game);
    an_edit_reloads_and_a_broken_one_changes_nothing(&mut game);
    points_follow_bevys_joints(&mut game);
    game.until(|game| (game.app.world().resource::<UsvaStats>().instances == 0).then_some(()));
}

/// The left half of a grey wall is Bevy's, behind a red ball of ours. The right half is ours, behind Bevy's green box.
fn solids_share_depth_lights_and_shadows(game: &mut Game) {
    let effect = game.instance_of("wall.kdl");
    let mut scene = vec![game.start(effect)];
    for (size, place, color) in [
        (vec3(2.0, 4.0, 0.2), vec3(-1.0, 0.0, -0.1), LinearRgba::gray(0.5)),
        (vec3(0.8, 0.6, 0.2), vec3(1.0, 1.0, 1.0), LinearRgba::GREEN),
    ] {
        let paint = StandardMaterial {
            perceptual_roughness: 0.6,
            reflectance: 0.0,
            ..Color::from(color).into()
        };
        let world = game.app.world_mut();
        let parts = (
            Mesh3d(world.add_asset(Cuboid::from_size(size))),
            MeshMaterial3d::<StandardMaterial>(world.add_asset(paint)),
        );
        scene.push(game.spawn((parts, Transform::from_translation(place))));
    }

    let (place, intensity) =
        (Transform::from_xyz(0.0, 5.0, 5.0).looking_at(Vec3::ZERO, Vec3::Y), 2e6);
    let shadow_maps_enabled = true;
    for kind in ["sun", "bulb", "spot", "sun without MSAA"] {
        let mut light = game.app.world_mut().spawn(place);
        let light = match kind {
            "bulb" => light.insert(PointLight { intensity, shadow_maps_enabled, ..default() }),
            "spot" => light.insert(SpotLight { intensity, shadow_maps_enabled, ..default() }),
            _ => light.insert(DirectionalLight {
                illuminance: 3000.0,
                shadow_maps_enabled,
                ..default()
            }),
        };
        let (light, camera) = (light.id(), game.camera);
        if kind.ends_with("MSAA") {
            game.entity(camera).insert((Msaa::Off, MotionVectorPrepass));
        }
        let picture = game.picture();
        let [lit, shadowed] = [-1.2, 0.0].map(|y| [-1.1, 1.1].map(|x| picture.at(x, y)));
        assert!(lit[0].x > 0.1 && lit[1].abs_diff_eq(lit[0], 0.1 * lit[0].x), "{kind}: {lit:?}");
        assert!(shadowed.iter().all(|it| it.x < 0.1 * lit[0].x), "{kind}: {shadowed:?}");
        let [ball, block, glow] =
            [(-1.0, 1.0), (1.0, 1.2), (1.0, 1.4)].map(|(x, y)| picture.at(x, y));
        assert!(ball.x > 0.1 && ball.y < 0.02, "{kind}: {ball}");
        assert!(block.y > 0.1 && block.x + block.z < 0.02, "{kind}: {block}");
        assert!(glow.z > glow.x + 0.2, "{kind}: {glow}");
        game.entity(light).despawn();
    }
    scene.into_iter().for_each(|entity| game.entity(entity).despawn());
}

fn early_orders_are_kept_and_events_come_back(game: &mut Game) {
    let mut instance = game.instance_of("echo.kdl");
    instance.set_param("gain", &[3.0]);
    instance.send("call", &[("loudness", &[2.0])]);
    let entity = game.spawn(instance);
    let echo = game
        .until(|game| game.app.world_mut().resource_mut::<Messages<UsvaEvent>>().drain().next());
    assert_eq!((echo.entity, echo.event.field("loudness")), (entity, Some(&[6.0][..])));
    game.entity(entity).despawn();
}

fn an_edit_reloads_and_a_broken_one_changes_nothing(game: &mut Game) {
    let instance = game.instance_of("tile.kdl").with_param("size", &[0.5]);
    // The second outgrows the room that the first was given.
    let tiles =
        [-1.0, 1.0].map(|x| game.start((instance.clone(), Transform::from_xyz(x, 0.0, 0.0))));
    let colors = |game: &mut Game| {
        let picture = game.picture();
        [-1.3, 1.3].map(|x| picture.at(x, 0.0))
    };
    assert_eq!(colors(game), [Vec3::X; 2]);
    game.write("paint.kdl", "usva 1\nparam paint \"0, 0, 1\"");
    game.until(|game| (colors(game) == [Vec3::Z; 2]).then_some(()));

    game.write("tile.kdl", "usva 1\npoints p { gravty }");
    game.until(|game| {
        game.app
            .world()
            .resource::<AssetServer>()
            .load_state(&instance.effect)
            .is_failed()
            .then_some(())
    });
    game.entity(tiles[0]).insert(Visibility::Hidden);
    assert_eq!(colors(game), [Vec3::ZERO, Vec3::Z]);
    tiles.into_iter().for_each(|entity| game.entity(entity).despawn());
}

fn points_follow_bevys_joints(game: &mut Game) {
    let scene = game.app.world().load_asset(GltfAssetLabel::Scene(0).from_asset("figure.glb"));
    let figure = game.spawn(WorldAssetRoot(scene));
    let entity = game.start((game.instance_of("skin.kdl"), UsvaSkeleton(figure)));
    let is_red = |color: Vec3| color.x > 0.5;
    let upright = game.picture();
    assert!(is_red(upright.at(0.0, 1.5)) && !is_red(upright.at(-1.5, 0.0)));
    game.entity(figure).insert(Transform::from_rotation(Quat::from_rotation_z(FRAC_PI_2)));
    let lying = game.picture();
    assert!(!is_red(lying.at(0.0, 1.5)) && is_red(lying.at(-1.5, 0.0)));
    let [low, high] = game.entity(entity).get::<UsvaInstance>().unwrap().bounds().unwrap();
    assert!(low.x < -1.6 && high.y < 1.3, "{low} {high}");
    [entity, figure].into_iter().for_each(|entity| game.entity(entity).despawn());
}

#[test]
fn the_example_shows_a_figure_wrapped_in_glowing_bands() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("frame.png");
    // `cargo test` builds the examples too.
    let tests = std::env::current_exe().unwrap();
    let mut example =
        std::process::Command::new(tests.ancestors().nth(2).unwrap().join("examples/character"));
    assert!(
        example
            .arg("--screenshot")
            .arg(&path)
            .args(["--size", "160x90"])
            .status()
            .unwrap()
            .success()
    );

    let mut pixels = vec![[0_u8; 3]; 160 * 90];
    let file = std::io::BufReader::new(std::fs::File::open(path).unwrap());
    png::Decoder::new(file).read_info().unwrap().next_frame(pixels.as_flattened_mut()).unwrap();
    let glowing = (0..).zip(&pixels).filter(|(_, [red, _, blue])| red.saturating_sub(*blue) > 100);
    let (on_figure, astray): (Vec<_>, Vec<_>) =
        glowing.partition(|(index, _)| (50..100).contains(&(index % 160)));
    assert!(on_figure.len() > 50 && astray.len() < 20, "{} {}", on_figure.len(), astray.len());
}
