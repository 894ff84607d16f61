//! The shader that steps one system of points, and what it takes to run it.

use super::attributes::PUSH;
use super::behaviour::{Blocks, collides};
use super::emitters::inbox_words;
use super::unit::Scope;
use super::{Compiler, Layout, ShaderId};
use crate::language::{Budget, Description, Moment, Role, System};
use crate::problem::Problem;

#[derive(Debug)]
pub(crate) struct SystemProgram {
    pub name: String,
    pub role: Role,
    pub budget: Budget,
    pub layout: Layout,
    pub shader: ShaderId,
    /// Whether it changes after its first moment.
    pub steps: bool,
    pub moves: bool,
    /// For each emitter, the system that it emits from.
    pub parents: Vec<Option<usize>>,
    /// For each stage, how often it runs.
    pub iterations: Vec<u32>,
    /// What builds its grid, if anything searches that.
    pub grid: Option<ShaderId>,
}

fn moves(system: &System) -> bool {
    let is_driven = system.update.is_some() || system.substeps().is_some();
    system.role == Role::Points && (is_driven || !system.emitters.is_empty())
}

impl Compiler<'_> {
    pub(super) fn write_system(&mut self, number: usize) -> ShaderId {
        let system = &self.effect.systems[number];
        let in_world_space = self.effect.simulation.in_world_space;
        let mut unit = self.unit("effect/copy", Some(number), &system.span);
        unit.draft.steps = true;
        unit.scope = Scope { can_write: true, inputs: &system.inputs, ..unit.scope };
        let is_moved = moves(system) || system.role != Role::Points;
        let is_left_behind =
            in_world_space && system.playback.is_none() && system.binding.is_none();
        if is_moved || is_left_behind || collides(system.actions()) {
            unit.layout(number).mark("P", true);
        }
        if is_moved || !system.stages.is_empty() {
            unit.layout(number).mark("v", true);
        }

        unit.layout(number).mark(PUSH, true);

        // The file's directions are turned at birth, and exported whether or not they are read.
        for name in ["v", "N", "up", "orient"].into_iter().filter(|_| is_left_behind) {
            unit.attribute(name);
        }

        for name in ["N", "anchor"].into_iter().filter(|_| system.binding.is_some()) {
            unit.layout(number).mark(name, false);
        }

        let blocks = Blocks::of(system);
        unit.write_spawn(system, &blocks);
        unit.write_steps(system, &blocks);
        // An author's functions may write attributes too.
        unit.write_dependencies();
        if unit.draft.nudges {
            unit.layout(number).mark("P", true);
        }
        let layout = unit.layout(number);
        layout.is_fixed = system.emitters.is_empty() && !layout.can_die();
        if layout.is_fixed {
            writeln!(unit, "#import effect/fixed");
        } else {
            writeln!(unit, "#import effect/changing");
            unit.write_emission(system);
        }
        let is_scaled = !unit.draft.inherits_life;
        writeln!(unit, "const OWN_LIFE_IS_SCALED = {is_scaled};");
        writeln!(unit, "const OWN_MOVES = {};", moves(system));
        writeln!(unit, "const OWN_HAS_FILE = {};", system.pack.is_some());
        writeln!(unit, "const file_count = {}u;", system.rows());
        unit.finish()
    }

    /// A warning for each `on` that can never come.
    pub fn idle_moments(&self) -> impl Iterator<Item = Problem> {
        let emitters = self.effect.systems.iter().flat_map(|system| &system.emitters);
        emitters.filter_map(|emitter| {
            let (system, layout) =
                (&self.effect.systems[emitter.parent?], &self.layouts[emitter.parent?]);
            let (verb, remedy) = match emitter.on? {
                Moment::Death if !layout.can_die() => ("die", "Set their `life`, or `kill` them."),
                Moment::Collision if !collides(system.actions()) => {
                    ("collide", "Give them a `collide-` module.")
                }
                _ => return None,
            };
            Some(emitter.span.problem(
                format!("this never happens, since `{}` never {verb}", system.name),
                remedy,
            ))
        })
    }
}

impl SystemProgram {
    /// Settles what the engine must store, now that every use is known.
    pub(super) fn new(
        effect: &Description,
        number: usize,
        mut layout: Layout,
        (shader, grid): (ShaderId, Option<ShaderId>),
        reads_itself: bool,
    ) -> Self {
        let system = &effect.systems[number];
        let parents: Vec<_> = system.emitters.iter().map(|emitter| emitter.parent).collect();
        if layout.is_written("life") || layout.is_used("nage") {
            layout.mark("age", false);
            layout.mark("life", false);
        }
        layout.rides_emitter =
            effect.simulation.in_world_space && (layout.follows_file() || layout.follows_skin());
        let ages = system.role == Role::Points
            && (moves(system) || !layout.has_values("age") || !layout.is_fixed);
        for (is_kept, names) in [
            (ages, &["age"][..]),
            (collides(system.actions()), &["hitnum", "hitpos", "hitnml", "hitv"]),
            (parents.iter().any(Option::is_some), &["parent"]),
            (system.pack.is_none(), &["anchor"]),
            (system.binding.is_some() && !layout.follows_skin(), &["N"]),
            (
                effect.simulation.in_world_space
                    && system.role == Role::Points
                    && !layout.rides_emitter,
                &["v", "N", "up", "orient"],
            ),
        ] {
            if is_kept {
                layout.store_if_used(names);
            }
        }
        let is_reborn = layout.settle_playback();
        let changes = is_reborn
            || moves(system)
            || !system.stages.is_empty()
            || layout.is_written("age")
            || reads_itself;
        Self {
            name: system.name.clone(),
            role: system.role,
            budget: system.budget,
            steps: !layout.is_fixed || (changes && layout.layers() > 0),
            moves: moves(system),
            parents: if parents.is_empty() && !layout.is_fixed { vec![None] } else { parents },
            iterations: system.stages.iter().map(|stage| stage.iterations).collect(),
            layout,
            shader,
            grid,
        }
    }

    /// Whether passes that only pay for very many points are worth it. One instance decides, so that
    /// more of them take no more dispatches.
    pub fn is_crowd(&self) -> bool {
        self.budget.capacity >= usva_rasterizer::PointLayout::CROWD
    }

    /// The most events that the host can send for one step.
    pub fn inbox_room(&self, pool: u32) -> u32 {
        pool.min(1 << 16)
    }

    pub fn inbox_words(&self) -> u32 {
        inbox_words(self.layout.fields().map(|field| field.ty))
    }
}
