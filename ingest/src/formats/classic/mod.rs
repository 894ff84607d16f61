//! Houdini's classic geometry, version 5, which Partio and the simulators built on it still write.
//! Text and binary files have the same parts in the same order.

mod binary;
mod text;

use super::Input;
use crate::bytes::Bytes;
use crate::error::{Place, quote};
use crate::geometry::{Geometry, Shape};
use crate::import::{BatchColumn, Sink};
use crate::numbers::Storage;
use crate::schema::{Class, Encoding, MAX_WIDTH, Meaning, Role, Schema};
use crate::{Error, Result};

pub(super) fn recognises(head: &[u8]) -> bool {
    head.starts_with(binary::MAGIC) || head.starts_with(text::MAGIC)
}

pub(super) fn read(input: &Input, sink: &mut Sink) -> Result<()> {
    let bytes = input.read_at(0, input.len(), "its contents")?;
    match bytes.starts_with(binary::MAGIC) {
        true => read_from(binary::Binary::new(&bytes), sink),
        false => read_from(text::Text::new(&bytes), sink),
    }
}

#[derive(Default)]
struct Counts {
    points: u32,
    primitives: u32,
    point_groups: u32,
    primitive_groups: u32,
    /// Of points, vertices, primitives and the detail.
    attributes: [u32; 4],
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Float,
    Integer,
    Vector,
    /// A number that stands for one of the attribute's strings.
    Index,
}

#[derive(Clone)]
enum Primitive {
    Polygon,
    Particles,
    Unknown(String),
}

struct Attribute {
    column: BatchColumn,
    /// The column's number for each string in the file's list, which may repeat one.
    string_numbers: Vec<i32>,
}

fn keep(attributes: Vec<Attribute>, geometry: &mut Geometry) {
    geometry.columns.extend(attributes.into_iter().map(|attribute| attribute.column));
}

/// The pieces of a file, in one of its two spellings. Each fails at the end of the file.
trait Syntax {
    fn counts(&mut self) -> Result<Counts>;
    /// The word before a list of definitions, in text.
    fn heading(&mut self, word: &str) -> Result<()>;
    fn string(&mut self) -> Result<String>;
    fn width_and_kind(&mut self) -> Result<(usize, Kind)>;
    fn float(&mut self) -> Result<f32>;
    fn integer(&mut self) -> Result<i32>;
    /// The type of the next primitives, and how many of them follow.
    fn primitive_run(&mut self) -> Result<(Primitive, u32)>;
    fn is_closed(&mut self) -> Result<bool>;
    fn point_number(&mut self, points: u32) -> Result<u32>;
    /// A byte for each element, or `None` if this spelling's groups cannot be read.
    fn group(&mut self, elements: u32) -> Result<Option<(String, Vec<u8>)>>;
    fn end(&mut self) -> Result<()>;
    fn place(&self) -> Place;

    fn count(&mut self) -> Result<u32> {
        let count = self.integer()?;
        count.try_into().map_err(|_| Error::malformed(format!("a count is {count}")))
    }
}

fn read_from(mut file: impl Syntax, sink: &mut Sink) -> Result<()> {
    let mut geometry = Geometry::default();
    read_parts(&mut file, &mut geometry, sink).map_err(|error| error.at(file.place()))?;
    geometry.finish(sink)
}

fn read_parts(file: &mut impl Syntax, geometry: &mut Geometry, sink: &mut Sink) -> Result<()> {
    let counts = file.counts()?;
    let mut points = read_definitions(file, Class::Point, "PointAttrib", counts.attributes[0])?;
    let mut positions = Bytes::default();
    for _ in 0..counts.points {
        let [x, y, z, _weight] = [file.float()?, file.float()?, file.float()?, file.float()?];
        positions.extend(&[x, y, z]);
        read_values(file, &mut points)?;
    }
    geometry.columns.push(BatchColumn::new(Schema::position(Storage::F32), positions));
    keep(points, geometry);

    if let Some(name) = read_primitives(file, &counts, geometry, sink.options().outlines)? {
        // Nothing says how long such a primitive is.
        sink.warn(format!(
            "classic primitives of type {name} cannot be read, so they and what follows them are not kept; \
             the points are whole. Save the file from Houdini as .bgeo.sc to keep everything"
        ));
        return Ok(());
    }
    let mut detail = read_definitions(file, Class::Detail, "DetailAttrib", counts.attributes[3])?;
    read_values(file, &mut detail)?;
    keep(detail, geometry);

    for (class, groups, elements) in [
        (Class::Point, counts.point_groups, counts.points),
        (Class::Primitive, counts.primitive_groups, counts.primitives),
    ] {
        for _ in 0..groups {
            let Some((name, members)) = file.group(elements)? else {
                sink.warn("the groups of a classic binary file are not kept. Save it from Houdini as .bgeo.sc");
                return Ok(());
            };
            let schema = Schema {
                role: Role::Group,
                meaning: Meaning::None,
                ..Schema::attribute(class, &name, Storage::U8, 1)
            };
            geometry.columns.push(BatchColumn::new(schema, Bytes::copy_of(&members)));
        }
    }
    file.end()
}

