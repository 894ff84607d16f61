//! Seeded random numbers that never change between versions, unlike a library's.

use glam::Vec3;

/// A SplitMix64 sequence.
#[derive(Debug, Clone)]
pub struct Random(pub u64);

impl Random {
    /// Evenly from `low` up to `high`.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut bits = self.0;
        bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        low + (high - low) * ((bits ^ bits >> 31) >> 40) as f32 / (1 << 24) as f32
    }

    /// Evenly in the cube from -1 to 1.
    pub fn in_cube(&mut self) -> Vec3 {
        Vec3::from([(); 3].map(|()| self.between(-1.0, 1.0)))
    }

    /// Evenly in the ball of radius 1.
    pub fn in_ball(&mut self) -> Vec3 {
        loop {
            let point = self.in_cube();
            if (1e-6..1.0).contains(&point.length_squared()) {
                return point;
            }
        }
    }
}
