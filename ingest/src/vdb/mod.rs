//! OpenVDB files: sparse grids of floats or vectors.
//!
//! ```no_run
//! use usva_ingest::vdb;
//!
//! let bytes = std::fs::read("smoke.vdb")?;
//! let density = vdb::read(&bytes, "density")?;
//! println!("{} voxels, {:?} at the origin", density.active_count(), density.value([0; 3]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Without the feature `vdb`, reading and writing are errors.

#[cfg(feature = "vdb")]
mod codec;
mod fog;
mod grid;

use std::path::{Path, PathBuf};

pub use fog::{Fog, Packing};
pub use grid::{Block, Class, Grid, Placement};

use crate::Result;

/// How every VDB file starts.
pub const MAGIC: &[u8] = b" BDV\0\0\0\0";

/// What a file says about one of its grids.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// A name that repeats is numbered, as in `density[1]`.
    pub name: String,
    /// OpenVDB's name for the type of its values, such as `float` or `vec3s`.
    pub kind: String,
    /// The numbers in a voxel, 1 or 3. Nothing for a type that cannot be read.
    pub width: Option<usize>,
}

/// The grids in the bytes of a file.
pub fn list(bytes: &[u8]) -> Result<Vec<Entry>> {
    codec::list(bytes)
}

/// The grid that [`list`] calls `name`.
pub fn read(bytes: &[u8], name: &str) -> Result<Grid> {
    codec::read(bytes, name)
}

/// The grid to show as fog: `density`, or else the first one of floats.
pub fn main_grid(entries: &[Entry]) -> Option<&Entry> {
    let floats = || entries.iter().filter(|entry| entry.width == Some(1));
    floats().find(|entry| entry.name == "density").or(floats().next())
}

/// The files that a name such as `smoke.$F4.vdb` stands for, in order, each with how many frames it
/// lies after the first. Any other name stands for itself.
pub fn frames(path: &Path) -> Result<Vec<(f64, PathBuf)>> {
    crate::import::frames_of(path)
}

#[cfg(not(feature = "vdb"))]
mod codec {
    use super::{Entry, Grid, Packing, Path, Result};

    fn absent<T>() -> Result<T> {
        let remedy = "Build usva-ingest with the feature `vdb`";
        Err(crate::Error::new("this program has no VDB support", remedy))
    }

    pub fn list(_: &[u8]) -> Result<Vec<Entry>> {
        absent()
    }

    pub fn read(_: &[u8], _: &str) -> Result<Grid> {
        absent()
    }

    pub fn write(_: &Path, _: &[&Grid], _: Packing) -> Result<()> {
        absent()
    }
}
