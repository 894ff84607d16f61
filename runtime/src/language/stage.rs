//! The `stage` lines of points: passes that follow their move.

use super::Action;
use super::action::Context;
use super::template::{Layers, subject};
use crate::document::Node;

const COUNTS: [&str; 2] = ["iterations", "substeps"];

#[derive(Debug)]
pub(crate) struct Stage {
    pub iterations: u32,
    /// Whether each iteration is a part of the step, in which the points move.
    pub is_substepped: bool,
    pub actions: Vec<Action>,
}

impl Stage {
    pub(super) fn read_all(layers: &Layers, context: Context) -> Vec<Self> {
        let (mut stages, mut names) = (Vec::<Self>::new(), Vec::new());
        for node in layers.by_subject("stage") {
            node.subject("stage \"relax\" iterations=4");
            if names.contains(&subject(&node)) {
                node.fail("there is already a stage with this name", "Rename one of them.");
            }
            names.push(subject(&node));
            let stage = Self::read(node, layers, context);
            if stage.is_substepped && stages.iter().any(|it| it.is_substepped) {
                node.fail(
                    "only one stage can divide the step",
                    "Join the two, or give this one `iterations`.",
                );
            }
            stages.push(stage);
        }
        stages
    }

    fn read(node: Node, layers: &Layers, context: Context) -> Self {
        let is_same = |other: &Node| other.name() == "stage" && subject(other) == subject(&node);
        let lines = || layers.children().filter(is_same);
        lines().for_each(|line| line.allow_block(1, &COUNTS));
        let [iterations, substeps] =
            COUNTS.map(|name| lines().filter_map(|it| it.property(name)).last());
        if let Some(iterations) = iterations.filter(|_| substeps.is_some()) {
            iterations.fail("this stage has `substeps`", "Give their number instead.");
        }
        Self {
            iterations: substeps
                .or(iterations)
                .and_then(|value| value.count(1..=1000))
                .unwrap_or(1),
            is_substepped: substeps.is_some(),
            actions: context.read_actions(&layers.blocks(is_same), false),
        }
    }
}
