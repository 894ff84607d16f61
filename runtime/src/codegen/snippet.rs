//! WGSL that an author wrote.

use std::ops::Range;

use super::tokens::Tokens;
use crate::problem::Span;

/// Stands for a value whose absence has been reported.
const MISSING: &str = "/* missing */";

#[derive(Debug, Clone)]
pub(crate) struct Snippet {
    pub text: String,
    /// The KDL value that it came from, with its quotes, escapes and indentation.
    pub span: Span,
}

impl Snippet {
    pub fn missing(span: Span) -> Self {
        Self { text: MISSING.to_owned(), span }
    }

    pub fn is_missing(&self) -> bool {
        self.text == MISSING
    }

    /// How many expressions it lists, with commas between them.
    pub fn arguments(&self) -> usize {
        let tokens = Tokens::new(self.text.trim_end().trim_end_matches(','));
        1 + tokens.depths().filter(|word| *word == (",", 0)).count()
    }

    /// Whether it has this word, other than as a member.
    pub fn mentions(&self, word: &str) -> bool {
        let tokens = Tokens::new(&self.text);
        (0..tokens.bytes.len()).any(|at| tokens.word(at) == word && tokens.before(at, 1) != ".")
    }

    /// Where these bytes of the text stand in the file, or the whole value if escapes hide that.
    pub fn locate(&self, bytes: Range<usize>) -> Span {
        let written = &self.span.source.text[self.span.bytes.clone()];
        let (mut searched, mut line_start) = (0, 0);
        for line in self.text.split('\n') {
            let Some(found) = written[searched..].find(line).map(|at| searched + at) else { break };
            if bytes.start <= line_start + line.len() {
                let start = self.span.bytes.start + found + bytes.start - line_start;
                return Span { bytes: start..start + bytes.len(), ..self.span.clone() };
            }
            (searched, line_start) = (found + line.len(), line_start + line.len() + 1);
        }
        self.span.clone()
    }
}
