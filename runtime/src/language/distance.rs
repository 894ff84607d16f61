//! The `field` node: a signed distance, as the union of its lines.

use std::error::Error;

use usva_ingest::{Bake, DistanceField, ImportOptions, Transform, Up, vdb};

use super::playback::read_axes;
use super::{Cast, Character, Sources, System, identifier};
use crate::Resolver;
use crate::assets::{Assets, settings};
use crate::codegen::Snippet;
use crate::document::Node;
use crate::problem::Span;

/// In one field. Every reading visits them all, and lavapipe ends an invocation's loops at 65,535 turns.
const MAX_CAPSULES: u32 = 256;

const BAKE_SETTINGS: [&str; 3] = ["voxel", "margin", "thickness"];

#[derive(Debug)]
pub(crate) struct Field {
    pub name: String,
    pub span: Span,
    /// The width of the blend between its parts.
    pub smooth: Option<Snippet>,
    pub parts: Vec<FieldPart>,
}

#[derive(Debug)]
pub(crate) enum FieldPart {
    Baked {
        samples: DistanceField,
        place: Place,
    },
    /// Between its two ends. A sphere has one.
    Capsule(Vec<Place>),
    Capsules(Capsules),
    /// The capsules of a character's bones.
    Skeleton {
        character: usize,
        swell: Option<Snippet>,
    },
    /// The host's own field, with or without its colliders.
    Host {
        with_colliders: bool,
    },
}

/// In the instance's own space.
#[derive(Debug, Default)]
pub(crate) struct Place {
    pub centre: Option<Snippet>,
    /// A radius, or the factor of baked samples.
    pub size: Option<Snippet>,
    pub orient: Option<Snippet>,
    pub velocity: Option<Snippet>,
}

/// Its expressions read `p`.
#[derive(Debug)]
pub(crate) struct Capsules {
    pub system: usize,
    pub position: Option<Snippet>,
    pub radius: Option<Snippet>,
    pub velocity: Option<Snippet>,
    /// Gives each point a capsule of its own. Otherwise it is joined to the next one of its strand.
    pub end: Option<Snippet>,
    pub strand: Option<Snippet>,
}

/// The fields that every effect has, and whether each takes in the host's colliders.
const OF_HOST: [(&str, bool); 2] = [("world", true), ("host", false)];

impl Field {
    /// The author's, and then the host's.
    pub(super) fn read_all(
        sources: &Sources,
        systems: &[System],
        cast: &Cast,
        assets: &Assets,
    ) -> Vec<Self> {
        let named = sources.named("field").into_iter();
        let own = named.filter_map(|(name, node)| Self::read(name, node, systems, cast, assets));
        let library = sources.nodes().next().expect("the library has nodes").span();
        let of_host = OF_HOST.map(|(name, with_colliders)| Self {
            name: name.to_owned(),
            span: library.clone(),
            smooth: None,
            parts: vec![FieldPart::Host { with_colliders }],
        });
        own.chain(of_host).collect()
    }

    pub fn is_of_host(&self) -> bool {
        matches!(self.parts[..], [FieldPart::Host { .. }])
    }

    /// Each baked part, with its number among the parts.
    pub fn baked(&self) -> impl Iterator<Item = (usize, &DistanceField)> {
        self.parts.iter().enumerate().filter_map(|(number, part)| match part {
            FieldPart::Baked { samples, .. } => Some((number, samples)),
            _ => None,
        })
    }

