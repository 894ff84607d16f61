//! Reads the structure of KDL 2, and leaves each word and string to the `kdl` crate.
//!
//! That crate's own reader blames most slips on the start of the file. It also recurses for each
//! stray character and each `*` in a comment, and takes exponential time over nested `/-{`.

use std::ops::Range;

use kdl::{KdlDocument, KdlEntry, KdlIdentifier, KdlNode};

const MOST_BYTES: usize = 4 << 20;
const MOST_BYTES_IN_VALUE: usize = 128 << 10;
const DEEPEST: usize = 32;
const MOST_SLIPS: usize = 20;

/// A fault in the syntax.
#[derive(Debug)]
pub struct Slip {
    pub(super) bytes: Range<usize>,
    pub(super) cause: String,
    pub(super) remedy: String,
}

/// The nodes of a text, with the places of their names and values.
pub fn parse(text: &str) -> Result<KdlDocument, Vec<Slip>> {
    let start = text.len() - text.trim_start_matches('\u{feff}').len();
    let mut reader = Reader { text, at: start, slips: Vec::new() };
    let document = match text.len() > MOST_BYTES {
        true => reader.stop("the file is over 4 MiB", "Keep its data in a table or a pack."),
        false => reader.block(None, 0),
    };
    document.filter(|_| reader.slips.is_empty()).ok_or(reader.slips)
}

/// Its methods return `None` after a slip past which the rest would only mislead.
struct Reader<'a> {
    text: &'a str,
    at: usize,
    slips: Vec<Slip>,
}

impl<'a> Reader<'a> {
    /// `brace` is where the block opened, unless it is the whole file.
    fn block(&mut self, brace: Option<usize>, depth: usize) -> Option<KdlDocument> {
        if depth > DEEPEST {
            let cause = format!("blocks nest over {DEEPEST} deep");
            return self.stop(&cause, "Close each block with a `}`.");
        }
        let mut block = KdlDocument::new();
        loop {
            self.skip_lines()?;
            match (self.rest().chars().next(), brace) {
                (None, None) => return Some(block),
                (None, Some(brace)) => {
                    self.at = brace;
                    return self
                        .stop("this `{` is never closed", "Add a `}` where its block ends.");
                }
                (Some('}'), None) => return self.stop("this `}` closes nothing", "Remove it."),
                (Some('}'), Some(_)) => return self.take("}").then_some(block),
                (Some(';'), _) => self.at += 1,
                _ => {
                    let is_kept = self.is_kept()?;
                    let node = self.node(depth)?;
                    block.nodes_mut().extend(is_kept.then_some(node));
                }
            }
        }
    }

    fn node(&mut self, depth: usize) -> Option<KdlNode> {
        let first = self.value("a node's name")?;
        let mut node = KdlNode::new(self.name_of(&first)?);
        node.set_span(first.span());
        loop {
            self.skip_spaces()?;
            let rest = self.rest();
            if rest.is_empty() || rest.starts_with(is_newline) || rest.starts_with([';', '}']) {
                return Some(node);
            }
            let is_kept = self.is_kept()?;
            if is_kept && node.children().is_some() {
                return self.stop("this follows a block", "Start a new line, or add a `;`.");
            } else if self.take("{") {
                let children = self.block(Some(self.at - 1), depth + 1)?;
                if is_kept {
                    node.set_children(children);
                }
            } else {
                let entry = self.entry()?;
                node.entries_mut().extend(is_kept.then_some(entry));
            }
        }
    }

    fn entry(&mut self) -> Option<KdlEntry> {
        let first = self.value("a value")?;
        self.skip_spaces()?;
        if !self.take("=") {
            return Some(first);
        }
        let name = self.name_of(&first)?;
        self.skip_spaces()?;
        let mut entry = self.value("a value after the `=`")?;
        entry.set_span(first.span().offset()..self.at);
        entry.set_name(Some(name));
        Some(entry)
    }

