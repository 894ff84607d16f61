//! Places on a character's skin, and the packs of points that are made there.

use glam::{Vec2, Vec3};

use super::{Anchor, Character};
use crate::bytes::Bytes;
use crate::error::quote;
use crate::geometry::Geometry;
use crate::import::BatchColumn;
use crate::numbers::Storage;
use crate::schema::{Class, Schema};
use crate::triangle_tree::{Triangle, TriangleTree, facing};
use crate::{Error, Result};

/// A place on the skin.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Spot {
    pub triangle: u32,
    /// Of corners 1 and 2.
    pub barycentric: Vec2,
}

/// Some of a character's triangles, in one pose.
pub(super) struct Surface<'a> {
    pub character: &'a Character,
    positions: Vec<Vec3>,
    /// The character's number for each of the tree's triangles.
    triangles: Vec<u32>,
    tree: TriangleTree,
}

impl<'a> Surface<'a> {
    /// All of the skin, with its vertices at `positions`.
    pub fn posed(character: &'a Character, positions: Vec<Vec3>) -> Self {
        Self::new(character, positions, (0..character.triangles().len() as u32).collect())
    }

    /// The skin of a part or a bone, or all of it, at rest.
    pub fn at_rest(character: &'a Character, part: Option<&str>) -> Result<Self> {
        let positions = character.vertices().iter().map(|vertex| vertex.position).collect();
        Ok(match part {
            Some(part) => Self::new(character, positions, triangles_of(character, part)?),
            None => Self::posed(character, positions),
        })
    }

    fn new(character: &'a Character, positions: Vec<Vec3>, triangles: Vec<u32>) -> Self {
        let corners = triangles.iter().map(|&number| character.triangles()[number as usize]);
        let tree = TriangleTree::new(corners.map(|it| it.map(|at| positions[at as usize])));
        Self { character, positions, triangles, tree }
    }

    /// With their numbers, in an order that keeps neighbours together.
    pub fn triangles(&self) -> impl Iterator<Item = (u32, Triangle)> {
        self.tree.in_order().iter().map(|&(corners, at)| (self.triangles[at as usize], corners))
    }

    pub fn area(&self) -> f32 {
        self.triangles().map(|(_, corners)| f64::from(facing(corners).length())).sum::<f64>() as f32
    }

    /// `None` if nothing is `within` that distance, or `to` is not finite.
    pub fn nearest(&self, to: Vec3, within: f32) -> Option<Spot> {
        let nearest = to.is_finite().then(|| self.tree.nearest(to, within))??;
        Some(Spot {
            triangle: self.triangles[nearest.triangle as usize],
            barycentric: Vec2::new(nearest.weights.y, nearest.weights.z),
        })
    }

    /// The three vertices about a spot, with their shares in it.
    pub fn corners(&self, Spot { triangle, barycentric }: Spot) -> [(usize, f32); 3] {
        let [a, b, c] = self.character.triangles()[triangle as usize].map(|at| at as usize);
        [(a, 1.0 - barycentric.element_sum()), (b, barycentric.x), (c, barycentric.y)]
    }

    fn mix(&self, spot: Spot, value: impl Fn(usize) -> Vec3) -> Vec3 {
        self.corners(spot).into_iter().map(|(vertex, share)| share * value(vertex)).sum()
    }

    pub fn position(&self, spot: Spot) -> Vec3 {
        self.mix(spot, |vertex| self.positions[vertex])
    }

    /// In the rest pose.
    pub fn normal(&self, spot: Spot) -> Vec3 {
        self.mix(spot, |vertex| self.character.vertices()[vertex].normal).normalize_or(Vec3::Y)
    }

    pub fn anchor(&self, spot: Spot, offset: Vec3) -> Anchor {
        let Spot { triangle, barycentric } = spot;
        Anchor { triangle, barycentric, offset, normal: self.normal(spot) }
    }

    /// A point for each anchor, with `P`, `N`, `uv` and `Cd`.
    pub fn points_at(&self, anchors: &[Anchor]) -> Geometry {
        let column = |name: &str, width: usize, value: &dyn Fn(Spot, &Anchor) -> Vec3| {
            let mut values = Bytes::default();
            for anchor in anchors {
                let spot = Spot { triangle: anchor.triangle, barycentric: anchor.barycentric };
                values.extend(&value(spot, anchor).to_array()[..width]);
            }
            BatchColumn::new(Schema::attribute(Class::Point, name, Storage::F32, width), values)
        };
        let vertices = self.character.vertices();
        let mut geometry = Geometry::default();
        geometry.columns = vec![
            column("P", 3, &|spot, anchor| self.position(spot) + anchor.offset),
            column("N", 3, &|_, anchor| anchor.normal),
            column("uv", 2, &|spot, _| self.mix(spot, |at| vertices[at].uv.extend(0.0))),
            column("Cd", 3, &|spot, _| self.mix(spot, |at| vertices[at].color)),
        ];
        geometry
    }
}

/// The triangles that mostly follow a part, or a bone and those below it.
fn triangles_of(character: &Character, part: &str) -> Result<Vec<u32>> {
    let bones = character.bones();
    let is_chosen: Vec<bool> = (0..bones.len())
        .map(|bone| {
            let mut above =
                std::iter::successors(Some(bone), |&bone| bones[bone].parent).take(bones.len());
            above.any(|bone| bones[bone].name == part || bones[bone].part == part)
        })
        .collect();
    if !is_chosen.contains(&true) {
        let parts = bones.iter().filter(|bone| bone.part != bone.name).map(|bone| &bone.part);
        let mut known: Vec<String> = Vec::new();
        for name in parts.chain(bones.iter().map(|bone| &bone.name)).map(|name| quote(name)) {
            known.extend((!known.contains(&name)).then_some(name));
        }
        return Err(Error::new(
            format!("the character has no part or bone {}", quote(part)),
            format!("Name one of {}", known.join(", ")),
        ));
    }
    let share_of = |&vertex: &u32| {
        let vertex = &character.vertices()[vertex as usize];
        let held = vertex.bones.iter().zip(vertex.weights);
        held.filter(|(bone, _)| is_chosen[**bone as usize]).map(|held| held.1).sum::<f32>()
    };
    let shares: Vec<f32> =
        character.triangles().iter().map(|it| it.iter().map(share_of).sum::<f32>() / 3.0).collect();
    // A small bone of a coarse mesh may rule no triangle outright.
    let least = 0.5 * shares.iter().copied().fold(0.0, f32::max);
    if least <= 0.0 {
        return Err(Error::new(
            format!("no skin follows {}", quote(part)),
            "Name a bone above it, or paint weights for it",
        ));
    }
    Ok((0..).zip(shares).filter(|(_, share)| *share >= least).map(|it| it.0).collect())
}
