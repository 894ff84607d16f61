//! What the rasterizer refuses.

/// A request that the rasterizer cannot meet.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range. The text names it, and its range.
    #[error("{0}")]
    Setting(String),
    /// A pipeline or a pool could not be created.
    #[error(transparent)]
    Gpu(#[from] usva_shaders::Error),
}

pub(crate) fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Setting(otherwise())) }
}
