//! Reads KDL and gathers faults with their places, so that one run reports them all.
//!
//! A host can keep its own nodes in an effect file, inside `stage`, and read them with this.

use std::fmt::Display;
use std::ops::{Range, RangeInclusive};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::Vec3;
use kdl::{KdlDocument, KdlEntry, KdlNode, KdlValue};

use crate::codegen::Snippet;
use crate::problem::{Source, Span, suggest};
use crate::{Error, Problem, Problems};

/// The version of the language that this release reads.
const VERSION: i128 = 1;

/// A parsed file that starts with `usva 1`.
#[derive(Debug)]
pub struct Document {
    source: Arc<Source>,
    kdl: Arc<KdlDocument>,
    /// What comes before the file names in it: nothing, or an imported file's folder.
    pub(crate) folder: String,
    problems: Mutex<Vec<Problem>>,
}

impl Document {
    /// Reads and parses a file.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        let text = std::fs::read_to_string(path).map_err(|error| {
            Error::Request(format!(
                "{name}: {error}. An effect must be a readable file of UTF-8 text."
            ))
        })?;
        Ok(Self::parse(&name, &text)?)
    }

    /// Parses `text`. Messages call it `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self, Problems> {
        let source = Arc::new(Source { name: name.to_owned(), text: text.to_owned() });
        let mut document =
            Self { source, kdl: Arc::default(), folder: String::new(), problems: Mutex::default() };
        match KdlDocument::parse_v2(text) {
            Ok(kdl) => {
                document.kdl = Arc::new(kdl);
                document.check_version();
            }
            // The parser's later findings mostly follow from its first.
            Err(error) => {
                let first = error.diagnostics.first();
                let cause =
                    first.and_then(|first| first.message.as_deref()).unwrap_or("it cannot be read");
                let usual = "Close every quote and brace, quote expressions, and write 0.5 for .5 and #true for true.";
                let (start, length) =
                    first.map_or((0, 0), |first| (first.span.offset(), first.span.len()));
                document.report(
                    document
                        .span(start, length)
                        .problem(format!("this is not valid KDL: {cause}"), usual),
                );
            }
        }
        document.finish()?;
        Ok(document)
    }

    /// The nodes after the version line.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.kdl.nodes().iter().skip(1).map(|kdl| Node { document: self, kdl })
    }

    /// Returns the faults reported so far, if there are any.
    pub fn finish(&self) -> Result<(), Problems> {
        Problems::unless_empty(std::mem::take(&mut self.problems()))
    }

    pub(crate) fn report(&self, problem: Problem) {
        self.problems().push(problem);
    }

    /// The same text, with faults of its own.
    pub(crate) fn reopen(&self) -> Self {
        let (source, kdl) = (Arc::clone(&self.source), Arc::clone(&self.kdl));
        Self { source, kdl, folder: self.folder.clone(), problems: Mutex::default() }
    }

    pub(crate) fn name(&self) -> &str {
        &self.source.name
    }

    fn problems(&self) -> MutexGuard<'_, Vec<Problem>> {
        self.problems.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn span(&self, start: usize, length: usize) -> Span {
        Span { source: Arc::clone(&self.source), bytes: start..start + length }
    }

    fn check_version(&self) {
        let first = self.kdl.nodes().first().filter(|node| node.name().value() == "usva");
        let span = self.span(first.map_or(0, |node| node.span().offset()), 6);
        match first.and_then(|node| node.get(0)?.as_integer()) {
            Some(VERSION) => {}
            Some(newer) if newer > VERSION => self.report(span.problem(
                format!("the file is written in version {newer} of the language, but this Usva reads version {VERSION}"),
                "Update Usva.",
            )),
            _ => self.report(span.problem("the file does not say its version", format!("Start it with the line `usva {VERSION}`."))),
        }
    }
}

/// One node. What it cannot find or read, it reports to its document.
#[derive(Debug, Clone, Copy)]
pub struct Node<'a> {
    document: &'a Document,
    kdl: &'a KdlNode,
}

