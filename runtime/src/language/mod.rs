//! The effect language: from a document to a checked description of points, volumes and fog.

mod module;
mod param;
mod points;
mod value_type;
mod volume;

pub(crate) use module::Module;
pub use param::Param;
pub(crate) use points::{Action, System};
pub(crate) use value_type::{Scalar, Type};
pub(crate) use volume::{MEDIUM_SETTINGS, Splat, Volume};

use crate::Resolver;
use crate::document::{Document, Node};

#[derive(Debug, Default)]
pub(crate) struct Description {
    pub params: Vec<Param>,
    pub modules: Vec<Module>,
    pub systems: Vec<System>,
    pub volumes: Vec<Volume>,
}

impl Description {
    /// Faults go to the document. Order in the file does not matter.
    pub fn read(document: &Document, resolver: &dyn Resolver) -> Self {
        // `stage` belongs to the host.
        const NODES: [&str; 7] = ["param", "module", "points", "volume", "fog", "mist", "stage"];
        for node in document.nodes().filter(|node| !NODES.contains(&node.name())) {
            node.unknown("top-level node", NODES);
        }
        let params =
            named(document, "param").filter_map(|(name, node)| Param::read(name, node)).collect();
        let mut modules = module::library();
        for (name, node) in named(document, "module") {
            modules.retain(|module| module.name != name);
            modules.push(Module::read(name, node));
        }
        let systems = named(document, "points")
            .map(|(name, node)| System::read(name, node, &modules, resolver));
        let systems: Vec<_> = systems.collect();
        let mut volumes: Vec<_> = named(document, "volume")
            .map(|(name, node)| Volume::read(name, node, &systems))
            .collect();
        for (_, node) in named(document, "fog") {
            volume::read_fog(node, &mut volumes);
        }
        volumes.extend(
            document
                .nodes()
                .filter(|node| node.name() == "mist")
                .map(|node| volume::read_mist(node, &systems)),
        );
        Self { params, modules, systems, volumes }
    }
}

/// The nodes of one kind with their names, which must differ.
fn named<'a>(document: &'a Document, kind: &'a str) -> impl Iterator<Item = (&'a str, Node<'a>)> {
    let mut taken = Vec::new();
    document.nodes().filter(move |node| node.name() == kind).filter_map(move |node| {
        let subject = node.subject(&format!("{kind} \"name\""))?;
        let name = subject.text()?;
        if taken.contains(&name) {
            subject.fail(
                format!("there is already a `{kind}` named `{name}`"),
                "Rename or remove one of them.",
            );
            return None;
        }
        taken.push(name);
        Some((name, node))
    })
}

/// The name as expressions spell it, with `_` for `-`. Reports a name that they cannot spell.
fn identifier(name: &str, node: Node) -> Option<String> {
    let spelt = name.replace('-', "_");
    let valid = spelt.starts_with(|first: char| first.is_ascii_alphabetic())
        && spelt.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if !valid {
        node.fail(
            format!("expressions cannot spell the name `{name}`"),
            "Use a letter, then letters, digits, `_` and `-`.",
        );
    }
    valid.then_some(spelt)
}
