//! An effect, read and checked, before it meets a GPU.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Vec3;
use usva_ingest::{ImportOptions, Pack};
use usva_rasterizer::Volume;
use usva_shaders::Shader;

use crate::codegen::{SystemProgram, compile_media};
use crate::document::Document;
use crate::language::Description;
use crate::{Error, Param, Problems};

/// Finds the files that an effect names.
pub trait Resolver {
    /// The points of `from "name"`.
    fn points(
        &self,
        name: &str,
        options: &ImportOptions,
    ) -> Result<Pack, Box<dyn std::error::Error>>;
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
    fn points(
        &self,
        name: &str,
        options: &ImportOptions,
    ) -> Result<Pack, Box<dyn std::error::Error>> {
        Ok(usva_ingest::load(&self.0.join(name), options)?)
    }
}

/// A pack stands for every name.
impl Resolver for Pack {
    fn points(&self, _: &str, _: &ImportOptions) -> Result<Pack, Box<dyn std::error::Error>> {
        Ok(self.clone())
    }
}

/// An effect with its data and its validated shaders. Making one needs no GPU; cloning is cheap.
#[derive(Debug, Clone)]
pub struct Effect(pub(crate) Arc<Program>);

#[derive(Debug)]
pub(crate) struct Program {
    pub params: Vec<Param>,
    pub systems: Vec<SystemProgram>,
    pub volumes: Vec<Volume>,
    /// Where each volume's grid lies in the effect's space.
    pub origins: Vec<Vec3>,
    pub media: Option<Shader>,
}

impl Effect {
    /// Reads an effect file, and the files that it names beside it.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Ok(Self::new(&Document::open(path)?, &Folder::of(path))?)
    }

    /// Reads the effect in `document`. The error also has any faults reported to it earlier.
    pub fn new(document: &Document, resolver: &dyn Resolver) -> Result<Self, Problems> {
        let description = Description::read(document, resolver);
        let report =
            |problems: Vec<_>| problems.into_iter().for_each(|problem| document.report(problem));
        let systems = description.systems.iter().enumerate().filter_map(|(index, system)| {
            SystemProgram::compile(&description, index, system.pack.as_ref()?).map_err(report).ok()
        });
        let systems: Vec<_> = systems.collect();
        let media = compile_media(&description).map_err(report).unwrap_or_default();
        document.finish()?;

        let mut volumes = Vec::new();
        for described in &description.volumes {
            let mut volume = Volume::new(described.voxel);
            volume.threshold = described.threshold;
            volumes.push(volume);
        }
        for splat in systems.iter().flat_map(|system| &system.splats) {
            volumes[splat.volume].channels |= splat.channels;
        }
        let origins = description.volumes.iter().map(|volume| volume.origin).collect();
        Ok(Self(Arc::new(Program { params: description.params, systems, volumes, origins, media })))
    }

    /// Its parameters, in the order of the file.
    pub fn params(&self) -> &[Param] {
        &self.0.params
    }

    /// The name of each `points` node, with the pack that it starts from.
    pub fn points(&self) -> impl Iterator<Item = (&str, &Pack)> {
        self.0.systems.iter().map(|system| (system.name.as_str(), &system.pack))
    }

    /// The complete WGSL generated for it, one shader at a time.
    pub fn shaders(&self) -> impl Iterator<Item = &str> {
        self.0.systems.iter().map(|system| &system.shader).chain(&self.0.media).map(Shader::source)
    }
}
