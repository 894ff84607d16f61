//! Gives each curve points of its own, and tells each point where on its curve it lies.

use std::collections::HashSet;

use super::blend::Blend;
use super::vector::Vector;
use super::{Geometry, Shape, Topology, positions_in};
use crate::bytes::Bytes;
use crate::error::quote;
use crate::import::{BatchColumn, MadePoint, Sink};
use crate::numbers::Storage;
use crate::schema::primitive_kind::{CLOSED_CURVE, TRIANGLE};
use crate::schema::{Class, Encoding, Role, Schema};
use crate::{Error, Result};

/// The point's curve, and its neighbours' numbers in the frame. Each is -1 where there is none.
pub(crate) const CURVE: &str = "curve";
pub(crate) const CURVE_PREVIOUS: &str = "curve_prev";
pub(crate) const CURVE_NEXT: &str = "curve_next";

/// Points for each span of a spline, and finer ones to measure it by when it is resampled.
const POINTS_PER_SPAN: usize = 8;
const MEASURES_PER_SPAN: usize = 64;
const MOST_RESAMPLED_POINTS: f64 = 20e6;

/// The pack's points: first the file's own that are kept, then those made for curves.
pub(super) struct CurveBuilder {
    points: Blend,
    /// The new number of each of the file's points.
    numbers: Vec<u32>,
    /// Whether a curve has taken each of the file's points. Later curves get copies.
    taken: Vec<bool>,
    spacing: Option<f64>,
    made: Vec<MadePoint>,
    curves: u32,
}

impl CurveBuilder {
    pub(super) fn new(
        geometry: &Geometry,
        count: usize,
        spacing: Option<f64>,
        keeps_curves: bool,
    ) -> Self {
        // A point goes if new points replace it, unless something else still uses it.
        let mut kept = vec![true; count];
        for pass in [false, true] {
            for primitive in &geometry.primitives {
                let is_replaced = keeps_curves
                    && primitive.corners.len() >= 2
                    && is_rebuilt(&primitive.shape, spacing);
                if is_replaced != pass {
                    let vertices = &geometry.corners[primitive.corners.clone()];
                    vertices
                        .iter()
                        .for_each(|&vertex| kept[geometry.point_of(vertex) as usize] = pass);
                }
            }
        }
        let (mut points, mut numbers) = (Blend::default(), vec![0; count]);
        for point in (0..count).filter(|&point| kept[point]) {
            numbers[point] = points.len() as u32;
            points.copy(point as u32);
        }
        Self { points, numbers, taken: vec![false; count], spacing, made: Vec::new(), curves: 0 }
    }

    pub(super) fn kept_point(&self, point: u32) -> u32 {
        self.numbers[point as usize]
    }

    pub(super) fn into_points(self) -> (Blend, Vec<MadePoint>) {
        (self.points, self.made)
    }

    /// Adds a curve's vertices to `topology`, and returns how many there are.
    pub(super) fn add(
        &mut self,
        geometry: &Geometry,
        shape: &Shape,
        vertices: &[u32],
        outline: &[Vector],
        topology: &mut Topology,
    ) -> Result<usize> {
        let (curve, start) = (self.curves, [0, 1].map(|at| geometry.point_of(vertices[at])));
        self.curves += 1;
        if !is_rebuilt(shape, self.spacing) {
            for (index, &vertex) in (0..).zip(vertices) {
                let point = geometry.point_of(vertex);
                let is_shared = std::mem::replace(&mut self.taken[point as usize], true);
                topology.vertex_points.push(if is_shared {
                    self.points.len() as u32
                } else {
                    self.kept_point(point)
                });
                topology.vertices.copy(vertex);
                if is_shared {
                    self.points.copy(point);
                    self.made.push(MadePoint { curve, start, index });
                }
            }
            return Ok(vertices.len());
        }
        let (mut path, closed) = trace(shape, vertices.len(), self.spacing.is_some())?;
        if let Some(spacing) = self.spacing {
            path = resample(
                &path,
                outline,
                spacing,
                closed,
                MOST_RESAMPLED_POINTS - self.points.len() as f64,
            )?;
        }
        let size = path.len() - usize::from(closed);
        if let Shape::Spline { spline, closed: false } = shape {
            let ends = [0, size - 1].map(|sample| (self.points.len() + sample) as u32);
            topology.end_tangents.extend(ends.into_iter().zip(spline.end_tangents(outline)));
        }
        self.made.extend((0..size as u32).map(|index| MadePoint { curve, start, index }));
        for sample in 0..size {
            let terms = path
                .terms(sample)
                .iter()
                .map(|&(corner, weight)| (vertices[corner as usize], weight));
            topology.vertex_points.push(self.points.len() as u32);
            topology.vertices.mix(terms.clone());
            self.points.mix(terms.map(|(vertex, weight)| (geometry.point_of(vertex), weight)));
        }
        Ok(size)
    }
}

