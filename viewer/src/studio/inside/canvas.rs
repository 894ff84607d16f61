//! Dots and lines in the world, drawn into a picture.

use std::f32::consts::TAU;

use glam::{Mat4, Vec2, Vec3, Vec4};

use crate::studio::Picture;

pub type Color = [u8; 3];

const RING_SIDES: u32 = 32;

pub struct Canvas<'a> {
    texels: &'a mut [[u8; 4]],
    size: [u32; 2],
    clip_from_world: Mat4,
    /// Of the dots, in metres.
    depths: Vec<f32>,
}

/// So that what is drawn next stands out.
pub fn dim(picture: &mut Picture) {
    let colors = picture.texels.chunks_exact_mut(4).flat_map(|texel| &mut texel[..3]);
    colors.for_each(|channel| *channel /= 3);
}

impl<'a> Canvas<'a> {
    pub fn on(picture: &'a mut Picture) -> Self {
        picture.enlarge();
        let camera = picture.camera.matrices(picture.size);
        Self {
            texels: picture.texels.as_chunks_mut().0,
            size: picture.size,
            clip_from_world: camera.clip_from_view * camera.view_from_world,
            depths: Vec::new(),
        }
    }

    /// A square of `side` pixels, hidden by nearer dots.
    pub fn dot(&mut self, position: Vec3, side: u32, color: Color) {
        let clip = self.clip_from_world * position.extend(1.0);
        if walls(clip).iter().all(|inside| *inside >= 0.0) {
            self.depths.resize(self.texels.len(), f32::INFINITY);
            let corner = self.pixel(clip) - 0.5 * (side - 1) as f32;
            for step in 0..side * side {
                let index =
                    self.index(corner + Vec2::new((step % side) as f32, (step / side) as f32));
                if clip.w < self.depths[index] {
                    self.depths[index] = clip.w;
                    self.texels[index][..3].copy_from_slice(&color);
                }
            }
        }
    }

    pub fn line(&mut self, ends: [Vec3; 2], color: Color) {
        let [start, end] = ends.map(|end| self.clip_from_world * end.extend(1.0));
        let (mut first, mut last) = (0.0f32, 1.0f32);
        for (before, after) in walls(start).into_iter().zip(walls(end)) {
            match (before >= 0.0, after >= 0.0) {
                (true, true) => {}
                (true, false) => last = last.min(before / (before - after)),
                (false, true) => first = first.max(before / (before - after)),
                (false, false) => return,
            }
        }
        let [start, end] = [first, last].map(|share| self.pixel(start.lerp(end, share)));
        let steps = (end - start).abs().max_element().ceil().clamp(1.0, 1e4);
        for step in (0..=steps as u32).filter(|_| first <= last && (end - start).is_finite()) {
            let index = self.index(start.lerp(end, step as f32 / steps));
            for (channel, new) in self.texels[index].iter_mut().zip(color) {
                *channel = channel.midpoint(new);
            }
        }
    }

    /// The cube from 0 to 1, placed.
    pub fn cube(&mut self, to_world: Mat4, color: Color) {
        for axis in 0..3 {
            let [along, across, up] = [0, 1, 2].map(|turn| Vec3::AXES[(axis + turn) % 3]);
            for start in [Vec3::ZERO, across, up, across + up] {
                self.line([start, start + along].map(|it| to_world.transform_point3(it)), color);
            }
        }
    }

    pub fn cylinder(&mut self, ends: [Vec3; 2], radius: f32, color: Color) {
        let (across, up) = (ends[1] - ends[0]).normalize_or(Vec3::Y).any_orthonormal_pair();
        for end in ends {
            self.ring(end, [across, up].map(|it| radius * it), color);
        }
        for side in [across, up, -across, -up] {
            self.line(ends.map(|end| end + radius * side), color);
        }
    }

    pub fn capsule(&mut self, ends: [Vec3; 2], radius: f32, color: Color) {
        self.cylinder(ends, radius, color);
        let along = (ends[1] - ends[0]).normalize_or(Vec3::Y);
        for side in <[Vec3; 2]>::from(along.any_orthonormal_pair()) {
            ends.iter().for_each(|end| self.ring(*end, [radius * along, radius * side], color));
        }
    }

    fn ring(&mut self, centre: Vec3, [across, up]: [Vec3; 2], color: Color) {
        let corner = |number: u32| {
            let (sine, cosine) = (TAU * number as f32 / RING_SIDES as f32).sin_cos();
            centre + cosine * across + sine * up
        };
        (0..RING_SIDES).for_each(|side| self.line([corner(side), corner(side + 1)], color));
    }

    fn pixel(&self, clip: Vec4) -> Vec2 {
        let [width, height] = self.size.map(|side| side as f32);
        Vec2::new(width * (0.5 + 0.5 * clip.x / clip.w), height * (0.5 - 0.5 * clip.y / clip.w))
    }

    fn index(&self, pixel: Vec2) -> usize {
        let [width, height] = self.size;
        ((pixel.y as u32).min(height - 1) * width + (pixel.x as u32).min(width - 1)) as usize
    }
}

/// How far inside each wall of the frustum a place is. Depth is reversed, and has no far wall.
fn walls(clip: Vec4) -> [f32; 5] {
    [clip.w - clip.x, clip.w + clip.x, clip.w - clip.y, clip.w + clip.y, clip.w - clip.z]
}
