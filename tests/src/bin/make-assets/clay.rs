//! Sculpts a symmetric distance field, by adding and carving shapes in turn.

use glam::{Affine3A, EulerRot, Quat, Vec3};

/// Turns by degrees: first a roll about z, then a pitch about x, then a yaw about y.
pub fn turn(pitch: f32, yaw: f32, roll: f32) -> Quat {
    Quat::from_euler(EulerRot::YXZ, yaw.to_radians(), pitch.to_radians(), roll.to_radians())
}

pub enum Shape {
    Egg { centre: Vec3, radii: Vec3, unturn: Quat },
    Block { centre: Vec3, half: Vec3, rounding: f32, unturn: Quat },
    Rod { start: Vec3, end: Vec3, radii: [f32; 2] },
}

type Triple = [f32; 3];

pub fn egg(centre: Triple, radii: Triple) -> Shape {
    Shape::Egg { centre: centre.into(), radii: radii.into(), unturn: Quat::IDENTITY }
}

pub fn block(centre: Triple, half: Triple, rounding: f32) -> Shape {
    Shape::Block { centre: centre.into(), half: half.into(), rounding, unturn: Quat::IDENTITY }
}

pub fn rod(start: Triple, start_radius: f32, end: Triple, end_radius: f32) -> Shape {
    Shape::Rod { start: start.into(), end: end.into(), radii: [start_radius, end_radius] }
}

impl Shape {
    /// Turns an egg or a block about its centre.
    pub fn turned(mut self, pitch: f32, yaw: f32, roll: f32) -> Self {
        if let Self::Egg { unturn, .. } | Self::Block { unturn, .. } = &mut self {
            *unturn = turn(pitch, yaw, roll).inverse();
        }
        self
    }

    fn distance(&self, point: Vec3) -> f32 {
        match *self {
            Self::Egg { centre, radii, unturn } => {
                let scaled = unturn * (point - centre) / radii;
                let slope = (scaled.normalize_or(Vec3::X) / radii).length();
                (scaled.length() - 1.0) / slope
            }
            Self::Block { centre, half, rounding, unturn } => {
                let beyond = (unturn * (point - centre)).abs() - half + rounding;
                beyond.max(Vec3::ZERO).length() + beyond.max_element().min(0.0) - rounding
            }
            Self::Rod { start, end, radii: [first, last] } => {
                let axis = end - start;
                let along = ((point - start).dot(axis) / axis.length_squared()).clamp(0.0, 1.0);
                point.distance(start + axis * along) - first - (last - first) * along
            }
        }
    }
}

struct Stroke {
    shape: Shape,
    to_local: Affine3A,
    blend: f32,
    /// The bone that the added clay belongs to, or none if the stroke carves.
    bone: Option<usize>,
}

/// Only the half at positive x is sculpted; the other mirrors it.
#[derive(Default)]
pub struct Clay {
    strokes: Vec<Stroke>,
    /// The frame in which the next shapes are given.
    pub frame: Affine3A,
    /// The bone that the next shapes belong to.
    pub bone: usize,
}

impl Clay {
    /// Joins `shape` on, with a fillet about `blend` wide.
    pub fn add(&mut self, blend: f32, shape: Shape) {
        let to_local = self.frame.inverse();
        self.strokes.push(Stroke { shape, to_local, blend, bone: Some(self.bone) });
    }

    pub fn carve(&mut self, blend: f32, shape: Shape) {
        self.strokes.push(Stroke { shape, to_local: self.frame.inverse(), blend, bone: None });
    }

    pub fn distance(&self, point: Vec3) -> f32 {
        self.strokes.iter().fold(f32::MAX, |so_far, stroke| {
            let distance = stroke.distance(point);
            match stroke.bone {
                Some(_) => smooth_min(so_far, distance, stroke.blend),
                None => -smooth_min(-so_far, distance, stroke.blend),
            }
        })
    }

    /// The bone of the nearest shape.
    pub fn bone_at(&self, point: Vec3) -> usize {
        let added = self.strokes.iter().filter_map(|s| Some((s.bone?, s.distance(point))));
        added.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(bone, _)| bone)
    }
}

impl Stroke {
    fn distance(&self, point: Vec3) -> f32 {
        self.shape.distance(self.to_local.transform_point3(point.with_x(point.x.abs())))
    }
}

fn smooth_min(a: f32, b: f32, blend: f32) -> f32 {
    let overlap = (blend - (a - b).abs()).max(0.0);
    a.min(b) - overlap * overlap / (4.0 * blend)
}
