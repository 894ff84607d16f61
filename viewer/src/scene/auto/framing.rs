//! Picks a camera.

use glam::{Vec2, Vec3};

use super::sample::{Sample, quantile};
use crate::scene::stage::Camera;

/// The share of the picture's width and height that the points span.
const FILL: Vec2 = Vec2::new(0.94, 0.84);

/// Looks down on land, straight at a flat sheet, and a little from the side at anything else.
pub fn view_direction(sample: &Sample) -> Vec3 {
    let extent = sample.high - sample.low;
    // Turning to face the longer side lays it across the picture.
    let side = if extent.z > 1.3 * extent.x { 90f32 } else { 0.0 };
    let (turn, tilt): (f32, f32) = if sample.is_land() {
        (12.0, 27.0)
    } else if extent.x.min(extent.z) < 0.1 * sample.size() {
        (8.0, 6.0)
    } else {
        (20.0, 10.0)
    };
    let (turn, tilt) = ((side + turn).to_radians(), tilt.to_radians());
    -Vec3::new(turn.sin() * tilt.cos(), tilt.sin(), turn.cos() * tilt.cos())
}

/// The nearest camera along `forward` that sees all but the outermost points, with `margin` metres around each.
pub fn fit_camera(sample: &Sample, forward: Vec3, margin: f32, aspect: f32) -> Camera {
    let fov = Camera::default().fov;
    let [right, up, forward] = Camera::axes(forward);
    let centre = (sample.low + sample.high) / 2.0;
    let slopes = FILL * (fov.to_radians() / 2.0).tan() * Vec2::new(aspect, 1.0);

    // Slide each pair of the frustum's planes in until they touch the points; the eye is where they meet.
    let [(x, depth_for_width), (y, depth_for_height)] =
        [(right, slopes.x), (up, slopes.y)].map(|(axis, slope)| {
            let touch = |normal: Vec3| {
                quantile(sample.positions.iter().map(|point| (*point - centre).dot(normal)), 0.999)
                    + margin
            };
            let (positive, negative) =
                (touch(axis - slope * forward), touch(-axis - slope * forward));
            ((positive - negative) / 2.0, (positive + negative) / (2.0 * slope))
        });
    let target = centre + x * right + y * up;
    Camera { position: target - depth_for_width.max(depth_for_height) * forward, target, fov }
}
