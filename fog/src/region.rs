//! The part of a host's targets that a view is drawn into, and the depth that lies there.

use glam::Vec4;
use usva_shaders::{Latest, Resources, shared_struct};
use wgpu::{TextureAspect, TextureDimension, TextureSampleType, TextureUsages, TextureView};

use crate::{Camera, Error};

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

/// Views of the host's newest depth buffers without their stencil, which no shader may see.
#[derive(Debug, Default)]
pub(crate) struct DepthViews(Latest<Vec<TextureView>>);

impl DepthViews {
    /// `depth` under the names that `fog/gather_depth` and `fog/composite` bind.
    pub fn bind(&self, depth: &TextureView) -> Result<Resources, Error> {
        let texture = depth.texture();
        let kind = texture.format().sample_type(Some(TextureAspect::DepthOnly), None);
        let has_stencil = texture.format().has_stencil_aspect();
        let is_readable =
            matches!(kind, Some(TextureSampleType::Depth | TextureSampleType::Float { .. }))
                && texture.dimension() == TextureDimension::D2
                && texture.usage().contains(TextureUsages::TEXTURE_BINDING)
                && !(has_stencil && texture.depth_or_array_layers() > 1);
        Error::unless(is_readable, || {
            "the frame's depth must be one 2D layer of depths or floats, with the usage TEXTURE_BINDING".into()
        })?;
        let view = if has_stencil { self.without_stencil(texture) } else { depth.clone() };
        Ok(Resources::new().with("depth_pixels", view.clone()).with("depth_samples", view))
    }

    fn without_stencil(&self, texture: &wgpu::Texture) -> TextureView {
        let mut known = self.0.lock();
        if let Some(view) = known.iter().find(|view| view.texture() == texture) {
            return view.clone();
        }
        let aspect = TextureAspect::DepthOnly;
        let view =
            texture.create_view(&wgpu::TextureViewDescriptor { aspect, ..Default::default() });
        // A host may take turns with two.
        known.truncate(1);
        known.insert(0, view.clone());
        view
    }
}
