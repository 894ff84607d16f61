//! Gathers an OBJ file's statements into geometry.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::attributes::{Label, Labels, VertexValues, column, push_colours};
use super::free_form::{Basis, FreeForm};
use super::statements::{References, number};
use crate::bytes::Bytes;
use crate::error::quote;
use crate::geometry::{Geometry, Shape, join_edges};
use crate::import::{BatchColumn, Sink};
use crate::numbers::Storage;
use crate::schema::{Class, Schema};
use crate::{Error, Result};

/// The most unknown statements that the warning names.
const MOST_NAMED: usize = 12;
const NO_COLOUR: [f32; 4] = [f32::NAN; 4];

#[derive(Default)]
pub(super) struct Model {
    geometry: Geometry,
    positions: Vec<[f64; 3]>,
    /// These two end at the last point that has one.
    weights: Vec<f64>,
    colours: Vec<[f32; 4]>,
    points: References,
    uvs: VertexValues,
    normals: VertexValues,
    labels: Labels,
    /// The two vertices and the element of each two-index `l`.
    edges: Vec<([u32; 2], u32)>,
    curve_type: String,
    degree: Option<usize>,
    open_curve: Option<FreeForm>,
    curves: Vec<FreeForm>,
    unknown: BTreeSet<String>,
    warnings: BTreeSet<&'static str>,
}

impl Model {
    pub(super) fn read(&mut self, line: u64, statement: &str) -> Result<()> {
        let statement = statement.trim_ascii();
        let (keyword, rest) = statement.split_once([' ', '\t']).unwrap_or((statement, ""));
        let rest = rest.trim_ascii();
        let mut words = rest.split_ascii_whitespace();
        match keyword {
            "v" => self.read_point(rest)?,
            "vt" => self.uvs.values.push(triple(keyword, rest, 1)?),
            "vn" => self.normals.values.push(triple(keyword, rest, 3)?),
            "f" | "fo" => {
                let vertices = self.read_vertices(words, line)?;
                self.geometry.add(Shape::Polygon, self.labels.element(), vertices);
            }
            "l" => self.read_line(rest, line)?,
            // Every point is kept anyway.
            "p" => words.try_for_each(|word| {
                let point = word.split('/').next().unwrap_or(word);
                self.points.resolve(point, self.positions.len(), line).map(drop)
            })?,
            "o" => self.labels.set(Label::Object, rest),
            "g" => self.labels.set(Label::Group, rest),
            "usemtl" => self.labels.set(Label::Material, rest),
            "cstype" => rest.clone_into(&mut self.curve_type),
            "deg" => self.degree = words.next().and_then(|word| word.parse().ok()),
            "curv" => self.read_curve(rest, line)?,
            "parm" => {
                if let (Some(curve), Some("u")) = (&mut self.open_curve, words.next()) {
                    curve.parameters = words.map(number).collect::<Result<_>>()?;
                }
            }
            "end" => self.curves.extend(self.open_curve.take()),
            "surf" => self.warn(
                "free-form surfaces are kept only as their control points; convert them to a mesh",
            ),
            "mtllib" => self.warn("materials are kept by name only, without colours or textures"),
            // Smoothing groups only say how to compute normals.
            "s" | "\x1a" => {}
            _ if keyword.contains(|c: char| c.is_control() || c == char::REPLACEMENT_CHARACTER) => {
                return Err(Error::malformed("this line is not text"));
            }
            _ if self.unknown.len() < MOST_NAMED => _ = self.unknown.insert(quote(keyword)),
            _ => {}
        }
        Ok(())
    }

    fn warn(&mut self, warning: &'static str) {
        self.warnings.insert(warning);
    }

    fn read_point(&mut self, text: &str) -> Result<()> {
        let ([x, y, z, extra @ ..], count) = numbers::<7>(text)?;
        let before = self.positions.len();
        match count {
            3 => {}
            4 => {
                self.weights.resize(before, 1.0);
                self.weights.push(extra[0]);
            }
            6 | 7 => {
                let mut colour = extra.map(|value| value as f32);
                colour[count - 3..].fill(f32::NAN);
                self.colours.resize(before, NO_COLOUR);
                self.colours.push(colour);
            }
            0..3 => return Err(too_few("v", 3, count)),
            _ => self.warn("some `v` statements have extra numbers that are not a weight or a colour, and are not kept"),
        }
        self.positions.push([x, y, z]);
        Ok(())
    }

