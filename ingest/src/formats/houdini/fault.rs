//! Errors in a parsed document, whose place is a path of names and not a byte.

use crate::Error;

pub(super) type Checked<T> = Result<T, Fault>;

pub(super) enum Fault {
    Malformed(String),
    /// As `Malformed`, with a remedy of its own.
    Remediable(String, &'static str),
    Complete(Error),
}

pub(super) fn malformed<T>(cause: impl Into<String>) -> Checked<T> {
    Err(Fault::Malformed(cause.into()))
}

impl Fault {
    /// Puts the part of the document that the fault is in before its cause.
    pub(super) fn within(mut self, place: &str) -> Self {
        if let Self::Malformed(cause) | Self::Remediable(cause, _) = &mut self {
            *cause = format!("{place}: {cause}");
        }
        self
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Complete(error)
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Malformed(cause) => Self::malformed(cause),
            Fault::Remediable(cause, remedy) => Self::new(cause, remedy),
            Fault::Complete(error) => error,
        }
    }
}
