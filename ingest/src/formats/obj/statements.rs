//! From OBJ text to statements: no comments, no blank lines, and continued lines joined.

use std::borrow::Cow;

use crate::error::quote;
use crate::{Error, Result};

/// Yields each statement with the line on which it starts.
pub(super) struct Statements<'a> {
    rest: &'a [u8],
    line: u64,
}

impl<'a> Statements<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes), line: 0 }
    }

    pub(super) fn bytes_left(&self) -> u64 {
        self.rest.len() as u64
    }

    fn next_line(&mut self) -> &'a [u8] {
        let end = self.rest.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
        let (line, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest.strip_prefix(b"\r\n").or(rest.get(1..)).unwrap_or_default();
        self.line += 1;
        // Inside a word, as in 3ds Max's `Material_#25`, `#` starts no comment.
        let starts_comment =
            |&at: &usize| line[at] == b'#' && (at == 0 || line[at - 1].is_ascii_whitespace());
        line[..(0..line.len()).find(starts_comment).unwrap_or(line.len())].trim_ascii()
    }
}

impl<'a> Iterator for Statements<'a> {
    type Item = (u64, Cow<'a, str>);

    fn next(&mut self) -> Option<Self::Item> {
        while !self.rest.is_empty() {
            let mut text = String::from_utf8_lossy(self.next_line());
            let start = self.line;
            while text.ends_with('\\') {
                let joined = text.to_mut();
                joined.pop();
                joined.push(' ');
                joined.push_str(&String::from_utf8_lossy(self.next_line()));
            }
            if !text.trim_ascii().is_empty() {
                return Some((start, text));
            }
        }
        None
    }
}

pub(super) fn number(word: &str) -> Result<f64> {
    word.parse().map_err(|_| match word.contains(',') {
        true => Error::new(
            format!("{} is not a number", quote(word)),
            "Export the file again with decimal points, not commas",
        ),
        false => Error::malformed(format!("{} is not a number", quote(word))),
    })
}

/// Resolves the indices into one list, such as the `v` statements.
#[derive(Default)]
pub(super) struct References {
    /// The highest index and its line. It is checked last, as a face may precede its points.
    highest: (u32, u64),
}

impl References {
    /// Counts from 0. `count` is the list's length so far, from which negative indices count back.
    pub(super) fn resolve(&mut self, word: &str, count: usize, line: u64) -> Result<u32> {
        let index: i64 = word.parse().unwrap_or(0);
        let from_one = if index < 0 { count as i64 + 1 + index } else { index };
        let Ok(from_one @ 1..) = u32::try_from(from_one) else {
            return Err(Error::malformed(format!(
                "{} is not an index: they count up from 1, or back from -1 through the {count} \
                 so far",
                quote(word)
            )));
        };
        if from_one > self.highest.0 {
            self.highest = (from_one, line);
        }
        Ok(from_one - 1)
    }

    pub(super) fn check(&self, keyword: &str, count: usize) -> Result<()> {
        let (index, line) = self.highest;
        if index as usize <= count {
            return Ok(());
        }
        let cause =
            format!("this statement uses `{keyword}` number {index}, but there are {count}");
        Err(Error::malformed(cause).at_line(line))
    }
}
