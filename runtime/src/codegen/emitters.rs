//! The WGSL that counts a system's births, and runs each point's first moment.

use super::accessors::from_words;
use super::behaviour::Blocks;
use super::code::member;
use super::compiler::salt;
use super::unit::Scope;
use super::{Snippet, Unit};
use crate::language::{Cadence, Emitter, Moment, Role, System, Type};

impl<'a> Unit<'_, 'a> {
    /// Writes `run_spawn`, and what it calls.
    pub(super) fn write_spawn(&mut self, system: &'a System, blocks: &Blocks<'a>) {
        let mut parents: Vec<_> = system.emitters.iter().map(|emitter| emitter.parent).collect();
        parents.sort();
        parents.dedup();
        for parent in parents.iter().flatten() {
            self.draft.reads.insert(*parent);
            writeln!(self, "var<private> parent_{parent}: Point{parent};");
        }
        let shared = Scope {
            parent: parents.first().copied().flatten().filter(|_| parents.len() == 1),
            ..self.scope
        };
        self.within(shared, |unit| {
            unit.write_declared(system);
            unit.write_block("run_shared_spawn", &blocks.spawn, true);
        });
        for (number, (emitter, block)) in system.emitters.iter().zip(&blocks.emitters).enumerate() {
            let scope =
                Scope { point: self.scope.point, can_write: true, ..self.emitter_scope(emitter) };
            self.within(scope, |unit| {
                unit.write_block(&format!("run_emitter_{number}"), block, true)
            });
        }

        // Each part is called once, since compilers inline every call.
        writeln!(self, "fn run_spawn(emitter_: u32) {{");
        self.for_each_emitter(system, |unit, _, emitter| unit.write_origin(emitter));
        writeln!(self, "run_declared(); run_shared_spawn();");
        self.for_each_emitter(system, |unit, number, emitter| {
            unit.write_departure(number, emitter)
        });
        if system.emitters.is_empty() {
            writeln!(self, "place_at_emitter(0.0);");
        }
        writeln!(self, "prepare_modules(); finish_birth(); }}");
    }

    /// Writes what `effect/changing` needs to decide on births.
    pub(super) fn write_emission(&mut self, system: &'a System) {
        let (own, rows) = (self.own(), system.rows());
        writeln!(self, "fn run_emitters() {{");
        if system.emitters.is_empty() {
            writeln!(self, "want_file(0u, {rows}u);");
        }
        for (number, emitter) in system.emitters.iter().enumerate() {
            self.within(self.emitter_scope(emitter), |unit| unit.write_want(number, emitter));
        }
        writeln!(self, "}}\nfn choose_row(id: u32) -> u32 {{ let emitter_ = newborn.emitter;");
        self.for_each_emitter(system, |unit, _, emitter| {
            if rows > 0 {
                if let Some(parent) = emitter.parent.filter(|_| emitter.pick.is_some()) {
                    writeln!(
                        unit,
                        "parent_{parent} = load_{parent}(header_{parent}(newborn.parent));"
                    );
                }
                write!(unit, "return file_row_{own}(");
                unit.expression(
                    Type::U32,
                    emitter.pick.as_ref(),
                    "hash3(vec3u(random_key, ~seed)).x",
                );
                writeln!(unit, ");");
            }
        });
        writeln!(self, "return id; }}");
        for (number, emitter) in system.emitters.iter().enumerate() {
            if let Some(parent) = emitter.parent {
                self.within(self.emitter_scope(emitter), |unit| {
                    unit.write_census(number, emitter, parent)
                });
            }
        }
    }

    fn own(&self) -> usize {
        self.draft.point.unwrap_or_default()
    }

    /// For expressions that run before the point exists.
    fn emitter_scope(&self, emitter: &Emitter) -> Scope<'a> {
        let is_sender = matches!(emitter.cadence, Cadence::Send);
        let author = emitter.parent.filter(|_| is_sender).unwrap_or(self.own());
        let inputs = &self.effect().systems[author].inputs;
        Scope { parent: emitter.parent, is_sender, inputs, ..Scope::default() }
    }

    fn for_each_emitter(
        &mut self,
        system: &'a System,
        write: impl Fn(&mut Self, usize, &'a Emitter),
    ) {
        for (number, emitter) in system.emitters.iter().enumerate() {
            writeln!(self, "if emitter_ == {number}u {{");
            self.within(self.emitter_scope(emitter), |unit| write(unit, number, emitter));
            writeln!(self, "}}");
        }
    }

    /// A child starts where its parent was at that moment.
    fn write_origin(&mut self, emitter: &Emitter) {
        let Some(parent) = emitter.parent else { return };
        let header = format!("header_{parent}(newborn.parent)");
        match emitter.cadence {
            Cadence::Rate(_) | Cadence::Distance(_) => {
                writeln!(self, "parent_{parent} = blend_{parent}({header}, newborn.moment);")
            }
            _ => writeln!(self, "parent_{parent} = load_{parent}({header});"),
        }
        let place = self.parent_attribute(parent, emitter, "P");
        writeln!(self, "p.P += {place}; p.parent = parent_{parent}.id;");
        self.layout(parent).mark("id", false);
    }

    /// On a collision, the attributes of the hit stand for the parent's own.
    fn parent_attribute(&mut self, parent: usize, emitter: &Emitter, name: &str) -> String {
        let name = match (emitter.on, name, &emitter.cadence) {
            (Some(Moment::Collision), "P", _) => "hitpos",
            (Some(Moment::Collision), "N", Cadence::Send) => "hitnml",
            (Some(Moment::Collision), "v", Cadence::Send) => "hitv",
            _ => name,
        };
        self.layout(parent).mark(name, false);
        format!("parent_{parent}.{}", member(name))
    }

    fn write_departure(&mut self, number: usize, emitter: &Emitter) {
        let own = self.own();
        let fields: Vec<_> = self.layout(own).fields().map(|it| (it.name.clone(), it.ty)).collect();
        match (&emitter.cadence, emitter.parent) {
            (Cadence::Host, _) => self.write_delivery(&fields),
            (Cadence::Send, Some(sender)) => {
                for (name, ty) in fields {
                    let is_hit = name == "N" && emitter.on == Some(Moment::Collision);
                    let layout = self.layout(sender);
                    let is_shared = layout.has_values(&name) || ["age", "mass"].contains(&&*name);
                    if is_hit || is_shared && layout.get(&name).is_some_and(|known| known.ty == ty)
                    {
                        let value = self.parent_attribute(sender, emitter, &name);
                        writeln!(self, "p.{} = {value};", member(&name));
                    }
                }
                writeln!(self, "run_emitter_{number}();");
            }
            (_, parent) => {
                write!(self, "run_emitter_{number}(); let inherit = ");
                self.expression(Type::F32, emitter.inherit.as_ref(), "0.0");
                match parent {
                    None if self.layout(own).binding.is_some() => {
                        writeln!(self, "; place_at_emitter(0.0); p.v += inherit * p.anchor_v;")
                    }
                    None => writeln!(self, "; place_at_emitter(inherit);"),
                    Some(_) if emitter.inherit.is_none() => writeln!(self, ";"),
                    Some(parent) => {
                        let velocity = self.parent_attribute(parent, emitter, "v");
                        writeln!(self, "; p.v += inherit * {velocity};");
                    }
                }
            }
        }
    }

    /// The host gives places and directions in the world.
    fn write_delivery(&mut self, fields: &[(String, Type)]) {
        let words = inbox_words(fields.iter().map(|field| field.1));
        writeln!(
            self,
            "let at = inbox_record(sent_before(instance_index, {words}u) + newborn.number, {words}u);"
        );
        writeln!(self, "p.P = emitter.P;");
        let mut next = 2;
        for (bit, (name, ty)) in fields.iter().enumerate() {
            let words: Vec<_> =
                (next..next + ty.width).map(|word| format!("effect_work[at + {word}u]")).collect();
            let convert = match name.as_str() {
                "P" => "world_to_simulation",
                "v" => "(1.0 / simulation_scale()) * turn_into_simulation",
                "N" | "up" => "turn_into_simulation",
                _ => "",
            };
            let (name, value) = (member(name), from_words(*ty, &words));
            writeln!(
                self,
                "if (effect_work[at + 1u] & {}u) != 0u {{ p.{name} = {convert}({value}); }}",
                1u32 << bit.min(31)
            );
            next += ty.width;
        }
    }

    fn write_want(&mut self, number: usize, emitter: &Emitter) {
        let (function, factor, amounts): (_, _, Vec<Option<&Snippet>>) =
            match (&emitter.cadence, emitter.parent) {
                (cadence, Some(parent)) => {
                    let is_spread = matches!(cadence, Cadence::Rate(_) | Cadence::Distance(_));
                    return writeln!(
                        self,
                        "want_children({number}u, range_{parent}(), {is_spread});"
                    );
                }
                (Cadence::Host | Cadence::Send, _) => {
                    let own = self.own();
                    let words = inbox_words(self.layout(own).fields().map(|field| field.ty));
                    return writeln!(self, "want_sent({number}u, {words}u);");
                }
                (Cadence::Rate(rate), _) => ("stream", " * emitting_seconds()", vec![Some(rate)]),
                (Cadence::Distance(density), _) => {
                    ("stream", " * emitter_travel()", vec![Some(density)])
                }
                (Cadence::Burst { count, at: None, every: None }, _) => {
                    ("burst_on_rise", "", vec![Some(count)])
                }
                (Cadence::Burst { count, at, every }, _) => {
                    ("burst", "", vec![Some(count), at.as_ref(), every.as_ref()])
                }
            };
        write!(self, "want_{function}({number}u, ");
        self.expression(Type::BOOL, emitter.when.as_ref(), "true");
        for amount in amounts {
            write!(self, ", ");
            self.expression(Type::F32, amount, "0.0");
        }
        writeln!(self, "{factor});");
    }

    /// The entry point that counts each parent's children.
    fn write_census(&mut self, number: usize, emitter: &Emitter, parent: usize) {
        let (system, it) = (&self.effect().systems[parent], format!("parent_{parent}"));
        let is_burst = matches!(emitter.cadence, Cadence::Burst { .. });
        let is_on_rise = is_burst && emitter.on.is_none() && emitter.when.is_some();
        let moment = match emitter.on {
            Some(Moment::Death) => format!("{it}.dead"),
            Some(Moment::Collision) => {
                format!("{} > 0", self.parent_attribute(parent, emitter, "hitnum"))
            }
            Some(Moment::Birth) => format!("{it}.newborn"),
            None if is_burst && (emitter.when.is_none() || system.role != Role::Points) => {
                format!("{it}.newborn")
            }
            None => "true".to_owned(),
        };
        writeln!(
            self,
            "@compute @workgroup_size(LANES) fn count_children_{number}(@builtin(global_invocation_id) id_: vec3u) {{
            let header_ = header_{parent}(invocation_index(id_));
            var children_ = 0u;
            let is_stepped_ = enter_instance(header_.instance, 0.0);
            let was_on_ = {is_on_rise} && was_on({number}u, header_.older_index, is_stepped_);
            var is_on_ = was_on_ && !is_stepped_;
            if is_stepped_ && range_{parent}().y > 0u && !is_unborn_{parent}() {{
            {it} = load_{parent}(header_);
            random_key = vec2u({it}.id, {}u);
            is_on_ = !{it}.is_absent_ && {moment} && ",
            salt(&system.name)
        );
        self.expression(Type::BOOL, emitter.when.as_ref(), "true");
        write!(self, ";\nif is_on_ && !was_on_ {{ children_ = ");
        let (amount, factor) = match &emitter.cadence {
            Cadence::Rate(rate) => {
                (Some(rate), "f32(is_emitting()) * emitting_seconds()".to_owned())
            }
            Cadence::Distance(density) => (
                Some(density),
                format!("f32(is_emitting()) * distance({it}.P, blend_{parent}(header_, 0.0).P)"),
            ),
            Cadence::Burst { count, .. } => (Some(count), "1.0".to_owned()),
            Cadence::Send | Cadence::Host => (None, String::new()),
        };
        if amount.is_some() {
            write!(self, "whole_children({factor} * ");
            self.expression(Type::F32, amount, "");
            write!(self, ")");
        } else {
            write!(self, "1u");
        }
        writeln!(
            self,
            "; }} }}\ntally_children({number}u, header_.index, total_{parent}(), children_, is_on_); }}"
        );
    }
}

/// Of one event from the host, with its instance and its mask.
pub(super) fn inbox_words(fields: impl Iterator<Item = Type>) -> u32 {
    2 + fields.map(|ty| ty.width).sum::<u32>()
}
