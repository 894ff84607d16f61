//! What expressions can read of volumes: `volume.NAME(position)`, and `voxel` inside one.

use usva_rasterizer::Channels;

use super::compiler::Draft;
use super::references::{Reference, Rewrite, text};
use super::{Compiler, GridProgram, SplatPass, Unit};
use crate::language::{Description, Type};
use crate::problem::{Problem, Span, suggest};

const VOXEL_MEMBERS: [(&str, Type); 4] =
    [("P", Type::VEC3), ("density", Type::F32), ("Cd", Type::VEC3), ("v", Type::VEC3)];
const FIELDS: [&str; 4] = ["density", "gradient", "color", "velocity"];

/// The members of `voxel` that an action assigns to.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct VoxelWrites {
    pub density: bool,
    pub color: bool,
    pub velocity: bool,
}

impl VoxelWrites {
    /// Whether the action runs for each voxel, rather than only where the velocity is kept.
    pub fn is_for_fog(self) -> bool {
        self.density || self.color || !self.velocity
    }
}

impl<'a> Unit<'_, 'a> {
    pub(super) fn rewrite_volume(&mut self, reference: &Reference) -> Rewrite<'a> {
        let Reference { tokens, index, name, .. } = reference;
        // Mist comes last, and has no name.
        let volumes = self.effect().volumes.iter().filter(|volume| !volume.is_mist);
        let number = reference.find("volume", volumes.map(|volume| &volume.name))?;
        let (length, field) = tokens.member(index + 3).map_or((3, FIELDS[0]), |field| (5, field));
        if !FIELDS.contains(&field) {
            return reference.fail(format!("a volume has no `{field}`"), suggest(field, FIELDS));
        }
        if tokens.word(index + length) != "(" {
            let remedy = format!("Write volume.{name}(p.P) or volume.{name}.velocity(p.P).");
            return reference.fail("a volume is read at a position", remedy);
        }
        *self.draft.samples.entry(number).or_default() |= field == "velocity";
        text(length, format!("volume_{number}_{field}_at"))
    }

    pub(super) fn rewrite_voxel(&mut self, reference: &Reference) -> Rewrite<'a> {
        let is_written = reference.tokens.is_written(reference.index);
        if self.draft.voxel.is_none() {
            return reference.fail(
                "there is no voxel here",
                "Use `voxel` in a volume's own lines, but not to place a `splat`, an `emit` or a `voxelize`.",
            );
        }
        if is_written && !self.scope.can_write {
            let cause = format!("`{}` cannot be changed here", reference.name);
            return reference.fail(cause, "Change a voxel with `set`, `wgsl` or a module.");
        }
        self.touch_voxel(&reference.name, is_written, &reference.span)?;
        Ok(None)
    }

    /// Notes an author's use of a member of `voxel`.
    pub(super) fn touch_voxel(
        &mut self,
        name: &str,
        is_written: bool,
        span: &Span,
    ) -> Result<Type, Problem> {
        let Some((_, ty)) = VOXEL_MEMBERS.iter().find(|(known, _)| *known == name) else {
            let remedy = suggest(name, VOXEL_MEMBERS.map(|(known, _)| known));
            return Err(span.problem(format!("a voxel has no `{name}`"), remedy));
        };
        match (self.draft.voxel.as_mut().filter(|_| is_written), name) {
            (None, _) => {}
            (Some(writes), "density") => writes.density = true,
            (Some(writes), "Cd") => writes.color = true,
            (Some(writes), "v") => writes.velocity = true,
            _ => return Err(span.problem("a voxel cannot be moved", "Move density with `advect`.")),
        }
        Ok(*ty)
    }
}

impl Compiler<'_> {
    /// Writes a program for each volume that acts on its voxels or is sampled, so it must follow
    /// every other unit. They are returned in the order in which they step.
    pub fn compile_grids(&mut self, splats: &[SplatPass]) -> Vec<GridProgram> {
        let mut grids: Vec<GridProgram> = Vec::new();
        while let Some(number) = (0..self.effect.volumes.len()).find(|number| {
            (self.is_sampled(*number) || self.effect.volumes[*number].steps.motion().is_some())
                && grids.iter().all(|grid| grid.volume != *number)
        }) {
            let mut channels = Channels::default();
            let own = splats.iter().filter(|splat| splat.volume == number);
            own.for_each(|splat| channels |= splat.channels);
            grids.push(GridProgram::compile(self, number, channels));
        }

        let mut order = Vec::new();
        grids.iter().for_each(|grid| self.visit_grid(grid.volume, &mut Vec::new(), &mut order));
        grids.sort_by_key(|grid| order.iter().position(|known| *known == grid.volume));
        for grid in &mut grids {
            let wants_velocity = |draft: &Draft| draft.samples.get(&grid.volume) == Some(&true);
            grid.keeps_velocity |= self.drafts.iter().any(wants_velocity);
        }
        self.drafts.iter_mut().for_each(|draft| draft.write_samplers(self.effect, &grids));
        grids
    }

    pub fn is_sampled(&self, volume: usize) -> bool {
        self.drafts.iter().any(|draft| draft.samples.contains_key(&volume))
    }

    pub fn reads_air(&self) -> bool {
        self.drafts.iter().any(|draft| draft.reads_air)
    }

    /// A volume steps after those that it reads. In a cycle, one of them reads the step before.
    fn visit_grid(&self, volume: usize, open: &mut Vec<usize>, order: &mut Vec<usize>) {
        if open.contains(&volume) || order.contains(&volume) {
            return;
        }
        open.push(volume);
        let own = self.drafts.iter().filter(|draft| draft.volume == Some(volume));
        own.flat_map(|draft| draft.samples.keys()).for_each(|it| self.visit_grid(*it, open, order));
        open.pop();
        order.push(volume);
    }
}

impl Draft {
    fn write_samplers(&mut self, effect: &Description, grids: &[GridProgram]) {
        let own_rank = grids.iter().position(|grid| Some(grid.volume) == self.volume);
        for (rank, grid) in grids.iter().enumerate() {
            if !self.samples.contains_key(&grid.volume) {
                continue;
            }
            let (number, voxel) = (grid.volume, effect.volumes[grid.volume].voxel);
            let is_stepped = own_rank.is_some_and(|own| rank < own);
            let name = format!("volume_{number}");
            let place = format!("place_in_volume(position, {number}u, {voxel:?}, {is_stepped})");
            let fog = |color| {
                format!(
                    "grid_fog({name}_index, {name}_density, {name}_{color}, instance_index, {place})"
                )
            };
            let density = fog("density");
            let color = if grid.channels.color { fog("color") } else { "vec4f(1.0)".to_owned() };
            writeln!(
                self.code,
                "#import effect/sampling
var {name}_index: texture_2d<f32>;
var {name}_density: texture_3d<f32>;
var {name}_color: texture_3d<f32>;
var {name}_flow: texture_3d<f32>;
fn {name}_density_at(position: vec3f) -> f32 {{ return {density}.a; }}
fn {name}_color_at(position: vec3f) -> vec3f {{ return {color}.rgb; }}
fn {name}_gradient_at(position: vec3f) -> vec3f {{ return volume_slope({name}_index, {name}_density, {place}) / {voxel:?}; }}
fn {name}_velocity_at(position: vec3f) -> vec3f {{ return volume_velocity({name}_index, {name}_flow, {place}); }}"
            );
        }
    }
}
