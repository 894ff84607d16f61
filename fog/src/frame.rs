//! What a view is drawn with.

use glam::DMat4;
use usva_rasterizer::Points;
use usva_shaders::Resources;

use crate::{Atmosphere, Camera, Fluid, Lighting, Space};

/// What a view is drawn with, each frame.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// The camera.
    pub camera: Camera,
    /// The built-in lights.
    pub lighting: &'a Lighting,
    /// The host's depth buffer, at which rays stop. It needs the usage `TEXTURE_BINDING`, and may have
    /// a stencil and several samples. None by default.
    pub depth: Option<&'a wgpu::TextureView>,
    /// What the host's own lights module binds, if it has one.
    pub light_resources: Option<&'a Resources>,
    /// Whether any of that module's lights has a range. False spares a pass. True by default.
    pub has_own_local_lights: bool,
    /// Whether that module's sky gives any light. False spares a pass. True by default.
    pub has_own_sky: bool,
    /// The fog in the air, which needs [`ViewSettings::froxels`](crate::ViewSettings::froxels). None by default.
    pub atmosphere: Option<&'a Atmosphere>,
    /// What stirs the atmosphere. None by default.
    pub fluid: Option<&'a Fluid>,
    /// Points that add their density straight to the atmosphere. Each is placed by the volume that
    /// it names. The runtime fills this in from its effects.
    pub mist: &'a [&'a Points],
    /// How the world lies. The runtime fills this in too.
    #[doc(hidden)]
    pub space: Space,
    /// Whether the camera has jumped, so that the view's history must go. False by default.
    pub is_cut: bool,
    /// Whether nothing but the camera's jitter has changed since the last draw of any view, which was
    /// of this one. The volumes and the froxels then keep their light. False by default.
    pub is_repeat: bool,
}

impl<'a> Frame<'a> {
    /// Brick volumes with nothing solid among them.
    pub fn new(camera: Camera, lighting: &'a Lighting) -> Self {
        Self {
            camera,
            lighting,
            depth: None,
            light_resources: None,
            has_own_local_lights: true,
            has_own_sky: true,
            atmosphere: None,
            fluid: None,
            mist: &[],
            space: Space::default(),
            is_cut: false,
            is_repeat: false,
        }
    }

    pub(crate) fn view_from_fixed(&self) -> DMat4 {
        self.camera.view_from_world.as_dmat4() * self.space.fixed_from_world().inverse()
    }
}
