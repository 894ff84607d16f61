//! Faces and curves, and a count of the primitives that are neither.

use std::collections::BTreeMap;
use std::iter::repeat_n;

use super::budget::Budget;
use super::fault::{Checked, malformed};
use super::node::Node;
use crate::error::quote;
use crate::geometry::{Geometry, Shape, Spline};
use crate::schema::{Class, Role};

/// About what a primitive costs in memory.
const PRIMITIVE_SIZE: usize = 48;

pub(super) struct Primitives<'a> {
    geometry: &'a mut Geometry,
    budget: &'a mut Budget,
    /// The rational weight of each point, or none if all are 1.
    weights: Vec<f64>,
    keeps_winding: bool,
    /// The number of the next primitive, and how many the file claims.
    next: usize,
    count: usize,
    /// No two primitives share a vertex, so this bounds the work that runs can ask for.
    unused_vertices: usize,
    tally: Tally,
}

#[derive(Default)]
pub(super) struct Tally {
    /// By type, the primitives of which only the points are kept.
    skipped: BTreeMap<String, usize>,
}

impl<'a> Primitives<'a> {
    pub(super) fn new(
        geometry: &'a mut Geometry,
        count: usize,
        keeps_winding: bool,
        budget: &'a mut Budget,
    ) -> Self {
        let mut columns = geometry.columns.iter();
        let weights = columns
            .find(|each| {
                let schema = &each.schema;
                schema.is(Class::Point, Role::Attribute, "Pw")
                    && schema.storage.is_float()
                    && (schema.width, schema.array) == (1, false)
            })
            .map_or_else(Vec::new, |column| column.schema.storage.to_f64(&column.values));
        let (unused_vertices, tally) = (geometry.vertex_points.len(), Tally::default());
        Self { geometry, budget, weights, keeps_winding, next: 0, count, unused_vertices, tally }
    }

    pub(super) fn read(mut self, list: Node) -> Checked<Tally> {
        // Vertices vouch for as many primitives. Any beyond that are empty, and cost the file nothing.
        (self.budget.spend(self.count.saturating_sub(self.unused_vertices), PRIMITIVE_SIZE))
            .map_err(|fault| fault.within("`primitivecount`"))?;
        for entry in list.items() {
            self.read_entry(entry.item(0), entry.item(1))
                .map_err(|fault| fault.within(&format!("primitive {}", self.next)))?;
        }
        if self.next != self.count {
            let (found, count) = (self.next, self.count);
            return malformed(format!("there are {found} primitives, but the file claims {count}"));
        }
        Ok(self.tally)
    }

    fn read_entry(&mut self, header: Node, body: Node) -> Checked<()> {
        let Some(kind) = header.get("type").text() else { return malformed("it has no type") };
        let run_length = body.get("nprimitives").or(body.get("n_p"));
        match kind {
            "Polygon_run" | "p_r" => self.read_polygon_run(body, run_length, true),
            "PolygonCurve_run" | "c_r" => self.read_polygon_run(body, run_length, false),
            "run" => self.read_run(header, body),
            _ if !run_length.is_null() => {
                let kind = match kind {
                    "t_r" => "Tetrahedron",
                    "h_r" => "Hexahedron",
                    _ => kind.trim_end_matches("_run"),
                };
                let count = self.claim(run_length.count("nprimitives")?)?;
                self.tally.skip(kind, count);
                self.next += count;
                Ok(())
            }
            _ => self.read_one(kind, FIELDS.map(|key| body.get(key))),
        }
    }

    fn claim(&self, count: usize) -> Checked<usize> {
        if count > self.count - self.next {
            return malformed(format!("the file claims only {} primitives", self.count));
        }
        Ok(count)
    }

    fn use_vertices(&mut self, count: usize) -> Checked<()> {
        if count > self.unused_vertices {
            let all = self.geometry.vertex_points.len();
            return malformed(format!("the primitives use more than the file's {all} vertices"));
        }
        self.unused_vertices -= count;
        Ok(())
    }

    fn read_polygon_run(&mut self, body: Node, length: Node, closed: bool) -> Checked<()> {
        let count = self.claim(length.count("nprimitives")?)?;
        let mut start = body.get("startvertex").or(body.get("s_v")).count("startvertex")?;
        // Pairs of a size and how often it repeats.
        let runs = match body.get("nvertices").or(body.get("n_v")) {
            Node::Null => body.get("nvertices_rle").or(body.get("r_v")).indices("nvertices_rle")?,
            sizes => sizes.indices("nvertices")?.into_iter().flat_map(|size| [size, 1]).collect(),
        };
        let runs = runs.as_chunks().0;
        let found: usize = runs.iter().map(|[_, repeats]| *repeats as usize).sum();
        if found != count {
            return malformed(format!("a run of {count} primitives has sizes for {found}"));
        }
        for size in runs.iter().flat_map(|&[size, repeats]| repeat_n(size, repeats as usize)) {
            let (end, all) = (start + size as usize, self.geometry.vertex_points.len());
            if end > all {
                return malformed(format!("it needs {end} vertices, but there are {all}"));
            }
            self.use_vertices(size as usize)?;
            self.add_polygon(start as u32..end as u32, closed);
            (start, self.next) = (end, self.next + 1);
        }
        Ok(())
    }

