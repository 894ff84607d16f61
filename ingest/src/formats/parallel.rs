//! Decoding pieces of a file on all cores, while the sink still gets them in order.

use rayon::prelude::*;

use super::Input;
use crate::Result;
use crate::import::{Batch, Sink};

/// Bounds the batches in memory on machines with very many cores.
const MAX_JOBS_AT_ONCE: usize = 32;

/// `decode` turns a job into a batch and the offset in the file at which it ended.
pub(super) fn decode_in_order<J: Sync>(
    jobs: &[J],
    input: &Input,
    sink: &mut Sink,
    decode: impl Fn(&J) -> Result<(Batch, u64)> + Sync,
) -> Result<()> {
    let at_once = (4 * rayon::current_num_threads()).min(MAX_JOBS_AT_ONCE);
    let mut ready: Vec<Result<(Batch, u64)>> = Vec::new();
    // Each round decodes one group while this thread stores the group before it.
    for group in jobs.chunks(at_once).chain([&jobs[..0]]) {
        let mut next = Vec::new();
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| group.par_iter().map(&decode).collect_into_vec(&mut next));
            ready.into_iter().try_for_each(|decoded| {
                let (batch, end) = decoded?;
                sink.report_progress(end, input.len());
                sink.push(&batch)
            })
        })?;
        ready = next;
    }
    Ok(())
}

/// Reads `count` point records of `size` bytes from `start`. The caller has checked that they exist.
pub(super) fn decode_records(
    input: &Input,
    sink: &mut Sink,
    (start, count, size): (u64, u64, usize),
    decode: impl Fn(Vec<u8>) -> Batch + Sync,
) -> Result<()> {
    sink.expect_points(count);
    let end = start + count * size as u64;
    let step = (1_usize << 19).next_multiple_of(size);
    let offsets: Vec<u64> = (start..end).step_by(step).collect();
    decode_in_order(&offsets, input, sink, |&offset| {
        let len = (end - offset).min(step as u64);
        Ok((decode(input.read_at(offset, len, "its points")?), offset + len))
    })
}
