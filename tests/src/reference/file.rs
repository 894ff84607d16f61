//! Reads a scene's folder.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use glam::{Mat4, Vec3};
use serde::Deserialize;
use usva_fog::{Camera, Light, Medium, Source};

use super::{Density, Error, Scene};
use crate::{Point, npy};

type Triple = [f32; 3];

#[derive(Deserialize)]
struct SceneFile {
    image: Size,
    camera: Pinhole,
    volume: Volume,
    medium: Coefficients,
    phase: Phase,
    lights: Vec<Emitter>,
}

#[derive(Deserialize)]
struct Size {
    width: u32,
    height: u32,
}

#[derive(Deserialize)]
struct Pinhole {
    position: Triple,
    target: Triple,
    up: Triple,
    vertical_fov_degrees: f32,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Volume {
    Box { min: Triple, max: Triple, density: f32 },
    Points { file: PathBuf, voxel_size: f32 },
}

#[derive(Deserialize)]
struct Coefficients {
    scattering: Triple,
    absorption: Triple,
}

#[derive(Deserialize)]
struct Phase {
    g1: f32,
    g2: f32,
    blend: f32,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Emitter {
    Directional {
        direction: Triple,
        irradiance: Triple,
    },
    Point {
        position: Triple,
        intensity: Triple,
    },
    Spot {
        position: Triple,
        direction: Triple,
        intensity: Triple,
        inner_degrees: f32,
        outer_degrees: f32,
    },
    Sky {
        radiance: Triple,
    },
}

impl Scene {
    /// The scene with this name in `tests/data`.
    pub fn named(name: &str) -> Self {
        Self::load(&Path::new(env!("CARGO_MANIFEST_DIR")).join("data").join(name))
            .expect("the scene is whole")
    }

    /// Reads `scene.json`, the points that it names, and `radiance.npy` if there is one.
    pub fn load(folder: &Path) -> Result<Self, Error> {
        let path = folder.join("scene.json");
        let mut scene = read_scene(&path, folder).map_err(in_file(&path))?;
        let path = folder.join("radiance.npy");
        if path.exists() {
            let bytes = std::fs::read(&path).map_err(in_file(&path))?;
            scene.radiance = Some(npy::decode(&bytes, scene.size).map_err(in_file(&path))?);
        }
        Ok(scene)
    }
}

fn in_file<E: Display>(path: &Path) -> impl Fn(E) -> String {
    move |error| format!("{}: {error}", path.display())
}

fn require(holds: bool, rule: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(rule.into()) }
}

fn read_scene(path: &Path, folder: &Path) -> Result<Scene, Error> {
    let file: SceneFile = serde_json::from_slice(&std::fs::read(path)?)?;
    let Size { width, height } = file.image;
    require(width > 0 && height > 0, "the image needs a width and a height above zero")?;
    let (lights, sky) = lights(&file.lights);
    Ok(Scene {
        size: [width, height],
        camera: camera(&file.camera, width as f32 / height as f32)?,
        density: density(file.volume, folder)?,
        medium: medium(&file.medium, &file.phase)?,
        lights,
        sky,
        radiance: None,
    })
}

fn camera(pinhole: &Pinhole, aspect: f32) -> Result<Camera, Error> {
    let [position, target, up] = [pinhole.position, pinhole.target, pinhole.up].map(Vec3::from);
    let degrees = pinhole.vertical_fov_degrees;
    require(
        (target - position).cross(up).try_normalize().is_some(),
        "the camera's target must differ from its position, and not lie along `up`",
    )?;
    require(
        0.0 < degrees && degrees < 180.0,
        "the field of view must be between 0 and 180 degrees",
    )?;
    Ok(Camera::new(
        Mat4::look_at_rh(position, target, up),
        Mat4::perspective_infinite_reverse_rh(degrees.to_radians(), aspect, 1e-3),
    ))
}

fn density(volume: Volume, folder: &Path) -> Result<Density, Error> {
    match volume {
        Volume::Box { min, max, density } => {
            let (min, max) = (Vec3::from(min), Vec3::from(max));
            require(
                (max - min).is_finite() && min.cmplt(max).all(),
                "the box's `max` must be finite, and exceed its `min` on every axis",
            )?;
            require(density >= 0.0, "the box's density must be zero or more")?;
            Ok(Density::Box { min, max, density })
        }
        Volume::Points { file, voxel_size } => {
            let points = read_points(&folder.join(&file)).map_err(in_file(&file))?;
            Ok(Density::Points { points, voxel: voxel_size })
        }
    }
}

fn read_points(file: &Path) -> Result<Vec<Point>, Error> {
    let pack = usva_ingest::load(file, &Default::default())?;
    let column = |name: &str| {
        pack.point_attribute(name)
            .map(|column| column.to_f32(0..pack.point_count()).into_owned())
            .ok_or_else(|| format!("there is no column `{name}`"))
    };
    let points: Vec<_> = (pack.positions().iter().zip(column("pscale")?).zip(column("density")?))
        .map(|((position, radius), density)| Point::new(Vec3::from(*position), radius, density))
        .collect();
    require(!points.is_empty(), "there are no points")?;
    require(
        points.iter().all(|point| point.radius > 0.0 && point.density >= 0.0),
        "every pscale must be above zero, and every density zero or more",
    )?;
    Ok(points)
}

/// The engine would clamp these, and so draw another scene than the file's.
fn medium(coefficients: &Coefficients, &Phase { g1, g2, blend }: &Phase) -> Result<Medium, Error> {
    let [scattering, absorption] =
        [coefficients.scattering, coefficients.absorption].map(Vec3::from);
    require(
        scattering.min(absorption).min_element() >= 0.0,
        "scattering and absorption must be zero or more",
    )?;
    require(
        g1.abs().max(g2.abs()) <= 0.99 && (0.0..=1.0).contains(&blend),
        "g1 and g2 must be from -0.99 to 0.99, and blend from 0 to 1",
    )?;
    Ok(Medium { scattering, absorption, g1, g2, blend, ..Default::default() })
}

fn lights(emitters: &[Emitter]) -> (Vec<Light>, Vec3) {
    let (mut lights, mut sky) = (Vec::new(), Vec3::ZERO);
    for emitter in emitters {
        match *emitter {
            Emitter::Sky { radiance } => sky += Vec3::from(radiance),
            Emitter::Directional { direction, irradiance } => {
                lights.push(Light::directional(direction.into(), irradiance.into()));
            }
            Emitter::Point { position, intensity } => {
                lights.push(Light::point(position.into(), intensity.into()));
            }
            Emitter::Spot { position, direction, intensity, inner_degrees, outer_degrees } => {
                let source = Source::Spot {
                    position: position.into(),
                    direction: direction.into(),
                    inner_angle: inner_degrees.to_radians(),
                    outer_angle: outer_degrees.to_radians(),
                };
                lights.push(Light::new(source, intensity.into()));
            }
        }
    }
    (lights, sky)
}
