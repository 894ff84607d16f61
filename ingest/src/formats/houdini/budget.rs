//! A bound on what constant pages, run lengths and shared strings may expand to.
//!
//! They let a few bytes stand for billions of values, so the file's size cannot prove their counts.

use super::Input;
use super::fault::{Checked, Fault};
use crate::{Error, Result};

const ALWAYS_ALLOWED: u64 = 48 << 20;
const PER_UNPACKED_BYTE: u64 = 128;
const PER_STORED_BYTE: u64 = 4096;
/// Items that are not numbers in flat lists. Each takes tens of bytes, and compresses to nothing.
const NODES_ALWAYS_ALLOWED: u64 = 500_000;
const NODES_PER_STORED_BYTE: u64 = 16;

pub(super) struct Budget {
    bytes_left: u64,
    nodes_left: u64,
}

impl Budget {
    pub(super) fn of(input: &Input) -> Self {
        let earned = (input.len().saturating_mul(PER_UNPACKED_BYTE))
            .min(input.stored_len().saturating_mul(PER_STORED_BYTE));
        let nodes = input.stored_len().saturating_mul(NODES_PER_STORED_BYTE);
        Self {
            bytes_left: earned.saturating_add(ALWAYS_ALLOWED),
            nodes_left: nodes.saturating_add(NODES_ALWAYS_ALLOWED),
        }
    }

    pub(super) fn spend_nodes(&mut self, count: usize) -> Result<()> {
        self.nodes_left = self.nodes_left.checked_sub(count as u64).ok_or_else(|| {
            let cause = "it unpacks to more items than a file of this size can plausibly hold";
            Error::new(cause, "If you trust it, save it uncompressed, as .bgeo")
        })?;
        Ok(())
    }

    /// To be asked before `count` values of `size` bytes are allocated.
    pub(super) fn spend(&mut self, count: usize, size: usize) -> Checked<()> {
        let bytes = (count as u64).saturating_mul(size as u64);
        self.bytes_left = self.bytes_left.checked_sub(bytes).ok_or_else(|| {
            Fault::Remediable(
                format!(
                    "{count} more values are claimed than a file of this size can plausibly hold"
                ),
                "Export it again. If the counts are right, delete unneeded attributes and groups \
                 in Houdini, or save it as text (.geo)",
            )
        })?;
        Ok(())
    }
}
