//! Reads what the window opens, and notes each file on the way.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use usva_ingest::{ImportOptions, Pack};
use usva_runtime::{Folder, Resolver};

use super::script::{Script, Source};
use crate::Result;

/// A file to open, or else the built-in scene.
#[derive(Debug, Clone, Default)]
pub struct Subject {
    pub path: Option<PathBuf>,
    pub options: ImportOptions,
    /// From `--set`.
    pub set: Vec<(String, String)>,
    pub time: f64,
}

impl Subject {
    pub fn of(path: PathBuf) -> Self {
        Self { path: Some(path), ..Self::default() }
    }

    pub fn name(&self) -> String {
        let name = self.path.as_deref().map(|path| path.file_name().unwrap_or(path.as_os_str()));
        name.map_or("Campfire".to_owned(), |name| name.display().to_string())
    }
}

/// The names of all that was asked for, whether or not it could be read.
#[derive(Default)]
pub struct Trail(RefCell<Vec<PathBuf>>);

impl Trail {
    pub fn note(&self, path: &Path) {
        self.0.borrow_mut().push(path.to_owned());
    }

    pub fn take(&self) -> Vec<PathBuf> {
        self.0.take()
    }

    pub fn points(&self, path: &Path, options: &ImportOptions) -> Result<Pack> {
        self.note(path);
        let pack = usva_ingest::load(path, options)?;
        self.0.borrow_mut().extend(pack.source_files());
        // A pack is mapped, and would end the process if it were overwritten while it is shown.
        let is_pack = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("usva"));
        Ok(if is_pack && path.is_file() { Pack::from_bytes(std::fs::read(path)?)? } else { pack })
    }
}

/// Serves an effect's files. Its imports join the script.
pub struct Shelf<'a> {
    pub folder: Folder,
    pub trail: &'a Trail,
    pub script: RefCell<Script>,
    /// It stands for every name.
    pub bare: Option<&'a Pack>,
}

impl Resolver for Shelf<'_> {
    fn points(&self, name: &str, options: &ImportOptions) -> Result<Pack> {
        self.bare.cloned().map_or_else(|| self.trail.points(&self.folder.0.join(name), options), Ok)
    }

    fn bytes(&self, name: &str) -> Result<Vec<u8>> {
        let path = self.folder.0.join(name);
        self.trail.note(&path);
        let bytes = self.folder.bytes(name)?;
        if !path.extension().is_some_and(|it| it.eq_ignore_ascii_case("kdl")) {
            return Ok(bytes);
        }
        let source = Source::read(path, String::from_utf8(bytes)?);
        Ok(self.script.borrow_mut().add(source).into_bytes())
    }

    fn frames(&self, name: &str) -> Result<Vec<(f64, String)>> {
        self.trail.note(&self.folder.0.join(name));
        self.folder.frames(name)
    }
}
