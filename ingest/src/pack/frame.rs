//! One frame of a pack: its attributes, groups, curves, triangles and skin bindings.

use std::ops::Range;

use bytemuck::{Pod, cast_slice};

use super::layout::damaged;
use super::{Attribute, Column, Pack, find_structure};
use crate::Result;
use crate::schema::primitive_kind::{CLOSED_CURVE, OPEN_CURVE, TRIANGLE};
use crate::schema::{Class, Counts, Role, Structure};

/// The geometry at one moment. The point attribute `id` links points across frames.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    pack: &'a Pack,
    index: usize,
}

/// A polyline.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Curve<'a> {
    /// Its element in the frame's primitive attributes.
    pub primitive: usize,
    /// Its points, in order.
    pub points: &'a [u32],
    /// Whether the last point joins the first.
    pub is_closed: bool,
}

/// How points follow bones.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Skin<'a> {
    /// One for each bone.
    pub bone_names: Vec<&'a str>,
    /// One for each bone: column-major, from the pack's space to the bone's.
    pub inverse_binds: &'a [[f32; 16]],
    /// The entries that each point has in `bones` and in `weights`.
    pub slots: usize,
    /// Bone numbers, with -1 in unused slots.
    pub bones: &'a [i32],
    /// The weight of each entry in `bones`.
    pub weights: &'a [f32],
}

impl<'a> Frame<'a> {
    pub(super) fn new(pack: &'a Pack, index: usize) -> Self {
        Self { pack, index }
    }

    /// In seconds.
    pub fn time(self) -> f64 {
        self.structure(Structure::FrameTime).first().copied().unwrap_or(0.0)
    }

    /// The number of elements of a class.
    pub fn count(self, class: Class) -> usize {
        self.elements(class).len()
    }

