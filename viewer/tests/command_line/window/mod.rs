//! `usva view`, in its real window.

mod screen;

use self::screen::{SIZE, Screen, Shot};
use crate::Folder;

/// A red ball on the left and a blue one on the right.
const SCENE: &str = r#"usva 1
import "look.kdl"
param "green"  0.0 min=0.0 max=1.0 // Kept.
points "balls" { from "balls.csv" }
volume "v" voxel=0.1 { splat "balls" radius=0.7 color="f32(p.P.x < 0.0), param.green, f32(p.P.x > 0.0)" }
stage { camera position="0, 0, 8"; sky 0; backdrop 0; }
"#;
const LOOK: &str = "usva 1\nfog \"v\" scattering=0 emission=4\n";
const BALLS: &str = "x,y,z\n-1,0,0\n1,0,0\n";
/// The corners of the picture's lower part, which no message covers.
const PICTURE: [[usize; 2]; 2] = [[0, 180], [420, 440]];
const SLIDER: [usize; 2] = [610, 88];
const ERROR_COLOR: [u8; 3] = [110, 20, 28];

fn folder() -> Folder {
    Folder::with(&[
        ("a.kdl", SCENE),
        ("look.kdl", LOOK),
        ("balls.csv", BALLS),
        ("bad.ply", "ply\n?"),
    ])
}

/// The count and the mean X of the pixels that are bright in `channel`.
fn blob(shot: &Shot, channel: usize) -> (usize, f32) {
    let mut pixels = shot.within(PICTURE[0], PICTURE[1]);
    pixels.retain(|(_, color)| color[channel] > 150);
    (pixels.len(), pixels.iter().map(|(x, _)| *x as f32).sum::<f32>() / pixels.len() as f32)
}

/// From the red ball to the blue one, in pixels.
fn gap(shot: &Shot) -> f32 {
    blob(shot, 2).1 - blob(shot, 0).1
}

fn shows_error(shot: &Shot) -> bool {
    shot.within([0, 0], [420, 180]).iter().filter(|(_, color)| *color == ERROR_COLOR).count() > 2000
}

#[test]
fn the_window_orbits_tunes_saves_and_follows_the_disk() {
    let folder = folder();
    let write = |name, text: &str| std::fs::write(folder.path(name), text).unwrap();
    let mut screen = Screen::open(&folder, "view a.kdl --time 0.1");
    screen.until_shown("both balls show", |shot| gap(shot) > 150.0);
    screen.until_idle();
    assert_eq!((screen.title().as_str(), blob(&screen.shot(), 1).0), ("a.kdl - Usva", 0));

    screen.drag([5, 100], [420, 100]);
    screen.until_shown("half an orbit swaps them", |shot| gap(shot) < -150.0);

    screen.drag(SLIDER, [SLIDER[0] + 80, SLIDER[1]]);
    screen.until_shown("the slider turns them green", |shot| blob(shot, 1).0 > 3000);
    screen.until("the title marks the change", |screen| screen.title().contains('*'));
    screen.xdotool("key ctrl+s");
    screen.until("it is saved", |screen| !screen.title().contains('*'));
    let saved = folder.text("a.kdl");
    let value = saved.split("\"green\"  ").nth(1).unwrap().split(' ').next().unwrap();
    assert!(
        value.parse::<f32>().unwrap() >= 1.0 && saved.replacen(value, "0.0", 1) == SCENE,
        "{saved}"
    );

    write("a.kdl", SCENE);
    screen.until_shown("an edit on disk shows", |shot| blob(shot, 1).0 == 0 && gap(shot) < -150.0);
    write("balls.csv", &BALLS.replace('1', "0.5"));
    screen.until_shown("a new export shows", |shot| (-120.0..-70.0).contains(&gap(shot)));
    screen.until_idle();

    let picture = |screen: &Screen| screen.shot().within(PICTURE[0], PICTURE[1]);
    let good = picture(&screen);
    assert!(!shows_error(&screen.shot()));
    write("look.kdl", &LOOK.replace("emission=4", "emision=4"));
    screen.until_shown("a broken import shows its error", shows_error);
    screen.until_idle();
    assert!(picture(&screen) == good);
    write("look.kdl", LOOK);
    screen.until_shown("mending it takes the error away", |shot| !shows_error(shot));

    screen.choose_file("ctrl+o", "bad.ply");
    screen.until_shown("a bad file shows its error", shows_error);
    for abuse in ["windowsize # 1 1", "windowunmap #", "windowmap #"] {
        screen.on_window(abuse);
        screen.until_idle();
    }
    screen.on_window(&format!("windowsize # {} {} windowfocus #", SIZE[0], SIZE[1]));
    screen.until("the picture is back", |screen| picture(screen) == good);

    screen.choose_file("ctrl+p", "shot");
    screen.until("the screenshot is written", |_| folder.path("shot.png").exists());
    screen.xdotool("key ctrl+q");
    assert!(screen.until_ended().success());
}

#[test]
#[ignore = "it takes minutes; run it with --ignored"]
fn fifty_files_in_turn_do_not_grow_its_memory() {
    let folder = folder();
    let mut screen = Screen::open(&folder, "view a.kdl --time 0");
    let mut megabytes = Vec::new();
    for number in 0..50 {
        let (name, text) = match number % 2 {
            0 => (format!("{number}.kdl"), SCENE.replace("0.7", &format!("0.7{number}"))),
            _ => (format!("{number}.csv"), format!("{BALLS}0,1,0.{number}\n")),
        };
        std::fs::write(folder.path(&name), text).unwrap();
        screen.until_idle();
        screen.choose_file("ctrl+o", &name);
        screen.until("it opens", |screen| screen.title().starts_with(&name));
        screen.until_idle();
        megabytes.push(screen.resident_megabytes());
    }
    println!("{megabytes:.0?}");
    let [early, late] = [10..30, 30..50].map(|files| megabytes[files].iter().sum::<f64>() / 20.0);
    assert!(late < 1.05 * early, "{early} MB, then {late}");
}

#[test]
fn with_no_display_it_points_to_render() {
    let folder = folder();
    let mut command = folder.command("view a.kdl");
    let output = command.env_remove("DISPLAY").output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(said.contains("no display") && said.contains("usva render a.kdl -o"), "{said}");
    assert!(folder.usva("view absent.kdl", 1).contains("no such file"));
}
