//! Point and spline file formats, and Usva's pack.
//!
//! [`load`] turns a pack or any importable file into a [`Pack`] in memory. [`import`] does the same
//! for files of any size and saves the result. [`PointTable`] takes points back out,
//! [`TriangleMesh`] writes surfaces, and [`vdb`] reads and writes voxels.
//!
//! ```no_run
//! use usva_ingest::{ImportOptions, PointTable, load};
//!
//! let pack = load("scan.laz".as_ref(), &ImportOptions::default())?;
//! println!("{}", pack.summary());
//! PointTable::from_pack(&pack).write("scan.csv".as_ref())?;
//! # Ok::<(), usva_ingest::Error>(())
//! ```
//!
//! Every format is a feature, and all are on by default. Without them only packs are read.

// Formats share helpers, so a build that leaves formats out leaves some helpers unused.
#![cfg_attr(
    not(all(
        feature = "caches",
        feature = "gltf",
        feature = "houdini",
        feature = "las",
        feature = "obj",
        feature = "ply",
        feature = "vdb"
    )),
    allow(dead_code, unused_imports)
)]

#[cfg(target_endian = "big")]
compile_error!("packs are little-endian and are used in place, without conversion");

mod bytes;
mod character;
mod distance;
mod error;
mod export;
mod formats;
mod geometry;
mod import;
mod numbers;
mod output;
mod pack;
mod schema;
#[doc(hidden)]
pub mod sheet;
mod survey;
mod transform;
mod triangle_tree;
pub mod vdb;

pub use character::{BindBy, Binding, Bone, Bound, Character, Fit};
pub use distance::{Bake, DistanceField};
pub use error::{Error, Result};
pub use export::{PointTable, TriangleMesh};
pub use import::{ImportOptions, InputsAs, import, load, load_bytes};
pub use output::write_atomically;
pub use pack::{Attribute, ClipSummary, Corner, Curve, Frame, Pack, Skin, SourceSummary, Summary};
pub use schema::Class;
pub use transform::{Transform, Up};

// Only for the runtime, which lays them out for its shaders, and for the command.
#[doc(hidden)]
pub use self::{
    character::{Anchor, Anchors, BoneCapsule, Growth, SkinVertex},
    import::import_with,
    output::{check_output, check_outputs, located},
    pack::{Track, Tracks},
};
