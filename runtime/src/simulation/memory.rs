//! What an effect would take on the GPU, reckoned before anything is allocated.

use usva_rasterizer::GridMotion;

use super::grid::brick_budget;
use super::system::pools;
use crate::effect::Program;
use crate::{Effect, Error};

/// One part's bytes, and the setting that lowers them.
struct Need {
    bytes: u64,
    remedy: String,
}

impl Effect {
    /// About how much GPU memory it takes with room for `max_instances`. That leaves out the data of
    /// its files, and the pools that all effects share.
    pub fn gpu_bytes(&self, max_instances: u32) -> Result<u64, Error> {
        Ok(needs(&self.0, max_instances)?.iter().map(|need| need.bytes).sum())
    }

    /// Fails if it would take more than `left` bytes.
    pub(crate) fn check_memory(&self, room: u32, left: u64) -> Result<(), Error> {
        let gigabytes = |bytes: u64| format!("{:.2} GB", bytes as f64 / 1e9);
        let needs = needs(&self.0, room)?;
        let total = needs.iter().map(|need| need.bytes).sum();
        match needs.into_iter().max_by_key(|need| need.bytes) {
            Some(Need { bytes, remedy }) if total > left => Err(Error::NoRoom(format!(
                "the effect needs about {} of GPU memory, but its budget has {} left; {} of it is for {remedy}",
                gigabytes(total),
                gigabytes(left),
                gigabytes(bytes),
            ))),
            _ => Ok(()),
        }
    }
}

fn needs(program: &Program, room: u32) -> Result<Vec<Need>, Error> {
    let of_points = pools(program, room)?.into_iter().enumerate().map(|(number, pool)| {
        let system = &program.systems[number];
        let setting = match system.layout.is_fixed {
            true => "import fewer points, with --thin",
            false => "lower their `capacity` or `pool`",
        };
        let remedy = format!(
            "the {pool} points of `{}`, so {setting}, or allow fewer instances",
            system.name
        );
        Need { bytes: u64::from(pool) * bytes_per_point(program, number), remedy }
    });
    let of_grids = program.grids.iter().map(|grid| {
        let (bricks, moves) = (brick_budget(grid, room), grid.motion >= GridMotion::Advected);
        let flows =
            grid.keeps_velocity || grid.channels.velocity || grid.motion == GridMotion::Fluid;
        let parts = [
            (true, 8),
            (moves, 4),
            (flows, 5),
            (grid.channels.velocity, 6),
            (grid.channels.color, 14),
        ];
        let kilobytes: u64 = parts.iter().filter(|(is_there, _)| *is_there).map(|it| it.1).sum();
        let remedy = format!("the {bricks} bricks of `{}`, so lower its `bricks`", grid.name);
        Need { bytes: 1024 * kilobytes * u64::from(bricks), remedy }
    });
    Ok(of_points.chain(of_grids).collect())
}

fn bytes_per_point(program: &Program, number: usize) -> u64 {
    let system = &program.systems[number];
    let stores = 1 + u32::from(system.steps) * (1 + u32::from(!system.iterations.is_empty()));
    let own = 16 * system.layout.layers() * stores
        + if system.layout.is_fixed { 0 } else { 8 }
        + if system.grid.is_some() { 44 } else { 0 };
    let splats = program.splats.iter().filter(|splat| splat.system == number);
    let splats = splats.map(|it| 4 * it.words() + if system.is_crowd() { 34 } else { 4 });
    let drawings = program.drawings.iter().map(|it| &it.drawing).filter(|it| it.system == number);
    let drawings =
        drawings.map(|it| 80 + 64 * u32::from(it.has_strands()) + 16 * u32::from(it.is_solid()));
    splats.chain(drawings).chain([own]).map(u64::from).sum()
}
