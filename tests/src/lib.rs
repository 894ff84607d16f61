//! What the cross-crate tests, the benchmarks and the sample generator share.

mod gpu;
mod image;
mod path_traced;
mod random;
mod splat;
mod studio;

pub use gpu::Gpu;
pub use image::Image;
pub use path_traced::PathTraced;
pub use random::Random;
pub use splat::{KERNEL_MASS, Point, splat_on_cpu};
pub use studio::{Picture, Studio};
