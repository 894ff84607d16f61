//! Lays what is inside a scene over its picture. It works on the CPU, from downloads.

mod canvas;
mod cells;
mod colors;
mod maps;
mod points;
mod sampled;
mod wires;

use glam::Mat4;
use usva_ingest::Pack;
use usva_runtime::InstanceId;

pub use self::canvas::Canvas;
pub use self::colors::heat;
use self::sampled::Sampled;
use super::easel::Easel;
use super::{Inside, Map, Picture, Quantity};
use crate::Result;
use crate::playback::Playback;
use crate::scene::Scene;

/// Keeps the downloads of one moment, so that moving the camera repeats none.
#[derive(Default)]
pub struct Inspector {
    points: Option<Pack>,
    volume: Option<Sampled>,
    /// Each brick, as a unit cube placed in the world, with the number of its volume.
    bricks: Option<Vec<(u32, Mat4)>>,
    /// The instance, points and volume that they are of.
    subjects: (u32, String, Option<String>),
}

/// The instance that is looked into.
#[derive(Clone, Copy)]
struct Target {
    id: InstanceId,
    /// From the space of its simulation.
    to_world: Mat4,
}

impl Inspector {
    /// False if the scene must be rasterized again for `inside`.
    pub fn prepare(&mut self, playback: &mut Playback, inside: &Inside) -> Result<bool> {
        let volume = match &inside.map {
            Map::Slice(Quantity::Density(name) | Quantity::Velocity(name)) => Some(name.clone()),
            _ => None,
        };
        volume.iter().try_for_each(|name| playback.runtime.keep_volume(playback.loaded, name))?;
        let subjects = (inside.instance, inside.points.clone(), volume);
        Ok(std::mem::replace(&mut self.subjects, subjects.clone()) == subjects)
    }

    pub fn forget(&mut self) {
        (self.points, self.volume, self.bricks) = (None, None, None);
    }

    pub fn inspect(
        &mut self,
        scene: &mut Scene,
        easel: &Easel,
        inside: &Inside,
        picture: &mut Picture,
    ) -> Result {
        let place = scene.stage.find_instance(inside.instance as usize).unwrap_or_default();
        let target = scene.director.instance(place).map(|id| {
            let transform = scene.stage.cast[place.0].transforms(scene.time).nth(place.1);
            let is_local = !scene.playback.effect.is_in_world_space();
            Target { id, to_world: transform.filter(|_| is_local).unwrap_or_default() }
        });
        maps::draw(scene, easel, (inside, target), &mut self.volume, picture)?;

        let has_grid = scene.playback.effect.neighbour_grids().any(|name| name == inside.points);
        let shows_cells = inside.shows_cells && has_grid;
        let needs_points =
            inside.shows_dots || inside.shows_curves || inside.shows_sheet || shows_cells;
        if let Some(target) = target.filter(|_| needs_points && !inside.points.is_empty()) {
            if self.points.is_none() {
                let table = scene.director.points(&mut scene.playback, place, &inside.points)?;
                self.points = Some(table.into_pack()?);
            }
            picture.points.clone_from(&self.points);
            let file = scene.playback.effect.points().find(|(name, _)| *name == inside.points);
            points::draw(inside, file.and_then(|(_, pack)| pack), target.to_world, picture);
            if shows_cells {
                cells::draw(&mut scene.playback, target, &inside.points, picture)?;
            }
        }
        if inside.shows_bricks {
            if self.bricks.is_none() {
                self.bricks = Some(wires::download_bricks(&mut scene.playback)?);
            }
            wires::draw_bricks(self.bricks.as_deref().unwrap_or_default(), picture);
        }
        if inside.shows_colliders {
            wires::draw_colliders(scene, picture);
        }
        Ok(())
    }
}
