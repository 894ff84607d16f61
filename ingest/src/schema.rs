//! What a column is: whose it is, how it is stored and what it means.
//!
//! Everything in a pack is a column: attributes, groups, topology, frames and skin bindings.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::numbers::Storage;

/// The widest tuple. It keeps every size calculation far from overflow.
pub(crate) const MAX_WIDTH: usize = 4096;

/// The kind of element that an attribute or a group belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Class {
    /// A position in space.
    Point,
    /// One use of a point by a primitive.
    Vertex,
    /// A curve or a triangle.
    Primitive,
    /// The geometry as a whole: at most one element a frame.
    Detail,
    /// A moment in a sequence.
    Frame,
    /// A bone that points are bound to. All frames share the bones.
    Bone,
}

impl Class {
    pub(crate) const ALL: [Self; 6] =
        [Self::Point, Self::Vertex, Self::Primitive, Self::Detail, Self::Frame, Self::Bone];
    /// The classes whose elements are divided among frames.
    pub(crate) const PER_FRAME: [Self; 4] =
        [Self::Point, Self::Vertex, Self::Primitive, Self::Detail];
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// The number of elements in each class, in the order of [`Class::ALL`].
pub(crate) type Counts = [usize; 6];

/// Each role has its own names, so a file's attribute never collides with a group or the topology.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Role {
    Attribute,
    /// One `u8` an element, 1 for members.
    Group,
    /// One of [`Structure`].
    Structure,
}

/// How stored numbers become values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Encoding {
    Plain,
    /// A `u8` or `u16` whose largest value stands for 1.
    Unorm,
    /// As `Unorm`, under the sRGB curve.
    Srgb,
    /// An `i32` index into the column's strings, or -1 for none.
    String,
}

/// How values respond to a change of axes and units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Meaning {
    None,
    Position,
    Vector,
    Normal,
    Length,
    /// A quaternion: x, y, z, w.
    Rotation,
    /// A column-major matrix that takes positions into a space of their own.
    InverseBind,
}

impl Meaning {
    /// The numbers that change together.
    pub(crate) fn width(self) -> usize {
        match self {
            Self::None | Self::Length => 1,
            Self::Position | Self::Vector | Self::Normal => 3,
            Self::Rotation => 4,
            Self::InverseBind => 16,
        }
    }

