//! The crate as its users see it: files in, packs and files out.

#![cfg(all(feature = "las", feature = "ply", feature = "text"))]

mod corpus;
mod export;
mod import;
mod las;
mod pack;
mod ply;
mod support;
mod text;
