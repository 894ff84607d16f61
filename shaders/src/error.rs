//! What can go wrong between WGSL text and a pipeline.

use std::ops::Range;

/// A shader that does not compile, or a resource that the device refuses.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The WGSL, or one of its imports, is wrong.
    #[error("{}{message}", places.first().map(|place| format!("{place}: ")).unwrap_or_default())]
    Wgsl {
        /// The cause.
        message: String,
        /// Where it lies, most precise first.
        places: Vec<Place>,
    },
    /// A shader uses a resource that nobody supplied.
    #[error("`{kernel}` needs a resource named `{name}`; add one under that name")]
    Unbound {
        /// The shader and entry point.
        kernel: String,
        /// The WGSL name.
        name: String,
    },
    /// The device refused a pipeline or ran out of memory.
    #[error("the graphics device refused {what}: {cause}")]
    Device {
        /// What was being created.
        what: String,
        /// The device's own words.
        cause: String,
    },
    /// The device has been lost or destroyed.
    #[error("the graphics device is lost; request another, and make everything on it again")]
    Lost,
}

/// A stretch of one WGSL module's own text.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The name under which the module is imported.
    pub module: String,
    /// The line, from 1.
    pub line: usize,
    /// Byte offsets in the module.
    pub bytes: Range<usize>,
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.wgsl:{}", self.module, self.line)
    }
}
