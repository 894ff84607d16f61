//! Tells when files change.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};

/// What stands for a frame's number in the name of a sequence.
const FRAME_MARKS: [char; 3] = ['$', '%', '#'];

/// It watches folders, since editors and exporters replace a file rather than write into it.
pub struct Watch {
    watcher: notify::Result<RecommendedWatcher>,
    folders: BTreeSet<PathBuf>,
}

impl Watch {
    pub fn new(tell: impl Fn(Vec<PathBuf>) + Send + 'static) -> Self {
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            if let Ok(event) = event
                && !matches!(event.kind, EventKind::Access(_))
            {
                tell(event.paths);
            }
        });
        Self { watcher, folders: BTreeSet::new() }
    }

    /// From now on, only around these, which are [`located`].
    pub fn follow<'a>(&mut self, files: impl Iterator<Item = &'a PathBuf>) -> Result<(), String> {
        let refusal = |error: &notify::Error| {
            format!("changes on disk will not show: {error}. Reload from the File menu.")
        };
        let watcher = self.watcher.as_mut().map_err(|error| refusal(error))?;
        let folders = files.filter_map(|file| file.ancestors().skip(1).find(|it| it.is_dir()));
        let folders: BTreeSet<_> = folders.map(Path::to_owned).collect();
        for folder in self.folders.difference(&folders) {
            let _ = watcher.unwatch(folder);
        }
        self.folders = folders;
        let watch = |folder: &PathBuf| watcher.watch(folder, RecursiveMode::NonRecursive);
        self.folders.iter().try_for_each(watch).map_err(|error| refusal(&error))
    }
}

/// As changes name it: with no links or detours, even if it is missing.
pub fn located(file: &Path) -> PathBuf {
    let file = std::path::absolute(file).unwrap_or_else(|_| file.to_owned());
    usva_ingest::located(&file).unwrap_or(file)
}

pub fn is_sequence(file: &Path) -> bool {
    file.file_name().is_some_and(|name| name.to_string_lossy().contains(FRAME_MARKS))
}

/// Whether `changed` is one of `files`, a frame of one, or a folder above one.
pub fn concerns(changed: &Path, files: &[PathBuf]) -> bool {
    let name = changed.file_name().unwrap_or_default().to_string_lossy();
    let is_frame_of = |file: &Path| {
        let pattern = file.file_name().unwrap_or_default().to_string_lossy();
        let start = pattern.split_once(FRAME_MARKS).map(|(start, _)| start);
        (file.parent(), file.extension()) == (changed.parent(), changed.extension())
            && start.is_some_and(|start| name.starts_with(start))
    };
    files.iter().any(|file| file.starts_with(changed) || is_frame_of(file))
}

#[test]
fn a_new_frame_concerns_its_sequence() {
    let files = ["/a/scene.kdl", "/a/geo/smoke.$F4.ply"].map(PathBuf::from);
    let is_seen = |name| concerns(Path::new(name), &files);
    assert!(is_seen("/a/scene.kdl") && is_seen("/a/geo/smoke.0031.ply"));
    assert!(is_seen("/a/geo") && !is_seen("/a/shot.png") && !is_seen("/a/geo/fire.0031.ply"));
    assert!(!is_seen("/a/geo/smoke.0031.ply.tmp") && !is_seen("/a/smoke.0031.ply"));
}
