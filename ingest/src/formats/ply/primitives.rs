//! The PLY elements that name points: faces, triangle strips and edges.

use super::attributes::Attributes;
use super::body::Rows;
use super::header::Element;
use crate::bytes::Bytes;
use crate::error::{Place, quote};
use crate::formats::records::{Records, Slot};
use crate::geometry::{Geometry, Shape, join_edges};
use crate::import::{BatchColumn, Sink};
use crate::numbers::Storage;
use crate::schema::{Class, Encoding, Schema};
use crate::{Error, Result};

const LIST_NAMES: [&str; 2] = ["vertex_indices", "vertex_index"];
const END_NAMES: [[&str; 2]; 3] = [["vertex1", "vertex2"], ["vertex_1", "vertex_2"], ["v1", "v2"]];

/// How an element names its points. The numbers are those of its properties.
#[derive(Clone, Copy)]
enum Form {
    /// `texture` lists two coordinates for each corner.
    Faces {
        corners: usize,
        texture: Option<usize>,
    },
    /// -1 starts a new strip.
    Strips(usize),
    EdgeLists(usize),
    EdgeEnds([Slot; 2]),
}

/// One element of primitives.
pub(super) struct Layout<'a> {
    element: &'a Element,
    form: Form,
    attributes: Attributes<'a>,
}

impl<'a> Layout<'a> {
    /// `None` if the element is of another kind, or names no points.
    pub(super) fn begin(element: &'a Element, sink: &mut Sink) -> Result<Option<Self>> {
        let find = |name: &str, is_list: bool| {
            let mut properties = element.properties.iter();
            properties.position(|p| p.name == name && p.length.is_some() == is_list)
        };
        let list = LIST_NAMES.iter().find_map(|name| find(name, true));
        let ends = END_NAMES.iter().find_map(|[a, b]| Some([find(a, false)?, find(b, false)?]));
        let attributes = Attributes::new(Class::Primitive, element, &[]);
        let (form, used) = match (&*element.name.to_lowercase(), list, ends) {
            ("face", Some(corners), _) => {
                let texture = find("texcoord", true);
                (Form::Faces { corners, texture }, [corners, texture.unwrap_or(corners)])
            }
            ("tristrips", Some(list), _) => (Form::Strips(list), [list; 2]),
            ("edge", Some(list), _) => (Form::EdgeLists(list), [list; 2]),
            ("edge", _, Some(ends)) => (Form::EdgeEnds(ends.map(|at| attributes.slot(at))), ends),
            _ => return Ok(None),
        };
        for (at, property) in element.properties.iter().enumerate() {
            if property.length.is_some() && !used.contains(&at) {
                let (list, element) = (quote(&property.name), quote(&element.name));
                sink.warn(format!("the list {list} of the element {element} is not kept"));
            }
        }
        let attributes = attributes.without_lists_or(&used);
        attributes.declare(sink)?;
        Ok(Some(Self { element, form, attributes }))
    }
}

/// All elements' primitives. Their rows follow each other in one set of primitive columns.
#[derive(Default)]
pub(super) struct Primitives {
    geometry: Geometry,
    columns: Vec<BatchColumn>,
    point_count: u64,
    rows: u32,
    /// The rows that `columns` holds.
    stored_rows: u32,
    edges: Vec<[u32; 2]>,
    edge_rows: Vec<u32>,
    /// For each vertex, up to the last that has one.
    uvs: Vec<[f32; 2]>,
}

impl Primitives {
    pub(super) fn new(point_count: u64) -> Self {
        Self { point_count, ..Self::default() }
    }

    pub(super) fn push(&mut self, layout: &Layout, rows: &Rows, sink: &mut Sink) -> Result<()> {
        let listed =
            |at: usize| layout.element.properties[at].storage.to_f64(&rows.lists[at].values);
        let (indices, list) = match layout.form {
            Form::Faces { corners: at, .. } | Form::Strips(at) | Form::EdgeLists(at) => {
                (listed(at), Some(&rows.lists[at]))
            }
            Form::EdgeEnds(slots) => {
                let records =
                    Records { bytes: &rows.records, size: layout.attributes.record_size() };
                (Storage::F64.to_f64(&records.gather(&slots, Storage::F64)), None)
            }
        };
        let texture = match layout.form {
            Form::Faces { texture: Some(at), .. } => Some((&rows.lists[at], listed(at))),
            _ => None,
        };
        for row in 0..rows.count {
            let indices = &indices[list.map_or(2 * row..2 * row + 2, |list| list.range(row))];
            if let Some((list, values)) = &texture {
                let pairs = values[list.range(row)].as_chunks::<2>().0.iter().take(indices.len());
                self.uvs.resize(self.geometry.vertex_points.len(), [0.0; 2]);
                self.uvs.extend(pairs.map(|pair| pair.map(|value| value as f32)));
            }
            self.add_row(layout, indices, rows.places[row])?;
        }
        sink.push(&layout.attributes.batch(rows.count, &rows.records, &[]))
    }

