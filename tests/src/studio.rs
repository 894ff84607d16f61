//! The rasterizer and the fog, driven as a host without the runtime would drive them.

use std::mem::offset_of;

use glam::Mat4;
use usva_fog::{Fog, Frame, MarchStats, Medium, View, ViewSettings};
use usva_rasterizer::{
    Capacity, Channels, Column, Field, PointLayout, Points, Rasterizer, Stats, Volume, Voxel,
};
use usva_shaders::Recorder;
use wgpu::util::DeviceExt;

use crate::{Gpu, Image, Point};

/// Everything needed to turn points into voxels and pictures.
#[derive(Debug)]
#[expect(missing_docs, reason = "each field is named after its type")]
pub struct Studio {
    pub gpu: Gpu,
    pub recorder: Recorder,
    pub rasterizer: Rasterizer,
    /// Compiled when first needed.
    pub fog: Option<Fog>,
}

/// A drawn view.
#[derive(Debug)]
#[expect(missing_docs, reason = "each field is named after its source in `View`")]
pub struct Picture {
    pub inscatter: Image,
    pub transmittance: Image,
    pub stats: MarchStats,
    pub view: View,
}

impl Studio {
    /// With every channel, and this many bricks.
    pub fn new(bricks: u32) -> Self {
        let gpu = Gpu::default();
        let capacity = Capacity::new(bricks, Channels::new(true, true));
        let rasterizer = Rasterizer::new(&gpu.device, capacity).expect("the pool fits");
        Self { recorder: Recorder::new(&gpu.device), rasterizer, fog: None, gpu }
    }

    /// Puts points in a buffer of their own.
    pub fn upload(&self, points: &[Point]) -> Points {
        self.upload_as(points, |_| {})
    }

    /// The same, with a change to the usual layout.
    pub fn upload_as(&self, points: &[Point], change: impl FnOnce(&mut PointLayout)) -> Points {
        let buffer = self.gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(points),
            usage: wgpu::BufferUsages::STORAGE,
        });
        let column =
            |offset: usize| Column { offset: offset as u32, stride: size_of::<Point>() as u32 };
        let mut layout = PointLayout::new(
            column(offset_of!(Point, position)),
            Field::Column(column(offset_of!(Point, radius))),
        );
        layout.density = Field::Column(column(offset_of!(Point, density)));
        layout.color = Field::Column(column(offset_of!(Point, color)));
        layout.velocity = Field::Column(column(offset_of!(Point, velocity)));
        layout.volume = Field::Column(column(offset_of!(Point, volume)));
        change(&mut layout);
        Points::new(&self.gpu.device, &buffer, layout, points.len() as u32)
            .expect("the layout fits")
    }

    /// Uploads and rasterizes.
    pub fn splat(&mut self, volumes: &[Volume], points: &[Point]) -> Stats {
        self.rasterize(volumes, &[&self.upload(points)])
    }

    /// Rasterizes and waits.
    pub fn rasterize(&mut self, volumes: &[Volume], points: &[&Points]) -> Stats {
        let done = self.gpu.run(|encoder| {
            self.rasterizer.rasterize(&mut self.recorder.record(encoder), volumes, points)
        });
        done.expect("the volumes are valid");
        self.rasterizer.stats()
    }

    /// What a volume holds.
    pub fn voxels(&mut self, volume: u32) -> Vec<Voxel> {
        let voxels =
            self.gpu.run(|encoder| self.rasterizer.download(&mut self.recorder.record(encoder)));
        voxels.of_volume(volume).expect("the volume exists")
    }

    /// Draws the volumes, each with its medium and its place.
    pub fn draw(
        &mut self,
        volumes: &[(Medium, Mat4)],
        mut settings: ViewSettings,
        frame: &Frame,
    ) -> Picture {
        settings.count_samples = true;
        let view = View::new(&self.gpu.device, settings).expect("the view fits");
        self.draw_into(volumes, &view, frame);
        let [inscatter, transmittance] = [view.inscatter(), view.transmittance()]
            .map(|texture| Image::download(&self.gpu, texture));
        Picture { inscatter, transmittance, stats: view.stats(), view }
    }

    /// Draws into an existing view, and waits.
    pub fn draw_into(&mut self, volumes: &[(Medium, Mat4)], view: &View, frame: &Frame) {
        let fog =
            self.fog.get_or_insert_with(|| Fog::new(&self.gpu.device).expect("the fog compiles"));
        let (media, places): (Vec<_>, Vec<_>) = volumes.iter().copied().unzip();
        self.gpu.run(|encoder| {
            let mut commands = self.recorder.record(encoder);
            fog.set_media(&mut commands, &media);
            fog.draw(&mut commands, &self.rasterizer, &places, view, frame)
                .expect("the frame is valid");
        });
    }
}
