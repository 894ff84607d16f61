//! Plays a stage's fluid in fixed steps, so that every frame rate gives the same air.

use usva_runtime::Fluid;

use super::Stage;
use crate::playback::Playback;
use crate::{Result, terminal};

const STEPS_PER_SECOND: f64 = 60.0;

pub struct Wind {
    pub fluid: Fluid,
    steps: u64,
}

impl Wind {
    /// Nothing if the stage has no fluid.
    pub fn start(device: &wgpu::Device, stage: &Stage) -> Result<Option<Self>> {
        let Some(stirring) = &stage.stirring else { return Ok(None) };
        Ok(Some(Self { fluid: Fluid::new(device, stirring.settings)?, steps: 0 }))
    }

    pub fn play_to(&mut self, playback: &mut Playback, stage: &Stage, time: f64) -> Result {
        let Some(stirring) = &stage.stirring else { return Ok(()) };
        // A frame that lies on a step must not round down to the one before.
        let last = (time * STEPS_PER_SECOND + 1e-6) as u64;
        let count = last.saturating_sub(self.steps);
        let bar = (count > 30).then(|| terminal::progress("stirring", count));
        while self.steps < last {
            let [start, end] =
                [self.steps, self.steps + 1].map(|step| (step as f64 / STEPS_PER_SECOND) as f32);
            let (centre, stirrers) =
                (stirring.centre(stage, end), stirring.stirrers(stage, start, end));
            let seconds = STEPS_PER_SECOND.recip() as f32;
            playback.gpu.run(|encoder| {
                Ok(playback.runtime.stir(encoder, &mut self.fluid, seconds, centre, &stirrers)?)
            })?;
            self.steps += 1;
            bar.iter().for_each(|bar| bar.inc(1));
        }
        Ok(())
    }
}
