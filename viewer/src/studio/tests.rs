//! A player with no window.

use std::f32::consts::PI;

use glam::Vec2;

use super::files::Trail;
use super::player::{Player, Progress};
use super::show::Show;
use super::*;
use crate::scene::auto::Mode;

const SIZE: u32 = 33;

fn start(name: &str, text: &str, wishes: &Wishes) -> Player {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), text).unwrap();
    let subject = Subject::of(folder.path().join(name));
    let show = Show::open(subject, wishes, Default::default(), &Trail::default());
    Player::new(show.unwrap_or_else(|error| panic!("{error}")), wishes).unwrap()
}

fn paused() -> Wishes {
    Wishes { size: [SIZE; 2], speed: 1.0, end: 9.0, ..Wishes::default() }
}

/// The final picture.
fn settle(player: &mut Player, wishes: &Wishes) -> Box<Picture> {
    player.settle(wishes).unwrap().unwrap()
}

fn middle<T: Copy>(pixels: &[T]) -> T {
    pixels[pixels.len() / 2]
}

#[test]
fn scrubbing_lands_where_playing_did_with_shots_and_the_probe() {
    let scene = r#"usva 1
        simulation prewarm=0.05
        param lift 1.0
        event hit
        points p {
            emit rate=400; emit from=hit burst=50
            spawn { sphere 0.5 speed=0.5 }
            update { force "param.lift * up + 9.0 * air_velocity(p.P)"; collide-world }
        }
        volume v voxel=0.15 { splat p radius=0.3 density="9.0 * dt"; advect "up" }
        fog v
        stage { camera position="0, 0, 5"; sun direction="0, -1, 0"; quality low }"#;
    let mut wishes = paused();
    (wishes.inside.shows_sheet, wishes.inside.points) = (true, "p".into());
    let mut player = start("a.kdl", scene, &wishes);
    let state_at = |player: &mut Player, wishes: &Wishes, time| {
        player.seek(time);
        let picture = settle(player, wishes);
        (picture.points.unwrap().positions().to_vec(), picture.texels)
    };
    let untouched = state_at(&mut player, &wishes, 0.2);
    assert!(state_at(&mut player, &wishes, 0.05) != untouched);

    player.shoot(Vec2::splat(0.5), Some("hit".into())).unwrap();
    wishes.is_playing = true;
    wishes.end = 0.2;
    while player.time < wishes.end {
        wishes.probe = Some(Vec2::new(0.3 + 2.0 * player.time as f32, 0.5));
        player.work(&wishes).unwrap();
    }
    (wishes.is_playing, wishes.probe) = (false, None);
    // Draws anew, in case the last draft was final.
    wishes.inside.attribute = "P".into();
    let played = state_at(&mut player, &wishes, 0.2);
    wishes.inside.map = Map::Slice(Quantity::Velocity("v".into()));
    assert!((middle(&settle(&mut player, &wishes).values) - 1.0).abs() < 0.01);
    wishes.inside.map = Map::None;
    assert_eq!(played.0.len(), untouched.0.len() + 50);
    assert!(played.0[..20] != untouched.0[..20] && !player.show.scene.stage.acts.probe.is_empty());
    state_at(&mut player, &wishes, 0.1);
    assert!(state_at(&mut player, &wishes, 0.2) == played);

    // A change in a pause holds from the start, and so does taking it back.
    player.forget_acts();
    wishes.edits.insert("param lift".into(), vec![50.0]);
    assert!(state_at(&mut player, &wishes, 0.2).0[0][1] > untouched.0[0][1] + 1.0);
    wishes.edits.clear();
    wishes.seed = 1;
    assert!(state_at(&mut player, &wishes, 0.2) != untouched);
    wishes.seed = 0;
    assert!(state_at(&mut player, &wishes, 0.2) == untouched);
}

