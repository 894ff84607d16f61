//! What an editor calls to look inside. These calls make buffers, and compile on first use.

use glam::{Vec3, Vec4};
use usva_fog::{Frame, Inspected, Inspection, View};
use usva_shaders::{Groups, Latest, Resources, storage_buffer, uniform_buffer};

use super::instances::find_volume;
use super::{Runtime, unloaded};
use crate::interface::find;
use crate::{EffectId, Error, InstanceId};

/// In one dispatch, so that they fit any device's binding.
const PAGE_PLACES: usize = 1 << 22;

/// Distances on their way from the GPU. They arrive once it has run the submission that asked for them.
#[derive(Debug)]
pub struct PendingDistances(Vec<Latest<Option<Vec<f32>>>>);

impl PendingDistances {
    /// Whether they have arrived.
    pub fn is_ready(&self) -> bool {
        self.0.iter().all(|page| page.lock().is_some())
    }

    /// One for each position, and negative inside.
    pub fn finish(self) -> Result<Vec<f32>, Error> {
        let pages: Option<Vec<_>> = self.0.iter().map(|page| page.lock().take()).collect();
        let early = "the distances have not arrived; submit the encoder and poll the device";
        Ok(pages.ok_or_else(|| Error::NotReady(early.into()))?.concat())
    }
}

/// The width of a grid's cells, on its way from the GPU.
#[derive(Debug)]
pub struct PendingCell(Latest<Option<Option<f32>>>);

impl PendingCell {
    /// Whether it has arrived.
    pub fn is_ready(&self) -> bool {
        self.0.lock().is_some()
    }

    /// In metres. Nothing if the grid has yet to hold a point.
    pub fn finish(self) -> Result<Option<f32>, Error> {
        let early = "the cell has not arrived; submit the encoder and poll the device";
        self.0.lock().ok_or_else(|| Error::NotReady(early.into()))
    }
}

impl Runtime {
    /// Asks for a number for each ray of `view`. It comes after the view's [`draw_fog`](Self::draw_fog),
    /// with the same frame.
    pub fn inspect(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        view: &View,
        frame: &Frame,
        inspection: Inspection,
    ) -> Result<Inspected, Error> {
        self.check_drawn(view, frame)?;
        let commands = &mut self.recorder.record(encoder);
        Ok(self.fog.inspect(commands, &self.rasterizer, view, frame, inspection)?)
    }

    /// Asks for the distance from each of `positions`, in the space of the simulation, to one of the
    /// instance's [fields](crate::Effect::fields) as it is at the drawn moment.
    pub fn download_distances(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        instance: InstanceId,
        name: &str,
        positions: &[Vec3],
    ) -> Result<PendingDistances, Error> {
        let field = find("field", name, self.awake_effect_of(instance)?.effect.fields().zip(0..))?;
        let loaded = self.effects.get_mut(&instance.effect).ok_or_else(unloaded)?;
        let (device, commands) = (&self.device, &mut self.recorder.record(encoder));
        self.around.colliders.upload(commands);
        loaded.catch_up(commands, &self.around, false);
        let kernel = loaded.surveyor(device, commands, &self.around)?;
        let pages = positions.chunks(PAGE_PLACES).map(|positions| {
            let places: Vec<_> = positions.iter().map(|position| position.extend(0.0)).collect();
            let request = [instance.slot, field, places.len(), 0].map(|number| number as u32);
            let buffer = storage_buffer(device, "places", size_of_val(&places[..]) as u64);
            let own = Resources::new()
                .with("survey_request", uniform_buffer::<[u32; 4]>(device, "survey"))
                .with("survey_places", buffer.clone());
            commands.write(own.buffer("survey_request"), 0, &request);
            commands.write(&buffer, 0, &places);
            commands.dispatch(kernel, &[&own, &loaded.resources], Groups::covering(request[2]));
            let page = Latest::default();
            let target = page.clone();
            commands.download(&buffer, 0..buffer.size(), move |bytes| {
                let places: Vec<Vec4> = bytemuck::pod_collect_to_vec(bytes);
                *target.lock() = Some(places.iter().map(|place| place.w).collect());
            });
            page
        });
        Ok(PendingDistances(pages.collect()))
    }

    /// Asks how wide the cells are in the instance's [grid of neighbours](crate::Effect::neighbour_grids) for
    /// these `points`. One has its corner at the origin of the simulation.
    pub fn download_cell(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        instance: InstanceId,
        name: &str,
    ) -> Result<PendingCell, Error> {
        let names = self.awake_effect_of(instance)?.effect.neighbour_grids();
        let number = find("grid of neighbours", name, names.zip(0..))?;
        let systems = &self.effects.get(&instance.effect).ok_or_else(unloaded)?.systems;
        let pending = PendingCell(Latest::default());
        let target = pending.0.clone();
        let receive = move |width| *target.lock() = Some(width);
        match systems.iter().flat_map(|system| &system.grid).nth(number) {
            Some(grid) => {
                grid.download_cell_width(&mut self.recorder.record(encoder), instance.slot, receive)
            }
            None => receive(None),
        }
        Ok(pending)
    }

    /// Takes a volume's `fog` out of the picture from the next [`rasterize`](Self::rasterize) on, or puts it back.
    pub fn hide_fog(&mut self, effect: EffectId, name: &str, is_hidden: bool) -> Result<(), Error> {
        let loaded = self.effects.get_mut(&effect).ok_or_else(unloaded)?;
        let volume = find_volume(loaded, name)?;
        loaded.volumes[volume].is_fog = loaded.effect.0.volumes[volume].is_fog && !is_hidden;
        Ok(())
    }
}