    /// One word or string.
    fn value(&mut self, wanted: &str) -> Option<KdlEntry> {
        let rest = self.rest();
        let is_string = rest.trim_start_matches('#').starts_with('"');
        let Some(length) = (if is_string { string_length(rest) } else { Some(word_length(rest)) })
        else {
            let remedy = "Close it on the same line, or put several lines between two \"\"\".";
            return self.stop("this quote is never closed", remedy);
        };
        if length == 0 {
            let remedy = "A line is a name, values and name=value settings, and then any { block }. End it with \\ to go on in the next.";
            return self.stop(&format!("{wanted} should stand here"), remedy);
        } else if length > MOST_BYTES_IN_VALUE {
            return self
                .stop("this value is over 128 KiB", "Split it, or keep its data in a table.");
        }
        let (written, bytes) = (&rest[..length], self.at..self.at + length);
        self.at += length;
        // A type, as in `(u8)1`, would mean nothing here.
        let mut entry = match KdlEntry::parse(written).ok().filter(|it| it.ty().is_none()) {
            Some(entry) => entry,
            None => {
                let (cause, remedy) = diagnose(written, is_string);
                self.note(bytes.clone(), &cause, &remedy)?;
                KdlEntry::new("")
            }
        };
        entry.set_span(bytes);
        Some(entry)
    }

    fn name_of(&mut self, entry: &KdlEntry) -> Option<KdlIdentifier> {
        let (span, text) = (entry.span(), entry.value().as_string());
        if text.is_none() {
            let remedy = "If it belongs to the line above, end that line with \\.";
            self.note(
                span.offset()..span.offset() + span.len(),
                "a name should stand here",
                remedy,
            )?;
        }
        let mut name = KdlIdentifier::from(text.unwrap_or_default());
        name.set_span(span);
        Some(name)
    }

    /// False after a `/-`, which comments out what follows.
    fn is_kept(&mut self) -> Option<bool> {
        let is_dashed = self.take("/-");
        if is_dashed {
            self.skip_lines()?;
        }
        Some(!is_dashed)
    }

    fn skip_lines(&mut self) -> Option<()> {
        self.skip_spaces()?;
        while self.take_newline() {
            self.skip_spaces()?;
        }
        Some(())
    }

    /// Also comments, and the ends of lines that a `\` continues.
    fn skip_spaces(&mut self) -> Option<()> {
        let mut backslash = None;
        loop {
            let rest =
                self.rest().trim_start_matches(|it: char| it.is_whitespace() && !is_newline(it));
            self.at = self.text.len() - rest.len();
            if rest.starts_with("//") {
                self.at += rest.find(is_newline).unwrap_or(rest.len());
            } else if rest.starts_with("/*") {
                let length = comment_length(rest);
                self.at +=
                    length.or_else(|| self.stop("this `/*` is never closed", "Add a `*/`."))?;
            } else if let Some(at) = backslash.take() {
                if !(self.take_newline() || rest.is_empty()) {
                    self.at = at;
                    return self.stop("this `\\` does not end its line", "Remove it.");
                }
            } else if self.take("\\") {
                backslash = Some(self.at - 1);
            } else {
                return Some(());
            }
        }
    }

    fn take_newline(&mut self) -> bool {
        let first = self.rest().chars().next().filter(|it| is_newline(*it));
        self.take("\r\n") || first.inspect(|it| self.at += it.len_utf8()).is_some()
    }

