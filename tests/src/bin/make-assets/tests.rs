//! Checks coarse versions of the assets.

use std::collections::HashSet;

use crate::{anatomy::body, figure::Figure, mesh::Mesh, skeleton::side, skull::skull};

fn assert_closed_and_outward(mesh: &Mesh) {
    let edges: HashSet<_> = mesh.edges().collect();
    assert_eq!(edges.len(), 3 * mesh.triangles.len());
    assert!(edges.iter().all(|&(from, to)| edges.contains(&(to, from))));
    let volume: f32 = mesh.triangles.iter().map(|&t| mesh.corners(t)[0].dot(mesh.facing(t))).sum();
    assert!(volume > 0.0);
}

#[test]
fn the_skull_is_closed() {
    assert_closed_and_outward(&skull(0.5, 4000));
}

#[test]
fn the_figure_is_closed_and_its_weights_sum_to_one_on_their_own_side() {
    let figure = Figure::new(&body(), 0.02, 4000);
    assert_closed_and_outward(&figure.mesh);
    for (position, weights) in figure.mesh.positions.iter().zip(&figure.weights) {
        assert!((weights.iter().map(|(_, weight)| weight).sum::<f32>() - 1.0).abs() < 1e-5);
        assert!(weights.iter().all(|&(bone, _)| side(bone) * position.x >= 0.0));
    }
}
