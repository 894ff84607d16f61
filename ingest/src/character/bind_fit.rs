//! How well points fit a character, and which change of units or axes would make them fit.

use std::f32::consts::{FRAC_PI_2, PI};
use std::fmt;

use glam::{Mat4, Vec3};

use super::surface::Surface;
use crate::{Transform, Up};

const SAMPLES: usize = 64;
/// As shares of the points' size: a misfit not worth a search, and the worst that counts as a cure.
const CLOSE: f32 = 0.01;
const CURED: f32 = 0.04;
/// A cure leaves at most this share of the misfit.
const BETTER: f32 = 0.3;
/// As a share of the character's size: a median distance that no groom has.
const FAR: f32 = 0.2;
/// Between metres, decimetres, centimetres, millimetres, inches and feet. Their inverses count too.
const UNIT_RATIOS: [f32; 7] = [100.0, 1000.0, 10.0, 2.54, 1.0 / 0.0254, 1.0 / 0.3048, 30.48];

/// From the points to the skin.
#[derive(Default)]
pub(super) struct Distances {
    median: f32,
    largest: f32,
}

impl Distances {
    pub fn of(mut all: Vec<f32>) -> Self {
        let (middle, largest) = (all.len() / 2, all.iter().copied().fold(0.0, f32::max));
        if all.is_empty() {
            return Self::default();
        }
        Self { median: *all.select_nth_unstable_by(middle, f32::total_cmp).1, largest }
    }
}

impl fmt::Display for Distances {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [median, largest] = [self.median, self.largest].map(|metres| match metres {
            ..1.0 => format!("{:.1} mm", 1e3 * metres),
            _ => format!("{metres:.2} m"),
        });
        write!(f, "their median distance from the skin is {median}, and the largest {largest}")
    }
}

/// The box of the finite places.
pub(super) fn bounds(places: impl Iterator<Item = Vec3>) -> (Vec3, Vec3) {
    let boxes = places.filter(|place| place.is_finite()).map(|place| (place, place));
    boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default()
}

fn size(places: impl Iterator<Item = Vec3>) -> f32 {
    let (low, high) = bounds(places);
    (high - low).max_element()
}

/// A warning, if the fitted `places` miss the skin. `import` is how their file was read.
pub(super) fn mismatch(
    surface: &Surface,
    places: &[Vec3],
    distances: &Distances,
    import: &Transform,
) -> Option<String> {
    let skin_size = size(surface.triangles().flat_map(|it| it.1));
    let sample = places.iter().step_by(places.len().div_ceil(SAMPLES).max(1) | 1);
    let sample: Vec<Vec3> = sample.copied().filter(|place| place.is_finite()).collect();
    let fitting = surface.character.fitting();
    // The distance within which four in five lie, as a share of their size. It stops at `worst`.
    let misfit = |change: Mat4, worst: f32| {
        let change = fitting * change * fitting.inverse();
        let moved = sample.iter().map(|&place| change.transform_point3(place));
        let size = size(moved.clone()).min(skin_size);
        let share = |place: Vec3| match surface.nearest(place, worst * size) {
            Some(spot) => surface.position(spot).distance(place) / size,
            None => worst,
        };
        let mut shares: Vec<f32> = moved.map(share).collect();
        shares.sort_by(f32::total_cmp);
        shares.get(shares.len() * 4 / 5).copied().unwrap_or(0.0)
    };

    let now = misfit(Mat4::IDENTITY, 1.0);
    let (mut best, mut cure) = (CURED.min(BETTER * now), None);
    let scales = UNIT_RATIOS.into_iter().flat_map(|ratio| [1.0 / ratio, ratio]);
    // The last suits points that were made for the fitted height.
    let scales = [1.0].into_iter().chain(scales).chain([1.0 / fitting.x_axis.length()]);
    for scale in scales.filter(|_| now > CLOSE && sample.len() > 3) {
        for (turn, advice) in turns(import.up) {
            let left = misfit(turn * Mat4::from_scale(Vec3::splat(scale)), CURED);
            // The likelier cures come first, and keep their place against ones that are as good.
            if left < best {
                (best, cure) = (0.8 * left - 1e-4, Some((scale, advice)));
            }
        }
    }
    let Some((scale, advice)) = cure else {
        return (distances.median > FAR * skin_size).then(|| {
            format!(
                "the points miss the character: {distances}. Export both in the same space and pose, or give `stretch=#true`"
            )
        });
    };
    let units = (scale != 1.0).then(|| {
        let (ratio, how) = if scale < 1.0 { (1.0 / scale, "large") } else { (scale, "small") };
        let scale = rounded(f64::from(scale) * import.scale[2]);
        format!("{} times too {how} (give them `scale={scale}`)", rounded(ratio.into()))
    });
    let faults: Vec<&str> = units.as_deref().into_iter().chain(advice).collect();
    Some(format!("the points miss the character, and seem to be {}", faults.join(" and ")))
}

/// To four digits.
fn rounded(value: f64) -> f64 {
    format!("{value:.3e}").parse().unwrap_or(value)
}

/// Each likely mistake in the axes: its undoing, and what to say about it.
fn turns(up: Up) -> [(Mat4, Option<&'static str>); 6] {
    let [stand_up, lie_down] = match up {
        Up::Y => {
            ["Z up (give them `up=\"z\"`)", "Y up beside a Z up character (give it `up=\"z\"`)"]
        }
        Up::Z => ["lying down (turn them upright and export again)", "Y up (give them `up=\"y\"`)"],
    };
    let about_up = Mat4::from_rotation_y;
    [
        (Mat4::IDENTITY, None),
        (Mat4::from_rotation_x(-FRAC_PI_2), Some(stand_up)),
        (Mat4::from_rotation_x(FRAC_PI_2), Some(lie_down)),
        (about_up(PI), Some("facing backwards (turn them 180 degrees about the up axis)")),
        (about_up(FRAC_PI_2), Some("facing sideways (turn them 90 degrees about the up axis)")),
        (about_up(-FRAC_PI_2), Some("facing sideways (turn them -90 degrees about the up axis)")),
    ]
}
