//! Reads KDL and gathers faults with their places, so that one run reports them all.
//!
//! A host can keep its own nodes in an effect file, inside `stage`, and read them with this.

mod syntax;
mod value;

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use kdl::{KdlDocument, KdlNode};

#[doc(hidden)]
pub use self::syntax::parse as parse_kdl;
pub use self::value::Value;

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
        match syntax::parse(text) {
            Ok(kdl) => {
                document.kdl = Arc::new(kdl);
                document.check_version();
            }
            // A newer version may have another syntax.
            Err(_) if let Some((start, newer)) = newer_version(text) => {
                document.refuse_version(start, newer)
            }
            Err(slips) => {
                for syntax::Slip { bytes, cause, remedy } in slips {
                    document.report(document.span(bytes.start, bytes.len()).problem(cause, remedy));
                }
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

    pub(crate) fn holds(&self, span: &Span) -> bool {
        Arc::ptr_eq(&self.source, &span.source)
    }

    pub(crate) fn name(&self) -> &str {
        &self.source.name
    }

    pub(crate) fn text(&self) -> &str {
        &self.source.text
    }

    fn problems(&self) -> MutexGuard<'_, Vec<Problem>> {
        self.problems.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn span(&self, start: usize, length: usize) -> Span {
        Span { source: Arc::clone(&self.source), bytes: start..start + length }
    }

    fn check_version(&self) {
        let first = self.kdl.nodes().first().filter(|node| node.name().value() == "usva");
        let start = first.map_or(0, |node| node.span().offset());
        match first.and_then(|node| node.get(0)?.as_integer()) {
            Some(VERSION) => {}
            Some(newer) if newer > VERSION => self.refuse_version(start, newer),
            _ => self.report(self.span(start, 6).problem(
                "the file does not say its version",
                format!("Start it with the line `usva {VERSION}`."),
            )),
        }
    }

    fn refuse_version(&self, start: usize, newer: i128) {
        self.report(self.span(start, 6).problem(
            format!("the file is written in version {newer} of the language, but this Usva reads version {VERSION}"),
            "Update Usva.",
        ));
    }
}

/// The place and the number of the first line such as `usva 2`, if it is above ours.
fn newer_version(text: &str) -> Option<(usize, i128)> {
    let line = text
        .lines()
        .map(|it| it.trim_start_matches(['\u{feff}', ' ', '\t']))
        .find(|it| it.starts_with("usva "))?;
    let number = line.split([' ', ';']).filter(|word| !word.is_empty()).nth(1)?.parse().ok()?;
    (number > VERSION).then(|| (line.as_ptr().addr() - text.as_ptr().addr(), number))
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
                value.name_span().problem(cause, suggest(name, properties.iter().copied())),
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

    /// Reports the faults of a file that it names.
    pub fn report_all(self, problems: Problems) {
        problems.list().iter().for_each(|problem| self.report(problem.clone()));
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
