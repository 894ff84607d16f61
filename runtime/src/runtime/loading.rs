//! Brings effects onto the GPU, on the frame's thread or on another.

use usva_rasterizer::MAX_VOLUMES;
use usva_shaders::{Composer, Latest, checked};

use super::{EffectId, Runtime, new_id};
use crate::draw::{Subjects, Surfaces};
use crate::simulation::{LoadedEffect, Parts, Workshop};
use crate::{Effect, Error, Targets};

/// The most instances of one effect.
const MAX_INSTANCES: u32 = 1 << 14;

type Job = Box<dyn FnOnce() -> Result<(), usva_fog::Error> + Send>;

/// The slow part of loading an effect, for any thread to [`run`](Self::run).
#[must_use = "the effect waits until this has run"]
pub struct Preparation {
    id: EffectId,
    effect: Effect,
    room: u32,
    targets: Vec<Targets>,
    workshop: Workshop,
    lights: Composer,
    /// The budget of the surfaces, if they are yet to be made.
    triangles: Option<u32>,
    fog: Vec<Job>,
    finished: Latest<Vec<Prepared>>,
}

#[derive(Debug)]
pub(super) struct Prepared {
    id: EffectId,
    parts: Parts,
    surfaces: Option<Surfaces>,
}

impl Preparation {
    /// Compiles the pipelines and makes the buffers. The runtime's next frame starts the effect.
    /// After an error the effect never starts, so [unload](Runtime::unload) it.
    pub fn run(self) -> Result<(), Error> {
        let Self { id, effect, room, targets, workshop, lights, triangles, fog, finished } = self;
        let (device, what) =
            (&workshop.device, "an effect's points; use fewer points or instances");
        let mut parts = checked(device, what, || Parts::new(&workshop, &effect, room))??;
        let mut surfaces = triangles.map(|it| Surfaces::new(device, it)).transpose()?;
        if effect.0.volumes.iter().any(|volume| volume.smoothing > 0.0) {
            workshop.kernels.prepare_smoothing()?;
        }
        for purpose in targets.iter().flat_map(Targets::purposes) {
            let mut subjects = Subjects::default();
            parts.drawings.add_to(&mut subjects, &parts.resources);
            subjects.compiled((device, &lights), purpose)?;
            surfaces.iter_mut().try_for_each(|it| it.compile((device, &lights), purpose))?;
        }
        fog.into_iter().try_for_each(|job| job())?;
        finished.lock().push(Prepared { id, parts, surfaces });
        Ok(())
    }
}

impl std::fmt::Debug for Preparation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Preparation").field("id", &self.id).finish_non_exhaustive()
    }
}

impl Runtime {
    /// Compiles an effect and uploads its points, with room for `max_instances` at once. What it
    /// draws is compiled when it first meets a kind of target.
    pub fn load(&mut self, effect: &Effect, max_instances: u32) -> Result<EffectId, Error> {
        let (id, preparation) = self.load_later(effect, max_instances, &[])?;
        preparation.run().and_then(|()| self.adopt_prepared()).inspect_err(|_| self.unload(id))?;
        Ok(id)
    }

    /// As [`load`](Self::load), but leaves all compiling, with that for `targets`, to the [`Preparation`].
    ///
    /// The id works at once. Instances, their changes and their events wait until the effect
    /// [is ready](Self::is_ready), and start then.
    pub fn load_later(
        &mut self,
        effect: &Effect,
        max_instances: u32,
        targets: &[Targets],
    ) -> Result<(EffectId, Preparation), Error> {
        if !(1..=MAX_INSTANCES).contains(&max_instances) {
            return Err(Error::Request(format!(
                "an effect has room for 1 to {MAX_INSTANCES} instances, not {max_instances}"
            )));
        }
        let volumes = self.effects.values().map(LoadedEffect::most_volumes).sum::<usize>()
            + effect.0.volumes.len() * max_instances as usize;
        if volumes > MAX_VOLUMES {
            return Err(Error::NoRoom(format!(
                "the loaded effects could need {volumes} volumes, but the limit is {MAX_VOLUMES}; allow fewer instances"
            )));
        }
        let taken = self.effects.values().map(|it| it.effect.gpu_bytes(it.instances.room()));
        let left = self.effect_bytes.saturating_sub(taken.sum::<Result<u64, Error>>()?);
        effect.check_memory(max_instances, left)?;
        let (id, up) = (EffectId(new_id()), self.around.space.up);
        let create = || LoadedEffect::new(&self.device, (id, effect), max_instances, up);
        let loaded = checked(&self.device, "an effect's instances; allow fewer", create)??;
        self.effects.insert(id, loaded);

        let lacks_surfaces = effect.0.surfaces.is_some() && self.painter.surfaces.is_none();
        let preparation = Preparation {
            id,
            effect: effect.clone(),
            room: max_instances,
            targets: targets.to_vec(),
            workshop: Workshop {
                device: self.device.clone(),
                kernels: self.rasterizer.kernels().clone(),
                keeps_velocity: self.around.keeps_velocity,
            },
            lights: self.painter.lights.clone(),
            triangles: lacks_surfaces.then_some(self.painter.triangles),
            fog: targets.iter().map(|it| Box::new(self.fog.preparation(it.view)) as Job).collect(),
            finished: self.prepared.clone(),
        };
        Ok((id, preparation))
    }

    /// Whether the effect's instances run: it is loaded, and a frame has followed its [`Preparation`].
    pub fn is_ready(&self, effect: EffectId) -> bool {
        self.effects.get(&effect).is_some_and(|loaded| loaded.is_ready)
    }

    /// Ends an effect's instances and frees all that it holds. The pool drops the channels that only it
    /// needed at the next [`rasterize`](Self::rasterize).
    pub fn unload(&mut self, effect: EffectId) {
        self.effects.remove(&effect);
        self.prepared.lock().retain(|prepared| prepared.id != effect);
        if self.effects.values().all(|loaded| loaded.effect.0.surfaces.is_none()) {
            self.painter.surfaces = None;
        }
    }

    pub(super) fn adopt_prepared(&mut self) -> Result<(), Error> {
        let next = |runtime: &Self| runtime.prepared.lock().pop();
        while let Some(Prepared { id, parts, surfaces }) = next(self) {
            let Some(loaded) = self.effects.get_mut(&id) else { continue };
            if loaded.effect.0.surfaces.is_some() {
                self.painter.adopt_surfaces(surfaces)?;
            }
            loaded.adopt(&self.device, parts, &self.around, self.fog.media())?;
        }
        Ok(())
    }
}
