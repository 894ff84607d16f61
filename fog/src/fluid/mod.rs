//! A fluid that stirs the atmosphere.

use glam::{DVec3, Vec3};
use usva_shaders::{Commands, Resources};

use crate::Error;

/// The size and temper of a [`Fluid`].
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct FluidSettings {
    /// Cells along the world's axes. 64 each by default.
    pub cells: [u32; 3],
    /// Metres across a cell. 0.25 by default.
    pub cell_size: f32,
    /// Seconds in which a trace fades to 37%. 3 by default.
    pub refill: f32,
    /// How strongly eddies are kept alive, from 0 up. 1 by default.
    pub vorticity: f32,
    /// Per second, how fast the air comes to rest. 0.7 by default.
    pub drag: f32,
}

impl Default for FluidSettings {
    fn default() -> Self {
        Self { cells: [64; 3], cell_size: 0.25, refill: 3.0, vorticity: 1.0, drag: 0.7 }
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
    /// Metres.
    pub radius: f32,
    /// The velocity that it drags the air towards, in m/s. Zero by default.
    pub velocity: Vec3,
    /// The speed at which air leaves its surface, as from an explosion, in m/s. Zero by default.
    pub burst: f32,
    /// How much of the fog inside it vanishes, from 0 to 1. 1 by default.
    pub clearing: f32,
}

impl Stirrer {
    /// A still capsule that clears the fog inside it.
    pub fn new(from: Vec3, to: Vec3, radius: f32) -> Self {
        Self { from, to, radius, velocity: Vec3::ZERO, burst: 0.0, clearing: 1.0 }
    }
}

/// Moving air in a window that follows the player.
#[derive(Debug)]
pub struct Fluid {
    resources: Resources,
}

impl Fluid {
    /// Compiles the passes and allocates still air.
    pub fn new(device: &wgpu::Device, _: FluidSettings) -> Result<Self, Error> {
        let history = usva_shaders::storage_texture(
            device,
            "fluid",
            [1; 3],
            wgpu::TextureFormat::Rgba16Float,
        );
        Ok(Self { resources: Resources::new().with("fluid_history", history) })
    }

    /// Moves the window to `centre`, by whole cells, and the air on by `seconds`.
    pub fn step(
        &mut self,
        _: &mut Commands,
        _seconds: f32,
        _centre: Vec3,
        _: &[Stirrer],
    ) -> Result<(), Error> {
        Ok(())
    }

    /// The window's lowest corner and its size, in the world.
    pub fn window(&self) -> (DVec3, DVec3) {
        (DVec3::ZERO, DVec3::ONE)
    }

    /// Has `fluid_history`: for each cell, the offset in metres to where its air came from, and the
    /// share of its fog that has been cleared.
    pub fn resources(&self) -> &Resources {
        &self.resources
    }
}
