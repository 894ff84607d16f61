//! From a primitive's mode and indices to triangles and curves.

use std::collections::HashMap;

use super::accessor::Accessor;
use crate::geometry::{Geometry, Shape, join_edges};
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Points,
    Lines,
    LineLoop,
    LineStrip,
    Triangles,
    TriangleStrip,
    TriangleFan,
}

pub(super) struct Topology {
    mode: Mode,
    /// The accessors' elements that become points.
    pub elements: Vec<u32>,
    /// Into `elements`.
    indices: Vec<u32>,
}

impl Topology {
    /// Where primitives share their positions, `is_shared`, each takes only those that it uses.
    pub(super) fn new(
        mode: Option<u32>,
        indices: Option<Accessor>,
        attributes: &[&Accessor],
        count: u32,
        is_shared: bool,
    ) -> Result<Self> {
        use Mode::*;
        let modes = [Points, Lines, LineLoop, LineStrip, Triangles, TriangleStrip, TriangleFan];
        let number = mode.unwrap_or(Triangles as u32);
        let mode = *(modes.get(number as usize))
            .ok_or_else(|| Error::malformed(format!("{number} is not a primitive mode")))?;
        let (mut indices, drops_unused) = match indices {
            Some(indices) => (read_indices(&indices, count)?, is_shared || mode == Points),
            None if mode == Lines => (weld(attributes, count), true),
            None => ((0..count).collect(), false),
        };
        let step = if mode == Triangles { 3 } else { 1 + usize::from(mode == Lines) };
        if !indices.len().is_multiple_of(step) {
            let count = indices.len();
            return Err(Error::malformed(format!(
                "a primitive of mode {number} has {count} vertices, which is no multiple of {step}"
            )));
        }
        if !drops_unused {
            return Ok(Self { mode, elements: (0..count).collect(), indices });
        }
        let mut elements = indices.clone();
        elements.sort_unstable();
        elements.dedup();
        for index in &mut indices {
            *index = elements.partition_point(|element| element < index) as u32;
        }
        Ok(Self { mode, elements, indices })
    }

    pub(super) fn has_primitives(&self) -> bool {
        self.mode != Mode::Points
    }

    /// Adds primitives on the points from `first` on, and returns how many of them are curves.
    pub(super) fn add_to(
        &self,
        geometry: &mut Geometry,
        first: u32,
        element: u32,
        is_mirrored: bool,
    ) -> usize {
        let (indices, mut curves) = (&self.indices[..], 0);
        let mut add = |shape: Shape, points: &[u32]| {
            curves += usize::from(!matches!(shape, Shape::Polygon));
            geometry.add_on_points(shape, element, points.iter().map(|point| first + point));
        };
        let mut triangle = |corners: [usize; 3]| {
            let [a, b, c] = corners.map(|corner| indices[corner]);
            // Strips are stitched together with triangles that repeat a point.
            if a != b && b != c && c != a {
                add(Shape::Polygon, &if is_mirrored { [a, c, b] } else { [a, b, c] });
            }
        };
        let starts = 0..indices.len().saturating_sub(2);
        match self.mode {
            Mode::Points => {}
            Mode::Triangles => starts.step_by(3).for_each(|i| triangle([i, i + 1, i + 2])),
            Mode::TriangleStrip => starts.for_each(|i| triangle([i, i + 1 + i % 2, i + 2 - i % 2])),
            Mode::TriangleFan => starts.for_each(|i| triangle([i + 1, i + 2, 0])),
            Mode::Lines => {
                for strand in join_edges(indices.as_chunks().0) {
                    add(Shape::Polyline { closed: strand.closed }, &strand.points);
                }
            }
            Mode::LineLoop | Mode::LineStrip => {
                let ends_meet = indices.len() > 3 && indices.first() == indices.last();
                let closed = ends_meet || self.mode == Mode::LineLoop;
                add(Shape::Polyline { closed }, &indices[..indices.len() - usize::from(ends_meet)]);
            }
        }
        curves
    }
}

fn read_indices(indices: &Accessor, count: u32) -> Result<Vec<u32>> {
    let read = |at| match indices.get(at) {
        [index] if (0.0..f64::from(count)).contains(&index) => Ok(index as u32),
        [index] => {
            Err(indices.fault(format!("uses point {index}, but there are {count}, counted from 0")))
        }
    };
    (0..indices.count).map(read).collect()
}

/// Lines without indices repeat their joints. Ends that agree in every attribute are one point.
fn weld(attributes: &[&Accessor], count: u32) -> Vec<u32> {
    let mut firsts: HashMap<Vec<u8>, u32> = HashMap::new();
    let key = |element| attributes.iter().flat_map(|each| each.raw(element)).copied().collect();
    (0..count).map(|element| *firsts.entry(key(element)).or_insert(element)).collect()
}
