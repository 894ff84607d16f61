//! The WGSL of an author's blocks: `spawn`, `update` and each `stage`.

use super::code::member;
use super::unit::Scope;
use super::{Snippet, Unit};
use crate::language::{Action, Call, Declared, InputKind, Role, System};
use crate::problem::Span;

/// A block's actions, each with a number that is unique in its system.
pub(super) type Block<'a> = Vec<(usize, &'a Action)>;

/// The blocks of one system.
pub(super) struct Blocks<'a> {
    pub spawn: Block<'a>,
    pub emitters: Vec<Block<'a>>,
    pub update: Block<'a>,
    pub stages: Vec<Block<'a>>,
}

impl<'a> Blocks<'a> {
    pub fn of(system: &'a System) -> Self {
        let mut numbers = 0..;
        let mut number = |actions: &'a [Action]| -> Block<'a> {
            actions.iter().zip(&mut numbers).map(|(action, number)| (number, action)).collect()
        };
        Self {
            spawn: number(&system.spawn),
            emitters: system.emitters.iter().map(|emitter| number(&emitter.actions)).collect(),
            update: number(system.update.as_deref().unwrap_or_default()),
            stages: system.stages.iter().map(|stage| number(&stage.actions)).collect(),
        }
    }
}

fn calls<'a, 'b>(block: &'b Block<'a>) -> impl Iterator<Item = (usize, &'a Call)> + 'b {
    block.iter().filter_map(|(number, action)| Some((*number, action.call()?)))
}

pub(super) fn collides<'a>(actions: impl IntoIterator<Item = &'a Action>) -> bool {
    actions.into_iter().filter_map(Action::call).any(|call| call.module.collide.is_some())
}

