//! Turns a description into WGSL, and WGSL's errors back into places in the author's file.

mod attributes;
mod code;
mod media;
mod points;
mod snippet;

pub(crate) use attributes::Layout;
pub(crate) use media::compile_media;
pub(crate) use points::SystemProgram;
pub(crate) use snippet::Snippet;
