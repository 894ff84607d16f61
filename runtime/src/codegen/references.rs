//! Turns `p.heat`, `ramp.fade`, `points.sparks(id)` and their like into plain WGSL.

use std::ops::Range;

use super::code::member;
use super::neighbours::SEARCH_EXAMPLE;
use super::tokens::{Tokens, quoted};
use super::unit::Scope;
use super::{Snippet, Unit};
use crate::language::{Argument, InputKind, OWN_POINTS, Sources, Type, name_code, spelling};
use crate::problem::{Problem, Span, suggest};

/// Starts the names in `functions`, so that they never meet the engine's, now or later.
pub(super) const AUTHORED: &str = "authored_";
/// The same for the library's, which an author's never replace inside the library.
pub(super) const BUILT_IN: &str = "built_in_";

const FIXED_OWNERS: [(&str, &[&str]); 3] = [
    ("emitter", &["P", "v", "transform"]),
    ("world", &["gravity", "wind"]),
    ("quality", &["tier", "count", "life"]),
];

pub(super) enum Rewritten<'a> {
    Text(String),
    /// A template's input.
    Value(Type, &'a Snippet),
    Parts(Vec<Part>),
}

/// Of a call that has the author's text inside it.
pub(super) enum Part {
    Text(String),
    Code(Snippet),
    Value(Type, Snippet),
}

impl<T: Into<String>> From<T> for Part {
    fn from(text: T) -> Self {
        Self::Text(text.into())
    }
}

/// How many tokens are replaced, and by what. An error without a problem follows from an earlier one.
pub(super) type Rewrite<'a> = Result<Option<(usize, Rewritten<'a>)>, Option<Problem>>;

/// An `owner.name` in an author's text.
pub(super) struct Reference<'t> {
    pub snippet: &'t Snippet,
    pub tokens: &'t Tokens<'t>,
    pub index: usize,
    pub name: String,
    /// Of the name.
    pub span: Span,
}

impl Reference<'_> {
    pub fn span_of(&self, token: usize) -> Span {
        self.snippet.locate(self.tokens.bytes[token].clone())
    }

    /// These tokens, as a snippet of their own.
    pub fn part(&self, tokens: Range<usize>) -> Snippet {
        let start = self.tokens.bytes[tokens.start].start;
        let bytes = start..start.max(self.tokens.bytes[tokens.end - 1].end);
        let text = self.snippet.text[bytes.clone()].to_owned();
        let span = if text.contains('\n') {
            self.snippet.span.clone()
        } else {
            self.snippet.locate(bytes)
        };
        Snippet { text, span }
    }

    pub fn fail<T>(
        &self,
        cause: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Result<T, Option<Problem>> {
        Err(Some(self.span.problem(cause, remedy)))
    }

    pub fn find(
        &self,
        kind: &str,
        known: impl Iterator<Item = impl AsRef<str>>,
    ) -> Result<usize, Option<Problem>> {
        let known: Vec<_> = known.map(|name| spelling(name.as_ref())).collect();
        known.iter().position(|known| *known == self.name).map_or_else(
            || {
                let remedy = suggest(&self.name, known.iter().map(String::as_str));
                self.fail(format!("there is no {kind} `{}`", self.name), remedy)
            },
            Ok,
        )
    }
}

pub(super) fn text<'a>(length: usize, text: String) -> Rewrite<'a> {
    Ok(Some((length, Rewritten::Text(text))))
}