    fn read(
        name: &str,
        node: Node,
        systems: &[System],
        cast: &Cast,
        assets: &Assets,
    ) -> Option<Self> {
        node.allow_block(1, &["voxel", "margin", "thickness", "smooth", "doc"]);
        identifier(name, node)?;
        if OF_HOST.iter().any(|(taken, _)| *taken == name) {
            node.fail(format!("the field `{name}` is the host's"), "Choose another name.");
            return None;
        }
        if node.children().next().is_none() {
            node.fail("the field is empty", "For example: field \"rock\" { from \"rock.obj\" }");
        }
        let length = |name, least| node.property(name).and_then(|it| it.number(least..=1e9));
        let mut bake = Bake::default();
        (bake.voxel, bake.margin) = (length("voxel", 1e-9), length("margin", 0.0));
        bake.thickness = length("thickness", 1e-9);
        if node.children().all(|line| !["from", "rest-pose"].contains(&line.name())) {
            for value in BAKE_SETTINGS.into_iter().filter_map(|it| node.property(it)) {
                value
                    .fail("this only shapes what a `from` or `rest-pose` line bakes", "Remove it.");
            }
        }
        node.property("smooth").inspect(|width| width.refuse_negative());

        let mut room = MAX_CAPSULES;
        let parts = node.children().filter_map(|line| match line.name() {
            "from" => read_baked(line, node, &bake, assets),
            "rest-pose" => read_rest_pose(line, node, &bake, cast, assets),
            "sphere" => Some(read_capsule(line, &["centre"])),
            "capsule" => Some(read_capsule(line, &["start", "end"])),
            "capsules" => read_capsules(line, systems, &mut room).map(FieldPart::Capsules),
            "skeleton" => {
                line.allow(1, &["swell"]);
                let character = cast.named_by(line.subject("skeleton \"hero\"")?)?;
                Some(FieldPart::Skeleton { character, swell: line.expression("swell") })
            }
            _ => {
                line.unknown(
                    "part of `field`",
                    ["from", "sphere", "capsule", "capsules", "skeleton", "rest-pose"],
                );
                None
            }
        });
        let (smooth, parts) = (node.expression("smooth"), parts.collect());
        Some(Self { name: name.to_owned(), span: node.span(), smooth, parts })
    }
}

fn read_capsule(line: Node, ends: &[&str]) -> FieldPart {
    let is_ball = ends.len() == 1;
    let tapers: &[&str] = if is_ball { &[] } else { &["end-radius"] };
    line.allow(0, &[ends, &["radius", "velocity"], tapers].concat());
    let example = if is_ball { "sphere radius=0.5" } else { "capsule end=\"0, 1, 0\" radius=0.1" };
    let radius = line.require("radius", example);
    let radii = [radius, line.property("end-radius").or(radius)];
    let places = ends.iter().zip(radii).map(|(end, radius)| Place {
        centre: line.expression(end),
        size: radius.map(|radius| radius.snippet()),
        orient: None,
        velocity: line.expression("velocity"),
    });
    radius.into_iter().chain(line.property("end-radius")).for_each(|it| it.refuse_negative());
    FieldPart::Capsule(places.collect())
}

fn read_capsules(line: Node, systems: &[System], room: &mut u32) -> Option<Capsules> {
    line.allow(1, &["position", "radius", "velocity", "end", "strand"]);
    let names: Vec<_> = systems.iter().map(|system| system.name.as_str()).zip(0..).collect();
    let subject = line.subject("capsules \"bones\" radius=0.1")?;
    let system = subject.choice("`points` named", &names)?;
    if let Some(strand) = line.property("strand").filter(|_| line.property("end").is_some()) {
        strand.fail("points with an `end` are not joined", "Remove `strand` or `end`.");
    }
    line.property("radius").inspect(|radius| radius.refuse_negative());
    let System { name, budget, is_broken, .. } = &systems[system];
    if *is_broken {
        return None;
    }
    let Some(left) = room.checked_sub(budget.capacity) else {
        subject.fail(
            format!(
                "`{name}` can have {} points, but a field has at most {MAX_CAPSULES} capsules",
                budget.capacity
            ),
            format!("Give it capacity={room} or less, or use a file with fewer points."),
        );
        return None;
    };
    *room = left;
    let [position, radius, velocity, end, strand] =
        ["position", "radius", "velocity", "end", "strand"].map(|name| line.expression(name));
    Some(Capsules { system, position, radius, velocity, end, strand })
}

