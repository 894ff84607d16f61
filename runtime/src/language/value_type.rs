//! The types of attributes and inputs.

use std::fmt;

use crate::document::{Node, Value};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scalar {
    F32,
    I32,
    U32,
    Bool,
}

/// A WGSL scalar, or a vector of up to four. A file may also have matrices of 9 or 16 floats.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Type {
    pub scalar: Scalar,
    pub width: u32,
}

impl Type {
    pub const F32: Self = Self::floats(1);
    pub const VEC2: Self = Self::floats(2);
    pub const VEC3: Self = Self::floats(3);
    pub const VEC4: Self = Self::floats(4);
    pub const BOOL: Self = Self { scalar: Scalar::Bool, width: 1 };
    pub const I32: Self = Self { scalar: Scalar::I32, width: 1 };
    pub const U32: Self = Self { scalar: Scalar::U32, width: 1 };

    pub const fn floats(width: u32) -> Self {
        Self { scalar: Scalar::F32, width }
    }

    pub const NAMED: [(&str, Self); 7] = [
        ("f32", Self::F32),
        ("vec2f", Self::floats(2)),
        ("vec3f", Self::VEC3),
        ("vec4f", Self::VEC4),
        ("i32", Self::I32),
        ("u32", Self::U32),
        ("bool", Self::BOOL),
    ];

    pub fn matrix_side(self) -> Option<u32> {
        [3, 4].into_iter().find(|side| self == Self::floats(side * side))
    }

    /// The node's `type`, or else that of its default value.
    pub fn declared(node: Node, default: Option<Value>) -> Self {
        let written = node.property("type").and_then(|value| value.choice("type", &Self::NAMED));
        written.unwrap_or(default.map_or(Self::F32, Self::of))
    }

    /// As far as a value shows it: a flag, a name, plain numbers or a `vec3f(...)`. Otherwise one float.
    pub fn of(value: Value) -> Self {
        if value.as_flag().is_some() {
            return Self::BOOL;
        }
        let text = value.snippet().text;
        if text
            .trim()
            .strip_prefix('\'')
            .is_some_and(|rest| rest.find('\'') == rest.len().checked_sub(1))
        {
            return Self::I32;
        }
        let constructed = Self::NAMED[1..4].iter().find(|(name, _)| text.trim().starts_with(name));
        let listed = || Self::floats(value.snippet().arguments().clamp(1, 4) as u32);
        constructed.map_or_else(listed, |(_, ty)| *ty)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(side) = self.matrix_side() {
            return write!(f, "mat{side}x{side}f");
        }
        let letter = match self.scalar {
            Scalar::F32 => 'f',
            Scalar::I32 => 'i',
            Scalar::U32 => 'u',
            Scalar::Bool => return f.write_str("bool"),
        };
        match self.width {
            1 => write!(f, "{letter}32"),
            width => write!(f, "vec{width}{letter}"),
        }
    }
}
