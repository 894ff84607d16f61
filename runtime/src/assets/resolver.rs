//! How a host gives an effect its files.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};

use usva_ingest::{ImportOptions, Pack};

/// Finds the files that an effect names.
pub trait Resolver {
    /// The contents of a file. By default there are none.
    fn bytes(&self, name: &str) -> Result<Vec<u8>, Box<dyn Error>> {
        Err(format!("The host offers no file `{name}`.").into())
    }

    /// The points of `from "name"`, or a mesh. By default its [`bytes`](Self::bytes) are opened as a
    /// pack, or imported if `usva-ingest` has the feature for their format.
    fn points(&self, name: &str, options: &ImportOptions) -> Result<Pack, Box<dyn Error>> {
        Ok(usva_ingest::load_bytes(name, self.bytes(name)?, options)?)
    }

    /// The files of a volume's `from "name"`, in order, each with how many frames it lies after the
    /// first. By default a name is one file.
    fn frames(&self, name: &str) -> Result<Vec<(f64, String)>, Box<dyn Error>> {
        Ok(vec![(0.0, name.to_owned())])
    }
}

/// Finds files on disk, relative to this folder.
#[derive(Debug, Clone)]
pub struct Folder(pub PathBuf);

impl Folder {
    /// The folder that holds `file`.
    pub fn of(file: &Path) -> Self {
        Self(file.parent().map(Path::to_owned).unwrap_or_default())
    }
}

impl Resolver for Folder {
    fn points(&self, name: &str, options: &ImportOptions) -> Result<Pack, Box<dyn Error>> {
        Ok(usva_ingest::load(&self.0.join(name), options)?)
    }

    fn bytes(&self, name: &str) -> Result<Vec<u8>, Box<dyn Error>> {
        let path = self.0.join(name);
        let remedy = "A name is relative to the file that it stands in.";
        Ok(std::fs::read(&path)
            .map_err(|error| format!("{}: {error}. {remedy}", path.display()))?)
    }

    fn frames(&self, name: &str) -> Result<Vec<(f64, String)>, Box<dyn Error>> {
        let beside =
            |path: PathBuf| Path::new(name).with_file_name(path.file_name().unwrap_or_default());
        let frames = usva_ingest::vdb::frames(&self.0.join(name))?.into_iter();
        Ok(frames.map(|(frame, path)| (frame, beside(path).display().to_string())).collect())
    }
}

/// A pack stands for every name.
impl Resolver for Pack {
    fn points(&self, _: &str, _: &ImportOptions) -> Result<Pack, Box<dyn Error>> {
        Ok(self.clone())
    }
}

/// Files in memory, by their names.
impl Resolver for BTreeMap<String, Vec<u8>> {
    fn bytes(&self, name: &str) -> Result<Vec<u8>, Box<dyn Error>> {
        Ok(self.get(name).cloned().ok_or_else(|| format!("There is no file `{name}`. Add it."))?)
    }
}
