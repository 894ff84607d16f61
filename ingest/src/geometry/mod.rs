//! Curves and meshes on their way into a pack.
//!
//! A reader describes its file's primitives as they are. [`Geometry::finish`] cuts polygons into
//! triangles, turns every curve into a polyline with points of its own, and resamples or scatters.

mod blend;
mod curves;
mod scatter;
mod spline;
mod strands;
mod triangulate;
mod vector;

use std::ops::Range;

pub(crate) use self::blend::Blend;
use self::curves::CurveBuilder;
pub(crate) use self::curves::{CURVE, CURVE_NEXT, CURVE_PREVIOUS};
pub(crate) use self::scatter::{SurfaceAreas, no_faces};
pub(crate) use self::spline::Spline;
pub(crate) use self::strands::join_edges;
use self::vector::Vector;
use crate::bytes::Bytes;
use crate::error::quote;
use crate::import::{Batch, BatchColumn, Sink};
use crate::pack::Source;
use crate::schema::primitive_kind::{CLOSED_CURVE, OPEN_CURVE, TRIANGLE};
use crate::schema::{Class, Role, Schema, Structure};
use crate::survey::Bounds;
use crate::{Error, Result};

/// What a primitive's vertices describe.
pub(crate) enum Shape {
    /// A face, wound counter-clockwise. It may be concave.
    Polygon,
    /// A closed one does not repeat its first vertex.
    Polyline { closed: bool },
    /// A closed one ends where it starts.
    Spline { spline: Box<Spline>, closed: bool },
}

struct Primitive {
    shape: Shape,
    element: u32,
    corners: Range<usize>,
}

/// One frame, numbered as its file numbers it.
#[derive(Default)]
pub(crate) struct Geometry {
    /// Whole columns of any class but `Frame`: attributes, groups and skin, with `P` among them.
    pub columns: Vec<BatchColumn>,
    /// The point of each vertex.
    pub vertex_points: Vec<u32>,
    primitives: Vec<Primitive>,
    /// The vertices of all primitives.
    corners: Vec<u32>,
}

/// The pack's primitives, and where in the file they and their vertices come from.
#[derive(Default)]
struct Topology {
    kinds: Vec<u8>,
    sizes: Vec<u32>,
    vertex_points: Vec<u32>,
    primitives: Blend,
    vertices: Blend,
    /// The true direction at the points that end open splines, where a chord is a poor guess.
    end_tangents: Vec<(u32, Vector)>,
}

impl Topology {
    fn end_primitive(&mut self, kind: u8, size: usize, element: u32) {
        self.kinds.push(kind);
        self.sizes.push(size as u32);
        self.primitives.copy(element);
    }
}

impl Geometry {
    /// Adds a primitive. `element` is its row in the primitive columns; several may share one.
    pub(crate) fn add(
        &mut self,
        shape: Shape,
        element: u32,
        vertices: impl IntoIterator<Item = u32>,
    ) {
        let start = self.corners.len();
        self.corners.extend(vertices);
        self.primitives.push(Primitive { shape, element, corners: start..self.corners.len() });
    }

    /// As [`Self::add`], for formats that name points directly: each use becomes a new vertex.
    pub(crate) fn add_on_points(
        &mut self,
        shape: Shape,
        element: u32,
        points: impl IntoIterator<Item = u32>,
    ) {
        let first = self.vertex_points.len() as u32;
        self.vertex_points.extend(points);
        self.add(shape, element, first..self.vertex_points.len() as u32);
    }

