//! Render pipelines whose layouts come from their shaders, for indexed, indirect draws.

use wgpu::ShaderStages;

use crate::cache::cached;
use crate::layout::Layout;
use crate::{Error, Resources, Shader, checked};

/// What a [`TrianglePass`] draws into, and how.
#[derive(Debug, Clone, PartialEq)]
pub struct Output {
    /// The colour target, if there is one.
    pub color: Option<wgpu::ColorTargetState>,
    /// The depth target, if there is one.
    pub depth: Option<wgpu::DepthStencilState>,
    /// Their samples a pixel.
    pub samples: u32,
}

/// Two-sided triangles with no vertex buffers, for [`Commands::draw`](crate::Commands::draw).
#[derive(Debug, Clone)]
pub struct TrianglePass {
    /// One for each stage.
    pub(crate) layouts: Vec<Layout>,
    pub(crate) pipeline: wgpu::RenderPipeline,
}

/// Draws of one [`TrianglePass`] whose arguments lie on the GPU.
#[derive(Debug, Clone)]
pub struct Draws<'a> {
    /// The pipeline.
    pub pass: &'a TrianglePass,
    /// Where its resources are looked for, in order.
    pub sets: Vec<&'a Resources>,
    /// Of `u32`.
    pub indices: &'a wgpu::Buffer,
    /// The five words of an indexed draw, at the start of every 32 bytes.
    pub arguments: &'a wgpu::Buffer,
    /// How many draws there are.
    pub count: u32,
}

impl TrianglePass {
    /// Each stage is a shader and an entry point in it. The shaders may differ, so that a generated
    /// vertex stage shares no names with a fixed fragment stage.
    pub fn new(
        device: &wgpu::Device,
        vertex: (&Shader, &str),
        fragment: Option<(&Shader, &str)>,
        output: &Output,
    ) -> Result<Self, Error> {
        let stages =
            [Some(vertex), fragment].map(|it| it.map(|(shader, entry)| (&shader.source, entry)));
        let key = (stages, &output.color, &output.depth, output.samples);
        cached(device, key, || Self::compile(device, vertex, fragment, output))
    }

    fn compile(
        device: &wgpu::Device,
        vertex: (&Shader, &str),
        fragment: Option<(&Shader, &str)>,
        output: &Output,
    ) -> Result<Self, Error> {
        checked(device, &vertex.0.name, || {
            let stages = [(Some(vertex), ShaderStages::VERTEX), (fragment, ShaderStages::FRAGMENT)];
            let layouts = stages.into_iter().filter_map(|(stage, visibility)| {
                stage.map(|(shader, entry)| Layout::reflect(device, shader, entry, visibility))
            });
            let layouts = layouts.collect::<Result<Vec<_>, _>>()?;
            let fragment = fragment.map(|stage| (layouts[1].module(device, stage, 1), stage.1));
            let targets: Vec<_> = output.color.iter().cloned().map(Some).collect();
            let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(&layouts[0].label),
                layout: Some(&Layout::of_pipeline(device, &layouts)),
                vertex: wgpu::VertexState {
                    module: &layouts[0].module(device, vertex, 0),
                    entry_point: Some(vertex.1),
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                fragment: fragment.as_ref().map(|(module, entry)| wgpu::FragmentState {
                    module,
                    entry_point: Some(entry),
                    compilation_options: Default::default(),
                    targets: &targets,
                }),
                primitive: Default::default(),
                depth_stencil: output.depth.clone(),
                multisample: wgpu::MultisampleState { count: output.samples, ..Default::default() },
                multiview_mask: None,
                cache: None,
            });
            Ok(Self { layouts, pipeline })
        })?
    }

    /// Says which resource is missing from `sets`, if one is.
    pub fn check(&self, sets: &[&Resources]) -> Result<(), Error> {
        self.layouts.iter().try_for_each(|layout| Resources::check(layout, sets))
    }
}
