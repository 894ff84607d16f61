//! A frame from each program.

use std::ops::Range;
use std::process::Command;

const WIDTH: usize = 160;

struct Frame(Vec<[u8; 4]>);

impl Frame {
    fn of(program: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (path, mut host) = (folder.path().join("frame.png"), Command::new(program));
        host.arg("--screenshot").arg(&path).args(["--size", "160x90", "--time", "1"]);
        assert!(host.status().unwrap().success());
        let mut pixels = vec![[0; 4]; WIDTH * 90];
        let file = std::io::BufReader::new(std::fs::File::open(path).unwrap());
        png::Decoder::new(file).read_info().unwrap().next_frame(pixels.as_flattened_mut()).unwrap();
        Self(pixels)
    }

    /// The share of a rectangle's pixels that pass `test`.
    fn share(&self, across: Range<usize>, down: Range<usize>, test: fn([i32; 4]) -> bool) -> f32 {
        let rows = down.clone().flat_map(|row| &self.0[row * WIDTH..][across.clone()]);
        rows.filter(|pixel| test(pixel.map(i32::from))).count() as f32
            / (across.len() * down.len()) as f32
    }

    /// The sky is cleared to black, so between the dark pillars there is only fog.
    fn assert_lit_fog(&self) {
        let mut top_row: Vec<u8> = self.0[..WIDTH].iter().map(|pixel| pixel[2]).collect();
        top_row.sort_unstable();
        assert!(top_row[120] > 100 && top_row[120] - top_row[20] > 30, "{top_row:?}");
    }
}

#[test]
fn the_built_ring_glows_in_lit_fog_beside_the_glass() {
    let frame = Frame::of(env!("CARGO_BIN_EXE_usva-wgpu-host"));
    frame.assert_lit_fog();
    let ring = frame.share(58..102, 28..72, |[red, _, blue, _]| red - blue > 70);
    assert!((0.04..0.4).contains(&ring), "{ring}");
    let is_green = |[red, green, blue, _]: [i32; 4]| 2 * green > red + blue + 15;
    let [glass, beside] = [105..135, 20..50].map(|across| frame.share(across, 35..70, is_green));
    assert!(glass > 0.5 && beside < 0.1, "{glass} {beside}");
}

#[test]
fn the_hosts_own_points_make_a_funnel_of_dust() {
    let frame = Frame::of(env!("CARGO_BIN_EXE_own-points"));
    frame.assert_lit_fog();
    let is_dust = |[red, _, blue, _]: [i32; 4]| red > blue;
    let [high, low] = [20..35, 55..70].map(|down| frame.share(50..110, down, is_dust));
    assert!(high > 1.5 * low && low > 0.04, "{high} {low}");
}

#[test]
fn bad_input_names_its_cause() {
    let mut host = Command::new(env!("CARGO_BIN_EXE_usva-wgpu-host"));
    let output = host.args(["missing.kdl", "--screenshot", "never.png"]).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("missing.kdl"));
}
