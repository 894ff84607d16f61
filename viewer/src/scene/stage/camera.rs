//! The `camera` node.

use glam::{Mat4, Vec3};
use usva_runtime::document::Node;

use super::timeline::{Keyed, Track};

#[derive(Debug, Clone, Copy)]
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

    pub fn matrices(&self, [width, height]: [u32; 2]) -> usva_runtime::Camera {
        let [_, up, forward] = Self::axes(self.target - self.position);
        // Keys can carry the camera through its target.
        let near = (1e-3 * self.position.distance(self.target)).max(1e-9);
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
}

impl CameraPath {
    pub fn read(node: Node) -> Option<Self> {
        let (keyed, default) =
            (Keyed::read(node, 0, &[], &["position", "target", "fov"]), Camera::default());
        let target = keyed.vector("target", default.target);
        let fov = keyed.number("fov", 0.1..=170.0, default.fov);
        let example = "camera position=\"0, 1, 5\" target=\"0, 1, 0\"";
        let position = keyed.required("position", example, |value| value.vector())?;
        let is_blind = |time| (target.at(time) - position.at(time)).try_normalize().is_none();
        if position.key_times().chain(target.key_times()).any(is_blind) {
            node.fail("the camera is at its own target", "Move `position` away from `target`.");
        }
        Some(Self { position, target, fov })
    }

    pub fn at(&self, time: f32) -> Camera {
        let [position, target] = [&self.position, &self.target].map(|track| track.at(time));
        Camera { position, target, fov: self.fov.at(time).x }
    }
}
