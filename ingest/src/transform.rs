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

    /// Follows a quaternion with a quarter turn about x, in the direction of `sign`, if Z is up.
    fn turn_rotation(&self, rotation: &mut [f64; 4], sign: f64) {
        if self.up == Up::Z {
            let [x, y, z, w] = rotation.map(|value| value * std::f64::consts::FRAC_1_SQRT_2);
            *rotation = [x + sign * w, y - sign * z, z + sign * y, w - sign * x];
        }
    }

    /// Makes a matrix start from Usva's space. Its own space keeps its axes, but is now in metres.
    fn rebind(&self, matrix: &mut [f64; 16]) {
        let old = *matrix;
        let through = |position: [f64; 3]| {
            let [x, y, z] = self.to_source(position);
            [0, 1, 2].map(|row| {
                (old[row] * x + old[4 + row] * y + old[8 + row] * z + old[12 + row]) * self.scale[2]
            })
        };
        let origin = through([0.0; 3]);
        for (column, axis) in
            [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].into_iter().enumerate()
        {
            (0..3).for_each(|row| matrix[4 * column + row] = through(axis)[row] - origin[row]);
        }
        matrix[12..15].copy_from_slice(&origin);
    }

    /// The part of the transform that acts on values of this meaning.
    pub(crate) fn for_meaning(&self, meaning: Meaning) -> Self {
        let identity = Self::default();
        match meaning {
            Meaning::None => identity,
            Meaning::Position | Meaning::InverseBind => *self,
            Meaning::Vector => Self { scale: self.scale, up: self.up, ..identity },
            // Unequal scales only reconcile units, so they leave true directions alone.
            Meaning::Normal | Meaning::Rotation => Self { up: self.up, ..identity },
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
            Meaning::Rotation => {
                values.as_chunks_mut().0.iter_mut().for_each(|q| part.turn_rotation(q, -1.0))
            }
            Meaning::InverseBind => {
                values.as_chunks_mut().0.iter_mut().for_each(|m| part.rebind(m))
            }
            _ => values.as_chunks_mut().0.iter_mut().for_each(|v| *v = part.to_usva(*v)),
        }
    }

    /// Takes Usva's values back to the source's coordinates, in place.
    pub(crate) fn undo(&self, meaning: Meaning, values: &mut [f64]) {
        let part = self.for_meaning(meaning);
        match meaning {
            Meaning::Length => values.iter_mut().for_each(|value| *value /= part.scale[0]),
            Meaning::Rotation => {
                values.as_chunks_mut().0.iter_mut().for_each(|q| part.turn_rotation(q, 1.0))
            }
            _ => values.as_chunks_mut().0.iter_mut().for_each(|v| *v = part.to_source(*v)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SURVEY: Transform =
        Transform { origin: [100.0, 200.0, 300.0], scale: [0.5; 3], up: Up::Z };

    #[test]
    fn a_rotation_turns_things_as_the_transform_does() {
        // A third of a turn about the diagonal takes x to y, which is Usva's -z.
        let mut rotation = [0.5; 4];
        SURVEY.apply(Meaning::Rotation, &mut rotation);
        let [x, y, z, w] = rotation;
        let turned_x = [1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y + z * w), 2.0 * (x * z - y * w)];
        assert!(
            turned_x.iter().zip([0.0, 0.0, -1.0]).all(|(a, b)| (a - b).abs() < 1e-12),
            "{turned_x:?}"
        );
        SURVEY.undo(Meaning::Rotation, &mut rotation);
        assert!(rotation.iter().all(|value| (value - 0.5).abs() < 1e-12));
    }

    #[test]
    fn a_point_keeps_its_place_on_its_bone() {
        let mut matrix = [
            0.0, 1.0, 0.0, 0.0, -1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 200.0, -100.0, -300.0, 1.0,
        ];
        SURVEY.apply(Meaning::InverseBind, &mut matrix);
        let [x, y, z] = SURVEY.to_usva([102.0, 204.0, 306.0]);
        let on_bone = [0, 1, 2].map(|row| {
            matrix[row] * x + matrix[4 + row] * y + matrix[8 + row] * z + matrix[12 + row]
        });
        assert_eq!(on_bone, [-2.0, 1.0, 3.0]);
    }
}
