//! A game's numbers over time, from a log.

mod clock;

use usva_ingest::sheet::Cell;

use super::column::{Group, spell};
use super::table::File;
use crate::problem::{Problem, suggest};
use crate::{Effect, Param, Problems};

type Key = (f32, Vec<f32>);

/// Values for an effect's parameters over time, and for its `position` and `rotation`.
#[derive(Debug, Clone)]
pub struct Telemetry {
    channels: Vec<(String, Vec<Key>)>,
    warnings: Vec<Problem>,
}

impl Telemetry {
    /// Reads the CSV or JSON file called `name`. Each value, and `time`, comes from the column with its
    /// name, unless `titles` pairs it with others, such as `"Yaw * 57.3"` or `"X, Z, Y * -1"`.
    pub fn parse(
        name: &str,
        bytes: &[u8],
        effect: &Effect,
        titles: &[(&str, &str)],
    ) -> Result<Self, Problems> {
        let mut file = File::parse(name, bytes).map_err(Problems::new)?;
        // A log may have one value in two units. The first keeps the name.
        let names: Vec<_> = file.sheet.titles.iter().map(|title| spell(&title.text)).collect();
        let repeats = (0..names.len()).filter(|at| names[..*at].contains(&names[*at]));
        let repeats =
            repeats.map(|at| (std::mem::take(&mut file.sheet.titles[at].text), at)).collect();
        let log = Log {
            groups: Group::all(&file).map_err(Problems::new)?,
            file,
            repeats,
            effect,
            titles,
        };
        log.read().map_err(|problem| Problems::new(vec![problem]))
    }

    /// Seconds since the first row, each with a value, in order. There are none if no column has this name.
    /// A `rotation` is three angles in degrees, or a quaternion.
    pub fn keys(&self, name: &str) -> &[(f32, Vec<f32>)] {
        self.channels.iter().find(|(known, _)| known == name).map_or(&[], |(_, keys)| keys)
    }

    /// Values that no column drives, though some seem meant to.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }
}

/// A column, and what turns its numbers into the effect's units.
#[derive(Clone, Copy)]
struct Part {
    column: usize,
    factor: Option<f64>,
    offset: f64,
}

impl Part {
    fn plain(column: usize) -> Self {
        Self { column, factor: None, offset: 0.0 }
    }
}

struct Log<'a> {
    file: File,
    groups: Vec<Group>,
    /// The columns that only their whole title tells from an earlier one.
    repeats: Vec<(String, usize)>,
    effect: &'a Effect,
    titles: &'a [(&'a str, &'a str)],
}

