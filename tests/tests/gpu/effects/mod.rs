//! The effect language, from text to simulated points.

mod births;
mod characters;
mod collisions;
mod depth;
mod errors;
mod events;
mod fields;
mod file_attributes;
mod impacts;
mod instances;
mod language;
mod motion;
mod sequences;
mod surface_flow;
mod tables;
mod volumes;
mod voxelizer;
