//! The change between a source file's coordinates and Usva's: right-handed, Y up, metres.

use serde::{Deserialize, Serialize};

use crate::schema::Meaning;

/// The axis that points up in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Up {
    /// As in Houdini, glTF and Usva.
    Y,
    /// As in Blender and in surveys.
    Z,
}

/// Takes a source position to Usva's space: subtract `origin`, multiply by `scale`, and if Z is up,
/// turn (x, y, z) into (x, z, -y).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Transform {
    /// The source position that lies at Usva's origin.
    pub origin: [f64; 3],
    /// Metres per unit along each source axis. They differ where heights have their own unit.
    pub scale: [f64; 3],
    /// The source's up axis.
    pub up: Up,
}

impl Default for Transform {
    fn default() -> Self {
        Self { origin: [0.0; 3], scale: [1.0; 3], up: Up::Y }
    }
}

impl Transform {
    /// A source position in Usva's space.
    pub fn to_usva(&self, position: [f64; 3]) -> [f64; 3] {
        self.turn(std::array::from_fn(|i| (position[i] - self.origin[i]) * self.scale[i]))
    }

    /// A position of Usva's in the source's coordinates.
    pub fn to_source(&self, position: [f64; 3]) -> [f64; 3] {
        let turned = self.turn_back(position);
        std::array::from_fn(|i| turned[i] / self.scale[i] + self.origin[i])
    }

    fn turn(&self, [x, y, z]: [f64; 3]) -> [f64; 3] {
        match self.up {
            Up::Y => [x, y, z],
            Up::Z => [x, z, 0.0 - y],
        }
    }

    fn turn_back(&self, [x, y, z]: [f64; 3]) -> [f64; 3] {
        match self.up {
            Up::Y => [x, y, z],
            Up::Z => [x, 0.0 - z, y],
        }
    }

    /// The part of the transform that acts on values of this meaning.
    pub(crate) fn for_meaning(&self, meaning: Meaning) -> Self {
        let identity = Self::default();
        match meaning {
            Meaning::None => identity,
            Meaning::Position => *self,
            Meaning::Vector => Self { scale: self.scale, up: self.up, ..identity },
            // Unequal scales only reconcile units, so they leave true directions alone.
            Meaning::Normal => Self { up: self.up, ..identity },
            // The third axis is never in degrees.
            Meaning::Length => Self { scale: [self.scale[2]; 3], ..identity },
        }
    }

    pub(crate) fn changes(&self, meaning: Meaning) -> bool {
        self.for_meaning(meaning) != Self::default()
    }

    /// Takes source values to Usva's space, in place.
    pub(crate) fn apply(&self, meaning: Meaning, values: &mut [f64]) {
        let part = self.for_meaning(meaning);
        match meaning {
            Meaning::Length => values.iter_mut().for_each(|value| *value *= part.scale[0]),
            _ => values.as_chunks_mut().0.iter_mut().for_each(|v| *v = part.to_usva(*v)),
        }
    }

    /// Takes Usva's values back to the source's coordinates, in place.
    pub(crate) fn undo(&self, meaning: Meaning, values: &mut [f64]) {
        let part = self.for_meaning(meaning);
        match meaning {
            Meaning::Length => values.iter_mut().for_each(|value| *value /= part.scale[0]),
            _ => values.as_chunks_mut().0.iter_mut().for_each(|v| *v = part.to_source(*v)),
        }
    }
}
