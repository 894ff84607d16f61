//! Makes the faces of an imperfect mesh agree about which side is outside.

use std::collections::{HashMap, HashSet};

use glam::Vec3;

use crate::triangle_tree::{Triangle, facing};

/// The connected parts of a mesh, without doubled faces. In each part all faces wind as most of its
/// area did. Corners in the same place count as one; those that are missing or not finite drop their face.
pub(super) fn parts(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Vec<Vec<Triangle>> {
    let mut first_at = HashMap::new();
    let mut weld = |number: u32| {
        let position = Vec3::from(*positions.get(number as usize)?) + Vec3::ZERO;
        let bits = position.to_array().map(f32::to_bits);
        position.is_finite().then(|| *first_at.entry(bits).or_insert(number))
    };
    let mut seen = HashSet::new();
    let faces = triangles.iter().filter_map(|[a, b, c]| Some([weld(*a)?, weld(*b)?, weld(*c)?]));
    let faces = faces.filter(|face| {
        let mut sorted = *face;
        sorted.sort_unstable();
        sorted[0] != sorted[1] && sorted[1] != sorted[2] && seen.insert(sorted)
    });
    let faces: Vec<_> = faces.collect();

    let neighbours = neighbours(&faces);
    let mut is_reached = vec![false; faces.len()];
    let mut parts = Vec::new();
    for start in 0..faces.len() {
        let (mut part, mut open, mut flipped_excess) = (Vec::new(), vec![(start, false)], 0.0);
        while let Some((face, is_flipped)) = open.pop() {
            if std::mem::replace(&mut is_reached[face], true) {
                continue;
            }
            let [a, b, c] = faces[face].map(|corner| Vec3::from(positions[corner as usize]));
            part.push(if is_flipped { [a, c, b] } else { [a, b, c] });
            flipped_excess += facing([a, b, c]).length() * if is_flipped { 1.0 } else { -1.0 };
            open.extend(
                neighbours[face].iter().map(|(next, differs)| (*next, is_flipped ^ differs)),
            );
        }
        if flipped_excess > 0.0 {
            part.iter_mut().for_each(|triangle| triangle.reverse());
        }
        parts.extend((!part.is_empty()).then_some(part));
    }
    parts
}

/// For each face, those with which it alone shares an edge, and whether they wind the other way.
fn neighbours(faces: &[[u32; 3]]) -> Vec<Vec<(usize, bool)>> {
    let edges = faces.iter().enumerate().flat_map(|(face, &[a, b, c])| {
        [(a, b), (b, c), (c, a)].map(|(from, to)| ([from.min(to), from.max(to)], face, from < to))
    });
    let mut edges: Vec<_> = edges.collect();
    edges.sort_unstable();
    let mut neighbours = vec![Vec::new(); faces.len()];
    for shared in edges.chunk_by(|a, b| a.0 == b.0) {
        if let &[(_, one, rises), (_, other, also_rises)] = shared {
            neighbours[one].push((other, rises == also_rises));
            neighbours[other].push((one, rises == also_rises));
        }
    }
    neighbours
}