    /// In Usva's space. Some may not be finite.
    pub fn positions(self) -> &'a [[f32; 3]] {
        self.attribute(Class::Point, "P").map_or(&[], |positions| cast_slice(positions.all_bytes()))
    }

    /// An attribute by its name.
    pub fn attribute(self, class: Class, name: &str) -> Option<Attribute<'a>> {
        self.attributes(class).find(|attribute| attribute.name() == name)
    }

    /// All attributes of a class.
    pub fn attributes(self, class: Class) -> impl Iterator<Item = Attribute<'a>> {
        self.columns(class, Role::Attribute)
    }

    /// Each group's name, and a byte for each element: 1 for members and 0 for the rest.
    pub fn groups(self, class: Class) -> impl Iterator<Item = (&'a str, &'a [u8])> {
        self.columns(class, Role::Group).map(|group| (group.name(), group.all_bytes()))
    }

    /// The curves. Point numbers are certain to be in range only after [`Pack::verify`].
    pub fn curves(self) -> impl Iterator<Item = Curve<'a>> {
        self.primitives().enumerate().filter(|(_, (kind, _))| is_curve(*kind)).map(
            |(primitive, (kind, points))| Curve {
                primitive,
                points,
                is_closed: kind == CLOSED_CURVE,
            },
        )
    }

    /// The points of each triangle, certain to be in range only after [`Pack::verify`].
    pub fn triangles(self) -> impl Iterator<Item = [u32; 3]> {
        let triangles = self.primitives().filter(|(kind, _)| *kind == TRIANGLE);
        triangles.filter_map(|(_, points)| points.try_into().ok())
    }

    /// The primitive and the point of each vertex. Points are certain to be in range only after
    /// [`Pack::verify`].
    pub fn vertices(self) -> impl Iterator<Item = (usize, u32)> {
        let primitives = self.primitives().enumerate();
        primitives.flat_map(|(number, (_, points))| points.iter().map(move |&at| (number, at)))
    }

    /// The skin bindings, if the points have any.
    pub fn skin(self) -> Option<Skin<'a>> {
        let names = self.structure_column(Structure::BoneName)?;
        let slots = self.structure_column(Structure::PointBones)?.width();
        let name = |&index| names.string(index).unwrap_or_default();
        let skin = Skin {
            bone_names: self.structure(Structure::BoneName).iter().map(name).collect(),
            inverse_binds: self.structure(Structure::BoneInverseBind),
            slots,
            bones: self.structure(Structure::PointBones),
            weights: self.structure(Structure::PointWeights),
        };
        let is_whole = skin.bones.len() == skin.weights.len()
            && skin.bone_names.len() == skin.inverse_binds.len();
        is_whole.then_some(skin)
    }

    pub(super) fn curve_count(self) -> usize {
        count_curves(self.structure(Structure::PrimitiveKind))
    }

    /// Whether the primitives use up the vertices, and all points and bones named exist.
    pub(super) fn is_connected(self) -> bool {
        let is_valid = |(kind, points): &(u8, &[u32])| {
            is_curve(*kind) || *kind == TRIANGLE && points.len() == 3
        };
        let (primitives, vertices) = (self.primitives().filter(is_valid))
            .fold((0, 0), |(count, total), (_, points)| (count + 1, total + points.len()));
        let (points, bones) = (self.count(Class::Point), self.count(Class::Bone) as i64);
        (primitives, vertices) == (self.count(Class::Primitive), self.count(Class::Vertex))
            && self.structure::<u32>(Structure::VertexPoint).iter().all(|&p| (p as usize) < points)
            && (self.structure::<i32>(Structure::PointBones).iter())
                .all(|&bone| (-1..bones).contains(&bone.into()))
    }

    /// The kind and the points of each primitive. It stops early if the vertices run out.
    fn primitives(self) -> impl Iterator<Item = (u8, &'a [u32])> {
        let mut points: &[u32] = self.structure(Structure::VertexPoint);
        let sizes: &[u32] = self.structure(Structure::PrimitiveVertices);
        let kinds: &[u8] = self.structure(Structure::PrimitiveKind);
        (kinds.iter().zip(sizes))
            .map_while(move |(&kind, &size)| Some((kind, points.split_off(..size as usize)?)))
    }

    pub(super) fn pack(self) -> &'a Pack {
        self.pack
    }

    pub(super) fn elements(self, class: Class) -> Range<usize> {
        let (starts, total) = (&self.pack.0.frame_starts, self.pack.0.facts.counts[class as usize]);
        match class {
            Class::Bone => 0..total,
            Class::Frame => self.index..total.min(self.index + 1),
            _ => starts[self.index][class as usize]..starts[self.index + 1][class as usize],
        }
    }

    fn columns(self, class: Class, role: Role) -> impl Iterator<Item = Attribute<'a>> {
        (self.pack.columns().iter())
            .filter(move |column| column.schema.class == class && column.schema.role == role)
            .map(move |column| Attribute::new(column, self.elements(class)))
    }

    fn structure_column(self, structure: Structure) -> Option<Attribute<'a>> {
        let column = find_structure(self.pack.columns(), structure)?;
        Some(Attribute::new(column, self.elements(column.schema.class)))
    }

    fn structure<T: Pod>(self, structure: Structure) -> &'a [T] {
        self.structure_column(structure).map_or(&[], |column| cast_slice(column.all_bytes()))
    }
}

fn is_curve(kind: u8) -> bool {
    matches!(kind, OPEN_CURVE | CLOSED_CURVE)
}

pub(crate) fn count_curves(kinds: &[u8]) -> usize {
    kinds.iter().filter(|&&kind| is_curve(kind)).count()
}

/// Where each frame starts, and where the last ends. A pack that lists no frames has one.
pub(super) fn starts(counts: &Counts, columns: &[Column]) -> Result<Vec<[usize; 4]>> {
    let totals = Class::PER_FRAME.map(|class| counts[class as usize]);
    let mut end = [0_usize; 4];
    let mut starts = vec![end];
    if counts[Class::Frame as usize] == 0 {
        starts.push(totals);
        return Ok(starts);
    }
    let frames = find_structure(columns, Structure::FrameCounts)
        .ok_or_else(|| damaged("its frames have no sizes"))?;
    for frame in cast_slice::<u8, [u32; 4]>(&frames.values) {
        end = std::array::from_fn(|class| end[class].saturating_add(frame[class] as usize));
        starts.push(end);
    }
    if end == totals {
        Ok(starts)
    } else {
        Err(damaged("its frames do not add up to its elements"))
    }
}