impl<'a> Node<'a> {
    /// The word that the node starts with.
    pub fn name(self) -> &'a str {
        self.kdl.name().value()
    }

    /// The nodes in its braces.
    pub fn children(self) -> impl Iterator<Item = Node<'a>> {
        self.kdl.iter_children().map(move |kdl| Node { kdl, ..self })
    }

    /// Its values that have no name.
    pub fn arguments(self) -> impl Iterator<Item = Value<'a>> {
        self.values().filter(|value| value.kdl.name().is_none())
    }

    /// The value written as `name=...`.
    pub fn property(self, name: &str) -> Option<Value<'a>> {
        self.properties().filter(|(known, _)| *known == name).last().map(|(_, value)| value)
    }

    /// The first argument, which must be there. `example` shows how the node is written.
    pub fn subject(self, example: &str) -> Option<Value<'a>> {
        self.required(self.arguments().next(), "a value", example)
    }

    /// A property that must be there. `example` shows how the node is written.
    pub fn require(self, name: &str, example: &str) -> Option<Value<'a>> {
        self.required(self.property(name), &format!("`{name}`"), example)
    }

    /// Reports any argument past the first `arguments`, any property not in `properties` and any children.
    pub fn allow(self, arguments: usize, properties: &[&str]) {
        self.allow_block(arguments, properties);
        if let Some(child) = self.children().next() {
            child.fail(
                format!("`{}` takes no block", self.name()),
                "Write its settings as name=value, on its own line.",
            );
        }
    }

    /// Like [`allow`](Self::allow), for a node that has children.
    pub fn allow_block(self, arguments: usize, properties: &[&str]) {
        for extra in self.arguments().skip(arguments) {
            let remedy = "Name it, as in name=value. Write a vector in quotes, as \"1, 2, 3\".";
            extra.fail(format!("`{}` has one value too many", self.name()), remedy);
        }
        for (name, value) in self.properties().filter(|(name, _)| !properties.contains(name)) {
            let cause = format!("`{}` has no setting `{name}`", self.name());
            self.document.report(
                value.entry_span().problem(cause, suggest(name, properties.iter().copied())),
            );
        }
    }

    /// Reports that the node's name is none of `known`, which are each a `kind`.
    pub fn unknown<'k>(self, kind: &str, known: impl IntoIterator<Item = &'k str>) {
        self.fail(format!("there is no {kind} `{}`", self.name()), suggest(self.name(), known));
    }

    /// Reports a fault at the node's name.
    pub fn fail(self, cause: impl Into<String>, remedy: impl Into<String>) {
        self.document.report(self.span().problem(cause, remedy));
    }

    /// The value written as `name=...`, as WGSL.
    pub(crate) fn expression(self, name: &str) -> Option<Snippet> {
        self.property(name).map(Value::snippet)
    }

    pub(crate) fn report(self, problem: Problem) {
        self.document.report(problem);
    }

    pub(crate) fn span(self) -> Span {
        let span = self.kdl.name().span();
        self.document.span(span.offset(), span.len())
    }

    pub(crate) fn properties(self) -> impl Iterator<Item = (&'a str, Value<'a>)> {
        self.values().filter_map(|value| Some((value.kdl.name()?.value(), value)))
    }

    fn values(self) -> impl Iterator<Item = Value<'a>> {
        self.kdl.entries().iter().map(move |kdl| Value { document: self.document, kdl })
    }

    fn required(self, value: Option<Value<'a>>, what: &str, example: &str) -> Option<Value<'a>> {
        if value.is_none() {
            self.fail(format!("`{}` needs {what}", self.name()), format!("For example: {example}"));
        }
        value
    }
}

/// One argument or property. Its readers report what they cannot read, and return `None`.
#[derive(Debug, Clone, Copy)]
pub struct Value<'a> {
    document: &'a Document,
    kdl: &'a KdlEntry,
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
        let is_negative = self.components().iter().flatten().any(|number| *number < 0.0);
        self.or_fail((!is_negative).then_some(()), "0 or more", "Choose a value in that range.");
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
