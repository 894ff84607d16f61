//! Lit, self-shadowed fog: froxels for the atmosphere, and a ray march through the rasterizer's bricks.
//!
//! [`Fog::draw`] lights both with the same lights, each shadowed by the other, and merges them along
//! one ray a pixel. A [`View`] receives in-scattered light and RGB transmittance, and can put them
//! over a host's picture. A [`Fluid`] stirs the atmosphere.

mod atmosphere;
mod blue_noise;
mod camera;
mod composite;
mod error;
mod fluid;
mod fog;
mod frame;
mod froxels;
mod inspection;
mod lighting;
mod medium;
mod passes;
mod patches;
mod quality;
mod region;
mod space;
mod uniforms;
mod veil;
mod view;

pub use atmosphere::{Atmosphere, HeightFog, MAX_SHAPES, Noise, Shape};
pub use camera::Camera;
pub use error::Error;
pub use fluid::{Fluid, FluidSettings, Stirrer};
pub use fog::Fog;
pub use frame::Frame;
pub use inspection::{Inspected, Inspection};
pub use lighting::{Light, Lighting, MAX_LIGHTS, ShadowMap, Sky, Source};
pub use medium::Medium;
pub use quality::Quality;
#[doc(hidden)]
pub use space::Space;
pub use space::Up;
pub use veil::Veil;
pub use view::{MarchStats, Slices, View, ViewSettings};
