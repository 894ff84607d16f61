//! What the fog refuses.

/// A request that the fog cannot meet. Nothing has been recorded.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range. The text names it, and its range.
    #[error("{0}")]
    Setting(String),
    /// A pipeline or a texture could not be created, or the host's lights lack a resource.
    #[error(transparent)]
    Gpu(#[from] usva_shaders::Error),
}

impl Error {
    pub(crate) fn unless(holds: bool, cause: impl FnOnce() -> String) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self::Setting(cause())) }
    }
}
