//! The direction of a character's limbs, at any place on its skin.

use glam::{Vec2, Vec3};

use super::BoneCapsule;

/// A capsule has no say further off than this many of its fades.
const REACH: f32 = 4.0;

pub(super) struct Grain {
    limbs: Vec<Limb>,
    /// Radians about the normal.
    twist: f32,
}

struct Limb {
    middle: Vec3,
    axis: Vec3,
    half_length: f32,
    radius: f32,
    /// The distance in which its say falls to a quarter.
    fade: f32,
}

impl Grain {
    /// It is smooth over at least `finest` metres.
    pub fn new(capsules: &[BoneCapsule], finest: f32, twist: f32) -> Self {
        let limb = |&BoneCapsule { start, end, radius, .. }: &BoneCapsule| Limb {
            middle: start.midpoint(end),
            axis: (end - start).normalize_or_zero(),
            half_length: 0.5 * start.distance(end),
            radius,
            fade: 0.7 * radius.max(finest),
        };
        Self { limbs: capsules.iter().map(limb).collect(), twist }
    }

    /// Along the nearest capsules, either way. Angles are doubled, so that opposite ways agree.
    pub fn direction(&self, position: Vec3, normal: Vec3) -> Vec3 {
        let (x, y) = normal.any_orthonormal_pair();
        let doubled = |axis: Vec3| {
            let flat = Vec2::new(axis.dot(x), axis.dot(y));
            flat.rotate(flat)
        };
        let mut sum = 1e-9 * doubled(Vec3::Y);
        for Limb { middle, axis, half_length, radius, fade } in &self.limbs {
            let (offset, reach) = (position - *middle, half_length + radius + REACH * fade);
            if offset.length_squared() < reach * reach {
                let along = offset.dot(*axis).clamp(-half_length, *half_length);
                let gap = (offset.distance(along * *axis) - radius).max(0.0) / fade;
                // A ball says little about direction.
                let slenderness = half_length / (half_length + 0.5 * radius);
                sum += doubled(*axis) * (slenderness / (1.0 + gap * gap).powi(2));
            }
        }
        let turned = Vec2::from_angle(0.5 * sum.to_angle() + self.twist);
        turned.x * x + turned.y * y
    }
}
