//! Turns a description into WGSL, and WGSL's errors back into places in the author's file.

mod accessors;
mod advice;
mod attributes;
mod behaviour;
mod code;
mod compiler;
mod distance;
mod drawing;
mod emitters;
mod field;
mod file_accessors;
mod file_references;
mod grid;
mod media;
mod prelude;
mod references;
mod sampling;
mod snippet;
mod splat;
mod surfaces;
mod system;
mod tables;
mod tokens;
mod unit;

pub(crate) use attributes::{Attribute, FRAME, Layout};
pub(crate) use compiler::{Compiler, Linked, ShaderId, salt};
pub(crate) use distance::samples_name;
pub(crate) use drawing::DrawingProgram;
pub(crate) use field::frames;
pub(crate) use grid::GridProgram;
pub(crate) use media::compile_media;
pub(crate) use snippet::Snippet;
pub(crate) use splat::SplatPass;
pub(crate) use surfaces::SurfaceProgram;
pub(crate) use system::SystemProgram;
pub(crate) use unit::Unit;
