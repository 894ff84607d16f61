//! The shader of one system of points: its spawn, its update and its splats.

use std::collections::BTreeSet;

use usva_ingest::Pack;
use usva_rasterizer::{Channels, Column, Field, PointLayout};
use usva_shaders::Shader;

use super::code::{Code, member};
use super::{Layout, Snippet};
use crate::language::{Action, Description, Module, Splat, System, Type};
use crate::problem::{Problem, Span, suggest};

/// Columns that `write_splat` always fills: position, radius, density and volume.
const SPLAT_WORDS: u32 = 6;

#[derive(Debug)]
pub(crate) struct SystemProgram {
    pub name: String,
    pub pack: Pack,
    pub layout: Layout,
    pub shader: Shader,
    pub moves: bool,
    pub splats: Vec<SplatPass>,
}

/// An entry point that writes the system's points as the rasterizer reads them.
#[derive(Debug)]
pub(crate) struct SplatPass {
    pub entry: String,
    pub volume: usize,
    pub channels: Channels,
    pub is_mist: bool,
}

impl SplatPass {
    pub fn words(&self) -> u32 {
        self.velocity_column() + 3 * u32::from(self.channels.velocity)
    }

    pub fn point_layout(&self, slots: u32) -> PointLayout {
        let column =
            |first: u32, width: u32| Column { offset: 4 * first * slots, stride: 4 * width };
        let mut layout = PointLayout::new(column(0, 3), Field::Column(column(3, 1)));
        layout.density = Field::Column(column(4, 1));
        layout.volume = Field::Column(column(5, 1));
        if self.channels.color {
            layout.color = Field::Column(column(SPLAT_WORDS, 3));
        }
        if self.channels.velocity {
            layout.velocity = Field::Column(column(self.velocity_column(), 3));
        }
        layout
    }

    fn velocity_column(&self) -> u32 {
        SPLAT_WORDS + 3 * u32::from(self.channels.color)
    }
}

impl SystemProgram {
    pub fn compile(effect: &Description, index: usize, pack: &Pack) -> Result<Self, Vec<Problem>> {
        let system = &effect.systems[index];
        let mut problems = Vec::new();
        let layout = Layout::new(system, pack, &mut problems);
        let mut writer =
            Writer { effect, system, layout, code: Code::new("effect/points", &effect.params) };
        problems.into_iter().for_each(|problem| writer.code.report(problem));

        writer.stages();
        let mut splats = Vec::new();
        for (volume, described) in effect.volumes.iter().enumerate() {
            for splat in described.splats.iter().filter(|splat| splat.system == index) {
                splats.push(writer.splat(format!("splat_{}", splats.len()), volume, splat));
            }
        }
        let Writer { layout, mut code, .. } = writer;
        layout.write_accessors(&mut code);
        let shader = code.compile(&system.span)?;
        Ok(Self {
            name: system.name.clone(),
            pack: pack.clone(),
            layout,
            shader,
            moves: system.update.is_some(),
            splats,
        })
    }
}

struct Writer<'a> {
    effect: &'a Description,
    system: &'a System,
    layout: Layout,
    code: Code,
}

