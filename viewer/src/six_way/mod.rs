//! Turns fog into the two maps that six-way lit sprites read.

mod booth;
mod maps;

pub use self::booth::{Booth, Window};
pub use self::maps::{Maps, grid};
