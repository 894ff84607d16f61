//! NURBS curves, of which Bezier curves are a special case.

use std::ops::RangeInclusive;

use super::blend::Blend;
use super::vector::Vector;
use crate::{Error, Result};

const MAX_DEGREE: usize = 31;

pub(crate) struct Spline {
    degree: usize,
    knots: Vec<f64>,
    weights: Vec<f64>,
    /// The part that is drawn.
    range: RangeInclusive<f64>,
}

impl Spline {
    /// `weights` has one entry for each control point, all 1 unless the curve is rational.
    pub(crate) fn nurbs(degree: usize, knots: Vec<f64>, weights: Vec<f64>) -> Result<Box<Self>> {
        let count = weights.len();
        let fault = |cause: String| {
            Err(Error::malformed(format!("a curve of degree {degree} with {count} points {cause}")))
        };
        if !(1..=MAX_DEGREE).contains(&degree) || count <= degree {
            return fault(format!(
                "needs a degree from 1 to {MAX_DEGREE}, and more points than that"
            ));
        }
        if knots.len() != count + degree + 1 {
            return fault(format!("needs {} knots, but has {}", count + degree + 1, knots.len()));
        }
        if !(knots.is_sorted()
            && (knots[count + degree] - knots[0]).is_finite()
            && knots[degree] < knots[count])
        {
            return fault("has knots that do not rise".to_owned());
        }
        if !weights.iter().all(|weight| weight.is_normal() && *weight > 0.0) {
            return fault("has a weight that is not above zero".to_owned());
        }
        Ok(Box::new(Self { range: knots[degree]..=knots[count], degree, knots, weights }))
    }

    /// Segments of `degree` that share their end points, with parameters 0, 1, 2 and so on.
    pub(crate) fn bezier(degree: usize, weights: Vec<f64>) -> Result<Box<Self>> {
        let count = weights.len();
        if !(1..=MAX_DEGREE).contains(&degree) || count == 0 || !(count - 1).is_multiple_of(degree)
        {
            return Err(Error::malformed(format!(
                "{count} points do not make whole Bezier segments of degree {degree}"
            )));
        }
        let last = (count - 1) / degree;
        let knot = |index: usize| (index.saturating_sub(1) / degree).min(last) as f64;
        Self::nurbs(degree, (0..count + degree + 1).map(knot).collect(), weights)
    }

    /// Keeps only the part between two parameters, if there is one.
    pub(crate) fn trim(&mut self, from: f64, to: f64) {
        let (start, end) =
            (from.min(to).max(*self.range.start()), from.max(to).min(*self.range.end()));
        if start < end {
            self.range = start..=end;
        }
    }

    pub(super) fn control_points(&self) -> usize {
        self.weights.len()
    }

    /// Points along the curve, ends included, as mixes of its control points.
    pub(super) fn sample(&self, per_span: usize) -> Blend {
        let per_span = if self.degree == 1 { 1 } else { per_span };
        let (mut samples, mut last_span) = (Blend::default(), self.degree);
        for (span, start, end) in self.spans() {
            for step in 0..per_span {
                let parameter = start + (end - start) * step as f64 / per_span as f64;
                self.evaluate(span, parameter, &mut samples);
            }
            last_span = span;
        }
        self.evaluate(last_span, *self.range.end(), &mut samples);
        samples
    }

    /// The curve's direction at its start and at its end, or zero where it stands still.
    pub(super) fn end_tangents(&self, control_points: &[Vector]) -> [Vector; 2] {
        // Unlike the derivative, a tiny step still has a direction where a handle lies on its end.
        const STEP: f64 = 1e-5;
        let direction = |(span, start, end): (usize, f64, f64), from: f64| {
            let mut pair = Blend::default();
            for share in [from, from + STEP] {
                self.evaluate(span, start + (end - start) * share, &mut pair);
            }
            // Measuring from a point nearby keeps the step's digits in map coordinates.
            let [before, after] = [0, 1].map(|sample| {
                pair.terms(sample).iter().fold(Vector::default(), |sum, &(point, weight)| {
                    sum + (control_points[point as usize] - control_points[span]) * weight
                })
            });
            (after - before).unit()
        };
        [(self.spans().next(), 0.0), (self.spans().next_back(), 1.0 - STEP)]
            .map(|(span, from)| span.map_or_else(Vector::default, |span| direction(span, from)))
    }

