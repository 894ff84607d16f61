//! A transparent material of the engine's own.

use wgpu::{BindGroup, BindGroupLayout, LoadOp, ShaderStages};

use crate::Renderer;
use crate::passes::{Stages, begin, bind, pipeline};

/// A pane that stands in the fog.
pub struct Glass {
    pipeline: wgpu::RenderPipeline,
    matrices: BindGroup,
}

impl Glass {
    /// `fog_wgsl` defines `usva_fogged`, with its resources in bind group 1.
    pub fn new(renderer: &Renderer, fog_wgsl: &str, fog_layout: &BindGroupLayout) -> Self {
        let device = &renderer.device;
        let own_layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &[wgpu::BindGroupLayoutEntry {
                binding: 0,
                visibility: ShaderStages::VERTEX_FRAGMENT,
                ty: wgpu::BindingType::Buffer {
                    ty: wgpu::BufferBindingType::Uniform,
                    has_dynamic_offset: false,
                    min_binding_size: None,
                },
                count: None,
            }],
        });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&own_layout), Some(fog_layout)],
            ..Default::default()
        });
        let source =
            wgpu::ShaderSource::Wgsl([include_str!("glass.wgsl"), fog_wgsl].concat().into());
        let module =
            &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let target = wgpu::ColorTargetState { blend, ..renderer.color.texture().format().into() };
        let fragment = Some(("shade_glass", target));
        let stages = Stages { module, vertex: "pane", fragment, depth: Some(false) };
        let pipeline = pipeline(device, Some(&layout), stages);
        let matrices = bind(device, &pipeline, [(0, renderer.matrices.as_entire_binding())]);
        Self { pipeline, matrices }
    }

    /// Blends it over a picture that already has its fog.
    pub fn draw(&self, encoder: &mut wgpu::CommandEncoder, renderer: &Renderer, fog: &BindGroup) {
        let (color, depth) = ((&renderer.color, LoadOp::Load), (&renderer.depth, LoadOp::Load));
        let mut pass = begin(encoder, (&self.pipeline, &self.matrices), Some(color), Some(depth));
        pass.set_bind_group(1, fog, &[]);
        pass.draw(0..6, 0..1);
    }
}