impl Log<'_> {
    fn read(&self) -> Result<Telemetry, Problem> {
        let rows = clock::timed_rows(&self.file, self.time()?)?;
        let placement = ["position", "rotation"].map(|name| (name, None));
        let params = self.effect.params().iter().map(|it| (it.name.as_str(), Some(it)));
        let (wanted, mut channels) = (params.chain(placement), Vec::new());
        let (mut undriven, mut used) = (Vec::new(), Vec::new());
        for (name, param) in wanted.clone() {
            let Some(parts) = self.parts(name)? else {
                undriven.push(name);
                continue;
            };
            used.extend(parts.iter().map(|part| part.column));
            let mut keys: Vec<Key> = Vec::new();
            for (time, row) in &rows {
                if parts.iter().all(|part| !row[part.column].text.is_empty()) {
                    keys.pop_if(|last| last.0 == *time);
                    keys.push((*time, self.value(name, param, &parts, row)?));
                }
            }
            channels.push((name.to_owned(), keys));
        }
        if channels.is_empty() {
            let names: Vec<_> = wanted.map(|(name, _)| name).collect();
            let remedy = format!("Name a column after one of these: {}.", names.join(", "));
            return Err(self.file.at_header("no column drives the effect", remedy));
        }
        let warnings = undriven.iter().filter_map(|name| self.near_miss(name, &used)).collect();
        Ok(Telemetry { channels, warnings })
    }

    /// Points to the unused columns whose titles hold this name.
    fn near_miss(&self, name: &str, used: &[usize]) -> Option<Problem> {
        let titles = self.file.sheet.titles.iter().enumerate();
        let unused = titles.filter(|(column, _)| !used.contains(column)).map(|(_, title)| title);
        let alike: Vec<_> = unused.filter(|title| spell(&title.text).contains(name)).collect();
        let titles: Vec<_> = alike.iter().map(|title| title.text.as_str()).collect();
        Some(self.file.problem(
            alike.first()?.place.clone(),
            format!("no column drives `{name}`, and this one drives nothing"),
            format!("If it should, say so, as in {name}=\"{}\".", titles.join(", ")),
        ))
    }

    fn time(&self) -> Result<Part, Problem> {
        let usual = self.groups.iter().find(|group| clock::is_time(&group.name));
        let usual = usual.map(|group| Part::plain(group.parts[0]));
        self.parts("time")?.map(|parts| parts[0]).or(usual).ok_or_else(|| {
            self.file.at_header(
                "it has no column `time`",
                "Say which column holds it, as in time=\"Elapsed\".",
            )
        })
    }

    fn find(&self, title: &str) -> Option<Vec<usize>> {
        let repeat = self.repeats.iter().find(|(known, _)| known == title).map(|(_, at)| vec![*at]);
        repeat
            .or_else(|| Some(self.groups.iter().find(|it| it.name == spell(title))?.parts.clone()))
    }

    fn parts(&self, name: &str) -> Result<Option<Vec<Part>>, Problem> {
        let Some((_, sources)) = self.titles.iter().find(|(known, _)| *known == name) else {
            return Ok(self
                .find(name)
                .map(|columns| columns.into_iter().map(Part::plain).collect()));
        };
        let parts = sources.split(',').map(|source| self.source(source));
        Ok(Some(parts.collect::<Result<Vec<_>, _>>()?.concat()))
    }

    /// `TITLE`, `TITLE * FACTOR` or `TITLE * FACTOR + OFFSET`.
    fn source(&self, text: &str) -> Result<Vec<Part>, Problem> {
        let (title, terms) = text.split_once('*').map_or((text, None), |it| (it.0, Some(it.1)));
        let numbers = |terms: &str| {
            let terms = terms.replace(" - ", " + -");
            let (factor, offset) = terms.split_once(" + ").unwrap_or((&terms, "0"));
            Some((Some(factor.trim().parse().ok()?), offset.trim().parse().ok()?))
        };
        let (factor, offset) = terms.map_or(Some((None, 0.0)), numbers).ok_or_else(|| {
            self.file.at_header(
                format!("`{}` is no conversion", text.trim()),
                "For example: Temp * 0.556 - 17.8",
            )
        })?;
        let columns = self.find(title.trim()).ok_or_else(|| {
            let known = suggest(&spell(title), self.groups.iter().map(|group| group.name.as_str()));
            self.file.at_header(format!("it has no column `{}`", title.trim()), known)
        })?;
        Ok(columns.into_iter().map(|column| Part { column, factor, offset }).collect())
    }

    fn value(
        &self,
        name: &str,
        param: Option<&Param>,
        parts: &[Part],
        row: &[Cell],
    ) -> Result<Vec<f32>, Problem> {
        let fail = |cell: &Cell, cause: String| {
            self.file.problem(cell.place.clone(), cause, "Correct it, or leave the cell empty.")
        };
        let first = &row[parts[0].column];
        if param.is_some_and(|param| param.table.is_some()) {
            return self.effect.parse_param(name, &first.text).map_err(|error| {
                let cause = format!("`{name}` cannot be `{}`", first.text);
                self.file.problem(first.place.clone(), cause, error.to_string())
            });
        }
        let (width, mut numbers) = (param.map_or(3, |param| param.default.len()), Vec::new());
        for Part { column, factor, offset } in parts {
            let cell = &row[*column];
            let own = cell.flag().map_or(cell.numbers.clone(), |flag| vec![flag.into()]);
            numbers
                .extend(own.iter().map(|number| (number * factor.unwrap_or(1.0) + offset) as f32));
            if own.is_empty() || numbers.iter().any(|number| !number.is_finite()) {
                return Err(fail(cell, format!("`{name}` takes numbers, not `{}`", cell.text)));
            }
        }
        match (&numbers[..], param, name) {
            (&[yaw], None, "rotation") => numbers = vec![0.0, yaw, 0.0],
            ([_, _, _, _], None, "rotation") => {}
            (&[all], ..) => numbers = vec![all; width],
            (some, ..) if some.len() == width => {}
            (some, ..) => {
                return Err(fail(
                    first,
                    format!("`{name}` has {width} number(s), not {}", some.len()),
                ));
            }
        }
        let Some(param) = param else { return Ok(numbers) };
        // A game's numbers stray past their nominal range.
        numbers.iter_mut().for_each(|number| *number = number.max(param.min).min(param.max));
        param.accept(&numbers).map(|_| numbers).map_err(|cause| fail(first, cause))
    }
}
