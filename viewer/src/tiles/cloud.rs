//! A frame's points, and the tiles that they fall into.

use std::borrow::Cow;

use glam::{DVec3, IVec3, Vec3};
use usva_ingest::Pack;
use usva_rasterizer::{
    Channels, Column, Field, MAX_RADIUS, MIN_ORIENTED_RADIUS, PointLayout, Points, Volume,
};
use wgpu::util::DeviceExt;

use super::Splat;
use crate::Result;

/// In voxels: how far the rasterizer widens a small point, and some to spare.
const LEAST_REACH: f64 = MIN_ORIENTED_RADIUS as f64 + 0.5;
/// An index must fit 32 bits, and so must the width of a tile.
pub const MOST_INDEX: f64 = 1e9;

/// Whole bricks, from `low` up to but without `high`.
pub struct Tile {
    pub low: IVec3,
    pub high: IVec3,
    pub points: Vec<usize>,
}

/// A frame's points, measured in voxels.
pub struct Cloud<'a> {
    splat: Splat,
    /// The voxels around a tile that must be complete too.
    margin: f64,
    positions: &'a [[f32; 3]],
    /// `pscale`, `density`, `Cd` and `v` or `N`, where they are used.
    columns: [Option<Cow<'a, [f32]>>; 4],
}

impl Tile {
    /// A brick's corner near its middle.
    pub fn origin(&self) -> IVec3 {
        (self.low + (self.high - self.low) / 2) & !7
    }

    pub fn contains(&self, voxel: IVec3) -> bool {
        voxel.cmpge(self.low).all() && voxel.cmplt(self.high).all()
    }
}

impl<'a> Cloud<'a> {
    pub fn new(pack: &'a Pack, splat: Splat, margin: f64) -> Self {
        let wanted = [
            ("pscale", 1, splat.radius.is_none()),
            ("density", 1, splat.own_densities),
            ("Cd", 3, true),
            (if splat.is_oriented { "N" } else { "v" }, 3, true),
        ];
        let columns = wanted.map(|(name, width, is_used)| {
            let found =
                pack.point_attribute(name).filter(|it| it.width() == width && !it.is_array());
            found.filter(|_| is_used).map(|it| it.to_f32(0..pack.point_count()))
        });
        Self { splat, margin, positions: pack.positions(), columns }
    }

    pub fn point_count(&self) -> usize {
        self.positions.len()
    }

    pub fn volume(&self) -> Volume {
        let mut volume = Volume::new(1.0);
        (volume.channels, volume.is_oriented) = (self.channels(), self.splat.is_oriented);
        (volume.smoothing, volume.is_fog) = (self.splat.smoothing, false);
        volume.channels.velocity &= !volume.is_oriented;
        volume
    }

    /// Of the columns that are uploaded.
    fn channels(&self) -> Channels {
        Channels::new(self.columns[2].is_some(), self.columns[3].is_some())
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

    pub fn is_usable(&self, point: usize) -> bool {
        self.place(point).abs().cmplt(DVec3::splat(MOST_INDEX)).all()
            && (0.0..=MAX_RADIUS.into()).contains(&self.radius(point))
            && (0.0..=1e18).contains(&self.density(point))
    }

    /// The part of a box that any of `points` reach, if they do.
    pub fn tile(&self, low: IVec3, high: IVec3, points: &[usize]) -> Option<Tile> {
        let mut tile = Tile { low: IVec3::MAX, high: IVec3::MIN, points: Vec::new() };
        for &point in points {
            let (place, reach) =
                (self.place(point), self.radius(point).max(LEAST_REACH) + self.margin);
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
    pub fn halves(&self, tile: &Tile) -> Option<impl Iterator<Item = Tile> + use<>> {
        let (size, mut middle) = (tile.high - tile.low, [tile.high, tile.low]);
        let axis = Some(size.max_position()).filter(|axis| size[*axis] > 8)?;
        middle.iter_mut().for_each(|corner| corner[axis] = tile.origin()[axis]);
        let boxes = [(tile.low, middle[0]), (middle[1], tile.high)];
        Some(boxes.map(|(low, high)| self.tile(low, high, &tile.points)).into_iter().flatten())
    }

    pub fn upload(&self, device: &wgpu::Device, points: &[usize], origin: IVec3) -> Result<Points> {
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
