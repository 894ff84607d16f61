//! Lengths that a header names, as in `X (mm)`.

/// Metres, and the names in lower case and in the singular.
const UNITS: &[(f64, &[&str])] = &[
    (1e-9, &["nm", "nanometre", "nanometer"]),
    (1e-6, &["um", "\u{b5}m", "\u{3bc}m", "micron", "micrometre", "micrometer"]),
    (1e-3, &["mm", "millimetre", "millimeter"]),
    (1e-2, &["cm", "centimetre", "centimeter"]),
    (1.0, &["m", "metre", "meter"]),
    (1e3, &["km", "kilometre", "kilometer"]),
    (0.0254, &["in", "inch", "inches"]),
    (0.3048, &["ft", "foot", "feet"]),
    (1200.0 / 3937.0, &["ftus", "usft", "us ft", "us survey foot", "us survey feet"]),
    (0.9144, &["yd", "yard"]),
];

/// Metres per unit along each axis, if any of their titles says. The others follow the first that does.
pub(super) fn of_axes(titles: [&str; 3]) -> Option<[f64; 3]> {
    let units = titles.map(in_title);
    let first = units.into_iter().flatten().next()?;
    Some(units.map(|unit| unit.unwrap_or(first)))
}

fn in_title(title: &str) -> Option<f64> {
    let (_, name) = title.strip_suffix([')', ']'])?.rsplit_once(['(', '['])?;
    let name = name.trim().to_lowercase();
    // `ms` is not the plural of `m`.
    let singular = name.strip_suffix('s').filter(|word| word.len() > 3).unwrap_or(&name);
    let row = UNITS.iter().find(|row| row.1.contains(&&*name) || row.1.contains(&singular));
    row.map(|row| row.0)
}
