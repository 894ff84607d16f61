//! The crate's error: a file, a place in it, a cause and a remedy.

use std::path::{Path, PathBuf};
use std::{fmt, io};

/// The result of anything in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a file could not be read or written. It displays as a whole message for the user.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    file: Option<PathBuf>,
    place: Option<Place>,
    is_in_unpacked_data: bool,
    cause: String,
    remedy: String,
}

/// Where in a file something went wrong.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    /// Counted from one.
    Line(u64),
    /// Counted from zero.
    Byte(u64),
}

impl Error {
    pub(crate) fn new(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self(Box::new(Details {
            file: None,
            place: None,
            is_in_unpacked_data: false,
            cause: cause.into(),
            remedy: remedy.into(),
        }))
    }

    /// A file that contradicts itself or its format.
    pub(crate) fn malformed(cause: impl Into<String>) -> Self {
        Self::new(cause, "Export the file again from the program that made it")
    }

    /// A file that holds less than its header promises.
    pub(crate) fn truncated(cause: impl Into<String>) -> Self {
        Self::new(cause, "The file is cut short or its header is wrong: copy or export it again")
    }

    pub(crate) fn reading(error: io::Error) -> Self {
        let remedy = match error.kind() {
            io::ErrorKind::NotFound => "Check the path",
            _ => "Check that it is a file that you may read",
        };
        Self::new(format!("cannot be read: {error}"), remedy)
    }

    pub(crate) fn writing(error: io::Error) -> Self {
        let remedy = match error.kind() {
            io::ErrorKind::NotFound => "Create its folder first",
            io::ErrorKind::StorageFull => "Free some space, or write to another disk",
            _ => "Check that you may write to its folder and that the disk has room",
        };
        Self::new(format!("cannot be written: {error}"), remedy)
    }

    /// Names the place, unless a more exact one is already known.
    pub(crate) fn at(mut self, place: Place) -> Self {
        self.0.place.get_or_insert(place);
        self
    }

    pub(crate) fn at_line(self, line: u64) -> Self {
        self.at(Place::Line(line))
    }

    pub(crate) fn at_byte(self, byte: u64) -> Self {
        self.at(Place::Byte(byte))
    }

    pub(crate) fn in_unpacked_data(mut self) -> Self {
        self.0.is_in_unpacked_data = true;
        self
    }

    /// Names the file, unless the error is already about another one.
    pub(crate) fn in_file(mut self, path: &Path) -> Self {
        self.0.file.get_or_insert_with(|| path.to_owned());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.0.file {
            write!(f, "{}: ", file.display())?;
        }
        let within = if self.0.is_in_unpacked_data { " of the unpacked data" } else { "" };
        match self.0.place {
            Some(Place::Line(line)) => write!(f, "line {line}{within}: ")?,
            Some(Place::Byte(byte)) => write!(f, "byte {byte}{within}: ")?,
            None => {}
        }
        write!(f, "{}. {}.", self.0.cause, self.0.remedy)
    }
}

impl std::error::Error for Error {}

/// Text from a file, made short and printable for a message.
pub(crate) fn quote(text: &str) -> String {
    const SHOWN: usize = 40;
    let mut shown: String =
        text.chars().take(SHOWN).map(|c| if c.is_control() { '?' } else { c }).collect();
    if text.chars().nth(SHOWN).is_some() {
        shown.push_str("...");
    }
    format!("`{shown}`")
}
