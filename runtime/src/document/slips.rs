//! Finds the usual slips in KDL, which its parser blames on the start of the file.

use std::ops::Range;

pub(super) struct Slip {
    pub bytes: Range<usize>,
    pub cause: String,
    pub remedy: String,
}

/// For a text that does not parse. After a quote that is never closed, the rest would only mislead.
pub(super) fn find(text: &str) -> Vec<Slip> {
    let (mut slips, mut braces, mut at) = (Vec::new(), Vec::new(), 0);
    let mut slip = |bytes, cause: &str, remedy: &str| {
        slips.push(Slip { bytes, cause: cause.to_owned(), remedy: remedy.to_owned() });
    };
    let ends_word = |letter: char| letter.is_whitespace() || "={};\"\\".contains(letter);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let length = if rest.starts_with("//") {
            rest.find('\n').unwrap_or(rest.len())
        } else if rest.starts_with("/*") {
            rest.find("*/").map_or(rest.len(), |end| end + 2)
        } else if rest.starts_with("/-") {
            2
        } else if rest.trim_start_matches('#').starts_with('"') {
            let Some(length) = string_length(rest) else {
                let remedy = "Close it on the same line, or put several lines between two \"\"\".";
                slip(at..at + 1, "this quote is never closed", remedy);
                return slips;
            };
            length
        } else if ends_word(first) {
            match first {
                '{' => braces.push(at),
                '}' if braces.pop().is_none() => {
                    slip(at..at + 1, "this `}` closes nothing", "Remove it.")
                }
                _ => {}
            }
            first.len_utf8()
        } else {
            let word = &rest[..rest.find(ends_word).unwrap_or(rest.len())];
            if let Some(meant) = correction(word) {
                slip(at..at + word.len(), &format!("`{word}` is not a KDL value"), &meant);
            }
            word.len()
        };
        at += length;
    }
    if let Some(&open) = braces.last() {
        slip(open..open + 1, "this `{` is never closed", "Add a `}` where its block ends.");
    }
    slips
}

/// Of the plain, raw or multi-line string that `text` starts with.
fn string_length(text: &str) -> Option<usize> {
    let hashes = &text[..text.find('"')?];
    let quotes = if text[hashes.len()..].starts_with("\"\"\"") { "\"\"\"" } else { "\"" };
    let (end, mut is_escaped) = (format!("{quotes}{hashes}"), false);
    for (at, letter) in text.char_indices().skip(end.len()) {
        if !is_escaped && text[at..].starts_with(&end) {
            return Some(at + end.len());
        } else if !is_escaped && letter == '\n' && quotes.len() == 1 {
            return None;
        }
        is_escaped = !is_escaped && letter == '\\' && hashes.is_empty();
    }
    None
}

fn correction(word: &str) -> Option<String> {
    if kdl::KdlDocument::parse_v2(&format!("node {word}")).is_ok() {
        return None;
    }
    Some(match (word, word.parse::<f64>()) {
        ("true" | "false", _) => format!("Write #{word}."),
        (_, Ok(number)) if number.is_finite() => format!("Write {number:?}."),
        _ if word.starts_with('#') => "Start a comment with //.".to_owned(),
        _ => "Put an expression or a vector in quotes, as in \"1, 0, 0\".".to_owned(),
    })
}
