//! PLY faces, cut into fans of triangles.

use super::attributes::Attributes;
use super::body::Rows;
use super::header::Element;
use crate::bytes::Bytes;
use crate::error::quote;
use crate::import::{Batch, BatchColumn, Sink};
use crate::numbers::Storage;
use crate::schema::primitive_kind::TRIANGLE;
use crate::schema::{Class, Schema, Structure};
use crate::{Error, Result};

pub(super) struct Faces<'a> {
    element: &'a Element,
    attributes: Attributes<'a>,
    /// The property that lists each face's points.
    corners: usize,
    /// The property that lists two texture coordinates for each corner.
    texture: Option<usize>,
    point_count: u64,
    is_declared: bool,
    too_small: usize,
}

impl<'a> Faces<'a> {
    /// `None` if the element does not list points.
    pub(super) fn new(element: &'a Element, point_count: u64, sink: &mut Sink) -> Option<Self> {
        let lists = || element.properties.iter().enumerate().filter(|(_, p)| p.length.is_some());
        let find =
            |names: &[&str]| lists().find(|(_, p)| names.contains(&&*p.name)).map(|(i, _)| i);
        let (corners, texture) = (find(&["vertex_indices", "vertex_index"])?, find(&["texcoord"]));
        for (_, list) in lists().filter(|&(i, _)| i != corners && Some(i) != texture) {
            sink.warn(format!("the faces' list {} is not kept", quote(&list.name)));
        }
        let attributes = Attributes::new(Class::Primitive, element, &[]).without_lists();
        Some(Self {
            element,
            attributes,
            corners,
            texture,
            point_count,
            is_declared: false,
            too_small: 0,
        })
    }

    pub(super) fn push(&mut self, rows: &Rows, sink: &mut Sink) -> Result<()> {
        if !std::mem::replace(&mut self.is_declared, true) {
            self.attributes.declare(sink)?;
        }
        let numbers =
            |at: usize| self.element.properties[at].storage.to_f64(&rows.lists[at].values);
        let indices = numbers(self.corners);
        let texture = self.texture.map(|at| (&rows.lists[at], numbers(at)));
        let size = self.attributes.record_size();
        let (mut points, mut uvs, mut records) = (Vec::<u32>::new(), Vec::<f32>::new(), Vec::new());
        for row in 0..rows.count {
            let face = &indices[rows.lists[self.corners].range(row)];
            if let Some(index) = face.iter().find(|i| !(0.0..self.point_count as f64).contains(*i))
            {
                let count = self.point_count;
                let cause =
                    format!("a face uses vertex {index}, but there are {count}, counted from 0");
                return Err(Error::malformed(cause).at(rows.places[row]));
            }
            self.too_small += usize::from(face.len() < 3);
            for last in 2..face.len() {
                let triangle = [0, last - 1, last];
                points.extend(triangle.map(|corner| face[corner] as u32));
                records.extend(&rows.records[row * size..][..size]);
                if let Some((list, values)) = &texture {
                    let pairs = values[list.range(row)].as_chunks::<2>().0;
                    let uv = |&corner: &usize| pairs.get(corner).copied().unwrap_or_default();
                    uvs.extend(triangle.iter().flat_map(uv).map(|value| value as f32));
                }
            }
        }

        let count = points.len() / 3;
        let structure =
            |structure: Structure, values| BatchColumn::new(structure.schema(1), values);
        let mut primitives = self.attributes.batch(count, &records, &[]);
        primitives.columns.extend([
            structure(Structure::PrimitiveKind, Bytes::copy_of(&vec![TRIANGLE; count])),
            structure(Structure::PrimitiveVertices, Bytes::copy_of(&vec![3_u32; count])),
        ]);
        let mut columns = vec![structure(Structure::VertexPoint, Bytes::copy_of(&points))];
        if texture.is_some() {
            let schema = Schema::attribute(Class::Vertex, "uv", Storage::F32, 2);
            columns.push(BatchColumn::new(schema, Bytes::copy_of(&uvs)));
        }
        sink.push(&primitives)?;
        sink.push(&Batch { class: Class::Vertex, count: points.len(), columns })
    }

    pub(super) fn finish(self, sink: &mut Sink) {
        if self.too_small > 0 {
            sink.warn(format!("faces with under three corners are not kept: {}", self.too_small));
        }
    }
}
