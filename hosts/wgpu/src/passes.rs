//! Shorthands for wgpu's textures, pipelines and passes.

use wgpu::TextureFormat::Depth32Float;
use wgpu::{BindGroup, BindingResource, CommandEncoder, LoadOp, RenderPipeline, TextureView};

pub fn target(
    device: &wgpu::Device,
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
) -> TextureView {
    use wgpu::TextureUsages as Usage;
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: Usage::RENDER_ATTACHMENT | Usage::TEXTURE_BINDING | Usage::COPY_SRC,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

/// Entry points, and what they draw into.
pub struct Stages<'a> {
    pub module: &'a wgpu::ShaderModule,
    pub vertex: &'a str,
    pub fragment: Option<(&'a str, wgpu::ColorTargetState)>,
    /// Whether depth is written, if it is tested.
    pub depth: Option<bool>,
}

pub fn pipeline(
    device: &wgpu::Device,
    layout: Option<&wgpu::PipelineLayout>,
    Stages { module, vertex, fragment, depth }: Stages,
) -> RenderPipeline {
    let (entry_point, target) = fragment.unzip();
    let targets = &[target];
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(vertex),
        layout,
        vertex: wgpu::VertexState {
            module,
            entry_point: Some(vertex),
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: entry_point.map(|_| wgpu::FragmentState {
            module,
            entry_point,
            compilation_options: Default::default(),
            targets,
        }),
        primitive: Default::default(),
        depth_stencil: depth.map(|writes| wgpu::DepthStencilState {
            format: Depth32Float,
            depth_write_enabled: Some(writes),
            depth_compare: Some(wgpu::CompareFunction::LessEqual),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

pub fn bind<const N: usize>(
    device: &wgpu::Device,
    pipeline: &RenderPipeline,
    resources: [(u32, BindingResource); N],
) -> BindGroup {
    let entries = &resources.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
    device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries,
    })
}

pub const BLACK: LoadOp<wgpu::Color> = LoadOp::Clear(wgpu::Color::BLACK);

pub fn begin<'a>(
    encoder: &'a mut CommandEncoder,
    (pipeline, group): (&RenderPipeline, &BindGroup),
    color: Option<(&TextureView, LoadOp<wgpu::Color>)>,
    depth: Option<(&TextureView, LoadOp<f32>)>,
) -> wgpu::RenderPass<'a> {
    let store = wgpu::StoreOp::Store;
    let color = color.map(|(view, load)| {
        let ops = wgpu::Operations { load, store };
        Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
    });
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: color.as_slice(),
        depth_stencil_attachment: depth.map(|(view, load)| {
            wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(wgpu::Operations { load, store }),
                stencil_ops: None,
            }
        }),
        ..Default::default()
    });
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, group, &[]);
    pass
}
