//! One generated shader, while it is being written.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::code::Code;
use super::compiler::Draft;
use super::prelude::Needed;
use super::tokens::{DEEPEST_BRACKETS, LONGEST_BRANCH, Tokens};
use super::{Compiler, Layout, ShaderId, Snippet};
use crate::language::{Argument, Description, Type};
use crate::problem::{Problem, Span};

/// What the owners in an author's expression stand for.
#[derive(Clone, Copy, Default)]
pub(super) struct Scope<'a> {
    /// The system of `p`.
    pub point: Option<usize>,
    /// The system of `parent`.
    pub parent: Option<usize>,
    /// Whether `p` is the parent, as it is in `send`.
    pub is_sender: bool,
    pub can_write: bool,
    pub inputs: &'a [Argument],
    /// The module call that has gathered the inputs. A template's are written in place.
    pub call: Option<usize>,
    /// Template inputs being written inside one another.
    pub nesting: u32,
    /// Whether the expression places a part of a field.
    pub is_in_field: bool,
}

pub(crate) struct Unit<'c, 'a> {
    pub(super) compiler: &'c mut Compiler<'a>,
    pub(super) scope: Scope<'a>,
    pub(super) draft: Draft,
    pub(super) ramps: Needed,
    pub(super) functions: Needed,
    pub(super) tables: Needed,
    pub(super) fields: Needed,
    /// The systems whose place in their file it needs.
    pub(super) file_times: Needed,
}

impl<'c, 'a> Unit<'c, 'a> {
    pub(super) fn new(compiler: &'c mut Compiler<'a>, point: Option<usize>, span: &Span) -> Self {
        let draft = Draft {
            code: Code::default(),
            span: span.clone(),
            point,
            steps: false,
            inherits_life: false,
            reads: point.into_iter().collect(),
            looks_up: BTreeSet::new(),
            volume: None,
            samples: BTreeMap::new(),
            voxel: None,
            reads_air: false,
            meets_fields: false,
            unfolds_skin: false,
            nudges: false,
            searches: BTreeSet::new(),
        };
        let scope = Scope { point, ..Scope::default() };
        let [ramps, functions, tables, fields, file_times] = Default::default();
        Self { compiler, scope, draft, ramps, functions, tables, fields, file_times }
    }

    pub fn effect(&self) -> &'a Description {
        self.compiler.effect
    }

    /// Makes `write!` work, without a result to handle.
    pub fn write_fmt(&mut self, arguments: fmt::Arguments) {
        self.draft.code.write_fmt(arguments);
    }

    /// Copies an author's statements.
    pub fn statements(&mut self, snippet: &Snippet) {
        let start = self.draft.code.end();
        let is_sound = self.declarations(snippet);
        self.draft.code.close_removable(start, !is_sound);
    }

    /// Copies an author's expression, or else `default`, converted to `ty`. So one number makes a
    /// whole vector, and so does `1, 2, 3`.
    pub fn expression(&mut self, ty: Type, snippet: Option<&Snippet>, default: &str) {
        write!(self, "{ty}(");
        match snippet {
            Some(snippet) => match check_shape(ty, snippet) {
                Ok(()) => self.statements(snippet),
                Err(problem) => self.report(problem),
            },
            None => write!(self, "{default}"),
        }
        write!(self, ")");
    }

    /// The type of `p.name`, which can then be used, if the file or the effect gives it values.
    pub fn attribute(&mut self, name: &str) -> Option<Type> {
        let layout = self.layout(self.scope.point?);
        let ty = layout.get(name).filter(|_| layout.has_values(name))?.ty;
        layout.mark(name, false);
        Some(ty)
    }

    /// WGSL that holds at both ends of a closed curve, if the file has curves.
    pub fn closes_curve(&mut self) -> Option<&'static str> {
        let has_links = ["curve_prev", "curve_next"].iter().all(|it| self.attribute(it).is_some());
        has_links.then_some("p.curve_next >= 0 && p.curve_next < p.curve_prev")
    }

    pub fn report(&mut self, problem: Problem) {
        self.compiler.problems.push(problem);
    }

    pub fn finish(mut self) -> ShaderId {
        self.write_prelude();
        self.compiler.drafts.push(self.draft);
        ShaderId(self.compiler.drafts.len() - 1)
    }

    pub(super) fn layout(&mut self, system: usize) -> &mut Layout {
        &mut self.compiler.layouts[system]
    }

    pub(super) fn within<T>(&mut self, scope: Scope<'a>, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = write(self);
        self.scope = outer;
        result
    }

    /// Copies an author's text, with its references made plain WGSL. False if it has a known fault.
    pub(super) fn declarations(&mut self, snippet: &Snippet) -> bool {
        let (tokens, mut done, mut index) = (Tokens::new(&snippet.text), 0, 0);
        let mut is_sound = true;
        if let Some(stray) = tokens.stray_bracket() {
            let cause = format!("this `{}` has no partner", tokens.word(stray));
            let remedy = "Close every bracket within its own value.";
            self.report(snippet.locate(tokens.bytes[stray].clone()).problem(cause, remedy));
            return false;
        }
        if let Some(at) = tokens.too_deep() {
            let cause = format!(
                "this has over {LONGEST_BRANCH} terms in a row, or brackets over {DEEPEST_BRACKETS} deep"
            );
            let remedy = "Give its parts names, with `let` in a `wgsl` line or in `functions`.";
            self.report(snippet.locate(tokens.bytes[at].clone()).problem(cause, remedy));
            return false;
        }
        while index < tokens.bytes.len() {
            let start = tokens.bytes[index].start;
            match self.rewrite(snippet, &tokens, index) {
                Ok(None) => index += 1,
                Ok(Some((length, text))) => {
                    index += length;
                    self.draft.code.copy(snippet, done..start);
                    done = tokens.bytes[index - 1].end;
                    self.write_rewritten(snippet, start..done, text);
                }
                Err(problem) => {
                    problem.into_iter().for_each(|problem| self.report(problem));
                    (index, is_sound) = (index + 1, false);
                }
            }
        }
        self.draft.code.copy(snippet, done..snippet.text.len());
        // The snippet may end in a comment.
        writeln!(self);
        is_sound
    }
}

fn check_shape(ty: Type, snippet: &Snippet) -> Result<(), Problem> {
    if snippet.text.trim().is_empty() {
        let remedy = "Write a value, or leave the setting out.";
        return Err(snippet.span.problem("the expression is empty", remedy));
    }
    let numbers = snippet.text.split(',').map(|word| word.trim().parse::<f32>().ok());
    match numbers.collect::<Option<Vec<_>>>().map(|numbers| numbers.len() as u32) {
        Some(found) if ![1, ty.width].contains(&found) => {
            let cause = format!("this takes {} number(s), not {found}", ty.width);
            Err(snippet.span.problem(cause, format!("Its type is {ty}.")))
        }
        _ => Ok(()),
    }
}
