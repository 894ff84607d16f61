//! The rules for `splat shape="oriented"`.

use crate::codegen::Snippet;
use crate::document::Node;

fn is_oriented(line: Node) -> bool {
    line.name() == "splat" && line.property("normal").is_some()
}

pub(super) fn read_normal(splat: Node) -> Option<Snippet> {
    if splat.property("shape").and_then(|shape| shape.text()) == Some("oriented") {
        splat.require("normal", "splat \"scan\" shape=\"oriented\" normal=\"p.N\"");
        for motion in ["velocity", "stretch"].into_iter().filter_map(|name| splat.property(name)) {
            motion.fail("an oriented splat has no velocity", "Remove it.");
        }
    } else if let Some(normal) = splat.property("normal") {
        normal.fail("`normal` is for oriented splats", "Remove it, or write shape=\"oriented\".");
    }
    splat.expression("normal")
}

/// Tangent planes neither add to plain density nor outlast a frame.
pub(super) fn check_volume(volume: Node) {
    let lines = || volume.children().flat_map(|line| [line].into_iter().chain(line.children()));
    if let Some(other) = lines().find(|line| !is_oriented(*line))
        && lines().any(is_oriented)
    {
        other.fail(
            "a volume with an oriented splat can hold only oriented splats",
            "Move this line to a volume of its own.",
        );
    }
}
