//! What a stage does to its effect, step by step.

use glam::{Vec3, vec3};
use serde_json::Value;

use super::Folder;

impl Folder {
    /// Exports from `a.kdl`.
    fn export(&self, flags: &str) -> String {
        self.usva(&format!("export a.kdl --what points -o out.csv {flags}"), 0);
        self.text("out.csv")
    }
}

fn scene(text: &str) -> Folder {
    Folder::with(&[("a.kdl", &format!("usva 1\n{text}"))])
}

fn column(csv: &str, name: &str) -> Vec<f32> {
    let index = csv.lines().next().unwrap().split(',').position(|it| it == name).unwrap();
    csv.lines().skip(1).map(|row| row.split(',').nth(index).unwrap().parse().unwrap()).collect()
}

fn vectors(csv: &str, names: [&str; 3]) -> Vec<Vec3> {
    let [x, y, z] = names.map(|name| column(csv, name));
    (0..x.len()).map(|row| vec3(x[row], y[row], z[row])).collect()
}

fn positions(csv: &str) -> Vec<Vec3> {
    vectors(csv, ["x", "y", "z"])
}

const BUSY: &str = r#"
simulation space="world"
param speed 1.0
event kick
points p {
    emit rate=150 inherit=0.5
    emit from=kick burst=9
    spawn { launch "param.speed" spread=60 }
    update { gravity; drag 0.3; collide-world }
}
sprites p radius=0.03 lit=#false
volume v voxel=0.05 { splat p radius=0.12 }
fog v
stage {
    camera position="0, 1, 5" target="0, 0.4, 0"
    sky 1
    ground
    box size="1, 0.1, 1" { key 0 position="1, 0.2, 0"; key 1 position="0, 0.3, 0" rotation="0, 90, 9" }
    wind { key 0 velocity=0; key 1 velocity="5, 0, 0" }
    effect {
        key 0 position="-1, 0.5, 0"
        key 0.31 position="0, 0.7, 1" rotation="0, 0, 0"
        key 1 position="1, 0.5, 0" rotation="0, 0, 80"
        set { key 0 speed=1; key 1 speed=4 }
        send kick at=0.21
    }
    effect start=0.46 position="0, 1, 0"
}
"#;

#[test]
fn one_seed_gives_the_same_bytes_at_any_frame_rate_with_a_moving_emitter() {
    let folder = scene(BUSY);
    let once = folder.export("--instance 0 --time 0.5 --fps 60");
    assert_eq!(positions(&once).len(), 75 + 9);
    assert!(folder.export("--instance 0 --time 0.5 --seed 1") != once);
    for fps in [30, 144] {
        let frames = format!("--instance 0 --frames 0..{} --fps {fps}", fps / 2);
        folder.usva(&format!("export a.kdl --what points -o {fps}.$F.csv {frames}"), 0);
        assert!(folder.text(&format!("{fps}.{}.csv", fps / 2)) == once, "{fps} fps");
    }
    // Between two steps.
    assert!(folder.export("--instance 0 --time 0.4375") == folder.text("144.63.csv"));
}

#[test]
fn any_range_of_frames_gives_the_files_of_the_whole_run() {
    let folder = scene(BUSY);
    for (name, frames) in [("all", "8..13"), ("part", "12..13")] {
        let flags = format!("--frames {frames} --fps 25 --size 32x24 --quality low");
        folder.usva(&format!("render a.kdl -o {name}.$F.exr {flags}"), 0);
    }
    let bytes = |name: &str| std::fs::read(folder.path(name)).unwrap();
    assert!(
        bytes("all.12.exr") == bytes("part.12.exr") && bytes("all.13.exr") == bytes("part.13.exr")
    );
    assert!(bytes("all.12.exr") != bytes("all.13.exr"));
}

