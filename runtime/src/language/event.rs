//! The `event` node and the `send` line. An event is a point that lives for one step.

use super::action::{Context, assignments};
use super::{Cadence, Declared, Emitter, Role, System, Table, Type, identifier, spelling};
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
            "field" if child.property("table").is_some() => event.declared.extend(read_row(child)),
            "field" => event.declared.extend(Declared::read(child)),
            _ => child.unknown("part of `event`", ["field"]),
        }
    }
    event
}

fn read_row(node: Node) -> Option<Declared> {
    node.allow(1, &["table", "doc"]);
    let name = identifier(node.subject("field \"material\" table=\"materials\"")?.text()?, node)?;
    Some(Declared { name, ty: Type::U32, is_typed: true, span: node.span(), initial: None })
}

/// A field that holds the number of a table's row.
#[derive(Debug, Clone)]
pub(crate) struct RowField {
    pub event: String,
    pub field: String,
    pub table: String,
}

pub(super) fn row_fields(event: &str, node: Node, tables: &[Table]) -> Vec<RowField> {
    let names: Vec<_> = tables.iter().map(|it| (it.name.as_str(), it.name.as_str())).collect();
    let read = |line: Node| {
        let table = line.property("table")?.choice("table", &names)?.to_owned();
        let field = spelling(&line.arguments().next()?.snippet().text);
        Some(RowField { event: event.to_owned(), field, table })
    };
    node.children().filter_map(read).collect()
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