impl<'a> Unit<'_, 'a> {
    /// Nothing if the token at `index` stays as it is.
    pub(super) fn rewrite(
        &mut self,
        snippet: &Snippet,
        tokens: &Tokens,
        index: usize,
    ) -> Rewrite<'a> {
        let word = tokens.word(index);
        if let Some(name) = quoted(word) {
            return text(1, format!("{}i", name_code(name)));
        }
        if tokens.before(index, 1) == "." {
            return if member(word) == word { Ok(None) } else { text(1, member(word)) };
        }
        if let Some(name) = tokens.member(index + 1) {
            let span = snippet.locate(tokens.bytes[index + 2].clone());
            let reference = Reference { snippet, tokens, index, name: name.to_owned(), span };
            if let Some(rewritten) = self.rewrite_reference(word, reference)? {
                return Ok(Some(rewritten));
            }
        }
        if word == "for" && tokens.word(index + 2) == "in" {
            return self.rewrite_search(snippet, tokens, index);
        }
        self.draft.nudges |= word == "nudge";
        self.draft.reads_air |= word == "air_velocity";
        if let Some(remedy) = super::advice::foreign_syntax(tokens, index) {
            let span = snippet.locate(tokens.bytes[index].clone());
            return Err(Some(span.problem(format!("`{word}` is not WGSL here"), remedy)));
        }
        let is_visible = |is_built_in: &bool| *is_built_in || !Sources::is_built_in(&snippet.span);
        let declared = [false, true].into_iter().filter(is_visible).find_map(|is_built_in| {
            Some((is_built_in, *self.compiler.declared.get(&(word, is_built_in))?))
        });
        let Some((is_built_in, block)) = declared else { return Ok(None) };
        self.functions.insert(block);
        text(1, format!("{}{word}", if is_built_in { BUILT_IN } else { AUTHORED }))
    }

    pub(super) fn write_rewritten(
        &mut self,
        snippet: &Snippet,
        bytes: Range<usize>,
        with: Rewritten<'a>,
    ) {
        match with {
            Rewritten::Text(text) => self.draft.code.stand_in(snippet, bytes, &text),
            Rewritten::Parts(parts) => {
                for part in parts {
                    match part {
                        Part::Text(text) => self.draft.code.stand_in(snippet, bytes.clone(), &text),
                        Part::Value(ty, value) => self.expression(ty, Some(&value), ""),
                        // It cannot be taken out alone.
                        Part::Code(code) => self.compiler.cannot_link |= !self.declarations(&code),
                    }
                }
            }
            Rewritten::Value(ty, value) => {
                let scope = Scope { nesting: self.scope.nesting + 1, ..self.scope };
                self.within(scope, |unit| unit.expression(ty, Some(value), ""));
            }
        }
    }

    fn rewrite_reference(&mut self, owner: &str, reference: Reference) -> Rewrite<'a> {
        let effect = self.effect();
        if let Some(rewritten) = self.rewrite_file(owner, &reference)? {
            return Ok(Some(rewritten));
        }
        match owner {
            "p" | "parent" => self.rewrite_attribute(owner, &reference),
            "input" | "earlier" => self.rewrite_input(owner, reference),
            "points" => self.rewrite_lookup(&reference),
            "character" => self.rewrite_character(&reference),
            "volume" => self.rewrite_volume(&reference),
            "field" => self.rewrite_field(&reference),
            "voxel" => self.rewrite_voxel(&reference),
            "table" => self.rewrite_table(&reference),
            "param" => {
                reference.find("parameter", effect.params.iter().map(|param| &param.name))?;
                Ok(None)
            }
            "ramp" => {
                let number = reference.find("ramp", effect.ramps.iter().map(|ramp| &ramp.name))?;
                if reference.tokens.word(reference.index + 3) != "(" {
                    let remedy = format!("For example: ramp.{}(p.nage)", reference.name);
                    return reference.fail("a ramp is read at a place", remedy);
                }
                self.ramps.insert(number);
                text(3, format!("ramp_{number}"))
            }
            _ => {
                if let Some((_, members)) = FIXED_OWNERS.iter().find(|known| known.0 == owner) {
                    reference.find(&format!("member of `{owner}` named"), members.iter())?;
                }
                Ok(None)
            }
        }
    }

    fn rewrite_attribute(&mut self, owner: &str, reference: &Reference) -> Rewrite<'a> {
        let is_parent = owner == "parent" || self.scope.is_sender;
        let Some(system) = (if is_parent { self.scope.parent } else { self.scope.point }) else {
            return match (is_parent, self.scope.parent) {
                (true, _) => reference.fail(
                    "there is no parent here",
                    "Use `parent` in an `emit` that has a `from`, and keep what you need in an attribute.",
                ),
                (_, Some(_)) => reference.fail("the point is not born yet", "Read `parent` here."),
                _ => reference.fail(
                    "this setting cannot read a point's attributes",
                    "It holds for a whole instance: use `time`, `param` or `points.NAME(id)`.",
                ),
            };
        };
        let is_written = reference.tokens.is_written(reference.index);
        if is_written && (is_parent || !self.scope.can_write) {
            let remedy = "Points change only themselves, in `spawn`, `update` or a `stage`.";
            return reference.fail(format!("`{}` cannot be changed here", reference.name), remedy);
        }
        self.touch(system, &reference.name, is_written, &reference.span)?;
        self.draft.inherits_life |= is_parent && self.scope.can_write && reference.name == "life";
        if is_parent { text(1, format!("parent_{system}")) } else { Ok(None) }
    }

    /// Notes an author's use of an attribute.
    pub(super) fn touch(
        &mut self,
        system: usize,
        name: &str,
        is_written: bool,
        span: &Span,
    ) -> Result<Type, Option<Problem>> {
        let is_known = !self.effect().systems[system].is_broken;
        let layout = self.layout(system);
        layout.touch(name, is_written, span).map_err(|problem| is_known.then_some(problem))
    }

    fn rewrite_input(&mut self, owner: &str, reference: Reference) -> Rewrite<'a> {
        let Scope { inputs, call, nesting, .. } = self.scope;
        if owner == "earlier" && call.is_none() {
            return Ok(None);
        }
        let Argument { kind, value, .. } =
            &inputs[reference.find("input", inputs.iter().map(|input| &input.identifier))?];
        match (*kind, call) {
            _ if value.is_missing() => Err(None),
            (InputKind::Name(owner), _) => {
                let (name, span) = (spelling(&value.text), value.span.clone());
                self.rewrite_reference(owner, Reference { name, span, ..reference })
            }
            (_, Some(call)) => text(1, format!("{owner}_{call}")),
            _ if nesting == 4 => {
                reference.fail("this input is defined by itself", "Give it a value.")
            }
            (InputKind::Value(ty), None) => Ok(Some((3, Rewritten::Value(ty, value)))),
        }
    }

    fn rewrite_lookup(&mut self, reference: &Reference) -> Rewrite<'a> {
        let Reference { tokens, index, name, .. } = reference;
        let system = self.look_up(reference)?;
        let (length, function) = match (tokens.member(index + 3), tokens.word(index + 3)) {
            (Some("count"), _) => return text(5, format!("count_{system}()")),
            (Some("at"), _) if tokens.word(index + 5) == "(" => (5, "at"),
            // Its `for` has been refused.
            (Some("near"), _) if tokens.before(*index, 1) == "in" => return Err(None),
            (Some("near"), _) => {
                return reference.fail("`near` gives many points, not one", SEARCH_EXAMPLE);
            }
            (_, "(") => (3, "find"),
            _ => {
                let remedy = format!(
                    "Write points.{name}(id).P, points.{name}.at(0).P or points.{name}.count."
                );
                return reference.fail("this names many points, not one", remedy);
            }
        };
        let layout = self.layout(system);
        layout.has_id_order |= function == "find" && layout.has_values("id");

        self.touch_member(system, reference, tokens.after_brackets(index + length))?;
        text(length, format!("{function}_{system}"))
    }

    /// The system that `points.NAME` names, which the shader then reads.
    pub(super) fn look_up(&mut self, reference: &Reference) -> Result<usize, Option<Problem>> {
        let names = self.effect().systems.iter().map(|it| &it.name);
        let system = match (reference.name == OWN_POINTS, self.own_points()) {
            (true, Some(own)) => own,
            (true, None) => return reference.fail("there is no point here", "Name the `points`."),
            (false, _) => reference.find("`points` named", names)?,
        };
        self.draft.reads.insert(system);
        self.draft.looks_up.insert(system);
        Ok(system)
    }

    /// The system of `p`, or of the point that is about to be born.
    pub(super) fn own_points(&self) -> Option<usize> {
        if self.scope.is_sender { self.scope.parent } else { self.draft.point }
    }

    /// Notes the attribute at `dot`, which follows a whole point of `system`.
    pub(super) fn touch_member(
        &mut self,
        system: usize,
        reference: &Reference,
        dot: usize,
    ) -> Result<(), Option<Problem>> {
        let tokens = reference.tokens;
        if let Some(attribute) = tokens.member(dot) {
            self.touch(system, attribute, false, &reference.span_of(dot + 1))?;
        } else {
            // The point goes into a variable, so any member in the text may be one of its attributes.
            (0..tokens.bytes.len())
                .filter_map(|at| tokens.member(at))
                .for_each(|it| self.layout(system).mark(it, false));
        }
        Ok(())
    }
}
