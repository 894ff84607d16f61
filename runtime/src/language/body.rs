//! The `body` node, which draws a character's skin.

use super::{Cast, Type};
use crate::codegen::Snippet;
use crate::document::{Node, Value};
use crate::problem::Span;

/// The settings that shade a pixel, with their types and defaults, in the order of `BodyLook`.
pub(crate) const BODY_SETTINGS: [(&str, Type, &str); 6] = [
    ("color", Type::VEC3, "skin.Cd"),
    ("emission", Type::VEC3, "0.0"),
    ("roughness", Type::F32, "0.5"),
    ("metallic", Type::F32, "0.0"),
    ("coat", Type::F32, "0.0"),
    ("subsurface", Type::F32, "0.0"),
];

#[derive(Debug)]
pub(crate) struct Body {
    pub span: Span,
    pub character: usize,
    pub casts_shadows: bool,
    pub cut: Option<Snippet>,
    /// What the author gave for each of [`BODY_SETTINGS`].
    pub settings: [Option<Snippet>; BODY_SETTINGS.len()],
}

impl Body {
    pub(super) fn read(node: Node, cast: &Cast) -> Option<Self> {
        let names = BODY_SETTINGS.map(|(name, ..)| name);
        node.allow(1, &[&names[..], &["cut", "shadow"]].concat());
        // Expressions are clamped on the GPU, but a plain number can be refused here.
        for (name, most) in
            [("roughness", 1.0), ("metallic", 1.0), ("coat", 1.0), ("subsurface", 1e3)]
        {
            if let Some(value) = node.property(name).filter(|value| value.is_one_number()) {
                value.number(0.0..=most);
            }
        }
        Some(Self {
            span: node.span(),
            casts_shadows: node.property("shadow").and_then(Value::flag).unwrap_or(true),
            cut: node.expression("cut"),
            settings: names.map(|name| node.expression(name)),
            character: cast.named_by(node.subject("body \"hero\"")?)?,
        })
    }
}