impl<'a> Unit<'_, 'a> {
    /// Writes the function `name`, which runs the block's actions: of modules, their `spawn` parts or
    /// else their `update` parts.
    pub(super) fn write_block(&mut self, name: &str, block: &Block<'a>, is_spawn: bool) {
        for (number, action) in block {
            match action {
                Action::Call(call) => self.write_call(*number, call),
                Action::Wgsl(statements) => {
                    self.write_function(&format!("wgsl_{number}"), Some(statements))
                }
                Action::Set { .. } => {}
            }
        }
        writeln!(self, "fn {name}() {{");
        for (number, action) in block {
            match action {
                Action::Call(_) if is_spawn => {
                    writeln!(self, "gather_{number}(); spawn_{number}();")
                }
                Action::Call(_) => writeln!(self, "gather_{number}(); update_{number}();"),
                Action::Wgsl(_) => writeln!(self, "wgsl_{number}();"),
                Action::Set { attribute, name, value } => {
                    self.write_assignment(attribute, name, value)
                }
            }
        }
        for (number, _) in calls(block).filter(|(_, call)| call.module.finish.is_some()) {
            writeln!(self, "finish_{number}();");
        }
        writeln!(self, "}}");
    }

    /// Writes `run_NAME`, and `point_for_NAME`, which says whose turn an invocation takes. Points
    /// that search their own kind go by cell, so that the lanes of a group read the same neighbours.
    fn write_pass(&mut self, name: &str, block: &Block<'a>) {
        let own = self.draft.point.unwrap_or_default();
        let mut earlier_searches = std::mem::take(&mut self.draft.searches);
        self.write_block(&format!("run_{name}"), block, false);
        let point = match self.draft.searches.contains(&own) {
            true => format!("point_by_cell({own}u, turn, count)"),
            false => "turn".into(),
        };
        writeln!(self, "fn point_for_{name}(turn: u32, count: u32) -> u32 {{ return {point}; }}");
        self.draft.searches.append(&mut earlier_searches);
    }

    /// Gives the declared attributes their first values.
    pub(super) fn write_declared(&mut self, system: &'a System) {
        writeln!(self, "fn run_declared() {{");
        let mut done: Vec<&str> = Vec::new();
        let by_modules =
            system.actions().filter_map(Action::call).flat_map(|it| &it.module.attributes);
        for Declared { name, initial, span, .. } in system.declared.iter().chain(by_modules) {
            let own = self.scope.point.unwrap_or_default();
            let in_file = self.layout(own).get(name).is_some_and(|known| known.in_file.is_some());
            if let Some(initial) = initial.as_ref().filter(|_| !in_file && !done.contains(&&**name))
            {
                self.write_assignment(name, span, initial);
            }
            done.push(name);
        }
        writeln!(self, "}}");
    }

    /// Writes `run_update`, `run_motion`, the stages, and `prepare_modules` for their `spawn` parts.
    pub(super) fn write_steps(&mut self, system: &'a System, blocks: &Blocks<'a>) {
        self.write_pass("update", &blocks.update);
        let colliders = |block| -> String {
            let colliding = calls(block).filter(|(_, call)| call.module.collide.is_some());
            colliding.map(|(number, _)| format!("collide_{number}(); ")).collect()
        };
        if collides(system.actions()) {
            writeln!(
                self,
                "#import effect/collision\nfn run_collide() {{ {}}}",
                colliders(&blocks.update)
            );
        }
        let motion = match system.substeps() {
            Some(count) => {
                writeln!(self, "#import effect/substeps\nconst SUBSTEPS = {count}u;");
                "begin_substeps"
            }
            None if collides(system.update.iter().flatten()) => "move_and_collide",
            None => "coast",
        };
        writeln!(self, "fn run_motion() {{ {motion}(); }}");

        for (n, (block, stage)) in blocks.stages.iter().zip(&system.stages).enumerate() {
            self.write_pass(&format!("stage_{n}"), block);
            let (enter, correct, end) = match stage.is_substepped {
                true => {
                    (format!("substep(index, {n}u)"), "follow_correction(before)", "end_substep();")
                }
                false => (format!("stage(index, {n}u, 0.0)"), "apply_nudges()", ""),
            };
            writeln!(
                self,
                "@compute @workgroup_size(LANES) fn stage_{n}(@builtin(global_invocation_id) id: vec3u) {{
                let index = point_for_stage_{n}(invocation_index(id), point_count());
                if index >= point_count() {{ return; }}
                if enter_{enter} {{ let before = p.P; run_stage_{n}(); {correct}; {} apply_forces(); {end} }}
                store_point(index); }}",
                colliders(block)
            );
        }

        writeln!(self, "fn prepare_modules() {{");
        for (number, call) in [&blocks.update].into_iter().chain(&blocks.stages).flat_map(calls) {
            if call.module.spawn.is_some() {
                writeln!(self, "gather_{number}(); spawn_{number}();");
            }
        }
        writeln!(self, "}}\nconst OWN_IS_EVENT = {};", system.role != Role::Points);
    }

    fn write_assignment(&mut self, attribute: &str, name: &Span, value: &Snippet) {
        let own = self.draft.point.unwrap_or_default();
        match self.touch(own, attribute, true, name) {
            Ok(ty) => {
                write!(self, "p.{} = ", member(attribute));
                self.expression(ty, Some(value), "");
                writeln!(self, ";");
            }
            Err(problem) => problem.into_iter().for_each(|problem| self.report(problem)),
        }
    }

    /// Each call has its own copy of the module, since an input may name what the module reads.
    pub(super) fn write_call(&mut self, number: usize, call: &'a Call) {
        let module = &*call.module;
        let values = || {
            call.arguments.iter().filter_map(|argument| match argument.kind {
                InputKind::Value(ty) => Some((member(&argument.identifier), ty, &argument.value)),
                InputKind::Name(_) => None,
            })
        };
        write!(self, "struct Inputs{number} {{ none_: u32");
        values().for_each(|(name, ty, _)| write!(self, ", {name}: {ty}"));
        writeln!(self, " }}\nvar<private> input_{number}: Inputs{number};");
        writeln!(self, "var<private> earlier_{number}: Inputs{number};");
        write!(self, "fn evaluate_{number}() -> Inputs{number} {{ return Inputs{number}(0u");
        for (_, ty, value) in values() {
            write!(self, ", ");
            self.expression(ty, Some(value), "");
        }
        writeln!(self, "); }}\nfn gather_{number}() {{");
        let parts = [
            ("spawn", &module.spawn),
            ("update", &module.update),
            ("finish", &module.finish),
            ("collide", &module.collide),
        ];
        if parts.iter().any(|(_, body)| body.as_ref().is_some_and(|body| body.mentions("earlier")))
        {
            writeln!(
                self,
                "let now = time; time -= effect_clock.dt; earlier_{number} = evaluate_{number}(); time = now;"
            );
        }
        writeln!(self, "input_{number} = evaluate_{number}(); }}");

        let scope = Scope { inputs: &call.arguments, call: Some(number), ..self.scope };
        for (part, body) in parts {
            self.within(scope, |unit| {
                unit.write_function(&format!("{part}_{number}"), body.as_ref())
            });
        }
    }

    fn write_function(&mut self, name: &str, body: Option<&Snippet>) {
        write!(self, "fn {name}() {{ ");
        body.inspect(|body| self.statements(body));
        writeln!(self, "}}");
    }
}
