//! The program of a volume that is stepped.

use std::sync::Arc;

use usva_rasterizer::{Channels, GridMotion};

use super::compiler::salt;
use super::sampling::VoxelWrites;
use super::unit::Scope;
use super::voxelize::MeshSource;
use super::{Compiler, ShaderId, Snippet, Unit};
use crate::language::{
    Action, Cache, CacheTexels, FLUID_SETTINGS, SOURCE_SETTINGS, Type, VoxelAction, VoxelEmit,
    VoxelSteps,
};

#[derive(Debug)]
pub(crate) struct GridProgram {
    pub name: String,
    pub volume: usize,
    pub bricks: Option<u32>,
    pub shader: ShaderId,
    pub motion: GridMotion,
    /// False for a volume of plain splats, which is stepped only so that it can be sampled.
    pub is_drawn: bool,
    pub regions: u32,
    pub cache: Option<Arc<CacheTexels>>,
    pub meshes: Vec<MeshSource>,
    /// Of the splats, with colour too if the program writes it.
    pub channels: Channels,
    pub keeps_velocity: bool,
}

/// A generated function that acts on `voxel`.
struct Act {
    call: String,
    is_spawn: bool,
    writes: VoxelWrites,
}

impl GridProgram {
    pub(super) fn compile(compiler: &mut Compiler, number: usize, mut channels: Channels) -> Self {
        let effect = compiler.effect;
        let volume = &effect.volumes[number];
        let steps = &volume.steps;
        let mut unit = compiler.unit("effect/voxel", None, &volume.span);
        unit.draft.volume = Some(number);
        unit.draft.voxel = Some(VoxelWrites::default());
        writeln!(unit, "const OWN_VOLUME = {number}u;\nconst OWN_SALT = {}u;", salt(&volume.name));
        writeln!(unit, "const OWN_PERSISTS = {};", steps.persists);

        let acts = unit.write_acts(steps, number);
        unit.write_motion(steps);
        let meshes: Vec<_> = steps.meshes().collect();
        if !meshes.is_empty() {
            unit.write_placings(&meshes);
        }
        channels.color |= acts.iter().any(|act| act.writes.color);
        let keeps_velocity = steps.fluid.is_some()
            || channels.velocity
            || acts.iter().any(|act| act.writes.velocity);
        unit.write_calls("update_voxel", acts.iter().filter(|act| act.writes.is_for_fog()));
        if keeps_velocity {
            unit.write_calls("update_velocity", acts.iter().filter(|act| act.writes.velocity));
        } else {
            writeln!(unit, "fn update_velocity() {{ voxel.v = grid_drift(); }}");
        }
        Self {
            name: volume.name.clone(),
            volume: number,
            bricks: volume.bricks,
            shader: unit.finish(),
            motion: steps.motion().unwrap_or(GridMotion::Rebuilt),
            is_drawn: steps.motion().is_some(),
            regions: steps.emits() as u32 + steps.cache().map_or(0, |it| it.texels.regions),
            cache: steps.cache().map(|it| it.texels.clone()),
            meshes: meshes.iter().map(|(line, _)| MeshSource::new(effect, line)).collect(),
            channels,
            keeps_velocity,
        }
    }
}

