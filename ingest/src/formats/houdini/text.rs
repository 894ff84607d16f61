//! JSON text, with the `nan` and `inf` that Houdini also writes.

use super::budget::Budget;
use super::tree::{ListBuilder, MAX_DEPTH, Value};
use super::{Input, cut_short};
use crate::error::quote;
use crate::{Error, Result};

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// A bracket alone is not enough: a table's title or first row may start with one.
pub(super) fn recognises(head: &[u8]) -> bool {
    match head.strip_prefix(BYTE_ORDER_MARK).unwrap_or(head).trim_ascii_start() {
        [b'[', rest @ ..] => matches!(rest.trim_ascii_start(), [] | [b'"' | b'[', ..]),
        [b'{', rest @ ..] => rest.trim_ascii_start().starts_with(b"\"fileversion\""),
        _ => false,
    }
}

pub(super) fn parse(bytes: &[u8], input: &Input, budget: &mut Budget) -> Result<Value> {
    let at = if bytes.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    Parser { bytes, at, input, budget }.value(0)
}

struct Parser<'a> {
    bytes: &'a [u8],
    at: usize,
    input: &'a Input,
    budget: &'a mut Budget,
}

impl Parser<'_> {
    fn fault(&self, cause: &str) -> Error {
        let line = self.bytes[..self.at].iter().filter(|&&byte| byte == b'\n').count() + 1;
        Error::malformed(cause).at_line(line as u64)
    }

    /// The next byte that is not a space.
    fn peek(&mut self) -> Result<u8> {
        loop {
            match self.bytes.get(self.at) {
                Some(byte) if byte.is_ascii_whitespace() => self.at += 1,
                Some(&byte) => return Ok(byte),
                None => return Err(cut_short(self.input)),
            }
        }
    }

    fn skip(&mut self, wanted: u8) -> Result<bool> {
        let is_next = self.peek()? == wanted;
        self.at += usize::from(is_next);
        Ok(is_next)
    }

    fn value(&mut self, depth: usize) -> Result<Value> {
        match self.peek()? {
            b'[' | b'{' if depth == MAX_DEPTH => {
                Err(self.fault(&format!("lists are nested more than {MAX_DEPTH} deep")))
            }
            b'[' => self.list(depth + 1),
            b'{' => self.map(depth + 1),
            b'"' => self.string(),
            _ => self.word(),
        }
    }

    fn list(&mut self, depth: usize) -> Result<Value> {
        let mut list = ListBuilder::default();
        self.at += 1;
        while !self.skip(b']')? {
            list.push(self.value(depth)?, self.budget)?;
            self.end_item(b']')?;
        }
        Ok(list.finish())
    }

    fn map(&mut self, depth: usize) -> Result<Value> {
        let mut items = Vec::new();
        self.at += 1;
        while !self.skip(b'}')? {
            let key = self.value(depth)?;
            if !(matches!(key, Value::Text(_)) && self.skip(b':')?) {
                return Err(self.fault("a quoted key and `:` are expected"));
            }
            self.budget.spend_nodes(2)?;
            items.extend([key, self.value(depth)?]);
            self.end_item(b'}')?;
        }
        Ok(Value::Map(items.into()))
    }

    fn end_item(&mut self, closer: u8) -> Result<()> {
        if self.skip(b',')? || self.peek()? == closer {
            return Ok(());
        }
        Err(self.fault(&format!("`,` or `{}` is expected", char::from(closer))))
    }

    fn string(&mut self) -> Result<Value> {
        let (mut end, mut has_escapes) = (self.at + 1, false);
        loop {
            match self.bytes.get(end) {
                Some(b'"') => break,
                Some(b'\\') => (end, has_escapes) = (end + 2, true),
                Some(_) => end += 1,
                None => return Err(cut_short(self.input)),
            }
        }
        let mut text = String::from_utf8_lossy(&self.bytes[self.at + 1..end]);
        if has_escapes {
            // Strict JSON has no raw tabs or line breaks in strings, but Houdini reads them.
            let strict = text.replace('\t', "\\t").replace('\n', "\\n").replace('\r', "\\r");
            let unescaped = serde_json::from_str::<String>(&format!("\"{strict}\""));
            text = unescaped.map_err(|_| self.fault("a string has a wrong escape"))?.into();
        }
        self.at = end + 1;
        Ok(Value::Text(text.into()))
    }

    fn word(&mut self) -> Result<Value> {
        let rest = &self.bytes[self.at..];
        let ends_word = |byte: &u8| matches!(byte, b',' | b']' | b'}' | ..=b' ');
        let len = rest.iter().position(ends_word).ok_or_else(|| cut_short(self.input))?;
        let value = match str::from_utf8(&rest[..len]).unwrap_or_default() {
            "true" => Some(Value::Bool(true)),
            "false" => Some(Value::Bool(false)),
            "null" => Some(Value::Null),
            // As an integer it would lose its sign.
            "-0" => Some(Value::Real(-0.0)),
            word => {
                word.parse().map(Value::Integer).or_else(|_| word.parse().map(Value::Real)).ok()
            }
        };
        let value = value.ok_or_else(|| {
            let found = quote(&String::from_utf8_lossy(&rest[..len.max(1)]));
            self.fault(&format!("a value is expected, not {found}"))
        })?;
        self.at += len;
        Ok(value)
    }
}
