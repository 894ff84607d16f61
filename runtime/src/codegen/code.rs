//! Generated WGSL that remembers which parts an author wrote.

use std::fmt::{self, Write};
use std::ops::Range;

use usva_shaders::{Composer, Shader};

use super::Snippet;
use crate::language::{Param, Type};
use crate::problem::{Problem, Span, suggest};

const GENERATED: &str = "generated";

/// A member's name in WGSL. Authors may use words that WGSL reserves, such as `target`.
pub(super) fn member(name: &str) -> String {
    let reserved = naga::keywords::wgsl::RESERVED.contains(&name);
    format!("{name}{}", if reserved { "_" } else { "" })
}

#[derive(Default)]
pub(super) struct Code {
    text: String,
    params: Vec<String>,
    /// Where each copied run lies in `text`, and its snippet with the run's offset in it.
    copied: Vec<(Range<usize>, Snippet, usize)>,
    problems: Vec<Problem>,
}

impl Code {
    /// Starts with the engine's `module` and the effect's parameters.
    pub fn new(module: &str, params: &[Param]) -> Self {
        let mut code = Self {
            params: params.iter().map(|param| param.name.replace('-', "_")).collect(),
            ..Self::default()
        };
        let (mut members, mut reads) = (String::new(), String::new());
        for (index, (name, param)) in
            code.params.iter().map(|name| member(name)).zip(params).enumerate()
        {
            let width = param.default.len();
            let _ = write!(members, "{name}: {}, ", Type::floats(width as u32));
            let _ = write!(
                reads,
                "param.{name} = effect_params[instance * {}u + {index}u].{}; ",
                params.len(),
                &"xyzw"[..width]
            );
        }
        if params.is_empty() {
            members.push_str("none: u32 ");
        }
        writeln!(
            code,
            "#import {module}\nstruct Params {{ {members}}}\nfn read_params(instance: u32) {{ {reads}}}"
        );
        code
    }

    /// Makes `write!` work, without a result to handle.
    pub fn write_fmt(&mut self, arguments: fmt::Arguments) {
        let _ = self.text.write_fmt(arguments);
    }

    /// Copies an author's statements, checking the parameters that they name.
    pub fn statements(&mut self, snippet: &Snippet) {
        let mut done = 0;
        for reference in snippet.references() {
            if reference.owner == "param"
                && !self.params.iter().any(|name| name == reference.member)
            {
                let remedy = suggest(reference.member, self.params.iter().map(String::as_str));
                let cause = format!("there is no parameter `{}`", reference.member);
                self.report(snippet.locate(reference.bytes.clone()).problem(cause, remedy));
            }
            self.copy(snippet, done..reference.bytes.end);
            self.text.push_str(&member(reference.member)[reference.member.len()..]);
            done = reference.bytes.end;
        }
        self.copy(snippet, done..snippet.text.len());
        // The snippet may end in a comment.
        self.text.push('\n');
    }

    /// Copies an author's expression, or else `default`, converted to `ty`. So one number makes a
    /// whole vector, and so does `1, 2, 3`.
    pub fn expression(&mut self, ty: Type, snippet: Option<&Snippet>, default: &str) {
        write!(self, "{ty}(");
        match snippet {
            Some(snippet) if snippet.text.trim().is_empty() => {
                self.report(snippet.span.problem(
                    "the expression is empty",
                    "Write a value, or leave the setting out.",
                ));
            }
            Some(snippet) => {
                let numbers: Option<Vec<f32>> =
                    snippet.text.split(',').map(|word| word.trim().parse().ok()).collect();
                if let Some(found) = numbers
                    .map(|numbers| numbers.len() as u32)
                    .filter(|found| ![1, ty.width].contains(found))
                {
                    let remedy = format!("Its type is {ty}.");
                    self.report(snippet.span.problem(
                        format!("this takes {} number(s), not {found}", ty.width),
                        remedy,
                    ));
                }
                self.statements(snippet);
            }
            None => self.text.push_str(default),
        }
        self.text.push(')');
    }

    pub fn report(&mut self, problem: Problem) {
        self.problems.push(problem);
    }

    /// Validates the code. An error outside any snippet is shown at `owner`.
    pub fn compile(self, owner: &Span) -> Result<Shader, Vec<Problem>> {
        if !self.problems.is_empty() {
            return Err(self.problems);
        }
        Composer::new().with(GENERATED, self.text.as_str()).compose(GENERATED).map_err(|error| {
            let (cause, span) = match error {
                usva_shaders::Error::Wgsl { message, places } => {
                    let mut generated = places.iter().filter(|place| place.module == GENERATED);
                    (message, generated.find_map(|place| self.locate(&place.bytes)))
                }
                other => (other.to_string(), None),
            };
            let remedy = if cause.contains('@') {
                "Write `p.name` for the attribute that VEX calls `@name`."
            } else if cause.contains("Abstract") || cause.contains("can't work with") {
                "WGSL never mixes integers and floats: convert one, as in `f32(p.id) * 0.1`."
            } else {
                "This is WGSL: types must match exactly, and statements end in `;`."
            };
            vec![span.as_ref().unwrap_or(owner).problem(cause, remedy)]
        })
    }

    fn copy(&mut self, snippet: &Snippet, bytes: Range<usize>) {
        let start = self.text.len();
        self.text.push_str(&snippet.text[bytes.clone()]);
        self.copied.push((start..self.text.len(), snippet.clone(), bytes.start));
    }

    /// The first of the author's text in `bytes`, or the end of a snippet that stops just short of them.
    fn locate(&self, bytes: &Range<usize>) -> Option<Span> {
        let near = |run: &Range<usize>| run.start < bytes.end && bytes.start <= run.end + 1;
        let inside = self.copied.iter().find(|(run, ..)| run.contains(&bytes.start));
        let (run, snippet, offset) = inside.or(self.copied.iter().find(|(run, ..)| near(run)))?;
        let start = bytes.start.clamp(run.start, run.end);
        let length = (bytes.end - start).min(snippet.text.len() - (offset + start - run.start));
        Some(snippet.locate(offset + start - run.start..offset + start - run.start + length))
    }
}
