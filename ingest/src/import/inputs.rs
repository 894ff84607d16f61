//! Which files an import reads, and whether they are frames or parts of one frame.

use std::fs;
use std::path::{Path, PathBuf};

use super::ImportOptions;
use crate::formats::Input;
use crate::output::folder_of;
use crate::{Error, Result};

const DEFAULT_FPS: f64 = 24.0;

/// How several input files belong together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputsAs {
    /// Each file is one frame of a sequence.
    Frames,
    /// The files are joined in one frame.
    Tiles,
}

pub(super) struct Member {
    pub path: PathBuf,
    pub size: u64,
    /// In seconds, if the file is a frame.
    pub time: Option<f64>,
}

/// Expands patterns and puts frames in order. Every file is opened, because a wrong name should
/// fail now, not after the files before it have been read.
pub(super) fn arrange(inputs: &[PathBuf], options: &ImportOptions) -> Result<Vec<Member>> {
    let (mut paths, mut pattern_numbers) = (Vec::new(), None);
    for input in inputs {
        let Some(pattern) = Pattern::of(input) else {
            paths.push(input.clone());
            continue;
        };
        let (numbers, matches): (Vec<_>, Vec<_>) = pattern.matches(input)?.into_iter().unzip();
        pattern_numbers = (inputs.len() == 1).then_some(numbers);
        paths.extend(matches);
    }
    let (mut members, mut are_scans) = (Vec::new(), true);
    for path in &paths {
        let input = Input::open(path).map_err(|error| error.in_file(path))?;
        are_scans &= input.head().starts_with(b"LASF");
        members.push(Member { path: path.clone(), size: input.len(), time: None });
    }
    let numbers = match options.inputs_as {
        _ if paths.len() == 1 => None,
        Some(InputsAs::Tiles) => None,
        Some(InputsAs::Frames) => (pattern_numbers.or_else(|| numbers_in_names(&paths)))
            .or_else(|| Some((0..paths.len() as i64).collect())),
        None => pattern_numbers.or_else(|| numbers_in_names(&paths).filter(|_| !are_scans)),
    };
    let Some(numbers) = numbers else { return Ok(members) };
    let mut numbered: Vec<(i64, Member)> = numbers.into_iter().zip(members).collect();
    numbered.sort_by_key(|each| each.0);
    let (first, fps) = (numbered[0].0, options.fps.unwrap_or(DEFAULT_FPS));
    let timed = |(number, member): (i64, Member)| Member {
        time: Some(number.abs_diff(first) as f64 / fps),
        ..member
    };
    Ok(numbered.into_iter().map(timed).collect())
}

/// The files that `path` stands for: itself, or the members of a sequence.
pub(crate) fn files_of(path: &Path) -> Vec<PathBuf> {
    match Pattern::of(path).and_then(|pattern| pattern.matches(path).ok()) {
        Some(matches) => matches.into_iter().map(|each| each.1).collect(),
        None => vec![path.to_owned()],
    }
}

/// A file name with a place for a frame number.
struct Pattern<'a> {
    before: &'a str,
    padding: usize,
    after: &'a str,
}

impl<'a> Pattern<'a> {
    /// A file that really has such a name is just that file.
    fn of(path: &'a Path) -> Option<Self> {
        let name = path.file_name()?.to_str().filter(|_| !path.exists())?;
        name.rmatch_indices(['$', '%', '#']).find_map(|(at, _)| {
            let (before, token) = name.split_at(at);
            if let Some(after) = token.strip_prefix('#') {
                let before = before.trim_end_matches('#');
                return Some(Self { before, padding: at + 1 - before.len(), after });
            }
            let (rest, end) = [("${F", "}"), ("$F", ""), ("%", "d")]
                .into_iter()
                .find_map(|(start, end)| Some((token.strip_prefix(start)?, end)))?;
            let (digits, rest) = rest.split_at(digit_count(rest));
            Some(Self {
                before,
                padding: digits.parse().unwrap_or(1),
                after: rest.strip_prefix(end)?,
            })
        })
    }

    fn number_in(&self, name: &str) -> Option<i64> {
        let text = name.strip_prefix(self.before)?.strip_suffix(self.after)?;
        let digits = text.strip_prefix('-').unwrap_or(text);
        // Programs differ on whether the sign counts towards the padding.
        let is_padded = self.padding <= 1
            || [text.len(), digits.len()].contains(&self.padding)
            || digits.len() > self.padding && !digits.starts_with('0');
        text.parse().ok().filter(|_| is_padded && digit_count(digits) == digits.len())
    }

    /// In the order of their numbers.
    fn matches(&self, path: &Path) -> Result<Vec<(i64, PathBuf)>> {
        let unreadable = |error| Error::reading(error).in_file(path);
        let mut matches = Vec::new();
        for entry in fs::read_dir(folder_of(path)).map_err(unreadable)? {
            let name = entry.map_err(unreadable)?.file_name();
            let number = name.to_str().and_then(|name| self.number_in(name));
            matches.extend(number.map(|number| (number, path.with_file_name(name))));
        }
        // Of `1` and `0001`, a pattern without padding means the shorter.
        matches.sort_by_key(|(number, path)| (*number, path.as_os_str().len()));
        matches.dedup_by_key(|each| each.0);
        if matches.is_empty() {
            let Self { before, padding, after } = self;
            let example = format!("{before}{:0width$}{after}", 1, width = (*padding).min(20));
            let remedy = format!("Check the folder and the padding: frame 1 would be `{example}`");
            return Err(Error::new("no file matches this sequence pattern", remedy).in_file(path));
        }
        Ok(matches)
    }
}

fn digit_count(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

/// Each file's number, if the files share a folder and their names differ only in that number.
fn numbers_in_names(paths: &[PathBuf]) -> Option<Vec<i64>> {
    let names: Option<Vec<&str>> = paths.iter().map(|path| path.file_name()?.to_str()).collect();
    let names = names.filter(|_| paths.iter().all(|path| path.parent() == paths[0].parent()))?;
    let first = names[0];
    first.match_indices(|c: char| c.is_ascii_digit()).find_map(|(at, _)| {
        let (before, rest) = first.split_at(at);
        if before.ends_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        // In `name-001` the dash only parts the number from the name.
        let unsigned = before.strip_suffix('-').filter(|s| !s.ends_with(char::is_alphanumeric));
        let (before, after) = (unsigned.unwrap_or(before), &rest[digit_count(rest)..]);
        let numbers = |before| -> Option<Vec<i64>> {
            let pattern = Pattern { before, padding: 1, after };
            names.iter().map(|name| pattern.number_in(name)).collect()
        };
        // So a dash there is a sign only if some names lack it.
        let numbers = numbers(before).or_else(|| numbers(before.strip_suffix('-')?))?;
        let mut sorted = numbers.clone();
        sorted.sort_unstable();
        sorted.is_sorted_by(|a, b| a < b).then_some(numbers)
    })
}
