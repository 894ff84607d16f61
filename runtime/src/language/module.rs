//! Reusable behaviours. The built-in ones are written like any other, in `library/`.

use super::{Type, identifier, named};
use crate::codegen::Snippet;
use crate::document::{Document, Node};

const LIBRARY: [(&str, &str); 1] =
    [("library/forces.kdl", include_str!("../../library/forces.kdl"))];

#[derive(Debug, Clone)]
pub(crate) struct Module {
    pub name: String,
    pub inputs: Vec<Input>,
    /// WGSL statements that run once for each point.
    pub spawn: Option<Snippet>,
    /// WGSL statements that run each step.
    pub update: Option<Snippet>,
}

#[derive(Debug, Clone)]
pub(crate) struct Input {
    pub name: String,
    pub identifier: String,
    pub ty: Type,
    pub default: Option<Snippet>,
}

pub(super) fn library() -> Vec<Module> {
    let read = |(name, text)| {
        let document = Document::parse(name, text)?;
        let modules: Vec<_> =
            named(&document, "module").map(|(name, node)| Module::read(name, node)).collect();
        document.finish().map(|()| modules)
    };
    LIBRARY
        .into_iter()
        .flat_map(|file| read(file).expect("the built-in library is valid"))
        .collect()
}

impl Module {
    pub(super) fn read(name: &str, node: Node) -> Self {
        node.allow_block(1, &["doc"]);
        let mut module =
            Self { name: name.to_owned(), inputs: Vec::new(), spawn: None, update: None };
        for child in node.children() {
            let part = match child.name() {
                "spawn" => &mut module.spawn,
                "update" => &mut module.update,
                "input" => {
                    module.inputs.extend(Input::read(child, &module.inputs));
                    continue;
                }
                _ => {
                    child.unknown("part of a module", ["input", "spawn", "update"]);
                    continue;
                }
            };
            child.allow(1, &[]);
            if part.is_some() {
                child.fail(
                    format!("the module has two `{}` parts", child.name()),
                    "Join them into one.",
                );
            }
            *part = child.subject("update \"accelerate(up);\"").map(|code| code.snippet());
        }
        module
    }

    /// The expression for each input at a use of the module: by position, by name or by default.
    pub(super) fn arguments(&self, call: Node) -> Vec<Snippet> {
        let names: Vec<_> = self.inputs.iter().map(|input| input.name.as_str()).collect();
        call.allow(names.len(), &names);
        let argument = |(index, input): (usize, &Input)| {
            let given = call.property(&input.name).or(call.arguments().nth(index));
            given.map(|value| value.snippet()).or(input.default.clone()).or_else(|| {
                call.require(&input.name, &format!("{} {}=1.0", self.name, input.name))
                    .map(|value| value.snippet())
            })
        };
        self.inputs.iter().enumerate().filter_map(argument).collect()
    }
}

impl Input {
    fn read(node: Node, earlier: &[Self]) -> Option<Self> {
        node.allow(2, &["type", "doc"]);
        let name = node.subject("input \"strength\" 1.0")?.text()?;
        let identifier = identifier(name, node)?;
        if earlier.iter().any(|input| input.identifier == identifier) {
            node.fail(
                format!("there is already an input `{name}`"),
                "Rename or remove one of them.",
            );
        }
        let default = node.arguments().nth(1);
        let ty = Type::declared(node, default);
        Some(Self {
            name: name.to_owned(),
            identifier,
            ty,
            default: default.map(|value| value.snippet()),
        })
    }
}
