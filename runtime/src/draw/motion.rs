//! The cameras between which motion vectors are measured.

use glam::Mat4;
use usva_fog::Camera;
use usva_shaders::shared_struct;

/// Two frames' cameras, both without jitter, and both in the world as it lies now.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Motion {
    /// This frame's.
    pub now: Camera,
    /// That of the frame before.
    pub last: Camera,
}

shared_struct! {
    pub(crate) struct MotionCameras in "draw/motion" {
        clip_from_view: Mat4,
        last_clip_from_view: Mat4,
    }
}

impl Motion {
    /// From this frame's camera and the last one's.
    pub const fn new(now: Camera, last: Camera) -> Self {
        Self { now, last }
    }

    pub(crate) fn seen_from(&self, drawn: &Camera) -> MotionCameras {
        let world_from_view = drawn.view_from_world.as_dmat4().inverse();
        let [clip_from_view, last_clip_from_view] = [self.now, self.last].map(|camera| {
            let view = camera.view_from_world.as_dmat4() * world_from_view;
            (camera.clip_from_view.as_dmat4() * view).as_mat4()
        });
        MotionCameras { clip_from_view, last_clip_from_view }
    }
}
