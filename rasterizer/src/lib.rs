//! Points into sparse bricks of voxels, on the GPU.
//!
//! Density is the sum of `density * max(0, 1 - d²/radius²)³` over the points, sampled at
//! `(i + 0.5) * voxel`. Bricks of 8x8x8 voxels are allocated each frame where points lie, from one
//! pool that all volumes share. The same points give the same bits on one driver.
//!
//! A [`Mesher`] turns density into triangles.

mod bundler;
mod error;
mod fill;
mod grid;
mod mesher;
mod points;
mod pool;
mod rasterizer;
mod smoother;
mod stats;
mod voxels;

pub use error::Error;
pub use grid::GridStats;
pub use mesher::{Mesh, MeshBuffers, MeshStats, MeshVertex, Mesher, PendingMesh};
pub use points::{Column, Count, Field, PointLayout, Points};
pub use pool::{Capacity, Channels};
pub use rasterizer::{Rasterizer, Volume};
pub use stats::Stats;
pub use voxels::{Voxel, Voxels};

// Only for the runtime, whose generated WGSL they run.
#[doc(hidden)]
pub use self::{
    fill::Kernels,
    grid::{DrawnGrid, Grid, GridMesh, GridMotion, GridSettings, GridVelocity},
};

/// The most volumes in one pool.
pub const MAX_VOLUMES: usize = 4096;
/// The largest radius of a point, in voxels. Such a point alone fills 19,000 bricks.
pub const MAX_RADIUS: f32 = 128.0;
/// The widest [`Volume::smoothing`], in voxels.
pub const MAX_SMOOTHING: f32 = 8.0;
/// The most places in a buffer from one point of a strand to the next.
pub const MAX_STRAND_GAP: u32 = 256;
/// The radius, in voxels, that smaller points of an oriented volume are widened to.
pub const MIN_ORIENTED_RADIUS: f32 = 3.0;
/// How far a volume reaches from its origin along each axis, in voxels.
pub const REACH: f32 = 14_000.0;
