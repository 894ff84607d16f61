//! Textures that are drawn into.

use wgpu::{TextureFormat, TextureUsages, TextureView};

pub const COLOR: TextureFormat = TextureFormat::Rgba16Float;
pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;

pub fn layered_target(
    device: &wgpu::Device,
    label: &str,
    [width, height, depth_or_array_layers]: [u32; 3],
    format: TextureFormat,
) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width, height, depth_or_array_layers },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT
            | TextureUsages::TEXTURE_BINDING
            | TextureUsages::COPY_SRC,
        view_formats: &[],
    })
}

pub fn target(
    device: &wgpu::Device,
    label: &str,
    [width, height]: [u32; 2],
    format: TextureFormat,
) -> TextureView {
    layered_target(device, label, [width, height, 1], format).create_view(&Default::default())
}

/// A pass that first clears its targets to zero.
pub fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    colors: &[&TextureView],
    depth: Option<&TextureView>,
) -> wgpu::RenderPass<'a> {
    let colors = colors.iter().map(|view| {
        Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        })
    });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &colors.collect::<Vec<_>>(),
        depth_stencil_attachment: depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(Default::default()),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

pub fn clear(encoder: &mut wgpu::CommandEncoder, color: &TextureView) {
    begin_pass(encoder, &[color], None);
}
