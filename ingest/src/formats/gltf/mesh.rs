//! Gathers every instance of every mesh into one geometry.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::accessor::Accessor;
use super::attributes::{Points, Table};
use super::container::Asset;
use super::document::{Material, Mesh, Primitive, item};
use super::matrix::Matrix;
use super::scene::Scene;
use super::skin::{Influences, Joint, Skeleton};
use super::topology::Topology;
use crate::bytes::Bytes;
use crate::error::quote;
use crate::geometry::Geometry;
use crate::import::{BatchColumn, Sink};
use crate::numbers::Storage;
use crate::pack::Source;
use crate::schema::{Class, Encoding, Schema};
use crate::survey::Bounds;
use crate::{Error, Result};

/// Instances multiply a small file. Past this many vertices, there must be a byte for each.
const MOST_INSTANCED_VERTICES: usize = 30_000_000;

/// How many primitives read each accessor of positions.
type Users = HashMap<usize, usize>;

/// A primitive, checked and ready to be placed any number of times.
struct Part<'a> {
    attributes: Vec<(&'a str, Accessor<'a>)>,
    colours: Option<Accessor<'a>>,
    material: Option<&'a Material>,
    influences: Influences<'a>,
    topology: Topology,
}

impl<'a> Part<'a> {
    /// Primitives without positions are skipped, as the specification asks.
    fn all_of(asset: &'a Asset, mesh: &'a Mesh, users: &Users) -> Result<Vec<Self>> {
        let open = |(primitive, positions)| {
            Self::new(
                asset,
                primitive,
                Accessor::new(asset, positions)?.count,
                users[&positions] > 1,
            )
        };
        positioned(mesh).map(open).collect()
    }

    fn new(
        asset: &'a Asset,
        primitive: &'a Primitive,
        count: u32,
        is_shared: bool,
    ) -> Result<Self> {
        let (mut attributes, mut colours) = (Vec::new(), None);
        for (name, &number) in &primitive.attributes {
            let (accessor, purpose) = (Accessor::new(asset, number)?, quote(name));
            match &**name {
                "COLOR_0" => colours = Some(accessor.shaped(&purpose, &[3, 4], count)?),
                _ => attributes.push((&**name, accessor.covering(&purpose, count)?)),
            }
        }
        let open_indices = |number| Accessor::new(asset, number)?.shaped("indices", &[1], 0);
        let indices = primitive.indices.map(open_indices).transpose()?;
        let all: Vec<&Accessor> = attributes.iter().map(|each| &each.1).chain(&colours).collect();
        let topology = Topology::new(primitive.mode, indices, &all, count, is_shared)?;
        let materials = &asset.document.materials;
        let material = primitive.material.map(|at| item(materials, at, "material")).transpose()?;
        let influences = Influences::new(asset, primitive, count)?;
        Ok(Self { attributes, colours, material, influences, topology })
    }
}

struct Builder<'a> {
    geometry: Geometry,
    table: Table,
    skeleton: Skeleton,
    points: usize,
    /// The node's and the material's name, for each row of the primitive columns.
    labels: Vec<[Option<&'a str>; 2]>,
}

pub(super) fn build(asset: &Asset, scene: &Scene, sink: &mut Sink) -> Result<Geometry> {
    let mut users = Users::new();
    let primitives = asset.document.meshes.iter().flat_map(positioned);
    primitives.for_each(|(_, positions)| *users.entry(positions).or_default() += 1);
    check_size(asset, scene, &users)?;
    let mut source = describe_positions(asset)?;
    let mut builder = Builder {
        geometry: Geometry::default(),
        table: Table::new(),
        skeleton: Skeleton::default(),
        points: 0,
        labels: Vec::new(),
    };
    let (mut counted, mut carried) = (HashSet::new(), Vec::new());
    for (done, instance) in scene.instances.iter().enumerate() {
        let parts = Part::all_of(asset, &asset.document.meshes[instance.mesh], &users)?;
        let add_skin = |skin| builder.skeleton.add_skin(asset, scene, skin);
        let joints = instance.skin.map(add_skin).transpose()?;
        let first = builder.points;
        for world in instance.placements(asset)? {
            let is_first_use = counted.insert(instance.mesh);
            for part in &parts {
                let curves = builder.add(part, world, joints.as_deref(), instance.name)?;
                source.curves += if is_first_use { curves } else { 0 };
            }
        }
        let carrier = instance.carrier.filter(|_| joints.is_none());
        carried.extend(carrier.map(|node| (node, first..builder.points)));
        sink.report_progress(done as u64 + 1, scene.instances.len() as u64);
    }
    // After all skins, whose bones they share.
    for (node, points) in carried {
        builder.skeleton.carry(asset, scene, node, points);
    }
    sink.draft.rig = super::rig::build(asset, scene, builder.skeleton.rig_bones(), sink);
    sink.draft.source = Some(source);
    Ok(builder.finish())
}