    fn add_row(&mut self, layout: &Layout, indices: &[f64], place: Place) -> Result<()> {
        let is_break = |index: &f64| matches!(layout.form, Form::Strips(_)) && *index == -1.0;
        let is_point = |index: &f64| (0.0..self.point_count as f64).contains(index);
        if let Some(index) = indices.iter().find(|index| !is_point(index) && !is_break(index)) {
            let (name, count) = (quote(&layout.element.name), self.point_count);
            let cause =
                format!("this {name} uses vertex {index}, but there are {count}, counted from 0");
            return Err(Error::malformed(cause).at(place));
        }
        match layout.form {
            Form::Faces { .. } => {
                let points = indices.iter().map(|&index| index as u32);
                self.geometry.add_on_points(Shape::Polygon, self.rows, points);
            }
            Form::Strips(_) => {
                let strips = indices.split(is_break);
                for (step, corners) in strips.flat_map(|strip| strip.windows(3).enumerate()) {
                    let [a, b, c] = [step % 2, 1 - step % 2, 2].map(|at| corners[at] as u32);
                    if a != b && b != c && c != a {
                        self.geometry.add_on_points(Shape::Polygon, self.rows, [a, b, c]);
                    }
                }
            }
            Form::EdgeLists(_) | Form::EdgeEnds(_) => {
                self.edges.extend(indices.windows(2).map(|ends| [ends[0] as u32, ends[1] as u32]));
                self.edge_rows.resize(self.edges.len(), self.rows);
            }
        }
        self.rows += 1;
        Ok(())
    }

    /// Takes the element's attributes back from the sink, which has settled their colours.
    pub(super) fn end(&mut self, layout: &Layout, sink: &mut Sink) -> Result<()> {
        for mut column in sink.take_columns()? {
            if column.schema.class != Class::Primitive {
                self.geometry.columns.push(column);
                continue;
            }
            let clashes = |own: &Schema, other: &Schema| own.name == other.name && own != other;
            while self.columns.iter().any(|other| clashes(&column.schema, &other.schema)) {
                column.schema.name = format!("{}_{}", layout.element.name, column.schema.name);
            }
            let found = self.columns.iter().position(|other| other.schema == column.schema);
            let at = found.unwrap_or_else(|| {
                self.columns.push(BatchColumn::new(column.schema.clone(), Bytes::default()));
                self.columns.len() - 1
            });
            pad(&mut self.columns[at], self.stored_rows);
            self.columns[at].values.extend(&column.values[..]);
        }
        self.stored_rows = self.rows;
        Ok(())
    }

    /// Without primitives, the points stay in the sink as they were streamed.
    pub(super) fn finish(mut self, sink: &mut Sink) -> Result<()> {
        if self.rows == 0 {
            return Ok(());
        }
        for strand in join_edges(&self.edges) {
            let shape = Shape::Polyline { closed: strand.closed };
            self.geometry.add_on_points(shape, self.edge_rows[strand.edge], strand.points);
        }
        if !self.uvs.is_empty() {
            self.uvs.resize(self.geometry.vertex_points.len(), [0.0; 2]);
            let schema = Schema::attribute(Class::Vertex, "uv", Storage::F32, 2);
            self.geometry.columns.push(BatchColumn::new(schema, Bytes::copy_of(&self.uvs)));
        }
        self.columns.iter_mut().for_each(|column| pad(column, self.rows));
        self.geometry.columns.append(&mut self.columns);
        self.geometry.finish(sink)
    }
}

/// Rows of an element that lacks the attribute are white and opaque, or else zero.
fn pad(column: &mut BatchColumn, rows: u32) {
    let Schema { storage, width, encoding, ref name, .. } = column.schema;
    let value = match encoding {
        Encoding::Srgb | Encoding::Unorm => storage.full_scale(),
        _ => f64::from(name == "Cd" || name == "Alpha"),
    };
    for _ in column.count() * width..rows as usize * width {
        storage.write_float(value, &mut column.values);
    }
}
