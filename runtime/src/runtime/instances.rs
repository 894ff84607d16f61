//! What a host does with one instance.

use glam::Mat4;
use usva_rasterizer::MAX_SMOOTHING;

use super::{Runtime, new_id, unloaded};
use crate::interface::find;
use crate::language::Role;
use crate::simulation::LoadedEffect;
use crate::{EffectId, Error, Event, InstanceId, PendingPoints};

impl Runtime {
    /// Starts an instance at `transform`. It appears at once, or with the next step if other
    /// instances of the effect are being drawn between two steps.
    pub fn spawn(
        &mut self,
        effect: EffectId,
        transform: Mat4,
        seed: u32,
    ) -> Result<InstanceId, Error> {
        let instances = &mut self.effects.get_mut(&effect).ok_or_else(unloaded)?.instances;
        let serial = new_id();
        let slot = instances.add(serial, transform, seed).ok_or_else(|| {
            Error::NoRoom(format!(
                "all {} instances of the effect are in use; load it with room for more",
                instances.room()
            ))
        })?;
        Ok(InstanceId { effect, slot, serial })
    }

    /// Ends an instance and its points, if it is still alive.
    pub fn despawn(&mut self, instance: InstanceId) {
        if let Ok(loaded) = self.effect_of(instance) {
            loaded.instances.remove(instance.slot);
        }
    }

    /// Stops or resumes its emitters. Its points live on, and still cause their bursts and events.
    pub fn set_emitting(&mut self, instance: InstanceId, is_emitting: bool) -> Result<(), Error> {
        self.effect_of(instance)?.instances.set_emitting(instance.slot, is_emitting);
        Ok(())
    }

    /// Removes its points and starts it again, with the same seed, parameters and transform.
    pub fn restart(&mut self, instance: InstanceId) -> Result<(), Error> {
        self.effect_of(instance)?.instances.restart(instance.slot);
        Ok(())
    }

    /// Moves an instance. The next steps emit along the way there, unless it has yet to appear.
    pub fn set_transform(&mut self, instance: InstanceId, transform: Mat4) -> Result<(), Error> {
        self.effect_of(instance)?.instances.set_transform(instance.slot, transform);
        Ok(())
    }

    /// Moves an instance with no way there: it has no velocity, and leaves no trail.
    pub fn teleport(&mut self, instance: InstanceId, transform: Mat4) -> Result<(), Error> {
        self.effect_of(instance)?.instances.teleport(instance.slot, transform);
        Ok(())
    }

    /// Sets one of an instance's parameters. One number stands for all of a vector's components.
    pub fn set_param(
        &mut self,
        instance: InstanceId,
        name: &str,
        value: &[f32],
    ) -> Result<(), Error> {
        let loaded = self.effect_of(instance)?;
        let (index, value) = loaded.effect.accept_param(name, value)?;
        loaded.tables.check(loaded.effect.params()[index].table.as_deref(), value[0])?;
        loaded.instances.set_param(instance.slot, index, value);
        Ok(())
    }

    /// Poses one of an instance's characters, whose own clip then stops. `bones` has each bone's
    /// transform into the model's space, as [`Bone::rest`](usva_ingest::Bone::rest) does, in the order
    /// of [`Effect::characters`](crate::Effect::characters). The next steps move the skin there. If the host has Z up,
    /// it gives these with Z up too.
    pub fn set_pose(
        &mut self,
        instance: InstanceId,
        name: &str,
        bones: &[Mat4],
    ) -> Result<(), Error> {
        let unturn = self.around.space.up.turn().transpose();
        let loaded = self.effect_of(instance)?;
        let number = find("character", name, loaded.effect.characters().map(|it| it.0).zip(0..))?;
        let character = &loaded.effect.0.characters[number];
        let known = character.model.bones();
        if bones.len() != known.len() {
            let cause = format!("`{name}` has {} bones, not {}", known.len(), bones.len());
            return Err(Error::Request(format!("{cause}; give a matrix for each")));
        }
        if let Some((_, bone)) = bones.iter().zip(known).find(|(matrix, _)| !matrix.is_finite()) {
            return Err(Error::Request(format!(
                "the matrix of the bone `{}` must be finite",
                bone.name
            )));
        }
        let bones: Vec<_> = bones.iter().map(|bone| unturn * *bone).collect();
        loaded.instances.set_pose(instance.slot, number, character.skinning(&bones));
        Ok(())
    }

