//! The definition of a scene's picture, integrated on the CPU. It shares no code with the shaders.
//!
//! Density along a ray has a closed form, so only the light is sampled: in the middle of each step.

use std::f32::consts::PI;

use glam::{Quat, UVec2, Vec2, Vec3, uvec2, vec2, vec3};
use usva_fog::{Light, Source};

use super::{Density, Scene};
use crate::{Image, Point};

const SKY_DIRECTIONS: u32 = 96;

/// Close to a local light, no patch of a pixel is wider than this share of its distance from it,
const PATCH_SHARE: f32 = 0.1;
/// down to this many pixels,
const FINEST_PATCH: f32 = 1.0 / 512.0;
/// and no step is longer than this share.
const STEP_SHARE: f32 = 0.04;

impl Scene {
    /// The mean over each pixel of rays that cross the fog's bounds in this many steps. A pixel takes
    /// one ray, or four if the fog has edges, and both rays and steps crowd towards local lights.
    pub fn integrate(&self, steps: u32) -> Image {
        let [width, height] = self.size;
        let centre = |index: u32| uvec2(index % width, index / width).as_vec2() + 0.5;
        Image((0..width * height).map(|index| self.patch(centre(index), 1.0, steps)).collect())
    }

    /// The mean radiance over a square, in pixels.
    fn patch(&self, centre: Vec2, side: f32, steps: u32) -> Vec3 {
        let (eye, ray) = self.ray_through(centre);
        let spread = ray.distance(self.ray_through(centre + side * Vec2::X).1);
        let is_coarse = |bulb: Vec3| spread > PATCH_SHARE * ray.distance((bulb - eye).normalize());
        let has_edges = matches!(self.density, Density::Box { .. });
        if (side == 1.0 && has_edges) || (side > FINEST_PATCH && self.bulbs().any(is_coarse)) {
            let corners = [vec2(-1.0, -1.0), vec2(1.0, -1.0), vec2(-1.0, 1.0), Vec2::ONE];
            let quarter = |corner| self.patch(centre + 0.25 * side * corner, 0.5 * side, steps);
            return 0.25 * corners.into_iter().map(quarter).sum::<Vec3>();
        }
        let (enter, length) = chord(self.density.bounds(), eye, ray, f32::INFINITY);
        self.radiance_along(eye + enter * ray, ray, length, length / steps as f32)
    }

    /// The eye, and the direction through a place in pixels.
    pub fn ray_through(&self, place: Vec2) -> (Vec3, Vec3) {
        let world_from_view = self.camera.view_from_world.inverse();
        let projection = self.camera.clip_from_view;
        let clip = 2.0 * place / UVec2::from(self.size).as_vec2() - 1.0;
        let ray = vec3(clip.x / projection.x_axis.x, -clip.y / projection.y_axis.y, -1.0);
        (world_from_view.w_axis.truncate(), world_from_view.transform_vector3(ray.normalize()))
    }

    fn bulbs(&self) -> impl Iterator<Item = Vec3> {
        self.lights.iter().filter_map(|light| match light.source {
            Source::Point { position } | Source::Spot { position, .. } => Some(position),
            _ => None,
        })
    }

    fn radiance_along(&self, start: Vec3, ray: Vec3, length: f32, longest: f32) -> Vec3 {
        let (mut radiance, mut in_front, mut travelled) = (Vec3::ZERO, 0.0, 0.0);
        while travelled < 0.9999 * length {
            let from = start + travelled * ray;
            let step = (self.bulbs().map(|bulb| STEP_SHARE * bulb.distance(from)))
                .fold(longest.min(length - travelled), f32::min)
                .max(1e-6 * length);
            let column = self.column(from, ray, step);
            if column > 0.0 {
                let light = self.light_towards_eye(from + 0.5 * step * ray, ray);
                radiance += self.transmittance(in_front + 0.5 * column)
                    * self.medium.scattering
                    * column
                    * light;
                in_front += column;
            }
            travelled += step;
        }
        radiance
    }