    /// Reads words such as `7`, `7/2`, `7//5` and `7/2/5`.
    fn read_vertices<'a>(
        &mut self,
        words: impl Iterator<Item = &'a str>,
        line: u64,
    ) -> Result<Range<u32>> {
        let first = self.geometry.vertex_points.len() as u32;
        for word in words {
            let mut parts = word.splitn(3, '/');
            let point = parts.next().unwrap_or(word);
            let point = self.points.resolve(point, self.positions.len(), line)?;
            self.geometry.vertex_points.push(point);
            for list in [&mut self.uvs, &mut self.normals] {
                // Some writers put 0 for "none".
                let part = parts.next().filter(|part| !matches!(*part, "" | "0"));
                let index = part.map(|part| list.references.resolve(part, list.values.len(), line));
                list.of_vertices.push(index.transpose()?);
            }
        }
        Ok(first..self.geometry.vertex_points.len() as u32)
    }

    fn read_line(&mut self, text: &str, line: u64) -> Result<()> {
        let Range { start, end } = self.read_vertices(text.split_ascii_whitespace(), line)?;
        let (points, element) =
            (&self.geometry.vertex_points[start as usize..], self.labels.element());
        if points.len() == 2 {
            self.edges.push(([start, start + 1], element));
        } else {
            let closed = points.len() > 3 && points.first() == points.last();
            self.geometry.add(Shape::Polyline { closed }, element, start..end - u32::from(closed));
        }
        Ok(())
    }

    fn read_curve(&mut self, text: &str, line: u64) -> Result<()> {
        self.check_curve_ended()?;
        let basis = match self.curve_type.split_ascii_whitespace().last() {
            Some("bspline") => Basis::BSpline,
            Some("bezier") => Basis::Bezier,
            Some(_) => {
                self.warn("curves that are neither `bspline` nor `bezier` are kept only as their control points");
                return Ok(());
            }
            None => return Err(Error::malformed("`curv` has no `cstype` before it")),
        };
        let degree =
            self.degree.ok_or_else(|| Error::malformed("`curv` has no valid `deg` before it"))?;
        let mut words = text.split_ascii_whitespace();
        let (Some(from), Some(to)) = (words.next(), words.next()) else {
            return Err(Error::malformed("`curv` has no parameter range"));
        };
        self.open_curve = Some(FreeForm {
            basis,
            is_rational: self.curve_type.starts_with("rat"),
            degree,
            drawn: [number(from)?, number(to)?],
            parameters: Vec::new(),
            vertices: self.read_vertices(words, line)?,
            element: self.labels.element(),
            line,
        });
        Ok(())
    }

    fn check_curve_ended(&self) -> Result<()> {
        match &self.open_curve {
            Some(curve) => Err(Error::truncated("this `curv` has no `end`").at_line(curve.line)),
            None => Ok(()),
        }
    }

    pub(super) fn finish(mut self, sink: &mut Sink) -> Result<()> {
        let count = self.positions.len();
        self.check_curve_ended()?;
        self.points.check("v", count)?;
        self.uvs.references.check("vt", self.uvs.values.len())?;
        self.normals.references.check("vn", self.normals.values.len())?;

        let positions = Bytes::copy_of(&self.positions);
        self.geometry.columns.push(BatchColumn::new(Schema::position(Storage::F64), positions));
        let has_weights = self.weights.iter().any(|&weight| weight != 1.0);
        if has_weights || !self.curves.is_empty() {
            self.weights.resize(count, 1.0);
        }
        if has_weights {
            let schema = Schema::attribute(Class::Point, "Pw", Storage::F64, 1);
            self.geometry.columns.push(BatchColumn::new(schema, Bytes::copy_of(&self.weights)));
        }
        if !self.colours.is_empty() {
            self.colours.resize(count, NO_COLOUR);
            push_colours(&self.colours, sink)?;
        }
        self.add_vertex_values();
        self.add_strands();
        self.add_curves()?;
        self.geometry.columns.extend(self.labels.into_columns());

        self.warnings.into_iter().for_each(|warning| sink.warn(warning));
        if !self.unknown.is_empty() {
            let names = Vec::from_iter(self.unknown).join(", ");
            sink.warn(format!("these statements are not kept: {names}"));
        }
        self.geometry.finish(sink)
    }

    fn add_vertex_values(&mut self) {
        let has_depth = self.uvs.values.iter().any(|uv| uv[2] != 0.0);
        let uv_width = if has_depth { 3 } else { 2 };
        for (list, name, width) in [(&self.uvs, "uv", uv_width), (&self.normals, "N", 3)] {
            let on_points = (name == "N" || !list.is_used())
                .then(|| list.on_points(&self.geometry.vertex_points, self.positions.len()))
                .flatten();
            if on_points.is_none() && !list.is_used() && !list.values.is_empty() {
                self.warnings.insert("`vt` or `vn` values that nothing uses are not kept");
            }
            for (class, values) in [(Class::Point, on_points), (Class::Vertex, list.on_vertices())]
            {
                self.geometry.columns.extend(values.map(|all| column(class, name, width, &all)));
            }
        }
    }

    fn add_strands(&mut self) {
        let point = |vertex: u32| self.geometry.vertex_points[vertex as usize];
        let edges: Vec<[u32; 2]> = self.edges.iter().map(|(ends, _)| ends.map(point)).collect();
        let vertices: HashMap<u32, u32> =
            self.edges.iter().flat_map(|(ends, _)| ends.map(|end| (point(end), end))).collect();
        for strand in join_edges(&edges) {
            self.geometry.add(
                Shape::Polyline { closed: strand.closed },
                self.edges[strand.edge].1,
                strand.points.iter().map(|point| vertices[point]),
            );
        }
    }

    fn add_curves(&mut self) -> Result<()> {
        for mut curve in std::mem::take(&mut self.curves) {
            if curve.repair_knots() {
                self.warn("some curves have a cubic's number of knots but another degree, as Blender writes them; their knots are spaced evenly");
            }
            let Range { start, end } = curve.vertices;
            let points = &self.geometry.vertex_points[start as usize..end as usize];
            let shape =
                curve.shape(points, &self.weights).map_err(|error| error.at_line(curve.line))?;
            self.geometry.add(shape, curve.element, start..end);
        }
        Ok(())
    }
}

/// The first `N` numbers, padded with zeros, and how many there are in all.
fn numbers<const N: usize>(text: &str) -> Result<([f64; N], usize)> {
    let (mut values, mut count) = ([0.0; N], 0);
    for word in text.split_ascii_whitespace() {
        if let Some(value) = values.get_mut(count) {
            *value = number(word)?;
        }
        count += 1;
    }
    Ok((values, count))
}

fn triple(keyword: &str, text: &str, least: usize) -> Result<[f32; 3]> {
    match numbers(text)? {
        (_, count) if count < least => Err(too_few(keyword, least, count)),
        (values, _) => Ok(values.map(|value| value as f32)),
    }
}

fn too_few(keyword: &str, least: usize, count: usize) -> Error {
    Error::truncated(format!("this `{keyword}` has {count} numbers, but needs {least}"))
}
