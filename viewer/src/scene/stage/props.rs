//! Solid things: `ground`, `box`, `sphere`, `cylinder` and `capsule`.

use glam::Vec3;
use usva_runtime::document::Node;

use super::colliders::Material;
use super::timeline::{Keyed, Placement, Track};
use super::values::{ANY_NUMBER, SHARE, number};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Form {
    Box,
    Sphere,
    Cylinder,
    Capsule,
}

/// What a surface looks like.
pub struct Finish {
    pub color: Track,
    pub emission: Track,
    /// How strongly noise stains the colour.
    pub mottle: f32,
}

impl Finish {
    pub(super) fn read(node: Node, keyed: &Keyed) -> Self {
        Self {
            color: keyed.color("color", Vec3::splat(0.5)),
            emission: keyed.color("emission", Vec3::ZERO),
            mottle: number(node, "mottle", SHARE, 0.0),
        }
    }
}

pub struct Ground {
    pub height: f32,
    pub material: Option<Material>,
    pub finish: Finish,
}

impl Ground {
    pub fn read(node: Node) -> Self {
        let fixed = [&["height", "mottle"][..], &Material::SETTINGS].concat();
        let keyed = Keyed::read(node, 0, &fixed, &["color", "emission"]);
        Self {
            height: number(node, "height", ANY_NUMBER, 0.0),
            material: Material::read(node),
            finish: Finish::read(node, &keyed),
        }
    }
}

pub struct Prop {
    pub name: Option<String>,
    pub form: Form,
    pub placement: Placement,
    pub material: Option<Material>,
    pub finish: Finish,
    /// Scales the velocity with which it stirs the fluid.
    pub stir: f32,
    /// The share of the fog inside it that vanishes.
    pub clearing: f32,
    /// Metres beyond its surface that it stirs.
    pub reach: f32,
}

impl Prop {
    pub fn read(node: Node, form: Form) -> Self {
        let moving = ["position", "rotation", "size", "color", "emission"];
        let fixed = [&["mottle", "stir", "clearing", "reach"][..], &Material::SETTINGS].concat();
        let keyed = Keyed::read(node, 1, &fixed, &moving);
        let stir = number(node, "stir", 0.0..=10.0, 0.0);
        Self {
            name: node.arguments().next().and_then(|name| name.text()).map(str::to_owned),
            form,
            placement: Placement::read(&keyed, "size"),
            material: Material::read(node),
            finish: Finish::read(node, &keyed),
            stir,
            clearing: number(node, "clearing", SHARE, f32::from(stir > 0.0)),
            reach: number(node, "reach", 0.0..=1e3, 0.0),
        }
    }

    /// The radius of a capsule that fits it, and the way from its centre to that of one end.
    pub fn capsule(&self, time: f32) -> (f32, Vec3) {
        let half = 0.5 * self.placement.size.at(time);
        let longest = Vec3::AXES[half.max_position()];
        let radius = (half * (1.0 - longest)).max_element();
        (radius, self.placement.rotation(time) * longest * (half.max_element() - radius))
    }
}
