//! Deciding what a file's colour numbers mean.
//!
//! Types do not tell: many LAS files keep 8-bit colour in 16-bit fields, and text has no types.

use bytemuck::cast_slice;

use super::builder::ColumnBuilder;
use super::store::Spill;
use super::{Draft, Result};
use crate::error::quote;
use crate::numbers::Storage;
use crate::schema::{Encoding, Schema};

/// The scale that a column's values show. Each later one rules out those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Depth {
    /// Floats that are all 0 or 1, which fit every scale.
    Any,
    Bits8,
    Bits16,
    Linear,
}

impl Depth {
    fn apply_to(self, schema: &Schema) -> Schema {
        let storage = match self {
            Self::Bits8 => Storage::U8,
            Self::Bits16 => Storage::U16,
            Self::Any | Self::Linear => Storage::F32,
        };
        let encoding = match storage {
            Storage::F32 => Encoding::Plain,
            // Opacity is linear in every format.
            _ if schema.width == 1 => Encoding::Unorm,
            _ => Encoding::Srgb,
        };
        Schema { storage, encoding, ..schema.clone() }
    }
}

/// A decision that other inputs may overturn. Settling keeps the file's numbers, so it can be undone.
#[derive(Clone)]
pub(super) struct Guess {
    /// As the file has it.
    schema: Schema,
    depth: Depth,
}

pub(super) fn settle(draft: &mut Draft, spill: Option<&Spill>) -> Result<()> {
    for schema in std::mem::take(&mut draft.unscaled_colours) {
        let Some(at) = draft.columns.iter().position(|column| column.schema == schema) else {
            continue;
        };
        let source = draft.columns.remove(at);
        let mut depth = Depth::Bits8;
        if schema.storage != Storage::U8 {
            depth = choose_depth(&source, &mut draft.warnings)?;
            draft.colour_guesses.push(Guess { schema: schema.clone(), depth });
        }
        let settled = depth.apply_to(&schema);
        let storage = settled.storage;
        let convert = |piece: &[u8]| schema.storage.convert(piece, storage);
        let mut column = ColumnBuilder::new(settled, spill);
        column.append_column(source, (storage != schema.storage).then_some(convert))?;
        column.flush()?;
        draft.columns.insert(at, column);
    }
    Ok(())
}

/// Makes the inputs' guesses agree. Frames come from one program and share one scale. Tiles may come
/// from several, so only those whose values show no scale follow the others.
pub(super) fn reconcile(drafts: &mut [Draft], spill: Option<&Spill>) -> Result<()> {
    let mut shown: Vec<(Schema, [Depth; 2])> = Vec::new();
    let is_same = |a: &Schema, b: &Schema| a.is(b.class, b.role, &b.name);
    let guesses = drafts.iter().filter(|d| d.points() > 0).flat_map(|d| &d.colour_guesses);
    for Guess { schema, depth } in guesses.filter(|guess| guess.depth != Depth::Any) {
        match shown.iter_mut().find(|each| is_same(&each.0, schema)) {
            Some((_, [least, most])) => {
                (*least, *most) = ((*depth).min(*least), (*depth).max(*most))
            }
            None => shown.push((schema.clone(), [*depth; 2])),
        }
    }
    for draft in drafts {
        let is_frame = !draft.frames.is_empty();
        for Guess { schema, depth } in std::mem::take(&mut draft.colour_guesses) {
            let Some(&(_, [least, most])) = shown.iter().find(|each| is_same(&each.0, &schema))
            else {
                continue;
            };
            let agreed = match (depth, most) {
                (_, Depth::Linear) if !schema.storage.is_float() => depth,
                (Depth::Any, Depth::Linear) => most,
                _ if is_frame => most,
                (Depth::Any, _) => least,
                _ => depth,
            };
            if (agreed, most) == (Depth::Bits8, Depth::Bits16) && draft.points() > 0 {
                draft.warnings.push(format!(
                    "{} stays within 255, so it is taken as 8-bit, though other inputs are 16-bit",
                    quote(&schema.name)
                ));
            }
            let (from, to) = (depth.apply_to(&schema), agreed.apply_to(&schema));
            let column = draft.columns.iter_mut().find(|column| column.schema == from);
            if let Some(column) = column.filter(|_| from != to) {
                column.rewrite(to.clone(), spill, |piece| {
                    // Shaping may have mixed the levels since.
                    let mut levels = from.storage.to_f64(piece);
                    levels.iter_mut().for_each(|level| *level = level.round());
                    Storage::F64.convert(cast_slice(&levels), to.storage)
                })?;
            }
        }
    }
    Ok(())
}

fn choose_depth(column: &ColumnBuilder, warnings: &mut Vec<String>) -> Result<Depth> {
    let Schema { storage, name, .. } = &column.schema;
    let (mut max, mut are_levels) = (0.0_f64, true);
    column.values.read(storage.size(), |piece| {
        for value in storage.to_f64(piece) {
            max = if value > max { value } else { max };
            are_levels &= f64::from(value as u16) == value;
        }
        Ok(())
    })?;
    if are_levels && (max > 1.0 || !storage.is_float()) {
        return Ok(if max <= 255.0 { Depth::Bits8 } else { Depth::Bits16 });
    }
    if max > 1.0 {
        warnings.push(format!(
            "`{name}` reaches {max} but is not all whole numbers up to 65535, so it is taken as \
             linear, with 1 as full strength"
        ));
    }
    Ok(if are_levels { Depth::Any } else { Depth::Linear })
}