    /// Each span that is drawn, with its first and last parameter.
    fn spans(&self) -> impl DoubleEndedIterator<Item = (usize, f64, f64)> {
        (self.degree..self.control_points()).filter_map(|span| {
            let start = self.knots[span].max(*self.range.start());
            let end = self.knots[span + 1].min(*self.range.end());
            (start < end).then_some((span, start, end))
        })
    }

    /// The Cox-de Boor recurrence: each degree shares every weight out between two neighbours.
    fn evaluate(&self, span: usize, parameter: f64, samples: &mut Blend) {
        let mut basis = [0.0; MAX_DEGREE + 1];
        basis[0] = 1.0;
        for degree in 1..=self.degree {
            for index in (0..degree).rev() {
                let (low, high) =
                    (self.knots[span + 1 + index - degree], self.knots[span + 1 + index]);
                let onward = basis[index] * (parameter - low) / (high - low);
                basis[index] -= onward;
                basis[index + 1] += onward;
            }
        }
        let terms = (span - self.degree..=span)
            .zip(basis)
            .map(|(point, basis)| (point as u32, basis * self.weights[point]));
        let total: f64 = terms.clone().map(|term| term.1).sum();
        samples
            .mix(terms.filter(|term| term.1 != 0.0).map(|(point, weight)| (point, weight / total)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn along(spline: &Spline, values: &[f64]) -> Vec<f64> {
        let samples = spline.sample(4);
        (0..samples.len())
            .map(|at| samples.terms(at).iter().map(|term| term.1 * values[term.0 as usize]).sum())
            .collect()
    }

    #[test]
    fn bezier_segments_are_bernstein_polynomials() {
        let spline = Spline::bezier(3, vec![1.0; 7]).unwrap();
        let cubic =
            |t: f64| 3.0 * t * (1.0 - t).powi(2) * 2.0 - 3.0 * t * t * (1.0 - t) + t.powi(3) * 5.0;
        let found = along(&spline, &[0.0, 2.0, -1.0, 5.0, 5.0, 5.0, 9.0]);
        assert_eq!((found.len(), found[8]), (9, 9.0));
        assert!(
            (0..5).all(|step| (found[step] - cubic(step as f64 / 4.0)).abs() < 1e-12),
            "{found:?}"
        );
    }

    #[test]
    fn a_rational_quadratic_is_a_circle() {
        let arc = Spline::bezier(2, vec![1.0, 0.5f64.sqrt(), 1.0]).unwrap();
        let (x, y) = (along(&arc, &[1.0, 1.0, 0.0]), along(&arc, &[0.0, 1.0, 1.0]));
        assert!(x.iter().zip(y).all(|(x, y)| (x.hypot(y) - 1.0).abs() < 1e-12));
    }

    #[test]
    fn a_uniform_cubic_starts_at_its_weighted_mean_and_can_be_trimmed() {
        let mut spline = Spline::nurbs(3, (0..9).map(f64::from).collect(), vec![1.0; 5]).unwrap();
        assert!((along(&spline, &[6.0, 12.0, 0.0, 0.0, 0.0])[0] - 9.0).abs() < 1e-12);
        spline.trim(3.5, 4.0);
        let line = along(&spline, &[2.0, 3.0, 4.0, 5.0, 6.0]);
        assert!(
            line.len() == 5 && (line[0] - 3.5).abs() < 1e-12 && (line[4] - 4.0).abs() < 1e-12,
            "{line:?}"
        );
    }
}
