//! Numbers as colours.

use glam::Vec3;

use super::canvas::Color;

/// It brightens steadily, so that it reads without colour vision too.
const STOPS: [[f32; 3]; 6] = [
    [25.0, 20.0, 80.0],
    [95.0, 35.0, 150.0],
    [190.0, 55.0, 115.0],
    [245.0, 115.0, 55.0],
    [250.0, 195.0, 65.0],
    [255.0, 255.0, 205.0],
];

/// From 0 to 1.
pub fn heat(share: f32) -> Color {
    let place = share.clamp(0.0, 1.0) * (STOPS.len() - 1) as f32;
    let stop = (place as usize).min(STOPS.len() - 2);
    let color = Vec3::from(STOPS[stop]).lerp(STOPS[stop + 1].into(), place - stop as f32);
    color.to_array().map(|channel| channel as u8)
}

pub fn heat_within(value: f32, [low, high]: [f32; 2]) -> Color {
    heat(if high > low { (value - low) / (high - low) } else { 0.5 })
}

/// A bright colour, unlike those of nearby numbers.
pub fn distinct(number: i32) -> Color {
    let hue = (f64::from(number) * 0.618_034 + 0.1).fract() as f32 * std::f32::consts::TAU;
    [0.0, 2.1, 4.2].map(|turn: f32| (165.0 + 90.0 * (hue - turn).cos()) as u8)
}

pub fn from_linear(color: Vec3) -> Color {
    color.to_array().map(|channel| (255.0 * channel.powf(1.0 / 2.2)) as u8)
}

/// The least and the greatest that are finite.
pub fn range(values: &[f32]) -> [f32; 2] {
    let finite = values.iter().copied().filter(|value| value.is_finite());
    [f32::min, f32::max].map(|pick| finite.clone().reduce(pick).unwrap_or(0.0))
}