    /// Checks every index, and pushes the result. Columns that the reader has already pushed into
    /// `sink` count as this geometry's own.
    pub(crate) fn finish(mut self, sink: &mut Sink) -> Result<()> {
        self.columns.extend(sink.take_columns()?);
        let positions = self.positions()?;
        self.check(positions.len())?;
        sink.draft.source.get_or_insert_with(|| self.describe(&positions));
        if sink.options().outlines {
            let polygons =
                self.primitives.iter_mut().filter(|each| matches!(each.shape, Shape::Polygon));
            polygons.for_each(|polygon| polygon.shape = Shape::Polyline { closed: true });
        }

        let (topology, curves) = self.build(&positions, sink)?;
        if let Some(count) = sink.options().scatter.filter(|_| !positions.is_empty()) {
            return push_all(
                scatter::scatter(self.columns, &topology, &positions, count, sink)?,
                sink,
            );
        }
        if topology.kinds.is_empty() {
            self.drop_primitive_columns(sink);
        }
        let (points, made) = curves.into_points();
        sink.track_made_points(&made, &mut self.columns, positions.len())?;
        let mut columns = Vec::new();
        for column in self.columns {
            columns.push(match column.schema.class {
                Class::Vertex => topology.vertices.apply(column),
                Class::Primitive => topology.primitives.apply(column),
                _ => column,
            });
        }
        let mut columns = points.apply_to_points(columns);
        curves::add_attributes(&mut columns, &topology, sink);
        if !topology.kinds.is_empty() {
            columns.extend([
                BatchColumn::new(
                    Structure::PrimitiveKind.schema(1),
                    Bytes::copy_of(&topology.kinds),
                ),
                BatchColumn::new(
                    Structure::PrimitiveVertices.schema(1),
                    Bytes::copy_of(&topology.sizes),
                ),
                BatchColumn::new(
                    Structure::VertexPoint.schema(1),
                    Bytes::copy_of(&topology.vertex_points),
                ),
            ]);
        }
        push_all(columns, sink)
    }

    fn build(&self, positions: &[Vector], sink: &mut Sink) -> Result<(Topology, CurveBuilder)> {
        let spacing = sink.options().resample.map(|metres| metres / sink.metres_per_unit());
        // Scattering names the file's own points, so then curves must not renumber them.
        let keeps_curves = sink.options().scatter.is_none();
        let mut curves = CurveBuilder::new(self, positions.len(), spacing, keeps_curves);
        let (mut topology, mut too_small, mut outline) = (Topology::default(), 0, Vec::new());
        for primitive in &self.primitives {
            let vertices = &self.corners[primitive.corners.clone()];
            outline.clear();
            outline
                .extend(vertices.iter().map(|&vertex| positions[self.point_of(vertex) as usize]));
            match &primitive.shape {
                Shape::Polygon if vertices.len() >= 3 => {
                    triangulate::triangulate(&outline, |triangle| {
                        for vertex in triangle.map(|corner| vertices[corner]) {
                            topology.vertex_points.push(curves.kept_point(self.point_of(vertex)));
                            topology.vertices.copy(vertex);
                        }
                        topology.end_primitive(TRIANGLE, 3, primitive.element);
                    })
                }
                Shape::Polyline { closed } | Shape::Spline { closed, .. }
                    if vertices.len() >= 2 =>
                {
                    if keeps_curves {
                        let size = curves.add(
                            self,
                            &primitive.shape,
                            vertices,
                            &outline,
                            &mut topology,
                        )?;
                        topology.end_primitive(
                            if *closed { CLOSED_CURVE } else { OPEN_CURVE },
                            size,
                            primitive.element,
                        );
                    }
                }
                _ => too_small += 1,
            }
        }
        if too_small > 0 {
            sink.warn(format!("faces with under three corners and curves with under two points are kept only as points: {too_small}"));
        }
        if !keeps_curves && self.primitives.iter().any(Primitive::is_curve) {
            sink.warn("scattering keeps only the new points, so the curves are not kept");
        }
        Ok((topology, curves))
    }

