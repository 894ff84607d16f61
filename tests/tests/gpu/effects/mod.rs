//! The effect language, from text to simulated points.

mod births;
mod cables;
mod characters;
mod collisions;
mod depth;
mod errors;
mod events;
mod fields;
mod file_attributes;
mod flocks;
mod grains;
mod impacts;
mod instances;
mod language;
mod limits;
mod motion;
mod neighbours;
mod payloads;
mod sequences;
mod smashables;
mod surface_flow;
mod swarms;
mod tables;
mod vehicles;
mod volumes;
mod voxelizer;
