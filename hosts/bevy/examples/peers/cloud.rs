//! One cloud under one sun, against a fine march of the same voxels on the CPU.

use std::f32::consts::PI;
use std::path::Path;

use bevy::asset::RenderAssetUsages;
use bevy::light::{CascadeShadowConfigBuilder, DirectionalLightShadowMap};
use bevy::light::{FogVolume, VolumetricFog, VolumetricLight};
use bevy::prelude::*;
use bevy_usva::UsvaFog;
use bevy_usva::runtime::document::Document;
use bevy_usva::runtime::{Effect, Folder, Quality};
use serde_json::{Value, json};
use usva_ingest::vdb;

use crate::stage::{FAR, SIZE, Stage};

/// Per metre, in a cloud that is kilometres wide.
const EXTINCTION: f32 = 0.002;
const G: f32 = 0.4;
const IRRADIANCE: f32 = 8.0;
const TO_SUN: Vec3 = Vec3::new(0.64, 0.6, 0.48);
const FOV: f32 = 0.45;
/// The error is taken at one pixel in each square of this many a side.
const SPACING: usize = 8;

/// A dense box of voxels.
struct Cloud {
    density: Vec<f32>,
    size: IVec3,
    /// In metres.
    corner: Vec3,
    voxel: f32,
}

impl Cloud {
    fn read(path: &Path) -> Result<Self> {
        let grid = vdb::read(&std::fs::read(path)?, "density")?;
        let [low, high] = grid.active_bounds().ok_or("the cloud is empty")?.map(IVec3::from);
        let (low, size) = (low - 1, high - low + 3);
        let index =
            |at: i32| low + ivec3(at % size.x, at / size.x % size.y, at / (size.x * size.y));
        let corner = grid.placement.position((low.as_dvec3() - 0.5).into());
        Ok(Self {
            density: (0..size.element_product())
                .map(|at| grid.value(index(at).into())[0])
                .collect(),
            size,
            corner: corner.map(|it| it as f32).into(),
            voxel: grid.placement.sides()[0] as f32,
        })
    }

    fn extent(&self) -> Vec3 {
        self.size.as_vec3() * self.voxel
    }

    fn centre(&self) -> Vec3 {
        self.corner + 0.5 * self.extent()
    }

    fn at(&self, position: Vec3) -> f32 {
        let place = (position - self.corner) / self.voxel - 0.5;
        let corner = |number: i32| {
            let index = place.floor().as_ivec3() + ivec3(number & 1, number >> 1 & 1, number >> 2);
            let weight = (1.0 - (index.as_vec3() - place).abs()).element_product();
            let index = index.clamp(IVec3::ZERO, self.size - 1);
            weight
                * self.density[index.dot(ivec3(1, self.size.x, self.size.x * self.size.y)) as usize]
        };
        (0..8).map(corner).sum()
    }

    /// The middle and the optical depth of each voxel-long step of a ray inside the box.
    fn steps(&self, start: Vec3, way: Vec3) -> impl Iterator<Item = (Vec3, f32)> {
        let [a, b] = [self.corner, self.corner + self.extent()].map(|wall| (wall - start) / way);
        let (near, far) = (a.min(b).max_element().max(0.0), a.max(b).min_element());
        (0..((far - near) / self.voxel) as u32).map(move |step| {
            let position = start + (near + (step as f32 + 0.5) * self.voxel) * way;
            (position, EXTINCTION * self.voxel * self.at(position))
        })
    }

    fn radiance(&self, eye: Vec3, way: Vec3) -> f32 {
        let (mut light, mut transmittance) = (0.0, 1.0);
        for (position, depth) in self.steps(eye, way).filter(|step| step.1 > 0.0) {
            let lost = transmittance * (1.0 - (-depth).exp());
            light += lost * (-self.steps(position, TO_SUN).map(|step| step.1).sum::<f32>()).exp();
            transmittance -= lost;
            if transmittance < 0.002 {
                break;
            }
        }
        let phase =
            (1.0 - G * G) / (4.0 * PI * (1.0 + G * G - 2.0 * G * way.dot(TO_SUN)).powf(1.5));
        IRRADIANCE * phase * light
    }

    fn texture(&self) -> Image {
        let texels = self.density.iter().flat_map(|it| half::f16::from_f32(*it).to_le_bytes());
        let [width, height, depth_or_array_layers] = self.size.as_uvec3().into();
        Image::new(
            wgpu::Extent3d { width, height, depth_or_array_layers },
            wgpu::TextureDimension::D3,
            texels.collect(),
            wgpu::TextureFormat::R16Float,
            RenderAssetUsages::RENDER_WORLD,
        )
    }
}

