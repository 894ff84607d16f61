//! What the runtime refuses.

use crate::Problems;

/// A request that the runtime cannot meet. Its text names the cause and the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An effect file has faults.
    #[error(transparent)]
    Effect(#[from] Problems),
    /// A value is out of range, a name or an id is unknown, or a file cannot be read.
    #[error("{0}")]
    Request(String),
    /// Points could not be made into a table.
    #[error(transparent)]
    Points(#[from] usva_ingest::Error),
    /// The brick pool refused.
    #[error(transparent)]
    Rasterizer(#[from] usva_rasterizer::Error),
    /// The fog refused.
    #[error(transparent)]
    Fog(#[from] usva_fog::Error),
    /// The device refused a pipeline or a buffer.
    #[error(transparent)]
    Gpu(#[from] usva_shaders::Error),
}
