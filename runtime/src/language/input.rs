//! The inputs of modules and templates, and the values that a use gives them.

use super::{Type, identifier};
use crate::codegen::Snippet;
use crate::document::{Node, Value};

#[derive(Debug, Clone)]
pub(crate) struct Input {
    pub name: String,
    pub identifier: String,
    pub kind: InputKind,
    pub default: Option<Snippet>,
    /// The bound on a plain number, and whether it may be reached.
    least: Option<(f32, bool)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum InputKind {
    Value(Type),
    /// The name of something: `input.x` then stands for `ramp.NAME`, say.
    Name(&'static str),
}

/// An input with its value.
#[derive(Debug, Clone)]
pub(crate) struct Argument {
    pub identifier: String,
    pub kind: InputKind,
    pub value: Snippet,
}

impl Input {
    /// Adds the input that `node` declares to `inputs`.
    pub(super) fn read_into(inputs: &mut Vec<Self>, node: Node) -> Option<()> {
        node.allow(2, &["type", "doc", "min", "above"]);
        let name = node.subject("input \"strength\" 1.0")?.text()?;
        let identifier = identifier(name, node)?;
        if inputs.iter().any(|input| input.identifier == identifier) {
            let cause = format!("there is already an input `{name}`");
            node.fail(cause, "Rename or remove one of them.");
            return None;
        }
        let default = node.arguments().nth(1);
        let values = Type::NAMED.map(|(name, ty)| (name, InputKind::Value(ty)));
        let names = ["character", "field", "points", "ramp", "table", "volume"]
            .map(|name| (name, InputKind::Name(name)));
        let kinds = [&values[..], &names].concat();
        let kind = node.property("type").and_then(|value| value.choice("type", &kinds));
        let bound = |name| Some((node.property(name)?.number(f32::MIN..=f32::MAX)?, name == "min"));
        inputs.push(Self {
            least: bound("min").or_else(|| bound("above")),
            name: name.to_owned(),
            identifier,
            kind: kind.unwrap_or(InputKind::Value(default.map_or(Type::F32, Type::of))),
            default: default.map(Value::snippet),
        });
        Some(())
    }

    /// With the value `given` at `node`, or else its default.
    pub(super) fn bind(&self, given: Option<Value>, node: Node) -> Argument {
        let checked = |value: Value| match self.least {
            Some((least, is_allowed)) if value.refuse_under(least, is_allowed).is_none() => {
                Snippet::missing(value.span())
            }
            _ => value.snippet(),
        };
        let value = given.map(checked).or(self.default.clone()).unwrap_or_else(|| {
            node.require(&self.name, &format!("{} {}=...", node.name(), self.name));
            Snippet::missing(node.span())
        });
        Argument { identifier: self.identifier.clone(), kind: self.kind, value }
    }
}

/// A name, which in a template may be written as `input.x`.
pub(super) fn resolve_name(mut name: Snippet, inputs: &[Argument]) -> Snippet {
    let wanted = name.text.strip_prefix("input.");
    if let Some(input) = inputs.iter().find(|input| Some(input.identifier.as_str()) == wanted) {
        name = input.value.clone();
    }
    name
}
