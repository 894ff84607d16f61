//! Affine transforms.

use std::array::from_fn;
use std::ops::Mul;

type Triple = [f64; 3];

/// Where the three axes go, and then the origin.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Matrix([Triple; 4]);

impl Matrix {
    pub(super) const IDENTITY: Self =
        Self([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0; 3]]);

    pub(super) fn from_columns(numbers: [f64; 16]) -> Self {
        Self(from_fn(|column| from_fn(|row| numbers[4 * column + row])))
    }

    pub(super) fn to_columns(self) -> [f64; 16] {
        from_fn(|at| self.0[at / 4].get(at % 4).copied().unwrap_or(f64::from(at == 15)))
    }

    /// How far their axes lie apart, in lengths of the other's.
    pub(super) fn gap_in_axes(&self, other: &Self) -> f64 {
        let pairs = self.0[..3].as_flattened().iter().zip(other.0.as_flattened());
        pairs.map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt() / other.determinant().abs().cbrt()
    }

    /// Whether they differ by no more than the rounding in a file.
    pub(super) fn resembles(&self, other: &Self) -> bool {
        let scale = self.determinant().abs().cbrt();
        self.0.iter().zip(&other.0).all(|(a, b)| {
            let gap = from_fn(|row| a[row] - b[row]);
            dot(gap, gap).sqrt() <= 1e-4 * dot(*a, *a).sqrt().max(scale)
        })
    }

    /// Scales, then turns, then moves.
    pub(super) fn from_parts(
        translation: Option<Triple>,
        rotation: Option<[f64; 4]>,
        scale: Option<Triple>,
    ) -> Self {
        let [x, y, z, w] = rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]);
        // Dividing by the squared length forgives a quaternion that was rounded.
        let k =
            Some(2.0 / (x * x + y * y + z * z + w * w)).filter(|k| k.is_finite()).unwrap_or(0.0);
        let axes = [
            [1.0 - k * (y * y + z * z), k * (x * y + z * w), k * (x * z - y * w)],
            [k * (x * y - z * w), 1.0 - k * (x * x + z * z), k * (y * z + x * w)],
            [k * (x * z + y * w), k * (y * z - x * w), 1.0 - k * (x * x + y * y)],
        ];
        let scale = scale.unwrap_or([1.0; 3]);
        let [x, y, z] = from_fn(|axis| axes[axis].map(|value| value * scale[axis]));
        Self([x, y, z, translation.unwrap_or_default()])
    }

    pub(super) fn add_weighted(&mut self, other: &Self, weight: f64) {
        let pairs = self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened());
        pairs.for_each(|(sum, value)| *sum += weight * value);
    }

    pub(super) fn vector(&self, vector: Triple) -> Triple {
        from_fn(|row| (0..3).map(|axis| self.0[axis][row] * vector[axis]).sum())
    }

    pub(super) fn point(&self, point: Triple) -> Triple {
        let moved = self.vector(point);
        from_fn(|row| moved[row] + self.0[3][row])
    }

    /// Of unit length, and still at right angles to the surface.
    pub(super) fn normal(&self, normal: Triple) -> Triple {
        let ([x, y, z], sign) = (self.cofactors(), self.determinant().signum());
        unit(Self([x, y, z, [0.0; 3]]).vector(normal).map(|value| sign * value))
    }

    /// Negative for a mirror.
    /// None at all if it flattens.
    pub(super) fn rotation(&self) -> glam::DQuat {
        let (_, turn, _) =
            glam::DMat4::from_cols_array(&self.to_columns()).to_scale_rotation_translation();
        Some(turn.normalize()).filter(|turn| turn.is_finite()).unwrap_or_default()
    }

    pub(super) fn determinant(&self) -> f64 {
        dot(self.0[0], cross(self.0[1], self.0[2]))
    }

    /// `None` if it flattens space.
    pub(super) fn inverse(&self) -> Option<Self> {
        let determinant = Some(self.determinant()).filter(|value| value.is_normal())?;
        let rows = self.cofactors().map(|row| row.map(|value| value / determinant));
        let [x, y, z] = from_fn(|column| rows.map(|row| row[column]));
        Some(Self([x, y, z, rows.map(|row| -dot(row, self.0[3]))]))
    }

    fn cofactors(&self) -> [Triple; 3] {
        from_fn(|axis| cross(self.0[(axis + 1) % 3], self.0[(axis + 2) % 3]))
    }
}

impl Mul for Matrix {
    type Output = Self;

    fn mul(self, Self([x, y, z, origin]): Self) -> Self {
        Self([self.vector(x), self.vector(y), self.vector(z), self.point(origin)])
    }
}

pub(super) fn unit(vector: Triple) -> Triple {
    let length = dot(vector, vector).sqrt();
    if length > 0.0 { vector.map(|value| value / length) } else { vector }
}

fn dot(a: Triple, b: Triple) -> f64 {
    (0..3).map(|axis| a[axis] * b[axis]).sum()
}

fn cross(a: Triple, b: Triple) -> Triple {
    from_fn(|axis| a[(axis + 1) % 3] * b[(axis + 2) % 3] - a[(axis + 2) % 3] * b[(axis + 1) % 3])
}
