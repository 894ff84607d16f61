//! The `neighbours` line, which gives points a grid that others can search.

use crate::codegen::Snippet;
use crate::document::Node;

const USUAL_MOST: u32 = 256;
/// A search visits up to sixteen times as many, and lavapipe ends an invocation's loops at 65,535 turns.
const HIGHEST_MOST: u32 = 2048;

#[derive(Debug)]
pub(crate) struct Neighbours {
    /// Metres across one.
    pub cell: Snippet,
    /// What one search finds at most.
    pub most: u32,
}

impl Neighbours {
    /// A later line changes the settings that it gives.
    pub(super) fn read(lines: &[Node]) -> Option<Self> {
        lines.iter().for_each(|line| line.allow(0, &["cell", "most"]));
        let setting = |name| lines.iter().rev().find_map(|line| line.property(name));
        let most = setting("most").and_then(|value| value.count(1..=HIGHEST_MOST));
        let last = lines.last()?;
        let cell = setting("cell").or_else(|| last.require("cell", "neighbours cell=0.5"));
        let cell = cell.filter(|cell| cell.refuse_under(0.0, false).is_some());
        let cell = cell.map_or_else(|| Snippet::missing(last.span()), |cell| cell.snippet());
        Some(Self { cell, most: most.unwrap_or(USUAL_MOST) })
    }
}
