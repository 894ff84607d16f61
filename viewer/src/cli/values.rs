//! Reads the values of flags.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use usva_rasterizer::MAX_SMOOTHING;

/// Images are at most this many pixels a side, which every device supports.
const MAX_SIDE: u32 = 8192;
/// A day: far longer than any effect, and short enough to simulate.
pub const MAX_SECONDS: f64 = 86_400.0;

pub fn with_extension(text: &str, known: &[&str]) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    let found = path
        .extension()
        .is_some_and(|found| known.iter().any(|known| found.eq_ignore_ascii_case(known)));
    found.then_some(path).ok_or(format!("the name must end in .{}", known.join(" or .")))
}

pub fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    let size =
        text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or(format!("write it as 1920x1080, with each side from 1 to {MAX_SIDE}"))
}

pub fn smoothing(text: &str) -> Result<f32, String> {
    let voxels = text.parse().ok().filter(|voxels| (0.0..=MAX_SMOOTHING).contains(voxels));
    voxels.ok_or_else(|| format!("write a number of voxels from 0 to {MAX_SMOOTHING}"))
}

pub fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|number| (1e-9..=1e9).contains(number))
        .ok_or("it must be a number from 1e-9 to 1e9")
}

pub fn seconds(text: &str) -> Result<f64, String> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=MAX_SECONDS).contains(seconds));
    seconds.ok_or(format!("it must be a number from 0 to {MAX_SECONDS}"))
}

pub fn frames(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let range = first.parse().ok().zip(last.parse().ok()).map(|(first, last)| first..=last);
    range
        .filter(|range| !range.is_empty())
        .ok_or("write it as 0..96, with the first frame no later than the last")
}

pub fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let parsed = text.split_once('=').filter(|(_, value)| !value.trim().is_empty());
    let parsed = parsed.map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned()));
    parsed.ok_or("write it as thickness=1.5, wind=1,0,0 or surface=sand")
}
