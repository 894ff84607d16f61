//! The `points` node: where points come from, and what happens to them.

use usva_ingest::{ImportOptions, Pack, Up};

use super::{Module, Type, identifier};
use crate::Resolver;
use crate::codegen::Snippet;
use crate::document::Node;
use crate::problem::Span;

#[derive(Debug)]
pub(crate) struct System {
    pub name: String,
    pub span: Span,
    /// Missing only after a reported fault.
    pub pack: Option<Pack>,
    pub declared: Vec<Declared>,
    pub spawn: Vec<Action>,
    /// Without an `update` block the points never move.
    pub update: Option<Vec<Action>>,
}

/// An attribute that the author adds.
#[derive(Debug)]
pub(crate) struct Declared {
    pub name: String,
    pub ty: Type,
    pub span: Span,
    pub initial: Option<Snippet>,
}

#[derive(Debug)]
pub(crate) enum Action {
    Call { module: usize, arguments: Vec<Snippet> },
    Set { attribute: String, value: Snippet },
    Wgsl(Snippet),
}

impl System {
    pub(super) fn read(
        name: &str,
        node: Node,
        modules: &[Module],
        resolver: &dyn Resolver,
    ) -> Self {
        node.allow_block(1, &[]);
        let mut system = Self {
            name: name.to_owned(),
            span: node.span(),
            pack: None,
            declared: Vec::new(),
            spawn: Vec::new(),
            update: None,
        };
        let mut sources = 0;
        for child in node.children() {
            match child.name() {
                "from" if sources > 0 => {
                    child.fail(
                        "points come from one file",
                        "Join files with `usva import A B -o both.usva`.",
                    );
                }
                "from" => {
                    sources += 1;
                    system.pack = read_source(child, resolver);
                }
                "attribute" => system.declared.extend(Declared::read(child)),
                "spawn" => system.spawn.extend(read_actions(child, modules)),
                "update" => {
                    system.update.get_or_insert_default().extend(read_actions(child, modules))
                }
                _ => child.unknown("part of `points`", ["from", "attribute", "spawn", "update"]),
            }
        }
        if sources == 0 {
            node.fail(
                format!("the points `{name}` come from nowhere"),
                "Add a line such as: from \"scan.ply\"",
            );
        }
        system
    }
}

fn read_source(node: Node, resolver: &dyn Resolver) -> Option<Pack> {
    node.allow(1, &["up", "scale", "resample", "scatter"]);
    let file = node.subject("from \"scan.ply\"")?;
    let mut options = ImportOptions::default();
    options.up =
        node.property("up").and_then(|value| value.choice("axis", &[("y", Up::Y), ("z", Up::Z)]));
    options.scale = node.property("scale").and_then(|value| value.number(1e-9..=1e9)).map(decimal);
    options.resample =
        node.property("resample").and_then(|value| value.number(1e-9..=1e9)).map(decimal);
    options.scatter = node
        .property("scatter")
        .and_then(|value| value.number(1.0..=1e7))
        .map(|count| count as usize);
    let pack = resolver.points(file.text()?, &options);
    pack.map_err(|error| file.fail("these points cannot be read", error.to_string())).ok()
}

/// The `f64` that the author wrote, so that 0.01 scales as it does in `usva import`.
fn decimal(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(number.into())
}

impl Declared {
    fn read(node: Node) -> Option<Self> {
        node.allow(2, &["type"]);
        let name = identifier(node.subject("attribute \"heat\" 0.0")?.text()?, node)?;
        let initial = node.arguments().nth(1);
        Some(Self {
            name,
            ty: Type::declared(node, initial),
            span: node.span(),
            initial: initial.map(|value| value.snippet()),
        })
    }
}

fn read_actions(block: Node, modules: &[Module]) -> Vec<Action> {
    block.allow_block(0, &[]);
    let mut actions = Vec::new();
    for node in block.children() {
        match (node.name(), modules.iter().position(|module| module.name == node.name())) {
            ("set", _) => {
                node.allow(0, &node.properties().map(|(name, _)| name).collect::<Vec<_>>());
                actions.extend(node.properties().filter_map(|(name, value)| {
                    Some(Action::Set { attribute: identifier(name, node)?, value: value.snippet() })
                }));
            }
            ("wgsl", _) => {
                node.allow(1, &[]);
                actions.extend(
                    node.subject("wgsl \"p.v.y = 0.0;\"").map(|code| Action::Wgsl(code.snippet())),
                );
            }
            (name, Some(module)) if block.name() == "spawn" && modules[module].spawn.is_none() => {
                node.fail(
                    format!("`{name}` does nothing at spawn"),
                    "Move it into the `update` block.",
                );
            }
            (_, Some(module)) => {
                actions.push(Action::Call { module, arguments: modules[module].arguments(node) })
            }
            (_, None) => node.unknown(
                "module",
                modules.iter().map(|module| module.name.as_str()).chain(["set", "wgsl"]),
            ),
        }
    }
    actions
}
