//! The runtime in the render world, and its work for each frame.

use bevy::ecs::entity::EntityHashMap;
use bevy::pbr::{ExtractedPointLight, LightEntity};
use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::view::ExtractedView;
use usva_runtime::{Error, InstanceId, Runtime, Settings, Up};

use crate::UsvaFog;
use crate::batches::Batches;
use crate::exchange::Running;
use crate::lights::clip_from_world;

/// Past this many different messages, earlier ones may be logged again.
const MOST_REMEMBERED: usize = 256;

#[derive(Resource)]
pub(crate) struct Simulation {
    pub runtime: Runtime,
    pub batches: Batches,
    /// By their entities in the main world.
    pub running: EntityHashMap<Running>,
    /// What the coming frame lasts. Nothing before the first.
    pub seconds: Option<f64>,
    /// How far the origin has moved since the last frame.
    pub shift: Vec3,
    /// Instances that have ended, with the frames for which their events may still come.
    pub ended: Vec<(InstanceId, Entity, u32)>,
    pub log: Log,
}

/// Logs a message once, however many frames repeat it.
#[derive(Default)]
pub(crate) struct Log(HashSet<String>);

impl Log {
    pub fn error(&mut self, message: impl ToString) {
        if self.0.len() >= MOST_REMEMBERED {
            self.0.clear();
        }
        let message = message.to_string();
        if self.0.insert(message.clone()) {
            error!("{message}");
        }
    }

    pub fn check<T>(&mut self, result: Result<T, Error>) -> Option<T> {
        result.map_err(|error| self.error(error)).ok()
    }
}

impl Simulation {
    pub fn new(device: &wgpu::Device, mut settings: Settings) -> Result<Self, Error> {
        (settings.lights_wgsl, settings.up) = (Some(include_str!("lights.wgsl").into()), Up::Y);
        settings.measures_bounds = true;
        let (batches, running, seconds, shift, ended, log) = Default::default();
        Ok(Self {
            runtime: Runtime::new(device, settings)?,
            batches,
            running,
            seconds,
            shift,
            ended,
            log,
        })
    }
}

/// Simulates and rasterizes once, for all cameras.
pub(crate) fn advance(
    mut simulation: ResMut<Simulation>,
    (device, queue): (Res<RenderDevice>, Res<RenderQueue>),
    cameras: Query<&ExtractedView, With<UsvaFog>>,
    shadow_maps: Query<(&ExtractedView, &LightEntity)>,
    local_lights: Query<&ExtractedPointLight>,
) {
    // The six faces of a cube would see everything, so a box around its range stands for them.
    let of_light = |(view, light): (&ExtractedView, &LightEntity)| match light {
        LightEntity::Directional { .. } => Some(clip_from_world(view)),
        LightEntity::Point { light_entity, face_index: 0 } | LightEntity::Spot { light_entity } => {
            let light = local_lights.get(*light_entity).ok()?;
            let centred = Mat4::from_translation(-light.transform.translation());
            Some(Mat4::from_scale(Vec3::splat(light.range.recip())) * centred)
        }
        LightEntity::Point { .. } => None,
    };
    let sights = cameras.iter().map(clip_from_world).chain(shadow_maps.iter().filter_map(of_light));
    let sights: Vec<_> = sights.filter(Mat4::is_finite).collect();

    let Simulation { runtime, seconds, log, .. } = &mut *simulation;
    let mut encoder = device.create_command_encoder(&default());
    log.check(runtime.set_sights(&sights));
    log.check(runtime.simulate(&mut encoder, seconds.unwrap_or_default()));
    if !cameras.is_empty() {
        log.check(runtime.rasterize(&mut encoder));
    }
    queue.submit([encoder.finish()]);
}
