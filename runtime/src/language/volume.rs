//! The `volume` and `fog` nodes.

use std::sync::Arc;

use glam::Vec3;
use usva_ingest::Transform;
use usva_rasterizer::{GridMesh, MAX_SMOOTHING};

use super::action::Context;
use super::{Cache, Cast, Module, System, Type, VoxelAction, VoxelSteps, Voxelize, oriented};
use crate::assets::Assets;
use crate::codegen::Snippet;
use crate::document::Node;
use crate::problem::Span;

/// The settings of `fog` with their types and defaults, in the order that `make_medium` takes them.
pub(crate) const MEDIUM_SETTINGS: [(&str, Type, &str); 10] = [
    ("scattering", Type::VEC3, "1.0"),
    ("g1", Type::F32, "0.6"),
    ("absorption", Type::VEC3, "0.0"),
    ("g2", Type::F32, "-0.2"),
    ("emission", Type::VEC3, "0.0"),
    ("blend", Type::F32, "0.5"),
    ("multiple-scattering", Type::F32, "0.5"),
    ("shadow", Type::F32, "1.0"),
    ("albedo", Type::VEC3, "1.0"),
    ("density", Type::F32, "1.0"),
];

/// Without one, density that only ever fades would keep its bricks for good.
const PERSISTENT_THRESHOLD: f32 = 1e-3;

#[derive(Debug)]
pub(crate) struct Volume {
    pub name: String,
    pub span: Span,
    pub voxel: f32,
    pub threshold: f32,
    pub smoothing: f32,
    /// Where the grid's origin lies in the effect's space.
    pub origin: Vec3,
    /// What an export undoes, to land on the file that the volume came from.
    pub source: Transform,
    pub splats: Vec<Splat>,
    pub steps: VoxelSteps,
    /// The budget of all instances, if it is stepped.
    pub bricks: Option<u32>,
    /// Its points go into the atmosphere. It has no bricks, and only places them.
    pub is_mist: bool,
    /// What the author gave for each of [`MEDIUM_SETTINGS`], if it is drawn as fog.
    pub medium: Option<[Option<Snippet>; MEDIUM_SETTINGS.len()]>,
}

#[derive(Debug)]
pub(crate) struct Splat {
    pub system: usize,
    /// Whether it stands in `spawn`.
    pub is_spawn: bool,
    pub position: Option<Snippet>,
    pub radius: Option<Snippet>,
    pub density: Option<Snippet>,
    pub color: Option<Snippet>,
    pub velocity: Option<Snippet>,
    /// Whether it fills the segments between the points.
    pub is_strand: bool,
    pub strand: Option<Snippet>,
    pub stretch: Option<Snippet>,
    /// Only an oriented splat has one.
    pub normal: Option<Snippet>,
}

impl Volume {
    pub(super) fn read(
        name: &str,
        node: Node,
        systems: &[System],
        modules: &[Arc<Module>],
        cast: &Cast,
        assets: &Assets,
    ) -> Self {
        node.allow_block(1, &["voxel", "threshold", "smooth", "bricks", "doc"]);
        let voxel = node.property("voxel").and_then(|value| value.number(1e-9..=1e9));
        let mut has_file = false;
        let context = Context { modules, systems: &[], inputs: &[], is_volume: true };
        let (mut splats, mut steps) = (Vec::new(), VoxelSteps::default());
        for child in node.children() {
            let is_spawn = child.name() == "spawn";
            if is_spawn {
                child.allow_block(0, &[]);
                steps.persists = true;
            }
            for line in if is_spawn { child.children().collect() } else { vec![child] } {
                match line.name() {
                    "splat" => {
                        splats.extend(Splat::read(line, systems).map(|it| Splat { is_spawn, ..it }))
                    }
                    "from" if std::mem::replace(&mut has_file, true) => line.fail(
                        "the volume has two `from` lines",
                        "Give each file a volume, and read one from the other.",
                    ),
                    "from" => {
                        let cache = Cache::read(line, voxel, assets);
                        steps
                            .actions
                            .extend(cache.map(|it| (VoxelAction::Cache(it.into()), is_spawn)));
                    }
                    "voxelize" if steps.meshes().count() == GridMesh::MOST => line.fail(
                        format!("a volume has at most {} `voxelize` lines", GridMesh::MOST),
                        "For a crowd, make more instances.",
                    ),
                    "voxelize" => {
                        let mesh = Voxelize::read(line, cast, voxel);
                        steps
                            .actions
                            .extend(mesh.map(|it| (VoxelAction::Mesh(it.into()), is_spawn)));
                    }
                    _ => steps.read_line(line, is_spawn, context),
                }
            }
        }
        oriented::check_volume(node);
        if !has_file {
            node.require("voxel", &format!("volume \"{name}\" voxel=0.02"));
        }
        let cache = steps.cache();
        let voxel = cache.map(|it| it.texels.voxel).or(voxel).unwrap_or(1.0);
        let first_pack = splats.iter().find_map(|splat| systems[splat.system].pack_in_place());
        let origin = first_pack.map_or(Vec3::ZERO, |pack| grid_origin(pack.positions(), voxel));
        let any_pack = first_pack.or(systems.iter().find_map(System::pack_in_place));
        let source = any_pack.map_or(Transform::default(), |pack| *pack.transform());
        Self {
            name: name.to_owned(),
            span: node.span(),
            voxel,
            origin: cache.map_or(origin, |it| it.texels.origin),
            source: cache.map_or(source, |it| it.source),
            threshold: node
                .property("threshold")
                .and_then(|value| value.number(0.0..=f32::MAX))
                .unwrap_or(if steps.persists { PERSISTENT_THRESHOLD } else { 0.0 }),
            smoothing: node
                .property("smooth")
                .and_then(|value| value.number(0.0..=MAX_SMOOTHING))
                .unwrap_or(0.0),
            splats,
            steps,
            bricks: node.property("bricks").and_then(|value| value.count(1..=1 << 20)),
            is_mist: false,
            medium: None,
        }
    }
}

