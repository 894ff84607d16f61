//! What the cross-crate tests, the benchmarks and the sample generator share.

mod gpu;
mod image;
mod mesh;
pub mod npy;
mod puff;
mod random;
pub mod reference;
mod splat;
mod studio;

#[cfg(doctest)]
#[doc = include_str!("../../docs/embedding.md")]
mod embedding_guide {}

pub use gpu::{Gpu, target};
pub use image::Image;
pub use mesh::closed_volume;
pub use puff::puff_flipbook;
pub use random::Random;
pub use splat::{KERNEL_MASS, Point, splat_on_cpu};
pub use studio::{Picture, Studio};
