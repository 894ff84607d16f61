//! The WGSL with which a host fogs its own transparent materials.

use usva_shaders::LentShader;

use crate::Error;

/// WGSL for a host's fragment shaders, and the layout of its bind group. All its names start with `usva_`.
///
/// ```wgsl
/// // `pixel` is the fragment's @builtin(position), and `color` is premultiplied and exposed.
/// // Blend the result, as premultiplied, over the picture that already has its fog.
/// fn usva_fogged(pixel: vec4f, color: vec4f) -> vec4f
/// ```
#[derive(Debug, Clone)]
pub struct Veil(pub(crate) LentShader);

impl Veil {
    /// One serves all views.
    pub fn new(device: &wgpu::Device) -> Result<Self, Error> {
        Ok(Self(LentShader::new(device, "fog/veil", "_ = fogged(vec4f(), vec4f());", "usva_")?))
    }

    /// The text to add to a shader, with its resources in this bind group.
    pub fn wgsl(&self, group: u32) -> String {
        self.0.wgsl(group)
    }

    /// Of that group.
    pub fn layout(&self) -> &wgpu::BindGroupLayout {
        self.0.layout()
    }
}
