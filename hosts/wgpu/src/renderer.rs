//! A plain forward renderer: a shadow map, a depth pass, shading and a screenshot.

use std::path::Path;

use glam::{Mat4, Vec3, vec3};
use wgpu::TextureFormat::{Depth32Float, Rgba8UnormSrgb, Rgba16Float};
use wgpu::util::DeviceExt;
use wgpu::{BindGroup, BindingResource, CommandEncoder, RenderPipeline, TextureView};

use crate::Result;

/// The direction in which sunlight travels.
pub const SUN: Vec3 = vec3(0.45, -0.45, 0.77);
const BOXES: u32 = 11;

pub struct Renderer {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub view_from_world: Mat4,
    pub clip_from_view: Mat4,
    pub sun_clip_from_world: Mat4,
    pub color: TextureView,
    pub depth: TextureView,
    pub shadow_maps: TextureView,
    pub shadow_target: TextureView,
    matrices: wgpu::Buffer,
    /// From the sun and from the camera.
    depth_passes: [(RenderPipeline, BindGroup); 2],
    shading: RenderPipeline,
    tone_mapping: RenderPipeline,
}

impl Renderer {
    pub fn new(size: [u32; 2]) -> Result<Self> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;

        let view_from_world = Mat4::look_at_rh(vec3(1.2, 1.8, 8.0), vec3(0.0, 1.6, 0.0), Vec3::Y);
        let clip_from_view =
            Mat4::perspective_rh(0.65, size[0] as f32 / size[1] as f32, 0.1, 500.0);
        let sun_clip_from_world = Mat4::orthographic_rh(-14.0, 14.0, -14.0, 14.0, -30.0, 30.0)
            * Mat4::look_to_rh(Vec3::ZERO, SUN, Vec3::Y);
        let [camera, sun] = [clip_from_view * view_from_world, sun_clip_from_world]
            .map(|matrix| matrix.to_cols_array());
        let matrices = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(
                &[&camera[..], &sun, &(-SUN).extend(0.0).to_array()].concat(),
            ),
            usage: wgpu::BufferUsages::UNIFORM,
        });

        let module = &device.create_shader_module(wgpu::include_wgsl!("renderer.wgsl"));
        let depth_passes = ["from_sun", "from_camera"].map(|vertex| {
            let pipeline = pipeline(&device, module, vertex, None);
            let group = bind(&device, &pipeline, [(0, matrices.as_entire_binding())]);
            (pipeline, group)
        });
        let shadow_target = target(&device, [1024; 2], Depth32Float);
        let layers = wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2Array),
            ..Default::default()
        };
        Ok(Self {
            view_from_world,
            clip_from_view,
            sun_clip_from_world,
            color: target(&device, size, Rgba16Float),
            depth: target(&device, size, Depth32Float),
            shadow_maps: shadow_target.texture().create_view(&layers),
            shadow_target,
            matrices,
            depth_passes,
            shading: pipeline(&device, module, "from_camera", Some(("shade", Rgba16Float))),
            tone_mapping: pipeline(
                &device,
                module,
                "whole_screen",
                Some(("tone_map", Rgba8UnormSrgb)),
            ),
            device,
            queue,
        })
    }

    /// What [`Self::shade`] binds. `sun_mask` multiplies the sunlight in each pixel.
    pub fn shading_with(&self, sun_mask: &TextureView) -> BindGroup {
        let [shadows, mask] = [&self.shadow_maps, sun_mask].map(BindingResource::TextureView);
        bind(
            &self.device,
            &self.shading,
            [(0, self.matrices.as_entire_binding()), (1, shadows), (2, mask)],
        )
    }

    pub fn draw_shadow_map_and_depth(&self, encoder: &mut CommandEncoder) {
        for ((pipeline, group), depth) in
            self.depth_passes.iter().zip([&self.shadow_target, &self.depth])
        {
            begin(encoder, pipeline, group, None, Some(depth)).draw(0..36, 0..BOXES);
        }
    }

    pub fn shade(&self, encoder: &mut CommandEncoder, group: &BindGroup) {
        begin(encoder, &self.shading, group, Some(&self.color), Some(&self.depth))
            .draw(0..36, 0..BOXES);
    }

    pub fn save(&self, path: &Path) -> Result {
        let size = self.color.texture().size();
        let picture = target(&self.device, [size.width, size.height], Rgba8UnormSrgb);
        let row = (4 * size.width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
        let buffer = &self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: (row * size.height).into(),
            usage,
            mapped_at_creation: false,
        });

        let mut encoder = self.device.create_command_encoder(&Default::default());
        let group = bind(
            &self.device,
            &self.tone_mapping,
            [(3, BindingResource::TextureView(&self.color))],
        );
        begin(&mut encoder, &self.tone_mapping, &group, Some(&picture), None).draw(0..3, 0..1);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row), ..Default::default() };
        encoder.copy_texture_to_buffer(
            picture.texture().as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer, layout },
            size,
        );
        encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., drop);
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;

        let rows = buffer.get_mapped_range(..);
        let pixels: Vec<_> =
            rows.chunks(row as usize).map(|row| &row[..4 * size.width as usize]).collect();
        let mut file = png::Encoder::new(std::fs::File::create(path)?, size.width, size.height);
        file.set_color(png::ColorType::Rgba);
        Ok(file.write_header()?.write_image_data(&pixels.concat())?)
    }
}

fn target(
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

fn pipeline(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    vertex: &str,
    fragment: Option<(&str, wgpu::TextureFormat)>,
) -> RenderPipeline {
    let targets = &[fragment.map(|(_, format)| format.into())];
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(vertex),
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: Some(vertex),
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: fragment.map(|(entry, _)| wgpu::FragmentState {
            module,
            entry_point: Some(entry),
            compilation_options: Default::default(),
            targets,
        }),
        primitive: Default::default(),
        depth_stencil: (vertex != "whole_screen").then(|| wgpu::DepthStencilState {
            format: Depth32Float,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::LessEqual),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

fn bind<const N: usize>(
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

/// A pass that clears its targets, except that shading keeps the depth that was drawn before it.
fn begin<'a>(
    encoder: &'a mut CommandEncoder,
    pipeline: &RenderPipeline,
    group: &BindGroup,
    color: Option<&TextureView>,
    depth: Option<&TextureView>,
) -> wgpu::RenderPass<'a> {
    let store = wgpu::StoreOp::Store;
    let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store };
    let color = color.map(|view| {
        Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
    });
    let load = if color.is_some() { wgpu::LoadOp::Load } else { wgpu::LoadOp::Clear(1.0) };
    let depth_ops = Some(wgpu::Operations { load, store });
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: color.as_slice(),
        depth_stencil_attachment: depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops,
            stencil_ops: None,
        }),
        ..Default::default()
    });
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, group, &[]);
    pass
}
