//! Adds patches, bones and clips to a model.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec2, Vec3, vec3};

use crate::figure::Weights;
use crate::mesh::Mesh;
use crate::model::{Bone, Model, Motion, Vertex};

/// Each side's sign along X, and the suffix of its bones.
pub const SIDES: [(f32, &str); 2] = [(1.0, "L"), (-1.0, "R")];

/// A place on a patch, its colour and its bones.
pub type Spot = (Vec3, Vec3, Weights);

pub fn on(bone: usize) -> Weights {
    between(bone, bone, 0.0)
}

pub fn between(first: usize, second: usize, share: f32) -> Weights {
    let share = share.clamp(0.0, 1.0);
    let slot = |bone, weight: f32| (if weight > 0.0 { bone } else { 0 }, weight);
    [slot(first, 1.0 - share), slot(second, share), (0, 0.0), (0, 0.0)]
}

/// From 0 at the first to 1 at the last, with equal shares for each stretch.
pub fn along(points: &[Vec3], share: f32) -> Vec3 {
    let place = share * (points.len() - 1) as f32;
    let first = (place as usize).min(points.len() - 2);
    points[first].lerp(points[first + 1], place - first as f32)
}

impl Model {
    pub fn add_bone(
        &mut self,
        name: impl Into<String>,
        parent: Option<usize>,
        joint: Vec3,
    ) -> usize {
        self.bones.push(Bone { name: name.into(), parent, joint });
        self.bones.len() - 1
    }

    /// A grid over the unit square. If it `is_closed`, its second direction wraps.
    pub fn add_patch(
        &mut self,
        [rows, columns]: [usize; 2],
        is_closed: bool,
        spot: impl Fn(f32, f32) -> Spot,
    ) {
        let width = columns + usize::from(!is_closed);
        let grid = |rows: usize, width: usize| {
            (0..rows).flat_map(move |row| (0..width).map(move |it| (row, it)))
        };
        let spots: Vec<_> = grid(rows + 1, width)
            .map(|(u, v)| spot(u as f32 / rows as f32, v as f32 / columns as f32))
            .collect();
        let quad = |(row, column): (usize, usize)| {
            let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)]
                .map(|(u, v)| (row + u) * width + (column + v) % width);
            [[a, b, c], [a, c, d]]
        };
        let positions = spots.iter().map(|spot| spot.0).collect();
        let mesh = Mesh { positions, triangles: grid(rows, columns).flat_map(quad).collect() };
        let first = self.vertices.len();
        let solid = mesh.triangles.iter().filter(|it| mesh.facing(**it).length() > 1e-9);
        self.triangles.extend(solid.map(|it| it.map(|corner| first + corner)));
        self.vertices.extend(spots.into_iter().zip(mesh.normals()).map(
            |((position, color, weights), normal)| Vertex {
                position,
                normal,
                uv: Vec2::ZERO,
                color,
                weights,
            },
        ));
    }

    pub fn add_egg(
        &mut self,
        grid: [usize; 2],
        centre: Vec3,
        radii: Vec3,
        color: Vec3,
        bone: usize,
    ) {
        self.add_patch(grid, true, |u, v| {
            let (width, z) = (PI * u).sin_cos();
            (
                centre
                    + radii
                        * Vec2::from_angle(TAU * v)
                            .extend(0.0)
                            .mul_add(Vec3::splat(width), Vec3::NEG_Z * z),
                color,
                on(bone),
            )
        });
    }

    /// A three-sided rod through `points`, which tapers. Its texture's u is its radius, by which an effect can widen it.
    pub fn add_rod(&mut self, points: &[Vec3], [root, tip]: [f32; 2], color: Vec3, bone: usize) {
        let (first, rows) = (self.vertices.len(), points.len() - 1);
        let radius = |u: f32| root + (tip - root) * u;
        self.add_patch([rows, 3], true, |u, v| {
            let tangent = (along(points, (u + 0.01).min(1.0)) - along(points, (u - 0.01).max(0.0)))
                .normalize();
            let side = tangent.cross(vec3(0.1, 1.0, 0.2)).normalize();
            (
                along(points, u) + Quat::from_axis_angle(tangent, TAU * v) * side * radius(u),
                color,
                on(bone),
            )
        });
        for (number, vertex) in self.vertices[first..].iter_mut().enumerate() {
            vertex.uv.x = radius((number / 3) as f32 / rows as f32);
        }
    }

    /// A cycle. `pose` gets its angle, turns the bones, and returns the root's place.
    pub fn add_cycle(
        &mut self,
        name: &'static str,
        seconds: f32,
        pose: impl Fn(f32, &mut [Quat]) -> Vec3,
    ) {
        let key = |key: u8| {
            let mut turns = vec![Quat::IDENTITY; self.bones.len()];
            (pose(TAU * f32::from(key) / 16.0, &mut turns), turns)
        };
        self.motions.push(Motion { name, seconds, keys: (0..=16).map(key).collect() });
    }
}