fn is_rebuilt(shape: &Shape, spacing: Option<f64>) -> bool {
    matches!((shape, spacing), (Shape::Spline { .. }, _) | (Shape::Polyline { .. }, Some(_)))
}

/// The curve as mixes of its corners, and whether it is closed. A closed one ends at its start.
fn trace(shape: &Shape, corners: usize, finely: bool) -> Result<(Blend, bool)> {
    if let Shape::Spline { spline, closed } = shape {
        if spline.control_points() != corners {
            return Err(Error::malformed(format!(
                "a curve has {corners} points, but knots for {}",
                spline.control_points()
            )));
        }
        return Ok((
            spline.sample(if finely { MEASURES_PER_SPAN } else { POINTS_PER_SPAN }),
            *closed,
        ));
    }
    let (mut path, closed) = (Blend::default(), matches!(shape, Shape::Polyline { closed: true }));
    (0..corners as u32).chain(closed.then_some(0)).for_each(|corner| path.copy(corner));
    Ok((path, closed))
}

/// Equal steps along `path`, as near to `spacing` as lets both ends stay.
fn resample(
    path: &Blend,
    outline: &[Vector],
    spacing: f64,
    closed: bool,
    room: f64,
) -> Result<Blend> {
    let place = |sample| {
        path.terms(sample)
            .iter()
            .fold(Vector::default(), |sum, term| sum + outline[term.0 as usize] * term.1)
    };
    let distances = distances_along((0..path.len()).map(place));
    let length = distances[path.len() - 1];
    let steps = (length / spacing).round().max(if closed { 3.0 } else { 1.0 });
    if steps > room {
        let cause = format!("resampling would make over {MOST_RESAMPLED_POINTS} points");
        return Err(Error::new(cause, "Give a wider spacing, in metres"));
    }
    let mut even = Blend::default();
    for step in 0..=steps as usize {
        let distance = length * step as f64 / steps;
        let after = distances.partition_point(|&passed| passed < distance).clamp(1, path.len() - 1);
        let gap = distances[after] - distances[after - 1];
        let share =
            if gap > 0.0 { ((distance - distances[after - 1]) / gap).min(1.0) } else { 0.0 };
        let part = |sample, share: f64| {
            path.terms(sample).iter().map(move |term| (term.0, term.1 * share))
        };
        even.mix(
            part(after - 1, 1.0 - share).chain(part(after, share)).filter(|term| term.1 != 0.0),
        );
    }
    Ok(even)
}

fn distances_along(places: impl Iterator<Item = Vector>) -> Vec<f64> {
    let step = |(last, total): &mut (Option<Vector>, f64), place: Vector| {
        *total += last.replace(place).map_or(0.0, |last| (place - last).length());
        Some(*total)
    };
    places.scan((None, 0.0), step).collect()
}

