//! The little vector arithmetic that shaping needs.

use std::ops::{Add, Mul, Sub};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Vector(pub [f64; 3]);

impl Vector {
    pub(super) fn dot(self, other: Self) -> f64 {
        self.0.iter().zip(other.0).map(|(a, b)| a * b).sum()
    }

    pub(super) fn cross(self, other: Self) -> Self {
        let ([ax, ay, az], [bx, by, bz]) = (self.0, other.0);
        Self([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])
    }

    /// Zero if it is not finite, so that one bad point cannot spoil a sum.
    pub(super) fn length(self) -> f64 {
        Some(self.dot(self).sqrt()).filter(|length| length.is_finite()).unwrap_or(0.0)
    }

    /// Zero if it has no direction.
    pub(super) fn unit(self) -> Self {
        if self.length() > 0.0 { self * self.length().recip() } else { Self::default() }
    }

    pub(super) fn narrow(self) -> [f32; 3] {
        self.0.map(|value| value as f32)
    }
}

impl Add for Vector {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|axis| self.0[axis] + other.0[axis]))
    }
}

impl Sub for Vector {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f64> for Vector {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        Self(self.0.map(|value| value * factor))
    }
}