pub(super) fn read_mist(node: Node, systems: &[System]) -> Volume {
    node.allow(1, &["position", "radius", "density"]);
    let splats = Splat::read(node, systems).into_iter().collect();
    // Points with no radius of their own get two of these.
    let voxel = 0.25;
    Volume {
        name: String::new(),
        span: node.span(),
        voxel,
        threshold: 0.0,
        smoothing: 0.0,
        origin: Vec3::ZERO,
        source: Transform::default(),
        splats,
        steps: VoxelSteps::default(),
        bricks: None,
        is_mist: true,
        medium: None,
    }
}

/// A grid reaches only so far, so it moves to points that lie far from the effect's origin. It
/// moves by whole bricks, which leaves every voxel where it was.
fn grid_origin(positions: &[[f32; 3]], voxel: f32) -> Vec3 {
    let leap = 2048.0 * voxel;
    let sample = positions.iter().step_by(positions.len() / 1024 + 1);
    Vec3::from(std::array::from_fn(|axis| {
        let mut values: Vec<_> =
            sample.clone().map(|point| point[axis]).filter(|value| value.is_finite()).collect();
        values.sort_by(f32::total_cmp);
        let origin =
            values.get(values.len() / 2).map_or(0.0, |median| (median / leap).round() * leap);
        if origin.is_finite() { origin } else { 0.0 }
    }))
}

impl Splat {
    fn read(node: Node, systems: &[System]) -> Option<Self> {
        node.allow(
            1,
            &[
                "position", "radius", "density", "color", "velocity", "shape", "strand", "stretch",
                "normal",
            ],
        );
        let shapes = [("ball", false), ("strand", true), ("oriented", false)];
        let shape =
            node.property("shape").map_or(Some(false), |value| value.choice("shape", &shapes));
        if let Some(value) = node.property("strand").filter(|_| shape == Some(false)) {
            value.fail("`strand` does nothing for balls", "Remove it, or write shape=\"strand\".");
        }
        if let Some(value) = node.property("stretch").filter(|_| shape == Some(true)) {
            value.fail("only balls can be stretched", "Remove `stretch` or `shape`.");
        }
        for value in
            ["radius", "density", "stretch"].into_iter().filter_map(|name| node.property(name))
        {
            if value.components().is_some() {
                value.number(0.0..=f32::MAX);
            }
        }
        let names: Vec<_> = systems.iter().map(|system| system.name.as_str()).zip(0..).collect();
        Some(Self {
            system: node.subject("splat \"name-of-points\"")?.choice("`points` named", &names)?,
            is_spawn: false,
            position: node.expression("position"),
            radius: node.expression("radius"),
            density: node.expression("density"),
            color: node.expression("color"),
            velocity: node.expression("velocity"),
            is_strand: shape == Some(true),
            strand: node.expression("strand"),
            stretch: node.expression("stretch"),
            normal: oriented::read_normal(node),
        })
    }
}

pub(super) fn read_fog(node: Node, volumes: &mut [Volume]) {
    let settings = MEDIUM_SETTINGS.map(|(name, ..)| name);
    node.allow(1, &settings);
    // Expressions are clamped on the GPU, but a plain number can be refused here.
    for (name, value) in node.properties() {
        let range = match name {
            "g1" | "g2" => -0.99..=0.99,
            "blend" | "multiple-scattering" | "shadow" | "albedo" => 0.0..=1.0,
            _ => 0.0..=f32::MAX,
        };
        match value.components().as_deref() {
            Some([_]) => drop(value.number(range)),
            Some(numbers) if numbers.iter().any(|number| *number < 0.0) => {
                value.fail(
                    format!("`{name}` must not be negative"),
                    "Use zero or more in each channel.",
                );
            }
            _ => {}
        }
    }
    if let Some(index) = named_by(node, volumes) {
        volumes[index].medium = Some(settings.map(|name| node.expression(name)));
    }
}

/// The volume that is the subject of `node`.
pub(super) fn named_by(node: Node, volumes: &[Volume]) -> Option<usize> {
    let names: Vec<_> = volumes.iter().map(|volume| volume.name.as_str()).zip(0..).collect();
    node.arguments().next()?.choice("`volume` named", &names)
}