/// Adds the `curve` attributes to the pack's columns, if there are curves.
pub(super) fn add_attributes(columns: &mut Vec<BatchColumn>, topology: &Topology, sink: &mut Sink) {
    if topology.kinds.iter().all(|&kind| kind == TRIANGLE) {
        return;
    }
    let positions = positions_in(columns).unwrap_or_default();
    let count = positions.len();
    let [mut curve, mut previous, mut next] = [(); 3].map(|()| vec![-1_i32; count]);
    let (mut along, mut tangents) = (vec![0.0_f32; count], vec![[0.0_f32; 3]; count]);

    let mut rest = &topology.vertex_points[..];
    let primitives = topology
        .kinds
        .iter()
        .zip(&topology.sizes)
        .filter_map(|(&kind, &size)| Some((kind, rest.split_off(..size as usize)?)));
    for (number, (kind, points)) in primitives.filter(|(kind, _)| *kind != TRIANGLE).enumerate() {
        let (closed, place) = (kind == CLOSED_CURVE, |point: &u32| positions[*point as usize]);
        let distances =
            distances_along(points.iter().chain(points.first().filter(|_| closed)).map(place));
        let (length, segments) = (distances[distances.len() - 1], (distances.len() - 1).max(1));
        for (at, point) in points.iter().enumerate() {
            let before =
                at.checked_sub(1).map(|at| &points[at]).or(points.last().filter(|_| closed));
            let after = points.get(at + 1).or(points.first().filter(|_| closed));
            let towards =
                |other: Option<&u32>| (place(other.unwrap_or(point)) - place(point)).unit();
            let index = *point as usize;
            [previous[index], next[index]] =
                [before, after].map(|other| other.map_or(-1, |other| *other as i32));
            curve[index] = number as i32;
            along[index] =
                if length > 0.0 { distances[at] / length } else { at as f64 / segments as f64 }
                    as f32;
            tangents[index] = (towards(after) - towards(before)).unit().narrow();
        }
    }

    for (point, tangent) in topology.end_tangents.iter().filter(|end| end.1.length() > 0.0) {
        tangents[*point as usize] = tangent.narrow();
    }

    // A sequence's ids are settled over all its frames.
    if !sink.is_frame_of_sequence() {
        separate_ids(columns);
    }
    for (name, storage, width, values) in [
        (CURVE, Storage::I32, 1, Bytes::copy_of(&curve)),
        ("curve_u", Storage::F32, 1, Bytes::copy_of(&along)),
        ("curve_tangent", Storage::F32, 3, Bytes::copy_of(&tangents)),
        (CURVE_PREVIOUS, Storage::I32, 1, Bytes::copy_of(&previous)),
        (CURVE_NEXT, Storage::I32, 1, Bytes::copy_of(&next)),
    ] {
        make_room_for(name, columns, sink);
        columns
            .push(BatchColumn::new(Schema::attribute(Class::Point, name, storage, width), values));
    }
}

/// Renames the file's own point attribute, if it has one with this name.
fn make_room_for(name: &str, columns: &mut [BatchColumn], sink: &mut Sink) {
    let find = |name: &str| {
        columns.iter().position(|column| column.schema.is(Class::Point, Role::Attribute, name))
    };
    let free = (2..).map(|number| format!("{name}_{number}")).find(|free| find(free).is_none());
    if let Some((at, free)) = find(name).zip(free) {
        sink.warn(format!(
            "Usva computes {} for curves, so the file's own is kept as {}",
            quote(name),
            quote(&free)
        ));
        columns[at].schema.name = free;
    }
}

/// New and copied points inherit an `id`. All but the first of each get a fresh one.
fn separate_ids(columns: &mut [BatchColumn]) {
    let is_id = |schema: &Schema| {
        schema.is(Class::Point, Role::Attribute, "id") && schema.width == 1 && !schema.array
    };
    let is_whole =
        |schema: &Schema| !schema.storage.is_float() && schema.encoding == Encoding::Plain;
    let Some(column) =
        columns.iter_mut().find(|column| is_id(&column.schema) && is_whole(&column.schema))
    else {
        return;
    };
    let storage = column.schema.storage;
    let mut ids: Vec<i128> =
        column.values.chunks(storage.size()).map(|id| storage.read_integer(id)).collect();
    let (mut seen, mut last) = (HashSet::new(), ids.iter().copied().max().unwrap_or(0));
    for id in ids.iter_mut().filter(|id| !seen.insert(**id)) {
        last += 1;
        *id = last;
    }
    column.schema.storage = [storage, Storage::I32]
        .into_iter()
        .find(|each| each.holds_integer(last))
        .unwrap_or(Storage::I64);
    column.values = Bytes::default();
    ids.into_iter().for_each(|id| column.schema.storage.write_integer(id, &mut column.values));
}
