//! A cache's header: its counts, and how a row divides into attributes.

use super::Syntax;
use crate::error::quote;
use crate::formats::MAX_FIELDS;
use crate::formats::names::is_position_name;
use crate::formats::records::{Records, Slot};
use crate::import::{Batch, BatchColumn};
use crate::numbers::Storage;
use crate::schema::{Class, Schema};
use crate::{Error, Result};

#[derive(Default)]
pub(super) struct Header {
    pub samples: Option<u64>,
    pub frames: Option<u64>,
    pub points: Option<u64>,
    /// Of each number in a row.
    pub types: Vec<Storage>,
    pub record_size: usize,
    attributes: Vec<(Schema, Vec<Slot>)>,
}

impl Header {
    pub(super) fn read<S: Syntax>(syntax: &mut S) -> Result<Self> {
        let mut header = Self::default();
        let (mut count, mut names, mut sizes, mut letters) = (None, vec![], vec![], String::new());
        syntax.open(b'{')?;
        while syntax.has_more(b'}')? {
            match syntax.key()?.as_str() {
                "num_samples" => header.samples = Some(syntax.count(Storage::U32)?),
                "num_frames" => header.frames = Some(syntax.count(Storage::U32)?),
                "num_points" => header.points = Some(syntax.count(Storage::U32)?),
                "num_attrib" => count = Some(syntax.count(Storage::U16)? as usize),
                "attrib_name" => names = list(syntax, S::string)?,
                "attrib_size" => sizes = syntax.sizes(count.unwrap_or(names.len()))?,
                "attrib_data_type" => letters = list(syntax, S::type_letters)?.concat(),
                "data_type" => {
                    let layout = syntax.string()?;
                    if layout != "linear" {
                        let cause = format!("the data type is {}, not `linear`", quote(&layout));
                        return Err(Error::malformed(cause));
                    }
                }
                key => syntax.skip(key)?,
            }
        }
        let count = count.unwrap_or(names.len());
        if [names.len(), sizes.len()] != [count; 2] {
            return Err(Error::malformed(format!(
                "the header declares {count} attributes, but has {} names and {} sizes",
                names.len(),
                sizes.len()
            )));
        }
        header.types = types(&letters, &sizes)?;
        header.lay_out(&names, &sizes)?;
        Ok(header)
    }

    fn lay_out(&mut self, names: &[String], sizes: &[usize]) -> Result<()> {
        let candidates = || (0..names.len()).filter(|&at| sizes[at] == 3);
        let position = (candidates().find(|&at| names[at] == "P"))
            .or_else(|| candidates().find(|&at| is_position_name(&names[at])))
            .ok_or_else(|| {
                Error::new("the cache has no positions", "Export it with the attribute P")
            })?;
        let mut types = self.types.iter();
        for (at, (name, &size)) in names.iter().zip(sizes).enumerate() {
            let name = if at == position { "P" } else { name };
            if self.attributes.iter().any(|(schema, _)| schema.name == name) {
                return Err(Error::malformed(format!("{} is defined twice", quote(name))));
            }
            let mut slots = Vec::new();
            for &storage in types.by_ref().take(size) {
                slots.push(Slot { offset: self.record_size, storage });
                self.record_size += storage.size();
            }
            let storage = slots.iter().fold(slots[0].storage, |all, slot| all.common(slot.storage));
            self.attributes.push((Schema::attribute(Class::Point, name, storage, size), slots));
        }
        Ok(())
    }

    pub(super) fn batch(&self, bytes: &[u8]) -> Batch {
        let records = Records { bytes, size: self.record_size };
        let column = |(schema, slots): &(Schema, Vec<Slot>)| {
            BatchColumn::new(schema.clone(), records.gather(slots, schema.storage))
        };
        Batch {
            class: Class::Point,
            count: records.count(),
            columns: self.attributes.iter().map(column).collect(),
        }
    }
}

pub(super) fn list<S: Syntax, T>(
    syntax: &mut S,
    item: impl Fn(&mut S) -> Result<T>,
) -> Result<Vec<T>> {
    let mut items = Vec::new();
    syntax.open(b'[')?;
    while syntax.has_more(b']')? {
        if items.len() == MAX_FIELDS {
            return Err(too_wide());
        }
        items.push(item(syntax)?);
    }
    Ok(items)
}

fn too_wide() -> Error {
    Error::new(format!("a row has more than {MAX_FIELDS} numbers"), "Export fewer attributes")
}

/// One type for each number, from the letters of Python's `struct` module.
fn types(letters: &str, sizes: &[usize]) -> Result<Vec<Storage>> {
    let width = sizes.iter().fold(0_usize, |sum, &size| sum.saturating_add(size));
    if width > MAX_FIELDS {
        return Err(too_wide());
    }
    if sizes.contains(&0) {
        return Err(Error::malformed("an attribute has the size 0"));
    }
    let storage = |letter: char| {
        Ok(match letter {
            'b' => Storage::I8,
            'B' | '?' | 'c' => Storage::U8,
            'h' => Storage::I16,
            'H' => Storage::U16,
            'l' | 'i' => Storage::I32,
            'L' | 'I' => Storage::U32,
            'q' => Storage::I64,
            'Q' => Storage::U64,
            'f' => Storage::F32,
            'd' => Storage::F64,
            _ => {
                return Err(Error::malformed(format!(
                    "{} is not a number type",
                    quote(&letter.to_string())
                )));
            }
        })
    };
    let types = letters.chars().map(storage).collect::<Result<Vec<_>>>()?;
    match types.len() {
        count if count == width => Ok(types),
        0 => Ok(vec![Storage::F32; width]),
        count if count == sizes.len() => {
            Ok(types.iter().zip(sizes).flat_map(|(&each, &size)| vec![each; size]).collect())
        }
        count => Err(Error::malformed(format!(
            "the header has {count} types for rows of {width} numbers"
        ))),
    }
}
