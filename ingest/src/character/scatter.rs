//! Points spread evenly over the skin.

use glam::{Vec2, Vec3};

use super::surface::{Spot, Surface};
use super::{Anchors, Bound, Character};
use crate::geometry::no_faces;
use crate::import::{MOST_SCATTERED, pack_of};
use crate::triangle_tree::{Triangle, facing};
use crate::{Error, Result};

const GOLDEN_RATIO: f64 = 0.618_033_988_749_895;
/// A triangle is halved until a piece has this fraction of the area that each point has.
const FINEST_PIECE: f64 = 1.0 / 16.0;

impl Character {
    /// Spreads `count` points evenly over the skin, or over a part or a bone and those below it.
    /// They have `P`, `N`, `uv` and `Cd`. Any number of the first are even too.
    pub fn scatter(&self, count: usize, part: Option<&str>) -> Result<Bound> {
        if !(1..=MOST_SCATTERED).contains(&count) {
            return Err(Error::new(
                format!("{count} points cannot be scattered"),
                format!("Give from 1 to {MOST_SCATTERED}"),
            ));
        }
        let surface = Surface::at_rest(self, part)?;
        let spots = spread(&surface, count)?;
        let anchors: Vec<_> = spots.map(|spot| surface.anchor(spot, Vec3::ZERO)).collect();
        Ok(Bound {
            pack: pack_of(surface.points_at(&anchors))?,
            anchors: Anchors::OnTriangles(anchors),
            report: format!("{count} points are scattered over {:.3} m²", surface.area()),
            warning: None,
        })
    }
}

/// Lays the skin out along a line that keeps neighbours together, and takes golden steps round it.
pub(super) fn spread(surface: &Surface, count: usize) -> Result<impl Iterator<Item = Spot>> {
    let (mut whole, mut stretches) = (0.0, Vec::new());
    for (triangle, corners) in surface.triangles() {
        let area = f64::from(facing(corners).length());
        if area > 0.0 && area.is_finite() {
            stretches.push((whole, area, triangle, corners));
            whole += area;
        }
    }
    if stretches.is_empty() {
        return Err(no_faces());
    }
    Ok((0..count).map(move |number| {
        let along = whole * (0.5 + number as f64 * GOLDEN_RATIO).fract();
        let (start, area, triangle, corners) =
            stretches[stretches.partition_point(|it| it.0 <= along).max(1) - 1];
        let halvings = (area * count as f64 / (whole * FINEST_PIECE)).log2().max(0.0) as u32 + 4;
        Spot { triangle, barycentric: within(corners, (along - start) / area, halvings) }
    }))
}

/// The place `along` a curve that fills the triangle, by halving the longest edge each time.
fn within([a, b, c]: Triangle, mut along: f64, halvings: u32) -> Vec2 {
    let length = |edge: Vec2| (edge.x * (b - a) + edge.y * (c - a)).length_squared();
    let mut piece = [Vec2::ZERO, Vec2::X, Vec2::Y];
    for _ in 0..halvings {
        let [p, q, r] = piece;
        let [start, apex, end] = match Vec3::from([q - r, p - r, p - q].map(length)).max_position()
        {
            0 => [q, p, r],
            1 => [p, q, r],
            _ => [p, r, q],
        };
        let (middle, is_first) = (start.midpoint(end), along < 0.5);
        piece = if is_first { [start, middle, apex] } else { [apex, middle, end] };
        along = 2.0 * along - if is_first { 0.0 } else { 1.0 };
    }
    piece.into_iter().sum::<Vec2>() / 3.0
}
