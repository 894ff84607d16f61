//! One value of a node, and the ways to read it.

use std::fmt::Display;
use std::ops::{Range, RangeInclusive};
use std::path::Path;

use glam::Vec3;
use kdl::{KdlEntry, KdlValue};

use super::Document;
use crate::codegen::Snippet;
use crate::problem::{Span, suggest};

/// One argument or property. Its readers report what they cannot read, and return `None`.
#[derive(Debug, Clone, Copy)]
pub struct Value<'a> {
    pub(super) document: &'a Document,
    pub(super) kdl: &'a KdlEntry,
}

impl<'a> Value<'a> {
    /// A string.
    pub fn text(self) -> Option<&'a str> {
        self.or_fail(self.kdl.value().as_string(), "text", "Put it in quotes.")
    }

    /// One number within `range`.
    pub fn number(self, range: RangeInclusive<f32>) -> Option<f32> {
        let number = self.components().filter(|list| list.len() == 1).map(|list| list[0]);
        let number =
            self.or_fail(number, "a plain number", "An expression cannot be used here.")?;
        let wanted = match (*range.start(), *range.end()) {
            (low, f32::MAX) => format!("{low} or more"),
            (low, high) => format!("from {low} to {high}"),
        };
        self.or_fail(
            range.contains(&number).then_some(number),
            &wanted,
            "Choose a value in that range.",
        )
    }

    /// A whole number within `range`.
    pub fn count(self, range: RangeInclusive<u32>) -> Option<u32> {
        let count = self.wgsl().trim().parse::<f64>().ok().filter(|number| number.fract() == 0.0);
        let (low, high) = range.into_inner();
        let count = count.filter(|count| (low.into()..=high.into()).contains(count));
        let wanted = format!("a whole number from {low} to {high}");
        self.or_fail(count.map(|count| count as u32), wanted, "Write a plain number in that range.")
    }

    /// `#true` or `#false`.
    pub fn flag(self) -> Option<bool> {
        self.or_fail(self.kdl.value().as_bool(), "#true or #false", "Write it without quotes.")
    }

    /// Three numbers as `"x, y, z"`, or one for all three.
    pub fn vector(self) -> Option<Vec3> {
        let vector = self.components().and_then(|list| match list[..] {
            [all] => Some(Vec3::splat(all)),
            [x, y, z] => Some(Vec3::new(x, y, z)),
            _ => None,
        });
        self.or_fail(vector, "three plain numbers", "Write them in quotes, as \"0, 1.5, 4\".")
    }

    /// `count` numbers, or one for all. `#true` is 1 and `#false` 0.
    pub fn numbers(self, count: usize) -> Option<Vec<f32>> {
        let list = self.as_flag().map(|flag| vec![flag.into()]).or(self.components());
        let list = list.filter(|list| [1, count].contains(&list.len()));
        let numbers = list.map(|list| list.into_iter().cycle().take(count).collect());
        self.or_fail(
            numbers,
            format!("{count} plain number(s)"),
            "Write several in quotes, as \"0, 1.5, 4\".",
        )
    }

    /// Whether it is a single number, which [`vector`](Self::vector) would repeat.
    pub fn is_one_number(self) -> bool {
        self.components().is_some_and(|list| list.len() == 1)
    }

    /// Reports a fault at this value.
    pub fn fail(self, cause: impl Into<String>, remedy: impl Into<String>) {
        self.document.report(self.span().problem(cause, remedy));
    }

    /// The name of a file, as the resolver knows it.
    pub(crate) fn file_name(self) -> Option<String> {
        let name = self.text()?;
        let is_absolute = Path::new(name).is_absolute();
        Some(format!("{}{name}", if is_absolute { "" } else { &self.document.folder }))
    }

    /// The one of `choices` that the value names.
    pub fn choice<T: Copy>(self, kind: &str, choices: &[(&str, T)]) -> Option<T> {
        let text = self.text()?;
        let chosen = choices.iter().find(|(name, _)| *name == text);
        if chosen.is_none() {
            self.fail(
                format!("there is no {kind} `{text}`"),
                suggest(text, choices.iter().map(|choice| choice.0)),
            );
        }
        chosen.map(|choice| choice.1)
    }

    /// Finite numbers, bare or as `"1, 2, 3"` or `"vec3f(1, 2, 3)"`.
    pub(crate) fn components(self) -> Option<Vec<f32>> {
        let text = self.wgsl();
        let inside = text
            .trim()
            .strip_prefix("vec")
            .and_then(|call| call.split_once('(')?.1.strip_suffix(')'));
        let parse = |word: &str| word.trim().parse().ok().filter(|number: &f32| number.is_finite());
        inside.unwrap_or(&text).split(',').map(parse).collect()
    }

    /// Expressions are clamped on the GPU, but a plain number can be refused here.
    pub(crate) fn refuse_negative(self) {
        self.refuse_under(0.0, true);
    }

    /// Reports a plain number that is under `least`, or equal to it unless that `is_allowed`.
    pub(crate) fn refuse_under(self, least: f32, is_allowed: bool) -> Option<()> {
        let is_low = |number: &f32| *number < least || (*number == least && !is_allowed);
        let wanted = if is_allowed { format!("{least} or more") } else { format!("above {least}") };
        let fits = !self.components().iter().flatten().any(is_low);
        self.or_fail(fits.then_some(()), &wanted, "Choose a value in that range.")
    }

    pub(crate) fn as_flag(self) -> Option<bool> {
        self.kdl.value().as_bool()
    }

    /// The value as WGSL.
    pub(crate) fn snippet(self) -> Snippet {
        Snippet { text: self.wgsl(), span: self.span() }
    }

    pub(crate) fn span(self) -> Span {
        let entry = self.entry_span();
        let Range { start, end } = entry.bytes;
        let written = self.kdl.format().map_or(end - start, |format| format.value_repr.len());
        Span { bytes: end.saturating_sub(written).max(start)..end, ..entry }
    }

    /// Of a property's name.
    pub(crate) fn name_span(self) -> Span {
        let Some(name) = self.kdl.name().map(|name| name.span()) else { return self.span() };
        self.document.span(name.offset(), name.len())
    }

    fn entry_span(self) -> Span {
        self.document.span(self.kdl.span().offset(), self.kdl.span().len())
    }

    fn wgsl(self) -> String {
        match self.kdl.value() {
            KdlValue::String(text) => text.clone(),
            KdlValue::Float(number) => format!("{number:?}"),
            KdlValue::Bool(truth) => truth.to_string(),
            other => other.to_string(),
        }
    }

    fn or_fail<T>(self, value: Option<T>, wanted: impl Display, remedy: &str) -> Option<T> {
        if value.is_none() {
            let subject =
                self.kdl.name().map_or("this".to_owned(), |name| format!("`{}`", name.value()));
            self.fail(format!("{subject} must be {wanted}"), remedy);
        }
        value
    }
}
