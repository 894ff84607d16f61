//! Opens the FILE of any command: an effect, bare points or bare voxels.

use std::cell::RefCell;
use std::io::Read;
use std::path::{Path, PathBuf};

use usva_ingest::{ImportOptions, Pack};
use usva_runtime::document::Document;
use usva_runtime::{Effect, Folder, Resolver};

use super::Cache;
use super::stage::Stage;
use crate::cli::Reading;
use crate::{Result, terminal};

pub struct Input {
    pub contents: Contents,
    /// Everything that was read, so that no output replaces it.
    pub files: Vec<PathBuf>,
}

pub enum Contents {
    Bare(Pack),
    Voxels(Cache),
    Scene(Effect, Box<Stage>),
}

impl Input {
    pub fn open(path: &Path, reading: &Reading) -> Result<Self> {
        if !is_effect(path) {
            if let Some(cache) = Cache::open(path, &reading.options())? {
                let files = cache.frames.iter().map(|frame| frame.1.clone()).collect();
                return Ok(Self { files, contents: Contents::Voxels(cache) });
            }
            let pack = usva_ingest::load(path, &reading.options())?;
            return Ok(Self { files: pack.source_files(), contents: Contents::Bare(pack) });
        }
        check_reading(path, reading)?;
        let document = Document::open(path)?;
        let resolver = Noting::beside(path);
        let (effect, stage) = Stage::with_effect(&document, &resolver)?;
        Ok(Self { contents: Contents::Scene(effect, stage.into()), files: resolver.files.take() })
    }

    /// Each set of points: its name, and its file if it has one.
    pub fn points(&self) -> Vec<(&str, Option<&Pack>)> {
        match &self.contents {
            Contents::Bare(pack) => vec![("points", Some(pack))],
            Contents::Voxels(_) => Vec::new(),
            Contents::Scene(effect, _) => effect.points().collect(),
        }
    }

    pub fn packs(&self) -> impl Iterator<Item = &Pack> {
        self.points().into_iter().filter_map(|(_, pack)| pack)
    }

    /// Repeats what the importer could not keep, and names what the effect would miss on its stage.
    pub fn warn(&self) {
        if let Contents::Scene(effect, stage) = &self.contents
            && effect.needs_scene_depth()
            && stage.camera.is_none()
        {
            terminal::warn(
                "`collide-depth` meets what the stage's `camera` sees. Add one, or an export has no such collisions.",
            );
        }
        if let Contents::Scene(effect, stage) = &self.contents {
            effect.fits().filter_map(|fit| fit.2).chain(stage.warnings()).for_each(terminal::warn);
        }
        self.packs().flat_map(Pack::warnings).for_each(terminal::warn);
    }
}

/// Fails if an effect is given flags for reading exports.
pub fn check_reading(path: &Path, reading: &Reading) -> Result {
    if reading.is_default() || !is_effect(path) {
        return Ok(());
    }
    let remedy = "In an effect, write up, scale, resample or scatter on the `from` line, or use `usva import` first.";
    Err(format!("{}: the flags for reading exports are for bare files. {remedy}", path.display())
        .into())
}

/// By its extension, or by a version line before anything but comments.
pub fn is_effect(path: &Path) -> bool {
    let mut start = Vec::new();
    // A file that cannot be read is left to its reader, which says why.
    let _ = std::fs::File::open(path).and_then(|file| file.take(4096).read_to_end(&mut start));
    let start = String::from_utf8_lossy(&start);
    let mut lines = start.trim_start_matches('\u{feff}').lines().map(str::trim);
    let version = lines
        .find(|line| !line.is_empty() && !line.starts_with("//"))
        .and_then(|line| line.strip_prefix("usva "));
    version.is_some_and(|version| version.starts_with(|digit: char| digit.is_ascii_digit()))
        || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("kdl"))
}

/// Finds files on disk, and lists them.
pub struct Noting {
    folder: Folder,
    pub files: RefCell<Vec<PathBuf>>,
}

impl Noting {
    pub fn beside(effect: &Path) -> Self {
        Self { folder: Folder::of(effect), files: vec![effect.to_owned()].into() }
    }
}

impl Resolver for Noting {
    fn points(&self, name: &str, options: &ImportOptions) -> Result<Pack> {
        let pack = self.folder.points(name, options)?;
        self.files.borrow_mut().extend(pack.source_files());
        Ok(pack)
    }

    fn bytes(&self, name: &str) -> Result<Vec<u8>> {
        self.files.borrow_mut().push(self.folder.0.join(name));
        self.folder.bytes(name)
    }

    fn frames(&self, name: &str) -> Result<Vec<(f64, String)>> {
        self.folder.frames(name)
    }
}
