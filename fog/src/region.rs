//! The part of a host's targets that a view is drawn into, and the depths that it reads.

use glam::Vec4;
use usva_shaders::{Resources, is_readable_depth, shared_struct};
use wgpu::TextureView;

use crate::{Camera, Error, Lighting, View};

shared_struct! {
    pub(crate) struct Region in "fog/region" {
        corner: [u32; 2],
        pub size: [u32; 2],
        depth_terms: Vec4,
        is_reversed: u32,
        _padding: [u32; 3],
    }
}

impl Region {
    pub fn new(camera: &Camera, target: &TextureView) -> Result<Self, Error> {
        let ([left, top, width, height], (inverse, near)) =
            (camera.viewport_in(target)?, camera.unprojection()?);
        let (z, w) = (inverse.z_axis.as_vec4(), inverse.w_axis.as_vec4());
        Ok(Self {
            corner: [left, top],
            size: [width, height],
            depth_terms: Vec4::new(z.z, w.z, z.w, w.w),
            is_reversed: near as u32,
            _padding: [0; 3],
        })
    }
}

impl View {
    /// `depth` under the names that `fog/gather_depth` and `fog/composite` bind.
    pub(crate) fn bind_depth(&self, depth: &TextureView) -> Result<Resources, Error> {
        Error::unless(is_readable_depth(depth.texture()), || {
            "the frame's depth must be one 2D layer of depths or floats, with the usage TEXTURE_BINDING".into()
        })?;
        let view = self.depth_views.without_stencil(depth);
        Ok(Resources::new().with("depth_pixels", view.clone()).with("depth_samples", view))
    }

    /// What the built-in lights bind of `lighting`, for shading inside this view's fog.
    pub fn bind_shadow_maps(&self, lighting: &Lighting) -> Result<Resources, Error> {
        let Some(maps) = &lighting.shadow_maps else { return Ok(Resources::new()) };
        Error::unless(is_readable_depth(maps) && maps.sample_count() == 1, || {
            "the shadow maps must be 2D layers of depths or floats, with one sample and the usage TEXTURE_BINDING".into()
        })?;
        Ok(Resources::new()
            .with("shadow_maps", self.shadow_views.of(maps, wgpu::TextureViewDimension::D2Array)))
    }
}
