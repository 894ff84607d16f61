//! What a host says it can see, so that the rest costs less.

use glam::{Mat4, Vec3};

use super::Runtime;
use crate::{Error, InstanceId};

impl Runtime {
    /// Gives the `clip_from_world` of each view, and of each shadow map whose casters matter. From the
    /// next frame on, an instance that is in none of them is not drawn. With none, as at first, all are.
    pub fn set_sights(&mut self, sights: &[Mat4]) -> Result<(), Error> {
        if let Some(index) = sights.iter().position(|sight| !sight.is_finite()) {
            return Err(Error::Request(format!("the matrix of sight {index} must be finite")));
        }
        sights.clone_into(&mut self.around.lookout.sights);
        Ok(())
    }

    /// Lets an instance sleep once it has not been drawn for this many seconds. Its time then stands
    /// still, until it comes into sight or is sent an event. With `None`, as at first, none sleeps.
    pub fn set_sleep_delay(&mut self, seconds: Option<f32>) -> Result<(), Error> {
        if let Some(seconds) = seconds.filter(|seconds| !(0.0..).contains(seconds)) {
            return Err(Error::Request(format!(
                "the delay must be zero or more seconds, not {seconds}"
            )));
        }
        self.around.lookout.sleep_delay = seconds.map(|it| self.around.clock.steps_in(it));
        Ok(())
    }

    /// Treats an instance as out of sight wherever it is, or stops doing so.
    pub fn set_hidden(&mut self, instance: InstanceId, is_hidden: bool) -> Result<(), Error> {
        self.effect_of(instance)?.instances.set_hidden(instance.slot, is_hidden);
        Ok(())
    }

    /// The lowest and highest corner of a box in the world around all that an instance drew in the newest
    /// frame that the GPU has finished, if it drew anything. It needs [sights](Self::set_sights) or
    /// [`measures_bounds`](crate::Settings::measures_bounds).
    pub fn bounds(&mut self, instance: InstanceId) -> Result<Option<[Vec3; 2]>, Error> {
        if !self.around.lookout.measures() {
            let cause =
                "bounds are not being measured; set `measures_bounds`, or call `set_sights`";
            return Err(Error::Request(cause.into()));
        }
        let instances = &mut self.effect_of(instance)?.instances;
        instances.receive_boxes();
        Ok(instances.bounds(instance.slot))
    }

    /// Whether an instance has drawn something, and then nothing in that frame: the time to despawn a one-shot
    /// effect. It needs what [`bounds`](Self::bounds) does.
    pub fn has_faded(&mut self, instance: InstanceId) -> Result<bool, Error> {
        self.bounds(instance)?;
        Ok(self.effect_of(instance)?.instances.has_faded(instance.slot))
    }

    /// A box around all meshes, tubes, surfaces and bodies that are drawn, to fit shadow maps to. It is always known.
    pub fn solid_bounds(&self) -> Option<[Vec3; 2]> {
        self.painter.solid_bounds(self.around.space.origin)
    }
}
