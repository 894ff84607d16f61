//! What the host can see, and what becomes of instances that it cannot.

use glam::{Mat4, Vec3};

/// Boxes come from the GPU some frames late, so each grows by this share of its size on every side.
const MARGIN: f32 = 0.125;

#[derive(Debug, Default)]
pub(crate) struct Lookout {
    /// Each from the world to clip space. With none, everything is in sight.
    pub sights: Vec<Mat4>,
    /// The steps out of sight after which an instance sleeps.
    pub sleep_delay: Option<u32>,
    pub always_measures: bool,
}

impl Lookout {
    pub fn measures(&self) -> bool {
        self.always_measures || !self.sights.is_empty()
    }

    /// Only the four sides of a view count, so no depth convention matters, and a sun's casters stay.
    pub fn sees(&self, [low, high]: [Vec3; 2]) -> bool {
        let (centre, reach) = (low.midpoint(high).extend(1.0), (0.5 + MARGIN) * (high - low));
        let is_within = |sight: &Mat4| {
            let [x, y, w] = [0, 1, 3].map(|row| sight.row(row));
            [w + x, w - x, w + y, w - y]
                .iter()
                .all(|side| side.dot(centre) + side.truncate().abs().dot(reach) >= 0.0)
        };
        self.sights.is_empty() || self.sights.iter().any(is_within)
    }
}
