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
    // Opened here because `tempfile` would make the file private to its owner.
    let (file, temporary) = tempfile::Builder::new()
        .prefix(".usva-")
        .suffix(".part")
        .make_in(folder_of(target), |path| File::create_new(path))?
        .into_parts();
    let mut out = BufWriter::with_capacity(1 << 16, file);
    write(&mut out)?;
    out.into_inner()?.sync_all()?;
    Ok(temporary.persist(target)?)
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Fails if writing `output` would replace one of `inputs`, under whatever name.
pub(crate) fn protect_inputs(output: &Path, inputs: &[PathBuf]) -> Result<()> {
    let Ok(target) = fs::canonicalize(output) else { return Ok(()) };
    if inputs.iter().any(|input| fs::canonicalize(input).is_ok_and(|input| input == target)) {
        let error = Error::new("the output would overwrite its own input", "Choose another name");
        return Err(error.in_file(output));
    }
    Ok(())
}
