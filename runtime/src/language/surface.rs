//! The `surface` node.

use super::{Type, Volume};
use crate::codegen::Snippet;
use crate::document::{Node, Value};
use crate::problem::Span;

/// Its settings with their types and defaults, in the order that `write_surface` takes them.
pub(crate) const SURFACE_SETTINGS: [(&str, Type, &str); 10] = [
    ("iso", Type::F32, "0.5"),
    ("color", Type::VEC3, "1.0"),
    ("emission", Type::VEC3, "0.0"),
    ("roughness", Type::F32, "0.5"),
    ("metallic", Type::F32, "0.0"),
    ("tint", Type::F32, "1.0"),
    ("glow", Type::VEC2, "0.0"),
    ("coat", Type::F32, "0.0"),
    ("subsurface", Type::F32, "0.0"),
    ("occlusion", Type::F32, "1.0"),
];

#[derive(Debug)]
pub(crate) struct Surface {
    pub span: Span,
    pub volume: usize,
    pub casts_shadows: bool,
    /// What the author gave for each of [`SURFACE_SETTINGS`].
    pub settings: [Option<Snippet>; SURFACE_SETTINGS.len()],
}

impl Surface {
    pub(super) fn read(node: Node, volumes: &[Volume]) -> Option<Self> {
        let names = SURFACE_SETTINGS.map(|(name, ..)| name);
        node.allow(1, &[&names[..], &["shadow"]].concat());
        // Expressions are clamped on the GPU, but a plain number can be refused here.
        let shares =
            ["roughness", "metallic", "tint", "coat", "occlusion"].map(|it| (it, 0.0..=1.0));
        for (name, range) in
            [("iso", 1e-9..=f32::MAX), ("subsurface", 0.0..=1e3)].into_iter().chain(shares)
        {
            if let Some(value) = node.property(name).filter(|value| value.is_one_number()) {
                value.number(range);
            }
        }
        Some(Self {
            span: node.span(),
            casts_shadows: node.property("shadow").and_then(Value::flag).unwrap_or(true),
            settings: names.map(|name| node.expression(name)),
            volume: super::volume::named_by(node, volumes)?,
        })
    }
}
