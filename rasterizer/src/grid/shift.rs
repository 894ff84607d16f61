//! Moves a copy's origin, so that a grid can follow its source further than it reaches.

use glam::IVec3;
use usva_shaders::{
    Commands, Composer, Groups, Kernel, Resources, shared_struct, storage_buffer, uniform_buffer,
};

use super::state::{PerBrick, State};
use crate::Error;

const ROOT_ENTRIES: u32 = 512;

shared_struct! {
    struct Shift in "grids/shift" {
        leaps: [i32; 3],
        copy: u32,
    }
}

#[derive(Debug)]
pub(super) struct Shifter {
    shift_bricks: Kernel,
    read_root: Kernel,
    write_root: Kernel,
    resources: Resources,
}

impl Shifter {
    pub fn new(device: &wgpu::Device) -> Result<Self, Error> {
        let shader = Composer::new().compose("grids/shift")?;
        let kernel = |entry| Kernel::new(device, &shader, entry);
        Ok(Self {
            shift_bricks: kernel("shift_bricks")?,
            read_root: kernel("read_root")?,
            write_root: kernel("write_root")?,
            resources: Resources::new()
                .with("shift", uniform_buffer::<Shift>(device, "shift"))
                .with("shifted_root", storage_buffer(device, "root", 4 * u64::from(ROOT_ENTRIES))),
        })
    }

    pub fn run(&self, commands: &mut Commands, states: &[State; 2], copy: u32, leaps: IVec3) {
        // A root has eight entries along an axis, so nothing outlasts a longer way either.
        let leaps = leaps.clamp(IVec3::splat(-8), IVec3::splat(8)).to_array();
        commands.write(self.resources.buffer("shift"), 0, &[Shift { leaps, copy }]);
        for state in states {
            let sets = &[&state.as_old, &self.resources];
            commands.dispatch(&self.shift_bricks, sets, state.groups(PerBrick::One));
        }
        // Only the newest state is ever searched.
        let sets = &[&states[0].as_old, &states[0].as_new, &self.resources];
        for kernel in [&self.read_root, &self.write_root] {
            commands.dispatch(kernel, sets, Groups::covering(ROOT_ENTRIES));
        }
    }
}