#[test]
fn instances_start_move_stop_and_hear_events_on_cue() {
    let folder = scene(
        r#"simulation space="world"
        param heat 0.0 max=9
        event hit { field energy 1.0 }
        points p {
            attribute heat "param.heat"
            emit burst=1
            emit rate=10
            emit from=hit burst="parent.energy" { set heat=-1 }
        }
        stage {
            effect position="7, 0, 0"
            effect start=1 stop=1.5 grid="2, 1, 1" spacing=4 motion="linear" {
                key 0 position="0, 0, 0"
                key 2 position="0, 2, 0"
                set motion="linear" { key 1 heat=0; key 2 heat=6 }
                send hit at=1.75 P="0, 0, 5" energy=3
            }
        }"#,
    );
    assert_eq!(positions(&folder.export("--instance 0"))[0], vec3(7.0, 0.0, 0.0));
    assert_eq!(folder.export("--instance 2 --time 0.99"), "x,y,z\n");
    let csv = folder.export("--instance 2 --time 2");
    let (places, heats) = (positions(&csv), column(&csv, "heat"));
    assert_eq!((places.len(), places[0]), (1 + 5 + 3, vec3(2.0, 1.0, 0.0)), "{csv}");
    for (place, heat) in places.iter().zip(&heats).take(6) {
        // A parameter holds for a whole step.
        assert!(place.y <= 1.5001 && (heat - 6.0 * (place.y - 1.0)).abs() <= 0.1001, "{csv}");
    }
    assert_eq!((places[8], heats[8]), (vec3(2.0, 0.0, 5.0), -1.0));
    assert_eq!(column(&folder.export("--instance 1 --time 1.3 --set heat=8"), "heat")[2], 8.0);
    assert!(folder.usva("export a.kdl --what points -o b.csv", 1).contains("from 0 to 2"));

    let faulty = folder.text("a.kdl").replace("heat=6", "heat=10").replace("energy=3", "enrgy=3");
    let said = scene(&faulty[6..]).usva("check a.kdl", 1);
    assert!(said.contains("9 or less") && said.contains("Did you mean `energy`?"), "{said}");
}

#[test]
fn points_feel_the_stages_gravity_wind_and_solids() {
    let folder = scene(
        r#"points p {
            emit burst=4
            spawn { set P="vec3f(10.0 * f32(p.id), 1.0, 0.0)" }
            update { gravity; drag "f32(p.id == 3u)"; collide-world }
        }
        stage {
            gravity "0, -8, 0"
            wind "0, 0, 2"
            ground bounce=0.5
            box position="0, 0.5, 0" size=0.5 collide=#false
            box size="2, 0.5, 2" bounce=0 motion="linear" {
                key 0 position="10, 0.25, 0"
                key 1 position="10, 1.25, 0"
            }
            cylinder position="19, 0.5, 0" size="4, 1, 4" bounce=0 friction=9 motion="linear" {
                key 0 rotation=0
                key 1 rotation="0, 60, 0"
            }
        }"#,
    );
    let csv = folder.export("--time 0.75");
    let (places, velocities) = (positions(&csv), vectors(&csv, ["vx", "vy", "vz"]));
    // It lands after half a second at 4 m/s, and is at the top of its first hop.
    assert!((places[0].y - 0.25).abs() < 1e-3, "{csv}");
    assert!((places[1].y - 1.25).abs() < 1e-3 && (velocities[1].y - 1.0).abs() < 1e-2, "{csv}");
    let carried = vec3(19.0 + 0.5f32.sqrt(), 1.0, -0.5f32.sqrt());
    assert!(places[2].abs_diff_eq(carried, 0.03), "{csv}");
    assert!(velocities[3].z > 0.0 && places[3].z > 0.2, "{csv}");
}

