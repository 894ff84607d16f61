//! The lines of a `spawn`, `update`, `stage` or `emit` block.

use std::sync::Arc;

use super::input::resolve_name;
use super::{Argument, InputKind, Module, identifier};
use crate::codegen::Snippet;
use crate::document::Node;
use crate::problem::{Span, suggest};

#[derive(Debug)]
pub(crate) enum Action {
    Call(Call),
    Set { attribute: String, name: Span, value: Snippet },
    Wgsl(Snippet),
}

/// One use of a module.
#[derive(Debug)]
pub(crate) struct Call {
    pub module: Arc<Module>,
    pub arguments: Vec<Argument>,
    pub span: Span,
}

/// What the blocks of one `points` or `volume` node can name.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub modules: &'a [Arc<Module>],
    /// Every `points` and `event`, with its number.
    pub systems: &'a [(&'a str, usize)],
    /// Of its template.
    pub inputs: &'a [Argument],
    pub is_volume: bool,
}

impl Context<'_> {
    /// `layers` has the block's lines from the first template to the points themselves. A line that
    /// repeats a module of an earlier layer changes its inputs; any other is added.
    pub fn read_actions(self, layers: &[Vec<Node>], is_spawn: bool) -> Vec<Action> {
        let mut lines: Vec<Vec<Node>> = Vec::new();
        for layer in layers {
            let mut inherited: Vec<_> = (0..lines.len()).collect();
            for node in layer {
                let is_module = !["set", "wgsl"].contains(&node.name());
                let repeats = |line: &usize| is_module && lines[*line][0].name() == node.name();
                match inherited.iter().position(repeats) {
                    Some(at) => lines[inherited.remove(at)].push(*node),
                    None => lines.push(vec![*node]),
                }
            }
        }
        lines.iter().flat_map(|line| self.read_line(line, is_spawn)).collect()
    }

    /// The number of the `points` or `event` that `name` names.
    pub fn find_system(self, name: Snippet, at: Node) -> Option<usize> {
        let name = resolve_name(name, self.inputs);
        let found = self.systems.iter().find(|(known, _)| *known == name.text);
        if found.is_none() && !name.is_missing() {
            let remedy = suggest(&name.text, self.systems.iter().map(|system| system.0));
            let cause = format!("there is no `points` or `event` named `{}`", name.text);
            at.report(name.span.problem(cause, remedy));
        }
        found.map(|system| system.1)
    }

    fn read_line(self, line: &[Node], is_spawn: bool) -> Vec<Action> {
        let node = line[line.len() - 1];
        match (node.name(), self.modules.iter().find(|module| module.name == node.name())) {
            ("set", _) => {
                node.allow(0, &node.properties().map(|(name, _)| name).collect::<Vec<_>>());
                return assignments(node, &[]);
            }
            ("wgsl", _) => {
                node.allow(1, &[]);
                let code = node.subject("wgsl \"p.v.y = 0.0;\"");
                return code.iter().map(|code| Action::Wgsl(code.snippet())).collect();
            }
            ("send" | "emit", None) => node.fail(
                format!("`{}` does not belong in this block", node.name()),
                "Move it up a level, directly inside `points`.",
            ),
            (name, Some(module)) if module.acts_on_voxels() && !self.is_volume => node.fail(
                format!("`{name}` acts on voxels, not on points"),
                "Move it into a `volume`.",
            ),
            (name, Some(module)) if is_spawn && module.runs_each_step() => node.fail(
                format!("`{name}` acts each step, not at spawn"),
                "Move it into the `update` block.",
            ),
            (name, Some(module)) if !is_spawn && !module.runs_each_step() => {
                node.fail(format!("`{name}` acts only at spawn"), "Move it into the `spawn` block.")
            }
            (_, Some(module)) => return vec![Action::Call(self.read_call(module, line))],
            (_, None) => node.unknown(
                "module",
                self.modules.iter().map(|module| module.name.as_str()).chain(["set", "wgsl"]),
            ),
        }
        Vec::new()
    }

    /// Each input is given by name, by position or by default.
    fn read_call(self, module: &Arc<Module>, line: &[Node]) -> Call {
        let names: Vec<_> = module.inputs.iter().map(|input| input.name.as_str()).collect();
        line.iter().for_each(|node| node.allow(names.len(), &names));
        let last = line[line.len() - 1];
        let arguments = module.inputs.iter().enumerate().map(|(index, input)| {
            let mut given = line
                .iter()
                .rev()
                .filter_map(|node| node.property(&input.name).or(node.arguments().nth(index)));
            let mut argument = input.bind(given.next(), last);
            if let InputKind::Name(_) = argument.kind {
                argument.value = resolve_name(argument.value, self.inputs);
            }
            argument
        });
        Call { module: Arc::clone(module), arguments: arguments.collect(), span: last.span() }
    }
}

/// Each `name=value` of the node, but for those in `except`.
pub(super) fn assignments(node: Node, except: &[&str]) -> Vec<Action> {
    let assignment = |(name, value): (&str, crate::document::Value)| {
        Some(Action::Set {
            attribute: identifier(name, node)?,
            name: value.name_span(),
            value: value.snippet(),
        })
    };
    node.properties().filter(|(name, _)| !except.contains(name)).filter_map(assignment).collect()
}

impl Action {
    pub fn call(&self) -> Option<&Call> {
        match self {
            Self::Call(call) => Some(call),
            _ => None,
        }
    }
}
