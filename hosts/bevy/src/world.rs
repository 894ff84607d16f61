//! What all effects share, and what comes back from them.

use bevy::prelude::*;
use usva_ingest::DistanceField;
use usva_runtime::{Collider, Error, Event, Quality, Runtime, Stats};

/// The world, as effects meet it.
#[derive(Resource, Debug, Clone)]
#[non_exhaustive]
pub struct UsvaWorld {
    /// m/s². 9.81 downwards by default.
    pub gravity: Vec3,
    /// m/s. None by default.
    pub wind: Vec3,
    /// The solids that `collide-world` meets, up to 256.
    pub colliders: Vec<Collider>,
    /// Each effect's tier.
    pub quality: Quality,
    /// Seconds out of sight after which an instance sleeps. None sleeps by default.
    pub sleep_delay: Option<f32>,
    field: Option<DistanceField>,
    is_field_sent: bool,
    pub(crate) shift: Vec3,
}

impl Default for UsvaWorld {
    fn default() -> Self {
        Self {
            gravity: Vec3::NEG_Y * 9.81,
            wind: Vec3::ZERO,
            colliders: Vec::new(),
            quality: Quality::default(),
            sleep_delay: None,
            field: None,
            is_field_sent: false,
            shift: Vec3::ZERO,
        }
    }
}

impl UsvaWorld {
    /// Replaces the distance field that effects read in `field.world`, and that `collide-world` meets.
    pub fn set_field(&mut self, field: Option<DistanceField>) {
        (self.field, self.is_field_sent) = (field, false);
    }

    /// Call it in the frame in which you subtract `by` from every transform, so that no effect moves.
    pub fn shift_origin(&mut self, by: Vec3) {
        self.shift += by;
    }

    /// Tells the runtime, and returns what it refused.
    pub(crate) fn tell(&mut self, runtime: &mut Runtime, is_new: bool) -> Vec<Error> {
        runtime.set_quality(self.quality);
        let shift = std::mem::take(&mut self.shift);
        let lacks_field = !std::mem::replace(&mut self.is_field_sent, true) || is_new;
        let results = [
            (shift != Vec3::ZERO).then(|| runtime.shift_origin(shift)),
            lacks_field.then(|| runtime.set_world_field(self.field.as_ref())),
            Some(runtime.set_gravity(self.gravity)),
            Some(runtime.set_wind(self.wind)),
            Some(runtime.set_colliders(&self.colliders)),
            Some(runtime.set_sleep_delay(self.sleep_delay)),
        ];
        results.into_iter().flatten().filter_map(Result::err).collect()
    }
}

/// An event with `report=#true`, back from the GPU.
#[derive(Message, Debug, Clone)]
#[non_exhaustive]
pub struct UsvaEvent {
    /// The one with the instance. It may have been despawned since.
    pub entity: Entity,
    /// Its name and fields.
    pub event: Event,
}

/// What the effects used and lost, some frames ago.
#[derive(Resource, Debug, Clone, Default, Deref)]
pub struct UsvaStats(pub(crate) Stats);
