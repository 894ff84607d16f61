//! Writing a file so that it appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// Writes `path` through a temporary file beside it, which takes its place only once `write` has
/// succeeded. After any failure an existing file is as it was.
pub fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> Result<()> {
    // Replace what a link points to, not the link.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    if fs::metadata(&target).is_ok_and(|existing| !existing.is_file()) {
        return Err(Error::new("is a folder or a device", "Give the name of a file").in_file(path));
    }
    replace(&target, write).map_err(|error| Error::writing(error).in_file(path))
}

fn replace(
    target: &Path,
    write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> io::Result<()> {
    let (file, temporary) = temporary_beside(target)?.into_parts();
    let mut out = BufWriter::with_capacity(1 << 16, file);
    write(&mut out)?;
    out.into_inner()?.sync_all()?;
    Ok(temporary.persist(target)?)
}

/// It is deleted when it is dropped.
pub(crate) fn temporary_beside(target: &Path) -> io::Result<tempfile::NamedTempFile> {
    // Opened here because `tempfile` would make the file private to its owner.
    tempfile::Builder::new()
        .prefix(".usva-")
        .suffix(".part")
        .make_in(folder_of(target), |path| File::create_new(path))
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Fails before long work, rather than after it, if `output` cannot be written or is one of `inputs`
/// under whatever name. Those need not exist yet.
pub fn check_output(output: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
    let fail = |cause: &str, remedy| Err(Error::new(cause, remedy).in_file(output));
    let Some(target) = located(output) else {
        return fail(
            &format!("there is no folder {}", folder_of(output).display()),
            "Create it first",
        );
    };
    if inputs.iter().any(|input| located(input.as_ref()).as_ref() == Some(&target)) {
        return fail(
            "this is an input or another output, and would be overwritten",
            "Choose another name",
        );
    }
    temporary_beside(&target).map(drop).map_err(|error| Error::writing(error).in_file(output))
}

/// With no links or detours. Nothing if its folder is missing.
fn located(path: &Path) -> Option<PathBuf> {
    let in_folder = || Some(fs::canonicalize(folder_of(path)).ok()?.join(path.file_name()?));
    fs::canonicalize(path).ok().or_else(in_folder)
}