    fn light_towards_eye(&self, at: Vec3, ray: Vec3) -> Vec3 {
        let share = |towards: Vec3, distance| {
            self.phase(towards.dot(ray)) * self.transmittance(self.column(at, towards, distance))
        };
        let mut sum = Vec3::ZERO;
        for light in &self.lights {
            let (towards, distance, irradiance) = incident(light, at);
            sum += irradiance * share(towards, distance);
        }
        if self.sky != Vec3::ZERO {
            // Around the ray, each band has one value of the phase.
            let turn = Quat::from_rotation_arc(Vec3::Z, ray);
            let all: Vec3 = (0..SKY_DIRECTIONS)
                .map(|index| share(turn * sky_direction(index), f32::INFINITY))
                .sum();
            sum += self.sky * all * (4.0 * PI / SKY_DIRECTIONS as f32);
        }
        sum
    }

    fn phase(&self, cosine: f32) -> f32 {
        let lobe = |g: f32| {
            let base = 1.0 + g * g - 2.0 * g * cosine;
            (1.0 - g * g) / (4.0 * PI * base * base.sqrt())
        };
        (1.0 - self.medium.blend) * lobe(self.medium.g1) + self.medium.blend * lobe(self.medium.g2)
    }

    fn transmittance(&self, column: f32) -> Vec3 {
        (-column * (self.medium.scattering + self.medium.absorption)).exp()
    }

    /// Density integrated along a ray.
    fn column(&self, from: Vec3, ray: Vec3, reach: f32) -> f32 {
        match &self.density {
            Density::Box { min, max, density } => density * chord((*min, *max), from, ray, reach).1,
            Density::Points { points, .. } => {
                points.iter().map(|point| kernel_column(point, from, ray, reach)).sum()
            }
        }
    }
}

/// Where a ray enters a box, and how far it runs inside.
fn chord((min, max): (Vec3, Vec3), from: Vec3, ray: Vec3, reach: f32) -> (f32, f32) {
    let [low, high] = [min, max].map(|corner| (corner - from) / ray);
    let enter = low.min(high).max_element().max(0.0);
    (enter, (low.max(high).min_element().min(reach) - enter).max(0.0))
}

/// In radii from the ray's nearest approach, the kernel is `(h - t²)³`.
fn kernel_column(point: &Point, from: Vec3, ray: Vec3, reach: f32) -> f32 {
    let offset = (point.position - from) * point.radius.recip();
    let nearest = offset.dot(ray);
    let h = 1.0 - (offset - nearest * ray).length_squared();
    if h <= 0.0 {
        return 0.0;
    }
    let integral = |t: f32| {
        let t = t.clamp(-h.sqrt(), h.sqrt());
        let square = t * t;
        t * (h * h * h - square * (h * h - square * (0.6 * h - square / 7.0)))
    };
    point.density * point.radius * (integral(reach / point.radius - nearest) - integral(-nearest))
}

/// The direction and the distance to a light, and its irradiance.
fn incident(light: &Light, at: Vec3) -> (Vec3, f32, Vec3) {
    let bulb = |position: Vec3| {
        let (towards, distance) = (position - at).normalize_and_length();
        (towards, distance, light.color / (distance * distance))
    };
    match light.source {
        Source::Directional { direction } => (-direction.normalize(), f32::INFINITY, light.color),
        Source::Point { position } => bulb(position),
        Source::Spot { position, direction, inner_angle, outer_angle } => {
            let (towards, distance, irradiance) = bulb(position);
            let cone =
                (outer_angle - direction.angle_between(-towards)) / (outer_angle - inner_angle);
            (towards, distance, irradiance * cone.clamp(0.0, 1.0))
        }
        other => panic!("scenes define no light like {other:?}"),
    }
}

/// Bands of equal area, each turned from the last by the golden angle.
fn sky_direction(index: u32) -> Vec3 {
    let z = 1.0 - (2 * index + 1) as f32 / SKY_DIRECTIONS as f32;
    let (sine, cosine) = (index as f32 * PI * (3.0 - 5f32.sqrt())).sin_cos();
    (vec3(cosine, sine, 0.0) * (1.0 - z * z).sqrt()).with_z(z)
}
