//! A mesh with bones, fitted to a height: what effects bind to, collide with and draw.
//!
//! Model space is the pack's. Fitted space is that, scaled to a height and stood on the origin.

mod bind;
mod bind_fit;
mod bind_store;
mod bind_weights;
mod capsules;
mod grain;
mod grow;
mod mesh;
mod pose;
mod scatter;
mod skeleton;
mod streamlines;
mod surface;

use std::fmt;
use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3};

pub use self::bind::{Anchor, Anchors, BindBy, Binding, Bound};
pub use self::grow::Growth;
use crate::{Error, Pack, Result};

/// A skinned mesh in its rest pose, with its clips. A mesh with no skin has one bone.
/// Everything is in fitted space unless it says otherwise. Clones share the data.
#[derive(Clone)]
pub struct Character(Arc<Contents>);

struct Contents {
    pack: Pack,
    vertices: Vec<SkinVertex>,
    points: Vec<u32>,
    triangles: Vec<[u32; 3]>,
    neighbours: Vec<[u32; 3]>,
    bones: Vec<Bone>,
    /// For each bone: from the fitted rest pose to its own space.
    unbinds: Vec<Mat4>,
    capsules: Vec<BoneCapsule>,
    fitting: Mat4,
    height: f32,
    volume: f32,
}

/// How a pack becomes a [`Character`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Fit {
    /// Scales the rest pose to this many metres, and stands it centred on the origin.
    pub height: Option<f32>,
    /// The attribute that lays the skin flat. `None` takes `uv`, if there is one.
    pub unfolding: Option<String>,
    /// Each is a name, and the bones that have it together with all below them.
    pub parts: Vec<(String, Vec<String>)>,
}

/// A corner of the skin, in the rest pose.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SkinVertex {
    /// Metres.
    pub position: Vec3,
    /// It has a length of one, or is zero.
    pub normal: Vec3,
    /// Its place in the unfolding.
    pub uv: Vec2,
    /// `Cd`, or white.
    pub color: Vec3,
    /// The bone of each weight.
    pub bones: [u16; 8],
    /// Heaviest first, with zeros last. They add up to one.
    pub weights: [f32; 8],
}

/// One of the frames that the skin follows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bone {
    /// As the file has it.
    pub name: String,
    /// The nearest bone above it, which may come later in the list.
    pub parent: Option<usize>,
    /// The part that has it, or else its own name.
    pub part: String,
    /// From its own space to model space, which is not fitted.
    pub rest: Mat4,
}

/// A stand-in for the skin around a bone, in the rest pose. It moves by that bone's skinning matrix.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BoneCapsule {
    /// Its bone's number.
    pub bone: usize,
    /// One end of its axis.
    pub start: Vec3,
    /// The other end.
    pub end: Vec3,
    /// Metres.
    pub radius: f32,
}

impl Character {
    /// From the triangles of a pack's first frame. It verifies the pack first.
    pub fn new(pack: &Pack, fit: &Fit) -> Result<Self> {
        Self::build(pack, fit).map_err(|error| match pack.path() {
            Some(path) => error.in_file(path),
            None => error,
        })
    }

    fn build(pack: &Pack, fit: &Fit) -> Result<Self> {
        pack.verify()?;
        let mut skeleton = skeleton::Skeleton::of(pack)?;
        let mesh::Gathered { mut vertices, points, triangles } =
            mesh::gather(pack, fit, &mut skeleton)?;
        let bones = skeleton.into_bones(&fit.parts)?;
        let (fitting, height) = fitting(&vertices, fit.height)?;
        for vertex in &mut vertices {
            vertex.position = fitting.transform_point3(vertex.position);
        }
        Ok(Self(Arc::new(Contents {
            pack: pack.clone(),
            neighbours: mesh::neighbours(&vertices, &triangles),
            capsules: capsules::fit(&vertices, &triangles, bones.len()),
            unbinds: bones.iter().map(|bone| bone.rest.inverse() * fitting.inverse()).collect(),
            volume: mesh::volume(&vertices, &triangles),
            vertices,
            points,
            triangles,
            bones,
            fitting,
            height,
        })))
    }

    /// The corners that [`Self::triangles`] name.
    #[doc(hidden)]
    pub fn vertices(&self) -> &[SkinVertex] {
        &self.0.vertices
    }

    /// Counter-clockwise, seen from outside. There is at least one.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.0.triangles
    }

    /// Across the edge opposite each corner of each triangle: three times the triangle there, plus
    /// its corner opposite that edge, or else `u32::MAX`. Edges meet by position, so across seams.
    pub fn neighbours(&self) -> &[[u32; 3]] {
        &self.0.neighbours
    }

    /// The pack's, in its order, and then one named `root` if some vertex has no other.
    pub fn bones(&self) -> &[Bone] {
        &self.0.bones
    }

    /// At most 64, which together resemble the skin.
    #[doc(hidden)]
    pub fn capsules(&self) -> &[BoneCapsule] {
        &self.0.capsules
    }

    /// Of the rest pose, in metres.
    pub fn height(&self) -> f32 {
        self.0.height
    }

    /// The cubic metres that the rest pose encloses. It is rough if the skin has holes.
    pub fn volume(&self) -> f32 {
        self.0.volume
    }

    /// For each vertex, the number of its point in the pack.
    pub fn points(&self) -> &[u32] {
        &self.0.points
    }

    /// From model space to fitted space.
    pub fn fitting(&self) -> Mat4 {
        self.0.fitting
    }

    /// What it was made from.
    pub fn pack(&self) -> &Pack {
        &self.0.pack
    }
}

/// The matrix, and the height that it gives.
fn fitting(vertices: &[SkinVertex], height: Option<f32>) -> Result<(Mat4, f32)> {
    let positions = || vertices.iter().map(|vertex| vertex.position);
    let low = positions().fold(Vec3::INFINITY, Vec3::min);
    let high = positions().fold(Vec3::NEG_INFINITY, Vec3::max);
    let own = high.y - low.y;
    let Some(height) = height else { return Ok((Mat4::IDENTITY, own)) };
    if !(height.is_normal() && height > 0.0) {
        let cause = format!("the height {height} is not a positive number");
        return Err(Error::new(cause, "Give it in metres, such as 1.8"));
    }
    let feet = ((low + high) / 2.0).with_y(low.y);
    let fitting = Mat4::from_scale(Vec3::splat(height / own)) * Mat4::from_translation(-feet);
    if !(fitting.is_finite() && fitting.inverse().is_finite()) {
        return Err(Error::new(
            format!("the mesh is {own} m high, so it cannot be scaled to {height} m"),
            "Leave the height out, or say which axis is up",
        ));
    }
    Ok((fitting, height))
}

impl fmt::Debug for Character {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (triangles, bones) = (self.triangles().len(), self.bones().len());
        write!(f, "a character of {triangles} triangles and {bones} bones")
    }
}