    /// Sends the `event` called `name` to an instance, for its next step. The fields `P`, `v`, `N`
    /// and `up` are in the world; a field that is left out has its default.
    pub fn send(
        &mut self,
        instance: InstanceId,
        name: &str,
        fields: &[(&str, &[f32])],
    ) -> Result<(), Error> {
        let loaded = self.effect_of(instance)?;
        let systems = loaded.effect.0.systems.iter().zip(0..);
        let events = systems.filter(|(system, _)| system.role != Role::Points);
        let system =
            find("event", name, events.map(|(event, number)| (event.name.as_str(), number)))?;
        for (field, row) in fields.iter().filter_map(|(field, it)| Some((field, *it.first()?))) {
            loaded.tables.check(loaded.effect.field_table(name, field), row)?;
        }
        loaded.instances.wake(instance.slot);
        loaded.post(system, instance, fields)
    }

    /// The events with `report=#true` that have come back from the GPU since the last call.
    pub fn take_events(&mut self) -> Vec<Event> {
        let mut events = std::mem::take(&mut *self.around.reports.lock());
        events.iter_mut().for_each(|event| event.shift_origin(self.around.space.origin));
        // One submission's steps may arrive in any order.
        events
            .sort_by(|a, b| a.order().partial_cmp(&b.order()).unwrap_or(std::cmp::Ordering::Equal));
        events
    }

    /// Asks for a copy of the instance's `points` node called `name`.
    pub fn download_points(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        instance: InstanceId,
        name: &str,
    ) -> Result<PendingPoints, Error> {
        let names = self.awake_effect_of(instance)?.effect.points().map(|(name, _)| name);
        let system = find("`points` named", name, names.zip(0..))?;
        let loaded = self.effects.get_mut(&instance.effect).ok_or_else(ended)?;
        let mut commands = self.recorder.record(encoder);
        self.around.colliders.upload(&mut commands);
        loaded.catch_up(&mut commands, &self.around, false);
        loaded.download(&self.device, &mut commands, &self.around, (system, instance.slot))
    }

    /// Where the last [`rasterize`](Self::rasterize) put the instance's `volume` called `name`.
    pub fn volume_number(&mut self, instance: InstanceId, name: &str) -> Result<u32, Error> {
        let loaded = self.awake_effect_of(instance)?;
        let volume = find_volume(loaded, name)?;
        if loaded.is_left_out[volume] {
            return Err(Error::Request(format!(
                "`{name}` is only read by expressions; call `keep_volume` before `rasterize`"
            )));
        }
        Ok(loaded.first_volume + (instance.slot * loaded.volumes.len() + volume) as u32)
    }

    /// A volume that expressions read and nothing draws stays out of the drawn pool. This puts it
    /// in from the next [`rasterize`](Self::rasterize) on, so that it can be downloaded.
    pub fn keep_volume(&mut self, effect: EffectId, name: &str) -> Result<(), Error> {
        let loaded = self.effects.get_mut(&effect).ok_or_else(unloaded)?;
        let volume = find_volume(loaded, name)?;
        loaded.is_left_out[volume] = false;
        Ok(())
    }

    /// Replaces a volume's `smooth` from the next [`rasterize`](Self::rasterize) on.
    pub fn set_smoothing(
        &mut self,
        effect: EffectId,
        name: &str,
        voxels: f32,
    ) -> Result<(), Error> {
        if !(0.0..=MAX_SMOOTHING).contains(&voxels) {
            return Err(Error::Request(format!(
                "the smoothing is {voxels}, but must be from 0 to {MAX_SMOOTHING} voxels"
            )));
        }
        let loaded = self.effects.get_mut(&effect).ok_or_else(unloaded)?;
        let volume = find_volume(loaded, name)?;
        loaded.volumes[volume].smoothing = voxels;
        Ok(())
    }

    /// For what looks at an instance on the GPU.
    pub(super) fn awake_effect_of(
        &mut self,
        instance: InstanceId,
    ) -> Result<&mut LoadedEffect, Error> {
        usva_shaders::check_device(&self.device)?;
        let loaded = self.effect_of(instance)?;
        if !loaded.is_ready {
            return Err(Error::NotReady(
                "the effect is not ready; run its preparation, and then a frame".into(),
            ));
        }
        loaded.instances.wake(instance.slot);
        Ok(loaded)
    }

    pub(super) fn effect_of(&mut self, instance: InstanceId) -> Result<&mut LoadedEffect, Error> {
        let loaded = self.effects.get_mut(&instance.effect);
        loaded
            .filter(|loaded| loaded.instances.holds(instance.slot, instance.serial))
            .ok_or_else(ended)
    }
}

pub(super) fn find_volume(loaded: &LoadedEffect, name: &str) -> Result<usize, Error> {
    let names = loaded.effect.0.volume_names.iter().map(String::as_str);
    find("volume", name, names.zip(0..).filter(|(name, _)| !name.is_empty()))
}

fn ended() -> Error {
    Error::Gone("the instance has ended".into())
}
