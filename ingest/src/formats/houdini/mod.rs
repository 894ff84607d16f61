//! Houdini's JSON geometry: `.geo` as text and `.bgeo` as binary, from Houdini 13 on.
//!
//! Both are parsed into the same [`tree`], so nothing after that knows which it was.

mod attributes;
mod binary;
mod budget;
mod document;
mod fault;
mod groups;
mod node;
mod pages;
mod primitives;
mod skin;
mod text;
mod tree;

use self::budget::Budget;
use self::tree::Value;
use super::Input;
use crate::import::Sink;
use crate::{Error, Result};

/// From this size on, it pays to look at the end of a file before reading all of it.
const LARGE_FILE: u64 = 4 << 20;

pub(super) fn recognises(head: &[u8]) -> bool {
    binary::recognises(head) || text::recognises(head)
}

pub(super) fn read(input: &Input, sink: &mut Sink) -> Result<()> {
    let mut budget = Budget::of(input);
    let tree = parse(input, &mut budget)?;
    sink.report_progress(1, 3);
    let geometry = document::read(tree.node(), &mut budget, sink)?;
    drop(tree);
    sink.report_progress(2, 3);
    geometry.finish(sink)
}

fn parse(input: &Input, budget: &mut Budget) -> Result<Value> {
    if input.len() >= LARGE_FILE {
        let tail = input.read_at(input.len() - 64, 64, "its geometry")?;
        if !matches!(tail.trim_ascii_end(), [] | [.., b']' | b'}']) {
            return Err(cut_short(input));
        }
    }
    let bytes = input.read_at(0, input.len(), "its geometry")?;
    if binary::recognises(&bytes) {
        binary::parse(&bytes, input, budget)
    } else {
        text::parse(&bytes, input, budget)
    }
}

fn cut_short(input: &Input) -> Error {
    Error::truncated("the file ends inside its geometry").at_byte(input.len())
}
