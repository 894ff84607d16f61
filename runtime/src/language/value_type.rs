//! The types of attributes and inputs.

use std::fmt;

use crate::document::{Node, Value};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scalar {
    F32,
    I32,
    U32,
}

/// A WGSL scalar, or a vector of up to four.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Type {
    pub scalar: Scalar,
    pub width: u32,
}

impl Type {
    pub const F32: Self = Self::floats(1);
    pub const VEC3: Self = Self::floats(3);
    pub const I32: Self = Self { scalar: Scalar::I32, width: 1 };
    pub const U32: Self = Self { scalar: Scalar::U32, width: 1 };

    pub const fn floats(width: u32) -> Self {
        Self { scalar: Scalar::F32, width }
    }

    /// The node's `type`, or else as many floats as its default value has.
    pub fn declared(node: Node, default: Option<Value>) -> Self {
        let choices = [
            ("f32", Self::F32),
            ("vec2f", Self::floats(2)),
            ("vec3f", Self::VEC3),
            ("vec4f", Self::floats(4)),
            ("i32", Self::I32),
            ("u32", Self::U32),
        ];
        let written = node.property("type").and_then(|value| value.choice("type", &choices));
        let width = default.and_then(Value::components).map_or(1, |numbers| numbers.len().min(4));
        written.unwrap_or(Self::floats(width as u32))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = match self.scalar {
            Scalar::F32 => 'f',
            Scalar::I32 => 'i',
            Scalar::U32 => 'u',
        };
        match self.width {
            1 => write!(f, "{letter}32"),
            width => write!(f, "vec{width}{letter}"),
        }
    }
}
