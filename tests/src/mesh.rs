//! Checks on triangle meshes.

use std::collections::HashSet;

use glam::Vec3;

/// The volume inside a mesh, positive if it is wound outward. It fails unless every edge has
/// exactly two triangles, which run along it in opposite directions.
pub fn closed_volume(positions: &[Vec3], triangles: &[[u32; 3]]) -> Result<f64, String> {
    let mut edges = HashSet::new();
    for edge in triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]) {
        if edge.0 == edge.1 || !edges.insert(edge) {
            return Err(format!("the edge {edge:?} is used twice in one direction"));
        }
    }
    if let Some(edge) = edges.iter().find(|(from, to)| !edges.contains(&(*to, *from))) {
        return Err(format!("the edge {edge:?} is open"));
    }
    let cone = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|at| (positions[at as usize] - positions[0]).as_dvec3());
        a.dot(b.cross(c)) / 6.0
    };
    Ok(triangles.iter().map(cone).sum())
}
