//! A flipbook for the samples.

use glam::{Vec2, Vec3};

use crate::Random;

const FRAMES_ACROSS: u32 = 4;
const FRAME_PIXELS: u32 = 64;

/// A PNG of 4x4 frames, in which a puff of smoke billows and breaks up.
pub fn puff_flipbook() -> Vec<u8> {
    let side = FRAMES_ACROSS * FRAME_PIXELS;
    let texel = |index: u32| {
        let [x, y] = [index % side, index / side];
        let frame = y / FRAME_PIXELS * FRAMES_ACROSS + x / FRAME_PIXELS;
        let within = Vec2::from([x, y].map(|at| (at % FRAME_PIXELS) as f32 + 0.5));
        puff(
            2.0 * within / FRAME_PIXELS as f32 - 1.0,
            frame as f32 / (FRAMES_ACROSS.pow(2) - 1) as f32,
        )
    };
    let texels: Vec<_> = (0..side * side).flat_map(texel).collect();
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, side, side);
    encoder.set_color(png::ColorType::GrayscaleAlpha);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&texels));
    written.expect("the texels fill the picture");
    file
}

/// Shade and opacity at a place from -1 to 1, and an age from 0 to 1.
fn puff(place: Vec2, age: f32) -> [u8; 2] {
    let at = (place * (2.6 - 0.8 * age)).extend(1.2 * age);
    let octave = |octave: i32| noise(at * 2_f32.powi(octave) + 7.3).abs() * 0.5_f32.powi(octave);
    let billows: f32 = (0..4).map(octave).sum();
    let body = 1.0 - place.length_squared();
    let thickness = (body - 0.55 - 0.3 * age + 0.6 * billows).max(0.0) * body.clamp(0.0, 0.4) / 0.4;
    [0.7 + 0.3 * billows, 1.0 - (-2.5 * thickness * thickness).exp()]
        .map(|share| (255.0 * share) as u8)
}

/// Value noise from -1 to 1.
fn noise(at: Vec3) -> f32 {
    let eased = at.fract_gl().map(|t| t * t * (3.0 - 2.0 * t));
    let corner = |index: u32| {
        let offset = Vec3::from([0, 1, 2].map(|axis| (index >> axis & 1) as f32));
        let key = (at.floor() + offset + 64.0).dot(Vec3::new(1.0, 256.0, 65_536.0));
        Random(key as u64).between(-1.0, 1.0) * (1.0 - (offset - eased).abs()).element_product()
    };
    (0..8).map(corner).sum()
}
