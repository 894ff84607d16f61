//! The triangles for each set of a cube's corners that lie inside the surface.
//!
//! The surface meets each face in lines that depend on that face's corners alone, so neighbouring
//! cubes agree. The lines join into rings, which are then filled.

use std::collections::BTreeMap;

use usva_shaders::shared_struct;

/// The corner at its low end, with a bit for each axis, and from bit 3 its own axis.
type Edge = u32;

/// The cost of a chord in a face. The next cube could have it too, which would give it four triangles.
const IN_FACE: u32 = 1000;

shared_struct! {
    pub(super) struct CubeCase in "mesher/march" {
        count: u32,
        triangles: [u32; 5],
    }
}

pub(super) fn table() -> Vec<CubeCase> {
    let case = |inside| {
        let mut case = CubeCase::default();
        for [a, b, c] in rings(inside).iter().flat_map(|ring| fill(ring).1) {
            case.triangles[..case.count as usize]
                .iter_mut()
                .for_each(|earlier| *earlier += 1 << 24);
            case.triangles[case.count as usize] = a | b << 8 | c << 16;
            case.count += 1;
        }
        case
    };
    (0..256).map(case).collect()
}

/// Each face's corners, anticlockwise from outside.
fn faces() -> impl Iterator<Item = [u32; 4]> {
    (0..3).flat_map(|axis| {
        let [w, u, v] = [0, 1, 2].map(|next| 1 << ((axis + next) % 3));
        [[0, v, u | v, u], [w, w | u, w | u | v, w | v]]
    })
}

/// Anticlockwise from outside the surface.
fn rings(inside: u32) -> Vec<Vec<Edge>> {
    let mut next = BTreeMap::new();
    for face in faces() {
        let is_inside = |at: usize| inside >> face[at % 4] & 1 == 1;
        let edge = |at: usize| {
            let (from, to) = (face[at % 4], face[(at + 1) % 4]);
            from & to | (from ^ to).trailing_zeros() << 3
        };
        // A line cuts off each run of outside corners. So two inside corners on a diagonal stay
        // joined, and so does a thin strand.
        for leaves in (0..4).filter(|&at| is_inside(at) && !is_inside(at + 1)) {
            let enters = (leaves + 1..leaves + 4).find(|&at| is_inside(at + 1));
            next.extend(enters.map(|enters| (edge(enters), edge(leaves))));
        }
    }
    let ring = || {
        let (first, mut edge) = next.pop_first()?;
        let mut ring = vec![first];
        while let Some(after) = next.remove(&edge) {
            ring.push(std::mem::replace(&mut edge, after));
        }
        Some(ring)
    };
    std::iter::from_fn(ring).collect()
}

/// The triangles with the shortest chords, and their cost.
fn fill(ring: &[Edge]) -> (u32, Vec<[Edge; 3]>) {
    let last = ring.len() - 1;
    let with_apex = |apex: usize| {
        let (mut cost, mut triangles) = (0, vec![[ring[0], ring[apex], ring[last]]]);
        for side in [&ring[..=apex], &ring[apex..]].into_iter().filter(|side| side.len() > 2) {
            let (inner, more) = fill(side);
            cost += inner + chord_cost(side[0], side[side.len() - 1]);
            triangles.extend(more);
        }
        (cost, triangles)
    };
    (1..last).map(with_apex).min().unwrap_or_default()
}

fn chord_cost(a: Edge, b: Edge) -> u32 {
    // In half edges.
    let middle = |edge: Edge, axis: u32| 2 * (edge >> axis & 1) + u32::from(edge >> 3 == axis);
    let cost = |axis| match (middle(a, axis), middle(b, axis)) {
        (0, 0) | (2, 2) => IN_FACE,
        (a, b) => a.abs_diff(b).pow(2),
    };
    (0..3).map(cost).sum()
}

#[test]
fn no_case_has_a_chord_in_a_face() {
    for inside in 0..256 {
        assert!(rings(inside).iter().all(|ring| fill(ring).0 < IN_FACE), "{inside:08b}");
    }
}
