//! A bounding volume hierarchy that finds the nearest triangle, and tells inside from outside.

use std::f32::consts::PI;

use glam::Vec3;

const LEAF_TRIANGLES: usize = 4;
/// A node this many of its radii away winds like one small patch.
const FAR_RADII: f32 = 2.0;

pub(crate) type Triangle = [Vec3; 3];

#[derive(Debug)]
pub(crate) struct TriangleTree {
    /// Each with its number as it was given.
    triangles: Vec<(Triangle, u32)>,
    /// Depth first, so a node's first child follows it.
    nodes: Vec<Node>,
}

#[derive(Debug)]
struct Node {
    low: Vec3,
    high: Vec3,
    /// Of its area.
    centre: Vec3,
    radius: f32,
    /// The sum of its triangles' normals, each as long as its area.
    facing: Vec3,
    triangles: std::ops::Range<usize>,
    /// Zero in a leaf.
    second_child: usize,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Nearest {
    pub triangle: u32,
    pub position: Vec3,
    /// Of the triangle's corners.
    pub weights: Vec3,
}

/// Its normal, as long as its area.
pub(crate) fn facing([a, b, c]: Triangle) -> Vec3 {
    0.5 * (b - a).cross(c - a)
}

impl TriangleTree {
    /// Leaves out the triangles that are not finite.
    pub fn new(triangles: impl Iterator<Item = Triangle>) -> Self {
        let finite = triangles.zip(0..).filter(|(it, _)| it.iter().all(|at| at.is_finite()));
        let mut tree = Self { triangles: finite.collect(), nodes: Vec::new() };
        if !tree.triangles.is_empty() {
            tree.add_node(0..tree.triangles.len());
        }
        tree
    }

    fn add_node(&mut self, range: std::ops::Range<usize>) {
        let own = &mut self.triangles[range.clone()];
        let corners = own.iter().flat_map(|it| it.0);
        let (low, high) = corners.fold((Vec3::MAX, Vec3::MIN), |b, at| (b.0.min(at), b.1.max(at)));
        let middle = |[a, b, c]: Triangle| (a + b + c) / 3.0;
        let moments = own.iter().map(|it| middle(it.0).extend(1.0) * facing(it.0).length());
        let moments: glam::Vec4 = moments.sum();
        let centre = if moments.w > 0.0 { moments.truncate() / moments.w } else { low };
        let number = self.nodes.len();
        self.nodes.push(Node {
            low,
            high,
            centre,
            radius: (centre - low).max(high - centre).length(),
            facing: own.iter().map(|it| facing(it.0)).sum(),
            triangles: range.clone(),
            second_child: 0,
        });
        if own.len() > LEAF_TRIANGLES {
            let (axis, half) = ((high - low).max_position(), own.len() / 2);
            own.select_nth_unstable_by(half, |a, b| {
                middle(a.0)[axis].total_cmp(&middle(b.0)[axis])
            });
            self.add_node(range.start..range.start + half);
            self.nodes[number].second_child = self.nodes.len();
            self.add_node(range.start + half..range.end);
        }
    }

    /// The triangles and their numbers, in an order that keeps neighbours together.
    pub fn in_order(&self) -> &[(Triangle, u32)] {
        &self.triangles
    }

    /// The nearest place on any triangle, if one is `within` that distance.
    pub fn nearest(&self, to: Vec3, within: f32) -> Option<Nearest> {
        let mut best = (within * within, None);
        if !self.nodes.is_empty() {
            self.search(0, to, &mut best);
        }
        best.1
    }

    fn search(&self, number: usize, to: Vec3, best: &mut (f32, Option<Nearest>)) {
        let node = &self.nodes[number];
        if node.second_child == 0 {
            for &([a, b, c], triangle) in &self.triangles[node.triangles.clone()] {
                let weights = nearest_weights([a, b, c], to);
                let position = a + weights.y * (b - a) + weights.z * (c - a);
                if position.distance_squared(to) < best.0 {
                    let nearest = Nearest { triangle, position, weights };
                    *best = (position.distance_squared(to), Some(nearest));
                }
            }
            return;
        }
        let mut children = [number + 1, node.second_child].map(|child| {
            let Node { low, high, .. } = self.nodes[child];
            (to.max(low).min(high).distance_squared(to), child)
        });
        if children[1].0 < children[0].0 {
            children.reverse();
        }
        for (gap, child) in children {
            if gap < best.0 {
                self.search(child, to, best);
            }
        }
    }

    /// The generalised winding number: 1 inside a closed mesh, 0 outside, and between the two near a hole.
    pub fn winding(&self, at: Vec3) -> f32 {
        if self.nodes.is_empty() { 0.0 } else { self.solid_angle(0, at) / (4.0 * PI) }
    }

    fn solid_angle(&self, number: usize, at: Vec3) -> f32 {
        let node = &self.nodes[number];
        let towards = node.centre - at;
        let distance = towards.length();
        if distance > FAR_RADII * node.radius {
            node.facing.dot(towards / distance) / (distance * distance)
        } else if node.second_child > 0 {
            self.solid_angle(number + 1, at) + self.solid_angle(node.second_child, at)
        } else {
            let exact = |(triangle, _): &(Triangle, u32)| {
                let [a, b, c] = triangle.map(|corner| (corner - at).normalize_or_zero());
                2.0 * a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
            };
            self.triangles[node.triangles.clone()].iter().map(exact).sum()
        }
    }
}

/// The barycentric weights of the triangle's nearest place. It may have no area.
fn nearest_weights([a, b, c]: Triangle, to: Vec3) -> Vec3 {
    // Slivers need the digits of `f64`.
    let (u, v, w) = ((b - a).as_dvec3(), (c - a).as_dvec3(), (to - a).as_dvec3());
    let (uu, uv, vv, uw, vw) = (u.dot(u), u.dot(v), v.dot(v), u.dot(w), v.dot(w));
    let area = uu * vv - uv * uv;
    let (mut s, mut t) = ((vv * uw - uv * vw) / area, (uu * vw - uv * uw) / area);
    if !(area > 1e-12 * uu * vv && s > 0.0 && t > 0.0 && s + t < 1.0) {
        let share = |along: f64, whole: f64| (along / whole.max(1e-300)).clamp(0.0, 1.0);
        let cost = |s: f64, t: f64| s * (s * uu - 2.0 * uw) + t * (t * vv + 2.0 * (s * uv - vw));
        let across = share(vw - uw + uu - uv, uu - 2.0 * uv + vv);
        (s, t) = (share(uw, uu), 0.0);
        for other in [(0.0, share(vw, vv)), (1.0 - across, across)] {
            if cost(other.0, other.1) < cost(s, t) {
                (s, t) = other;
            }
        }
    }
    Vec3::new((1.0 - s - t) as f32, s as f32, t as f32)
}
