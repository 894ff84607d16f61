//! The `stage` node: camera, lights and the look of the picture.

use glam::{Mat4, Vec3};
use usva_runtime::document::{Document, Node, Value};
use usva_runtime::{Light, Lighting, Sky, Source};

const ANY_AMOUNT: std::ops::RangeInclusive<f32> = 0.0..=f32::MAX;

pub struct Stage {
    pub camera: Camera,
    pub lighting: Lighting,
    /// Linear colours at the top and the bottom of the picture.
    pub backdrop: [Vec3; 2],
    pub exposure: f32,
}

#[derive(Debug, Clone, Copy)]
pub struct Camera {
    pub position: Vec3,
    pub target: Vec3,
    /// The full vertical angle, in degrees.
    pub fov: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self { position: Vec3::new(0.0, 0.0, 5.0), target: Vec3::ZERO, fov: 30.0 }
    }
}

impl Camera {
    /// Unit vectors to the right, upwards and forwards.
    pub fn axes(forward: Vec3) -> [Vec3; 3] {
        let forward = forward.normalize();
        let right = forward.cross(Vec3::Y).try_normalize().unwrap_or(Vec3::X);
        [right, right.cross(forward), forward]
    }

    pub fn matrices(&self, [width, height]: [u32; 2]) -> usva_runtime::Camera {
        let [_, up, forward] = Self::axes(self.target - self.position);
        let near = 1e-3 * self.position.distance(self.target);
        let projection = Mat4::perspective_infinite_reverse_rh(
            self.fov.to_radians(),
            width as f32 / height as f32,
            near,
        );
        usva_runtime::Camera::new(Mat4::look_to_rh(self.position, forward, up), projection)
    }
}

/// As much of a stage as a file gives.
#[derive(Default)]
pub struct PartialStage {
    pub camera: Option<Camera>,
    pub lighting: Option<Lighting>,
    backdrop: Option<[Vec3; 2]>,
    exposure: Option<f32>,
}

impl PartialStage {
    /// Faults go to the document.
    pub fn read(document: &Document) -> Self {
        let mut stage = Self::default();
        stage.add(document);
        stage
    }

    pub fn add(&mut self, document: &Document) {
        for stage in document.nodes().filter(|node| node.name() == "stage") {
            stage.allow_block(0, &[]);
            stage.children().for_each(|node| self.add_node(node));
        }
    }

    pub fn finish(self) -> Stage {
        Stage {
            camera: self.camera.unwrap_or_default(),
            lighting: self.lighting.unwrap_or_default(),
            backdrop: self
                .backdrop
                .unwrap_or([Vec3::new(0.012, 0.016, 0.026), Vec3::new(0.034, 0.04, 0.052)]),
            exposure: self.exposure.unwrap_or(1.0),
        }
    }

    fn add_node(&mut self, node: Node) {
        match node.name() {
            "camera" => self.camera = read_camera(node),
            "sun" | "point-light" | "spot-light" => {
                self.lighting.get_or_insert_default().lights.extend(read_light(node))
            }
            "sky" => {
                let [zenith, nadir] = read_gradient(node);
                self.lighting.get_or_insert_default().sky = Sky::new(zenith, nadir);
            }
            "backdrop" => self.backdrop = Some(read_gradient(node)),
            "exposure" => {
                node.allow(1, &[]);
                // The author's own is read first, and wins over a picked one.
                let exposure =
                    node.subject("exposure 1.5").and_then(|value| value.number(ANY_AMOUNT));
                self.exposure = self.exposure.or(exposure);
            }
            _ => node.unknown(
                "part of `stage`",
                ["camera", "sun", "point-light", "spot-light", "sky", "backdrop", "exposure"],
            ),
        }
    }
}

fn read_camera(node: Node) -> Option<Camera> {
    node.allow(0, &["position", "target", "fov"]);
    let default = Camera::default();
    let target = node.property("target").and_then(Value::vector).unwrap_or(default.target);
    let fov =
        node.property("fov").and_then(|value| value.number(0.1..=170.0)).unwrap_or(default.fov);
    let position =
        node.require("position", "camera position=\"0, 1, 5\" target=\"0, 1, 0\"")?.vector()?;
    if (target - position).try_normalize().is_none() {
        node.fail("the camera is at its own target", "Move `position` away from `target`.");
    }
    Some(Camera { position, target, fov })
}

fn read_light(node: Node) -> Option<Light> {
    let strength =
        node.property("intensity").and_then(|value| value.number(ANY_AMOUNT)).unwrap_or(1.0);
    let light = strength * node.property("color").and_then(read_color).unwrap_or(Vec3::ONE);
    let position = || node.require("position", "position=\"0, 3, 0\"")?.vector();
    let direction = || {
        let value = node.require("direction", "direction=\"1, -1, 0\"")?;
        value.vector()?.try_normalize().or_else(|| {
            value.fail(
                "the direction has no length",
                "Give the direction in which the light travels.",
            );
            None
        })
    };
    Some(match node.name() {
        "sun" => {
            node.allow(0, &["direction", "color", "intensity"]);
            Light::directional(direction()?, light)
        }
        "point-light" => {
            node.allow(0, &["position", "color", "intensity"]);
            Light::point(position()?, light)
        }
        _ => {
            node.allow(0, &["position", "direction", "color", "intensity", "inner", "outer"]);
            let outer =
                node.property("outer").and_then(|value| value.number(0.0..=180.0)).unwrap_or(30.0);
            let inner = node
                .property("inner")
                .and_then(|value| value.number(0.0..=outer))
                .unwrap_or(0.5 * outer);
            let (inner_angle, outer_angle) = (inner.to_radians(), outer.to_radians());
            Light::new(
                Source::Spot {
                    position: position()?,
                    direction: direction()?,
                    inner_angle,
                    outer_angle,
                },
                light,
            )
        }
    })
}

/// One colour for everything, or `top` and `bottom`.
fn read_gradient(node: Node) -> [Vec3; 2] {
    node.allow(1, &["top", "bottom"]);
    let even = node.arguments().next().and_then(read_color).unwrap_or_default();
    ["top", "bottom"].map(|end| node.property(end).and_then(read_color).unwrap_or(even))
}

fn read_color(value: Value) -> Option<Vec3> {
    let color = value.vector()?;
    if color.min_element() < 0.0 {
        value.fail("a colour must not be negative", "Use zero or more in each channel.");
    }
    Some(color)
}
