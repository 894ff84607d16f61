//! The host's depth buffer, which effects meet through `collide-depth`.

use glam::{Mat4, Vec3};
use usva_fog::Camera;
use usva_shaders::{
    Commands, ReadableViews, Resources, is_readable_depth, shared_struct, storage_texture,
    uniform_buffer,
};
use wgpu::TextureView;

use crate::Error;

shared_struct! {
    struct DepthCamera in "effect/collider" {
        view_from_world: Mat4,
        clip_from_view: Mat4,
    }
}

#[derive(Debug)]
pub(crate) struct SceneDepth {
    buffer: wgpu::Buffer,
    texture: TextureView,
    /// A depth of zero is no surface.
    empty: TextureView,
    views: ReadableViews,
    camera: DepthCamera,
    is_sent: bool,
}

impl SceneDepth {
    pub fn new(device: &wgpu::Device) -> Self {
        let empty = storage_texture(device, "no depth", [1, 1], wgpu::TextureFormat::R32Float);
        let buffer = uniform_buffer::<DepthCamera>(device, "depth camera");
        Self {
            buffer,
            texture: empty.clone(),
            empty,
            views: ReadableViews::default(),
            camera: DepthCamera::default(),
            is_sent: true,
        }
    }

    pub fn set(&mut self, scene: Option<(Camera, &TextureView)>) -> Result<(), Error> {
        let Some((Camera { view_from_world, clip_from_view, viewport, .. }, view)) = scene else {
            self.texture = self.empty.clone();
            return Ok(());
        };
        if !(view_from_world.is_finite() && clip_from_view.as_dmat4().inverse().is_finite()) {
            let cause = "the matrices of the depth's camera must be finite and invertible";
            return Err(Error::Request(cause.into()));
        }
        let whole = [0, 0, view.texture().width(), view.texture().height()];
        if !is_readable_depth(view.texture())
            || view.texture().sample_count() > 1
            || viewport.is_some_and(|it| it != whole)
        {
            return Err(Error::Request(
                "the scene's depth must be one 2D layer of depths or floats, with one sample a pixel and the usage TEXTURE_BINDING; for a viewport or several samples, give `View::scene_depth` and a camera with no viewport".into(),
            ));
        }
        self.texture = self.views.without_stencil(view);
        (self.camera, self.is_sent) = (DepthCamera { view_from_world, clip_from_view }, false);
        Ok(())
    }

    pub(super) fn shift_origin(&mut self, by: Vec3) {
        self.camera.view_from_world *= Mat4::from_translation(by);
        self.is_sent = false;
    }

    pub fn upload(&mut self, commands: &mut Commands) {
        if !std::mem::replace(&mut self.is_sent, true) {
            commands.write(&self.buffer, 0, &[self.camera]);
        }
    }

    pub fn bind(&self, effect: &mut Resources) {
        effect.set("host_depth_camera", self.buffer.clone());
        effect.set("host_depth", self.texture.clone());
    }

    /// What [`bind`](Self::bind) has added to the memory that `effect` counts.
    pub fn lent_bytes(effect: &Resources) -> u64 {
        let texture = Resources::new().with("", effect.texture("host_depth").clone());
        texture.bytes() + effect.buffer("host_depth_camera").size()
    }
}
