//! Generated WGSL that remembers which parts an author wrote.

use std::fmt::{self, Write};
use std::ops::Range;

use usva_shaders::{Composer, Shader};

use super::{Snippet, advice};
use crate::problem::{Problem, Span};

const GENERATED: &str = "generated";
/// WGSL faults reported from one shader.
const MOST_FAULTS: usize = 12;

/// A member's name in WGSL. Authors may use words that WGSL reserves, such as `target`.
pub(super) fn member(name: &str) -> String {
    let reserved = naga::keywords::wgsl::RESERVED.contains(&name);
    format!("{name}{}", if reserved { "_" } else { "" })
}

#[derive(Default)]
pub(super) struct Code {
    text: String,
    /// Where each run of an author's text lies in `text`, with its snippet and its bytes in that.
    copied: Vec<(Range<usize>, Snippet, Range<usize>)>,
    /// Stretches that stay valid when emptied: statements, and the arguments of a constructor.
    removable: Vec<Range<usize>>,
}

impl Code {
    /// Makes `write!` work, without a result to handle.
    pub fn write_fmt(&mut self, arguments: fmt::Arguments) {
        let _ = self.text.write_fmt(arguments);
    }

    pub fn end(&self) -> usize {
        self.text.len()
    }

    /// Writes `text` in the place of these bytes of the snippet.
    pub fn stand_in(&mut self, snippet: &Snippet, bytes: Range<usize>, text: &str) {
        let start = self.end();
        self.text.push_str(text);
        self.copied.push((start..self.end(), snippet.clone(), bytes));
    }

    pub fn copy(&mut self, snippet: &Snippet, bytes: Range<usize>) {
        self.stand_in(snippet, bytes.clone(), &snippet.text[bytes]);
    }

    /// Notes that everything since `start` can go, and empties it at once if it has a known fault.
    pub fn close_removable(&mut self, start: usize, is_faulty: bool) {
        if is_faulty {
            self.empty(start..self.end());
        } else {
            self.removable.push(start..self.end());
        }
    }

    /// Validates the code. Each faulty snippet is taken out in turn, so that one run finds them all.
    /// A fault outside any snippet is shown at `owner`. `names` are the author's own, for advice.
    pub fn compile(mut self, owner: &Span, names: &[String]) -> Result<Shader, Vec<Problem>> {
        let mut problems = Vec::new();
        while problems.len() < MOST_FAULTS {
            let composer = Composer::new().with(GENERATED, self.text.as_str());
            let (message, places) = match composer.compose(GENERATED) {
                Ok(shader) if problems.is_empty() => return within_limits(shader, owner),
                Ok(_) => break,
                Err(usva_shaders::Error::Wgsl { message, places }) => (message, places),
                Err(other) => (other.to_string(), Vec::new()),
            };
            let mut generated = places.iter().filter(|place| place.module == GENERATED);
            let found = generated.find_map(|place| self.locate(&place.bytes));
            let (cause, remedy) = advice::explain(&message, names);
            problems.push(found.as_ref().map_or(owner, |(span, _)| span).problem(cause, remedy));
            // Inner stretches were closed first.
            let holds = |stretch: &Range<usize>| found.iter().any(|(_, at)| stretch.contains(at));
            let Some(stretch) = self.removable.iter().position(holds) else { break };
            let stretch = self.removable.remove(stretch);
            self.empty(stretch);
        }
        Err(problems)
    }

    fn empty(&mut self, stretch: Range<usize>) {
        self.text.replace_range(stretch.clone(), &" ".repeat(stretch.len()));
        self.copied.retain(|(run, ..)| !stretch.contains(&run.start));
    }

    /// The first of the author's text in `bytes`, or the end of a snippet that stops just short of
    /// them; and where in the code that is.
    fn locate(&self, bytes: &Range<usize>) -> Option<(Span, usize)> {
        let near = |run: &Range<usize>| run.start < bytes.end && bytes.start <= run.end + 1;
        let inside = self.copied.iter().find(|(run, ..)| run.contains(&bytes.start));
        let (run, snippet, written) = inside.or(self.copied.iter().find(|(run, ..)| near(run)))?;
        let at = bytes.start.clamp(run.start, run.end);
        let skipped = if run.len() == written.len() { at - run.start } else { 0 };
        let start = written.start + skipped;
        let last = self
            .copied
            .iter()
            .rfind(|(other, same, _)| other.start < bytes.end && same.span == snippet.span);
        let end = last.map_or(start, |(run, _, written)| {
            written.end.min(written.start + bytes.end - run.start)
        });
        Some((snippet.locate(start..end.max(start)), at))
    }
}

fn within_limits(shader: Shader, owner: &Span) -> Result<Shader, Vec<Problem>> {
    let Some(excess) = shader.excess() else { return Ok(shader) };
    let remedy =
        "Have it read fewer other points and volumes, or move some of the work into a `stage`.";
    Err(vec![owner.problem(format!("this reads too much in one pass: {excess}"), remedy)])
}