/// Returns the name of an unknown type, if it had to stop at one.
fn read_primitives(
    file: &mut impl Syntax,
    counts: &Counts,
    geometry: &mut Geometry,
    outlines: bool,
) -> Result<Option<String>> {
    let mut vertices = read_definitions(file, Class::Vertex, "VertexAttrib", counts.attributes[1])?;
    let mut primitives =
        read_definitions(file, Class::Primitive, "PrimitiveAttrib", counts.attributes[2])?;
    let (mut done, mut unknown) = (0, None);
    while done < counts.primitives && unknown.is_none() {
        let (primitive, run) = file.primitive_run()?;
        if let Primitive::Unknown(name) = primitive {
            unknown = Some(name);
            continue;
        }
        if run == 0 || run > counts.primitives - done {
            return Err(Error::malformed(format!(
                "a run of {run} primitives does not fit the header's count"
            )));
        }
        for element in done..done + run {
            let size = file.count()?;
            let closed =
                matches!(primitive, Primitive::Polygon).then(|| file.is_closed()).transpose()?;
            let first = geometry.vertex_points.len() as u32;
            for _ in 0..size {
                geometry.vertex_points.push(file.point_number(counts.points)?);
                read_values(file, &mut vertices)?;
            }
            read_values(file, &mut primitives)?;
            match closed {
                Some(true) if outlines => {
                    geometry.add(Shape::Polygon, element, first..first + size)
                }
                // Houdini winds faces clockwise.
                Some(true) => geometry.add(Shape::Polygon, element, (first..first + size).rev()),
                Some(false) => {
                    geometry.add(Shape::Polyline { closed: false }, element, first..first + size)
                }
                // A particle system only lists points, which are kept anyway.
                None => {}
            }
        }
        done += run;
    }
    keep(vertices, geometry);
    keep(primitives, geometry);
    Ok(unknown)
}

fn read_definitions(
    file: &mut impl Syntax,
    class: Class,
    heading: &str,
    count: u32,
) -> Result<Vec<Attribute>> {
    if count > 0 {
        file.heading(heading)?;
    }
    if count as usize > super::MAX_FIELDS {
        return Err(Error::malformed(format!("the header claims {count} {class} attributes")));
    }
    (0..count).map(|_| read_definition(file, class)).collect()
}

fn read_definition(file: &mut impl Syntax, class: Class) -> Result<Attribute> {
    let name = file.string()?;
    let (width, kind) = file.width_and_kind()?;
    if !(1..=MAX_WIDTH).contains(&width) {
        return Err(Error::malformed(format!(
            "the attribute {} has {width} components",
            quote(&name)
        )));
    }
    let storage =
        if matches!(kind, Kind::Float | Kind::Vector) { Storage::F32 } else { Storage::I32 };
    let mut column =
        BatchColumn::new(Schema::attribute(class, &name, storage, width), Bytes::default());
    if kind == Kind::Index {
        (column.schema.encoding, column.schema.meaning) = (Encoding::String, Meaning::None);
        let numbers = (0..file.count()?).map(|_| Ok(column.strings.index_of(&file.string()?)));
        let string_numbers = numbers.collect::<Result<_>>()?;
        return Ok(Attribute { column, string_numbers });
    }
    if (kind, width, column.schema.meaning) == (Kind::Vector, 3, Meaning::None) {
        column.schema.meaning = Meaning::Vector;
    }
    // The defaults, which every element replaces.
    (0..width).try_for_each(|_| file.float().map(drop))?;
    Ok(Attribute { column, string_numbers: Vec::new() })
}

fn read_values(file: &mut impl Syntax, attributes: &mut [Attribute]) -> Result<()> {
    for Attribute { column, string_numbers } in attributes {
        for _ in 0..column.schema.width {
            match (column.schema.storage, column.schema.encoding) {
                (Storage::F32, _) => column.values.extend(&[file.float()?]),
                (_, Encoding::String) => column
                    .values
                    .extend(&[*string_numbers.get(file.integer()? as usize).unwrap_or(&-1)]),
                _ => column.values.extend(&[file.integer()?]),
            }
        }
    }
    Ok(())
}

fn cut_short() -> Error {
    Error::truncated("the file ends before everything that its header counts")
}

fn check_version(version: &str) -> Result<()> {
    let remedy = "Save it from Houdini as .bgeo.sc";
    (version == "5").then_some(()).ok_or_else(|| {
        Error::new(format!("this is classic geometry of version {}, not 5", quote(version)), remedy)
    })
}
