//! Froxels against formulas, against the bricks, and over time.

mod closed_forms;
mod glow;
mod history;
mod merge;

use std::f32::consts::PI;

use glam::{Mat4, Vec3, vec3};
use usva_fog::{
    Atmosphere, Camera, Fog, Frame, Light, Lighting, Medium, Quality, ShadowMap, Shape, Sky, View,
    ViewSettings,
};
use usva_fog::{Fluid, FluidSettings, Stirrer};
use usva_rasterizer::Volume;
use usva_tests::{Image, KERNEL_MASS, Point, Random, Studio};
use wgpu::util::DeviceExt;

use crate::world::{World, ball, effect};
use crate::{assert_close, assert_each_close};

const SIDE: u32 = 48;
const CENTRE: usize = (SIDE * SIDE / 2 + SIDE / 2) as usize;
const NEAR: f32 = 0.1;

fn medium() -> Medium {
    Medium {
        scattering: vec3(0.9, 0.7, 0.5),
        absorption: vec3(0.1, 0.2, 0.6),
        g1: 0.5,
        g2: -0.3,
        blend: 0.3,
        ..Default::default()
    }
}

fn extinction() -> Vec3 {
    medium().scattering + medium().absorption
}

fn air(distance: f32) -> Atmosphere {
    let mut air = Atmosphere::new(medium());
    air.distance = distance;
    air
}

/// At z = 4, looking at the origin.
fn camera() -> Camera {
    Camera::new(
        Mat4::from_translation(-4.0 * Vec3::Z),
        Mat4::perspective_infinite_reverse_rh(0.7, 1.0, NEAR),
    )
}

fn sun(direction: Vec3) -> Lighting {
    Lighting::new(vec![Light::directional(direction, Vec3::splat(5.0))], Sky::default())
}

fn frame<'a>(lighting: &'a Lighting, air: &'a Atmosphere) -> Frame<'a> {
    let mut frame = Frame::new(camera(), lighting);
    frame.atmosphere = Some(air);
    frame
}

fn settings() -> ViewSettings {
    let mut settings = ViewSettings::new(SIDE, SIDE);
    (settings.quality, settings.froxels) = (Quality::High, Some([24, 24, 64]));
    settings
}

/// One view, drawn again and again.
struct Set {
    studio: Studio,
    view: View,
    volumes: Vec<(Medium, Mat4)>,
}

impl Set {
    fn new(settings: ViewSettings) -> Self {
        let studio = Studio::new(512);
        Self { view: View::new(&studio.gpu.device, settings).unwrap(), studio, volumes: Vec::new() }
    }

    fn draw(&mut self, frame: &Frame) -> Image {
        self.studio.draw_into(&self.volumes, &self.view, frame);
        Image::download(&self.studio.gpu, self.view.inscatter())
    }

    fn settle(&mut self, frame: &Frame) -> Image {
        let mut cut = *frame;
        cut.is_cut = true;
        self.draw(&cut);
        (0..5).map(|_| self.draw(frame)).last().unwrap()
    }

    fn transmittance(&self) -> Image {
        Image::download(&self.studio.gpu, self.view.transmittance())
    }

    /// Fills a box with bricks of unit density. Its walls lie on multiples of 5 cm.
    fn fill_bricks(&mut self, (low, high): (Vec3, Vec3)) {
        let size = ((high - low) / 0.05).round().as_uvec3();
        let place = |index| {
            low + 0.05
                * (glam::uvec3(index % size.x, index / size.x % size.y, index / (size.x * size.y))
                    .as_vec3()
                    + 0.5)
        };
        let points: Vec<_> = (0..size.element_product())
            .map(|index| Point::new(place(index), 0.05, 1.0 / KERNEL_MASS as f32))
            .collect();
        self.studio.splat(&[Volume::new(0.05)], &points);
        self.volumes = vec![(medium(), Mat4::IDENTITY)];
    }

    /// A depth texture, from each texel's place between 0 and 1.
    fn texture(&self, depth: impl Fn(f32, f32) -> f32) -> wgpu::TextureView {
        let place = |index: u32| (index as f32 + 0.5) / SIDE as f32;
        let texels: Vec<f32> =
            (0..SIDE * SIDE).map(|at| depth(place(at % SIDE), place(at / SIDE))).collect();
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::R32Float,
            usage: wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        let gpu = &self.studio.gpu;
        let texture = gpu.device.create_texture_with_data(
            &gpu.queue,
            &descriptor,
            Default::default(),
            bytemuck::cast_slice(&texels),
        );
        texture.create_view(&Default::default())
    }

    /// The host's depth, from metres in front of the camera.
    fn depth(&self, metres: impl Fn(f32, f32) -> f32) -> wgpu::TextureView {
        self.texture(|x, y| NEAR / metres(x, y))
    }

    /// A sun straight overhead, under a roof at y = 5 that spans x and z from -4 to 4.
    fn roofed_sun(&self, is_reversed: bool, is_open: impl Fn(f32, f32) -> bool) -> Lighting {
        let (near, far) = if is_reversed { (20.0, 0.0) } else { (0.0, 20.0) };
        let clip_from_world = Mat4::orthographic_rh(-4.0, 4.0, -4.0, 4.0, near, far)
            * Mat4::look_to_rh(10.0 * Vec3::Y, Vec3::NEG_Y, Vec3::NEG_Z);
        let depth = |x: f32, z: f32| {
            clip_from_world
                .project_point3(
                    Vec3::Y * if is_open(8.0 * x - 4.0, 8.0 * z - 4.0) { -10.0 } else { 5.0 },
                )
                .z
        };
        let mut lighting = sun(Vec3::NEG_Y);
        lighting.shadow_maps = Some(self.texture(depth).texture().clone());
        lighting.lights[0].shadow = Some(ShadowMap::new(0, clip_from_world, is_reversed));
        lighting
    }
}

fn cuboid((low, high): (Vec3, Vec3)) -> Shape {
    Shape::cuboid(
        Mat4::from_translation((low + high) / 2.0) * Mat4::from_scale((high - low) / 2.0),
        1.0,
    )
}
