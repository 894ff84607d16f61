//! The text at the start of a PLY file.

use std::io::{BufRead, Read};

use crate::error::quote;
use crate::formats::{Input, MAX_FIELDS};
use crate::numbers::Storage;
use crate::schema::Schema;
use crate::{Error, Result};

const MAX_HEADER_SIZE: u64 = 4 << 20;

/// The first name of each type is the one that we write.
pub(super) const TYPES: &[(Storage, &[&str])] = &[
    (Storage::U8, &["uchar", "uint8", "bool"]),
    (Storage::I8, &["char", "int8"]),
    (Storage::U16, &["ushort", "uint16"]),
    (Storage::I16, &["short", "int16"]),
    (Storage::U32, &["uint", "uint32"]),
    (Storage::I32, &["int", "int32"]),
    (Storage::U64, &["uint64"]),
    (Storage::I64, &["int64"]),
    (Storage::F32, &["float", "float32"]),
    (Storage::F64, &["double", "float64"]),
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Ascii,
    LittleEndian,
    BigEndian,
}

pub(super) struct Header {
    pub format: Format,
    pub elements: Vec<Element>,
    /// From `comment usva PROPERTY SCHEMA`: the attribute that starts at that property. Our own
    /// exports use it for what PLY cannot say, such as which lists are strings.
    pub hints: Vec<(String, Schema)>,
    /// What its lines end in: a line feed, or a carriage return alone.
    pub newline: u8,
    pub size: u64,
    pub lines: u64,
}

pub(super) struct Element {
    pub name: String,
    pub count: u64,
    pub properties: Vec<Property>,
    pub line: u64,
}

pub(super) struct Property {
    pub name: String,
    pub storage: Storage,
    /// For a list, the type of its length.
    pub length: Option<Storage>,
}

impl Header {
    pub(super) fn read(input: &Input) -> Result<Self> {
        let mut stream = input.stream(0).take(MAX_HEADER_SIZE);
        let first_end = input.head().windows(2).find(|pair| b"\r\n".contains(&pair[0]));
        let newline =
            first_end.filter(|pair| !b"\r\n".contains(&pair[1])).map_or(b'\n', |pair| pair[0]);
        let mut format = None;
        let (mut elements, mut hints) = (Vec::new(), Vec::new());
        let (mut size, mut lines) = (0, 0);
        loop {
            let mut bytes = Vec::new();
            size += stream.read_until(newline, &mut bytes).map_err(Error::reading)? as u64;
            lines += 1;
            if bytes.is_empty() {
                return Err(Error::truncated("the header has no `end_header`").at_line(lines));
            }
            let line = String::from_utf8_lossy(&bytes);
            let words: Vec<&str> = line.split_ascii_whitespace().collect();
            let parsed = match words[..] {
                ["end_header"] => break,
                ["format", name, ..] => parse_format(name).map(|parsed| format = Some(parsed)),
                ["element", ref rest @ ..] => parse_element(rest, lines).map(|e| elements.push(e)),
                ["property", ref rest @ ..] => add_property(rest, elements.last_mut()),
                ["comment", "usva", property, ..] => {
                    let schema =
                        line.find('{').and_then(|at| serde_json::from_str(&line[at..]).ok());
                    hints.extend(schema.map(|schema| (property.to_owned(), schema)));
                    Ok(())
                }
                // Comments, with or without their keyword.
                _ => Ok(()),
            };
            parsed.map_err(|error| error.at_line(lines))?;
        }
        let format =
            format.ok_or_else(|| Error::malformed("the header has no `format`").at_line(lines))?;
        Ok(Self { format, elements, hints, newline, size, lines })
    }
}

fn parse_format(name: &str) -> Result<Format> {
    match name {
        "ascii" => Ok(Format::Ascii),
        "binary_little_endian" => Ok(Format::LittleEndian),
        "binary_big_endian" => Ok(Format::BigEndian),
        _ => Err(Error::malformed(format!("{} is not a PLY format", quote(name)))),
    }
}

fn parse_element(words: &[&str], line: u64) -> Result<Element> {
    if let [name, count] = words
        && let Ok(count) = count.parse()
    {
        return Ok(Element { name: (*name).to_owned(), count, properties: Vec::new(), line });
    }
    let found = quote(&words.join(" "));
    Err(Error::malformed(format!("an element needs a name and a count, not {found}")))
}

fn add_property(words: &[&str], element: Option<&mut Element>) -> Result<()> {
    let element = element.ok_or_else(|| Error::malformed("a property comes before any element"))?;
    let (length, storage, name) = match words {
        ["list", length, storage, name @ ..] => (Some(parse_type(length)?), storage, name),
        [storage, name @ ..] => (None, storage, name),
        [] => return Err(Error::malformed("a property has no type")),
    };
    if name.is_empty() {
        return Err(Error::malformed("a property has no name"));
    }
    if element.properties.len() == MAX_FIELDS {
        let cause = format!("an element has more than {MAX_FIELDS} properties");
        return Err(Error::new(cause, "Export fewer attributes"));
    }
    let storage = parse_type(storage)?;
    element.properties.push(Property { name: name.join(" "), storage, length });
    Ok(())
}

fn parse_type(name: &str) -> Result<Storage> {
    let row = TYPES.iter().find(|(_, names)| names.contains(&name));
    row.map(|row| row.0)
        .ok_or_else(|| Error::malformed(format!("{} is not a PLY type", quote(name))))
}
