//! What a fluid is made with.

use glam::DVec3;

use super::{FAR, check_ranges};
use crate::Error;

/// The size and temper of a [`Fluid`](crate::Fluid).
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct FluidSettings {
    /// Cells along the axes of the [fixed world](crate::Space), whose Y is up, from 8 to 256. 64 each by default.
    pub cells: [u32; 3],
    /// Metres across a cell. 0.25 by default.
    pub cell_size: f32,
    /// Seconds in which a trace fades to 37%. 3 by default.
    pub refill: f32,
    /// How strongly eddies are kept alive, from 0 up. 1 by default.
    pub vorticity: f32,
    /// Per second, how fast the air comes to rest. 0.7 by default.
    pub drag: f32,
    /// How strongly fog piles up where the air slows down, as at the rim of a blast, from 0 to 10.
    /// 1 by default. At 0 it is only carried.
    pub piling: f32,
    /// The height of a level, solid floor in that world. The window never sinks below it. None by default.
    pub floor: Option<f32>,
}

impl Default for FluidSettings {
    fn default() -> Self {
        Self {
            cells: [64; 3],
            cell_size: 0.25,
            refill: 3.0,
            vorticity: 1.0,
            drag: 0.7,
            piling: 1.0,
            floor: None,
        }
    }
}

impl FluidSettings {
    /// Cells are counted from here, so that the floor lies between two layers of them.
    pub(super) fn origin(&self) -> DVec3 {
        DVec3::Y * f64::from(self.floor.unwrap_or(0.0))
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        let [x, y, z] = self.cells.map(|count| ("cells along an axis", count as f32, 8.0, 256.0));
        check_ranges(
            "fluid",
            &[
                x,
                y,
                z,
                ("cell size", self.cell_size, 1e-3, 1e3),
                ("refill", self.refill, 1e-6, 1e9),
                ("vorticity", self.vorticity, 0.0, 1e9),
                ("drag", self.drag, 0.0, 1e9),
                ("piling", self.piling, 0.0, 10.0),
                ("floor", self.floor.unwrap_or(0.0), -FAR, FAR),
            ],
        )
    }
}
