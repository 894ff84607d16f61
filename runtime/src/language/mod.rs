//! The effect language: from a document to a checked description of points, volumes and fog.

mod action;
mod binding;
mod body;
mod cache;
mod cache_texels;
mod character;
mod character_texels;
mod column;
mod distance;
mod drawing;
mod emitter;
mod event;
mod input;
mod module;
mod neighbours;
mod oriented;
mod param;
mod playback;
mod points;
mod ramp;
mod settings;
mod sources;
mod stage;
mod surface;
mod table;
mod telemetry;
mod template;
mod value_type;
mod volume;
mod voxelize;
mod voxels;

use std::sync::Arc;

pub(crate) use action::{Action, Call};
pub(crate) use binding::Binding;
pub(crate) use body::{BODY_SETTINGS, Body};
pub(crate) use cache::Cache;
pub(crate) use cache_texels::CacheTexels;
pub(crate) use character::{Cast, Character};
pub(crate) use character_texels::{CharacterTexels, POSE_VALUES};
pub(crate) use column::Column;
pub(crate) use distance::{Capsules, Field, FieldPart, Place};
pub(crate) use drawing::{Animation, Drawing, Form, Setting};
pub(crate) use emitter::{Cadence, Emitter, MAX_EMITTERS, Moment};
pub(crate) use event::RowField;
pub(crate) use input::{Argument, InputKind};
pub(crate) use module::Module;
pub(crate) use neighbours::Neighbours;
pub use param::Param;
pub(crate) use playback::{Playback, decimal};
pub(crate) use points::{Budget, Declared, OWN_POINTS, Role, System};
pub(crate) use ramp::{Interpolation, Ramp};
pub(crate) use settings::Simulation;
pub(crate) use sources::Sources;
pub(crate) use surface::{SURFACE_SETTINGS, Surface};
pub(crate) use table::{Rows, Table};
pub use telemetry::Telemetry;
pub(crate) use value_type::{Scalar, Type};
pub(crate) use volume::{MEDIUM_SETTINGS, Splat, Volume};
pub(crate) use voxelize::Voxelize;
pub(crate) use voxels::{FLUID_SETTINGS, SOURCE_SETTINGS, VoxelAction, VoxelEmit, VoxelSteps};

use crate::assets::Assets;
use crate::codegen::Snippet;
use crate::document::Node;
use crate::problem::Span;

/// `stage` belongs to the host, and `built` to `usva build`.
const NODES: &[&str] = &[
    "import",
    "simulation",
    "quality",
    "param",
    "ramp",
    "table",
    "functions",
    "module",
    "template",
    "character",
    "event",
    "points",
    "volume",
    "field",
    "fog",
    "surface",
    "body",
    "mist",
    "sprites",
    "meshes",
    "ribbons",
    "tubes",
    "lines",
    "stage",
    "built",
];

#[derive(Debug)]
pub(crate) struct Description {
    pub simulation: Simulation,
    pub params: Vec<Param>,
    pub ramps: Vec<Ramp>,
    pub tables: Vec<Table>,
    pub row_fields: Vec<RowField>,
    /// WGSL declarations that any expression may use. A later one hides an earlier one.
    pub functions: Vec<Snippet>,
    pub cast: Cast,
    pub character_texels: Arc<CharacterTexels>,
    /// The `points`, and then the events.
    pub systems: Vec<System>,
    pub volumes: Vec<Volume>,
    pub fields: Vec<Field>,
    /// The modules and templates that nothing names.
    pub unused: Vec<Span>,
    pub drawings: Vec<Drawing>,
    pub surfaces: Vec<Surface>,
    pub bodies: Vec<Body>,
}

impl Description {
    /// Faults go to the documents. Order in a file does not matter.
    pub fn read(sources: &Sources, assets: &Assets) -> Self {
        for node in sources.nodes().filter(|node| !NODES.contains(&node.name())) {
            node.unknown("top-level node", NODES.iter().copied());
        }
        let named = |kind| sources.named(kind).into_iter();
        let functions = sources.all("functions").filter_map(|node| {
            node.allow(1, &[]);
            let example = "functions \"fn twice(x: f32) -> f32 { return 2.0 * x; }\"";
            Some(node.subject(example)?.snippet())
        });
        let modules: Vec<_> =
            named("module").map(|(name, node)| Arc::new(Module::read(name, node))).collect();
        let cast = Cast::read(sources, assets);
        let systems = points::read_all(sources, &modules, &cast, assets);
        let mut volumes: Vec<_> = named("volume")
            .map(|(name, node)| Volume::read(name, node, &systems, &modules, &cast, assets))
            .collect();
        named("fog").for_each(|(_, node)| volume::read_fog(node, &mut volumes));
        let surfaces = named("surface").filter_map(|(_, it)| Surface::read(it, &volumes)).collect();
        volumes.extend(sources.all("mist").map(|node| volume::read_mist(node, &systems)));
        let uncalled = named("module").zip(&modules).filter(|(_, it)| Arc::strong_count(it) == 1);
        let is_base = |name| {
            let mut bases = sources.nodes().filter_map(|node| node.property("template"));
            bases.any(|base| base.snippet().text == name)
        };
        let unused = uncalled.map(|it| it.0).chain(named("template").filter(|it| !is_base(it.0)));
        let mut tables: Vec<_> =
            named("table").map(|(name, node)| Table::read(name, node, assets)).collect();
        if let Some((_, node)) = named("table").next() {
            Table::loose_references(&tables).into_iter().for_each(|problem| node.report(problem));
        }
        let drawings: Vec<_> =
            sources.nodes().filter_map(|it| Drawing::read(it, &systems, assets)).collect();
        Self {
            unused: unused.map(|(_, node)| node.span()).collect(),
            simulation: Simulation::read(sources),
            params: named("param")
                .filter_map(|(name, node)| Param::read(name, node, &mut tables))
                .collect(),
            row_fields: named("event")
                .flat_map(|(name, it)| event::row_fields(name, it, &tables))
                .collect(),
            tables,
            ramps: named("ramp").filter_map(|(name, node)| Ramp::read(name, node)).collect(),
            functions: functions.collect(),
            bodies: sources.all("body").filter_map(|it| Body::read(it, &cast)).collect(),
            fields: Field::read_all(sources, &systems, &cast, assets),
            character_texels: CharacterTexels::new(&cast, &systems, &drawings).into(),
            drawings,
            cast,
            surfaces,
            systems,
            volumes,
        }
    }
}

/// The name as expressions spell it.
pub(crate) fn spelling(name: &str) -> String {
    name.replace('-', "_")
}

/// The number that stands for a string on the GPU. It is positive as an `i32`, and zero for no text.
pub(crate) fn name_code(name: &str) -> u32 {
    if name.is_empty() { 0 } else { (crate::codegen::salt(name) >> 1).max(1) }
}

/// Like [`spelling`], and reports a name that expressions cannot spell.
fn identifier(name: &str, node: Node) -> Option<String> {
    let spelt = spelling(name);
    let valid = spelt.starts_with(|first: char| first.is_ascii_alphabetic())
        && spelt.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if !valid {
        node.fail(
            format!("expressions cannot spell the name `{name}`"),
            "Use a letter, then letters, digits, `_` and `-`.",
        );
    }
    valid.then_some(spelt)
}

/// The node's `doc`, or nothing.
fn doc(node: Node) -> String {
    node.property("doc").and_then(|value| value.text()).unwrap_or_default().to_owned()
}
