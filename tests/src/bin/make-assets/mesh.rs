//! Closed triangle meshes, made from clay by surface nets.

use std::collections::HashMap;

use glam::{IVec3, Vec3, ivec3};

use crate::clay::Clay;

#[derive(Clone)]
pub struct Mesh {
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[usize; 3]>,
}

impl Mesh {
    /// Meshes the clay between `low` and `high`, which must leave a margin around it.
    pub fn of(clay: &Clay, low: Vec3, high: Vec3, cell: f32) -> Self {
        let mut grid = Grid::sample(clay, low, high, cell);
        while grid.fill_pinches() {}
        let mut mesh = Self { positions: Vec::new(), triangles: Vec::new() };
        let mut vertex_of = HashMap::new();
        for at in cells(grid.size - 1) {
            for axis in 0..3 {
                let [along, u, v] = [0, 1, 2].map(|step| IVec3::AXES[(axis + step) % 3]);
                if grid.is_inside(at) == grid.is_inside(at + along) {
                    continue;
                }
                let [a, b, c, d] = [at - u - v, at - v, at, at - u].map(|cube| {
                    *vertex_of.entry(cube).or_insert_with(|| {
                        mesh.positions.push(low + (cube.as_vec3() + 0.5) * cell);
                        mesh.positions.len() - 1
                    })
                });
                let (b, d) = if grid.is_inside(at) { (b, d) } else { (d, b) };
                mesh.triangles.extend([[a, b, c], [a, c, d]]);
            }
        }
        for _ in 0..3 {
            mesh.positions = mesh.blur(&mesh.positions, 2);
            let normals = mesh.normals();
            for (position, normal) in mesh.positions.iter_mut().zip(normals) {
                *position -= normal * clay.distance(*position).clamp(-0.5 * cell, 0.5 * cell);
            }
        }
        mesh
    }

    pub fn corners(&self, triangle: [usize; 3]) -> [Vec3; 3] {
        triangle.map(|vertex| self.positions[vertex])
    }

    /// Normal to the triangle, and twice its area long.
    pub fn facing(&self, triangle: [usize; 3]) -> Vec3 {
        let [a, b, c] = self.corners(triangle);
        (b - a).cross(c - a)
    }

    pub fn normals(&self) -> Vec<Vec3> {
        let mut sums = vec![Vec3::ZERO; self.positions.len()];
        for &triangle in &self.triangles {
            triangle.iter().for_each(|&vertex| sums[vertex] += self.facing(triangle));
        }
        sums.into_iter().map(|sum| sum.normalize_or(Vec3::Y)).collect()
    }

    /// Each edge once in each direction.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        self.triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)])
    }

    /// Averages each vertex's value with its neighbours', `passes` times.
    pub fn blur<T>(&self, values: &[T], passes: usize) -> Vec<T>
    where
        T: Copy + std::ops::AddAssign + std::ops::DivAssign<f32>,
    {
        let mut counts = vec![1.0; values.len()];
        self.edges().for_each(|(from, _)| counts[from] += 1.0);
        (0..passes).fold(values.to_vec(), |values, _| {
            let mut sums = values.clone();
            self.edges().for_each(|(from, to)| sums[from] += values[to]);
            sums.iter_mut().zip(&counts).for_each(|(sum, &count)| *sum /= count);
            sums
        })
    }
}

pub fn bounds(points: &[Vec3]) -> (Vec3, Vec3) {
    points.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), &p| (low.min(p), high.max(p)))
}

fn cells(size: IVec3) -> impl Iterator<Item = IVec3> {
    (0..size.z)
        .flat_map(move |z| (0..size.y).flat_map(move |y| (0..size.x).map(move |x| ivec3(x, y, z))))
}

struct Grid {
    size: IVec3,
    inside: Vec<bool>,
}

impl Grid {
    fn sample(clay: &Clay, low: Vec3, high: Vec3, cell: f32) -> Self {
        let blocks = ((high - low) / (4.0 * cell)).ceil().as_ivec3();
        let size = blocks * 4;
        let mut grid = Self { size, inside: vec![false; size.element_product() as usize] };
        for block in cells(blocks) {
            let middle = clay.distance(low + (block.as_vec3() * 4.0 + 1.5) * cell);
            for at in cells(IVec3::splat(4)).map(|offset| block * 4 + offset) {
                let is_far = middle.abs() > 4.0 * cell;
                let distance =
                    if is_far { middle } else { clay.distance(low + at.as_vec3() * cell) };
                let index = grid.index(at);
                grid.inside[index] = distance < 0.0;
            }
        }
        grid
    }

    fn index(&self, at: IVec3) -> usize {
        ((at.z * self.size.y + at.y) * self.size.x + at.x) as usize
    }

    fn is_inside(&self, at: IVec3) -> bool {
        self.inside[self.index(at)]
    }

    /// Fills cubes where the surface touches itself, which one vertex cannot represent.
    fn fill_pinches(&mut self) -> bool {
        // Each face's corners, then those on one of its diagonals, as bits.
        const FACES: [(u8, u8); 6] =
            [(0x0f, 0x09), (0xf0, 0x90), (0x33, 0x21), (0xcc, 0x84), (0x55, 0x41), (0xaa, 0x82)];
        let mut has_filled = false;
        for at in cells(self.size - 1) {
            let corners = [0, 1, 2, 3, 4, 5, 6, 7]
                .map(|bit| self.index(at + ivec3(bit & 1, bit >> 1 & 1, bit >> 2)));
            let bits = corners.iter().rfold(0, |bits, &c| bits << 1 | u8::from(self.inside[c]));
            let face = FACES.iter().find(|(all, two)| [*two, all ^ two].contains(&(bits & all)));
            let is_across = [0x81, 0x42, 0x24, 0x18].iter().any(|&two| two == bits || two == !bits);
            if let Some(fill) = face.map(|face| face.0).or(is_across.then_some(0xff)) {
                (0..8).for_each(|bit| self.inside[corners[bit]] |= fill >> bit & 1 == 1);
                has_filled = true;
            }
        }
        has_filled
    }
}
