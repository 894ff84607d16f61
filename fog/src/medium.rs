//! What fog is made of.

use glam::Vec3;
use usva_shaders::shared_struct;

shared_struct! {
    /// What fog is made of. Coefficients are linear RGB, per metre, at a density of one. Values
    /// outside their range count as its nearer end, and NaN as zero. The default is invisible.
    /// End a literal with `..Medium::default()`, since fields may be added.
    pub struct Medium in "fog/medium" {
        /// Zero or more. A voxel's colour multiplies the light that it scatters.
        pub scattering: Vec3,
        /// The first Henyey-Greenstein lobe, from -0.99 (backwards) to 0.99 (forwards).
        pub g1: f32,
        /// Zero or more. Extinction is scattering plus absorption.
        pub absorption: Vec3,
        /// The second lobe, with the same range.
        pub g2: f32,
        /// Zero or more, in W/(m² sr) per metre. A voxel's colour multiplies it.
        pub emission: Vec3,
        /// The second lobe's share, from 0 to 1.
        pub blend: f32,
        /// From 0, which is exact single scattering, to 1, which looks like bright cloud.
        pub multiple_scattering: f32,
        /// From 0, which casts a physical shadow, to 1, which casts none.
        pub translucency: f32,
        #[doc(hidden)]
        pub _reserved: [f32; 2],
    }
}

impl Medium {
    /// As the shaders treat the media of volumes.
    pub(crate) fn within_range(self) -> Self {
        let number = |value: f32, low: f32, high: f32| {
            if value.is_finite() { value.clamp(low, high) } else { 0.0 }
        };
        let color = |color: Vec3| color.map(|value| number(value, 0.0, f32::MAX));
        Self {
            scattering: color(self.scattering),
            absorption: color(self.absorption),
            emission: color(self.emission),
            g1: number(self.g1, -0.99, 0.99),
            g2: number(self.g2, -0.99, 0.99),
            blend: number(self.blend, 0.0, 1.0),
            multiple_scattering: number(self.multiple_scattering, 0.0, 1.0),
            translucency: number(self.translucency, 0.0, 1.0),
            ..self
        }
    }
}
