//! Writing points as CSV.

use std::io::{self, Write};

use bytemuck::pod_read_unaligned;

use super::plan::ARRAY_MARK;
use crate::export::{Export, ExportColumn};
use crate::numbers::Storage;
use crate::schema::Encoding;
use crate::sheet::cells::looks_like_formula;

pub(crate) fn write(out: &mut impl Write, export: &Export) -> io::Result<()> {
    let titles: Vec<String> = export.columns.iter().flat_map(titles).collect();
    writeln!(out, "{}", titles.join(","))?;
    for point in export.order() {
        for (number, column) in export.columns.iter().enumerate() {
            out.write_all(if number == 0 { b"" } else { b"," })?;
            if column.schema.encoding == Encoding::String {
                // Always quoted, so that `007` stays text.
                out.write_all(quoted(&column.text(point)).as_bytes())?;
            } else if column.schema.array {
                out.write_all(b"\"[")?;
                write_numbers(out, column.schema.storage, column.values(point), ", ")?;
                out.write_all(b"]\"")?;
            } else {
                write_numbers(out, column.schema.storage, column.values(point), ",")?;
            }
        }
        out.write_all(b"\n")?;
    }
    Ok(())
}

fn titles(column: &ExportColumn) -> impl Iterator<Item = String> {
    let mark = if column.schema.array { ARRAY_MARK } else { "" };
    column.titles().into_iter().map(move |title| {
        let title = title.replace(char::is_control, " ") + mark;
        let is_plain = title.chars().all(|c| c.is_alphanumeric() || "._[]".contains(c));
        if is_plain { title } else { quoted(&title) }
    })
}

fn quoted(text: &str) -> String {
    let guard = if looks_like_formula(text) { "'" } else { "" };
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}

fn write_numbers(
    out: &mut impl Write,
    storage: Storage,
    bytes: &[u8],
    between: &str,
) -> io::Result<()> {
    for (index, number) in bytes.chunks_exact(storage.size()).enumerate() {
        out.write_all(if index == 0 { b"" } else { between.as_bytes() })?;
        // `Debug` gives the shortest exact digits, and keeps the `.0` that marks a float.
        match storage {
            Storage::F32 => write!(out, "{:?}", pod_read_unaligned::<f32>(number))?,
            Storage::F64 => write!(out, "{:?}", pod_read_unaligned::<f64>(number))?,
            _ => write!(out, "{}", storage.read_integer(number))?,
        }
    }
    Ok(())
}
