//! Effects on the GPU.

mod clock;
mod download;
mod instances;
mod loaded;
mod system;

pub(crate) use clock::Clock;
pub use download::PendingPoints;
pub(crate) use loaded::LoadedEffect;
