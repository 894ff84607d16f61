//! Effects on the GPU.

mod air;
mod boxes;
mod clock;
mod collider;
mod distances;
mod download;
mod events;
mod grid;
mod instances;
mod loaded;
mod lookout;
mod memory;
mod neighbours;
mod planner;
mod poses;
mod scene_depth;
mod source;
mod splats;
mod store;
mod surroundings;
mod system;
mod tables;
mod world_field;

pub(crate) use air::Air;
pub(crate) use boxes::decode_box;
pub(crate) use clock::Clock;
pub use collider::Collider;
pub use download::PendingPoints;
pub use events::Event;
pub(crate) use instances::Instances;
pub(crate) use loaded::{LoadedEffect, Parts, Workshop};
pub(crate) use surroundings::Surroundings;
pub(crate) use system::LoadedSystem;
pub(crate) use tables::Tables;
pub use world_field::FieldPlacement;
