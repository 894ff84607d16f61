//! The `atmosphere` node.

use glam::{Mat4, Vec3};
use usva_runtime::document::Node;
use usva_runtime::{Atmosphere, Medium, Shape};

use super::timeline::{Keyed, Placement, Track};
use super::values::{self, ANY_NUMBER, DENSITY, LENGTH, SHARE, number};

/// As many as the library takes.
const MAX_SHAPES: usize = 32;

/// An atmosphere over time.
pub struct Air {
    still: Atmosphere,
    wind: Vec3,
    banks: Vec<Bank>,
}

/// A box or an ellipsoid of fog.
struct Bank {
    is_sphere: bool,
    placement: Placement,
    density: Track,
    softness: f32,
}

impl Air {
    pub fn read(node: Node) -> Self {
        node.allow_block(0, &["density", "distance", "shadow-distance"]);
        let mut still = Atmosphere::new(read_medium(None));
        still.density = number(node, "density", DENSITY, still.density);
        still.distance = number(node, "distance", LENGTH, still.distance);
        still.shadow_distance = number(node, "shadow-distance", 0.0..=1e6, still.shadow_distance);
        let mut air = Self { still, wind: Vec3::ZERO, banks: Vec::new() };
        node.children().for_each(|part| air.add(part));
        air
    }

    pub fn at(&self, time: f32) -> Atmosphere {
        let mut atmosphere = self.still.clone();
        atmosphere.noise.offset = self.wind * time;
        atmosphere.shapes = self.banks.iter().map(|bank| bank.at(time)).collect();
        atmosphere
    }

    fn add(&mut self, node: Node) {
        let Atmosphere { medium, height, noise, .. } = &mut self.still;
        match node.name() {
            "medium" => *medium = read_medium(Some(node)),
            "height-fog" => {
                node.allow(0, &["density", "base", "falloff"]);
                height.density = number(node, "density", DENSITY, 1.0);
                height.base = number(node, "base", ANY_NUMBER, 0.0);
                height.falloff = number(node, "falloff", LENGTH, 1.0);
            }
            "noise" => {
                node.allow(0, &["amount", "scale", "wind"]);
                noise.amount = number(node, "amount", 0.0..=100.0, 0.5);
                noise.scale = number(node, "scale", LENGTH, 1.0);
                self.wind =
                    node.property("wind").and_then(|wind| wind.vector()).unwrap_or_default();
            }
            "box" | "sphere" => {
                if self.banks.len() == MAX_SHAPES {
                    let cause = format!("an atmosphere has at most {MAX_SHAPES} shapes");
                    node.fail(cause, "Remove some, or use points and `mist`.");
                }
                self.banks.push(Bank::read(node));
            }
            _ => node.unknown(
                "part of `atmosphere`",
                ["medium", "height-fog", "noise", "box", "sphere"],
            ),
        }
    }
}

impl Bank {
    fn read(node: Node) -> Self {
        let keyed =
            Keyed::read(node, 0, &["softness"], &["position", "rotation", "size", "density"]);
        Self {
            is_sphere: node.name() == "sphere",
            placement: Placement::read(&keyed, "size"),
            density: keyed.number("density", DENSITY, 1.0),
            softness: number(node, "softness", SHARE, 0.0),
        }
    }

    fn at(&self, time: f32) -> Shape {
        // The library's shapes are two units wide.
        let matrix = self.placement.matrix(time) * Mat4::from_scale(Vec3::splat(0.5));
        let mut shape = Shape::cuboid(matrix, self.density.at(time).x);
        (shape.is_sphere, shape.softness) = (self.is_sphere, self.softness);
        shape
    }
}

/// The defaults are those of an effect's `fog`.
fn read_medium(node: Option<Node>) -> Medium {
    const SETTINGS: [&str; 8] = [
        "scattering",
        "absorption",
        "emission",
        "g1",
        "g2",
        "blend",
        "multiple-scattering",
        "shadow",
    ];
    node.inspect(|node| node.allow(0, &SETTINGS));
    let color = |name, default| {
        node.and_then(|node| values::color(node.property(name)?)).unwrap_or(Vec3::splat(default))
    };
    let number =
        |name, range, default| node.map_or(default, |node| number(node, name, range, default));
    Medium {
        scattering: color("scattering", 1.0),
        absorption: color("absorption", 0.0),
        emission: color("emission", 0.0),
        g1: number("g1", -0.99..=0.99, 0.6),
        g2: number("g2", -0.99..=0.99, -0.2),
        blend: number("blend", SHARE, 0.5),
        multiple_scattering: number("multiple-scattering", SHARE, 0.5),
        translucency: 1.0 - number("shadow", SHARE, 1.0),
        ..Default::default()
    }
}
