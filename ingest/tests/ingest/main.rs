//! The crate as its users see it: files in, packs and files out.

#![cfg(all(
    feature = "caches",
    feature = "gltf",
    feature = "houdini",
    feature = "las",
    feature = "obj",
    feature = "ply",
    feature = "vdb"
))]

mod binding;
mod classic;
mod compressed;
mod corpus;
mod curve_sequence;
mod distance;
mod export;
mod gltf;
mod houdini;
mod import;
mod las;
mod niagara;
mod obj;
mod openvdb;
mod pack;
mod pcache;
mod ply;
mod sequence;
mod shaping;
mod support;
mod text;
mod thinning;
mod vdb;
