//! An author's WGSL as words and operators.

use std::ops::Range;

/// The most tokens along one branch of an expression, over which a compiler recurses.
pub(super) const LONGEST_BRANCH: usize = 512;
pub(super) const DEEPEST_BRACKETS: usize = 64;

pub(super) struct Tokens<'a> {
    text: &'a str,
    pub bytes: Vec<Range<usize>>,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, bytes: split(text) }
    }

    /// Nothing past either end.
    pub fn word(&self, index: usize) -> &'a str {
        self.bytes.get(index).map_or("", |bytes| &self.text[bytes.clone()])
    }

    pub fn before(&self, index: usize, back: usize) -> &'a str {
        self.word(index.wrapping_sub(back))
    }

    /// The name after a dot at `index`.
    pub fn member(&self, index: usize) -> Option<&'a str> {
        let name = self.word(index + 1);
        let is_name = name.starts_with(|first: char| first.is_alphabetic() || first == '_');
        (self.word(index) == "." && is_name).then_some(name)
    }

    /// Whether the `owner.member` that starts at `index` is assigned to, or has its address taken.
    pub fn is_written(&self, index: usize) -> bool {
        let addressed =
            self.before(index, 1) == "&" && matches!(self.before(index, 2), "(" | "," | "=");
        addressed || assigns((index + 3..self.bytes.len()).map(|index| self.word(index)))
    }

    /// Each word with the brackets open around it. A bracket lies outside itself.
    pub fn depths(&self) -> impl Iterator<Item = (&'a str, i32)> {
        (0..self.bytes.len()).map(|index| self.word(index)).scan(0, |depth, word| {
            *depth -= i32::from(matches!(word, ")" | "]" | "}"));
            let outside = *depth;
            *depth += i32::from(matches!(word, "(" | "[" | "{"));
            Some((word, outside))
        })
    }

    /// The index after the bracket that closes the one at `index`.
    pub fn after_brackets(&self, index: usize) -> usize {
        let mut rest = self.depths().enumerate().skip(index);
        let outside = rest.next().map_or(0, |(_, (_, depth))| depth);
        rest.find(|(_, (_, depth))| *depth == outside).map_or(self.bytes.len(), |(at, _)| at + 1)
    }

    /// The tokens of each argument, if a call's bracket opens at `index`.
    pub fn arguments(&self, index: usize) -> Vec<Range<usize>> {
        if self.word(index) != "(" {
            return Vec::new();
        }
        let words: Vec<_> = self.depths().take(self.after_brackets(index)).skip(index).collect();
        let comma = (",", words[0].1 + 1);
        let is_bound = |at: &usize| *at == 0 || *at == words.len() - 1 || words[*at] == comma;
        let bounds: Vec<_> = (0..words.len()).filter(is_bound).map(|at| index + at).collect();
        bounds.windows(2).map(|it| it[0] + 1..it[1]).filter(|it| !it.is_empty()).collect()
    }

    /// The index of a bracket that has no partner.
    pub fn stray_bracket(&self) -> Option<usize> {
        let mut open = Vec::new();
        for index in 0..self.bytes.len() {
            match (open.last().map(|at| self.word(*at)), self.word(index)) {
                (_, "(" | "[" | "{") => open.push(index),
                (Some("("), ")") | (Some("["), "]") | (Some("{"), "}") => drop(open.pop()),
                (_, ")" | "]" | "}") => return Some(index),
                _ => {}
            }
        }
        open.pop()
    }

    /// The index of a token past [`LONGEST_BRANCH`] or [`DEEPEST_BRACKETS`].
    pub fn too_deep(&self) -> Option<usize> {
        // For each open bracket: the length of the branch before it, and the longest beside that.
        let (mut open, mut length, mut longest) = (Vec::new(), 0, 0);
        (0..self.bytes.len()).find(|&index| {
            (length, longest) = match self.word(index) {
                "(" | "[" | "{" => {
                    open.push((length, longest));
                    (0, 0)
                }
                "}" => (0, open.pop().unwrap_or_default().1),
                ")" | "]" => {
                    let (before, beside) = open.pop().unwrap_or_default();
                    (before.max(length).max(longest) + 1, beside)
                }
                "," | ";" => (0, longest.max(length)),
                _ => (length + 1, longest),
            };
            let above: usize = open.iter().map(|(before, _)| before).sum();
            length > LONGEST_BRANCH || above > LONGEST_BRANCH || open.len() > DEEPEST_BRACKETS
        })
    }

    /// What the text declares outside any function.
    pub fn declarations(&self) -> Vec<&'a str> {
        let declares = |(word, depth): &(&str, i32)| {
            *depth == 0 && ["fn", "const", "struct", "alias"].contains(word)
        };
        let keywords = self.depths().enumerate().filter(|(_, word)| declares(word));
        keywords.map(|(index, _)| self.word(index + 1)).collect()
    }
}

/// The text of a name in single or double quotes, if `text` starts with one.
pub(super) fn quoted(text: &str) -> Option<&str> {
    let quote = text.chars().next().filter(|first| ['\'', '"'].contains(first))?;
    text[1..].split_once(quote).map(|(name, _)| name).filter(|name| !name.contains('\n'))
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
fn split(text: &str) -> Vec<Range<usize>> {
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
        } else if let Some(name) = quoted(rest) {
            (name.len() + 2, true)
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

    fn is_written(text: &str) -> bool {
        let tokens = Tokens::new(text);
        tokens.is_written((0..).find(|index| tokens.word(*index) == "p").unwrap())
    }

    #[test]
    fn writes_are_told_from_reads() {
        for text in
            ["p.a = 1", "p.a.x += 1", "p . a[i[0]] *= 2", "p.a++", "f(&p.a)", "let q = &p.a;"]
        {
            assert!(is_written(text), "{text}");
        }
        for text in ["p.a == 1", "p.a.x <= 1", "x[p.a] = 2", "m & p.a", "m && p.a", "p.a + -1"] {
            assert!(!is_written(text), "{text}");
        }
    }

    #[test]
    fn comments_hide_brackets_and_declarations() {
        let tokens = Tokens::new("fn a() { const b = 1; } // fn c(\n /* ] */ const d = (2);");
        assert_eq!((tokens.declarations(), tokens.stray_bracket()), (vec!["a", "d"], None));
        assert_eq!(Tokens::new("f(a[1)").stray_bracket(), Some(5));
    }
}