impl<'a> Unit<'_, 'a> {
    /// Writes a function for each action, and `grid_region` for the sources among them.
    fn write_acts(&mut self, steps: &'a VoxelSteps, volume: usize) -> Vec<Act> {
        let (mut acts, mut regions, mut cache_regions) = (Vec::new(), Vec::new(), String::new());
        let (mut meshes, mut written) = (Vec::new(), 0);
        for (number, &(ref action, is_spawn)) in steps.actions.iter().enumerate() {
            if let VoxelAction::Emit(emit) = action {
                let parts = self.write_emit(number, emit).into_iter();
                acts.extend(parts.map(|(call, writes)| Act { call, is_spawn, writes }));
                regions.push((number, is_spawn));
                continue;
            }
            if let VoxelAction::Mesh(line) = action {
                meshes.push(&**line);
                let next = steps.actions.get(number + 1);
                if !matches!(next, Some((VoxelAction::Mesh(_), also)) if *also == is_spawn) {
                    let adds_up = steps.persists && !is_spawn;
                    let parts =
                        self.write_voxelize(written, &meshes[written..], adds_up).into_iter();
                    acts.extend(parts.map(|(call, writes)| Act { call, is_spawn, writes }));
                    written = meshes.len();
                }
                continue;
            }
            if let VoxelAction::Cache(cache) = action {
                let (name, emits) = (format!("volume_{volume}_cache"), steps.emits());
                let parts = self.write_cache(&name, cache).into_iter();
                acts.extend(parts.map(|(call, writes)| Act { call, is_spawn, writes }));
                // An emit's number wraps around, to a region that does not exist.
                let region = format!("cache_region({name}, own_cache_frame(), number_ - {emits}u)");
                cache_regions = format!("if is_due({is_spawn}) {{ return {region}; }}");
                continue;
            }
            let scope = Scope { can_write: true, ..self.scope };
            let call = self.within(scope, |unit| unit.write_act(number, action, is_spawn));
            let writes = self.draft.voxel.replace(VoxelWrites::default()).unwrap_or_default();
            acts.push(Act { call, is_spawn, writes });
        }
        writeln!(self, "fn grid_region(number_: u32) -> GridRegion {{");
        for (index, (number, is_spawn)) in regions.into_iter().enumerate() {
            let condition = format!("number_ == {index}u && is_due({is_spawn})");
            writeln!(self, "if {condition} {{ return region_of(source_{number}()); }}");
        }
        writeln!(self, "{cache_regions} return GridRegion(); }}");
        acts
    }

    /// Returns the statements that run it.
    fn write_act(&mut self, number: usize, action: &'a VoxelAction, is_spawn: bool) -> String {
        if let VoxelAction::Plain(Action::Call(call)) = action {
            self.write_call(number, call);
            let part = if is_spawn { "spawn" } else { "update" };
            return format!("gather_{number}(); {part}_{number}();");
        }
        write!(self, "fn act_{number}() {{ ");
        match action {
            VoxelAction::Dissipate(rate) => {
                self.write_use("dissipate", &[(Type::F32, Some(rate), "")])
            }
            VoxelAction::Plain(Action::Wgsl(statements)) => self.statements(statements),
            VoxelAction::Plain(Action::Set { attribute, name, value }) => {
                match self.touch_voxel(attribute, true, name) {
                    Ok(ty) => {
                        self.write_use(&format!("voxel.{attribute} = "), &[(ty, Some(value), "")])
                    }
                    Err(problem) => self.report(problem),
                }
            }
            _ => {}
        }
        writeln!(self, "}}");
        format!("act_{number}();")
    }

    /// Returns the statements that add its density and its velocity.
    fn write_emit(&mut self, number: usize, emit: &VoxelEmit) -> Vec<(String, VoxelWrites)> {
        // The source is placed before there are voxels.
        let writes = self.draft.voxel.take();
        write!(self, "fn source_{number}() -> Source {{ ");
        self.write_use("return Source", &given(&emit.source, SOURCE_SETTINGS));
        writeln!(self, "}}");
        self.draft.voxel = writes;

        let cover = (Type::F32, None, "cover_");
        let color = (Type::VEC3, emit.color.as_ref(), "1.0");
        let fog = emit.density.as_ref().map(|density| {
            let writes = VoxelWrites { color: emit.color.is_some(), ..VoxelWrites::default() };
            ("emit_density", vec![cover, (Type::F32, Some(density), ""), color], writes)
        });
        let flow = emit.velocity.as_ref().map(|velocity| {
            let writes = VoxelWrites { velocity: true, ..VoxelWrites::default() };
            ("emit_velocity", vec![cover, (Type::VEC3, Some(velocity), "")], writes)
        });
        let parts = fog.into_iter().chain(flow).map(|(function, values, writes)| {
            write!(self, "fn {function}_{number}() {{ let cover_ = cover_of(source_{number}()); ");
            self.write_use(&format!("if cover_ > 0.0 {{ {function}"), &values);
            writeln!(self, "}} }}");
            (format!("{function}_{number}();"), writes)
        });
        parts.collect()
    }

    /// The same for the grids of a file, which the texture `name` holds.
    fn write_cache(&mut self, name: &str, cache: &Cache) -> Vec<(String, VoxelWrites)> {
        let (writes, [density, color, velocity]) = (self.draft.voxel.take(), cache.texels.has);
        writeln!(self, "#import effect/cache\nvar {name}: texture_2d_array<u32>;");
        write!(self, "fn own_cache_frame() -> u32 {{ return cache_frame({name}, ");
        self.expression(Type::F32, cache.time.as_ref(), "time");
        writeln!(self, ", {}); }}", cache.is_looping);
        self.draft.voxel = writes;
        write!(self, "fn own_cache_density() {{ cache_density({name}, own_cache_frame(), ");
        self.expression(Type::F32, cache.amount.as_ref(), "1.0");
        writeln!(self, ", {color}); }}");

        let mut turn = cache.source;
        turn.origin = [0.0; 3];
        let turn = glam::DMat3::IDENTITY.to_cols_array_2d().map(|axis| turn.to_usva(axis));
        let turn = turn.as_flattened().iter().map(|it| format!("{it:?}, ")).collect::<String>();
        let fog =
            ("own_cache_density();".to_owned(), VoxelWrites { color, ..VoxelWrites::default() });
        let flow = format!("cache_velocity({name}, own_cache_frame(), mat3x3f({turn}));");
        let flow = (flow, VoxelWrites { velocity, ..VoxelWrites::default() });
        density.then_some(fog).into_iter().chain(velocity.then_some(flow)).collect()
    }

    fn write_motion(&mut self, steps: &VoxelSteps) {
        writeln!(self, "fn grid_drift() -> vec3f {{ key_voxel(); var sum_ = vec3f();");
        for drift in &steps.drifts {
            self.write_use("sum_ += ", &[(Type::VEC3, drift.as_ref(), "world.wind")]);
        }
        writeln!(self, "return sum_; }}\nfn fluid_forces() -> FluidForces {{");
        match &steps.fluid {
            Some(fluid) => self.write_use("return make_forces", &given(fluid, FLUID_SETTINGS)),
            None => write!(self, "return FluidForces();"),
        }
        writeln!(self, "}}");
    }

    fn write_calls<'b>(&mut self, name: &str, acts: impl Iterator<Item = &'b Act>) {
        writeln!(self, "fn {name}() {{ key_voxel();");
        acts.for_each(|act| writeln!(self, "if is_due({}) {{ {} }}", act.is_spawn, act.call));
        writeln!(self, "}}");
    }

    /// Writes the statement `start(values);`.
    pub(super) fn write_use(&mut self, start: &str, values: &[Setting]) {
        write!(self, "{start}(");
        for (index, (ty, given, default)) in values.iter().enumerate() {
            write!(self, "{}", if index == 0 { "" } else { ", " });
            self.expression(*ty, *given, default);
        }
        writeln!(self, ");");
    }
}

/// A type, what the author gave, and the default.
pub(super) type Setting<'a> = (Type, Option<&'a Snippet>, &'a str);

fn given<'a, const N: usize>(
    values: &'a [Option<Snippet>; N],
    settings: [(&str, Type, &'a str); N],
) -> [Setting<'a>; N] {
    std::array::from_fn(|index| (settings[index].1, values[index].as_ref(), settings[index].2))
}
