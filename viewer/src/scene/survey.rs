//! Finds where an effect's points lie in the world, so that a camera can be fitted to them.

use glam::{Mat4, Vec3};
use usva_ingest::{Pack, PointTable};

use super::{Camera, Scene, auto};
use crate::Result;
use crate::cli::Playing;
use crate::playback::Playback;

/// How long a sequence is watched after the last change that the stage makes.
const WATCHED_SECONDS: f64 = 3.0;
const MOMENTS: u32 = 9;
/// Of the `effect` nodes. Others are taken to look like one of them.
const MOST_WATCHED: usize = 16;
/// From one `points` at one moment.
const MOST_POINTS: usize = 200_000;
/// Of a volume's peak density.
const FAINTEST: f32 = 0.01;

impl Scene {
    /// `camera`, moved to see all of the effect as it is now. Nothing if there is none to see.
    pub fn framed(&mut self, camera: &Camera, aspect: f32) -> Result<Option<Camera>> {
        let mut packs = Vec::new();
        self.gather(&mut packs)?;
        if !self.playback.runtime.stats().volumes.is_empty() {
            packs.extend(self.smoke()?);
        }
        Ok(auto::reframed(&packs, camera, aspect))
    }

    /// The points of the moments that decide the framing. The scene is then as it was.
    pub(super) fn survey(&mut self, playing: &Playing) -> Result<Vec<Pack>> {
        let effect = &self.playback.effect;
        let last_change = self.stage.last_change();
        let has_steps = !self.playback.runtime.stats().volumes.is_empty();
        let is_read =
            last_change == 0.0 && !has_steps && effect.points().all(|(_, file)| file.is_some());
        let spread = |first: f64, last: f64| -> Vec<f64> {
            (0..MOMENTS)
                .map(|it| first + (last - first) * f64::from(it) / f64::from(MOMENTS - 1))
                .collect()
        };
        // Lights hardly depend on the points, so they are not worth a run of their own.
        let starts_at_zero = is_read || self.stage.camera.is_some();
        let mut plans = Vec::from_iter(starts_at_zero.then(|| vec![0.0]));
        match &playing.frames {
            None => plans.push(vec![playing.time]),
            // The first plan is the same for any range, so that a sequence can be rendered in parts.
            Some(frames) => plans.extend([
                spread(0.0, last_change + WATCHED_SECONDS),
                spread(
                    f64::from(*frames.start()) / playing.fps,
                    f64::from(*frames.end()) / playing.fps,
                ),
            ]),
        }
        let mut packs = Vec::new();
        for times in plans {
            for time in &times {
                self.play_to(*time, playing)?;
                self.gather(&mut packs)?;
                if has_steps && self.stage.camera.is_none() {
                    packs.extend(self.smoke()?);
                }
            }
            if times != [0.0] {
                self.restart()?;
            }
            if !packs.is_empty() || self.stage.camera.is_some() {
                break;
            }
        }
        Ok(packs)
    }

    /// Points where the volumes are visible, since smoke leaves its source behind.
    pub fn smoke(&mut self) -> Result<Option<Pack>> {
        self.playback.rasterize()?;
        let Playback { gpu, runtime, .. } = &mut self.playback;
        let pool = gpu.run(|encoder| Ok(runtime.download_voxels(encoder)?))?;
        let mut positions = Vec::new();
        for (number, to_world) in (0..).zip(runtime.voxels_to_world()) {
            let voxels = pool.of_volume(number).unwrap_or_default();
            let peak = voxels.iter().map(|voxel| voxel.density).fold(0.0, f32::max);
            let visible = voxels.iter().filter(|voxel| voxel.density > FAINTEST * peak);
            positions.extend(visible.map(|it| to_world.transform_point3(it.index.as_vec3())));
        }
        let mut table = PointTable::new(positions.len());
        table.set_f32("P", 3, positions.iter().flat_map(Vec3::to_array).collect())?;
        Ok(Some(placed(table, &[Mat4::IDENTITY])?).filter(|pack| pack.point_count() > 0))
    }

    fn gather(&mut self, packs: &mut Vec<Pack>) -> Result {
        let (effect, cast) = (self.playback.effect.clone(), &self.stage.cast);
        let size = cast.len().div_ceil(MOST_WATCHED);
        for (group, roles) in cast.chunks(size).enumerate() {
            let watched =
                roles[0].transforms(self.time).next().filter(|_| effect.is_in_world_space());
            let from_watched = watched.unwrap_or_default().inverse();
            let copies = roles.iter().flat_map(|role| role.transforms(self.time));
            let copies: Vec<_> = copies.map(|transform| transform * from_watched).collect();
            for (name, _) in effect.points() {
                let table = self.director.points(&mut self.playback, (group * size, 0), name)?;
                packs.extend(Some(placed(table, &copies)?).filter(|pack| pack.point_count() > 0));
            }
        }
        Ok(())
    }
}

/// A share of the points at each of `copies`.
fn placed(table: PointTable, copies: &[Mat4]) -> Result<Pack> {
    let pack = table.clone().into_pack()?;
    let stride = (pack.point_count() * copies.len()).div_ceil(MOST_POINTS).max(1);
    let (mut rows, mut positions) = (Vec::new(), Vec::new());
    for (copy, transform) in copies.iter().enumerate() {
        for (row, position) in
            pack.positions().iter().enumerate().skip(copy % stride).step_by(stride)
        {
            rows.push(row as u32);
            positions.extend(transform.transform_point3(Vec3::from(*position)).to_array());
        }
    }
    let mut table = table.select(&rows);
    table.set_f32("P", 3, positions)?;
    Ok(table.into_pack()?)
}
