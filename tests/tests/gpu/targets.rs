//! A host's colour and depth targets.

pub use usva_tests::target;
use usva_tests::{Gpu, Image};
use wgpu::TextureFormat::Rgba16Float;

pub fn clear(
    encoder: &mut wgpu::CommandEncoder,
    color: &wgpu::TextureView,
    depth: &wgpu::TextureView,
    to: f32,
) {
    let (depth_slice, resolve_target, ops) = Default::default();
    let color = wgpu::RenderPassColorAttachment { view: color, depth_slice, resolve_target, ops };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(color)],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: depth,
            depth_ops: Some(wgpu::Operations {
                load: wgpu::LoadOp::Clear(to),
                ..Default::default()
            }),
            stencil_ops: None,
        }),
        ..Default::default()
    });
}

/// Reads a colour target of any format and any number of samples.
pub fn picture_of(gpu: &Gpu, color: &wgpu::TextureView) -> Image {
    let (texture, mut color) = (color.texture(), color.clone());
    let plain = |format| target(gpu, [texture.width(), texture.height()], format, 1);
    gpu.run(|encoder| {
        if texture.sample_count() > 1 {
            let samples = std::mem::replace(&mut color, plain(texture.format()));
            let color_attachments = &[Some(wgpu::RenderPassColorAttachment {
                view: &samples,
                depth_slice: None,
                resolve_target: Some(&color),
                ops: wgpu::Operations { load: wgpu::LoadOp::Load, ..Default::default() },
            })];
            encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments,
                ..Default::default()
            });
        }
        if texture.format() != Rgba16Float {
            let narrow = std::mem::replace(&mut color, plain(Rgba16Float));
            let blitter = wgpu::util::TextureBlitter::new(&gpu.device, Rgba16Float);
            blitter.copy(&gpu.device, encoder, &narrow, &color);
        }
    });
    Image::download(gpu, &color)
}
