//! Deciding what a file's colour numbers mean.
//!
//! Types do not tell: many LAS files keep 8-bit colour in 16-bit fields, and text has no types.

use super::builder::ColumnBuilder;
use super::store::Spill;
use super::{Draft, Result};
use crate::numbers::Storage;
use crate::schema::{Encoding, Schema};

pub(super) fn settle(draft: &mut Draft, spill: Option<&Spill>) -> Result<()> {
    for schema in std::mem::take(&mut draft.unscaled_colours) {
        let Some(at) = draft.columns.iter().position(|column| column.schema == schema) else {
            continue;
        };
        let source = draft.columns.remove(at);
        let storage = match schema.storage {
            Storage::U8 => Storage::U8,
            _ => choose_storage(&source, &mut draft.warnings)?,
        };
        let encoding = match storage {
            Storage::F32 => Encoding::Plain,
            // Opacity is linear in every format.
            _ if schema.width == 1 => Encoding::Unorm,
            _ => Encoding::Srgb,
        };
        let convert = |piece: &[u8]| schema.storage.convert(piece, storage);
        let mut column = ColumnBuilder::new(Schema { storage, encoding, ..schema.clone() }, spill);
        column.append_column(source, (storage != schema.storage).then_some(convert))?;
        column.flush()?;
        draft.columns.insert(at, column);
    }
    Ok(())
}

fn choose_storage(column: &ColumnBuilder, warnings: &mut Vec<String>) -> Result<Storage> {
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
        return Ok(if max <= 255.0 { Storage::U8 } else { Storage::U16 });
    }
    if max > 1.0 {
        warnings.push(format!(
            "`{name}` reaches {max} but is not all whole numbers up to 65535, so it is taken as \
             linear, with 1 as full strength"
        ));
    }
    Ok(Storage::F32)
}
