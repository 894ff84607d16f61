//! The passes that leave a grid's velocity field.

use usva_shaders::{
    Commands, Composer, Kernel, Resources, Shader, filled_buffer, shared_struct, storage_buffer,
};

use super::state::{PerBrick, State};
use super::{GridMotion, GridSettings};
use crate::Error;

/// Finest first: the cells across a brick, the invocations for all of them and for half of them,
/// and the sweeps on the way down and on the way up.
const LEVELS: [(u32, PerBrick, PerBrick, [u32; 2]); 3] = [
    (4, PerBrick::Workgroup, PerBrick::ThirtyTwo, [1, 1]),
    (2, PerBrick::Eight, PerBrick::Eight, [1, 1]),
    (1, PerBrick::One, PerBrick::One, [2, 2]),
];

shared_struct! {
    struct PressureLevel in "grids/pressure" {
        across: u32,
        parity: u32,
    }
}

#[derive(Debug)]
pub(super) struct Flow {
    push: Kernel,
    store: Kernel,
    solver: Option<Solver>,
}

#[derive(Debug)]
struct Solver {
    find_neighbours: Kernel,
    measure_excess: Kernel,
    relax: Kernel,
    coarsen: Kernel,
    refine: Kernel,
    /// For each level and colour.
    levels: [[Resources; 2]; 3],
}

impl Flow {
    pub fn new(device: &wgpu::Device, motion: GridMotion, program: &Shader) -> Result<Self, Error> {
        let pressure = Composer::new().compose("grids/pressure")?;
        Ok(Self {
            push: Kernel::new(device, program, "push_nodes")?,
            store: Kernel::new(device, &pressure, "store_flow")?,
            solver: (motion == GridMotion::Fluid)
                .then(|| Solver::new(device, &pressure))
                .transpose()?,
        })
    }

    /// The solver's memory.
    pub fn scratch(
        device: &wgpu::Device,
        settings: &GridSettings,
    ) -> [(&'static str, wgpu::Buffer); 3] {
        let bricks = if settings.motion == GridMotion::Fluid { settings.bricks } else { 0 };
        [("around", 27), ("pressure", 73), ("excess", 73)].map(|(name, words)| {
            (name, storage_buffer(device, name, 4 * words * u64::from(bricks)))
        })
    }

    pub fn run(&self, commands: &mut Commands, sets: &[&Resources], new: &State) {
        commands.dispatch(&self.push, sets, new.groups(PerBrick::FlowNodes));
        if let Some(solver) = &self.solver {
            solver.run(commands, sets, new);
        }
        commands.dispatch(&self.store, sets, new.groups(PerBrick::FlowNodes));
    }
}

impl Solver {
    fn new(device: &wgpu::Device, shader: &Shader) -> Result<Self, Error> {
        let kernel = |entry| Kernel::new(device, shader, entry);
        let level = |across, parity| {
            let buffer = filled_buffer(
                device,
                "pressure level",
                &[PressureLevel { across, parity }; 2],
                wgpu::BufferUsages::UNIFORM,
            );
            Resources::new().with("level", buffer)
        };
        Ok(Self {
            find_neighbours: kernel("find_neighbours")?,
            measure_excess: kernel("measure_excess")?,
            relax: kernel("relax")?,
            coarsen: kernel("coarsen")?,
            refine: kernel("refine")?,
            levels: LEVELS.map(|(across, ..)| [0, 1].map(|parity| level(across, parity))),
        })
    }

    fn run(&self, commands: &mut Commands, sets: &[&Resources], new: &State) {
        commands.dispatch(&self.find_neighbours, sets, new.groups(PerBrick::ThirtyTwo));
        commands.dispatch(&self.measure_excess, sets, new.groups(PerBrick::Workgroup));
        let down = (0..LEVELS.len()).map(|level| (level, 0, (level > 0).then_some(&self.coarsen)));
        let up = (0..LEVELS.len()).rev();
        let up = up.map(|level| (level, 1, (level + 1 < LEVELS.len()).then_some(&self.refine)));
        for (level, way, transfer) in down.chain(up) {
            let (_, all, half, sweeps) = LEVELS[level];
            let colours = self.levels[level].each_ref().map(|colour| [&[colour], sets].concat());
            if let Some(kernel) = transfer {
                commands.dispatch(kernel, &colours[0], new.groups(all));
            }
            for colour in colours.iter().cycle().take(2 * sweeps[way] as usize) {
                commands.dispatch(&self.relax, colour, new.groups(half));
            }
        }
    }
}
