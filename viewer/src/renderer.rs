//! Draws a stage's camera view, and brings the picture back.

use usva_runtime::{Frame, View, ViewSettings};
use usva_shaders::{
    Commands, Composer, Groups, Kernel, Latest, Recorder, Resources, checked, storage_texture,
    uniform_buffer,
};

use crate::Result;
use crate::playback::Playback;
use crate::scene::Stage;

pub struct Renderer {
    pub view: View,
    recorder: Recorder,
    develop: Kernel,
    resources: Resources,
}

/// Texels as the GPU stores them, from the top row down.
pub type Texels = Vec<u8>;

impl Renderer {
    pub fn new(device: &wgpu::Device, settings: ViewSettings) -> Result<Self> {
        let view = View::new(device, settings)?;
        let shader =
            Composer::new().with("develop", include_str!("develop.wgsl")).compose("develop")?;
        let picture = checked(device, "the picture; lower --size", || {
            storage_texture(device, "picture", settings.size, wgpu::TextureFormat::Rgba8Unorm)
        })?;
        let resources = Resources::new()
            .with("inscatter", view.inscatter().clone())
            .with("transmittance", view.transmittance().clone())
            .with("look", uniform_buffer::<[[f32; 4]; 2]>(device, "look"))
            .with("picture", picture);
        Ok(Self {
            view,
            recorder: Recorder::new(device),
            develop: Kernel::new(device, &shader, "develop")?,
            resources,
        })
    }

    pub fn draw(&self, playback: &mut Playback, stage: &Stage) -> Result {
        let frame = Frame::new(stage.camera.matrices(self.view.settings().size), &stage.lighting);
        playback.gpu.run(|encoder| Ok(playback.runtime.draw(encoder, &self.view, &frame)?))
    }

    /// The fog over the backdrop, tone-mapped to 8-bit sRGB with alpha.
    pub fn picture(&mut self, playback: &Playback, stage: &Stage) -> Result<Texels> {
        let [width, height] = self.view.settings().size;
        let picture = playback.gpu.run(|encoder| {
            let mut commands = self.recorder.record(encoder);
            let look = [stage.backdrop[0].extend(stage.exposure), stage.backdrop[1].extend(0.0)];
            commands.write(self.resources.buffer("look"), 0, &look);
            commands.dispatch(
                &self.develop,
                &[&self.resources],
                Groups::Grid(width.div_ceil(8), height.div_ceil(8)),
            );
            Ok(download(&mut commands, self.resources.texture("picture")))
        })?;
        Ok(std::mem::take(&mut picture.lock()))
    }

    /// The fog alone: linear premultiplied RGBA in f16, and depth in f32.
    pub fn layers(&mut self, playback: &Playback) -> Result<[Texels; 2]> {
        let layers = playback.gpu.run(|encoder| {
            let mut commands = self.recorder.record(encoder);
            Ok([self.view.inscatter(), self.view.depth()]
                .map(|texture| download(&mut commands, texture)))
        })?;
        Ok(layers.map(|layer| std::mem::take(&mut *layer.lock())))
    }
}

fn download(commands: &mut Commands, texture: &wgpu::TextureView) -> Latest<Texels> {
    let texels = Latest::default();
    let target = texels.clone();
    commands.download_texture(texture.texture(), move |bytes| *target.lock() = bytes);
    texels
}
