//! The `sun`, `point-light` and `spot-light` nodes.

use glam::Vec3;
use usva_runtime::document::Node;
use usva_runtime::{Light, Source};

use super::timeline::{Keyed, Track};
use super::values::{self, ANY_AMOUNT, LENGTH, number};

/// A light over time.
pub struct Lamp {
    kind: Kind,
    color: Track,
    intensity: Track,
    range: f32,
}

enum Kind {
    Sun { direction: Track },
    Point { position: Track },
    Spot { position: Track, direction: Track, inner_angle: f32, outer_angle: f32 },
}

impl Lamp {
    pub fn read(node: Node) -> Option<Self> {
        let (fixed, moving): (&[_], &[_]) = match node.name() {
            "sun" => (&[], &["direction"]),
            "point-light" => (&["range"], &["position"]),
            _ => (&["range", "inner", "outer"], &["position", "direction"]),
        };
        let keyed = Keyed::read(node, 0, fixed, &[moving, &["color", "intensity"]].concat());
        let color = keyed.color("color", Vec3::ONE);
        let intensity = keyed.number("intensity", ANY_AMOUNT, 1.0);
        let range = number(node, "range", LENGTH, f32::INFINITY);
        let position =
            || keyed.required("position", "position=\"0, 3, 0\"", |value| value.vector());
        let direction = || keyed.required("direction", "direction=\"1, -1, 0\"", values::direction);
        let kind = match node.name() {
            "sun" => Kind::Sun { direction: direction()? },
            "point-light" => Kind::Point { position: position()? },
            _ => {
                let outer = number(node, "outer", 0.0..=180.0, 30.0);
                let inner = number(node, "inner", 0.0..=outer, 0.5 * outer);
                let (position, direction) = (position(), direction());
                Kind::Spot {
                    position: position?,
                    direction: direction?,
                    inner_angle: inner.to_radians(),
                    outer_angle: outer.to_radians(),
                }
            }
        };
        Some(Self { kind, color, intensity, range })
    }

    pub fn is_sun(&self) -> bool {
        matches!(self.kind, Kind::Sun { .. })
    }

    pub fn at(&self, time: f32) -> Light {
        // Halfway between opposite keys there is no direction.
        let aim = |direction: &Track| direction.at(time).normalize_or(Vec3::NEG_Y);
        let source = match self.kind {
            Kind::Sun { ref direction } => Source::Directional { direction: aim(direction) },
            Kind::Point { ref position } => Source::Point { position: position.at(time) },
            Kind::Spot { ref position, ref direction, inner_angle, outer_angle } => Source::Spot {
                position: position.at(time),
                direction: aim(direction),
                inner_angle,
                outer_angle,
            },
        };
        let mut light = Light::new(source, self.color.at(time) * self.intensity.at(time));
        light.range = self.range;
        light
    }
}
