//! Which files an import reads, and whether they are frames or parts of one frame.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Draft, ImportOptions, placement};
use crate::formats::Input;
use crate::output::folder_of;
use crate::{Error, Result};

const DEFAULT_FPS: f64 = 24.0;
/// Frame numbers count in these parts of a frame, so that sub-frames and long numbers are both exact.
const TICKS_PER_FRAME: i128 = 1_000_000;

/// How several input files belong together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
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

/// What the names of a list suggest, where nobody has said how its files belong together.
#[derive(Clone, Copy)]
pub(super) enum Hint {
    Frames,
    SubFrames,
}

impl Hint {
    /// Lets the contents overrule the names, and returns a warning that says what was decided.
    pub(super) fn settle(self, drafts: &mut [Draft]) -> &'static str {
        let mut filled = drafts.iter().filter(|draft| draft.points() > 0).peekable();
        let are_on_a_map = filled.peek().is_some() && filled.all(placement::has_map_coordinates);
        match self {
            Self::SubFrames => {
                "the files are joined in one frame, though their names could number sub-frames; \
                 `--as frames` makes them an animation"
            }
            Self::Frames if are_on_a_map => {
                drafts.iter_mut().for_each(|draft| draft.frames.clear());
                "the numbered files have map coordinates, so they are joined as tiles; \
                 `--as frames` makes them an animation"
            }
            Self::Frames => {
                "the files are numbered, so they are taken as the frames of an animation; \
                 `--as tiles` joins them in one frame"
            }
        }
    }
}

/// Expands patterns and puts frames in order. Every file is opened, because a wrong name should
/// fail now, not after the files before it have been read.
pub(super) fn arrange(
    inputs: &[PathBuf],
    options: &ImportOptions,
) -> Result<(Vec<Member>, Option<Hint>)> {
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
    let mut hint = None;
    let numbers = match options.inputs_as {
        _ if paths.len() == 1 => None,
        Some(InputsAs::Tiles) => None,
        Some(InputsAs::Frames) => (pattern_numbers.or_else(|| numbers_in_names(&paths, false)))
            .or_else(|| numbers_in_names(&paths, true))
            .or_else(|| Some((0..paths.len() as i128).map(|n| n * TICKS_PER_FRAME).collect())),
        None if pattern_numbers.is_some() || are_scans => pattern_numbers,
        None => {
            let numbers = numbers_in_names(&paths, false);
            hint = match numbers {
                Some(_) => Some(Hint::Frames),
                None => numbers_in_names(&paths, true).map(|_| Hint::SubFrames),
            };
            numbers
        }
    };
    let Some(numbers) = numbers else { return Ok((members, hint)) };
    let mut numbered: Vec<(i128, Member)> = numbers.into_iter().zip(members).collect();
    numbered.sort_by_key(|each| each.0);
    let (first, fps) = (numbered[0].0, options.fps.unwrap_or(DEFAULT_FPS));
    let timed = |(number, member): (i128, Member)| Member {
        time: Some(number.abs_diff(first) as f64 / TICKS_PER_FRAME as f64 / fps),
        ..member
    };
    Ok((numbered.into_iter().map(timed).collect(), hint))
}

/// The files that `path` stands for: itself, or the members of a sequence.
pub(crate) fn files_of(path: &Path) -> Vec<PathBuf> {
    match frames_of(path) {
        Ok(frames) => frames.into_iter().map(|each| each.1).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

/// The same files, each with how many frames it lies after the first.
pub(crate) fn frames_of(path: &Path) -> Result<Vec<(f64, PathBuf)>> {
    let Some(pattern) = Pattern::of(path) else { return Ok(vec![(0.0, path.to_owned())]) };
    let matches = pattern.matches(path)?;
    let first = matches[0].0;
    let frame = |ticks: i128| (ticks - first) as f64 / TICKS_PER_FRAME as f64;
    Ok(matches.into_iter().map(|(ticks, path)| (frame(ticks), path)).collect())
}

/// A file name with a place for a frame number.
struct Pattern<'a> {
    before: &'a str,
    padding: usize,
    after: &'a str,
    /// Whether the number may have decimals, as with Houdini's `$FF`.
    has_sub_frames: bool,
}

impl<'a> Pattern<'a> {
    /// A file that really has such a name is just that file.
    fn of(path: &'a Path) -> Option<Self> {
        let name = path.file_name()?.to_str().filter(|_| !path.exists())?;
        name.rmatch_indices(['$', '%', '#']).find_map(|(at, _)| {
            let (before, token) = name.split_at(at);
            if let Some(after) = token.strip_prefix('#') {
                let before = before.trim_end_matches('#');
                return Some(Self {
                    before,
                    padding: at + 1 - before.len(),
                    after,
                    has_sub_frames: false,
                });
            }
            if let Some(after) = token.strip_prefix("$FF").or(token.strip_prefix("${FF}")) {
                return Some(Self { before, padding: 1, after, has_sub_frames: true });
            }
            let (rest, end) = [("${F", "}"), ("$F", ""), ("%", "d")]
                .into_iter()
                .find_map(|(start, end)| Some((token.strip_prefix(start)?, end)))?;
            let (digits, rest) = rest.split_at(digit_count(rest));
            Some(Self {
                before,
                padding: digits.parse().unwrap_or(1),
                after: rest.strip_prefix(end)?,
                has_sub_frames: false,
            })
        })
    }

    /// In ticks.
    fn number_in(&self, name: &str) -> Option<i128> {
        let text = name.strip_prefix(self.before)?.strip_suffix(self.after)?;
        let (text, decimals) =
            text.split_once('.').filter(|_| self.has_sub_frames).unwrap_or((text, "0"));
        let digits = text.strip_prefix('-').unwrap_or(text);
        // Programs differ on whether the sign counts towards the padding.
        let is_padded = self.padding <= 1
            || [text.len(), digits.len()].contains(&self.padding)
            || digits.len() > self.padding && !digits.starts_with('0');
        let is_number = |part: &&str| !part.is_empty() && digit_count(part) == part.len();
        if !is_padded || ![digits, decimals].iter().all(is_number) {
            return None;
        }
        let fraction: f64 = format!("0.{decimals}").parse().ok()?;
        let ticks = i128::from(digits.parse::<u64>().ok()?) * TICKS_PER_FRAME
            + (fraction * TICKS_PER_FRAME as f64).round() as i128;
        Some(if text.starts_with('-') { -ticks } else { ticks })
    }

    /// In the order of their numbers.
    fn matches(&self, path: &Path) -> Result<Vec<(i128, PathBuf)>> {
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
            let Self { before, padding, after, .. } = self;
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
fn numbers_in_names(paths: &[PathBuf], has_sub_frames: bool) -> Option<Vec<i128>> {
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
        let decimals = after.strip_prefix('.').filter(|s| has_sub_frames && digit_count(s) > 0);
        let after = decimals.map_or(after, |rest| &rest[digit_count(rest)..]);
        let numbers = |before| -> Option<Vec<i128>> {
            let pattern = Pattern { before, padding: 1, after, has_sub_frames };
            names.iter().map(|name| pattern.number_in(name)).collect()
        };
        // So a dash there is a sign only if some names lack it.
        let numbers = numbers(before).or_else(|| numbers(before.strip_suffix('-')?))?;
        let mut sorted = numbers.clone();
        sorted.sort_unstable();
        sorted.is_sorted_by(|a, b| a < b).then_some(numbers)
    })
}
