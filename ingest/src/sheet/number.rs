//! Numbers as people and spreadsheets write them.

pub(crate) const SPREADSHEET_ERRORS: [&str; 7] =
    ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum DecimalMark {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Number {
    Integer(i128),
    Float(f64),
    /// An empty cell, or a word that stands for one.
    Missing,
}

impl DecimalMark {
    pub(crate) fn other(self) -> Self {
        if self == Self::Point { Self::Comma } else { Self::Point }
    }

    pub(crate) fn character(self) -> char {
        if self == Self::Point { '.' } else { ',' }
    }
}

impl Number {
    pub(crate) fn parse(cell: &str, mark: DecimalMark) -> Option<Self> {
        let cell = cell.trim();
        if (mark == DecimalMark::Point || !cell.contains('.'))
            && let Some(number) = Self::parse_plain(cell)
        {
            return Some(number);
        }
        let is_any = |words: &[&str]| words.iter().any(|word| cell.eq_ignore_ascii_case(word));
        if is_any(&["", "na", "n/a", "null"])
            || is_windows_nan(cell)
            || SPREADSHEET_ERRORS.contains(&cell)
        {
            Some(Self::Missing)
        } else if is_any(&["true", "false"]) {
            Some(Self::Integer(is_any(&["true"]).into()))
        } else {
            Self::parse_plain(&to_plain(cell, mark)?)
        }
    }

    fn parse_plain(text: &str) -> Option<Self> {
        let integer =
            text.parse::<i64>().map(i128::from).or_else(|_| text.parse::<u64>().map(i128::from));
        integer.map(Self::Integer).or_else(|_| text.parse().map(Self::Float)).ok()
    }

    pub(crate) fn to_f64(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Float(value) => value,
            Self::Missing => f64::NAN,
        }
    }
}

/// As its C library prints one.
pub(crate) fn is_windows_nan(word: &str) -> bool {
    let word = word.trim_start_matches(['-', '+']).to_ascii_lowercase();
    ["nan(", "1.#ind", "1.#qnan", "1.#snan"].iter().any(|start| word.starts_with(start))
}

/// Drops thousands separators, and brings the decimal mark and the minus sign to Rust's form.
fn to_plain(cell: &str, mark: DecimalMark) -> Option<String> {
    let unsigned = cell.strip_prefix(['-', '−', '+']).unwrap_or(cell);
    let sign = if cell.starts_with(['-', '−']) { "-" } else { "" };
    let (whole, fraction) = unsigned.split_once(mark.character()).unzip();
    let whole = whole.unwrap_or(unsigned);
    let separators = [mark.other().character(), ' ', '\u{a0}', '\u{202f}', '\'', '’'];
    let mut plain = sign.to_owned();
    if let Some((first, rest)) = whole.split_once(separators) {
        let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
        let leads = (1..=3).contains(&first.len()) && is_digits(first) && !first.starts_with('0');
        if !leads || !rest.split(separators).all(|group| group.len() == 3 && is_digits(group)) {
            return None;
        }
    }
    plain.extend(whole.split(separators));
    if let Some(fraction) = fraction.filter(|fraction| !fraction.is_empty()) {
        plain.extend([".", fraction]);
    } else if fraction.is_some() {
        return None;
    }
    (!unsigned.starts_with(['-', '+'])).then_some(plain)
}

/// Whether an `f32` keeps `value` to the last digit that `cell` gives.
pub(crate) fn fits_f32(cell: &str, value: f64) -> bool {
    let error = (f64::from(value as f32) - value).abs();
    if error == 0.0 || !value.is_finite() {
        return true;
    }
    let (mantissa, exponent) = cell.trim().split_once(['e', 'E']).unwrap_or((cell.trim(), "0"));
    let decimals =
        mantissa.rsplit_once(['.', ',']).map_or(0, |parts| parts.1.trim_end_matches('0').len());
    let last_digit = exponent.parse::<i32>().unwrap_or(0).saturating_sub(decimals as i32);
    error <= 0.500_001 * 10_f64.powi(last_digit)
}

#[cfg(test)]
mod tests {
    use super::DecimalMark::{Comma, Point};
    use super::Number::{Float, Integer};
    use super::*;

    #[test]
    fn the_mark_decides_what_a_separator_means() {
        let both = |cell| (Number::parse(cell, Point), Number::parse(cell, Comma));
        assert_eq!(both("1,234"), (Some(Integer(1234)), Some(Float(1.234))));
        assert_eq!(both("0,234"), (None, Some(Float(0.234))));
        assert_eq!(both("−1.234,5"), (None, Some(Float(-1234.5))));
        assert_eq!(both("1 234.5"), (Some(Float(1234.5)), None));
        assert_eq!(both("1,5E+2"), (None, Some(Float(150.0))));
        assert_eq!(both("1,"), (None, None));
        assert_eq!(both("1 2"), (None, None));
    }

    #[test]
    fn only_needed_digits_call_for_f64() {
        let fits = |cell: &str| fits_f32(cell, cell.parse().unwrap());
        assert!(
            fits("0.1") && fits("0.10000000000") && fits("3.4028235e38") && fits("1.234567e-7")
        );
        assert!(!fits("245372.906543") && !fits("16777217") && !fits("1e300"));
    }
}
