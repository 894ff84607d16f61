//! WGSL that an author wrote, and the `p.name` references in it.

use std::ops::Range;

use crate::problem::Span;

#[derive(Debug, Clone)]
pub(crate) struct Snippet {
    pub text: String,
    /// The KDL value that it came from, with its quotes, escapes and indentation.
    pub span: Span,
}

/// A use of `owner.member`, where the owner is `p`, `param` or `input`.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Reference<'a> {
    pub owner: &'a str,
    pub member: &'a str,
    /// Of the member, in the snippet.
    pub bytes: Range<usize>,
    /// Whether it is assigned to, or has its address taken.
    pub written: bool,
}

impl Snippet {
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

    pub fn references(&self) -> Vec<Reference<'_>> {
        let tokens = tokens(&self.text);
        let word = |index: usize| tokens.get(index).map_or("", |bytes| &self.text[bytes.clone()]);
        let is_name =
            |index| word(index).starts_with(|first: char| first.is_alphabetic() || first == '_');
        let reference = |index: usize| {
            let before = |back| index.checked_sub(back).map_or("", word);
            let owned = matches!(word(index), "p" | "param" | "input") && before(1) != ".";
            (owned && word(index + 1) == "." && is_name(index + 2)).then(|| {
                let addressed = before(1) == "&" && matches!(before(2), "(" | "," | "=");
                let following = (index + 3..tokens.len()).map(word);
                let (owner, member, bytes) =
                    (word(index), word(index + 2), tokens[index + 2].clone());
                Reference { owner, member, bytes, written: addressed || assigns(following) }
            })
        };
        (0..tokens.len()).filter_map(reference).collect()
    }
}

/// Whether the tokens after a reference are swizzles and indices, then an assignment.
fn assigns<'a>(mut tokens: impl Iterator<Item = &'a str>) -> bool {
    let mut depth = 0;
    while let Some(token) = tokens.next() {
        match token {
            "[" => depth += 1,
            "]" if depth > 0 => depth -= 1,
            _ if depth > 0 => {}
            "." => drop(tokens.next()),
            "==" | "!=" | "<=" | ">=" => return false,
            _ => return token.ends_with('=') || token == "++" || token == "--",
        }
    }
    false
}

/// Words and operators, without space and comments.
fn tokens(text: &str) -> Vec<Range<usize>> {
    const OPERATORS: [&str; 17] = [
        "<<=", ">>=", "==", "!=", "<=", ">=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "++",
        "--", "&&",
    ];
    let in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let (mut tokens, mut at) = (Vec::new(), 0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let through = |end: &str| rest.find(end).map_or(rest.len(), |found| found + end.len());
        let (length, kept) = if rest.starts_with("//") {
            (through("\n"), false)
        } else if rest.starts_with("/*") {
            (through("*/"), false)
        } else if in_word(first) {
            (rest.find(|letter| !in_word(letter)).unwrap_or(rest.len()), true)
        } else {
            let operator = OPERATORS.iter().find(|operator| rest.starts_with(**operator));
            (operator.map_or(first.len_utf8(), |operator| operator.len()), !first.is_whitespace())
        };
        tokens.extend(kept.then_some(at..at + length));
        at += length;
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problem::Source;

    fn references(text: &str) -> Vec<(String, bool)> {
        let source = Source { name: String::new(), text: text.to_owned() }.into();
        let snippet =
            Snippet { text: text.to_owned(), span: Span { source, bytes: 0..text.len() } };
        snippet
            .references()
            .iter()
            .map(|found| (format!("{}.{}", found.owner, found.member), found.written))
            .collect()
    }

    #[test]
    fn writes_are_told_from_reads() {
        for text in
            ["p.a = 1", "p.a.x += 1", "p . a[i[0]] *= 2", "p.a++", "f(&p.a)", "let q = &p.a;"]
        {
            assert_eq!(references(text), [("p.a".to_owned(), true)], "{text}");
        }
        for text in ["p.a == 1", "p.a.x <= 1", "x[p.a] = 2", "m & p.a", "m && p.a", "p.a + -1"] {
            assert_eq!(references(text), [("p.a".to_owned(), false)], "{text}");
        }
    }

    #[test]
    fn comments_and_other_owners_are_passed_over() {
        let found = references("up.y + q.p.x // p.a\n /* p.b */ + param.c");
        assert_eq!(found, [("param.c".to_owned(), false)]);
    }
}
