//! Gaussian splats, from the numbers that training optimises to the attributes of fog.

use crate::bytes::Bytes;
use crate::formats::names::Mapping;
use crate::import::BatchColumn;
use crate::numbers::Storage;
use crate::schema::{Class, Encoding, Meaning, Schema};

/// The constant spherical harmonic, 1 / (2 sqrt(pi)).
pub(super) const HARMONIC_0: f64 = 0.282_094_791_773_878_14;
/// At this radius the kernel (1 - d²/r²)³ holds as much fog as a Gaussian of the same peak:
/// 64 pi r³ / 315 = (2 pi)^1.5 sigma³.
const RADIUS_PER_SIGMA: f64 = 2.911;

/// Flat splats have two scales.
pub(super) fn are_splats(mappings: &[Mapping]) -> bool {
    let has = |name: &str, width: usize| {
        mappings.iter().map(|mapping| &mapping.schema).any(|schema| {
            schema.name == name
                && schema.width == width
                && schema.storage.is_float()
                && !schema.array
        })
    };
    has("f_dc", 3) && has("opacity", 1) && has("rot", 4) && (has("scale", 3) || has("scale", 2))
}

/// Where the file has its own `Cd`, `density` or the like, that is left as it is.
pub(super) fn convert(columns: &mut Vec<BatchColumn>) {
    let mut derived = Vec::new();
    let has_orient = columns.iter().any(|column| column.schema.name == "orient");
    for column in columns.iter_mut() {
        let numbers = || column.schema.storage.to_f64(&column.values).into_iter();
        match &*column.schema.name {
            // `f_dc` stays beside `f_rest`, as `Cd` clips what a display cannot show.
            "f_dc" => derived.push(colour(numbers())),
            "opacity" => {
                let opacities = || numbers().map(|logit| 1.0 / (1.0 + (-logit).exp()));
                derived.extend(["Alpha", "density"].map(|name| floats(name, 1, opacities())));
            }
            "scale" => {
                let (logarithms, width) = (Vec::from_iter(numbers()), column.schema.width);
                let radius = |axes: &[f64]| {
                    RADIUS_PER_SIGMA * (axes.iter().sum::<f64>() / width as f64).exp()
                };
                derived.push(floats("pscale", 1, logarithms.chunks(width).map(radius)));
                *column = floats("scale", width, logarithms.into_iter().map(f64::exp));
                column.schema.meaning = Meaning::Length;
            }
            "rot" if !has_orient => {
                let numbers = Vec::from_iter(numbers());
                *column = floats("orient", 4, numbers.as_chunks().0.iter().flat_map(orient));
            }
            _ => {}
        }
    }
    derived.retain(|new| columns.iter().all(|own| own.schema.name != new.schema.name));
    columns.extend(derived);
}

/// Splats are trained on photographs, so their colour is sRGB.
fn colour(harmonics: impl Iterator<Item = f64>) -> BatchColumn {
    let level = |harmonic: f64| ((0.5 + HARMONIC_0 * harmonic) * 65535.0).round() as u16;
    let schema = Schema::attribute(Class::Point, "Cd", Storage::U16, 3);
    let levels = Vec::from_iter(harmonics.map(level));
    BatchColumn::new(Schema { encoding: Encoding::Srgb, ..schema }, Bytes::copy_of(&levels))
}

/// Training leaves the quaternion at any length.
fn orient(&[w, x, y, z]: &[f64; 4]) -> [f64; 4] {
    let length = (w * w + x * x + y * y + z * z).sqrt();
    if length.is_normal() { [x, y, z, w].map(|part| part / length) } else { [0.0, 0.0, 0.0, 1.0] }
}

pub(super) fn floats(name: &str, width: usize, values: impl Iterator<Item = f64>) -> BatchColumn {
    let values = Vec::from_iter(values.map(|value| value as f32));
    let schema = Schema::attribute(Class::Point, name, Storage::F32, width);
    BatchColumn::new(schema, Bytes::copy_of(&values))
}