    fn take(&mut self, wanted: &str) -> bool {
        let is_there = self.rest().starts_with(wanted);
        self.at += if is_there { wanted.len() } else { 0 };
        is_there
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn note(&mut self, bytes: Range<usize>, cause: &str, remedy: &str) -> Option<()> {
        self.slips.push(Slip { bytes, cause: cause.to_owned(), remedy: remedy.to_owned() });
        (self.slips.len() < MOST_SLIPS).then_some(())
    }

    fn stop<T>(&mut self, cause: &str, remedy: &str) -> Option<T> {
        let length = self.rest().chars().next().map_or(0, char::len_utf8);
        self.note(self.at..self.at + length, cause, remedy).and(None)
    }
}

fn is_newline(letter: char) -> bool {
    matches!(letter, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn word_length(text: &str) -> usize {
    let ends_word = |&(at, letter): &(usize, char)| {
        let starts_comment = ["//", "/*", "/-"].iter().any(|it| text[at..].starts_with(it));
        letter.is_whitespace() || "={};\"\\".contains(letter) || starts_comment
    };
    text.char_indices().find(ends_word).map_or(text.len(), |(at, _)| at)
}

/// Of the plain, raw or multi-line string that `text` starts with.
fn string_length(text: &str) -> Option<usize> {
    let hashes = &text[..text.find('"')?];
    let quotes = if text[hashes.len()..].starts_with("\"\"\"") { "\"\"\"" } else { "\"" };
    let end = format!("{quotes}{hashes}");
    let mut letters = text.char_indices().skip(end.len()).peekable();
    while let Some((at, letter)) = letters.next() {
        if text[at..].starts_with(&end) {
            return Some(at + end.len());
        } else if letter == '\n' && quotes.len() == 1 {
            return None;
        } else if letter == '\\' && hashes.is_empty() && letters.next()?.1.is_whitespace() {
            while letters.next_if(|(_, letter)| letter.is_whitespace()).is_some() {}
        }
    }
    None
}

/// Of the comment that `text` starts with. Comments nest.
fn comment_length(text: &str) -> Option<usize> {
    let (mut depth, mut at) = (1_usize, 2);
    while depth > 0 {
        (depth, at) = match text.as_bytes().get(at..at + 2)? {
            b"/*" => (depth + 1, at + 2),
            b"*/" => (depth - 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    Some(at)
}

/// The cause and the remedy for what is no value.
fn diagnose(written: &str, is_string: bool) -> (String, String) {
    let remedy = match (written, written.parse::<f64>()) {
        _ if is_string && written.contains('\n') => {
            "Start its text on a new line, and indent every line at least as far as the closing \"\"\".".to_owned()
        }
        _ if is_string => "Write a backslash as \\\\, or use / in a path.".to_owned(),
        ("true" | "false", _) => format!("Write #{written}."),
        (_, Ok(number)) if number.is_finite() => format!("Write {number:?}."),
        _ if written.starts_with('#') => "Start a comment with //.".to_owned(),
        _ => "Put an expression or a vector in quotes, as in \"1, 0, 0\".".to_owned(),
    };
    let subject = if is_string { "this string".to_owned() } else { format!("`{written:.80}`") };
    (format!("{subject} is not a KDL value"), remedy)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Names, values and their places.
    fn outline(document: &KdlDocument) -> String {
        let entry = |it: &KdlEntry| {
            let name = it.name().map(|name| (name.value(), name.span()));
            format!(
                "{name:?} {:?} {:?} {:?}",
                it.value(),
                it.span(),
                it.format().map(|it| &it.value_repr)
            )
        };
        let node = |it: &KdlNode| {
            let entries: Vec<_> = it.entries().iter().map(entry).collect();
            let children = it.children().map(outline);
            format!("{} {:?} {entries:?} {children:?}\n", it.name().value(), it.name().span())
        };
        document.nodes().iter().map(node).collect()
    }

    #[test]
    fn whatever_the_kdl_crate_reads_is_read_the_same() {
        let pieces = [
            "a",
            "b-2",
            " ",
            " ",
            " ",
            "\n",
            "\r\n",
            ";",
            "=",
            " x=1",
            " -2.5e3",
            " #true",
            " \"s\\\"\"",
            " #\"r\\\"#",
            " \"\"\"\n  m\n  \"\"\"",
            " \"w\\ \n x\"",
            " {",
            "}",
            " { c 0x1f }",
            " /-",
            "// n\n",
            " /* a /* b */ */ ",
            " \\\n",
            " \\ // n\n",
            "\u{a0}",
            "\u{2028}",
            " é",
        ];
        let (mut state, mut valid) = (1_u32, 0);
        for _ in 0..6000 {
            let mut piece = |_| {
                state = state.wrapping_mul(1664525).wrapping_add(1013904223);
                pieces[(state >> 16) as usize % pieces.len()]
            };
            let text = format!("n{}", (0..7).map(&mut piece).collect::<String>());
            // After a `/-`, the crate takes more than KDL does, and it misreads a second one.
            let ours = parse(&text);
            let is_clear = text.matches("/-").count() <= usize::from(ours.is_ok());
            if let (Ok(theirs), true) = (KdlDocument::parse_v2(&text), is_clear) {
                assert_eq!(ours.as_ref().map(outline).ok(), Some(outline(&theirs)), "{text:?}");
                valid += 1;
            }
        }
        assert!(valid > 1000, "{valid}");
    }

    #[test]
    fn no_nesting_or_junk_overflows_the_stack() {
        for (piece, cause) in [
            ("a {\n", "over 32 deep"),
            ("a /-{", "over 32 deep"),
            ("/*", "never closed"),
            ("}\n", "closes nothing"),
            ("a ) ", "not a KDL value"),
            ("x", "over 128 KiB"),
            ("// A line of comment.\n", "over 4 MiB"),
        ] {
            let slips = parse(&piece.repeat(200_000)).unwrap_err();
            assert!(slips[0].cause.contains(cause), "{piece}: {slips:?}");
        }
        assert!(parse(&format!("/* {} */", "a * b / ".repeat(200_000))).is_ok());
    }
}