#[test]
fn what_is_seen_inside_matches_closed_forms() {
    let scene = r#"usva 1
        field ball { sphere centre="0, 0, -1" radius=0.25 }
        points p { emit burst=1; attribute gap "field.ball(p.P)"; spawn { set v="3, 0, 4" } }
        volume v voxel=0.05 { splat p radius=1 density=2 velocity="p.v" }
        fog v scattering=0.001 g1=0 g2=0 multiple-scattering=0
        stage {
            camera position="0, 0, 5"; sun direction="0, -1, 0" intensity=1000; backdrop 0
            atmosphere density=0.0001 distance=9 { medium g1=0 g2=0 multiple-scattering=0 }
            sphere position="0, 9, 9"
        }"#;
    let mut wishes = paused();
    let mut player = start("a.kdl", scene, &wishes);
    let mut map = |map: Map| {
        wishes.inside.map = map;
        settle(&mut player, &wishes)
    };
    let light = 1000.0 / (4.0 * PI);
    for (which, expected) in [
        (Map::Slice(Quantity::Density("v".into())), 2.0),
        (Map::Slice(Quantity::Velocity("v".into())), 5.0),
        (Map::Slice(Quantity::Distance("ball".into())), 0.75),
        (Map::Slice(Quantity::Light), light),
        (Map::FroxelLight, light),
        (Map::FroxelDensity, 1e-4),
    ] {
        let found = middle(&map(which.clone()).values);
        assert!((found / expected - 1.0).abs() < 0.02, "{which:?} is {found}, not {expected}");
    }
    let samples = map(Map::SamplesPerRay);
    let mean = samples.values.iter().sum::<f32>() / (SIZE * SIZE) as f32;
    let counted = samples.statistics.counts.iter().find(|it| it.0 == "Samples per ray").unwrap();
    assert!(middle(&samples.values) >= 40.0 && format!("{mean:.1}") == counted.1, "{mean}");

    wishes.inside.map = Map::None;
    let mut brightness = |change: &dyn Fn(&mut Wishes)| {
        change(&mut wishes);
        middle(settle(&mut player, &wishes).texels.as_chunks::<4>().0)[1]
    };
    let both = brightness(&|_| {});
    let volume = brightness(&|it| it.inside.hides_atmosphere = true);
    let denser = brightness(&|it| drop(it.edits.insert("fog v density".into(), vec![2.0])));
    let darker = brightness(&|it| drop(it.edits.insert("sun intensity".into(), vec![100.0])));
    let neither = brightness(&|it| it.inside.hidden_volumes.extend(["v".into()]));
    assert!(both > volume && denser > volume && volume > darker && darker > neither + 5);
    assert!(
        neither < 2
            && brightness(&|it| (it.inside.shows_dots, it.inside.points) = (true, "p".into()))
                > 200
    );
}

#[test]
fn the_neighbour_grid_is_outlined_sharply_even_over_a_draft() {
    let scene = r#"usva 1
        points p { emit burst=3; spawn { set P=0.5 }; neighbours cell=1; update { keep-apart 1 strength=0 } }
        stage { camera position="0.5, 0.5, 5" target=0.5; sky 0; backdrop 0 }"#;
    let mut wishes = Wishes { size: [64; 2], ..paused() };
    (wishes.inside.shows_cells, wishes.inside.points) = (true, "p".into());
    let mut player = start("a.kdl", scene, &wishes);
    player.seek(0.05);
    let draft = loop {
        if let Progress::Drew(picture) = player.work(&wishes).unwrap() {
            break picture;
        }
    };
    assert_eq!(draft.legends[0].range, [0.0, 3.0]);
    // The middle row crosses the cube's four upright edges, and each is one pixel wide.
    let row = &draft.texels.as_chunks::<4>().0[32 * 64..][..64];
    assert_eq!(row.iter().filter(|texel| texel[0] > 20).count(), 4);
}

#[test]
fn a_bare_scan_is_written_in_each_mode_and_colour() {
    let rows = (0..400).map(|it| format!("{},{},0,0,0,1,{it}\n", it % 20, it / 20));
    let table = rows.fold("x,y,z,nx,ny,nz,intensity\n".to_owned(), |all, row| all + &row);
    let mut wishes = paused();
    for (mode, color, words) in [
        (Mode::Points, "N", ["sprites", "p.N.z"]),
        (Mode::Surface, "intensity", ["oriented", "ramp.heat"]),
    ] {
        (wishes.scan.mode, wishes.scan.color, wishes.scan.radius) =
            (mode, Some(color.into()), Some(3.5));
        let mut player = start("scan.csv", &table, &wishes);
        let text = player.show.script.scene_text(&Edits::new());
        assert!(words.iter().all(|word| text.contains(word)), "{text}");
        assert_eq!(player.show.catalog().picks.unwrap().radius, 3.5);
        player.catch_up().unwrap();
        player.show.scene.playback.rasterize().unwrap();
        let triangles = player.show.scene.playback.runtime.stats().mesh.triangles;
        assert_eq!(triangles > 100, mode == Mode::Surface);
    }
}
