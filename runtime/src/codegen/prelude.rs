//! The part of a shader that comes from the whole effect: parameters, ramps and functions.

use std::collections::BTreeSet;

use super::Unit;
use super::code::member;
use super::unit::Scope;
use crate::language::{Interpolation, Ramp, spelling};

/// The ramps, tables, fields or blocks of `functions` that a shader needs.
#[derive(Default)]
pub(super) struct Needed {
    named: BTreeSet<usize>,
    written: BTreeSet<usize>,
}

impl Needed {
    pub fn insert(&mut self, number: usize) {
        self.named.insert(number);
    }

    pub fn named(&self) -> impl Iterator<Item = usize> {
        self.named.iter().copied()
    }

    fn next_unwritten(&mut self) -> Option<usize> {
        let number = *self.named.difference(&self.written).next()?;
        self.written.insert(number);
        Some(number)
    }
}

impl Unit<'_, '_> {
    /// Writes the ramps and functions that have been named so far, and those that they name.
    pub(super) fn write_dependencies(&mut self) {
        let effect = self.effect();
        loop {
            self.file_times.named.extend(&self.draft.reads);
            if let Some(number) = self.functions.next_unwritten() {
                self.compiler.used.push(effect.functions[number].span.clone());
                let scope = Scope {
                    point: self.scope.point,
                    can_write: self.draft.steps,
                    ..Scope::default()
                };
                if !self.within(scope, |unit| unit.declarations(&effect.functions[number])) {
                    self.compiler.cannot_link = true;
                }
            } else if let Some(number) = self.ramps.next_unwritten() {
                self.compiler.used.push(effect.ramps[number].span.clone());
                self.within(Scope::default(), |unit| {
                    unit.write_ramp(number, &effect.ramps[number])
                });
            } else if let Some(number) = self.tables.next_unwritten() {
                self.write_table(number);
            } else if let Some(number) = self.fields.next_unwritten() {
                self.write_field(number);
            } else if let Some(system) = self.file_times.next_unwritten() {
                self.write_file_time(system);
            } else {
                break;
            }
        }
    }

    pub(super) fn write_prelude(&mut self) {
        let effect = self.effect();
        self.write_dependencies();
        self.write_field_choice();
        self.write_grid_choice();
        self.write_characters();
        if self.draft.reads_air {
            writeln!(self, "#import effect/air");
        }
        writeln!(self, "const IN_WORLD_SPACE = {};", effect.simulation.in_world_space);
        writeln!(self, "const SYSTEM_COUNT = {}u;", effect.systems.len());
        writeln!(self, "const VOLUME_COUNT = {}u;", effect.volumes.len());
        writeln!(
            self,
            "const PARAM_COUNT = {}u;\nstruct Params {{ none_: u32,",
            effect.params.len()
        );
        let params =
            || effect.params.iter().map(|param| (member(&spelling(&param.name)), param.ty));
        params().for_each(|(name, ty)| writeln!(self, "{name}: {ty},"));
        writeln!(self, "}}\nfn read_params(index: u32) {{");
        for (number, (name, ty)) in params().enumerate() {
            let swizzle = &"xyzw"[..ty.width as usize];
            writeln!(
                self,
                "param.{name} = {ty}(effect_instances[index].values[{number}].{swizzle});"
            );
        }
        writeln!(self, "}}");
    }

    fn write_ramp(&mut self, number: usize, ramp: &Ramp) {
        write!(self, "fn ramp_{number}(place_: f32) -> {} {{ var value_ = ", ramp.ty);
        self.expression(ramp.ty, Some(&ramp.keys[0].1), "");
        for ((start, _), (end, value)) in ramp.keys.iter().zip(&ramp.keys[1..]) {
            write!(self, ";\nvalue_ = mix(value_, ");
            self.expression(ramp.ty, Some(value), "");
            match ramp.interpolation {
                Interpolation::Linear if start < end => {
                    write!(self, ", fit(place_, {start:?}, {end:?}, 0.0, 1.0))")
                }
                Interpolation::Smooth if start < end => {
                    write!(self, ", smoothstep({start:?}, {end:?}, place_))")
                }
                _ => write!(self, ", step({end:?}, place_))"),
            }
        }
        writeln!(self, ";\nreturn value_; }}");
    }
}