/// The true radiance of some pixels, with their numbers.
struct Truth(Vec<(usize, f32)>);

impl Truth {
    fn new(cloud: &Cloud, eye: Vec3) -> Self {
        let [width, height] = SIZE.to_array().map(|side| side as usize);
        let rows = (0..height).step_by(SPACING);
        let pixels = rows.flat_map(|y| (0..width).step_by(SPACING).map(move |x| (x, y)));
        let truth = pixels.map(|(x, y)| {
            let screen = (2.0 * vec2(x as f32, y as f32) + 1.0 - SIZE.as_vec2()) / height as f32;
            let way = (screen * vec2(1.0, -1.0) * (0.5 * FOV).tan()).extend(-1.0).normalize();
            (y * width + x, cloud.radiance(eye, way))
        });
        Self(truth.collect())
    }

    fn sum(&self, term: impl Fn(usize, f32) -> f32) -> f32 {
        self.0.iter().map(|(pixel, truth)| term(*pixel, *truth)).sum()
    }

    fn error(&self, picture: &[f32], gain: f32) -> f32 {
        let squares = self.sum(|pixel, truth| (gain * picture[pixel] - truth).powi(2));
        (squares / self.sum(|_, truth| truth * truth)).sqrt()
    }

    fn best_gain(&self, picture: &[f32]) -> f32 {
        self.sum(|pixel, truth| picture[pixel] * truth)
            / self.sum(|pixel, _| picture[pixel].powi(2))
    }
}

pub fn compare(path: &Path) -> Result<Value> {
    let cloud = Cloud::read(path)?;
    let eye = cloud.centre() + Vec3::Z * 2.0 * cloud.extent().max_element();
    let truth = Truth::new(&cloud, eye);
    let mut stage = Stage::new(Transform::from_translation(eye), FOV);
    stage.app.insert_resource(DirectionalLightShadowMap { size: 256 });
    stage.app.world_mut().spawn((
        DirectionalLight { illuminance: IRRADIANCE, shadow_maps_enabled: true, ..default() },
        CascadeShadowConfigBuilder { num_cascades: 1, maximum_distance: FAR, ..default() }.build(),
        Transform::default().looking_to(-TO_SUN, Vec3::Y),
        VolumetricLight,
    ));
    let empty = stage.time()?;
    let (peer_seconds, peer_error) = fog_volume(&mut stage, &cloud, &truth)?;

    let name = path.file_name().ok_or("that is no file")?;
    let text = format!(
        "usva 1\nvolume cloud {{ from {name:?} }}\nfog cloud scattering={EXTINCTION} absorption=0 g1={G} blend=0 multiple-scattering=0"
    );
    stage.start(Effect::new(&Document::parse("cloud.kdl", &text)?, &Folder::of(path))?)?;
    let mut measure = |quality| -> Result<Value> {
        let fog = UsvaFog { quality, ..default() };
        stage.app.world_mut().entity_mut(stage.camera).insert(fog);
        Ok(
            json!({ "seconds": stage.time()? - empty, "error": truth.error(&stage.picture()?, 1.0) }),
        )
    };
    Ok(json!({
        "medium": measure(Quality::Medium)?,
        "low": measure(Quality::Low)?,
        "peer": { "seconds": peer_seconds - empty, "error": peer_error },
        "empty_seconds": empty,
    }))
}

/// Its seconds and its error. It has no physical unit of brightness, so it gets the gain that suits it best.
fn fog_volume(stage: &mut Stage, cloud: &Cloud, truth: &Truth) -> Result<(f64, f32)> {
    let world = stage.app.world_mut();
    let volume = FogVolume {
        density_texture: Some(world.add_asset(cloud.texture())),
        density_factor: 1.0,
        scattering: EXTINCTION,
        absorption: 0.0,
        scattering_asymmetry: G,
        ..default()
    };
    let place = Transform::from_translation(cloud.centre()).with_scale(cloud.extent());
    let volume = world.spawn((volume, place)).id();
    world.entity_mut(stage.camera).insert(VolumetricFog { ambient_intensity: 0.0, ..default() });
    let (seconds, picture) = (stage.time()?, stage.picture()?);
    stage.app.world_mut().entity_mut(stage.camera).remove::<VolumetricFog>();
    stage.app.world_mut().despawn(volume);
    Ok((seconds, truth.error(&picture, truth.best_gain(&picture))))
}
