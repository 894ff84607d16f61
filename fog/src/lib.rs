//! Lit, self-shadowed fog, ray-marched through the rasterizer's bricks.
//!
//! [`Fog::draw`] first fills a light volume for every fog volume, then marches one ray a pixel
//! through all of them. A [`View`] receives in-scattered light and RGB transmittance, and can put
//! them over a host's picture.

mod camera;
mod error;
mod fog;
mod lighting;
mod medium;
mod quality;
mod view;

pub use camera::Camera;
pub use error::Error;
pub use fog::{Fog, Frame};
pub use lighting::{Light, Lighting, MAX_LIGHTS, Sky};
pub use medium::Medium;
pub use quality::Quality;
pub use view::{MarchStats, Slices, View, ViewSettings};
