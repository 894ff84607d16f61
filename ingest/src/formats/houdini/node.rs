//! A view of a part of the document that hides how compactly it is stored.

use bytemuck::pod_read_unaligned;

use super::fault::{Checked, malformed};
use super::tree::Value;
use crate::bytes::Bytes;
use crate::numbers::Storage;

#[derive(Clone, Copy)]
pub(super) enum Node<'a> {
    Null,
    Bool(bool),
    Integer(i64),
    Real(f64),
    Text(&'a str),
    Numbers(Numbers<'a>),
    Rows(Numbers<'a>, &'a [usize]),
    List(&'a [Value]),
    Map(&'a [Value]),
}

impl<'a> Node<'a> {
    /// The number of items. Only lists and maps have any.
    pub(super) fn len(self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Rows(_, ends) => ends.len(),
            Self::List(items) | Self::Map(items) => items.len(),
            _ => 0,
        }
    }

    /// `Null` beyond the end.
    pub(super) fn item(self, at: usize) -> Self {
        match self {
            _ if at >= self.len() => Self::Null,
            Self::Numbers(numbers) if numbers.is_bool => Self::Bool(numbers.at(at) != 0.0),
            Self::Numbers(numbers) if numbers.storage.is_float() => Self::Real(numbers.at(at)),
            Self::Numbers(numbers) => {
                Self::Integer(numbers.storage.read_integer(numbers.slice(at, at + 1).bytes) as i64)
            }
            Self::Rows(numbers, ends) => {
                let start = at.checked_sub(1).map_or(0, |previous| ends[previous]);
                Self::Numbers(numbers.slice(start, ends[at]))
            }
            Self::List(items) | Self::Map(items) => items[at].node(),
            _ => Self::Null,
        }
    }

    pub(super) fn items(self) -> impl Iterator<Item = Self> + Clone {
        (0..self.len()).map(move |at| self.item(at))
    }

    /// Looks `key` up in a map, or in a list of keys and values in turn. `Null` if it is absent.
    pub(super) fn get(self, key: &str) -> Self {
        let (Self::List(items) | Self::Map(items)) = self else { return Self::Null };
        let is_wanted =
            |pair: &&[Value; 2]| matches!(&pair[0], Value::Text(text) if **text == *key);
        items.as_chunks().0.iter().find(is_wanted).map_or(Self::Null, |pair| pair[1].node())
    }

    pub(super) fn is_null(self) -> bool {
        matches!(self, Self::Null)
    }

    pub(super) fn or(self, other: Self) -> Self {
        if self.is_null() { other } else { self }
    }

    pub(super) fn is_true(self) -> bool {
        matches!(self, Self::Bool(true) | Self::Integer(1..))
    }

    pub(super) fn text(self) -> Option<&'a str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// A count or an index. `name` is for the error.
    pub(super) fn count(self, name: &str) -> Checked<usize> {
        match self {
            Self::Integer(value) => whole(value as f64, name),
            Self::Real(value) => whole(value, name),
            _ => malformed(format!("`{name}` is missing or is not a number")),
        }
        .map(|count| count as usize)
    }

    pub(super) fn count_of(self, key: &str) -> Checked<usize> {
        self.get(key).count(key)
    }

    pub(super) fn numbers(self, name: &str) -> Checked<Numbers<'a>> {
        match self {
            Self::Numbers(numbers) => Ok(numbers),
            _ => malformed(format!("`{name}` is missing or is not a list of numbers")),
        }
    }

    pub(super) fn indices(self, name: &str) -> Checked<Vec<u32>> {
        self.numbers(name)?.iter().map(|number| whole(number, name)).collect()
    }

    /// The numbers of a list of lists, and how many there are up to the end of each.
    pub(super) fn rows(self, name: &str) -> Checked<(Numbers<'a>, &'a [usize])> {
        match self {
            Self::Rows(numbers, ends) => Ok((numbers, ends)),
            Self::Numbers(none) if none.len() == 0 => Ok((none, &[])),
            _ => malformed(format!("`{name}` is missing or is not a list of number lists")),
        }
    }

    /// Compact, and the same whichever number types the file used.
    pub(super) fn to_json(self) -> String {
        let join = |parts: Vec<String>| parts.join(",");
        match self {
            Self::Bool(value) => value.to_string(),
            Self::Integer(value) => value.to_string(),
            Self::Real(value) if value.is_finite() => value.to_string(),
            Self::Null | Self::Real(_) => "null".to_owned(),
            Self::Text(text) => serde_json::Value::from(text).to_string(),
            Self::Map(items) => {
                let entry = |[key, value]: &[Value; 2]| {
                    format!("{}:{}", key.node().to_json(), value.node().to_json())
                };
                format!("{{{}}}", join(items.as_chunks().0.iter().map(entry).collect()))
            }
            _ => format!("[{}]", join(self.items().map(Self::to_json).collect())),
        }
    }
}

fn whole(number: f64, name: &str) -> Checked<u32> {
    if f64::from(number as u32) == number {
        return Ok(number as u32);
    }
    malformed(format!("`{name}` has {number}, which is not a whole number from 0 to {}", u32::MAX))
}

/// A flat list of numbers, aligned for their type.
#[derive(Clone, Copy)]
pub(super) struct Numbers<'a> {
    pub storage: Storage,
    pub bytes: &'a [u8],
    pub is_bool: bool,
}

impl Numbers<'_> {
    pub(super) fn len(self) -> usize {
        self.bytes.len() / self.storage.size()
    }

    fn slice(self, start: usize, end: usize) -> Self {
        let size = self.storage.size();
        Self { bytes: &self.bytes[start * size..end * size], ..self }
    }

    pub(super) fn at(self, at: usize) -> f64 {
        let bytes = self.slice(at, at + 1).bytes;
        match self.storage {
            Storage::F64 => pod_read_unaligned(bytes),
            Storage::F32 => pod_read_unaligned::<f32>(bytes).into(),
            integer => integer.read_integer(bytes) as i64 as f64,
        }
    }

    pub(super) fn iter(self) -> impl Iterator<Item = f64> {
        (0..self.len()).map(move |at| self.at(at))
    }

    pub(super) fn to(self, storage: Storage) -> Bytes {
        self.storage.convert(self.bytes, storage)
    }
}
