//! Splats a cloud of any size, a tile at a time. A tile takes every point that reaches into it and
//! keeps only its own voxels, so there are no seams.

mod cloud;
mod surface;
mod weld;

use glam::IVec3;
use usva_ingest::Pack;
use usva_ingest::vdb::Fog;
use usva_rasterizer::{Capacity, Channels, MAX_RADIUS, REACH, Rasterizer, Voxel};
use usva_shaders::Recorder;

use self::cloud::{Cloud, MOST_INDEX, Tile};
pub use self::surface::SurfaceTiler;
use crate::Result;
use crate::gpu::Gpu;

const FIRST_BRICKS: u32 = 1024;
const USUAL_BRICKS: u32 = 1 << 16;
/// They fit any device's binding.
const POINTS_PER_BUFFER: usize = 1 << 21;
/// A tile with more is split, as long as that helps.
const MOST_POINTS: usize = 4 * POINTS_PER_BUFFER;

/// How a file's points become density.
#[derive(Debug, Clone, Copy)]
pub struct Splat {
    pub voxel: f64,
    /// Nothing if each point has its own.
    pub radius: Option<f64>,
    pub own_densities: bool,
    /// Whether the points add their tangent planes.
    pub is_oriented: bool,
    /// In voxels.
    pub smoothing: f32,
}

pub struct Tiler {
    gpu: Gpu,
    recorder: Recorder,
    rasterizer: Rasterizer,
    splat: Splat,
    most_bricks: u32,
}

impl Tiler {
    pub fn new(splat: Splat, bricks: Option<u32>) -> Result<Self> {
        let gpu = Gpu::open()?;
        let most_bricks = bricks.unwrap_or(USUAL_BRICKS).min(Capacity::max_bricks(&gpu.device));
        let capacity = Capacity::new(FIRST_BRICKS.min(most_bricks), Channels::default());
        let rasterizer = Rasterizer::new(&gpu.device, capacity)?;
        Ok(Self { recorder: Recorder::new(&gpu.device), gpu, rasterizer, splat, most_bricks })
    }

    /// The fog of a pack's first frame, and warnings of the points that are not in it.
    pub fn fill(&mut self, pack: &Pack) -> Result<(Fog, Vec<String>)> {
        let cloud = Cloud::new(pack, self.splat, 0.0);
        let channels = cloud.volume().channels;
        let mut fog = Fog::new([0.0; 3], self.splat.voxel, pack.transform());
        let warnings =
            self.for_each_tile(&cloud, |Self { gpu, recorder, rasterizer, .. }, tile| {
                let pool =
                    gpu.run(|encoder| Ok(rasterizer.download(&mut recorder.record(encoder))))?;
                let voxels =
                    pool.of_volume(0).ok_or("the voxels did not come back from the GPU")?;
                for Voxel { index, density, color, velocity, .. } in voxels {
                    let index = index + tile.origin();
                    if tile.contains(index) {
                        let color = channels.color.then_some(color.into());
                        let velocity = channels.velocity.then_some(velocity.into());
                        fog.set(index.into(), density, color, velocity);
                    }
                }
                Ok(true)
            })?;
        Ok((fog, warnings))
    }

    /// Calls `take` with each tile in the pool, and halves the tiles that it refuses. Warns of the
    /// points that are in none.
    fn for_each_tile(
        &mut self,
        cloud: &Cloud,
        mut take: impl FnMut(&mut Self, &Tile) -> Result<bool>,
    ) -> Result<Vec<String>> {
        let channels = cloud.volume().pool_channels();
        self.rasterizer.resize(Capacity::new(self.rasterizer.capacity().bricks, channels))?;
        let usable: Vec<_> = (0..cloud.point_count()).filter(|it| cloud.is_usable(*it)).collect();
        let left_out = cloud.point_count() - usable.len();
        let mut tiles = Vec::from_iter(cloud.tile(IVec3::MIN, IVec3::MAX, &usable));
        while let Some(tile) = tiles.pop() {
            if !(self.splat_tile(cloud, &tile)? && take(self, &tile)?) {
                tiles.extend(cloud.halves(&tile).ok_or(format!(
                    "the points around one brick fill more than {} bricks. Use a larger --voxel, a smaller --radius or more --bricks.",
                    self.most_bricks
                ))?);
            }
        }
        let warning = format!(
            "{left_out} point(s) are left out, for a value that is negative or not finite, a radius above {MAX_RADIUS} voxels, or lying over {MOST_INDEX:e} voxels away. For the last two, use a larger --voxel."
        );
        Ok(Vec::from_iter((left_out > 0).then_some(warning)))
    }

    /// False if the tile is too large.
    fn splat_tile(&mut self, cloud: &Cloud, tile: &Tile) -> Result<bool> {
        let width = (tile.high - tile.low).max_element();
        // A point may lie its radius outside, and reach as far again.
        let is_too_wide = width as f32 / 2.0 + 3.0 * MAX_RADIUS > REACH;
        if is_too_wide || tile.points.len() > MOST_POINTS && width > 4 * MAX_RADIUS as i32 {
            return Ok(false);
        }
        let Self { gpu, recorder, rasterizer, most_bricks, .. } = self;
        let upload = |points| cloud.upload(&gpu.device, points, tile.origin());
        let buffers =
            tile.points.chunks(POINTS_PER_BUFFER).map(upload).collect::<Result<Vec<_>>>()?;
        let (volume, points) = (cloud.volume(), Vec::from_iter(&buffers));
        loop {
            gpu.run(|encoder| {
                Ok(rasterizer.rasterize(&mut recorder.record(encoder), &[volume], &points)?)
            })?;
            let (stats, capacity) = (rasterizer.stats(), rasterizer.capacity());
            if stats.dropped_bricks == 0 {
                return Ok(true);
            }
            if capacity.bricks == *most_bricks {
                return Ok(false);
            }
            let wanted = stats.bricks_wanted.max(capacity.bricks);
            let bricks = wanted.saturating_add(wanted / 4).min(*most_bricks);
            rasterizer.resize(Capacity::new(bricks, capacity.channels))?;
        }
    }
}
