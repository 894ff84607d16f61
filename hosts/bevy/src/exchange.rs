//! Brings the runtime in line with the main world, and its events and figures back, while Bevy extracts.

use bevy::core_pipeline::core_3d::CORE_3D_DEPTH_FORMAT;
use bevy::core_pipeline::prepass::{MOTION_VECTOR_PREPASS_FORMAT, MotionVectorPrepass};
use bevy::ecs::query::QueryData;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::MainWorld;
use usva_runtime::{EffectId, Error, InstanceId, Targets};

use crate::batches::Asset;
use crate::simulation::Simulation;
use crate::skeleton::{Joints, Skeletons};
use crate::{UsvaEffect, UsvaEvent, UsvaFog, UsvaInstance, UsvaSkeleton, UsvaStats, UsvaWorld};

/// More than an event takes to come back from the GPU.
const EVENT_FRAMES: u32 = 16;

/// An entity's instance in the runtime.
pub(crate) struct Running {
    id: InstanceId,
    batch: EffectId,
    seed: u32,
    joints: Option<Joints>,
}

#[derive(QueryData)]
#[query_data(mutable)]
struct Wanted {
    entity: Entity,
    instance: &'static mut UsvaInstance,
    place: &'static GlobalTransform,
    visibility: &'static InheritedVisibility,
    skeleton: Option<&'static UsvaSkeleton>,
}

pub(crate) fn exchange(mut main: ResMut<MainWorld>, mut simulation: ResMut<Simulation>) -> Result {
    main.run_system_cached_with(follow_world, &mut *simulation)?;
    main.run_system_cached_with(follow_assets, &mut *simulation)?;
    main.run_system_cached_with(report, &mut *simulation)?;
    main.run_system_cached_with(follow_instances, &mut *simulation)?;
    Ok(())
}

fn follow_world(
    InMut(simulation): InMut<Simulation>,
    mut world: ResMut<UsvaWorld>,
    time: Res<Time<Virtual>>,
) {
    simulation.shift = world.shift;
    let is_new = simulation.seconds.replace(time.delta_secs_f64()).is_none();
    let refusals = world.bypass_change_detection().tell(&mut simulation.runtime, is_new);
    refusals.iter().for_each(|error| simulation.log.error(format!("UsvaWorld: {error}")));
}

fn follow_assets(
    InMut(simulation): InMut<Simulation>,
    (assets, server): (Res<Assets<UsvaEffect>>, Res<AssetServer>),
    mut changes: MessageReader<AssetEvent<UsvaEffect>>,
    instances: Query<&UsvaInstance>,
    cameras: Query<(&UsvaFog, &Msaa, Has<MotionVectorPrepass>)>,
) {
    let Simulation { runtime, batches, log, .. } = simulation;
    for change in changes.read() {
        if let AssetEvent::Modified { id } | AssetEvent::Removed { id } = change {
            batches.outdate(*id);
        }
    }
    let targets = cameras.iter().map(|(fog, msaa, has_motion)| {
        let mut targets =
            Targets::new(fog.view_settings(UVec2::ONE, *msaa), CORE_3D_DEPTH_FORMAT, true);
        targets.shadows = Some(CORE_3D_DEPTH_FORMAT);
        targets.motion = has_motion.then_some(MOTION_VECTOR_PREPASS_FORMAT);
        targets
    });
    let targets: Vec<_> = targets.collect();
    let mut counts = HashMap::<Asset, u32>::new();
    instances.iter().for_each(|instance| *counts.entry(instance.effect.id()).or_default() += 1);
    if targets.is_empty() && !counts.is_empty() {
        warn_once!("no camera draws the effects; add `UsvaFog` to one");
    }
    let mut failures = batches.tidy(runtime);
    for asset in assets.iter() {
        let wanted = counts.get(&asset.0).copied().unwrap_or_default();
        let made = batches.make_room(runtime, asset, wanted, &targets);
        failures.extend(made.err().map(|error| (asset.0, error)));
    }
    failures.iter().for_each(|(asset, error)| log.error(about(&server, *asset, error)));
}

