//! Ten simulated minutes, with a picture every half minute.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::Value;

use super::{Folder, in_repository, resident_megabytes};

fn endure(scene: &str) {
    let folder = Folder::with(&[("scene.kdl", scene)]);
    let line = "render scene.kdl -o f.exr --frames 1..21 --fps 0.03333 --size 96x54 --stats s.json";
    let mut command = folder.command(line);
    let mut usva = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // It says when it has written each, and still runs after the twentieth.
    let said = BufReader::new(usva.stderr.take().unwrap()).lines().map(Result::unwrap);
    let mut written = said.inspect(|line| assert!(line.starts_with("wrote"), "{line}"));
    let megabytes: Vec<_> = written.by_ref().take(20).map(|_| resident_megabytes(&usva)).collect();
    assert!(written.count() > 0 && usva.wait().unwrap().success());

    let brightness = |frame| {
        let pixels = folder.exr(&format!("f.{frame:04}.exr"));
        assert!(pixels.as_flattened().iter().all(|value| value.is_finite()));
        pixels.iter().map(|pixel| pixel[1].min(1.0)).sum::<f32>() / pixels.len() as f32
    };
    let brightness: Vec<_> = (1..=20).map(brightness).collect();
    println!("{megabytes:.0?} MB\nbrightness {brightness:.4?}");
    // A reading may catch a frame's passing needs, so each quarter counts by its least.
    let least = |readings: &[f64]| readings.iter().copied().fold(f64::MAX, f64::min);
    assert!(least(&megabytes[15..]) < 1.02 * least(&megabytes[..5]));
    // The fog treats what is not finite as dark, so that would show here.
    assert!(brightness.iter().all(|it| (0.7..1.4).contains(&(it / brightness[0]))));
    let stats: Value = serde_json::from_str(&folder.text("s.json")).unwrap();
    assert!(stats["invalid_points"] == 0 && stats["dropped"] == 0, "{stats}");
}

fn sample(name: &str) -> String {
    let text = std::fs::read_to_string(in_repository(&format!("samples/{name}/scene.kdl")));
    text.unwrap().replace("../assets", &in_repository("samples/assets").to_string_lossy())
}

#[test]
#[ignore = "it takes many minutes; run it with --ignored"]
fn spawn_stays_finite_and_flat_in_memory() {
    endure(&sample("spawn"));
}

/// With cells twice as wide, or it would take an hour on a software driver.
#[test]
#[ignore = "it takes many minutes; run it with --ignored"]
fn wake_stays_finite_and_flat_in_memory() {
    let (fine, coarse) = ("\"108, 20, 76\" cell-size=0.14", "\"54, 10, 38\" cell-size=0.28");
    assert!(sample("wake").contains(fine));
    endure(&sample("wake").replace(fine, coarse));
}
