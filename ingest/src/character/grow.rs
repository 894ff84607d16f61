//! Curves that cover the skin like muscle fibres.

use glam::Vec3;

use super::streamlines::{self, Station};
use super::surface::Surface;
use super::{Anchors, Bound, Character};
use crate::geometry::Shape;
use crate::import::pack_of;
use crate::{Error, Result};

const MOST_POINTS: f32 = 4e6;

/// How curves cover the skin. Lengths are in metres, in fitted space.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Growth {
    /// Between neighbouring curves. `None` is a 60th of the height.
    pub spacing: Option<f32>,
    /// The longest that a curve may be. `None` is a third of the height.
    pub length: Option<f32>,
    /// Between the points of a curve. `None` is half of the spacing.
    pub step: Option<f32>,
    /// Degrees by which the curves turn away from the direction of the limb.
    pub twist: f32,
    /// How far under the skin they lie.
    pub depth: f32,
    /// A part, or a bone with those below it. `None` is the whole skin.
    pub part: Option<String>,
}

impl Character {
    /// Covers the skin with evenly spaced curves that run along the limbs, each from its lower end.
    /// Their points have `P`, `N`, `uv`, `Cd` and the attributes of imported curves.
    #[doc(hidden)]
    pub fn grow(&self, growth: &Growth) -> Result<Bound> {
        let surface = Surface::at_rest(self, growth.part.as_deref())?;
        // Something that lies flat has no height to go by.
        let size = self.height().max(0.25 * surface.area().sqrt());
        let spacing = positive("spacing", growth.spacing.unwrap_or(size / 60.0))?;
        let length = positive("length", growth.length.unwrap_or(size / 3.0))?;
        let step = positive("step", growth.step.unwrap_or(spacing / 2.0))?;
        if !(growth.twist.is_finite() && growth.depth.is_finite()) {
            return Err(Error::new("the twist or the depth is not finite", "Give plain numbers"));
        }
        let stride = step.min(length).min(spacing / 3.0);
        if surface.area() / (spacing * stride) > MOST_POINTS {
            return Err(Error::new(
                format!("curves so fine would take over {MOST_POINTS} points"),
                "Give a wider `spacing` or a longer `step`, in metres, or give the character a `height`",
            ));
        }

        let (mut anchors, mut curves) = (Vec::new(), Vec::new());
        for line in streamlines::cover(&surface, spacing, stride, growth.twist.to_radians())? {
            for curve in cut(&surface, &line, length, step) {
                curves.push(anchors.len() as u32..(anchors.len() + curve.len()) as u32);
                let sunk = |at: &Station| surface.anchor(at.spot, -growth.depth * at.normal);
                anchors.extend(curve.iter().map(sunk));
            }
        }
        if curves.is_empty() {
            return Err(Error::new(
                format!("the skin has no room for curves {spacing} m apart"),
                "Give a smaller `spacing`",
            ));
        }
        let report = format!("{} curves have {} points", curves.len(), anchors.len());
        let mut geometry = surface.points_at(&anchors);
        for (number, points) in (0..).zip(curves) {
            geometry.add_on_points(Shape::Polyline { closed: false }, number, points);
        }
        let anchors = Anchors::OnTriangles(anchors);
        Ok(Bound { pack: pack_of(geometry)?, anchors, report, warning: None })
    }
}

fn positive(name: &str, value: f32) -> Result<f32> {
    (value.is_normal() && value > 0.0).then_some(value).ok_or_else(|| {
        Error::new(format!("the {name} {value} is not a positive number"), "Give it in metres")
    })
}

/// Cuts a line into equal curves of at most `length`, with points about `step` apart.
fn cut(surface: &Surface, line: &[Station], length: f32, step: f32) -> Vec<Vec<Station>> {
    let mut passed = vec![0.0];
    for pair in line.windows(2) {
        passed.push(passed[passed.len() - 1] + pair[0].position.distance(pair[1].position));
    }
    let whole = passed[passed.len() - 1];
    let pieces = (whole / length).ceil() as usize;
    let steps = (whole / pieces.max(1) as f32 / step).round().max(1.0) as usize;
    let station = |number: usize| {
        let distance = whole * number as f32 / (pieces * steps) as f32;
        let after = passed.partition_point(|&it| it < distance).clamp(1, line.len() - 1);
        let (gap, before) = (passed[after] - passed[after - 1], line[after - 1]);
        let share = (distance - passed[after - 1]) / gap;
        let between = Vec3::lerp(before.position, line[after].position, share);
        Station::nearest(surface, between, gap).unwrap_or(before)
    };
    let curve = |piece: usize| {
        let mut curve: Vec<_> = (piece * steps..=(piece + 1) * steps).map(station).collect();
        if curve[steps].position.y < curve[0].position.y {
            curve.reverse();
        }
        curve
    };
    (0..pieces).map(curve).collect()
}
