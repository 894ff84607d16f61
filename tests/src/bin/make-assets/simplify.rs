//! Collapses edges in order of quadric error, so that triangles go where the detail is.

use std::{cmp::Reverse, collections::BinaryHeap};

use glam::{DMat4, Vec3};

use crate::mesh::Mesh;

/// How much a long edge costs, against leaving the surface. Even triangles bend better.
const EVENNESS: f64 = 0.002;

/// A closed mesh of `count` triangles, and the vertex of `fine` that each of its own is.
pub fn simplify(fine: &Mesh, count: usize) -> (Mesh, Vec<usize>) {
    let mut work = Work::new(fine);
    let mut left = fine.triangles.len();
    let mut queue: BinaryHeap<_> = fine.edges().map(|(from, to)| work.offer(from, to)).collect();
    while left > count {
        let offer @ Reverse((_, from, to)) = queue.pop().expect("an edge that can collapse");
        let is_gone = work.fans[from].is_empty() || work.fans[to].is_empty();
        if is_gone || offer != work.offer(from, to) || !work.can_collapse(from, to) {
            continue;
        }
        work.collapse(from, to);
        left -= 2;
        queue.extend(work.ring(to).flat_map(|next| [work.offer(next, to), work.offer(to, next)]));
    }
    let kept: Vec<_> = (0..fine.positions.len()).filter(|&v| !work.fans[v].is_empty()).collect();
    let mut triangles = Vec::new();
    for &vertex in &kept {
        let owned = work.fans[vertex].iter().filter(|&&[b, c]| vertex < b.min(c));
        triangles
            .extend(owned.map(|&[b, c]| [vertex, b, c].map(|v| kept.partition_point(|&k| k < v))));
    }
    (Mesh { positions: kept.iter().map(|&v| fine.positions[v]).collect(), triangles }, kept)
}

struct Work<'a> {
    fine: &'a Mesh,
    normals: Vec<Vec3>,
    /// The other two corners of each triangle around a vertex, anticlockwise.
    fans: Vec<Vec<[usize; 2]>>,
    quadrics: Vec<DMat4>,
}

impl<'a> Work<'a> {
    fn new(fine: &'a Mesh) -> Self {
        let normals = fine.normals();
        let mut fans = vec![Vec::new(); normals.len()];
        for &[a, b, c] in &fine.triangles {
            fans[a].push([b, c]);
            fans[b].push([c, a]);
            fans[c].push([a, b]);
        }
        let quadrics = fine.positions.iter().zip(&normals).map(|(position, normal)| {
            let (position, normal) = (position.as_dvec3(), normal.as_dvec3());
            let planes = glam::DVec3::AXES.map(|axis| (axis, EVENNESS)).into_iter();
            let squares = planes.chain([(normal, 1.0)]).map(|(normal, weight)| {
                let p = normal.extend(-normal.dot(position));
                DMat4::from_cols(p * p.x, p * p.y, p * p.z, p * p.w) * weight
            });
            squares.sum()
        });
        Self { fine, quadrics: quadrics.collect(), normals, fans }
    }

    fn ring(&self, vertex: usize) -> impl Iterator<Item = usize> {
        self.fans[vertex].iter().map(|pair| pair[0])
    }

    /// The bits of a positive float sort as it does.
    fn offer(&self, from: usize, to: usize) -> Reverse<(u32, usize, usize)> {
        let at = self.fine.positions[to].as_dvec3().extend(1.0);
        let cost = at.dot((self.quadrics[from] + self.quadrics[to]) * at);
        Reverse(((cost.abs() as f32).to_bits(), from, to))
    }

    /// Whether the mesh stays a manifold, and gains no fold or sliver.
    fn can_collapse(&self, from: usize, to: usize) -> bool {
        let shared = self.ring(from).filter(|&a| self.ring(to).any(|b| a == b));
        let mut moved = self.fans[from].iter().filter(|pair| !pair.contains(&to));
        shared.map(|vertex| self.fans[vertex].len() > 3).eq([true, true])
            && moved.all(|&[b, c]| self.quality([to, b, c]) > self.quality([from, b, c]).min(0.3))
    }

    /// One for an equilateral triangle that faces as the surface does, and negative for a fold.
    fn quality(&self, triangle: [usize; 3]) -> f32 {
        let [a, b, c] = self.fine.corners(triangle);
        let sides = a.distance_squared(b) + b.distance_squared(c) + c.distance_squared(a);
        let facing = self.fine.facing(triangle) * 12f32.sqrt() / sides;
        triangle.iter().map(|&vertex| facing.dot(self.normals[vertex])).fold(1.0, f32::min)
    }

    fn collapse(&mut self, from: usize, to: usize) {
        let fan = std::mem::take(&mut self.fans[from]);
        for &[next, _] in &fan {
            let pairs = &mut self.fans[next];
            pairs.retain(|pair| !(pair.contains(&from) && (next == to || pair.contains(&to))));
            pairs.iter_mut().flatten().filter(|v| **v == from).for_each(|v| *v = to);
        }
        self.fans[to].extend(fan.into_iter().filter(|pair| !pair.contains(&to)));
        self.quadrics[to] = self.quadrics[to] + self.quadrics[from];
    }
}
