//! Views of a host's textures in the form that shaders need, whatever form the host's own have.

use wgpu::{Texture, TextureAspect, TextureView, TextureViewDimension};

use crate::Latest;

/// Keeps the views of the last two textures, since a host may take turns with two.
#[derive(Debug, Default)]
pub struct ReadableViews(Latest<Vec<TextureView>>);

impl ReadableViews {
    /// Of the whole texture, without any stencil, which no shader may see. Always give the same `dimension`.
    pub fn of(&self, texture: &Texture, dimension: TextureViewDimension) -> TextureView {
        let mut known = self.0.lock();
        if let Some(view) = known.iter().find(|view| view.texture() == texture) {
            return view.clone();
        }
        let has_stencil = texture.format().has_stencil_aspect();
        let view = texture.create_view(&wgpu::TextureViewDescriptor {
            aspect: if has_stencil { TextureAspect::DepthOnly } else { TextureAspect::All },
            dimension: Some(dimension),
            ..Default::default()
        });
        known.truncate(1);
        known.insert(0, view.clone());
        view
    }

    /// The host's own view of one layer, unless that might show a stencil.
    pub fn without_stencil(&self, view: &TextureView) -> TextureView {
        match view.texture().format().has_stencil_aspect() {
            true => self.of(view.texture(), TextureViewDimension::D2),
            false => view.clone(),
        }
    }
}

/// Whether a shader can read a 2D texture as depths or floats. One with a stencil must have a single layer.
pub fn is_readable_depth(texture: &Texture) -> bool {
    use wgpu::TextureSampleType::{Depth, Float};
    let kind = texture.format().sample_type(Some(TextureAspect::DepthOnly), None);
    matches!(kind, Some(Depth | Float { .. }))
        && texture.dimension() == wgpu::TextureDimension::D2
        && texture.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING)
        && !(texture.format().has_stencil_aspect() && texture.depth_or_array_layers() > 1)
}