impl<'a> Builder<'a> {
    /// Returns the number of curves that it added.
    fn add(
        &mut self,
        part: &Part<'a>,
        world: Matrix,
        joints: Option<&[Joint]>,
        name: Option<&'a str>,
    ) -> Result<usize> {
        let (first, elements) = (self.points, &part.topology.elements[..]);
        // Joints alone place a skinned point: its node's transform does not apply.
        let transforms: Vec<Matrix> = match joints {
            None => vec![world],
            Some(joints) => (elements.iter().zip(first..))
                .map(|(&element, point)| {
                    let pose = self.skeleton.bind(joints, &part.influences, element, point)?;
                    Ok(pose.unwrap_or(world))
                })
                .collect::<Result<_>>()?,
        };
        let points = Points { first, elements, transforms: &transforms };
        for (name, accessor) in &part.attributes {
            if joints.is_none() || !part.influences.includes(name) {
                self.table.add(name, accessor, &points)?;
            }
        }
        let factor = part.material.and_then(Material::factor);
        self.table.add_colours(part.colours.as_ref(), factor, &points)?;
        self.points += elements.len();

        let row = self.labels.len() as u32;
        if part.topology.has_primitives() {
            self.labels.push([name, part.material.and_then(|each| each.name.as_deref())]);
        }
        let is_mirrored = transforms.first().is_some_and(|each| each.determinant() < 0.0);
        Ok(part.topology.add_to(&mut self.geometry, first as u32, row, is_mirrored))
    }

    fn finish(mut self) -> Geometry {
        let columns = &mut self.geometry.columns;
        columns.extend(self.table.into_columns(self.points));
        columns.extend(self.skeleton.into_columns(self.points));
        for (at, name) in ["name", "material"].into_iter().enumerate() {
            if self.labels.iter().all(|row| row[at].is_none()) {
                continue;
            }
            let schema = Schema::attribute(Class::Primitive, name, Storage::I32, 1);
            let schema = Schema { encoding: Encoding::String, ..schema };
            let mut column = BatchColumn::new(schema, Bytes::default());
            for row in &self.labels {
                column.values.extend(&[row[at].map_or(-1, |text| column.strings.index_of(text))]);
            }
            columns.push(column);
        }
        self.geometry
    }
}

/// The primitives that have positions, each with their accessor.
fn positioned(mesh: &Mesh) -> impl Iterator<Item = (&Primitive, usize)> {
    mesh.primitives.iter().filter_map(|each| Some((each, *each.attributes.get("POSITION")?)))
}

/// The positions as stored: each accessor once, with no transform.
fn describe_positions(asset: &Asset) -> Result<Source> {
    let primitives = asset.document.meshes.iter().flat_map(positioned);
    let mut source = Source { points: 0, curves: 0, bounds: None };
    for number in primitives.map(|(_, positions)| positions).collect::<BTreeSet<_>>() {
        let positions = Accessor::new(asset, number)?.shaped("`POSITION`", &[3], 0)?;
        source.points += positions.count as usize;
        (0..positions.count)
            .for_each(|at| _ = Bounds::include(&mut source.bounds, positions.get(at)));
    }
    Ok(source)
}

/// Adds up what the scene would become, before anything is allocated for it.
fn check_size(asset: &Asset, scene: &Scene, users: &Users) -> Result<()> {
    let mut sizes = Vec::new();
    for mesh in &asset.document.meshes {
        let mut size = 1;
        for (primitive, positions) in positioned(mesh) {
            let points = Accessor::new(asset, positions)?.count;
            let vertices = Accessor::new(asset, primitive.indices.unwrap_or(positions))?.count;
            size += if users[&positions] > 1 { vertices } else { vertices.max(points) } as usize;
        }
        sizes.push(size);
    }
    let mut total = 0_usize;
    for instance in &scene.instances {
        let copies = instance.placements(asset)?.len();
        total = total.saturating_add(sizes[instance.mesh].saturating_mul(copies));
    }
    let most = asset.size.clamp(MOST_INSTANCED_VERTICES, i32::MAX as usize);
    if total > most {
        let cause = format!("the scene's instances add up to over {most} vertices");
        return Err(Error::new(cause, "Export fewer instances, or a part of the scene"));
    }
    Ok(())
}