fn report(
    InMut(simulation): InMut<Simulation>,
    mut stats: ResMut<UsvaStats>,
    mut messages: MessageWriter<UsvaEvent>,
) {
    let events = simulation.runtime.take_events();
    if !events.is_empty() {
        let owners: HashMap<_, _> = simulation
            .running
            .iter()
            .map(|(at, it)| (it.id, *at))
            .chain(simulation.ended.iter().map(|it| (it.0, it.1)))
            .collect();
        let message = |event: usva_runtime::Event| {
            Some(UsvaEvent { entity: *owners.get(&event.instance)?, event })
        };
        messages.write_batch(events.into_iter().filter_map(message));
    }
    simulation
        .ended
        .retain_mut(|(_, _, frames)| frames.checked_sub(1).map(|left| *frames = left).is_some());
    stats.0 = simulation.runtime.stats();
    if stats.dropped() > 0 {
        warn_once!("{} `UsvaStats` has any further losses.", stats.warnings().join(" "));
    }
}

fn follow_instances(
    InMut(simulation): InMut<Simulation>,
    mut instances: Query<Wanted>,
    skeletons: Skeletons,
    server: Res<AssetServer>,
) {
    let gone = simulation.running.keys().copied().filter(|entity| !instances.contains(*entity));
    gone.collect::<Vec<_>>().into_iter().for_each(|entity| simulation.end(entity));
    for mut wanted in &mut instances {
        let asset = wanted.instance.effect.id();
        let started = simulation.start(&mut wanted, &skeletons);
        let refusals = started.err().into_iter().chain(simulation.steer(&mut wanted, &skeletons));
        refusals.for_each(|error| simulation.log.error(about(&server, asset, &error)));
    }
}

fn about(server: &AssetServer, asset: Asset, error: &Error) -> String {
    let name = server.get_path(asset).map_or(asset.to_string(), |path| path.to_string());
    format!("{name}: {error}")
}

impl Simulation {
    fn end(&mut self, entity: Entity) {
        if let Some(Running { id, batch, .. }) = self.running.remove(&entity) {
            self.runtime.despawn(id);
            self.ended.push((id, entity, EVENT_FRAMES));
            self.batches.all.entry(batch).and_modify(|batch| batch.used -= 1);
        }
    }

    /// Starts an instance that is new or has changed, once it can. Through a reload, the old one runs on.
    fn start(&mut self, wanted: &mut WantedItem, skeletons: &Skeletons) -> Result<(), Error> {
        let (asset, seed) = (wanted.instance.effect.id(), wanted.instance.seed);
        if let Some(running) = self.running.get(&wanted.entity) {
            let batch = &self.batches.all[&running.batch];
            if batch.asset != asset || running.seed != seed || wanted.instance.is_added() {
                self.end(wanted.entity);
            } else if !batch.is_stale {
                return Ok(());
            }
        }
        let Some(batch) = self.batches.vacant(&self.runtime, asset) else { return Ok(()) };
        let joints =
            wanted.skeleton.map(|it| skeletons.find(it.0, &self.batches.all[&batch].effect));
        if matches!(joints, Some(None)) {
            return Ok(());
        }
        self.end(wanted.entity);
        let id = self.runtime.spawn(batch, wanted.place.to_matrix(), seed)?;
        self.batches.all.entry(batch).and_modify(|batch| batch.used += 1);
        self.running.insert(wanted.entity, Running { id, batch, seed, joints: None });
        wanted.instance.bypass_change_detection().resend_params();
        Ok(())
    }

    /// Hands a running instance its frame, and returns what the runtime refused.
    fn steer(&mut self, wanted: &mut WantedItem, skeletons: &Skeletons) -> Vec<Error> {
        let (instance, place) =
            (wanted.instance.bypass_change_detection(), wanted.place.to_matrix());
        let running = self.running.get_mut(&wanted.entity);
        (instance.is_running, instance.bounds) = (running.is_some(), None);
        let Some(Running { id, batch, joints, .. }) = running else { return Vec::new() };
        let (runtime, effect) = (&mut self.runtime, &self.batches.all[batch].effect);
        let mut refusals = instance.tell(runtime, *id, place);
        refusals.extend(runtime.set_hidden(*id, !wanted.visibility.get()).err());
        instance.bounds = runtime.bounds(*id).ok().flatten();
        instance.has_faded = runtime.has_faded(*id).unwrap_or_default();

        let root = wanted.skeleton.map(|skeleton| skeleton.0);
        let kept = joints.take().filter(|it| Some(it.root) == root && skeletons.holds(it));
        *joints = kept.or_else(|| skeletons.find(root?, effect));
        if let Some(joints) = joints {
            let cause = "no joint of its `UsvaSkeleton` has the name of a bone; give the effect's `character` the same model";
            refusals.extend((!joints.match_any_bone()).then(|| Error::Request(cause.into())));
            for (name, bones) in skeletons.poses(joints, effect, place) {
                refusals.extend(runtime.set_pose(*id, name, &bones).err());
            }
        }
        refusals
    }
}
