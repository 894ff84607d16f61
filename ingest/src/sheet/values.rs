//! The numbers in a cell: one, a vector or a colour.

use super::number::{DecimalMark, Number};
use crate::numbers::srgb_to_linear;

/// None if the cell is text.
pub(super) fn numbers(cell: &str, mark: DecimalMark) -> Vec<f64> {
    let vector = vector(cell, mark);
    // `255,128,100` is far more often a colour than hundreds of millions.
    let long = vector.clone().filter(|parts| parts.len() > 2);
    let found = long.or_else(|| Some(vec![scalar(cell, mark)?])).or(vector);
    found.or_else(|| colour(cell)).unwrap_or_default()
}

pub(super) fn scalar(cell: &str, mark: DecimalMark) -> Option<f64> {
    let (digits, divisor) = cell.strip_suffix('%').map_or((cell, 1.0), |digits| (digits, 100.0));
    let has_digit = digits.contains(|letter: char| letter.is_ascii_digit());
    let number = Number::parse(digits, mark).filter(|it| has_digit && *it != Number::Missing)?;
    Some(number.to_f64() / divisor)
}

/// Such as `1 0 0`, `[1, 0, 0]`, or Unreal's `(R=1,G=0,B=0)`.
fn vector(cell: &str, mark: DecimalMark) -> Option<Vec<f64>> {
    let inside = cell.trim_start_matches(['(', '[', '{']).trim_end_matches([')', ']', '}']).trim();
    // In this order, so that decimal commas stay inside their numbers.
    let separator = [";", ", ", " ", ","].into_iter().find(|it| inside.contains(it))?;
    let parts = inside.split(separator).map(|part| part.trim().trim_matches('"'));
    let parts = parts.filter(|part| !part.is_empty());
    let parts: Vec<_> = parts.map(|part| part.split_once('=').map_or(part, |it| it.1)).collect();
    // A spreadsheet changes the mark of numbers, but leaves a vector as it was typed.
    let read = |mark| parts.iter().map(|part| scalar(part, mark)).collect::<Option<Vec<_>>>();
    match inside.contains('.') || mark == DecimalMark::Point {
        true => read(DecimalMark::Point),
        false => read(DecimalMark::Comma),
    }
}

/// `#rrggbb` or `#rrggbbaa` in sRGB, made linear.
fn colour(cell: &str) -> Option<Vec<f64>> {
    let digits = cell.strip_prefix('#').filter(|digits| [6, 8].contains(&digits.len()))?;
    let channel = |index: usize| {
        let byte = u8::from_str_radix(digits.get(2 * index..2 * index + 2)?, 16).ok()?;
        let value = f32::from(byte) / 255.0;
        Some(f64::from(if index == 3 { value } else { srgb_to_linear(value) }))
    };
    (0..digits.len() / 2).map(channel).collect()
}
