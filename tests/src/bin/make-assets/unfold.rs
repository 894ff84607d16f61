//! Cuts each part of the figure into two halves, and flattens them at one scale into an atlas.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3, vec2};

use crate::{figure::Figure, mesh::Mesh, skeleton::*};

/// The mesh with its vertices split at the seams.
#[derive(Default)]
pub struct Atlas {
    /// The figure's vertex that each one copies.
    pub sources: Vec<usize>,
    pub uvs: Vec<Vec2>,
    pub triangles: Vec<[usize; 3]>,
}

/// In every chart v runs away from the head, as glTF's runs down a picture.
pub fn unfold(figure: &Figure) -> Atlas {
    const ROW: f32 = 1.85;
    const GAP: f32 = 0.02;
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for &triangle in &figure.mesh.triangles {
        let part = part_of(figure, triangle);
        let centre = figure.mesh.corners(triangle).iter().sum::<Vec3>() / 3.0;
        let (origin, _, front) = axes(part);
        groups.entry((part, (centre - origin).dot(front) > 0.0)).or_default().push(triangle);
    }
    let mut charts: Vec<_> =
        groups.iter().map(|(&half, triangles)| flatten(&figure.mesh, half, triangles)).collect();
    charts.sort_by(|a, b| b.size().y.total_cmp(&a.size().y));
    let (mut atlas, mut corner) = (Atlas::default(), Vec2::splat(GAP));
    for chart in charts {
        if corner.x + chart.size().x > ROW {
            corner = vec2(GAP, atlas.size().y + GAP);
        }
        atlas.triangles.extend(chart.triangles.iter().map(|t| t.map(|v| v + atlas.sources.len())));
        atlas.uvs.extend(chart.uvs.iter().map(|uv| uv + corner));
        atlas.sources.extend(&chart.sources);
        corner.x += chart.size().x + GAP;
    }
    let side = atlas.size().max_element() + GAP;
    atlas.uvs.iter_mut().for_each(|uv| *uv /= side);
    atlas
}

impl Atlas {
    fn size(&self) -> Vec2 {
        self.uvs.iter().copied().fold(Vec2::ZERO, Vec2::max)
    }
}

/// The first bone of the part that weighs most on the triangle.
fn part_of(figure: &Figure, triangle: [usize; 3]) -> usize {
    let mut sums = [0.0f32; BONES];
    for (bone, weight) in triangle.iter().flat_map(|&vertex| figure.weights[vertex]) {
        let part = match left_twin(bone) {
            SPINE | CHEST | SHOULDER => HIPS,
            HEAD | FOREARM | SHIN => bone - 1,
            _ => bone,
        };
        sums[part] += weight;
    }
    (0..BONES).max_by(|&a, &b| sums[a].total_cmp(&sums[b])).unwrap_or(HIPS)
}

/// A point on the plane that halves a part, the direction of v, and the plane's normal.
fn axes(part: usize) -> (Vec3, Vec3, Vec3) {
    match left_twin(part) {
        HIPS => (Vec3::ZERO, Vec3::NEG_Y, Vec3::Z),
        NECK => (Vec3::ZERO, Vec3::NEG_Y, Vec3::X),
        FOOT => (joint(part), Vec3::new(0.0, -0.6, 0.8), Vec3::X),
        HAND => (joint(part), offset(part).normalize(), Vec3::Z),
        _ => (joint(part), offset(part + 1).normalize(), Vec3::Z),
    }
}

/// Projects a half, then relaxes it until its triangles are as rigid as possible.
fn flatten(mesh: &Mesh, (part, is_front): (usize, bool), triangles: &[[usize; 3]]) -> Atlas {
    let mut sources = triangles.concat();
    sources.sort_unstable();
    sources.dedup();
    let (_, down, front) = axes(part);
    let right = if is_front { front.cross(down) } else { down.cross(front) };
    let project = |&v: &usize| vec2(mesh.positions[v].dot(right), mesh.positions[v].dot(down));
    let mut uvs: Vec<_> = sources.iter().map(project).collect();
    let shapes: Vec<_> = triangles.iter().map(|&triangle| true_sides(mesh, triangle)).collect();
    let triangles: Vec<_> =
        triangles.iter().map(|t| t.map(|v| sources.partition_point(|&s| s < v))).collect();
    let mut velocities = vec![Vec2::ZERO; uvs.len()];
    for _ in 0..600 {
        let mut pulls = vec![Vec3::ZERO; uvs.len()];
        for (&[a, b, c], shape) in triangles.iter().zip(&shapes) {
            let edges = [(a, b), (b, c), (c, a)].into_iter().zip(shape);
            let fits = edges.clone().map(|((from, to), side)| {
                vec2(side.dot(uvs[to] - uvs[from]), side.perp_dot(uvs[to] - uvs[from]))
            });
            let rotation = fits.sum::<Vec2>().normalize_or(Vec2::X);
            for ((from, to), &side) in edges {
                // Short sides are stiffer, or small triangles would fold to spare large ones.
                let error = uvs[to] - uvs[from] - rotation.rotate(side);
                pulls[from] += error.extend(1.0) / side.length();
                pulls[to] += (-error).extend(1.0) / side.length();
            }
        }
        for ((uv, velocity), pull) in uvs.iter_mut().zip(&mut velocities).zip(pulls) {
            *velocity = 0.9 * *velocity + 0.7 * pull.truncate() / pull.z;
            *uv += *velocity;
        }
    }
    untangle(&mut uvs, &triangles);
    let low = uvs.iter().copied().fold(Vec2::MAX, Vec2::min);
    Atlas { sources, uvs: uvs.iter().map(|uv| uv - low).collect(), triangles }
}

/// Moves the corners of mirrored triangles towards the middle of their neighbours.
fn untangle(uvs: &mut [Vec2], triangles: &[[usize; 3]]) {
    for &[a, b, c] in triangles.iter().cycle().take(100 * triangles.len()) {
        if (uvs[b] - uvs[a]).perp_dot(uvs[c] - uvs[a]) < -1e-6 {
            continue;
        }
        for vertex in [a, b, c] {
            let around = triangles.iter().filter(|triangle| triangle.contains(&vertex)).flatten();
            let sum: Vec3 = around.map(|&next| uvs[next].extend(1.0)).sum();
            uvs[vertex] = uvs[vertex].lerp(sum.truncate() / sum.z, 0.3);
        }
    }
}

/// The triangle's sides, laid flat with v downwards.
fn true_sides(mesh: &Mesh, triangle: [usize; 3]) -> [Vec2; 3] {
    let [a, b, c] = mesh.corners(triangle);
    let u = (b - a).normalize();
    let v = u.cross(mesh.facing(triangle).normalize());
    [b - a, c - b, a - c].map(|side| vec2(side.dot(u), side.dot(v)))
}
