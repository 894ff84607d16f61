//! Turns a buffer of the host's own points into fog, with the rasterizer and the fog but no runtime.

use std::f32::consts::TAU;
use std::mem::offset_of;
use std::process::ExitCode;

use clap::Parser;
use glam::{Mat4, Vec3, vec3};
use usva_fog::{Fog, Frame, Medium, View};
use usva_rasterizer::{Capacity, Channels, Column, Field, PointLayout, Points, Rasterizer, Volume};
use usva_shaders::Recorder;
use usva_wgpu_host::{Output, Renderer, Result, Scene, weather};

const COUNT: u32 = 60_000;
const STRANDS: u32 = 150;

/// Draws a whirlwind of the host's own points as fog
#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    output: Output,
}

fn main() -> ExitCode {
    Arguments::parse().output.show(Whirlwind::new)
}

/// Any layout will do, and a compute shader may as well fill it.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Mote {
    position: Vec3,
    radius: f32,
    density: f32,
}

impl Mote {
    /// Each strand climbs a swaying funnel.
    fn at(index: u32, time: f32) -> Self {
        let (strand, along) = ((index % STRANDS) as f32, index as f32 / COUNT as f32);
        let [phase, shell] = [0.618_034, 0.754_878].map(|step: f32| (strand * step).fract());
        let height = (along + 0.15 * time).fract();
        let angle = TAU * phase + (9.0 + 8.0 * shell) * height.sqrt() + 2.0 * time;
        let width =
            (0.12 + 1.3 * height * height + 0.5 * (-14.0 * height).exp()) * (0.5 + 0.7 * shell);
        let spine = vec3(0.35 * (4.0 * height - time).sin(), 3.7 * height, 0.0);
        let puff = (TAU * (5.0 * along + 7.0 * phase)).sin().max(0.0);
        Self {
            position: spine + width * vec3(angle.cos(), 0.15 * (2.0 * angle).sin(), angle.sin()),
            radius: 0.035 + 0.06 * height * (0.3 + puff),
            density: (0.15 + 0.9 * puff * puff) * (1.0 - height) * (0.5 + height),
        }
    }
}

struct Whirlwind {
    time: f64,
    buffer: wgpu::Buffer,
    points: Points,
    recorder: Recorder,
    rasterizer: Rasterizer,
    fog: Fog,
    view: View,
}

impl Whirlwind {
    fn new(renderer: &Renderer) -> Result<Self> {
        let (device, stride) = (&renderer.device, size_of::<Mote>() as u32);
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("motes"),
            size: (COUNT * stride).into(),
            usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let column = |offset: usize| Column { offset: offset as u32, stride };
        let radius = Field::Column(column(offset_of!(Mote, radius)));
        let mut layout = PointLayout::new(column(offset_of!(Mote, position)), radius);
        layout.density = Field::Column(column(offset_of!(Mote, density)));
        Ok(Self {
            time: 0.0,
            points: Points::new(device, &buffer, layout, COUNT)?,
            buffer,
            recorder: Recorder::new(device),
            rasterizer: Rasterizer::new(device, Capacity::new(4096, Channels::default()))?,
            fog: Fog::new(device)?,
            view: weather::view(renderer)?,
        })
    }
}

impl Scene for Whirlwind {
    fn step(&mut self, _: &mut wgpu::CommandEncoder, seconds: f64) -> Result {
        self.time += seconds;
        Ok(())
    }

    fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, renderer: &Renderer) -> Result {
        let Self { time, buffer, points, recorder, rasterizer, fog, view } = self;
        if view.settings().size != renderer.size() {
            *view = weather::view(renderer)?;
        }
        let motes: Vec<_> = (0..COUNT).map(|index| Mote::at(index, *time as f32)).collect();
        renderer.queue.write_buffer(buffer, 0, bytemuck::cast_slice(&motes));
        let (lighting, atmosphere) = (weather::lighting(renderer), weather::atmosphere());
        let mut frame = Frame::new(weather::camera(renderer), &lighting);
        (frame.depth, frame.atmosphere) = (Some(&renderer.depth), Some(&atmosphere));
        let dust = Medium {
            scattering: vec3(10.0, 5.0, 1.8),
            absorption: vec3(0.0, 5.0, 8.2),
            g1: 0.5,
            multiple_scattering: 0.6,
            ..Default::default()
        };
        let place = Mat4::from_translation(vec3(0.0, 0.0, 1.5));

        renderer.draw_shadow_map_and_depth(encoder);
        let mut commands = recorder.record(encoder);
        rasterizer.rasterize(&mut commands, &[Volume::new(0.025)], &[points])?;
        fog.set_media(&mut commands, &[dust]);
        fog.draw(&mut commands, rasterizer, &[place], view, &frame)?;
        drop(commands);
        renderer.shade(encoder, view.surface_shadow().ok_or("the view has no `shadow_light`")?);
        Ok(view.composite(&mut recorder.record(encoder), &frame, &renderer.color)?)
    }
}