    fn read_run(&mut self, header: Node, rows: Node) -> Checked<()> {
        let Some(kind) = header.get("runtype").text() else { return malformed("it has no type") };
        let sources = FIELDS.map(|key| {
            let column =
                header.get("varyingfields").items().position(|name| name.text() == Some(key));
            (column, header.get("uniformfields").get(key))
        });
        rows.items().try_for_each(|row| {
            self.read_one(
                kind,
                sources.map(|(column, shared)| column.map_or(shared, |at| row.item(at))),
            )
        })
    }

    fn read_one(
        &mut self,
        kind: &str,
        [vertex, closed, basis, polyinfo]: [Node; 4],
    ) -> Checked<()> {
        self.claim(1)?;
        match kind {
            "Poly" | "NURBCurve" | "BezierCurve" | "PolySoup" => {
                self.use_vertices(vertex.len())?;
                let vertices = vertex.indices("vertex")?;
                match kind {
                    "PolySoup" => self.add_soup(&vertices, polyinfo)?,
                    "Poly" => self.add_polygon(vertices.into_iter(), closed.is_true()),
                    _ => {
                        self.add_spline(kind == "BezierCurve", vertices, closed.is_true(), basis)?
                    }
                }
            }
            // A particle system is nothing but its points.
            "Part" => {}
            _ => self.tally.skip(kind, 1),
        }
        self.next += 1;
        Ok(())
    }

    fn add(&mut self, shape: Shape, vertices: impl IntoIterator<Item = u32>) {
        self.geometry.add(shape, self.next as u32, vertices);
    }

    fn add_polygon(&mut self, vertices: impl DoubleEndedIterator<Item = u32>, closed: bool) {
        match (closed, self.keeps_winding) {
            (false, _) => self.add(Shape::Polyline { closed: false }, vertices),
            (true, true) => self.add(Shape::Polygon, vertices),
            // Houdini winds clockwise.
            (true, false) => self.add(Shape::Polygon, vertices.rev()),
        }
    }

    fn add_soup(&mut self, vertices: &[u32], info: Node) -> Checked<()> {
        self.budget.spend(info.item(2).len(), PRIMITIVE_SIZE / 3)?;
        let [sizes, repeats, corners] = [0, 1, 2].map(|at| info.item(at).indices("polyinfo"));
        let (sizes, repeats, corners) = (sizes?, repeats?, corners?);
        let runs =
            sizes.iter().zip(&repeats).map(|(&size, &times)| (size as usize, times as usize));
        let needed = runs.clone().fold(0, |sum: usize, run| sum.saturating_add(run.0 * run.1));
        if needed != corners.len() || corners.iter().any(|&at| at as usize >= vertices.len()) {
            return malformed("the polygons of the soup do not match its vertices");
        }
        let mut start = 0;
        for size in runs.filter(|run| run.0 > 0).flat_map(|(size, times)| repeat_n(size, times)) {
            self.add_polygon(
                corners[start..][..size].iter().map(|&at| vertices[at as usize]),
                true,
            );
            start += size;
        }
        Ok(())
    }

    fn add_spline(
        &mut self,
        is_bezier: bool,
        mut vertices: Vec<u32>,
        closed: bool,
        basis: Node,
    ) -> Checked<()> {
        let count = vertices.len();
        if count < 2 {
            self.add(Shape::Polyline { closed: false }, vertices);
            return Ok(());
        }
        let degree = basis.count_of("order")?.saturating_sub(1);
        let knots: Vec<f64> = if is_bezier {
            Vec::new()
        } else {
            basis.get("knots").numbers("knots")?.iter().collect()
        };
        if closed {
            // A closed curve goes on through its first vertices: one if it interpolates its ends,
            // and `degree` if it is periodic. The number of knots tells which.
            let wrapped = knots.len().saturating_sub(count + degree + 1).clamp(1, degree.max(1));
            (0..wrapped).for_each(|at| vertices.push(vertices[at]));
        }
        // An index out of range is reported when the geometry is finished.
        let weight = |&vertex: &u32| {
            let point = self.geometry.vertex_points.get(vertex as usize);
            point.and_then(|&point| self.weights.get(point as usize)).copied().unwrap_or(1.0)
        };
        let weights = vertices.iter().map(weight).collect();
        let spline = match is_bezier {
            true => Spline::bezier(degree, weights)?,
            false => Spline::nurbs(degree, knots, weights)?,
        };
        self.add(Shape::Spline { spline, closed }, vertices);
        Ok(())
    }
}

/// The fields that any primitive here needs, in the order that [`Primitives::read_one`] takes them.
const FIELDS: [&str; 4] = ["vertex", "closed", "basis", "polyinfo"];

impl Tally {
    fn skip(&mut self, kind: &str, count: usize) {
        *self.skipped.entry(quote(kind)).or_default() += count;
    }

    pub(super) fn warnings(&self) -> impl Iterator<Item = String> {
        self.skipped.iter().map(|(kind, count)| {
            let advice = match kind.trim_matches('`') {
                packed if packed.starts_with("Packed") || matches!(packed, "AlembicRef" | "Agent") => {
                    "what is packed inside is not read. In Houdini, add an Unpack node before the export"
                }
                "Volume" | "VDB" => {
                    "volumes are not read. In Houdini, fill them with points first, with a Scatter \
                     or a Points from Volume node"
                }
                "Tetrahedron" | "Hexahedron" => {
                    "for the surface, turn them into polygons in Houdini before the export"
                }
                _ => "for the shape, add a Convert node in Houdini to make polygons",
            };
            format!("only the points of {kind} primitives are kept ({count}): {advice}")
        })
    }
}
