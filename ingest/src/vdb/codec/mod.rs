//! The file format. All is little-endian, and a string is a `u32` length and its bytes.
//!
//! ```text
//! file       magic, versions, whether it has offsets, UUID, metadata, count, grids
//! grid       name, type, parent, three offsets, compression, metadata, transform, topology, leaves
//! topology   1, background, tiles of the root, its nodes of 32³, with nodes of 16³, with leaves of 8³
//! node       mask of children, mask of active tiles, values, children
//! leaf       mask of active voxels; and after the topology that again, with the values
//! ```

mod archive;
mod cursor;
mod tree;
mod write;

pub use archive::{list, read};
pub use write::write;

// The bits of a grid's compression.
const ZIP: u32 = 1;
const ACTIVE_ONLY: u32 = 2;
const BLOSC: u32 = 4;

/// The number of a node's entry that holds `index`, and the other way round. `size` is the width of
/// the node, and `step` of an entry.
fn entry_of(index: [i32; 3], size: i32, step: i32) -> usize {
    index.iter().fold(0, |number, it| number * (size / step) + (it & (size - 1)) / step) as usize
}

fn corner_of_entry([x, y, z]: [i32; 3], number: usize, size: i32, step: i32) -> [i32; 3] {
    let (number, across) = (number as i32, size / step);
    [
        x + number / across / across * step,
        y + number / across % across * step,
        z + number % across * step,
    ]
}

fn is_set(mask: &[u8], number: usize) -> bool {
    mask[number / 8] >> (number % 8) & 1 != 0
}
