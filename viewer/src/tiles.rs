//! Splats a cloud of any size, a tile at a time. A tile takes every point that reaches into it and
//! keeps only its own voxels, so there are no seams.

use std::borrow::Cow;

use glam::{DVec3, IVec3, Vec3};
use usva_ingest::Pack;
use usva_ingest::vdb::Fog;
use usva_rasterizer::{
    Capacity, Channels, Column, Field, MAX_RADIUS, PointLayout, Points, REACH, Rasterizer, Volume,
    Voxel,
};
use usva_shaders::Recorder;
use wgpu::util::DeviceExt;

use crate::Result;
use crate::gpu::Gpu;

const FIRST_BRICKS: u32 = 1024;
const USUAL_BRICKS: u32 = 1 << 16;
/// They fit any device's binding.
const POINTS_PER_BUFFER: usize = 1 << 21;
/// A tile with more is split, as long as that helps.
const MOST_POINTS: usize = 4 * POINTS_PER_BUFFER;
/// In voxels: how far the rasterizer widens a small point, and some to spare.
const LEAST_REACH: f64 = 2.0;
/// An index must fit 32 bits, and so must the width of a tile.
const MOST_INDEX: f64 = 1e9;

/// How a file's points become density.
#[derive(Debug, Clone, Copy)]
pub struct Splat {
    pub voxel: f64,
    /// Nothing if each point has its own.
    pub radius: Option<f64>,
    pub own_densities: bool,
}

pub struct Tiler {
    gpu: Gpu,
    recorder: Recorder,
    rasterizer: Rasterizer,
    splat: Splat,
    most_bricks: u32,
}

/// Whole bricks, from `low` up to but without `high`.
struct Tile {
    low: IVec3,
    high: IVec3,
    points: Vec<usize>,
}

/// A frame's points, measured in voxels.
struct Cloud<'a> {
    splat: Splat,
    positions: &'a [[f32; 3]],
    /// `pscale`, `density`, `Cd` and `v`, where they are used.
    columns: [Option<Cow<'a, [f32]>>; 4],
}

impl Tiler {
    pub fn new(splat: Splat, bricks: Option<u32>) -> Result<Self> {
        let gpu = Gpu::open()?;
        let most_bricks = bricks.unwrap_or(USUAL_BRICKS).min(Capacity::max_bricks(&gpu.device));
        let capacity =
            Capacity { bricks: FIRST_BRICKS.min(most_bricks), channels: Channels::default() };
        let rasterizer = Rasterizer::new(&gpu.device, capacity)?;
        Ok(Self { recorder: Recorder::new(&gpu.device), gpu, rasterizer, splat, most_bricks })
    }

    /// The fog of a pack's first frame, and warnings of the points that are not in it.
    pub fn fill(&mut self, pack: &Pack) -> Result<(Fog, Vec<String>)> {
        let cloud = Cloud::new(pack, self.splat);
        let channels = cloud.channels();
        self.rasterizer.resize(Capacity { channels, ..self.rasterizer.capacity() })?;
        let usable: Vec<_> = (0..pack.point_count()).filter(|it| cloud.is_usable(*it)).collect();
        let left_out = pack.point_count() - usable.len();
        let mut fog = Fog::new([0.0; 3], self.splat.voxel, pack.transform());
        let mut tiles = Vec::from_iter(cloud.tile(IVec3::MIN, IVec3::MAX, &usable));
        while let Some(tile) = tiles.pop() {
            let Some(voxels) = self.splat_tile(&cloud, &tile)? else {
                tiles.extend(cloud.halves(&tile).ok_or(format!(
                    "the points around one brick fill more than {} bricks. Use a larger --voxel, a smaller --radius or more --bricks.",
                    self.most_bricks
                ))?);
                continue;
            };
            for Voxel { index, density, color, velocity, .. } in voxels {
                let index = index + tile.origin();
                if index.cmpge(tile.low).all() && index.cmplt(tile.high).all() {
                    let velocity = channels.velocity.then_some(velocity.into());
                    fog.set(
                        index.into(),
                        density,
                        channels.color.then_some(color.into()),
                        velocity,
                    );
                }
            }
        }
        let warning = format!(
            "{left_out} point(s) are left out, for a value that is negative or not finite, a radius above {MAX_RADIUS} voxels, or lying over {MOST_INDEX:e} voxels away. For the last two, use a larger --voxel."
        );
        Ok((fog, Vec::from_iter((left_out > 0).then_some(warning))))
    }

