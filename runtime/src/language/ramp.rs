//! The `ramp` node: a curve or a gradient.

use super::{Type, identifier};
use crate::codegen::Snippet;
use crate::document::Node;
use crate::problem::Span;

/// A ramp is compiled into its shaders, key by key.
const MAX_KEYS: usize = 64;

#[derive(Debug)]
pub(crate) struct Ramp {
    pub name: String,
    pub span: Span,
    pub ty: Type,
    pub interpolation: Interpolation,
    /// At least one, in order.
    pub keys: Vec<(f32, Snippet)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Interpolation {
    Constant,
    Linear,
    Smooth,
}

impl Ramp {
    pub(super) fn read(name: &str, node: Node) -> Option<Self> {
        node.allow_block(1, &["type", "interpolation", "doc"]);
        let (mut keys, mut widest) = (Vec::new(), None);
        for key in node.children() {
            let arguments: Vec<_> = key.arguments().collect();
            match (key.name(), &arguments[..]) {
                ("at", [place, value, ..]) => {
                    key.allow(2, &[]);
                    keys.extend(place.number(f32::MIN..=f32::MAX).zip(Some(value.snippet())));
                    widest =
                        widest.into_iter().chain([*value]).max_by_key(|it| Type::of(*it).width);
                }
                ("at", _) => key.fail("a key needs a place and a value", "For example: at 0.5 1.0"),
                _ => key.unknown("part of `ramp`", ["at"]),
            }
        }
        if !(1..=MAX_KEYS).contains(&node.children().count()) {
            let example = format!("For example: ramp \"{name}\" {{ at 0.0 1.0; at 1.0 0.0 }}");
            node.fail(format!("a ramp has 1 to {MAX_KEYS} keys"), example);
        }
        keys.sort_by(|a, b| a.0.total_cmp(&b.0));
        let choices = [
            ("linear", Interpolation::Linear),
            ("smooth", Interpolation::Smooth),
            ("constant", Interpolation::Constant),
        ];
        let interpolation = node
            .property("interpolation")
            .and_then(|value| value.choice("interpolation", &choices));
        let floats =
            node.property("type").and_then(|value| value.choice("type", &Type::NAMED[..4]));
        Some(Self {
            name: identifier(name, node)?,
            span: node.span(),
            ty: floats.unwrap_or(Type::floats(Type::of(widest?).width)),
            interpolation: interpolation.unwrap_or(Interpolation::Linear),
            keys: Some(keys).filter(|keys| !keys.is_empty())?,
        })
    }
}