fn read_baked(line: Node, field: Node, bake: &Bake, assets: &Assets) -> Option<FieldPart> {
    line.allow(1, &["grid", "up", "scale", "position", "orient", "size", "velocity"]);
    let file = line.subject("from \"rock.obj\"")?;
    let name = file.file_name()?;
    let options = read_axes(line);
    let grid = line.property("grid");
    line.property("size").inspect(|size| size.refuse_negative());
    let own = settings(line, &["grid", "up", "scale"]);
    let recipe = format!("field {name}{own}{}", settings(field, &BAKE_SETTINGS));
    let samples = if name.to_lowercase().ends_with(".vdb") {
        let mut source = Transform::default();
        (source.up, source.scale) =
            (options.up.unwrap_or(Up::Y), [options.scale.unwrap_or(1.0); 3]);
        let grid = grid.and_then(|it| it.text());
        assets.baked(&recipe, |resolver| bake_level_set(&name, grid, &source, bake, resolver))
    } else {
        grid.inspect(|grid| grid.fail("only a VDB file has grids", "Remove this."));
        assets.baked(&recipe, |resolver| bake_mesh(&name, &options, bake, resolver))
    };
    let samples = samples.map_err(|error| file.fail("this cannot be a field", error.to_string()));
    let [centre, size, orient, velocity] =
        ["position", "size", "orient", "velocity"].map(|name| line.expression(name));
    Some(FieldPart::Baked {
        samples: samples.ok()?,
        place: Place { centre, size, orient, velocity },
    })
}

fn read_rest_pose(
    line: Node,
    field: Node,
    bake: &Bake,
    cast: &Cast,
    assets: &Assets,
) -> Option<FieldPart> {
    line.allow(1, &[]);
    let name = line.subject("rest-pose \"hero\"")?;
    let Character { model, recipe, .. } = &cast.list[cast.named_by(name)?];
    let samples =
        assets.baked(&format!("field of {recipe}{}", settings(field, &BAKE_SETTINGS)), |_| {
            let positions: Vec<_> =
                model.vertices().iter().map(|it| it.position.to_array()).collect();
            Ok(DistanceField::bake(&positions, model.triangles(), bake)?)
        });
    let samples = samples.map_err(|error| name.fail("this cannot be a field", error.to_string()));
    Some(FieldPart::Baked { samples: samples.ok()?, place: Place::default() })
}

fn bake_mesh(
    name: &str,
    options: &ImportOptions,
    bake: &Bake,
    resolver: &dyn Resolver,
) -> Result<DistanceField, Box<dyn Error>> {
    let pack = resolver.points(name, options)?;
    pack.verify()?;
    let frame = pack.frame(0).filter(|frame| frame.triangles().next().is_some());
    let frame = frame.ok_or_else(|| {
        format!("`{name}` has no triangles. Export a polygon mesh, or use `capsules` for points.")
    })?;
    Ok(DistanceField::bake(frame.positions(), &frame.triangles().collect::<Vec<_>>(), bake)?)
}

fn bake_level_set(
    name: &str,
    grid: Option<&str>,
    source: &Transform,
    bake: &Bake,
    resolver: &dyn Resolver,
) -> Result<DistanceField, Box<dyn Error>> {
    let bytes = resolver.bytes(name)?;
    let entries = vdb::list(&bytes)?;
    // Houdini's name for one.
    let level_set = entries.iter().find(|entry| entry.name == "surface");
    let usual = level_set.or(vdb::main_grid(&entries)).map(|entry| entry.name.as_str());
    let grid = grid.or(usual).ok_or("There is no grid of floats. Export a level set.")?;
    Ok(DistanceField::from_vdb(&vdb::read(&bytes, grid)?, source, bake)?)
}
