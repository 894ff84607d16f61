//! Choosing how each input's coordinates become Usva's.

use super::{Draft, ImportOptions};
use crate::{Transform, Up};

/// Metres. Nearer than this, an `f32` resolves a tenth of a millimetre.
const FAR: f64 = 1000.0;
/// This many times its own size from the origin, an `f32` resolves only a thousandth of an object.
const FAR_FOR_ITS_SIZE: f64 = 10_000.0;

/// One transform for each draft. They all put the same place at Usva's origin.
pub(super) fn choose(drafts: &mut [Draft], options: &ImportOptions) -> Vec<Transform> {
    drafts.iter_mut().for_each(|draft| check_against_positions(draft, options));
    let drafts = &*drafts;
    // Tiles must share one latitude's scale, or their edges would not meet.
    let in_degrees = drafts.iter().filter(|draft| draft.is_in_degrees);
    let latitudes = in_degrees.flat_map(|draft| draft.survey.finite_sample()).map(|p| p[1]);
    let degree = metres_per_degree(Spread::of(latitudes).median);

    let unmoved = |draft: &Draft| Transform {
        origin: [0.0; 3],
        up: options.up.or(draft.up).unwrap_or(Up::Y),
        scale: match options.scale {
            Some(scale) => [scale; 3],
            None if draft.is_in_degrees => [degree[0], degree[1], draft.units[2]],
            None => draft.units,
        },
    };
    let mut transforms: Vec<Transform> = drafts.iter().map(unmoved).collect();
    // An empty frame or tile has no positions to show its axes, so it follows the others.
    if let Some(model) = drafts.iter().position(|draft| draft.points() > 0) {
        for empty in (0..drafts.len()).filter(|&number| drafts[number].points() == 0) {
            transforms[empty] = transforms[model];
        }
    }
    let sample: Vec<[f64; 3]> = (drafts.iter().zip(&transforms))
        .flat_map(|(draft, transform)| draft.survey.finite_sample().map(|p| transform.to_usva(p)))
        .collect();
    if let Some(centre) = far_centre(&sample) {
        let first = transforms[0];
        let origin = round_origin(&first, centre);
        for transform in &mut transforms {
            let is_like_first = *transform == first;
            transform.origin =
                if is_like_first { origin } else { transform.to_source(first.to_usva(origin)) };
        }
    }
    transforms
}

/// Corrects what a file says, or leaves unsaid, where its positions show otherwise.
fn check_against_positions(draft: &mut Draft, options: &ImportOptions) {
    let [x, y, _] = distances_from_origin(draft);
    if draft.is_in_degrees && (x > 360.0 || y > 90.0) {
        draft.is_in_degrees = false;
        draft
            .warnings
            .push("the file says that x and y are degrees, but they are too large".into());
    }
    if options.up.or(draft.up).is_none() && has_map_coordinates(draft) {
        draft.up = Some(Up::Z);
        let warning =
            "x and y look like map coordinates, so Z is taken as up; `--up y` overrides that";
        draft.warnings.push(warning.into());
    }
}

/// Hundreds of kilometres east and north, and no higher than a mountain.
pub(super) fn has_map_coordinates(draft: &Draft) -> bool {
    let [x, y, z] = distances_from_origin(draft);
    x.min(y) > 1e5 && z < 1e4
}

/// Of the median along each axis, in the file's units.
fn distances_from_origin(draft: &Draft) -> [f64; 3] {
    std::array::from_fn(|axis| {
        Spread::of(draft.survey.finite_sample().map(|position| position[axis])).median.abs()
    })
}

/// The middle of the points, if moving it to the origin saves precision that matters.
fn far_centre(sample: &[[f64; 3]]) -> Option<[f64; 3]> {
    let axes: [Spread; 3] = std::array::from_fn(|axis| Spread::of(sample.iter().map(|p| p[axis])));
    let distance = axes.iter().map(|axis| axis.median.abs()).fold(0.0, f64::max);
    let size = axes.iter().map(|axis| axis.width).fold(0.0, f64::max);
    let is_far = distance > FAR.max(size) || size > 0.0 && distance > FAR_FOR_ITS_SIZE * size;
    (is_far && distance.is_finite()).then(|| axes.map(|axis| axis.median))
}

/// Rounds to about a metre, in powers of two so that subtracting the origin is exact.
fn round_origin(transform: &Transform, centre: [f64; 3]) -> [f64; 3] {
    const EXPONENT_BITS: u64 = 0x7ff << 52;
    let centre = transform.to_source(centre);
    std::array::from_fn(|axis| {
        let steps_per_unit =
            f64::from_bits(transform.scale[axis].to_bits() & EXPONENT_BITS).max(1.0);
        (centre[axis] * steps_per_unit).round() / steps_per_unit
    })
}

/// Along a parallel and along a meridian of the WGS 84 ellipsoid.
fn metres_per_degree(latitude: f64) -> [f64; 2] {
    const EQUATORIAL_RADIUS: f64 = 6_378_137.0;
    const ECCENTRICITY_SQUARED: f64 = 0.006_694_379_990_14;
    let (sin, cos) = latitude.clamp(-89.99, 89.99).to_radians().sin_cos();
    let flattening = 1.0 - ECCENTRICITY_SQUARED * sin * sin;
    let normal_radius = EQUATORIAL_RADIUS / flattening.sqrt();
    let radii = [normal_radius * cos, normal_radius * (1.0 - ECCENTRICITY_SQUARED) / flattening];
    // Whole millimetres hide the last bit of `sin_cos`, which differs between systems.
    radii.map(|radius| (radius.to_radians() * 1e3).round() / 1e3)
}

/// Where most values lie. A scanner's stray point at (0, 0, 0) does not move it.
#[derive(Default)]
struct Spread {
    median: f64,
    width: f64,
}

impl Spread {
    fn of(values: impl Iterator<Item = f64>) -> Self {
        let mut values: Vec<f64> = values.collect();
        values.sort_by(f64::total_cmp);
        let Some(last) = values.len().checked_sub(1) else { return Self::default() };
        let tail = values.len() / 20;
        Self { median: values[last / 2], width: values[last - tail] - values[tail] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn degrees_match_the_published_lengths() {
        assert_eq!(metres_per_degree(0.0).map(f64::round), [111_319.0, 110_574.0]);
        assert_eq!(metres_per_degree(60.0).map(f64::round), [55_800.0, 111_412.0]);
    }

    #[test]
    fn only_far_points_are_recentred() {
        let line = |start: f64, step: f64| -> Vec<[f64; 3]> {
            (0..101).map(|i| [start + step * f64::from(i), 0.0, 0.0]).collect()
        };
        assert_eq!(far_centre(&line(500.0, 0.01)), None);
        assert_eq!(far_centre(&line(0.0, 1000.0)), None);
        assert!(far_centre(&line(500.0, 1e-5)).is_some());
        let mut survey = line(4e6, 1.0);
        survey[100] = [0.0; 3];
        assert_eq!(far_centre(&survey), Some([4e6 + 49.0, 0.0, 0.0]));
    }
}
