//! Typed views of a buffer, checked once and then read in place.

use std::collections::HashMap;

use super::container::Asset;
use super::document::{Sparse, SparsePart, item};
use crate::bytes::array_at;
use crate::error::quote;
use crate::numbers::Storage;
use crate::{Error, Result};

/// The largest element: a 4 x 4 matrix of floats.
static ZEROS: [u8; 64] = [0; 64];

pub(super) struct Accessor<'a> {
    pub count: u32,
    pub width: usize,
    number: usize,
    stored: Storage,
    is_normalised: bool,
    /// Numbers in a matrix's column, and the bytes that the column is padded to.
    rows: usize,
    column_size: usize,
    bytes: &'a [u8],
    stride: usize,
    /// The elements that a sparse accessor replaces.
    replaced: HashMap<u32, &'a [u8]>,
}

impl<'a> Accessor<'a> {
    pub(super) fn new(asset: &'a Asset, number: usize) -> Result<Self> {
        let json = item(&asset.document.accessors, number, "accessor")?;
        let stored = storage(json.component_type, number)?;
        let (rows, columns) = match &*json.shape {
            "SCALAR" => (1, 1),
            "VEC2" => (2, 1),
            "VEC3" => (3, 1),
            "VEC4" => (4, 1),
            "MAT2" => (2, 2),
            "MAT3" => (3, 3),
            "MAT4" => (4, 4),
            other => return Err(fault(number, format!("has the unknown type {}", quote(other)))),
        };
        let column_size = (rows * stored.size()).next_multiple_of(if columns > 1 { 4 } else { 1 });
        let mut accessor = Self {
            count: json.count,
            width: rows * columns,
            number,
            stored,
            is_normalised: json.normalized && !stored.is_float(),
            rows,
            column_size,
            bytes: &ZEROS,
            stride: 0,
            replaced: HashMap::new(),
        };
        if let Some(view) = json.buffer_view {
            (accessor.bytes, accessor.stride) =
                elements(asset, number, (view, json.byte_offset), json.count, accessor.size())?;
        } else if json.count as usize > asset.size {
            return Err(fault(
                number,
                format!("declares {} elements, but has no data", json.count),
            ));
        }
        if let Some(sparse) = &json.sparse {
            accessor.replace(asset, sparse)?;
        }
        Ok(accessor)
    }

    fn replace(&mut self, asset: &'a Asset, sparse: &Sparse) -> Result<()> {
        let (index_storage, size) =
            (storage(sparse.indices.component_type, self.number)?, self.size());
        let part = |part: &SparsePart, size: usize| {
            elements(asset, self.number, (part.buffer_view, part.byte_offset), sparse.count, size)
                .map(|(bytes, stride)| bytes.chunks(stride))
        };
        let (indices, values) =
            (part(&sparse.indices, index_storage.size())?, part(&sparse.values, size)?);
        for (index, value) in indices.map(|bytes| index_storage.read_integer(bytes)).zip(values) {
            if !(0..i128::from(self.count)).contains(&index) {
                return Err(self.fault(format!("replaces element {index} of {}", self.count)));
            }
            self.replaced.insert(index as u32, &value[..size]);
        }
        Ok(())
    }

    /// Refuses it unless it has one of `widths`, and at least `count` elements.
    pub(super) fn shaped(self, purpose: &str, widths: &[usize], count: u32) -> Result<Self> {
        if !widths.contains(&self.width) {
            let width = self.width;
            return Err(self.fault(format!("has tuples of {width}, which do not suit {purpose}")));
        }
        self.covering(purpose, count)
    }

    pub(super) fn covering(self, purpose: &str, count: u32) -> Result<Self> {
        match self.count {
            own if own < count => {
                Err(self.fault(format!("has {own} elements, but {purpose} needs {count}")))
            }
            _ => Ok(self),
        }
    }

    pub(super) fn fault(&self, cause: String) -> Error {
        fault(self.number, cause)
    }

    /// The type that holds its values.
    pub(super) fn storage(&self) -> Storage {
        if self.is_normalised { Storage::F32 } else { self.stored }
    }

    fn size(&self) -> usize {
        self.width / self.rows * self.column_size
    }

    /// `element` is below `count`.
    pub(super) fn raw(&self, element: u32) -> &'a [u8] {
        let replaced = self.replaced.get(&element).copied();
        replaced.unwrap_or_else(|| &self.bytes[element as usize * self.stride..][..self.size()])
    }

    /// The first `N` numbers of an element, padded with zeros.
    pub(super) fn get<const N: usize>(&self, element: u32) -> [f64; N] {
        let (bytes, mut values) = (self.raw(element), [0.0; N]);
        for (at, value) in values.iter_mut().take(self.width).enumerate() {
            let offset = at / self.rows * self.column_size + at % self.rows * self.stored.size();
            *value = match self.stored {
                Storage::F32 => f64::from(f32::from_le_bytes(array_at(bytes, offset))),
                stored => stored.read_integer(&bytes[offset..]) as f64,
            };
            if self.is_normalised {
                *value = (*value / self.stored.full_scale()).max(-1.0);
            }
        }
        values
    }
}

/// Exactly the bytes of `count` elements of `size` at an offset into a view, and their stride.
fn elements(
    asset: &Asset,
    accessor: usize,
    (view_number, offset): (usize, usize),
    count: u32,
    size: usize,
) -> Result<(&[u8], usize)> {
    let view = item(&asset.document.buffer_views, view_number, "buffer view")?;
    let buffer = item(&asset.buffers, view.buffer, "buffer")?;
    let bytes = buffer.get(view.byte_offset..).and_then(|rest| rest.get(..view.byte_length));
    let bytes = bytes.ok_or_else(|| {
        Error::truncated(format!("buffer view {view_number} runs past the end of its buffer"))
    })?;
    let stride = view.byte_stride.filter(|&stride| stride > 0).unwrap_or(size);
    if stride < size {
        return Err(fault(accessor, format!("has elements of {size} bytes, {stride} bytes apart")));
    }
    let needed = (count as usize)
        .checked_sub(1)
        .map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
    let rest = bytes.get(offset..).unwrap_or_default();
    rest.get(..needed).map(|bytes| (bytes, stride)).ok_or_else(|| {
        Error::truncated(format!(
            "accessor {accessor} declares {count} elements, which need {needed} bytes, but {} remain",
            rest.len()
        ))
    })
}

fn storage(component_type: u32, accessor: usize) -> Result<Storage> {
    Ok(match component_type {
        5120 => Storage::I8,
        5121 => Storage::U8,
        5122 => Storage::I16,
        5123 => Storage::U16,
        5124 => Storage::I32,
        5125 => Storage::U32,
        5126 => Storage::F32,
        other => return Err(fault(accessor, format!("has the unknown component type {other}"))),
    })
}

fn fault(accessor: usize, cause: String) -> Error {
    Error::malformed(format!("accessor {accessor} {cause}"))
}
