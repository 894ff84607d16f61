//! Scenes of points with a picture from a path tracer; `tests/data/README.md` defines them.

use std::path::Path;

use glam::{Mat4, Vec3};
use serde_json::Value;
use usva_fog::{Camera, Frame, Light, Lighting, Medium, Quality, Sky, Source, ViewSettings};
use usva_rasterizer::Volume;

use crate::{Image, Picture, Point, Studio};

/// One such scene. Loading a malformed one panics.
#[derive(Debug)]
#[expect(missing_docs, reason = "the fields are those of scene.json")]
pub struct PathTraced {
    pub size: [u32; 2],
    pub camera: Camera,
    pub voxel: f32,
    pub points: Vec<Point>,
    pub medium: Medium,
    pub lighting: Lighting,
    pub radiance: Image,
}

impl PathTraced {
    /// The scene with this name in `tests/data`.
    pub fn load(name: &str) -> Self {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("data").join(name);
        let read = |file| std::fs::read(folder.join(file)).expect("the scene is complete");
        let scene: Value = serde_json::from_slice(&read("scene.json")).expect("the scene is JSON");
        let (camera, phase) = (&scene["camera"], &scene["phase"]);
        let size = ["width", "height"].map(|side| number(&scene["image"][side]));
        let radiance = read("radiance.npy");
        let texels = &radiance[radiance.len() - 12 * (size[0] * size[1]) as usize..];
        Self {
            size: size.map(|side| side as u32),
            camera: Camera::new(
                Mat4::look_at_rh(
                    vector(&camera["position"]),
                    vector(&camera["target"]),
                    vector(&camera["up"]),
                ),
                Mat4::perspective_rh(
                    number(&camera["vertical_fov_degrees"]).to_radians(),
                    size[0] / size[1],
                    0.01,
                    100.0,
                ),
            ),
            voxel: number(&scene["volume"]["voxel_size"]),
            points: read_points(
                &folder.join(scene["volume"]["file"].as_str().expect("the scene has points")),
            ),
            medium: Medium {
                scattering: vector(&scene["medium"]["scattering"]),
                absorption: vector(&scene["medium"]["absorption"]),
                g1: number(&phase["g1"]),
                g2: number(&phase["g2"]),
                blend: number(&phase["blend"]),
                ..Default::default()
            },
            lighting: read_lights(scene["lights"].as_array().expect("the scene has lights")),
            radiance: Image(bytemuck::pod_collect_to_vec(texels)),
        }
    }

    /// The view's settings at this quality.
    pub fn settings(&self, quality: Quality) -> ViewSettings {
        let mut settings = ViewSettings::new(self.size[0], self.size[1]);
        settings.quality = quality;
        settings
    }

    /// Rasterizes and draws it.
    pub fn draw(&self, studio: &mut Studio, quality: Quality) -> Picture {
        studio.splat(&[Volume::new(self.voxel)], &self.points);
        studio.draw(
            &[(self.medium, Mat4::IDENTITY)],
            self.settings(quality),
            &Frame::new(self.camera, &self.lighting),
        )
    }
}

fn read_points(file: &Path) -> Vec<Point> {
    let pack = usva_ingest::load(file, &Default::default()).expect("the points load");
    let [radii, densities] = ["pscale", "density"].map(|name| {
        pack.point_attribute(name).expect("the column exists").to_f32(0..pack.point_count())
    });
    let point = |(index, position): (usize, &[f32; 3])| {
        Point::new(Vec3::from(*position), radii[index], densities[index])
    };
    pack.positions().iter().enumerate().map(point).collect()
}

fn read_lights(lights: &[Value]) -> Lighting {
    let mut lighting = Lighting::default();
    for light in lights {
        let get = |name: &str| vector(&light[name]);
        let angle = |name: &str| number(&light[name]).to_radians();
        match light["type"].as_str() {
            Some("sky") => lighting.sky = Sky::new(get("radiance"), get("radiance")),
            Some("directional") => {
                lighting.lights.push(Light::directional(get("direction"), get("irradiance")))
            }
            Some("spot") => lighting.lights.push(Light::new(
                Source::Spot {
                    position: get("position"),
                    direction: get("direction"),
                    inner_angle: angle("inner_degrees"),
                    outer_angle: angle("outer_degrees"),
                },
                get("intensity"),
            )),
            other => panic!("unknown light {other:?}"),
        }
    }
    lighting
}

fn number(value: &Value) -> f32 {
    value.as_f64().expect("a number") as f32
}

fn vector(value: &Value) -> Vec3 {
    Vec3::from([0, 1, 2].map(|axis| number(&value[axis])))
}
