//! A bare VDB file, or a sequence of them. Only one frame is in memory at a time.

use std::io::Read;
use std::path::{Path, PathBuf};

use usva_ingest::vdb::{self, Entry, Grid};
use usva_ingest::{ImportOptions, Pack, Transform, Up};
use usva_runtime::Resolver;

use crate::Result;

/// As for any sequence that is not imported first.
const FPS: f64 = 24.0;

pub struct Cache {
    /// Never empty. Each with how many frames it lies after the first.
    pub frames: Vec<(f64, PathBuf)>,
    pub source: Transform,
}

/// One file. To an effect it stands for every name.
pub struct CacheFrame {
    path: PathBuf,
    bytes: Vec<u8>,
    pub entries: Vec<Entry>,
}

impl Cache {
    /// Nothing if `path` is not VDB, by its first bytes or by its extension.
    pub fn open(path: &Path, options: &ImportOptions) -> Result<Option<Self>> {
        let frames = vdb::frames(path)?;
        let mut start = [0; vdb::MAGIC.len()];
        // A file that cannot be read is left to its reader, which says why.
        if frames[0].1.is_file() {
            let _ = std::fs::File::open(&frames[0].1).and_then(|mut it| it.read_exact(&mut start));
        }
        if start != vdb::MAGIC && !path.extension().is_some_and(|it| it.eq_ignore_ascii_case("vdb"))
        {
            return Ok(None);
        }
        let (mut source, mut placing) = (Transform::default(), ImportOptions::default());
        (placing.up, placing.scale) = (options.up, options.scale);
        if placing != *options {
            let cause = "of the flags for reading exports, only --up and --scale apply to a VDB";
            return Err(format!("{}: {cause}. Leave out the others.", path.display()).into());
        }
        (source.up, source.scale) =
            (options.up.unwrap_or(Up::Y), [options.scale.unwrap_or(1.0); 3]);
        Ok(Some(Self { frames, source }))
    }

    pub fn frame(&self, number: usize) -> Result<CacheFrame> {
        let path = self.frames[number].1.clone();
        let bytes = std::fs::read(&path).map_err(|error| {
            format!("{}: cannot be read: {error}. Check the path.", path.display())
        })?;
        let entries = vdb::list(&bytes).map_err(|error| format!("{}: {error}", path.display()))?;
        Ok(CacheFrame { path, bytes, entries })
    }

    /// In seconds.
    pub fn duration(&self) -> f64 {
        self.frames.last().map_or(0.0, |(frame, _)| frame / FPS)
    }

    /// The nearest one.
    pub fn frame_at(&self, time: f64) -> Result<CacheFrame> {
        let passed =
            self.frames.windows(2).filter(|pair| pair[0].0.midpoint(pair[1].0) <= time * FPS);
        self.frame(passed.count())
    }
}

impl CacheFrame {
    pub fn grid(&self, name: &str) -> Result<Grid> {
        Ok(vdb::read(&self.bytes, name)
            .map_err(|error| format!("{}: {error}", self.path.display()))?)
    }
}

impl Resolver for CacheFrame {
    fn points(&self, name: &str, _: &ImportOptions) -> Result<Pack> {
        Err(format!("`{name}` holds voxels, not points").into())
    }

    fn bytes(&self, _: &str) -> Result<Vec<u8>> {
        Ok(self.bytes.clone())
    }
}
