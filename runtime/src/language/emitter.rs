//! The `emit` line: when points are born.

use super::Action;
use super::action::Context;
use crate::codegen::Snippet;
use crate::document::{Node, Value};
use crate::problem::Span;

/// Of one system. `effect/tally` has a channel for each.
pub(crate) const MAX_EMITTERS: usize = 16;

#[derive(Debug)]
pub(crate) struct Emitter {
    pub span: Span,
    pub cadence: Cadence,
    /// The system whose points it emits from.
    pub parent: Option<usize>,
    pub on: Option<Moment>,
    pub when: Option<Snippet>,
    /// The share of the emitter's or the parent's velocity that a point gets.
    pub inherit: Option<Snippet>,
    /// The row of the file that a point starts as.
    pub pick: Option<Snippet>,
    pub actions: Vec<Action>,
}

#[derive(Debug)]
pub(crate) enum Cadence {
    /// Points a second.
    Rate(Snippet),
    /// Points a metre.
    Distance(Snippet),
    Burst {
        count: Snippet,
        at: Option<Snippet>,
        every: Option<Snippet>,
    },
    /// One event from each parent. Its expressions call the parent `p`.
    Send,
    /// The events that the host sends.
    Host,
}

/// A step in a parent's life.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Moment {
    Birth,
    Death,
    Collision,
}

impl Emitter {
    pub(super) fn new(span: Span, cadence: Cadence) -> Self {
        let actions = Vec::new();
        Self {
            span,
            cadence,
            parent: None,
            on: None,
            when: None,
            inherit: None,
            pick: None,
            actions,
        }
    }

    /// With the `on` and `when` of `node`.
    pub(super) fn conditional(node: Node, cadence: Cadence) -> Self {
        let moments =
            [("birth", Moment::Birth), ("death", Moment::Death), ("collision", Moment::Collision)];
        Self {
            on: node.property("on").and_then(|value| value.choice("moment", &moments)),
            when: node.property("when").map(Value::snippet),
            ..Self::new(node.span(), cadence)
        }
    }

    /// `own` is the number of its system.
    pub(super) fn read(node: Node, own: usize, has_file: bool, context: Context) -> Option<Self> {
        let settings =
            ["rate", "burst", "distance", "at", "every", "from", "on", "when", "inherit", "pick"];
        node.allow_block(0, &settings);
        let has_parent = node.property("from").is_some();
        let is_timed = node.property("burst").is_some() && !has_parent;
        for (name, is_allowed, remedy) in [
            ("at", is_timed, "It times a `burst` that has no `from`."),
            ("every", is_timed, "It repeats a `burst` that has no `from`."),
            ("on", has_parent, "It picks a moment in the life of the points that `from` names."),
            ("pick", has_file, "It picks a point of a file: add a line such as from \"scan.ply\"."),
        ] {
            if let Some(value) = node.property(name).filter(|_| !is_allowed) {
                value.fail(format!("`{name}` has no meaning here"), remedy);
            }
        }

        let expression = |name| node.property(name).map(Value::snippet);
        let parent = expression("from").map(|name| context.find_system(name, node));
        if parent == Some(Some(own)) {
            let remedy = "Have them `send` an event, and emit from that.";
            node.fail("points cannot be emitted from themselves", remedy);
            return None;
        }
        let actions = context.read_actions(&[node.children().collect()], true);
        Some(Self {
            parent: match parent {
                Some(found) => Some(found?),
                None => None,
            },
            inherit: expression("inherit"),
            pick: expression("pick"),
            actions,
            ..Self::conditional(node, Cadence::read(node)?)
        })
    }
}

impl Cadence {
    fn read(node: Node) -> Option<Self> {
        let amount = |name| {
            let value = node.property(name)?;
            if value.components().is_some() {
                value.number(0.0..=f32::MAX);
            }
            Some(value.snippet())
        };
        match ["rate", "distance", "burst"].map(amount) {
            [Some(rate), None, None] => Some(Self::Rate(rate)),
            [None, Some(density), None] => Some(Self::Distance(density)),
            [None, None, Some(count)] => {
                Some(Self::Burst { count, at: amount("at"), every: amount("every") })
            }
            _ => {
                let remedy = "For example: emit rate=100. Write a line for each.";
                node.fail("`emit` needs one of `rate`, `burst` and `distance`", remedy);
                None
            }
        }
    }
}
