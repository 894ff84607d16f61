//! Writing a file so that it appears whole or not at all.

use std::collections::HashSet;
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

/// Fails before long work, rather than after it, if `output` cannot be written or is one of `inputs`.
pub fn check_output(output: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
    check_outputs([output], inputs)
}

/// The same for many, such as the frames of a sequence. Each folder is tried once.
pub fn check_outputs(
    outputs: impl IntoIterator<Item = impl AsRef<Path>>,
    inputs: &[impl AsRef<Path>],
) -> Result<()> {
    let (inputs, mut tried) = (all_located(inputs), HashSet::new());
    for output in outputs {
        let output = output.as_ref();
        let target = target_among(output, &inputs)?;
        if tried.insert(folder_of(&target).to_owned()) {
            temporary_beside(&target).map_err(|error| Error::writing(error).in_file(output))?;
        }
    }
    Ok(())
}

/// For a write that follows at once, and so finds out for itself whether it may.
pub(crate) fn protect_inputs(output: &Path, inputs: &[PathBuf]) -> Result<()> {
    target_among(output, &all_located(inputs)).map(drop)
}

/// Where `output` lies. It fails if that is one of `inputs`, which need not exist yet.
fn target_among(output: &Path, inputs: &HashSet<PathBuf>) -> Result<PathBuf> {
    let fail = |cause: &str, remedy| Err(Error::new(cause, remedy).in_file(output));
    match located(output) {
        None => {
            fail(&format!("there is no folder {}", folder_of(output).display()), "Create it first")
        }
        Some(target) if inputs.contains(&target) => fail(
            "this is an input or another output, and would be overwritten",
            "Choose another name",
        ),
        Some(target) => Ok(target),
    }
}

fn all_located(paths: &[impl AsRef<Path>]) -> HashSet<PathBuf> {
    paths.iter().filter_map(|path| located(path.as_ref())).collect()
}

/// With no links or detours. Nothing if its folder is missing.
pub fn located(path: &Path) -> Option<PathBuf> {
    let in_folder = || Some(fs::canonicalize(folder_of(path)).ok()?.join(path.file_name()?));
    fs::canonicalize(path).ok().or_else(in_folder)
}
