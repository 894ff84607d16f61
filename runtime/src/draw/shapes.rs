//! The built-in meshes. Each spans -1 to 1, and points along +Z as Houdini's copies do.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, vec2};

use super::mesh::{Mesh, StoredVertex};

type Builder = fn() -> Mesh;

pub(crate) const SHAPES: [(&str, Builder); 7] = [
    ("cube", cube),
    ("sphere", sphere),
    ("cylinder", cylinder),
    ("cone", cone),
    ("octahedron", octahedron),
    ("rock", rock),
    ("quad", quad),
];

/// Around a round shape.
const SEGMENTS: u32 = 16;

fn corner(position: Vec3, normal: Vec3, uv: Vec2) -> StoredVertex {
    StoredVertex { position, u: uv.x, normal, v: uv.y, color: Vec3::ONE, point: 0 }
}

/// Joins corners, and numbers the points in the order that they appear.
fn mesh(corners: impl IntoIterator<Item = StoredVertex>) -> Mesh {
    let mut mesh = Mesh::welded(corners);
    mesh.vertices.iter_mut().zip(0..).for_each(|(vertex, point)| vertex.point = point);
    mesh
}

/// `cells` squares each way over the unit square.
fn grid(cells: [u32; 2], at: impl Fn(Vec2) -> StoredVertex) -> Vec<StoredVertex> {
    let square = |cell: u32| {
        [[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]].map(|[x, y]| {
            let (column, row) = (cell % cells[0] + x, cell / cells[0] + y);
            at(vec2(column as f32 / cells[0] as f32, row as f32 / cells[1] as f32))
        })
    };
    (0..cells[0] * cells[1]).flat_map(square).collect()
}

/// It has rows and columns enough to bend.
fn quad() -> Mesh {
    mesh(grid([6, 6], |uv| corner((2.0 * uv - 1.0).extend(0.0), Vec3::Z, uv)))
}

fn cube() -> Mesh {
    mesh((0..6).flat_map(|face| {
        let [out, across, up] = [0, 1, 2].map(|turn| Vec3::AXES[(face + turn) % 3]);
        let side = if face < 3 { 1.0 } else { -1.0 };
        grid([1, 1], |uv| {
            let flat = 2.0 * uv - 1.0;
            corner(side * (out + across * flat.x) + up * flat.y, side * out, uv)
        })
    }))
}

/// Spins an outline around Z. It gives a place and a normal, each as a radius and a height.
fn lathe(rings: u32, outline: impl Fn(f32) -> [Vec2; 2]) -> Vec<StoredVertex> {
    grid([SEGMENTS, rings], |uv| {
        let around = Vec2::from_angle(TAU * uv.x.fract());
        let [position, normal] = outline(uv.y).map(|flat| (around * flat.x).extend(flat.y));
        corner(position, normal.normalize(), uv)
    })
}

fn lid(height: f32) -> Vec<StoredVertex> {
    lathe(1, |radius| [vec2(radius, height), Vec2::Y * height])
}

fn sphere() -> Mesh {
    mesh(lathe(SEGMENTS * 5 / 8, |v| [Vec2::from_angle(PI * (v - 0.5)); 2]))
}

fn cylinder() -> Mesh {
    mesh([lathe(4, |v| [vec2(1.0, 2.0 * v - 1.0), Vec2::X]), lid(-1.0), lid(1.0)].concat())
}

fn cone() -> Mesh {
    mesh([lathe(4, |v| [vec2(1.0 - v, 2.0 * v - 1.0), vec2(2.0, 1.0)]), lid(-1.0)].concat())
}

fn octants() -> impl Iterator<Item = [Vec3; 3]> {
    (0..8).map(|octant| {
        [0, 1, 2].map(|axis| Vec3::AXES[axis] * if octant >> axis & 1 == 0 { 1.0 } else { -1.0 })
    })
}

fn faceted(points: impl Iterator<Item = Vec3>) -> Mesh {
    mesh(points.map(|point| corner(point, Vec3::ZERO, 0.5 + 0.5 * point.truncate())))
}

fn octahedron() -> Mesh {
    faceted(octants().flatten())
}

/// An octahedron, cut finer and dented.
fn rock() -> Mesh {
    let quarters = |[a, b, c]: [Vec3; 3]| {
        let [ab, bc, ca] = [a + b, b + c, c + a].map(Vec3::normalize);
        [a, ab, ca, ab, b, bc, ca, bc, c, ab, bc, ca]
    };
    faceted(octants().flat_map(quarters).map(|point| {
        let dents = (Vec3::splat(point.dot(Vec3::new(12.9, 7.8, 3.7))) * Vec3::new(1.0, 2.3, 3.1)
            + 1.0)
            .map(f32::sin);
        (0.8 * point + 0.2 * dents).clamp_length_max(1.0)
    }))
}
