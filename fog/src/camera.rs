//! The host's camera.

use glam::{DMat4, DVec3, DVec4, Mat4};

use crate::Error;

/// The matrices that the host draws with.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// Rotation and translation only, so that view space is in metres.
    pub view_from_world: Mat4,
    /// Perspective or orthographic, centred or not, with any jitter. Depth runs from 0 to 1: standard,
    /// reversed or infinite.
    pub clip_from_view: Mat4,
    /// Multiplies all light, to keep it within the range of `f16`. 1 by default.
    pub exposure: f32,
    /// Left, top, width and height of the pixels that it draws, in its colour and depth targets. All by default.
    pub viewport: Option<[u32; 4]>,
}

impl Camera {
    /// A camera with an exposure of 1.
    pub fn new(view_from_world: Mat4, clip_from_view: Mat4) -> Self {
        Self { view_from_world, clip_from_view, exposure: 1.0, viewport: None }
    }

    /// Its viewport, or else the whole of `target`. It is an error if it does not fit.
    pub fn viewport_in(&self, target: &wgpu::TextureView) -> Result<[u32; 4], Error> {
        let (across, down) = (target.texture().width(), target.texture().height());
        let viewport @ [left, top, width, height] = self.viewport.unwrap_or([0, 0, across, down]);
        let fits =
            |start: u32, length: u32, room| length > 0 && start.saturating_add(length) <= room;
        Error::unless(fits(left, width, across) && fits(top, height, down), || {
            format!(
                "the viewport {viewport:?} must have an area, and lie within its {across}x{down} target"
            )
        })?;
        Ok(viewport)
    }

    /// Whether depth is 1 at the near plane and falls away from it.
    pub fn is_reversed(&self) -> Result<bool, Error> {
        Ok(self.unprojection()?.1 == 1.0)
    }

    /// The plane in view space that gives a point's distance behind the near plane.
    pub fn depth_plane(&self) -> Result<DVec4, Error> {
        let (inverse, near_depth) = self.unprojection()?;
        let [near, beyond] =
            [near_depth.into(), 0.5].map(|depth| inverse.project_point3(DVec3::Z * depth).z);
        Ok(DVec4::new(0.0, 0.0, 1.0, -near) * (beyond - near).signum())
    }

    /// The inverse projection, and the depth of the near plane in clip space.
    pub(crate) fn unprojection(&self) -> Result<(DMat4, f32), Error> {
        let inverse = self.clip_from_view.as_dmat4().inverse();
        if !(inverse.as_mat4().is_finite() && self.view_from_world.is_finite()) {
            return Err(Error::Setting(
                "the camera's matrices must be finite and invertible".into(),
            ));
        }
        if !(self.exposure.is_finite() && self.exposure >= 0.0) {
            return Err(Error::Setting(format!(
                "the exposure is {}, but must be zero or more",
                self.exposure
            )));
        }
        let z = |depth| {
            let point = inverse * DVec4::new(0.0, 0.0, depth, 1.0);
            point.z / point.w
        };
        let reversed = if inverse.z_axis.w == 0.0 {
            // An orthographic view has no eye to measure from; it looks along -Z, as is usual.
            z(0.75) > z(0.25)
        } else {
            z(0.75).abs() < z(0.25).abs()
        };
        Ok((inverse, f32::from(reversed)))
    }
}
