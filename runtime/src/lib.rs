//! Usva's effect language, its GPU simulation, and the API that an engine embeds.
//!
//! The host owns the device, the encoder and the targets. The runtime only records: it never
//! submits or waits.
//!
//! ```no_run
//! use usva_runtime::{Camera, Effect, Frame, Lighting, Runtime, Settings, View, ViewSettings};
//! # fn host(device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder, target: &wgpu::TextureView,
//! #     camera: Camera, lighting: Lighting) -> Result<(), usva_runtime::Error> {
//!
//! let mut runtime = Runtime::new(device, Settings::default())?;
//! let cloud = runtime.load(&Effect::open("samples/cloud/scene.kdl".as_ref())?, 1)?;
//! let instance = runtime.spawn(cloud, glam::Mat4::IDENTITY, 7)?;
//! let view = View::new(device, ViewSettings::new(1920, 1080))?;
//!
//! // Each frame:
//! runtime.set_param(instance, "thickness", &[1.5])?;
//! runtime.simulate(encoder, 1.0 / 144.0)?;
//! runtime.rasterize(encoder)?;
//! runtime.draw(encoder, &view, &Frame::new(camera, &lighting), target)?;
//! # Ok(()) }
//! ```

mod assets;
mod codegen;
pub mod document;
mod draw;
mod effect;
mod error;
mod interface;
mod language;
mod problem;
mod runtime;
mod simulation;
mod stats;

pub use assets::{Build, Folder, Resolver};
pub use draw::{Motion, Targets};
pub use effect::Effect;
pub use error::Error;
pub use language::{Param, Telemetry};
pub use problem::{Problem, Problems};
pub use runtime::{EffectId, InstanceId, Preparation, Runtime, Settings};
pub use runtime::{PendingCell, PendingDistances, PendingSurface, PendingVolume};
pub use simulation::{Collider, Event, FieldPlacement, PendingPoints};
pub use stats::{Crowd, Loss, Stats, VolumeStats};
pub use usva_fog::{
    Atmosphere, Camera, Fluid, FluidSettings, Frame, HeightFog, Inspected, Inspection, Light,
    Lighting, MarchStats, Medium, Noise,
};
pub use usva_fog::{
    Quality, ShadowMap, Shape, Sky, Slices, Source, Stirrer, Up, Veil, View, ViewSettings,
};
/// For the packs, characters and distance fields that the runtime takes and gives. It has no importer
/// unless the host also names the crate, with features.
pub use usva_ingest as ingest;
pub use usva_rasterizer::{
    GridStats, MeshBuffers, MeshStats, MeshVertex, Stats as PoolStats, Voxel, Voxels,
};
pub use usva_shaders::Resources;
