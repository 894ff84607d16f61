//! Sprites, meshes, ribbons, tubes and lines, drawn as a host would draw them.

mod animation;
mod bodies;
mod errors;
mod hosts;
mod in_fog;
mod meshes;
mod specks;
mod sprites;
mod strands;
mod surfaces;

use std::error::Error;

use glam::{Mat4, Vec2, Vec3, vec2};
use usva_ingest::{ImportOptions, Pack};
use usva_runtime::document::Document;
use usva_runtime::{
    Atmosphere, Camera, Effect, Frame, Lighting, Problems, Resolver, Slices, View, ViewSettings,
};
use usva_shaders::Resources;
use usva_tests::Image;
use wgpu::TextureFormat::{Depth32Float, Rgba16Float};

use crate::targets::clear;
use crate::world::{World, table};

/// Pixels each way. The default camera sees four metres, from 5 m up the Z axis.
const SIDE: u32 = 64;
const PIXEL: f32 = 4.0 / SIDE as f32;

/// The points "x", and any number of other files.
struct Files<'a>(Pack, &'a [(&'a str, &'a [u8])]);

impl Resolver for Files<'_> {
    fn points(&self, name: &str, options: &ImportOptions) -> Result<Pack, Box<dyn Error>> {
        if name == "x" {
            return Ok(self.0.clone());
        }
        let folder = tempfile::tempdir()?;
        std::fs::write(folder.path().join(name), self.bytes(name)?)?;
        Ok(usva_ingest::load(&folder.path().join(name), options)?)
    }

    fn bytes(&self, name: &str) -> Result<Vec<u8>, Box<dyn Error>> {
        Ok(self
            .1
            .iter()
            .find(|(known, _)| *known == name)
            .ok_or("there is no such file")?
            .1
            .to_vec())
    }
}

impl Files<'_> {
    /// `text` can draw the points `p`.
    fn compile(&self, text: &str) -> Result<Effect, Problems> {
        Effect::new(
            &Document::parse("test.kdl", &format!("usva 1\n{text}\npoints p {{ from x }}"))?,
            self,
        )
    }

    fn effect(&self, text: &str) -> Effect {
        self.compile(text).unwrap_or_else(|problems| panic!("{problems}"))
    }
}

fn points(positions: &[Vec3], attributes: &[(&str, &[f32])]) -> Files<'static> {
    let mut points = table(positions);
    for (name, values) in attributes {
        points.set_f32(name, values.len() / positions.len(), values.to_vec()).unwrap();
    }
    Files(points.into_pack().unwrap(), &[])
}

/// A host with nothing of its own to draw.
struct Easel {
    world: World,
    view: View,
    camera: Camera,
    lighting: Lighting,
    light_resources: Option<Resources>,
    atmosphere: Option<Atmosphere>,
    color: wgpu::TextureView,
    depth: wgpu::TextureView,
    shadow: wgpu::TextureView,
    /// What depth is cleared to: a black wall across the view.
    wall: f32,
}

impl Easel {
    fn new() -> Self {
        let world = World::new();
        let mut settings = ViewSettings::new(SIDE, SIDE);
        settings.froxels = Some([8, 8, 64]);
        settings.slices = Some(Slices::new([8, 8, 64], 1.0, 8.0));
        let target = |format| target(&world, format, 1);
        Self {
            view: View::new(&world.gpu.device, settings).unwrap(),
            camera: Camera::new(
                Mat4::from_translation(Vec3::Z * -5.0),
                Mat4::orthographic_rh(-2.0, 2.0, -2.0, 2.0, 0.0, 20.0),
            ),
            lighting: Lighting::default(),
            light_resources: None,
            atmosphere: None,
            color: target(Rgba16Float),
            depth: target(Depth32Float),
            shadow: target(Depth32Float),
            wall: 1.0,
            world,
        }
    }

    /// Draws one instance, and unloads it again.
    fn paint(&mut self, effect: &Effect) -> Image {
        self.paint_at(effect, &[Mat4::IDENTITY])
    }

    fn paint_at(&mut self, effect: &Effect, instances: &[Mat4]) -> Image {
        let loaded = self.world.runtime.load(effect, instances.len() as u32).unwrap();
        for transform in instances {
            self.world.runtime.spawn(loaded, *transform, 0).unwrap();
        }
        let picture = self.frame();
        self.world.runtime.unload(loaded);
        picture
    }

    fn frame(&mut self) -> Image {
        let World { gpu, runtime } = &mut self.world;
        let mut frame = Frame::new(self.camera, &self.lighting);
        (frame.depth, frame.atmosphere) = (Some(&self.depth), self.atmosphere.as_ref());
        (frame.is_cut, frame.light_resources) = (true, self.light_resources.as_ref());
        gpu.run(|encoder| {
            runtime.rasterize(encoder)?;
            for map in self.lighting.lights.iter().filter_map(|light| light.shadow) {
                clear(encoder, &self.color, &self.shadow, f32::from(!map.is_reversed));
                runtime.draw_shadow(encoder, &map, &self.camera, &self.shadow)?;
            }
            clear(encoder, &self.color, &self.depth, self.wall);
            runtime.draw(encoder, &self.view, &frame, &self.color)
        })
        .unwrap();
        Image::download(gpu, &self.color)
    }
}

fn target(world: &World, format: wgpu::TextureFormat, samples: u32) -> wgpu::TextureView {
    crate::targets::target(&world.gpu, [SIDE; 2], format, samples)
}

/// Each pixel, with where the default camera sees its middle.
fn pixels(picture: &Image) -> impl Iterator<Item = (Vec2, Vec3)> {
    let place = |index: u32| vec2((index % SIDE) as f32 + 0.5, (SIDE - index / SIDE) as f32 - 0.5);
    (0..).map(move |index| place(index) * PIXEL - 2.0).zip(picture.0.iter().copied())
}

fn at(picture: &Image, x: f32, y: f32) -> Vec3 {
    picture.0[((2.0 - y) / PIXEL) as usize * SIDE as usize + ((x + 2.0) / PIXEL) as usize]
}

/// The integral of each channel, in square metres.
fn area(picture: &Image) -> Vec3 {
    16.0 * picture.mean()
}

/// The mean place of the red light.
fn centroid(picture: &Image) -> Vec2 {
    pixels(picture).map(|(place, pixel)| place * pixel.x).sum::<Vec2>() * PIXEL * PIXEL
        / area(picture).x
}

/// A PNG of sRGB texels, from the top row down.
fn png(width: u32, texels: &[[u8; 4]]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, texels.len() as u32 / width);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(texels.as_flattened()).unwrap();
    bytes
}
