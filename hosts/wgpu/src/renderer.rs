//! A plain forward renderer: a shadow map, a depth pass, shading and tone mapping.

use glam::{Mat4, Quat, Vec3, vec3};
use wgpu::TextureFormat::{Depth32Float, Rgba16Float};
use wgpu::{BindGroup, BindingResource, CommandEncoder, LoadOp, RenderPipeline, TextureView};

use crate::Result;
use crate::passes::{BLACK, Stages, begin, bind, pipeline, target};

/// The direction in which sunlight travels.
pub(crate) const SUN: Vec3 = vec3(0.45, -0.45, 0.77);
const BOXES: u32 = 11;

/// The device, the camera and the targets.
#[expect(missing_docs, reason = "each field is named after what it holds")]
pub struct Renderer {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub view_from_world: Mat4,
    pub clip_from_view: Mat4,
    pub sun_clip_from_world: Mat4,
    pub color: TextureView,
    pub depth: TextureView,
    pub shadow_map: TextureView,
    pub(crate) matrices: wgpu::Buffer,
    /// From the sun and from the camera.
    depth_passes: [(RenderPipeline, BindGroup); 2],
    shading: RenderPipeline,
    tone_mapping: RenderPipeline,
}

impl Renderer {
    /// `output` is the sRGB format that [`tone_map`](Self::tone_map) draws into.
    pub(crate) fn new(
        adapter: &wgpu::Adapter,
        size: [u32; 2],
        output: wgpu::TextureFormat,
    ) -> Result<Self> {
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
        let matrices = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("matrices"),
            size: 2 * 64 + 2 * 16,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let module = &device.create_shader_module(wgpu::include_wgsl!("renderer.wgsl"));
        let compile = |vertex, fragment, depth| {
            pipeline(&device, None, Stages { module, vertex, fragment, depth })
        };
        let depth_passes = ["from_sun", "from_camera"].map(|vertex| {
            let pipeline = compile(vertex, None, Some(true));
            let group = bind(&device, &pipeline, [(0, matrices.as_entire_binding())]);
            (pipeline, group)
        });
        let shadow_map = target(&device, [2048; 2], Depth32Float);
        Ok(Self {
            view_from_world: Mat4::IDENTITY,
            clip_from_view: Mat4::IDENTITY,
            sun_clip_from_world: Mat4::orthographic_rh(-14.0, 14.0, -14.0, 14.0, -30.0, 30.0)
                * Mat4::look_to_rh(Vec3::ZERO, SUN, Vec3::Y),
            color: target(&device, size, Rgba16Float),
            depth: target(&device, size, Depth32Float),
            shadow_map,
            matrices,
            depth_passes,
            shading: compile("from_camera", Some(("shade", Rgba16Float.into())), Some(false)),
            tone_mapping: compile("whole_screen", Some(("tone_map", output.into())), None),
            device,
            queue,
        })
    }

    /// Of the colour and the depth.
    pub fn size(&self) -> [u32; 2] {
        [self.color.texture().width(), self.color.texture().height()]
    }

    pub(crate) fn resize(&mut self, size: [u32; 2]) {
        self.color = target(&self.device, size, Rgba16Float);
        self.depth = target(&self.device, size, Depth32Float);
    }

    /// The camera sways from side to side.
    pub(crate) fn aim(&mut self, time: f64) {
        let ([width, height], sway) = (self.size(), 0.25 * (0.2 * time).sin() as f32);
        let eye = Quat::from_rotation_y(sway) * vec3(0.0, 1.6, 8.0);
        self.view_from_world = Mat4::look_at_rh(eye, vec3(0.0, 1.8, 1.5), Vec3::Y);
        self.clip_from_view = Mat4::perspective_rh(0.7, width as f32 / height as f32, 0.1, 500.0);
        let matrices = [self.clip_from_view * self.view_from_world, self.sun_clip_from_world];
        let vectors = [-SUN, eye].map(|vector| vector.extend(0.0));
        let bytes: [&[u8]; 2] = [bytemuck::bytes_of(&matrices), bytemuck::bytes_of(&vectors)];
        self.queue.write_buffer(&self.matrices, 0, &bytes.concat());
    }

    /// Clears both, and draws the floor and the pillars into them.
    pub fn draw_shadow_map_and_depth(&self, encoder: &mut CommandEncoder) {
        let targets = [&self.shadow_map, &self.depth];
        for ((pipeline, group), depth) in self.depth_passes.iter().zip(targets) {
            let depth = Some((depth, LoadOp::Clear(1.0)));
            begin(encoder, (pipeline, group), None, depth).draw(0..36, 0..BOXES);
        }
    }

    /// Clears the colour, and shades them. `sun_mask` multiplies the sunlight in each pixel.
    pub fn shade(&self, encoder: &mut CommandEncoder, sun_mask: &TextureView) {
        let [shadows, mask] = [&self.shadow_map, sun_mask].map(BindingResource::TextureView);
        let resources = [(0, self.matrices.as_entire_binding()), (1, shadows), (2, mask)];
        let group = bind(&self.device, &self.shading, resources);
        let (color, depth) = (Some((&self.color, BLACK)), Some((&self.depth, LoadOp::Load)));
        begin(encoder, (&self.shading, &group), color, depth).draw(0..36, 0..BOXES);
    }

    pub(crate) fn tone_map(&self, encoder: &mut CommandEncoder, output: &TextureView) {
        let color = BindingResource::TextureView(&self.color);
        let group = bind(&self.device, &self.tone_mapping, [(3, color)]);
        begin(encoder, (&self.tone_mapping, &group), Some((output, BLACK)), None).draw(0..3, 0..1);
    }
}
