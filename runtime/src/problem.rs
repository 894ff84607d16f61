//! Faults in an author's file, shown at their line.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Source {
    pub name: String,
    pub text: String,
}

/// A stretch of an author's file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Span {
    pub source: Arc<Source>,
    pub bytes: Range<usize>,
}

impl Span {
    pub fn problem(&self, cause: impl Into<String>, remedy: impl Into<String>) -> Problem {
        Problem { span: self.clone(), cause: cause.into(), remedy: remedy.into() }
    }
}

/// One fault in a file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    span: Span,
    cause: String,
    remedy: String,
}

impl Problem {
    /// The name of the file.
    pub fn file(&self) -> &str {
        &self.span.source.name
    }

    /// The line and the column, both from 1.
    pub fn position(&self) -> (usize, usize) {
        let (before, _) = self.around();
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        (before.matches('\n').count() + 1, before[line_start..].chars().count() + 1)
    }

    /// What is wrong.
    pub fn cause(&self) -> &str {
        &self.cause
    }

    /// What to do about it.
    pub fn remedy(&self) -> &str {
        &self.remedy
    }

    fn order(&self) -> (&str, usize, &str) {
        (self.file(), self.span.bytes.start, &self.cause)
    }

    fn around(&self) -> (&str, &str) {
        let text = &self.span.source.text;
        text.split_at(text.floor_char_boundary(self.span.bytes.start))
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const CONTEXT: usize = 100;
        let (line, column) = self.position();
        let (before, after) = self.around();
        let lead = before.rsplit('\n').next().unwrap_or_default().trim_start();
        let lead = &lead[lead.ceil_char_boundary(lead.len().saturating_sub(CONTEXT))..];
        let rest = after.lines().next().unwrap_or_default();
        let rest = &rest[..rest.floor_char_boundary(CONTEXT)];
        let marked =
            rest[..rest.floor_char_boundary(self.span.bytes.len())].trim_end().chars().count();
        writeln!(f, "{}:{line}:{column}: {}", self.file(), self.cause)?;
        writeln!(f, "    {lead}{rest}")?;
        writeln!(f, "    {}{}", " ".repeat(lead.chars().count()), "^".repeat(marked.max(1)))?;
        write!(f, "    {}", self.remedy)
    }
}

/// Every fault found in one reading, in the order of the file.
#[derive(Debug, Clone)]
pub struct Problems(Vec<Problem>);

impl Problems {
    pub(crate) fn new(mut problems: Vec<Problem>) -> Self {
        problems.sort_by(|a, b| a.order().cmp(&b.order()));
        problems.dedup();
        Self(problems)
    }

    pub(crate) fn unless_empty(problems: Vec<Problem>) -> Result<(), Self> {
        if problems.is_empty() { Ok(()) } else { Err(Self::new(problems)) }
    }

    pub(crate) fn into_list(self) -> Vec<Problem> {
        self.0
    }

    /// The faults; there is at least one.
    pub fn list(&self) -> &[Problem] {
        &self.0
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n\n"))
    }
}

impl std::error::Error for Problems {}

/// The known word that `word` is probably a slip for.
pub(crate) fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let distance =
        |name: &&str| strsim::damerau_levenshtein(&word.to_lowercase(), &name.to_lowercase());
    known.into_iter().min_by_key(distance).filter(|name| distance(name) <= word.len() / 3)
}

/// Names the [`nearest`] word, or else lists them all.
pub(crate) fn suggest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<_> = known.into_iter().collect();
    match nearest(word, known.iter().copied()) {
        Some(name) => format!("Did you mean `{name}`?"),
        None if known.is_empty() => "There are none here.".to_owned(),
        None => format!("Known here: {}.", known.join(", ")),
    }
}
