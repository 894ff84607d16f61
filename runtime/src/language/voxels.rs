//! The lines of a `volume` that act on its voxels at each step.

use usva_rasterizer::GridMotion;

use super::action::Context;
use super::{Action, Cache, Type, Voxelize};
use crate::codegen::Snippet;
use crate::document::Node;

const MAX_EMITS: usize = 16;

/// The settings of `fluid` with their types and defaults, in the order that `make_forces` takes them.
pub(crate) const FLUID_SETTINGS: [(&str, Type, &str); 5] = [
    ("buoyancy", Type::F32, "1.0"),
    ("force", Type::VEC3, "0.0"),
    ("drag", Type::F32, "0.1"),
    ("vorticity", Type::F32, "1.0"),
    ("expansion", Type::F32, "0.0"),
];

/// Those of `emit` that place it, in the order that `Source` has them.
pub(crate) const SOURCE_SETTINGS: [(&str, Type, &str); 4] = [
    ("centre", Type::VEC3, "emitter.P"),
    ("size", Type::VEC3, "0.0"),
    ("radius", Type::F32, "0.0"),
    ("fade", Type::F32, "0.0"),
];

/// What happens to a volume besides its splats.
#[derive(Debug, Default)]
pub(crate) struct VoxelSteps {
    pub persists: bool,
    /// In the author's order, each with whether it stands in `spawn`.
    pub actions: Vec<(VoxelAction, bool)>,
    /// The value of each `advect`, if it has one.
    pub drifts: Vec<Option<Snippet>>,
    /// What the author gave for each of [`FLUID_SETTINGS`].
    pub fluid: Option<[Option<Snippet>; FLUID_SETTINGS.len()]>,
}

#[derive(Debug)]
pub(crate) enum VoxelAction {
    Emit(Box<VoxelEmit>),
    Cache(Box<Cache>),
    Mesh(Box<Voxelize>),
    Dissipate(Snippet),
    /// `set`, `wgsl` or a module, as points have them.
    Plain(Action),
}

#[derive(Debug)]
pub(crate) struct VoxelEmit {
    /// What the author gave for each of [`SOURCE_SETTINGS`].
    pub source: [Option<Snippet>; SOURCE_SETTINGS.len()],
    pub density: Option<Snippet>,
    pub color: Option<Snippet>,
    pub velocity: Option<Snippet>,
}

impl VoxelSteps {
    /// Nothing for a volume that has only splats.
    pub fn motion(&self) -> Option<GridMotion> {
        match self {
            Self { fluid: Some(_), .. } => Some(GridMotion::Fluid),
            Self { drifts, .. } if !drifts.is_empty() => Some(GridMotion::Advected),
            Self { persists: true, .. } => Some(GridMotion::Still),
            Self { actions, .. } => (!actions.is_empty()).then_some(GridMotion::Rebuilt),
        }
    }

    pub fn emits(&self) -> usize {
        self.actions.iter().filter(|(action, _)| matches!(action, VoxelAction::Emit(_))).count()
    }

    /// Each `voxelize`, with whether it stands in `spawn`.
    pub fn meshes(&self) -> impl Iterator<Item = (&Voxelize, bool)> {
        self.actions.iter().filter_map(|(action, is_spawn)| match action {
            VoxelAction::Mesh(line) => Some((&**line, *is_spawn)),
            _ => None,
        })
    }

    pub fn cache(&self) -> Option<&Cache> {
        self.actions.iter().find_map(|(action, _)| match action {
            VoxelAction::Cache(cache) => Some(&**cache),
            _ => None,
        })
    }

    /// Reads any line but a `splat`, a `from`, a `voxelize` or a `spawn` block.
    pub(super) fn read_line(&mut self, line: Node, is_spawn: bool, context: Context) {
        let name = line.name();
        let module = context.modules.iter().find(|module| module.name == name);
        match name {
            "advect" | "dissipate" | "fluid" | "spawn" if is_spawn => line.fail(
                format!("`{name}` does not belong in `spawn`"),
                "Move it up a level, directly inside `volume`.",
            ),
            "advect" => {
                line.allow(1, &[]);
                self.drifts.push(line.arguments().next().map(|value| value.snippet()));
            }
            "dissipate" => {
                line.allow(1, &[]);
                let rate = line.subject("dissipate 0.5");
                rate.inspect(|rate| rate.refuse_negative());
                self.actions
                    .extend(rate.map(|rate| (VoxelAction::Dissipate(rate.snippet()), false)));
            }
            "fluid" => self.read_fluid(line),
            "emit" if self.emits() == MAX_EMITS => line.fail(
                format!("a volume has at most {MAX_EMITS} `emit` lines"),
                "For many sources, splat points.",
            ),
            "emit" => self.actions.push((VoxelAction::Emit(read_emit(line).into()), is_spawn)),
            _ if module.is_some_and(|module| !module.acts_on_voxels()) => line.fail(
                format!("`{name}` acts on points, not on voxels"),
                "Move it into `points`. A volume moves with `advect` or `fluid`.",
            ),
            _ if module.is_some() || ["set", "wgsl"].contains(&name) => {
                let actions = context.read_actions(&[vec![line]], is_spawn).into_iter();
                self.actions.extend(actions.map(|action| (VoxelAction::Plain(action), is_spawn)));
            }
            _ => {
                let parts = [
                    "splat",
                    "from",
                    "emit",
                    "voxelize",
                    "advect",
                    "dissipate",
                    "fluid",
                    "set",
                    "wgsl",
                    "spawn",
                ];
                let modules = context.modules.iter().filter(|module| module.acts_on_voxels());
                let known = parts.into_iter().chain(modules.map(|module| module.name.as_str()));
                line.unknown("part of `volume`", known);
            }
        }
        self.persists |= ["advect", "dissipate", "fluid"].contains(&name);
    }

    fn read_fluid(&mut self, line: Node) {
        let names = FLUID_SETTINGS.map(|(name, ..)| name);
        line.allow(0, &names);
        if self.fluid.is_some() {
            line.fail("the volume has two `fluid` lines", "Join them into one.");
        }
        let rates = ["drag", "vorticity"].into_iter().filter_map(|name| line.property(name));
        rates.for_each(|rate| rate.refuse_negative());
        self.fluid = Some(names.map(|name| line.expression(name)));
    }
}

fn read_emit(line: Node) -> VoxelEmit {
    let placing = SOURCE_SETTINGS.map(|(name, ..)| name);
    line.allow(0, &[&placing[..], &["density", "color", "velocity"]].concat());
    placing[1..].iter().filter_map(|name| line.property(name)).for_each(|it| it.refuse_negative());
    for [first, second] in [["radius", "size"], ["density", "velocity"]] {
        if line.property(first).or(line.property(second)).is_none() {
            line.fail(
                format!("in a volume, `emit` needs `{first}` or `{second}`"),
                "For example: emit radius=0.2 density=\"4.0 * dt\"",
            );
        }
    }
    VoxelEmit {
        source: placing.map(|name| line.expression(name)),
        density: line.expression("density"),
        color: line.expression("color"),
        velocity: line.expression("velocity"),
    }
}
