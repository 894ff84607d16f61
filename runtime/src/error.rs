//! What the runtime refuses.

use crate::Problems;

/// A request that the runtime cannot meet. Its text names the cause and the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An effect file has faults.
    #[error(transparent)]
    Effect(#[from] Problems),
    /// A value is out of range, a name is unknown, a call is out of order, or a file cannot be read.
    #[error("{0}")]
    Request(String),
    /// The instance has ended, or the effect has been unloaded.
    #[error("{0}")]
    Gone(String),
    /// All of an effect's instances are in use, or it would pass a budget or a limit.
    #[error("{0}")]
    NoRoom(String),
    /// The effect is still being prepared, or a download has not arrived.
    #[error("{0}")]
    NotReady(String),
    /// Points could not be made into a table.
    #[error(transparent)]
    Points(#[from] usva_ingest::Error),
    /// The brick pool refused.
    #[error(transparent)]
    Rasterizer(usva_rasterizer::Error),
    /// The fog refused.
    #[error(transparent)]
    Fog(usva_fog::Error),
    /// The device refused a pipeline or a buffer.
    #[error(transparent)]
    Gpu(usva_shaders::Error),
    /// The device is lost. An [`Effect`](crate::Effect) outlives it, but all that was on the device does not.
    #[error(
        "the graphics device is lost; request another, make a new runtime and views, and load the effects again"
    )]
    DeviceLost,
}

impl From<usva_shaders::Error> for Error {
    fn from(error: usva_shaders::Error) -> Self {
        match error {
            usva_shaders::Error::Lost => Self::DeviceLost,
            error => Self::Gpu(error),
        }
    }
}

impl From<usva_rasterizer::Error> for Error {
    fn from(error: usva_rasterizer::Error) -> Self {
        match error {
            usva_rasterizer::Error::Gpu(error) => error.into(),
            error => Self::Rasterizer(error),
        }
    }
}

impl From<usva_fog::Error> for Error {
    fn from(error: usva_fog::Error) -> Self {
        match error {
            usva_fog::Error::Gpu(error) => error.into(),
            error => Self::Fog(error),
        }
    }
}
