//! A log's column of time.

use usva_ingest::sheet::Cell;

use super::Part;
use crate::language::table::File;
use crate::problem::Problem;

const UNITS: [(&[&str], f64); 4] = [
    (&["s", "sec", "secs", "seconds"], 1.0),
    (&["ms", "msec", "millis", "milliseconds", "timestampms", "timems"], 1e-3),
    (&["us", "µs", "microseconds"], 1e-6),
    (&["ns", "nanoseconds"], 1e-9),
];
/// As seconds since 1970 this is far off, so the unit must be a smaller one.
const SUSPECT_STAMP: f64 = 1e11;

pub(super) fn is_time(name: &str) -> bool {
    ["t", "seconds"].contains(&name) || name.starts_with("time")
}

/// In seconds, from the last word.
fn unit_in(text: &str) -> Option<f64> {
    let text = text.to_lowercase();
    let word = text.split(|letter: char| !letter.is_alphabetic()).rfind(|word| !word.is_empty())?;
    UNITS.iter().find(|(names, _)| names.contains(&word)).map(|(_, seconds)| *seconds)
}

/// A number, or a time of day such as `14:05:01.25`.
fn stamp(cell: &Cell) -> Option<f64> {
    let clock = || {
        let mut parts = cell.text.split(':').map(|part| part.replace(',', ".").parse::<f64>().ok());
        parts.try_fold(0.0, |sum, part| Some(60.0 * sum + part?))
    };
    let number = if let [number] = cell.numbers[..] { Some(number) } else { clock() };
    number.filter(|number| (*number as f32).is_finite())
}

/// Each row with its seconds since the first. A row of units under the titles is left out.
pub(super) fn timed_rows(file: &File, part: Part) -> Result<Vec<(f32, &[Cell])>, Problem> {
    let (title, rows) = (&file.sheet.titles[part.column], &file.sheet.rows);
    let under_title = Some(&rows[0][part.column].text).filter(|it| !it.contains(char::is_numeric));
    let under_title = under_title.and_then(|text| unit_in(text));
    let unit = part.factor.or(under_title).or(unit_in(&title.text));

    let mut stamped: Vec<(f64, &[Cell])> = Vec::new();
    for row in &rows[usize::from(under_title.is_some())..] {
        let cell = &row[part.column];
        let fail = |cause: &str, remedy: &str| Err(file.problem(cell.place.clone(), cause, remedy));
        match stamp(cell) {
            None => return fail(&format!("`{}` is not a time", cell.text), "Write one number."),
            Some(stamp) if stamped.last().is_some_and(|last| stamp < last.0) => {
                return fail("time runs backwards here", "Sort the rows, or keep one run.");
            }
            Some(stamp)
                if unit.is_none()
                    && (stamp > SUSPECT_STAMP || title.text.ends_with([')', ']'])) =>
            {
                let remedy =
                    format!("Give the factor to seconds, as in time=\"{} * 0.001\".", title.text);
                return fail("the unit of this time is not known", &remedy);
            }
            Some(stamp) => stamped.push((stamp, row)),
        }
    }
    let seconds = |stamp: f64| ((stamp - stamped[0].0) * unit.unwrap_or(1.0).abs()) as f32;
    Ok(stamped.iter().map(|(stamp, row)| (seconds(*stamp), *row)).collect())
}
