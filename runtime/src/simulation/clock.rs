//! Turns frames of any length into fixed steps.

/// Moments are rounded to this many parts of a step, so that the same time gives the same bits
/// however it was added up.
const TICKS_PER_STEP: f64 = 4096.0;

/// The simulation runs up to a step ahead of the drawn moment, which is blended from the last two.
#[derive(Debug)]
pub(crate) struct Clock {
    rate: f64,
    max_steps: u32,
    /// The drawn moment, in steps after the newest one: above -1, and at most 0.
    moment: f64,
    pub step: u32,
    pub skipped_steps: u64,
}

impl Clock {
    pub fn new(rate: f64, max_steps: u32) -> Self {
        Self { rate, max_steps, moment: 0.0, step: 0, skipped_steps: 0 }
    }

    pub fn dt(&self) -> f32 {
        self.rate.recip() as f32
    }

    /// Returns the steps now due. The caller counts them into `step`.
    pub fn advance(&mut self, seconds: f64) -> u32 {
        self.moment += (seconds * self.rate).min(1e12);
        let due = self.rounded().ceil().max(0.0);
        self.moment -= due;
        let taken = due.min(self.max_steps.into());
        self.skipped_steps = self.skipped_steps.saturating_add((due - taken) as u64);
        taken as u32
    }

    pub fn blend(&self) -> f32 {
        (1.0 + self.rounded()) as f32
    }

    pub fn set_blend(&mut self, blend: f32) {
        self.moment = f64::from(blend).max(TICKS_PER_STEP.recip()) - 1.0;
    }

    /// Whether the drawn moment is the newest step, so that the one before is no longer needed.
    pub fn is_on_step(&self) -> bool {
        self.rounded() == 0.0
    }

    /// Of the newest step.
    pub fn seconds(&self) -> f64 {
        f64::from(self.step) / self.rate
    }

    /// The steps that `seconds` last.
    pub fn steps_in(&self, seconds: f32) -> u32 {
        (f64::from(seconds) * self.rate).round() as u32
    }

    fn rounded(&self) -> f64 {
        (self.moment * TICKS_PER_STEP).round() / TICKS_PER_STEP
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_frame_rate_reaches_the_same_moment() {
        for fps in [24, 30, 60, 144, 1000] {
            let mut clock = Clock::new(60.0, 8);
            let steps: u32 = (0..3 * fps).map(|_| clock.advance(1.0 / f64::from(fps))).sum();
            assert_eq!((steps, clock.blend()), (180, 1.0), "{fps} fps");
            assert_eq!((clock.advance(0.25 / 60.0), clock.blend()), (1, 0.25), "{fps} fps");
        }
    }

    #[test]
    fn a_long_frame_is_capped_and_reported() {
        let mut clock = Clock::new(60.0, 8);
        assert_eq!((clock.advance(1.0), clock.skipped_steps), (8, 52));
        assert_eq!(clock.advance(1.0 / 60.0), 1);
    }
}
