//! Reading the values of one column.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use bytemuck::cast_slice;

use super::Column;
use crate::import::is_id;
use crate::numbers::{Storage, decode};
use crate::schema::{Class, Encoding, Meaning, Role, Schema};

/// One attribute of one frame. Elements are counted from the frame's first.
#[derive(Clone, Copy)]
pub struct Attribute<'a> {
    column: &'a Column,
    first: usize,
    len: usize,
}

impl<'a> Attribute<'a> {
    pub(crate) fn new(column: &'a Column, elements: Range<usize>) -> Self {
        Self { column, first: elements.start, len: elements.len() }
    }

    /// Houdini's name where there is one, such as `P` or `Cd`; otherwise the file's own.
    pub fn name(&self) -> &'a str {
        &self.column.schema.name
    }

    /// The numbers in one tuple: 3 for a vector.
    pub fn width(&self) -> usize {
        self.column.schema.width
    }

    /// True for plain integers and string indices; false for floats and normalised colours.
    pub fn is_integer(&self) -> bool {
        let Schema { storage, encoding, .. } = self.column.schema;
        !storage.is_float() && matches!(encoding, Encoding::Plain | Encoding::String)
    }

    /// Whether an element has any number of tuples, and not exactly one.
    pub fn is_array(&self) -> bool {
        self.column.schema.array
    }

    /// Whether the values are indices for [`Self::string`].
    pub fn is_string(&self) -> bool {
        self.column.schema.encoding == Encoding::String
    }

    /// Whether its values move from one frame to the next, and do not jump.
    pub fn is_blended(&self) -> bool {
        let schema = &self.column.schema;
        (schema.class, schema.role, schema.array) == (Class::Point, Role::Attribute, false)
            && !self.is_integer()
            && !is_id(schema)
    }

    /// Whether it is a normal or a rotation, which turns between frames without shrinking.
    pub fn turns(&self) -> bool {
        self.column.schema.meaning == Meaning::Normal
            || (self.name(), self.width()) == ("orient", 4)
    }

    /// The tuples of these elements, back to back, with colours decoded to linear 0..1.
    /// Borrowed if they are stored as `f32`. Elements past the last are left out.
    pub fn to_f32(&self, elements: Range<usize>) -> Cow<'a, [f32]> {
        let bytes = self.bytes(elements);
        match self.column.schema.storage {
            Storage::F32 => Cow::Borrowed(cast_slice(bytes)),
            _ => Cow::Owned(decode(&self.column.schema, bytes)),
        }
    }

    /// As [`Self::to_f32`], for the stored numbers. Floats are cut toward zero, and wider integers
    /// keep their low 32 bits.
    pub fn to_i32(&self, elements: Range<usize>) -> Cow<'a, [i32]> {
        let bytes = self.bytes(elements);
        match self.column.schema.storage {
            Storage::I32 | Storage::U32 => Cow::Borrowed(cast_slice(bytes)),
            other => Cow::Owned(cast_slice(&other.convert(bytes, Storage::I32)).to_vec()),
        }
    }

    /// As [`Self::to_f32`], without losing the digits of times and large integers.
    pub fn to_f64(&self, elements: Range<usize>) -> Vec<f64> {
        match self.column.schema.encoding {
            Encoding::Plain | Encoding::String => {
                self.column.schema.storage.to_f64(self.bytes(elements))
            }
            _ => self.to_f32(elements).iter().map(|&value| value.into()).collect(),
        }
    }

    /// The string that a value from [`Self::to_i32`] stands for. The value -1 stands for none.
    pub fn string(&self, index: i32) -> Option<&'a str> {
        let ends: &[u64] = cast_slice(&self.column.string_ends);
        let index = usize::try_from(index).ok()?;
        let end = *ends.get(index)? as usize;
        let start = index.checked_sub(1).map_or(0, |previous| ends[previous] as usize);
        str::from_utf8(self.column.string_bytes.get(start..end)?).ok()
    }

    pub(crate) fn all_bytes(&self) -> &'a [u8] {
        self.bytes(0..self.len)
    }

    /// Nothing, where a damaged pack's array ends point outside its values.
    pub(crate) fn bytes(&self, elements: Range<usize>) -> &'a [u8] {
        let Column { schema, values, ends, .. } = self.column;
        let offset_of = |element: usize| {
            let element = self.first + element.min(self.len);
            let tuple = match element.checked_sub(1) {
                Some(previous) if schema.array => cast_slice::<u8, u64>(ends)[previous] as usize,
                _ => element,
            };
            tuple.saturating_mul(schema.tuple_size())
        };
        values.get(offset_of(elements.start)..offset_of(elements.end)).unwrap_or(&values[..0])
    }
}

impl fmt::Debug for Attribute<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name(), self.column.schema.describe())
    }
}