    /// Nothing if the tile is too large.
    fn splat_tile(&mut self, cloud: &Cloud, tile: &Tile) -> Result<Option<Vec<Voxel>>> {
        let width = (tile.high - tile.low).max_element();
        // A point may lie its radius outside, and reach as far again.
        let is_too_wide = width as f32 / 2.0 + 3.0 * MAX_RADIUS > REACH;
        if is_too_wide || tile.points.len() > MOST_POINTS && width > 4 * MAX_RADIUS as i32 {
            return Ok(None);
        }
        let Self { gpu, recorder, rasterizer, most_bricks, .. } = self;
        let upload = |points| cloud.upload(&gpu.device, points, tile.origin());
        let buffers =
            tile.points.chunks(POINTS_PER_BUFFER).map(upload).collect::<Result<Vec<_>>>()?;
        let (mut volume, points) = (Volume::new(1.0), Vec::from_iter(&buffers));
        volume.channels = cloud.channels();
        loop {
            gpu.run(|encoder| {
                Ok(rasterizer.rasterize(&mut recorder.record(encoder), &[volume], &points)?)
            })?;
            let (stats, capacity) = (rasterizer.stats(), rasterizer.capacity());
            if stats.dropped_bricks == 0 {
                let pool =
                    gpu.run(|encoder| Ok(rasterizer.download(&mut recorder.record(encoder))))?;
                return Ok(Some(
                    pool.of_volume(0).ok_or("the voxels did not come back from the GPU")?,
                ));
            }
            if capacity.bricks == *most_bricks {
                return Ok(None);
            }
            let wanted = stats.bricks_wanted.max(capacity.bricks);
            let bricks = wanted.saturating_add(wanted / 4).min(*most_bricks);
            rasterizer.resize(Capacity { bricks, ..capacity })?;
        }
    }
}

impl Tile {
    /// A brick's corner near its middle.
    fn origin(&self) -> IVec3 {
        (self.low + (self.high - self.low) / 2) & !7
    }
}

impl<'a> Cloud<'a> {
    fn new(pack: &'a Pack, splat: Splat) -> Self {
        let wanted = [
            ("pscale", 1, splat.radius.is_none()),
            ("density", 1, splat.own_densities),
            ("Cd", 3, true),
            ("v", 3, true),
        ];
        let columns = wanted.map(|(name, width, is_used)| {
            let found =
                pack.point_attribute(name).filter(|it| it.width() == width && !it.is_array());
            found.filter(|_| is_used).map(|it| it.to_f32(0..pack.point_count()))
        });
        Self { splat, positions: pack.positions(), columns }
    }

    fn channels(&self) -> Channels {
        Channels { color: self.columns[2].is_some(), velocity: self.columns[3].is_some() }
    }

    fn place(&self, point: usize) -> DVec3 {
        Vec3::from(self.positions[point]).as_dvec3() / self.splat.voxel
    }

    fn radius(&self, point: usize) -> f64 {
        let own = self.columns[0].as_ref().map(|radii| radii[point].into());
        own.or(self.splat.radius).unwrap_or_default() / self.splat.voxel
    }

    fn density(&self, point: usize) -> f32 {
        self.columns[1].as_ref().map_or(1.0, |densities| densities[point])
    }

    fn is_usable(&self, point: usize) -> bool {
        self.place(point).abs().cmplt(DVec3::splat(MOST_INDEX)).all()
            && (0.0..=MAX_RADIUS.into()).contains(&self.radius(point))
            && (0.0..=1e18).contains(&self.density(point))
    }

    /// The part of a box that any of `points` reach, if they do.
    fn tile(&self, low: IVec3, high: IVec3, points: &[usize]) -> Option<Tile> {
        let mut tile = Tile { low: IVec3::MAX, high: IVec3::MIN, points: Vec::new() };
        for &point in points {
            let (place, reach) = (self.place(point), self.radius(point).max(LEAST_REACH));
            let first = ((place - reach).floor().as_ivec3() & !7).max(low);
            let end = (((place + reach).floor().as_ivec3() | 7) + 1).min(high);
            if first.cmplt(end).all() {
                (tile.low, tile.high) = (tile.low.min(first), tile.high.max(end));
                tile.points.push(point);
            }
        }
        Some(tile).filter(|tile| !tile.points.is_empty())
    }

    /// Nothing for a tile of one brick.
    fn halves(&self, tile: &Tile) -> Option<impl Iterator<Item = Tile> + use<>> {
        let (size, mut middle) = (tile.high - tile.low, [tile.high, tile.low]);
        let axis = Some(size.max_position()).filter(|axis| size[*axis] > 8)?;
        middle.iter_mut().for_each(|corner| corner[axis] = tile.origin()[axis]);
        let boxes = [(tile.low, middle[0]), (middle[1], tile.high)];
        Some(boxes.map(|(low, high)| self.tile(low, high, &tile.points)).into_iter().flatten())
    }

    fn upload(&self, device: &wgpu::Device, points: &[usize], origin: IVec3) -> Result<Points> {
        let vectors = || self.columns[2..].iter().flatten();
        let mut words = Vec::new();
        for &point in points {
            words.extend((self.place(point) - origin.as_dvec3()).as_vec3().to_array());
            words.extend([self.radius(point) as f32, self.density(point)]);
            vectors().for_each(|vectors| words.extend(&vectors[3 * point..][..3]));
        }
        let stride = 5 + 3 * vectors().count() as u32;
        let column = |word: u32| Column { offset: 4 * word, stride: 4 * stride };
        let mut layout = PointLayout::new(column(0), Field::Column(column(3)));
        layout.density = Field::Column(column(4));
        if self.channels().color {
            layout.color = Field::Column(column(5));
        }
        if self.channels().velocity {
            layout.velocity = Field::Column(column(stride - 3));
        }
        let buffer = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some("tile"),
            contents: bytemuck::cast_slice(&words),
            usage: wgpu::BufferUsages::STORAGE,
        });
        Ok(Points::new(device, &buffer, layout, points.len() as u32)?)
    }
}
