//! Draws a draft while things move, as small as the adapter needs, and refines it at rest.

use std::time::{Duration, Instant};

use glam::{Vec2, Vec3};
use usva_runtime::Inspection;

use super::{Inside, Picture};
use crate::Result;
use crate::cli::Quality;
use crate::renderer::{Film, Format, Output, Renderer, Sitting};
use crate::scene::{Camera, Scene};

/// A draft shrinks if it takes longer, and grows if four times the pixels would still fit.
const DRAFT_TIME: Duration = Duration::from_millis(70);
/// The most pixels across one of a draft's.
const COARSEST: u32 = 8;
/// From this coarseness on, a draft has low quality too.
const ROUGH: u32 = 4;
/// A full picture cannot be interrupted, so it waits until a move has surely ended.
const REST: Duration = Duration::from_millis(200);

/// All that a picture depends on.
#[derive(Clone, PartialEq)]
pub struct Motif {
    pub version: u64,
    pub camera: Camera,
    pub size: [u32; 2],
    pub inside: Inside,
}

pub struct Easel {
    renderer: Renderer,
    /// The newest is last.
    films: Vec<Film>,
    draft_coarseness: u32,
    work: Option<Work>,
}

struct Work {
    motif: Motif,
    sitting: Sitting,
    coarseness: u32,
    drafted: Instant,
}

impl Easel {
    pub fn new(scene: &Scene) -> Result<Self> {
        Ok(Self {
            renderer: Renderer::new(scene)?,
            films: Vec::new(),
            draft_coarseness: if scene.playback.gpu.is_software { ROUGH } else { 1 },
            work: None,
        })
    }

    pub fn warm_up(&mut self, scene: &mut Scene) -> Result {
        let format = Format { size: [8, 8], quality: Quality::Low, downscale: 1, zoom: 0 };
        let film = self.renderer.film(scene, format)?;
        let mut sitting = self.renderer.pose(scene, &film, scene.camera(), Output::Picture)?;
        self.renderer.expose(scene, &film, &mut sitting)
    }

    /// A new draft, or a better picture than the last. Nothing if that is final, or must wait.
    pub fn paint(
        &mut self,
        scene: &mut Scene,
        motif: Motif,
        is_moving: bool,
    ) -> Result<Option<Picture>> {
        let is_due = !is_moving && self.next_work().is_some_and(|due| due <= Instant::now());
        let same = self.work.as_ref().filter(|work| work.motif == motif);
        match same.map(|work| work.coarseness) {
            None => self.draft(scene, motif)?,
            Some(_) if !is_due => return Ok(None),
            Some(1) => self.expose(scene)?,
            Some(coarseness) => {
                let drafted = self.work.as_ref().map_or_else(Instant::now, |work| work.drafted);
                self.begin(scene, motif, if coarseness >= ROUGH { 2 } else { 1 }, drafted)?;
                self.expose(scene)?;
            }
        }
        let Some((work, film)) = self.work.as_ref().zip(self.films.last()) else { return Ok(None) };
        Ok(Some(Picture {
            size: film.format.size,
            coarseness: work.coarseness,
            texels: self.renderer.picture(scene, film)?,
            camera: work.motif.camera,
            legends: Vec::new(),
            values: Vec::new(),
            points: None,
            statistics: Default::default(),
        }))
    }

    /// When the picture can next be improved. Nothing if it is final.
    pub fn next_work(&self) -> Option<Instant> {
        let Some(work) = &self.work else { return Some(Instant::now()) };
        (work.coarseness > 1 || !work.sitting.is_done()).then(|| work.drafted + REST)
    }

    /// The camera of the last picture, and the fog or solid that it shows at `place`. Where there
    /// is none, that is as far away as its target.
    pub fn hit(&mut self, scene: &mut Scene, place: Vec2) -> Result<Option<(Camera, Vec3)>> {
        let Some((work, film)) = self.work.as_ref().zip(self.films.last()) else { return Ok(None) };
        let (camera, [width, height]) = (work.motif.camera, film.format.size);
        let depths: Vec<f32> = bytemuck::pod_collect_to_vec(&self.renderer.layers(scene, film)?[1]);
        let pixel = |share: f32, side: u32| ((share * side as f32) as u32).min(side - 1);
        let depth = depths[(pixel(place.y, height) * width + pixel(place.x, width)) as usize];
        let depth = Some(depth).filter(|depth| *depth > 0.0).unwrap_or(camera.distance());
        Ok(Some((camera, camera.position + depth * camera.ray(place, film.format.size))))
    }

    pub fn size(&self) -> [u32; 2] {
        self.films.last().map_or([1, 1], |film| film.format.size)
    }

    /// A number for each pixel of the last picture.
    pub fn inspect(&self, scene: &mut Scene, inspection: Inspection) -> Result<Vec<f32>> {
        let Some((work, film)) = self.work.as_ref().zip(self.films.last()) else {
            return Ok(Vec::new());
        };
        film.inspect(scene, &work.sitting, inspection)
    }

    /// The last picture's samples per ray, and the bytes of all views.
    pub fn usage(&self) -> (f64, u64) {
        let bytes = self.films.iter().map(|film| film.view.gpu_bytes()).sum();
        (self.films.last().map_or(0.0, Film::samples_per_ray), bytes)
    }

    fn draft(&mut self, scene: &mut Scene, motif: Motif) -> Result {
        let is_new_film = self.begin(scene, motif, self.draft_coarseness, Instant::now())?;
        let start = Instant::now();
        self.expose(scene)?;
        match start.elapsed() {
            _ if is_new_film => {}
            time if time > DRAFT_TIME => {
                self.draft_coarseness = COARSEST.min(2 * self.draft_coarseness)
            }
            time if time < DRAFT_TIME / 5 => {
                self.draft_coarseness = self.draft_coarseness.div_ceil(2)
            }
            _ => {}
        }
        self.work.iter_mut().for_each(|work| work.drafted = Instant::now());
        Ok(())
    }

    /// True if that took a new film.
    fn begin(
        &mut self,
        scene: &mut Scene,
        motif: Motif,
        coarseness: u32,
        drafted: Instant,
    ) -> Result<bool> {
        self.work = None;
        let zoom = (motif.camera.distance() / scene.stage.camera_at(0.0).distance()).log(4.0);
        let format = Format {
            size: motif.size.map(|side| side.div_ceil(coarseness)),
            quality: if coarseness >= ROUGH { Quality::Low } else { scene.playback.quality },
            downscale: 1,
            zoom: zoom.round().clamp(-12.0, 12.0) as i32,
        };
        let known = self.films.iter().position(|film| film.format == format);
        let film = known.map(|index| self.films.remove(index));
        // One for a draft, one for the picture, and one between.
        self.films.drain(..self.films.len().saturating_sub(2));
        let film = film.map_or_else(|| self.renderer.film(scene, format), Ok)?;
        let mut sitting = self.renderer.pose(scene, &film, motif.camera, Output::Picture)?;
        sitting.atmosphere.take_if(|_| motif.inside.hides_atmosphere);
        self.films.push(film);
        self.work = Some(Work { motif, sitting, coarseness, drafted });
        Ok(known.is_none())
    }

    fn expose(&mut self, scene: &mut Scene) -> Result {
        let Some((work, film)) = self.work.as_mut().zip(self.films.last()) else { return Ok(()) };
        self.renderer.expose(scene, film, &mut work.sitting)
    }
}
