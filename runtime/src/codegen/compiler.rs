//! Gathers an effect's shaders, and links them once it is known what each system must store.

use std::collections::{BTreeMap, BTreeSet};

use usva_shaders::Shader;

use super::accessors::{Accessors, Sight};
use super::code::Code;
use super::sampling::VoxelWrites;
use super::tokens::Tokens;
use super::{Layout, SystemProgram, Unit};
use crate::language::{Column, Description, Sources, Table, spelling};
use crate::problem::{Problem, Span};

/// One of an effect's shaders.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ShaderId(pub usize);

/// A shader that still lacks its accessors.
pub(super) struct Draft {
    pub code: Code,
    pub span: Span,
    /// The system of `p`.
    pub point: Option<usize>,
    /// Whether it steps that system.
    pub steps: bool,
    pub reads: BTreeSet<usize>,
    /// Whether `life` may come from a parent's, which the quality tier has already scaled.
    pub inherits_life: bool,
    /// The systems that it names as `points.NAME`.
    pub looks_up: BTreeSet<usize>,
    /// The volume that it fills.
    pub volume: Option<usize>,
    /// The volumes that it reads, each with whether it reads the velocity.
    pub samples: BTreeMap<usize, bool>,
    /// What has been assigned to `voxel`, if there is one.
    pub voxel: Option<VoxelWrites>,
    pub reads_air: bool,
    /// Whether points collide with a distance field.
    pub meets_fields: bool,
    pub unfolds_skin: bool,
    pub nudges: bool,
    /// The systems whose grids it searches.
    pub searches: BTreeSet<usize>,
}

pub(crate) struct Compiler<'a> {
    pub(super) effect: &'a Description,
    pub(super) layouts: Vec<Layout>,
    /// With the columns and rows that expressions have named.
    pub tables: Vec<Table>,
    /// The block of `functions` that declares each name, for the library and for the author.
    pub(super) declared: BTreeMap<(&'a str, bool), usize>,
    pub(super) drafts: Vec<Draft>,
    pub(super) problems: Vec<Problem>,
    /// After a fault that would only cause false ones.
    pub(super) cannot_link: bool,
    /// Of the ramps, fields and functions that some shader has.
    pub(super) used: Vec<Span>,
    pub(super) read_fields: BTreeSet<usize>,
    stepping: Vec<ShaderId>,
}

pub(crate) struct Linked {
    pub shaders: Vec<Shader>,
    pub systems: Vec<SystemProgram>,
    /// The systems in the order in which they step.
    pub order: Vec<usize>,
}

impl<'a> Compiler<'a> {
    /// Writes the shaders that step the systems, since only they give attributes values.
    pub fn new(effect: &'a Description) -> Self {
        let mut problems = Vec::new();
        let layouts =
            effect.systems.iter().map(|system| Layout::new(system, &mut problems)).collect();
        let declared = effect.functions.iter().enumerate().flat_map(|(block, snippet)| {
            Tokens::new(&snippet.text)
                .declarations()
                .into_iter()
                .map(move |name| ((name, Sources::is_built_in(&snippet.span)), block))
        });
        let mut compiler = Self {
            effect,
            layouts,
            tables: effect.tables.clone(),
            declared: declared.collect(),
            drafts: Vec::new(),
            problems,
            cannot_link: false,
            used: Vec::new(),
            read_fields: BTreeSet::new(),
            stepping: Vec::new(),
        };
        let columns = compiler.tables.iter_mut().flat_map(|table| &mut table.columns);
        columns.for_each(|Column { is_used, .. }| *is_used = false);
        compiler.stepping = (0..effect.systems.len()).map(|it| compiler.write_system(it)).collect();
        compiler
    }

    /// Starts a shader that imports the engine's `module`. Its expressions can read `p` of `system`.
    /// Faults outside them are shown at `span`.
    pub fn unit(&mut self, module: &str, system: Option<usize>, span: &Span) -> Unit<'_, 'a> {
        let mut unit = Unit::new(self, system, span);
        let base = if system.is_some() { "effect/point" } else { "effect/store" };
        writeln!(unit, "#import {base}\n#import {module}");
        unit
    }

    /// The ramps, fields and functions that no shader has so far.
    pub fn unused(&self) -> impl Iterator<Item = &'a Span> {
        let ramps = self.effect.ramps.iter().map(|ramp| &ramp.span);
        let functions = self.effect.functions.iter().map(|block| &block.span);
        let fields = self.effect.fields.iter().filter(|it| !it.is_of_host()).map(|it| &it.span);
        ramps.chain(functions).chain(fields).filter(|span| !self.used.contains(span))
    }

    pub fn link(mut self) -> Result<Linked, Vec<Problem>> {
        let effect = self.effect;
        let grids: Vec<_> =
            (0..effect.systems.len()).map(|it| self.write_grid_builder(it)).collect();
        let systems: Vec<_> = std::mem::take(&mut self.layouts)
            .into_iter()
            .zip(&self.stepping)
            .enumerate()
            .map(|(number, (layout, shader))| {
                let reads_itself = self.drafts[shader.0].looks_up.contains(&number);
                SystemProgram::new(effect, number, layout, (*shader, grids[number]), reads_itself)
            })
            .collect();
        let mut order = Vec::new();
        (0..systems.len()).for_each(|system| self.visit(system, &mut Vec::new(), &mut order));

        let mut shaders = Vec::new();
        for mut draft in self.drafts.into_iter().filter(|_| !self.cannot_link) {
            draft.write_accessors(&systems, &order);
            let own = draft.point.iter().flat_map(|own| &systems[*own].layout.attributes);
            let names = own.map(|attribute| format!("p.{}", attribute.name));
            let params =
                effect.params.iter().map(|param| format!("param.{}", spelling(&param.name)));
            let names =
                names.chain(params).chain(self.declared.keys().map(|(name, _)| name.to_string()));
            match draft.code.compile(&draft.span, &names.collect::<Vec<_>>()) {
                Ok(shader) => shaders.push(shader),
                Err(problems) => self.problems.extend(problems),
            }
        }
        if self.problems.is_empty() && !self.cannot_link {
            Ok(Linked { shaders, systems, order })
        } else {
            Err(self.problems)
        }
    }

    /// A system steps after those that it reads. In a cycle, one of them reads the step before.
    fn visit(&self, system: usize, open: &mut Vec<usize>, order: &mut Vec<usize>) {
        if open.contains(&system) || order.contains(&system) {
            return;
        }
        open.push(system);
        for read in &self.drafts[self.stepping[system].0].reads {
            self.visit(*read, open, order);
        }
        open.pop();
        order.push(system);
    }
}

impl Draft {
    fn write_accessors(&mut self, systems: &[SystemProgram], order: &[usize]) {
        let rank = |system| order.iter().position(|known| *known == system);
        for &number in &self.reads {
            let SystemProgram { name, layout, steps, moves, .. } = &systems[number];
            let sight = match self.point.filter(|_| self.steps) {
                Some(own) if own == number => Sight::Own,
                Some(own) if rank(own) < rank(number) => Sight::Pending,
                _ => Sight::Stepped,
            };
            let accessors = Accessors { number, layout, steps: *steps, moves: *moves, sight };
            accessors.write(&mut self.code);
            if self.point == Some(number) {
                accessors.write_as_own(&mut self.code, salt(name));
            }
            if sight == Sight::Own {
                accessors.write_stores(&mut self.code);
            }
        }
    }
}

/// Sets a system's random numbers apart. It follows the name, so that other edits leave them alone.
pub(crate) fn salt(name: &str) -> u32 {
    name.bytes()
        .fold(0x811c_9dc5, |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
