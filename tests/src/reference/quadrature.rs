//! The definition of a scene's picture, integrated on the CPU. It shares no code with the shaders.
//!
//! Density along a ray has a closed form, so only the light is sampled: in the middle of each step.

use std::f32::consts::PI;

use glam::{Quat, Vec3, vec3};
use usva_fog::{Light, Source};

use super::{Density, Scene};
use crate::{Image, Point};

const SKY_DIRECTIONS: u32 = 96;

impl Scene {
    /// One ray through the centre of each pixel, which crosses the fog's bounds in this many steps.
    pub fn integrate(&self, steps: u32) -> Image {
        let world_from_view = self.camera.view_from_world.inverse();
        let projection = self.camera.clip_from_view;
        let [width, height] = self.size;
        let bounds = self.density.bounds();
        let pixel = |index: u32| {
            let x = 2.0 * ((index % width) as f32 + 0.5) / width as f32 - 1.0;
            let y = 1.0 - 2.0 * ((index / width) as f32 + 0.5) / height as f32;
            let ray = vec3(x / projection.x_axis.x, y / projection.y_axis.y, -1.0).normalize();
            let (eye, ray) =
                (world_from_view.w_axis.truncate(), world_from_view.transform_vector3(ray));
            let (enter, length) = chord(bounds, eye, ray, f32::INFINITY);
            self.radiance_along(eye + enter * ray, ray, length / steps as f32, steps)
        };
        Image((0..width * height).map(pixel).collect())
    }

    fn radiance_along(&self, start: Vec3, ray: Vec3, step: f32, steps: u32) -> Vec3 {
        let (mut radiance, mut in_front) = (Vec3::ZERO, 0.0);
        for index in 0..steps {
            let from = start + index as f32 * step * ray;
            let column = self.column(from, ray, step);
            if column > 0.0 {
                let light = self.light_towards_eye(from + 0.5 * step * ray, ray);
                radiance += self.transmittance(in_front + 0.5 * column)
                    * self.medium.scattering
                    * column
                    * light;
                in_front += column;
            }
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
