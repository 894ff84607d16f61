//! The `camera` node.

use glam::{Mat4, Vec2, Vec3};
use usva_runtime::document::Node;

use super::timeline::{Keyed, Track};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Camera {
    pub position: Vec3,
    pub target: Vec3,
    /// The full vertical angle, in degrees.
    pub fov: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self { position: Vec3::new(0.0, 0.0, 5.0), target: Vec3::ZERO, fov: 30.0 }
    }
}

impl Camera {
    /// Unit vectors to the right, upwards and forwards.
    pub fn axes(forward: Vec3) -> [Vec3; 3] {
        let forward = forward.normalize_or(Vec3::NEG_Z);
        let right = forward.cross(Vec3::Y).try_normalize().unwrap_or(Vec3::X);
        [right, right.cross(forward), forward]
    }

    /// To its target.
    pub fn distance(&self) -> f32 {
        self.position.distance(self.target)
    }

    /// Metres from the bottom of the picture to its top.
    pub fn height_at(&self, depth: f32) -> f32 {
        2.0 * depth * (0.5 * self.fov.to_radians()).tan()
    }

    /// The way to a depth of one metre, through a place from 0 to 1 from the picture's top left.
    pub fn ray(&self, place: Vec2, [width, height]: [u32; 2]) -> Vec3 {
        let [right, up, forward] = Self::axes(self.target - self.position);
        let slope = (place - 0.5) * self.height_at(1.0);
        forward + slope.x * width as f32 / height as f32 * right - slope.y * up
    }

    pub fn matrices(&self, [width, height]: [u32; 2]) -> usva_runtime::Camera {
        let [_, up, forward] = Self::axes(self.target - self.position);
        // Keys can carry the camera through its target.
        let near = (1e-3 * self.distance()).max(1e-9);
        let projection = Mat4::perspective_infinite_reverse_rh(
            self.fov.to_radians(),
            width as f32 / height as f32,
            near,
        );
        usva_runtime::Camera::new(Mat4::look_to_rh(self.position, forward, up), projection)
    }
}

/// A camera over time.
pub struct CameraPath {
    position: Track,
    target: Track,
    fov: Track,
    /// Whether it moves with the first instance.
    follows: bool,
}

impl CameraPath {
    pub fn read(node: Node) -> Option<Self> {
        let (keyed, default) =
            (Keyed::read(node, 0, &["follow"], &["position", "target", "fov"]), Camera::default());
        let target = keyed.vector("target", default.target);
        let fov = keyed.number("fov", 0.1..=170.0, default.fov);
        let example = "camera position=\"0, 1, 5\" target=\"0, 1, 0\"";
        let position = keyed.required("position", example, |value| value.vector())?;
        let is_blind = |time| (target.at(time) - position.at(time)).try_normalize().is_none();
        if position.key_times().chain(target.key_times()).any(is_blind) {
            node.fail("the camera is at its own target", "Move `position` away from `target`.");
        }
        let follows = node.property("follow").and_then(|it| it.flag()).unwrap_or(false);
        Some(Self { position, target, fov, follows })
    }

    /// `subject` is where the first instance is.
    pub fn at(&self, time: f32, subject: Vec3) -> Camera {
        let shift = if self.follows { subject } else { Vec3::ZERO };
        let [position, target] = [&self.position, &self.target].map(|track| track.at(time) + shift);
        Camera { position, target, fov: self.fov.at(time).x }
    }
}