    /// Without curves or faces they have no elements. One row, as a particle system has, moves to the detail.
    fn drop_primitive_columns(&mut self, sink: &mut Sink) {
        let is_homeless = |column: &mut BatchColumn| {
            matches!(column.schema.class, Class::Vertex | Class::Primitive)
        };
        for mut column in self.columns.extract_if(.., is_homeless).collect::<Vec<_>>() {
            let Schema { class, role, ref name, .. } = column.schema;
            let is_free =
                !self.columns.iter().any(|other| other.schema.is(Class::Detail, role, name));
            if (class, role, column.count(), is_free)
                == (Class::Primitive, Role::Attribute, 1, true)
            {
                column.schema.class = Class::Detail;
                self.columns.push(column);
            } else if column.count() > 0 {
                sink.warn(format!(
                    "there are no curves or faces, so the {class} values of {} are not kept; promote them to points",
                    quote(name)
                ));
            }
        }
    }

    fn point_of(&self, vertex: u32) -> u32 {
        self.vertex_points[vertex as usize]
    }

    fn positions(&self) -> Result<Vec<Vector>> {
        positions_in(&self.columns).ok_or_else(|| {
            Error::new("the file has no positions", "Export points with the attribute P")
        })
    }

    fn describe(&self, positions: &[Vector]) -> Source {
        let mut bounds = None;
        positions.iter().for_each(|position| _ = Bounds::include(&mut bounds, position.0));
        Source {
            points: positions.len(),
            curves: self.primitives.iter().filter(|each| each.is_curve()).count(),
            bounds,
        }
    }

    fn check(&self, points: usize) -> Result<()> {
        let vertices = self.vertex_points.len();
        let beyond = |indices: &[u32], count: usize, user: &str, kind: &str| match indices
            .iter()
            .find(|&&index| index as usize >= count)
        {
            Some(index) => Err(Error::malformed(format!(
                "a {user} uses {kind} {index}, but there are {count}, counted from 0"
            ))),
            None => Ok(()),
        };
        beyond(&self.vertex_points, points, "vertex", "point")?;
        beyond(&self.corners, vertices, "primitive", "vertex")?;

        let elements =
            self.primitives.iter().map(|each| each.element as usize + 1).max().unwrap_or(0);
        for (at, column) in self.columns.iter().enumerate() {
            let (schema, count) = (&column.schema, column.count());
            let first_of_class =
                self.columns.iter().find(|other| other.schema.class == schema.class);
            let fits = match schema.class {
                Class::Point => count == points,
                Class::Vertex => count == vertices,
                Class::Primitive => count >= elements,
                Class::Detail => count == 1,
                _ => Some(count) == first_of_class.map(BatchColumn::count),
            };
            let name = format!("the {} attribute {}", schema.class, quote(&schema.name));
            if !(schema.is_consistent() && column.is_whole() && fits) {
                return Err(Error::malformed(format!(
                    "{name} does not have one value for each {}",
                    schema.class
                )));
            }
            if self.columns[..at]
                .iter()
                .any(|other| other.schema.is(schema.class, schema.role, &schema.name))
            {
                return Err(Error::malformed(format!("{name} is defined twice")));
            }
        }
        Ok(())
    }
}

impl Primitive {
    fn is_curve(&self) -> bool {
        !matches!(self.shape, Shape::Polygon)
    }
}

fn positions_in(columns: &[BatchColumn]) -> Option<Vec<Vector>> {
    let column = columns.iter().find(|column| {
        column.schema.is_position() && column.schema.width == 3 && column.is_whole()
    })?;
    Some(
        column
            .schema
            .storage
            .to_f64(&column.values)
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(Vector)
            .collect(),
    )
}

fn push_all(mut columns: Vec<BatchColumn>, sink: &mut Sink) -> Result<()> {
    for class in Class::ALL {
        let columns: Vec<_> =
            columns.extract_if(.., |column| column.schema.class == class).collect();
        if let Some(count) = columns.first().map(BatchColumn::count) {
            sink.push(&Batch { class, count, columns })?;
        }
    }
    Ok(())
}
