//! The host's frame, with the fog in it.

#[test]
fn the_ring_hangs_in_lit_fog_before_dark_pillars() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("frame.png");
    let mut host = std::process::Command::new(env!("CARGO_BIN_EXE_usva-wgpu-host"));
    assert!(host.arg("--screenshot").arg(&path).args(["160", "90"]).status().unwrap().success());

    let mut pixels = vec![0; 160 * 90 * 4];
    let file = std::io::BufReader::new(std::fs::File::open(path).unwrap());
    png::Decoder::new(file).read_info().unwrap().next_frame(&mut pixels).unwrap();
    let pixels: &[[u8; 4]] = pixels.as_chunks().0;
    let orange = pixels.iter().filter(|[red, _, blue, _]| red.saturating_sub(*blue) > 50).count();
    assert!((200..3000).contains(&orange), "{orange}");
    // The sky is cleared to black, so between the pillars there is only fog.
    let mut top_row: Vec<u8> = pixels[..160].iter().map(|pixel| pixel[0]).collect();
    top_row.sort_unstable();
    assert!(top_row[120] > 120 && top_row[120] - top_row[30] > 40, "{top_row:?}");
}
