//! The array textures that hold points, as `effect/texels` reads them.

/// Points in a row of squares, which is as wide as a texture may be.
pub(super) const BAND: u32 = 1 << 16;
/// The most points in one store.
pub(super) const MAX_POINTS: u32 = 1 << 26;

/// The column and the row of a point's texel.
pub(super) fn texel_of(index: u32) -> (u32, u32) {
    ((index >> 6 & 1023) * 8 + (index & 7), (index >> 16) * 8 + (index >> 3 & 7))
}

pub(super) fn create(
    device: &wgpu::Device,
    label: &str,
    points: u32,
    layers: u32,
) -> wgpu::TextureView {
    use wgpu::TextureUsages as Usage;
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d {
            // Rows of a copy start on 256 bytes.
            width: 16 * points.clamp(1, BAND).div_ceil(128),
            height: 8 * points.max(1).div_ceil(BAND),
            depth_or_array_layers: layers.max(1),
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba32Uint,
        usage: Usage::STORAGE_BINDING | Usage::TEXTURE_BINDING | Usage::COPY_DST,
        view_formats: &[],
    });
    let dimension = Some(wgpu::TextureViewDimension::D2Array);
    texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() })
}
