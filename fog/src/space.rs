//! How a host's world lies.

use glam::{DMat4, DVec3, Mat4, Vec3, Vec4};

/// The axis that points up in a host's world, which is right-handed and in metres.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Up {
    /// As in Houdini, glTF and Bevy.
    #[default]
    Y,
    /// As in Blender. What has Y up is turned about X, so that (x, y, z) becomes (x, -z, y).
    Z,
}

impl Up {
    /// From axes with Y up to the host's.
    pub fn turn(self) -> Mat4 {
        match self {
            Self::Y => Mat4::IDENTITY,
            Self::Z => Mat4::from_cols(Vec4::X, Vec4::Z, Vec4::NEG_Y, Vec4::W),
        }
    }

    /// The axis, at unit length.
    pub fn direction(self) -> Vec3 {
        self.turn().y_axis.truncate()
    }
}

/// A host's world against the fixed one, which has Y up and never shifts. Noise, a fluid and a view's
/// history lie in the fixed one, so a shift of the host's origin does not show.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Space {
    /// The host's.
    pub up: Up,
    /// How far the host's origin has moved since the start, along its own axes.
    pub origin: DVec3,
}

impl Space {
    /// From the host's world to the fixed one.
    pub fn fixed_from_world(&self) -> DMat4 {
        self.up.turn().transpose().as_dmat4() * DMat4::from_translation(self.origin)
    }
}
