//! A fluid that stirs the atmosphere.

mod multigrid;
mod passes;
mod settings;
mod stirrer;

use glam::{DVec3, I64Vec3, UVec3, Vec3};
use usva_shaders::{Commands, Groups, Resources, checked};

use crate::{Error, Space};
use passes::{FluidStep, Passes};
pub use settings::FluidSettings;
use stirrer::MAX_STIRRERS;
pub use stirrer::Stirrer;

/// The largest distance or speed that is accepted.
const FAR: f32 = 1e9;
/// Seconds in which a burst falls to 37%.
const BURST_SECONDS: f32 = 0.25;
/// Per second, the share of an eddy's speed that a vorticity of 1 gives back.
const CONFINEMENT: f32 = 2.0;

/// Moving air in a window that follows the player.
#[derive(Debug)]
pub struct Fluid {
    settings: FluidSettings,
    space: Space,
    /// The window's lowest cell, counted from the settings' origin.
    corner: I64Vec3,
    /// Cells that the window has moved since its first step.
    moved: I64Vec3,
    steps: u32,
    passes: Passes,
    shared: Resources,
}

impl Fluid {
    /// Compiles the passes and allocates still air, around the origin.
    pub fn new(device: &wgpu::Device, settings: FluidSettings) -> Result<Self, Error> {
        settings.validate()?;
        let passes = checked(device, "fluid", || Passes::new(device, settings))??;
        let mut shared = Resources::new();
        for name in ["fluid_history", "fluid_velocity"] {
            shared.set(name, passes.resources.texture(name).clone());
        }
        let corner = corner_around(DVec3::ZERO, settings);
        Ok(Self {
            settings,
            space: Space::default(),
            corner,
            moved: I64Vec3::ZERO,
            steps: 0,
            passes,
            shared,
        })
    }

    /// Says how the world of its next steps lies. The runtime does this itself.
    #[doc(hidden)]
    pub fn set_space(&mut self, space: Space) {
        self.space = space;
    }

    /// Moves the window to `centre`, by whole cells, and the air on by `seconds`, stirred by at most
    /// 64 `stirrers`. Any step is stable; those of 1/30 s or less keep the most detail.
    pub fn step(
        &mut self,
        commands: &mut Commands,
        seconds: f32,
        centre: Vec3,
        stirrers: &[Stirrer],
    ) -> Result<(), Error> {
        check_ranges(
            "fluid",
            &[
                ("step in seconds", seconds, 0.0, 1e3),
                ("centre's length", centre.length(), 0.0, FAR),
                ("number of stirrers", stirrers.len() as f32, 0.0, MAX_STIRRERS as f32),
            ],
        )?;
        stirrers.iter().try_for_each(Stirrer::validate)?;

        let FluidSettings { cells, cell_size, refill, vorticity, drag, piling, .. } = self.settings;
        let to_fixed = self.space.fixed_from_world();
        let corner = corner_around(to_fixed.transform_point3(centre.into()), self.settings);
        // After a longer jump, too, nothing of the old window is left.
        let longest = I64Vec3::splat(1 << 16);
        let shift = (corner - self.corner).clamp(-longest, longest);
        if self.steps > 0 {
            // Wrapped, so that it stays exact as an f32.
            self.moved = (self.moved + shift) % longest;
        }
        (self.corner, self.steps) = (corner, self.steps.wrapping_add(1));
        let step = FluidStep {
            cells,
            cell_size,
            shift: shift.as_ivec3().to_array(),
            seconds,
            corner: corner.as_uvec3().to_array(),
            number: self.steps,
            velocity_kept: (-seconds * drag).exp(),
            expansion_kept: (-seconds / BURST_SECONDS).exp(),
            history_kept: (-seconds / refill).exp(),
            confinement: (CONFINEMENT * vorticity * seconds).min(0.5),
            travel: seconds / cell_size,
            // Any faster, and the way back from a ball's edge would overshoot its centre.
            max_expansion: 3.0 / seconds.max(1e-3),
            stirrer_count: stirrers.len() as u32,
            is_grounded: self.is_grounded().into(),
            moved: self.moved.as_vec3().to_array(),
            piling,
        };
        let in_window =
            |stirrer: &Stirrer| stirrer.in_window(&to_fixed, self.window(), cell_size.into());
        self.passes.run(commands, step, &stirrers.iter().map(in_window).collect::<Vec<_>>());
        Ok(())
    }

    /// The window's lowest corner and its size, in the [fixed world](Space).
    pub fn window(&self) -> (DVec3, DVec3) {
        let cell_size = f64::from(self.settings.cell_size);
        let cells = UVec3::from(self.settings.cells);
        (self.settings.origin() + self.corner.as_dvec3() * cell_size, cells.as_dvec3() * cell_size)
    }

    /// Whether the window rests on the floor, which then closes it from below.
    pub(crate) fn is_grounded(&self) -> bool {
        self.settings.floor.is_some() && self.corner.y == 0
    }

    /// Has two filterable textures that span the window. `fluid_history` has, for each cell, the
    /// offset in metres to where its air came from, and the share of its fog that has been cleared,
    /// which is negative where fog has piled up.
    /// `fluid_velocity` has the velocity at its centre in m/s, and its expansion per second.
    pub fn resources(&self) -> &Resources {
        &self.shared
    }

    /// The velocity as the solver keeps it, in `Rgba16Float`: x, y and z are the m/s through each
    /// cell's lower face on that axis. What is copied into it is the next step's starting point.
    pub fn face_velocities(&self) -> &wgpu::TextureView {
        self.passes.resources.texture("faces")
    }

    /// GPU memory held, which never changes.
    pub fn gpu_bytes(&self) -> u64 {
        self.passes.gpu_bytes()
    }
}

fn corner_around(centre: DVec3, settings: FluidSettings) -> I64Vec3 {
    let middle = (centre - settings.origin()) / f64::from(settings.cell_size);
    let corner = middle.round().as_i64vec3() - (UVec3::from(settings.cells) / 2).as_i64vec3();
    if settings.floor.is_some() { corner.with_y(corner.y.max(0)) } else { corner }
}

/// Enough of the fluid's workgroups for a box of invocations.
fn groups_over(size: UVec3) -> Groups<'static> {
    Groups::Block(size.x.div_ceil(8), size.y.div_ceil(4), size.z.div_ceil(4))
}

/// Each of `ranges` is a name, a value, and the least and the most that it may be.
fn check_ranges(owner: &str, ranges: &[(&str, f32, f32, f32)]) -> Result<(), Error> {
    ranges.iter().try_for_each(|&(name, value, least, most)| {
        Error::unless((least..=most).contains(&value), || {
            format!("a {owner}'s {name} must be from {least} to {most}, not {value}")
        })
    })
}
