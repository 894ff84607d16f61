//! Writing points as binary little-endian PLY.

use std::collections::HashSet;
use std::io::{self, Write};

use super::{COLOUR, type_name};
use crate::export::{Export, ExportColumn};
use crate::numbers::Storage;
use crate::schema::{Encoding, Schema};

pub(crate) fn write(out: &mut impl Write, export: &Export) -> io::Result<()> {
    let storages: Vec<Storage> = export.columns.iter().map(file_storage).collect();
    write_header(out, export, &storages)?;
    let deep_colour = export.columns.iter().find(|column| is_deep_colour(column));
    for point in export.order() {
        for (column, &storage) in export.columns.iter().zip(&storages) {
            if column.schema.encoding == Encoding::String {
                let text = column.text(point);
                out.write_all(&(text.len() as u32).to_le_bytes())?;
                out.write_all(text.as_bytes())?;
                continue;
            }
            let (values, own) = (column.values(point), column.schema.storage);
            if column.schema.array {
                out.write_all(&((values.len() / own.size()) as u32).to_le_bytes())?;
            }
            match storage == own {
                true => out.write_all(values)?,
                false => out.write_all(&own.convert(values, storage))?,
            }
        }
        if let Some(&[_, red, _, green, _, blue]) = deep_colour.map(|it| it.values(point)) {
            out.write_all(&[red, green, blue])?;
        }
    }
    Ok(())
}

/// Other programs misread 16-bit colour, so it goes under other names, and an 8-bit copy ends the row.
fn is_deep_colour(column: &ExportColumn) -> bool {
    let Schema { name, storage, width, array, .. } = &column.schema;
    (name.as_str(), *storage, *width, *array) == ("Cd", Storage::U16, 3, false)
}

/// Few programs read 64-bit integers from PLY, so they become doubles wherever that is exact.
fn file_storage(column: &ExportColumn) -> Storage {
    let is_exact = |storage: Storage| {
        let mut numbers = column.all_values().chunks_exact(8);
        numbers.all(|number| storage.read_integer(number).abs() <= 1 << f64::MANTISSA_DIGITS)
    };
    match column.schema.storage {
        _ if column.schema.encoding == Encoding::String => Storage::U8,
        storage @ (Storage::U64 | Storage::I64) if is_exact(storage) => Storage::F64,
        storage => storage,
    }
}

fn write_header(out: &mut impl Write, export: &Export, storages: &[Storage]) -> io::Result<()> {
    let (mut hints, mut properties) = (String::new(), String::new());
    let copied = if export.columns.iter().any(is_deep_colour) { &COLOUR[..] } else { &[] };
    let mut taken: HashSet<_> = copied.iter().map(|name| name.to_string()).collect();
    for (column, &storage) in export.columns.iter().zip(storages) {
        let schema = &column.schema;
        let is_list = schema.array || schema.encoding == Encoding::String;
        let kind = format!("{}{}", if is_list { "list uint " } else { "" }, type_name(storage));
        for (component, title) in titles(column).iter().enumerate() {
            let mut name = title.replace(|c: char| !c.is_ascii_graphic() || c == '{', "_");
            while name.is_empty() || !taken.insert(name.clone()) {
                name.push('_');
            }
            if component == 0 {
                hints += &format!("comment usva {name} {}\n", ascii_json(schema)?);
            }
            properties += &format!("property {kind} {name}\n");
        }
    }
    properties.extend(copied.iter().map(|name| format!("property uchar {name}\n")));
    let count = export.count;
    write!(out, "ply\nformat binary_little_endian 1.0\n{hints}")?;
    write!(out, "element vertex {count}\n{properties}end_header\n")
}

/// Other programs look for colour under these names, whatever its type.
fn titles(column: &ExportColumn) -> Vec<String> {
    match (column.schema.name.as_str(), column.schema.width, column.schema.array) {
        _ if is_deep_colour(column) => COLOUR.map(|name| format!("{name}16")).into(),
        ("Cd", 3, false) => COLOUR.map(String::from).into(),
        ("Alpha", 1, false) => vec!["alpha".to_owned()],
        _ => column.titles(),
    }
}

/// A PLY header is ASCII.
fn ascii_json(schema: &Schema) -> io::Result<String> {
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    Ok(serde_json::to_string(schema)?.encode_utf16().map(escape).collect())
}
