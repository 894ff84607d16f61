//! Transparents that are shaded at a fraction of the view's resolution, and then enlarged.

use usva_shaders::{Commands, Composer, Draws, Resources};
use wgpu::{TextureFormat, TextureUsages};

use super::cover::Cover;
use super::{Pass, Purpose};
use crate::Error;

const FORMAT: TextureFormat = TextureFormat::Rgba16Float;

#[derive(Debug)]
pub(super) struct Reduced {
    pub downscale: u32,
    enlarge: Cover,
    canvases: Vec<SmallCanvas>,
}

#[derive(Debug)]
struct SmallCanvas {
    view: Option<wgpu::TextureView>,
    resources: Resources,
    /// Whether it has been drawn in this frame.
    is_used: bool,
}

impl Reduced {
    /// What the drawing's own pipeline is for, whatever the view's target.
    pub const PURPOSE: Purpose = Purpose::Transparent { format: FORMAT, samples: 1, depth: None };

    pub fn new(downscale: u32) -> Result<Self, Error> {
        let enlarge = Cover::new(Composer::new().compose("draw/enlarge")?, "enlarge");
        Ok(Self { downscale, enlarge, canvases: Vec::new() })
    }

    /// Forgets the views that the last frame did not draw.
    pub fn begin_frame(&mut self) {
        self.canvases.retain_mut(|canvas| std::mem::take(&mut canvas.is_used));
    }

    pub fn compile(&mut self, device: &wgpu::Device, purpose: Purpose) -> Result<(), Error> {
        Ok(self.enlarge.compile(device, purpose)?)
    }

    /// Makes a canvas for the view of `pass`, unless there is one.
    pub fn admit(&mut self, device: &wgpu::Device, pass: &Pass) {
        if let Some(known) = self.canvases.iter_mut().find(|it| it.view.as_ref() == pass.view) {
            known.is_used = true;
            return;
        }
        let [width, height] = pass.eye.reduced(self.downscale).size();
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("reduced transparents"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        });
        let resources = Resources::new().with("reduced", texture.create_view(&Default::default()));
        self.canvases.push(SmallCanvas { view: pass.view.cloned(), resources, is_used: true });
    }

    pub fn draw(&self, commands: &mut Commands, draws: &Draws, pass: &Pass) {
        let canvas = self.canvases.iter().find(|it| it.view.as_ref() == pass.view);
        let Some(SmallCanvas { resources, .. }) = canvas else { return };
        let small = resources.texture("reduced");
        let attachment = wgpu::RenderPassColorAttachment {
            view: small,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations::default(),
        };
        commands.encoder().begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("clear"),
            color_attachments: &[Some(attachment)],
            ..Default::default()
        });
        commands.draw(std::slice::from_ref(draws), small.into());
        self.enlarge.draw(commands, &[&[resources], pass.sets].concat(), pass);
    }

    pub fn gpu_bytes(&self) -> u64 {
        self.canvases.iter().map(|canvas| canvas.resources.bytes()).sum()
    }
}
