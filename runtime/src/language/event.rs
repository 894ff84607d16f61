//! The `event` node and the `send` line. An event is a point that lives for one step.

use super::action::{Context, assignments};
use super::{Cadence, Declared, Emitter, Role, System};
use crate::document::Node;

const DEFAULT_CAPACITY: u32 = 4096;
/// The host says with a bit for each which fields it gave. `P` and `v` take two.
const MAX_FIELDS: usize = 30;

pub(super) fn read(name: &str, node: Node) -> System {
    node.allow_block(1, &["capacity", "pool", "report", "doc"]);
    let is_reported = node.property("report").and_then(|value| value.flag()).unwrap_or(false);
    let mut event = System::new(name, node, Role::Event { is_reported });
    event.read_budget(|name| node.property(name), DEFAULT_CAPACITY);
    event.emitters.push(Emitter::new(node.span(), Cadence::Host));
    for child in node.children() {
        match child.name() {
            "field" if event.declared.len() == MAX_FIELDS => {
                child.fail(format!("an event has at most {MAX_FIELDS} fields"), "Use vectors.")
            }
            "field" => event.declared.extend(Declared::read(child)),
            _ => child.unknown("part of `event`", ["field"]),
        }
    }
    event
}

/// The event that `node` sends, and the emitter that makes it from the points of `sender`.
pub(super) fn read_send(node: Node, sender: usize, context: Context) -> Option<(usize, Emitter)> {
    node.allow(1, &node.properties().map(|(name, _)| name).collect::<Vec<_>>());
    let event =
        context.find_system(node.subject("send \"landed\" on=\"collision\"")?.snippet(), node)?;
    if node.property("on").or(node.property("when")).is_none() {
        let remedy =
            "Add on=\"birth\", \"death\" or \"collision\", or a condition as when=\"...\".";
        node.fail("`send` does not say when", remedy);
    }
    let actions = assignments(node, &["on", "when"]);
    Some((
        event,
        Emitter { parent: Some(sender), actions, ..Emitter::conditional(node, Cadence::Send) },
    ))
}
