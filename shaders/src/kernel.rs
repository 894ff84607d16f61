//! Pipelines whose layouts come from their shaders.

use std::slice::from_ref;

use crate::cache::cached;
use crate::layout::Layout;
use crate::{Error, Resources, Shader, checked};

/// One compute entry point, ready for [`Commands::dispatch`](crate::Commands::dispatch).
#[derive(Debug, Clone)]
pub struct Kernel {
    pub(crate) layout: Layout,
    pub(crate) pipeline: wgpu::ComputePipeline,
}

impl Kernel {
    /// Compiles the entry point `entry` of `shader`.
    pub fn new(device: &wgpu::Device, shader: &Shader, entry: &str) -> Result<Self, Error> {
        cached(device, (&shader.source, entry), || Self::compile(device, shader, entry))
    }

    fn compile(device: &wgpu::Device, shader: &Shader, entry: &str) -> Result<Self, Error> {
        checked(device, &shader.name, || {
            let layout = Layout::reflect(device, shader, entry, wgpu::ShaderStages::COMPUTE)?;
            let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(&layout.label),
                layout: Some(&Layout::of_pipeline(device, from_ref(&layout))),
                module: &layout.module(device, (shader, entry), 0),
                entry_point: Some(entry),
                compilation_options: Default::default(),
                cache: None,
            });
            Ok(Self { layout, pipeline })
        })?
    }

    /// Says which resource is missing from `sets`, if one is.
    pub fn check(&self, sets: &[&Resources]) -> Result<(), Error> {
        Resources::check(&self.layout, sets)
    }
}

/// A fragment shader over a whole target, for [`Commands::cover`](crate::Commands::cover).
/// Its shader imports `core/screen`.
#[derive(Debug, Clone)]
pub struct ScreenPass {
    pub(crate) layout: Layout,
    pub(crate) pipeline: wgpu::RenderPipeline,
}

impl ScreenPass {
    /// Compiles the fragment entry point `entry` for targets with `samples` samples a pixel.
    pub fn new(
        device: &wgpu::Device,
        shader: &Shader,
        entry: &str,
        target: wgpu::ColorTargetState,
        samples: u32,
    ) -> Result<Self, Error> {
        let key = (&shader.source, entry, target.clone(), samples);
        cached(device, key, || Self::compile(device, shader, entry, target, samples))
    }

    fn compile(
        device: &wgpu::Device,
        shader: &Shader,
        entry: &str,
        target: wgpu::ColorTargetState,
        samples: u32,
    ) -> Result<Self, Error> {
        checked(device, &shader.name, || {
            let layout = Layout::reflect(device, shader, entry, wgpu::ShaderStages::FRAGMENT)?;
            let module = &layout.module(device, (shader, entry), 0);
            let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(&layout.label),
                layout: Some(&Layout::of_pipeline(device, from_ref(&layout))),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some("cover_screen"),
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(entry),
                    compilation_options: Default::default(),
                    targets: &[Some(target)],
                }),
                primitive: Default::default(),
                depth_stencil: None,
                multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
                multiview_mask: None,
                cache: None,
            });
            Ok(Self { layout, pipeline })
        })?
    }
}
