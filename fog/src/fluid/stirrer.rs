//! The capsules that stir a fluid.

use std::f64::consts::PI;

use glam::{DMat4, DVec3, Vec3};

use super::{FAR, check_ranges};
use crate::Error;

/// `fluid/stirrers` has the same figure.
pub(super) const MAX_STIRRERS: usize = 64;
/// In cells. A capsule this thick covers over half of some cell wherever its axis passes.
const THINNEST: f64 = 0.75;

usva_shaders::shared_struct! {
    pub(super) struct Capsule in "fluid/stirrers" {
        start: [f32; 3],
        radius: f32,
        axis: [f32; 3],
        clearing: f32,
        velocity: [f32; 3],
        grip: f32,
        expansion: f32,
        burst: f32,
        _padding: [u32; 2],
    }
}

/// A capsule that stirs the fluid during one step, in world space.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Stirrer {
    /// One end of its axis. For something fast, where it was when the step began.
    pub from: Vec3,
    /// The other end.
    pub to: Vec3,
    /// Metres. One thinner than a cell still clears a cell's width, but moves less air.
    pub radius: f32,
    /// Its velocity in m/s, zero by default. The air follows more slowly, in eddies of its size.
    pub velocity: Vec3,
    /// The speed at which air leaves its surface, as from an explosion, in m/s. Zero by default.
    /// One step of it is enough: it dies away over the next second. On a floor, it rolls outwards.
    pub burst: f32,
    /// How much of the fog inside it vanishes, from 0 to 1. 1 by default.
    pub clearing: f32,
}

impl Stirrer {
    /// A still capsule that clears the fog inside it.
    pub fn new(from: Vec3, to: Vec3, radius: f32) -> Self {
        Self { from, to, radius, velocity: Vec3::ZERO, burst: 0.0, clearing: 1.0 }
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        check_ranges(
            "stirrer",
            &[
                ("`from`'s length", self.from.length(), 0.0, FAR),
                ("`to`'s length", self.to.length(), 0.0, FAR),
                ("radius", self.radius, 0.0, FAR),
                ("speed", self.velocity.length(), 0.0, FAR),
                ("burst", self.burst, -FAR, FAR),
                ("clearing", self.clearing, 0.0, 1.0),
            ],
        )
    }

    /// In the cells of a window with this corner and size, both in metres.
    pub(super) fn in_window(
        &self,
        to_fixed: &DMat4,
        (corner, size): (DVec3, DVec3),
        cell_size: f64,
    ) -> Capsule {
        let [from, to] = [self.from, self.to]
            .map(|end| (to_fixed.transform_point3(end.into()) - corner) / cell_size);
        let (direction, length) = ((to - from).normalize_or_zero(), from.distance(to));
        let true_radius = f64::from(self.radius) / cell_size;
        let radius = true_radius.max(THINNEST);

        // Only the part near the window is kept, since far ends would cost it its precision.
        let middle = 0.5 * size / cell_size;
        let (nearest, reach) = ((middle - from).dot(direction), middle.length() + 1.0);
        let [start, end] =
            [nearest - reach, nearest + reach].map(|at| from + direction * at.clamp(0.0, length));

        // The air that leaves the true surface is made in the volume that the soft edge covers.
        let surface = 2.0 * PI * true_radius * (length + 2.0 * true_radius);
        let volume = PI * length * (radius.powi(2) + 1.0 / 12.0)
            + PI * radius * (4.0 * radius.powi(2) + 1.0) / 3.0;
        let (burst, grip) = (f64::from(self.burst), (true_radius / radius).powi(2));
        Capsule {
            start: start.as_vec3().to_array(),
            radius: radius as f32,
            axis: (end - start).as_vec3().to_array(),
            clearing: self.clearing,
            velocity: to_fixed.transform_vector3(self.velocity.into()).as_vec3().to_array(),
            grip: grip as f32,
            expansion: (burst * surface / (volume * cell_size)) as f32,
            burst: self.burst,
            _padding: [0; 2],
        }
    }
}
