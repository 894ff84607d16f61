//! OBJ's `curv` statement, as a spline.

use std::ops::Range;

use crate::Result;
use crate::geometry::{Shape, Spline};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Basis {
    BSpline,
    Bezier,
}

/// Everything from `curv` to `end`, with the `cstype` and `deg` that were in force.
pub(super) struct FreeForm {
    pub basis: Basis,
    pub is_rational: bool,
    pub degree: usize,
    /// The parameters between which it is drawn.
    pub drawn: [f64; 2],
    pub parameters: Vec<f64>,
    pub vertices: Range<u32>,
    pub element: u32,
    pub line: u64,
}

impl FreeForm {
    /// Blender writes as many knots as a cubic needs, whatever the degree. This spaces the right
    /// number evenly, as Blender does, and tells whether it had to.
    pub(super) fn repair_knots(&mut self) -> bool {
        let (count, degree) = (self.vertices.len(), self.degree);
        let is_faulty = degree != 3 && degree < count && self.parameters.len() == count + 4;
        if self.basis != Basis::BSpline || !is_faulty {
            return false;
        }
        let is_clamped = self.parameters[0] == self.parameters[1];
        let knot = |at: usize| if is_clamped { at.clamp(degree, count) } else { at } as f64;
        self.parameters = (0..count + degree + 1).map(knot).collect();
        self.drawn = [degree as f64, count as f64];
        true
    }

    /// `points` are its control points, and `weights` has an entry for each point of the file.
    pub(super) fn shape(&self, points: &[u32], weights: &[f64]) -> Result<Shape> {
        let weight = |&point: &u32| if self.is_rational { weights[point as usize] } else { 1.0 };
        let (weights, degree, count) =
            (points.iter().map(weight).collect(), self.degree, points.len());
        let ends_meet = points.first() == points.last();
        let (mut spline, drawn, whole, is_loop) = match self.basis {
            Basis::BSpline => {
                let knots = &self.parameters;
                let spline = Spline::nurbs(degree, knots.clone(), weights)?;
                let is_clamped =
                    knots[1] == knots[degree] && knots[count] == knots[count + degree - 1];
                let wraps = points[..degree] == points[count - degree..];
                let is_loop = if is_clamped { ends_meet } else { wraps };
                (spline, self.drawn, [knots[degree], knots[count]], is_loop)
            }
            Basis::Bezier => {
                let spline = Spline::bezier(degree, weights)?;
                let segments = (count - 1) / degree;
                let whole = [0.0, segments as f64];
                let has_joints = self.parameters.len() == segments + 1;
                let drawn =
                    if has_joints { self.drawn.map(|u| self.in_segments(u)) } else { whole };
                (spline, drawn, whole, ends_meet)
            }
        };
        let [from, to] = drawn;
        spline.trim(from, to);
        let closed = is_loop && from.min(to) <= whole[0] && from.max(to) >= whole[1];
        Ok(Shape::Spline { spline, closed })
    }

    /// A Bezier curve's `parm` gives the parameter at each joint; ours are 0, 1, 2 and so on.
    fn in_segments(&self, parameter: f64) -> f64 {
        let share = |ends: &[f64]| ((parameter - ends[0]) / (ends[1] - ends[0])).clamp(0.0, 1.0);
        self.parameters.windows(2).map(share).sum()
    }
}
