//! A character's vertices and triangles, and how the triangles meet.

use std::collections::HashMap;

use glam::{DVec3, Vec3};

use super::skeleton::Skeleton;
use super::{Fit, SkinVertex};
use crate::{Corner, Error, Pack, Result};

/// Corners nearer than this share of the mesh's size count as one place.
const WELD: f32 = 1e-6;

pub(super) struct Gathered {
    pub vertices: Vec<SkinVertex>,
    /// The pack's point for each.
    pub points: Vec<u32>,
    pub triangles: Vec<[u32; 3]>,
}

/// In the rest pose, in model space. Triangles that are not finite are left out.
pub(super) fn gather(pack: &Pack, fit: &Fit, skeleton: &mut Skeleton) -> Result<Gathered> {
    let corners = pack.unfolded_corners(fit.unfolding.as_deref())?;
    let (mut vertices, mut points, mut numbers) = (Vec::new(), Vec::new(), HashMap::new());
    let mut number = |Corner { point, position, normal, uv, color }: Corner| {
        let bits = |values: Vec3| values.to_array().map(f32::to_bits);
        *numbers.entry((point, [normal, uv.extend(0.0), color].map(bits))).or_insert_with(|| {
            let mut vertex = SkinVertex { position, normal, uv, color, ..SkinVertex::default() };
            skeleton.attach(&mut vertex, point as usize);
            vertices.push(vertex);
            points.push(point);
            vertices.len() as u32 - 1
        })
    };
    let triangles: Vec<[u32; 3]> = (corners.as_chunks::<3>().0.iter())
        .filter(|triangle| triangle.iter().all(|corner| corner.position.is_finite()))
        .map(|triangle| triangle.map(&mut number))
        .collect();
    if triangles.is_empty() {
        return Err(Error::new("a character needs faces, and this file has none", "Export a mesh"));
    }
    Ok(Gathered { vertices, points, triangles })
}

/// Measured from the middle, so that a hole costs little.
pub(super) fn volume(vertices: &[SkinVertex], triangles: &[[u32; 3]]) -> f32 {
    let middle =
        vertices.iter().map(|it| it.position.as_dvec3()).sum::<DVec3>() / vertices.len() as f64;
    let cone = |corners: &[u32; 3]| {
        let [a, b, c] =
            corners.map(|corner| vertices[corner as usize].position.as_dvec3() - middle);
        a.dot(b.cross(c)) / 6.0
    };
    (triangles.iter().map(cone).sum::<f64>().abs() as f32).min(f32::MAX)
}

/// Each edge pairs with one that runs the other way, or failing that with one that runs the same.
pub(super) fn neighbours(vertices: &[SkinVertex], triangles: &[[u32; 3]]) -> Vec<[u32; 3]> {
    let places = weld(vertices);
    let mut across = vec![[u32::MAX; 3]; triangles.len()];
    for is_wound_alike in [true, false] {
        let mut waiting: HashMap<[u32; 2], Vec<usize>> = HashMap::new();
        for (number, triangle) in triangles.iter().enumerate() {
            let ends = triangle.map(|vertex| places[vertex as usize]);
            if ends[0] == ends[1] || ends[1] == ends[2] || ends[2] == ends[0] {
                continue;
            }
            for corner in 0..3 {
                let (own, across) = (3 * number + corner, across.as_flattened_mut());
                if across[own] != u32::MAX {
                    continue;
                }
                let [from, to] = [1, 2].map(|turn| ends[(corner + turn) % 3]);
                let wanted = if is_wound_alike { [to, from] } else { [from, to] };
                match waiting.get_mut(&wanted).and_then(Vec::pop) {
                    Some(other) => (across[own], across[other]) = (other as u32, own as u32),
                    None => waiting.entry([from, to]).or_default().push(own),
                }
            }
        }
    }
    across
}

/// A number for each vertex, which those in one place share.
fn weld(vertices: &[SkinVertex]) -> Vec<u32> {
    let reach = vertices.iter().map(|each| each.position.abs().max_element()).fold(0.0, f32::max);
    let mut places = HashMap::new();
    let place = |vertex: &SkinVertex| {
        let next = places.len() as u32;
        *places.entry((vertex.position / (reach * WELD)).round().as_ivec3()).or_insert(next)
    };
    vertices.iter().map(place).collect()
}
