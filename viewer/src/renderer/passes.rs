//! The pipelines that every scene shares.

use usva_shaders::{Composer, Kernel, ScreenPass};

use super::targets::COLOR;
use crate::Result;

pub struct Passes {
    pub shade: ScreenPass,
    pub expose_toned: ScreenPass,
    pub expose_linear: ScreenPass,
    pub develop: Kernel,
    pub find_nearest: Kernel,
}

impl Passes {
    pub fn new(device: &wgpu::Device) -> Result<Self> {
        let composer = Composer::new()
            .with("shot", include_str!("shot.wgsl"))
            .with("shade", include_str!("shade.wgsl"))
            .with("develop", include_str!("develop.wgsl"));
        let shader = composer.compose("develop")?;
        let add = wgpu::BlendComponent {
            dst_factor: wgpu::BlendFactor::One,
            ..wgpu::BlendComponent::REPLACE
        };
        let blend = Some(wgpu::BlendState { color: add, alpha: add });
        let film = wgpu::ColorTargetState { blend, ..COLOR.into() };
        let expose = |entry| ScreenPass::new(device, &shader, entry, film.clone(), 1);
        Ok(Self {
            shade: ScreenPass::new(device, &composer.compose("shade")?, "shade", COLOR.into(), 1)?,
            expose_toned: expose("expose_toned")?,
            expose_linear: expose("expose_linear")?,
            develop: Kernel::new(device, &shader, "develop")?,
            find_nearest: Kernel::new(device, &shader, "find_nearest")?,
        })
    }
}
