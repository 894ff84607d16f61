//! Rasterizes a mesh, for the camera and for lights. Depth is reversed for both.

use glam::Mat4;
use usva_shaders::Composer;
use wgpu::util::DeviceExt;

use super::mesh::{Mesh, Vertex};
use super::targets::{COLOR, DEPTH, begin_pass};
use crate::Result;

pub struct Solids {
    device: wgpu::Device,
    surfaces: wgpu::RenderPipeline,
    shadows: wgpu::RenderPipeline,
}

/// A mesh on the GPU.
pub struct Uploaded {
    buffer: wgpu::Buffer,
    vertices: u32,
    casting: u32,
}

impl Solids {
    pub fn new(device: &wgpu::Device) -> Result<Self> {
        let shader =
            Composer::new().with("solids", include_str!("solids.wgsl")).compose("solids")?;
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some("solids"),
            source: wgpu::ShaderSource::Wgsl(shader.source().into()),
        });
        let surfaces = wgpu::FragmentState {
            module: &module,
            entry_point: Some("describe"),
            compilation_options: Default::default(),
            targets: &[COLOR; 3].map(|format| Some(format.into())),
        };
        Ok(Self {
            device: device.clone(),
            surfaces: pipeline(device, &module, Some(surfaces)),
            shadows: pipeline(device, &module, None),
        })
    }

    pub fn upload(&self, mesh: &Mesh) -> Uploaded {
        Uploaded {
            buffer: self.vertex_buffer(bytemuck::cast_slice(&mesh.vertices)),
            vertices: mesh.vertices.len() as u32,
            casting: mesh.casting as u32,
        }
    }

    /// Fills `depth`, and `surfaces` with normal, colour and emission.
    pub fn draw_surfaces(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        mesh: &Uploaded,
        clip_from_world: Mat4,
        surfaces: [&wgpu::TextureView; 3],
        depth: &wgpu::TextureView,
    ) {
        let mut pass = begin_pass(encoder, &surfaces, Some(depth));
        pass.set_pipeline(&self.surfaces);
        self.draw(&mut pass, mesh, clip_from_world, mesh.vertices);
    }

    pub fn draw_shadow(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        mesh: &Uploaded,
        clip_from_world: Mat4,
        depth: &wgpu::TextureView,
    ) {
        let mut pass = begin_pass(encoder, &[], Some(depth));
        pass.set_pipeline(&self.shadows);
        self.draw(&mut pass, mesh, clip_from_world, mesh.casting);
    }

    fn draw(&self, pass: &mut wgpu::RenderPass, mesh: &Uploaded, matrix: Mat4, vertices: u32) {
        if vertices == 0 {
            return;
        }
        pass.set_vertex_buffer(0, mesh.buffer.slice(..));
        pass.set_vertex_buffer(1, self.vertex_buffer(bytemuck::bytes_of(&matrix)).slice(..));
        pass.draw(0..vertices, 0..1);
    }

    fn vertex_buffer(&self, contents: &[u8]) -> wgpu::Buffer {
        let (label, usage) = (Some("solids"), wgpu::BufferUsages::VERTEX);
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label, contents, usage })
    }
}

fn pipeline(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    fragment: Option<wgpu::FragmentState>,
) -> wgpu::RenderPipeline {
    let vertex = wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![
            0 => Float32x3, 1 => Float32x3, 2 => Float32x3, 3 => Float32x3, 4 => Float32x3, 5 => Float32
        ],
    };
    // The matrix comes as instance data, which spares a bind group.
    let eye = wgpu::VertexBufferLayout {
        array_stride: size_of::<Mat4>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![6 => Float32x4, 7 => Float32x4, 8 => Float32x4, 9 => Float32x4],
    };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("solids"),
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: Some("project"),
            compilation_options: Default::default(),
            buffers: &[vertex, eye],
        },
        primitive: Default::default(),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        fragment,
        multiview_mask: None,
        cache: None,
    })
}
