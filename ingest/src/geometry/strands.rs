//! Rebuilds curves from loose edges, in whatever order and direction a file lists them.

use std::collections::HashSet;

/// A run of edges with no branch along it.
#[derive(Debug, PartialEq)]
pub(crate) struct Strand {
    pub points: Vec<u32>,
    pub closed: bool,
    /// The number of its first edge, whose attributes it takes.
    pub edge: usize,
}

/// Strands end at tips and at branches. Each starts at its lower-numbered end, which in exported
/// hair is the root. An edge that is listed twice, or joins a point to itself, counts once or never.
pub(crate) fn join_edges(edges: &[[u32; 2]]) -> Vec<Strand> {
    let mut seen = HashSet::new();
    let distinct = edges
        .iter()
        .enumerate()
        .filter(|(_, [a, b])| a != b && seen.insert([*a.min(b), *a.max(b)]));
    let mut links: Vec<(u32, u32, usize)> =
        distinct.flat_map(|(edge, &[a, b])| [(a, b, edge), (b, a, edge)]).collect();
    links.sort_unstable();
    let links_of = |point: u32| {
        &links[links.partition_point(|link| link.0 < point)
            ..links.partition_point(|link| link.0 <= point)]
    };

    let (mut used, mut strands) = (vec![false; edges.len()], Vec::new());
    // Whatever the walks from tips and branches leave is a loop.
    for wants_loops in [false, true] {
        for &(start, second, edge) in &links {
            if used[edge] || (links_of(start).len() == 2) != wants_loops {
                continue;
            }
            used[edge] = true;
            let mut points = vec![start, second];
            while let [one, other] = links_of(points[points.len() - 1])
                && let Some(&(_, next, edge)) = [one, other].into_iter().find(|link| !used[link.2])
            {
                used[edge] = true;
                points.push(next);
            }
            let closed = points.pop_if(|last| *last == start).is_some();
            strands.push(Strand { points, closed, edge });
        }
    }
    strands.sort_by_key(|strand| strand.points[0]);
    strands
}

#[test]
fn scrambled_edges_become_lines_loops_and_branches() {
    let edges =
        [[2, 1], [7, 5], [9, 10], [0, 1], [5, 6], [3, 2], [6, 7], [9, 8], [11, 9], [1, 2], [4, 4]];
    let found: Vec<_> = join_edges(&edges)
        .into_iter()
        .map(|strand| (strand.points, strand.closed, strand.edge))
        .collect();
    let expected = [
        (vec![0, 1, 2, 3], false, 3),
        (vec![5, 6, 7], true, 4),
        (vec![8, 9], false, 7),
        (vec![9, 10], false, 2),
        (vec![9, 11], false, 8),
    ];
    assert_eq!(found, expected);
}
