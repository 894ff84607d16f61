//! A skinned mesh with its clips, as a file holds it. No bone is turned at rest.

use glam::{Quat, Vec2, Vec3};

use crate::figure::Weights;

#[derive(Default)]
pub struct Model {
    pub name: &'static str,
    /// The first is the root.
    pub bones: Vec<Bone>,
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[usize; 3]>,
    pub motions: Vec<Motion>,
}

pub struct Bone {
    pub name: String,
    pub parent: Option<usize>,
    pub joint: Vec3,
}

#[derive(Clone, Copy)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
    pub color: Vec3,
    pub weights: Weights,
}

pub struct Motion {
    pub name: &'static str,
    pub seconds: f32,
    /// Evenly spaced, with both ends: the root's place, and each bone's turn against its parent.
    pub keys: Vec<(Vec3, Vec<Quat>)>,
}
