//! Blurs the volumes that ask for it.

use usva_shaders::{Commands, Composer, Kernel, Resources, uniform_buffer};

use crate::fill::Filler;
use crate::{Error, Volume};

#[derive(Debug)]
pub(crate) struct Smoother {
    kernel: Kernel,
    resources: Resources,
}

impl Smoother {
    pub fn new(device: &wgpu::Device) -> Result<Self, Error> {
        let shader = Composer::new().compose("rasterizer/smooth")?;
        let axis = uniform_buffer::<[u32; 4]>(device, "smoothing axis");
        Ok(Self {
            kernel: Kernel::new(device, &shader, "smooth_sums")?,
            resources: Resources::new().with("smoothing_axis", axis),
        })
    }

    pub fn run(&self, commands: &mut Commands, filler: &Filler, volumes: &[Volume]) {
        let mut smoothed = volumes.iter().filter(|volume| volume.smoothing > 0.0);
        commands.stage("smooth");
        let has_velocity = smoothed.any(|volume| volume.pool_channels().velocity);
        let (shared, velocity) = (&filler.pool.shared, &filler.pool.velocity);
        for axis in 0..3_u32 {
            commands.write(self.resources.buffer("smoothing_axis"), 0, &[axis]);
            for channel in [shared].into_iter().chain(has_velocity.then_some(velocity)) {
                let sets = &[channel, shared, &self.resources];
                commands.dispatch(&self.kernel, sets, filler.over_bricks());
            }
        }
    }
}
