//! Puts a view's fog over a host's picture.

use std::sync::atomic::Ordering;

use usva_shaders::{Canvas, Commands, Composer, Resources, ScreenPass};

use crate::region::Region;
use crate::{Error, Frame, View, ViewSettings};

/// Each is a pass that dims, and one that adds light.
#[derive(Debug)]
pub(crate) struct Composite {
    by_pixel: [ScreenPass; 2],
    by_sample: Option<[ScreenPass; 2]>,
}

impl Composite {
    pub fn new(device: &wgpu::Device, settings: &ViewSettings) -> Result<Self, Error> {
        use wgpu::BlendFactor::{One, Src, SrcAlpha, Zero};
        let shader = Composer::new().compose("fog/composite")?;
        let pass = |entry, factors: [_; 2]| {
            let [color, alpha] = factors.map(|(src_factor, dst_factor)| wgpu::BlendComponent {
                src_factor,
                dst_factor,
                operation: Default::default(),
            });
            let blend = Some(wgpu::BlendState { color, alpha });
            let target = wgpu::ColorTargetState { blend, ..settings.target_format.into() };
            ScreenPass::new(device, &shader, entry, target, settings.target_samples).map_err(|error| match error {
                usva_shaders::Error::Device { cause, .. } => Error::Setting(format!(
                    "the device cannot blend into {:?} with {} sample(s). Request the features that the format needs, or use Rgba16Float with 1 or 4. {cause}",
                    settings.target_format, settings.target_samples
                )),
                error => error.into(),
            })
        };
        let pair = |dim, glow| -> Result<_, Error> {
            Ok([pass(dim, [(Zero, Src), (Zero, SrcAlpha)])?, pass(glow, [(One, One); 2])?])
        };
        let is_multisampled = settings.target_samples > 1;
        Ok(Self {
            by_pixel: pair("dim", "glow")?,
            by_sample: is_multisampled.then(|| pair("dim_samples", "glow_samples")).transpose()?,
        })
    }
}

impl View {
    /// Fails unless the frame's viewport in `target` has the view's size, and `target` its format and samples.
    pub fn check_target(&self, frame: &Frame, target: &wgpu::TextureView) -> Result<(), Error> {
        let (settings, texture) = (&self.settings, target.texture());
        let [_, _, width, height] = frame.camera.viewport_in(target)?;
        // A view of the texture may add or drop sRGB.
        let form = |size, format: wgpu::TextureFormat, samples| {
            (size, format.remove_srgb_suffix(), samples)
        };
        let wanted = form(settings.size, settings.target_format, settings.target_samples);
        let given = form([width, height], texture.format(), texture.sample_count());
        Error::unless(wanted == given, || {
            format!(
                "the view was made for the size, format and samples {wanted:?}, but its target has {given:?}; make a new view, or give the camera a viewport"
            )
        })?;
        Error::unless(texture.usage().contains(wgpu::TextureUsages::RENDER_ATTACHMENT), || {
            "a colour target needs the usage RENDER_ATTACHMENT".into()
        })
    }

    /// Puts the fog of `frame`, which it has been drawn with, over the linear, premultiplied colour in `target`.
    pub fn composite(
        &self,
        commands: &mut Commands,
        frame: &Frame,
        target: &wgpu::TextureView,
    ) -> Result<(), Error> {
        self.check_target(frame, target)?;
        if !self.has_fog.load(Ordering::Relaxed) {
            return Ok(());
        }
        let shape = |it: &wgpu::TextureView| (it.texture().size(), it.texture().sample_count());
        let depth = frame.depth.filter(|depth| shape(depth) == shape(target));
        let (passes, depth) = match self.composite.by_sample.as_ref().zip(depth) {
            Some((passes, depth)) => (passes, self.bind_depth(depth)?),
            None => (&self.composite.by_pixel, Resources::new()),
        };
        commands.stage("composite");
        commands.write(self.resources.buffer("region"), 0, &[Region::new(&frame.camera, target)?]);
        let canvas = Canvas { viewport: frame.camera.viewport, ..target.into() };
        commands.cover(&passes.each_ref(), &[&self.resources, &depth], canvas);
        Ok(())
    }
}
