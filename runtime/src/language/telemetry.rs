//! A game's numbers over time, from a log.

use usva_ingest::sheet::Cell;

use super::column::{Group, spell};
use super::table::File;
use crate::problem::{Problem, suggest};
use crate::{Effect, Param, Problems};

const TIME_TITLES: [&str; 7] =
    ["time", "t", "seconds", "timestamp", "time_s", "time_ms", "timestampms"];

type Key = (f32, Vec<f32>);

/// Values for an effect's parameters over time, and for its `position` and `rotation`.
#[derive(Debug, Clone)]
pub struct Telemetry(Vec<(String, Vec<Key>)>);

impl Telemetry {
    /// Reads the CSV or JSON file called `name`. Each value comes from the column with its name, unless
    /// `titles` pairs it with other titles, with commas between those of a vector. So does `time`.
    pub fn parse(
        name: &str,
        bytes: &[u8],
        effect: &Effect,
        titles: &[(&str, &str)],
    ) -> Result<Self, Problems> {
        let file = File::parse(name, bytes).map_err(Problems::new)?;
        let log = Log { groups: Group::all(&file).map_err(Problems::new)?, file, effect, titles };
        log.read().map_err(|problem| Problems::new(vec![problem]))
    }

    /// Seconds since the first row, each with a value, in order. There are none if no column has this name.
    pub fn keys(&self, name: &str) -> &[(f32, Vec<f32>)] {
        self.0.iter().find(|(known, _)| known == name).map_or(&[], |(_, keys)| keys)
    }
}

struct Log<'a> {
    file: File,
    groups: Vec<Group>,
    effect: &'a Effect,
    titles: &'a [(&'a str, &'a str)],
}

impl Log<'_> {
    fn read(&self) -> Result<Telemetry, Problem> {
        let (times, params) = (self.times()?, self.effect.params());
        let placement = ["position", "rotation"].map(|name| (name, None));
        let wanted = params.iter().map(|it| (it.name.as_str(), Some(it))).chain(placement);
        let mut channels = Vec::new();
        for (name, param) in wanted.clone() {
            let Some(columns) = self.columns(name)? else { continue };
            let mut keys: Vec<Key> = Vec::new();
            for (row, time) in self.file.sheet.rows.iter().zip(&times) {
                let cells: Vec<_> = columns.iter().map(|column| &row[*column]).collect();
                if cells.iter().any(|cell| !cell.text.is_empty()) {
                    keys.pop_if(|last| last.0 == *time);
                    keys.push((*time, self.value(name, param, &cells)?));
                }
            }
            channels.push((name.to_owned(), keys));
        }
        if channels.is_empty() {
            let names: Vec<_> = wanted.map(|(name, _)| name).collect();
            let remedy = format!("Name a column after one of these: {}.", names.join(", "));
            return Err(self.file.at_header("no column drives the effect", remedy));
        }
        Ok(Telemetry(channels))
    }

    fn find(&self, title: &str) -> Option<&[usize]> {
        let name = spell(title);
        self.groups.iter().find(|group| group.name == name).map(|group| &group.parts[..])
    }

    fn missing(&self, title: &str) -> Problem {
        let known = suggest(&spell(title), self.groups.iter().map(|group| group.name.as_str()));
        self.file.at_header(format!("it has no column `{}`", title.trim()), known)
    }

    fn columns(&self, name: &str) -> Result<Option<Vec<usize>>, Problem> {
        let Some((_, titles)) = self.titles.iter().find(|(known, _)| *known == name) else {
            return Ok(self.find(name).map(<[usize]>::to_vec));
        };
        let parts =
            titles.split(',').map(|title| self.find(title).ok_or_else(|| self.missing(title)));
        Ok(Some(parts.collect::<Result<Vec<_>, _>>()?.concat()))
    }

    /// Of each row.
    fn times(&self) -> Result<Vec<f32>, Problem> {
        let usual = TIME_TITLES.iter().find_map(|title| Some(self.find(title)?[0]));
        let column =
            self.columns("time")?.map(|it| it[0]).or(usual).ok_or_else(|| self.missing("time"))?;
        let title = self.file.sheet.titles[column].text.to_lowercase();
        let unit = if title.trim_end_matches([')', ']']).ends_with("ms") { 1e-3 } else { 1.0 };
        let mut stamps: Vec<f64> = Vec::new();
        for cell in self.file.sheet.rows.iter().map(|row| &row[column]) {
            let fail = |cause: String, remedy| self.file.problem(cell.place.clone(), cause, remedy);
            match cell.numbers[..] {
                [stamp] if stamps.last().is_some_and(|last| stamp < *last) => {
                    return Err(fail(
                        "time runs backwards here".into(),
                        "Sort the rows, or keep one run.",
                    ));
                }
                [stamp] if (stamp as f32).is_finite() => stamps.push(stamp),
                _ => {
                    return Err(fail(
                        format!("`{}` is not a time", cell.text),
                        "Write one number.",
                    ));
                }
            }
        }
        Ok(stamps.iter().map(|stamp| ((stamp - stamps[0]) * unit) as f32).collect())
    }

    fn value(
        &self,
        name: &str,
        param: Option<&Param>,
        cells: &[&Cell],
    ) -> Result<Vec<f32>, Problem> {
        let fail = |cell: &Cell, cause: String| {
            self.file.problem(
                cell.place.clone(),
                cause,
                "Correct it, or leave the value out of this row.",
            )
        };
        if param.is_some_and(|param| param.table.is_some()) {
            return self.effect.parse_param(name, &cells[0].text).map_err(|error| {
                let cause = format!("`{name}` cannot be `{}`", cells[0].text);
                self.file.problem(cells[0].place.clone(), cause, error.to_string())
            });
        }
        let (width, mut numbers) = (param.map_or(3, |param| param.default.len()), Vec::new());
        for cell in cells {
            let own = cell.flag().map_or(cell.numbers.clone(), |flag| vec![flag.into()]);
            if own.is_empty() || own.iter().any(|number| !(*number as f32).is_finite()) {
                return Err(fail(cell, format!("`{name}` takes numbers, not `{}`", cell.text)));
            }
            numbers.extend(own.iter().map(|number| *number as f32));
        }
        if let [all] = numbers[..] {
            numbers = vec![all; width];
        }
        if numbers.len() != width {
            return Err(fail(
                cells[0],
                format!("`{name}` has {width} number(s), not {}", numbers.len()),
            ));
        }
        let Some(param) = param else { return Ok(numbers) };
        // A game's numbers stray past their nominal range.
        numbers.iter_mut().for_each(|number| *number = number.max(param.min).min(param.max));
        param.accept(&numbers).map(|_| numbers).map_err(|cause| fail(cells[0], cause))
    }
}