    /// The meaning that Houdini's conventions give to a name.
    fn of(name: &str, width: usize) -> Self {
        match (name, width) {
            ("P" | "rest", 3) => Self::Position,
            ("v" | "accel" | "force", 3) => Self::Vector,
            ("N" | "up" | "curve_tangent", 3) => Self::Normal,
            ("pscale" | "width", 1) => Self::Length,
            ("orient", 4) => Self::Rotation,
            _ => Self::None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Schema {
    pub class: Class,
    pub role: Role,
    pub name: String,
    pub storage: Storage,
    /// Numbers in a tuple.
    pub width: usize,
    /// Whether an element has any number of tuples, and not exactly one.
    pub array: bool,
    pub encoding: Encoding,
    pub meaning: Meaning,
}

impl Schema {
    /// A plain attribute, with the meaning that its name suggests.
    pub(crate) fn attribute(class: Class, name: &str, storage: Storage, width: usize) -> Self {
        Self {
            class,
            role: Role::Attribute,
            name: name.to_owned(),
            storage,
            width,
            array: false,
            encoding: Encoding::Plain,
            meaning: Meaning::of(name, width),
        }
    }

    pub(crate) fn position(storage: Storage) -> Self {
        Self::attribute(Class::Point, "P", storage, 3)
    }

    pub(crate) fn is(&self, class: Class, role: Role, name: &str) -> bool {
        self.class == class && self.role == role && self.name == name
    }

    pub(crate) fn is_position(&self) -> bool {
        self.is(Class::Point, Role::Attribute, "P")
    }

    pub(crate) fn tuple_size(&self) -> usize {
        self.width * self.storage.size()
    }

    /// Whether the fields agree with each other. Schemas that come from files must be asked.
    pub(crate) fn is_consistent(&self) -> bool {
        let encodable = match self.encoding {
            Encoding::Plain => true,
            Encoding::Unorm | Encoding::Srgb => matches!(self.storage, Storage::U8 | Storage::U16),
            Encoding::String => self.storage == Storage::I32,
        };
        let meaningful = match self.meaning {
            Meaning::None => true,
            Meaning::Length => self.encoding == Encoding::Plain,
            other => self.encoding == Encoding::Plain && self.width == other.width(),
        };
        let is_single = !self.array && self.encoding == Encoding::Plain;
        let fits_role = match self.role {
            Role::Attribute => {
                self.meaning != Meaning::InverseBind
                    && (!self.is_position() || is_single && self.width == 3)
            }
            Role::Group => is_single && self.storage == Storage::U8 && self.width == 1,
            Role::Structure => Structure::ALL.iter().any(|known| *self == known.schema(self.width)),
        };
        (1..=MAX_WIDTH).contains(&self.width) && encodable && meaningful && fits_role
    }

    /// Such as `u8 x 3, sRGB`.
    pub(crate) fn describe(&self) -> String {
        let mut text = match self.encoding {
            Encoding::String => "string".to_owned(),
            _ => format!("{:?}", self.storage).to_lowercase(),
        };
        if self.width > 1 {
            text += &format!(" x {}", self.width);
        }
        text += if self.array { " array" } else { "" };
        text + match self.encoding {
            Encoding::Srgb => ", sRGB",
            Encoding::Unorm => ", 0 to 1",
            _ => "",
        }
    }
}

/// The columns whose meaning the pack format fixes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Structure {
    /// The point of each vertex, counted from the first point of its frame.
    VertexPoint,
    /// One of [`primitive_kind`].
    PrimitiveKind,
    /// Primitives take their frame's vertices in order, this many each.
    PrimitiveVertices,
    /// Seconds.
    FrameTime,
    /// Frames take the elements of [`Class::PER_FRAME`] in order, this many each.
    FrameCounts,
    BoneName,
    /// Column-major, from Usva's space to the bone's.
    BoneInverseBind,
    /// As wide as the most bones that a point has; -1 in unused slots.
    PointBones,
    PointWeights,
}

/// The values of [`Structure::PrimitiveKind`].
pub(crate) mod primitive_kind {
    pub(crate) const OPEN_CURVE: u8 = 0;
    pub(crate) const CLOSED_CURVE: u8 = 1;
    pub(crate) const TRIANGLE: u8 = 2;
}

impl Structure {
    const ALL: [Self; 9] = [
        Self::VertexPoint,
        Self::PrimitiveKind,
        Self::PrimitiveVertices,
        Self::FrameTime,
        Self::FrameCounts,
        Self::BoneName,
        Self::BoneInverseBind,
        Self::PointBones,
        Self::PointWeights,
    ];

    /// `slots` is the width of the two skin columns on points. The others have fixed widths.
    pub(crate) fn schema(self, slots: usize) -> Schema {
        let (class, name, storage, width) = match self {
            Self::VertexPoint => (Class::Vertex, "point", Storage::U32, 1),
            Self::PrimitiveKind => (Class::Primitive, "kind", Storage::U8, 1),
            Self::PrimitiveVertices => (Class::Primitive, "vertices", Storage::U32, 1),
            Self::FrameTime => (Class::Frame, "time", Storage::F64, 1),
            Self::FrameCounts => (Class::Frame, "counts", Storage::U32, 4),
            Self::BoneName => (Class::Bone, "name", Storage::I32, 1),
            Self::BoneInverseBind => (Class::Bone, "inverse_bind", Storage::F32, 16),
            Self::PointBones => (Class::Point, "bones", Storage::I32, slots),
            Self::PointWeights => (Class::Point, "weights", Storage::F32, slots),
        };
        let encoding = if self == Self::BoneName { Encoding::String } else { Encoding::Plain };
        let meaning =
            if self == Self::BoneInverseBind { Meaning::InverseBind } else { Meaning::None };
        Schema {
            role: Role::Structure,
            encoding,
            meaning,
            ..Schema::attribute(class, name, storage, width)
        }
    }

    pub(crate) fn describes(self, schema: &Schema) -> bool {
        schema.role == Role::Structure && *schema == self.schema(schema.width)
    }
}