impl Writer<'_> {
    fn stages(&mut self) {
        let system = self.system;
        let update = system.update.as_deref().unwrap_or_default();
        let actions = || system.spawn.iter().chain(update).enumerate();
        let mut modules = BTreeSet::new();
        for (number, action) in actions() {
            match action {
                Action::Call { module, .. } if modules.insert(*module) => self.module(*module),
                Action::Wgsl(statements) => {
                    self.function(&format!("wgsl_{number}()"), statements, None)
                }
                _ => {}
            }
        }

        writeln!(self.code, "fn run_spawn() {{");
        for declared in &system.declared {
            declared.initial.iter().for_each(|initial| self.set(&declared.name, initial));
        }
        for (number, action) in actions() {
            if number < system.spawn.len() || matches!(action, Action::Call { .. }) {
                self.action(number, action, "spawn");
            }
        }
        writeln!(self.code, "}}\nfn run_update() {{");
        actions()
            .skip(system.spawn.len())
            .for_each(|(number, action)| self.action(number, action, "update"));
        writeln!(self.code, "}}");
        if system.update.is_some() {
            self.touch("P", true, &system.span);
            self.touch("v", true, &system.span);
        }
    }

    fn module(&mut self, index: usize) {
        let module = &self.effect.modules[index];
        write!(self.code, "struct Inputs{index} {{ unused_: u32");
        module
            .inputs
            .iter()
            .for_each(|input| write!(self.code, ", {}: {}", member(&input.identifier), input.ty));
        writeln!(self.code, " }}");
        for (part, body) in [("spawn", &module.spawn), ("update", &module.update)] {
            if let Some(body) = body {
                self.function(&format!("{part}_{index}(input: Inputs{index})"), body, Some(module));
            }
        }
    }

    fn function(&mut self, signature: &str, body: &Snippet, module: Option<&Module>) {
        self.note_references(body, module);
        write!(self.code, "fn {signature} {{ ");
        self.code.statements(body);
        writeln!(self.code, "}}");
    }

    fn action(&mut self, number: usize, action: &Action, part: &str) {
        match action {
            Action::Set { attribute, value } => self.set(attribute, value),
            Action::Wgsl(_) => writeln!(self.code, "wgsl_{number}();"),
            Action::Call { module: index, arguments } => {
                let module = &self.effect.modules[*index];
                if (if part == "spawn" { &module.spawn } else { &module.update }).is_some() {
                    write!(self.code, "{part}_{index}(Inputs{index}(0u");
                    for (input, argument) in module.inputs.iter().zip(arguments) {
                        write!(self.code, ", ");
                        self.expression(input.ty, Some(argument), "");
                    }
                    writeln!(self.code, "));");
                }
            }
        }
    }

    fn set(&mut self, attribute: &str, value: &Snippet) {
        if let Some(ty) = self.touch(attribute, true, &value.span) {
            write!(self.code, "p.{} = ", member(attribute));
            self.expression(ty, Some(value), "");
            writeln!(self.code, ";");
        }
    }

    fn splat(&mut self, entry: String, volume: usize, splat: &Splat) -> SplatPass {
        let volumes = &self.effect.volumes;
        let radius = self
            .default_from("pscale", &splat.radius)
            .unwrap_or(format!("{:?}", 2.0 * volumes[volume].voxel));
        let density = self.default_from("density", &splat.density).unwrap_or("1.0".to_owned());
        let is_mist = volumes[volume].is_mist;
        let color = if is_mist { None } else { self.default_from("Cd", &splat.color) };
        let channels = Channels {
            color: splat.color.is_some() || color.is_some(),
            velocity: splat.velocity.is_some(),
        };
        let pass = SplatPass { entry, volume, channels, is_mist };

        writeln!(
            self.code,
            "@compute @workgroup_size(LANES) fn {}(@builtin(global_invocation_id) invocation: vec3u) {{",
            pass.entry
        );
        writeln!(
            self.code,
            "if !in_page(invocation) {{ return; }} let is_alive = enter_drawn_point();"
        );
        write!(self.code, "write_splat(is_alive, p.instance * {}u + {volume}u, ", volumes.len());
        let [x, y, z] = volumes[volume].origin.to_array();
        self.expression(Type::VEC3, splat.position.as_ref(), "p.P");
        write!(self.code, " - vec3f({x:?}, {y:?}, {z:?}), ");
        self.expression(Type::F32, splat.radius.as_ref(), &radius);
        write!(self.code, ", ");
        self.expression(Type::F32, splat.density.as_ref(), &density);
        for (wanted, column, value) in [
            (channels.color, SPLAT_WORDS, &splat.color),
            (channels.velocity, pass.velocity_column(), &splat.velocity),
        ] {
            if wanted {
                write!(self.code, ");\nwrite_splat_vector({column}u, ");
                self.expression(Type::VEC3, value.as_ref(), "p.Cd");
            }
        }
        writeln!(self.code, ");\n}}");
        pass
    }

    /// `p.attribute`, if the author gave no expression and the points have values for it.
    fn default_from(&mut self, attribute: &str, given: &Option<Snippet>) -> Option<String> {
        (given.is_none() && self.layout.has_values(attribute)).then(|| {
            self.touch(attribute, false, &self.system.span);
            format!("p.{attribute}")
        })
    }

    fn expression(&mut self, ty: Type, snippet: Option<&Snippet>, default: &str) {
        snippet.inspect(|snippet| self.note_references(snippet, None));
        self.code.expression(ty, snippet, default);
    }

    fn note_references(&mut self, snippet: &Snippet, module: Option<&Module>) {
        let inputs = || {
            module.iter().flat_map(|module| &module.inputs).map(|input| input.identifier.as_str())
        };
        for reference in snippet.references() {
            let (name, span) = (reference.member, snippet.locate(reference.bytes));
            if reference.owner == "p" {
                self.touch(name, reference.written, &span);
            } else if reference.owner == "input" && !inputs().any(|input| input == name) {
                self.code.report(
                    span.problem(format!("there is no input `{name}`"), suggest(name, inputs())),
                );
            }
        }
    }

    fn touch(&mut self, attribute: &str, written: bool, span: &Span) -> Option<Type> {
        self.layout
            .touch(attribute, written, span)
            .map_err(|problem| self.code.report(problem))
            .ok()
    }
}