#[test]
fn points_bounce_off_the_depth_of_what_the_camera_sees() {
    let csv = scene(
        r#"points p {
            emit burst=2
            spawn { set P="vec3f(50.0 * f32(p.id), 2.0, 0.0)" }
            update { gravity 8; collide-depth bounce=0.5 }
        }
        stage { camera position="0, 3, 8" target="0, 1, 0"; box position="0, 0.5, 0" size="200, 1, 2" }"#,
    )
    .export("--time 0.75");
    let places = positions(&csv);
    assert!(places[0].abs_diff_eq(vec3(0.0, 1.25, 0.0), 2e-3) && places[1].y < 0.0, "{csv}");
}

#[test]
fn an_export_follows_the_quality_and_reports_what_it_dropped() {
    let folder = scene("quality low count=0.25\npoints p capacity=30 { emit burst=40 }");
    assert_eq!(positions(&folder.export("--quality low")).len(), 10);
    let said = folder.usva("export a.kdl --what points -o out.csv", 0);
    assert!(said.contains("warning: 10 of `p` found no room"), "{said}");
    let said = folder.usva("render a.kdl -o a.png --size 8x8", 0);
    assert!(said.contains("nothing draws the points. Add `sprites \"p\"`"), "{said}");
}

const SPRAY: &str = r#"
points p capacity=16 { emit rate=40; spawn { launch 9 spread=20 }; update { gravity } }
sprites p radius=0.1 lit=#false
"#;

#[test]
fn a_thousand_instances_take_the_dispatches_of_one() {
    let [one, many] = ["1", "\"40, 1, 25\""].map(|grid| {
        let folder = scene(&format!("{SPRAY}stage {{ effect grid={grid} }}"));
        folder.usva("render a.kdl -o a.png --size 16x16 --time 0.1 --stats stats.json", 0);
        serde_json::from_str::<Value>(&folder.text("stats.json")).unwrap()
    });
    assert_eq!((&one["points"], &many["points"]), (&4.into(), &4000.into()));
    assert!(one["dispatches"].as_u64() > Some(6) && one["dispatches"] == many["dispatches"]);
}

#[test]
fn an_emitter_is_framed_where_its_points_are() {
    let folder = scene(&format!("{SPRAY}stage {{ effect position=\"300, 0, 0\" }}\n"));
    let flags = "--size 32x32 --quality low";
    let said = folder.usva(&format!("render a.kdl -o a.exr --time 0.4 {flags}"), 0);
    let pixels = folder.exr("a.exr");
    let rows = pixels.chunks(32).filter(|row| row.iter().any(|pixel| pixel[3] > 0.1)).count();
    assert!((18..32).contains(&rows), "{rows}");

    let picked = folder.text("a.kdl") + said.split("wrote").next().unwrap();
    std::fs::write(folder.path("picked.kdl"), picked).unwrap();
    folder.usva(&format!("render picked.kdl -o picked.exr --time 0.4 {flags}"), 0);
    assert!(folder.exr("picked.exr") == pixels);

    let [early, late] = ["2..2", "9..9"].map(|frames| {
        let said = folder.usva(&format!("render a.kdl -o a.exr --frames {frames} {flags}"), 0);
        said.lines().find(|line| line.contains("camera")).unwrap().to_owned()
    });
    assert_eq!(early, late);
}

#[test]
fn smoke_with_no_points_is_framed_and_played_again_when_it_outgrows_its_budget() {
    let smoke = r#"volume v voxel=0.1 bricks=4 { emit centre="30, 0, 0" radius=0.5 density=0.3; advect "0, 6, 0" }
        fog v"#;
    let folder = scene(smoke);
    let render = || folder.usva("render a.kdl -o a.exr --size 24x24 --quality low --time 0.3", 0);
    let said = render();
    assert!(said.contains("`v` outgrew its 4 bricks") && !said.contains("did not fit"), "{said}");
    let pixels = folder.exr("a.exr");
    assert!(pixels[12 * 24 + 12][3] > 0.3 && pixels[0][3] == 0.0);

    std::fs::write(folder.path("a.kdl"), folder.text("a.kdl").replace("bricks=4", "")).unwrap();
    assert!(!render().contains("warning") && folder.exr("a.exr") == pixels);
}
