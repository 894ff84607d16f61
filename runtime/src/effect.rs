//! An effect, read and checked, before it meets a GPU.

use std::path::Path;
use std::sync::Arc;

use glam::Vec3;
use usva_ingest::{DistanceField, Pack, Transform};
use usva_rasterizer::{Channels, GridMotion, Volume};
use usva_shaders::Shader;

use crate::assets::Assets;
use crate::codegen::{
    BodyProgram, Compiler, DrawingProgram, GridProgram, Linked, ShaderId, SplatPass,
    SurfaceProgram, SurveyProgram, SystemProgram, compile_media, samples_name,
};
use crate::document::Document;
use crate::language::{
    Character, CharacterTexels, Description, Role, RowField, Simulation, Sources, Table,
};
use crate::{Error, Folder, Param, Problem, Problems, Resolver};

/// An effect with its data and its validated shaders. Making one needs no GPU; cloning is cheap.
#[derive(Debug, Clone)]
pub struct Effect(pub(crate) Arc<Program>);

#[derive(Debug)]
pub(crate) struct Program {
    pub simulation: Simulation,
    pub params: Vec<Param>,
    pub tables: Vec<Table>,
    pub row_fields: Vec<RowField>,
    pub characters: Vec<Character>,
    pub character_texels: Arc<CharacterTexels>,
    pub systems: Vec<SystemProgram>,
    /// The systems in the order in which they step.
    pub order: Vec<usize>,
    pub volumes: Vec<Volume>,
    /// Whether expressions read each, while nothing draws it.
    pub only_sampled: Vec<bool>,
    /// Mist has an empty one.
    pub volume_names: Vec<String>,
    /// Where each volume's grid lies in the effect's space.
    pub origins: Vec<Vec3>,
    /// What an export of each volume undoes.
    pub sources: Vec<Transform>,
    pub splats: Vec<SplatPass>,
    /// The volumes that are stepped, in their order.
    pub grids: Vec<GridProgram>,
    /// The baked parts of its fields, each with the name of its texture.
    pub distances: Vec<(String, DistanceField)>,
    pub reads_air: bool,
    pub media: Option<ShaderId>,
    pub drawings: Vec<DrawingProgram>,
    pub surfaces: Option<SurfaceProgram>,
    pub bodies: Vec<BodyProgram>,
    pub survey: Option<SurveyProgram>,
    shaders: Vec<Shader>,
    warnings: Vec<Problem>,
}

impl Program {
    pub fn shader(&self, id: ShaderId) -> &Shader {
        &self.shaders[id.0]
    }

    /// Whether any of its shaders uses the global variable `name`.
    pub fn uses(&self, name: &str) -> bool {
        self.shaders.iter().any(|shader| shader.uses(name))
    }

    fn compile(description: &Description, file: &str) -> Result<Self, Vec<Problem>> {
        let mut compiler = Compiler::new(description);
        let (mut volumes, mut splats) = (Vec::new(), Vec::new());
        for (number, described) in description.volumes.iter().enumerate() {
            let mut volume = Volume::new(described.voxel);
            let is_meshed = description.surfaces.iter().any(|surface| surface.volume == number);
            if !is_meshed || described.steps.motion().is_some() {
                volume.threshold = described.threshold;
            }
            volume.smoothing = described.smoothing;
            volume.is_fog = described.medium.is_some();
            for splat in &described.splats {
                let pass = SplatPass::compile(&mut compiler, number, splat);
                volume.channels |= pass.channels;
                volume.is_oriented |= splat.normal.is_some();
                splats.push(pass);
            }
            volumes.push(volume);
        }
        let media = compile_media(&mut compiler);
        let drawings = description.drawings.iter().enumerate();
        let drawings = drawings.map(|it| DrawingProgram::compile(&mut compiler, it)).collect();
        let surfaces = SurfaceProgram::compile(&mut compiler);
        let bodies = description.bodies.iter();
        let bodies = bodies.map(|it| BodyProgram::compile(&mut compiler, it)).collect();
        let mut grids = compiler.compile_grids(&splats);
        let has_surface = |volume| description.surfaces.iter().any(|it| it.volume == volume);
        for grid in grids.iter_mut().filter(|grid| grid.is_drawn) {
            // Only a surface reads velocity from the drawn pool.
            let moves = grid.keeps_velocity
                || grid.channels.velocity
                || grid.motion >= GridMotion::Advected;
            let velocity = moves && has_surface(grid.volume);
            grid.keeps_velocity |= velocity;
            volumes[grid.volume].channels = Channels::new(grid.channels.color, velocity);
        }
        let is_hidden = |(number, volume): (usize, &Volume)| {
            compiler.is_sampled(number) && !volume.is_fog && !has_surface(number)
        };
        let only_sampled = volumes.iter().enumerate().map(is_hidden).collect();
        let survey = SurveyProgram::compile(&mut compiler);
        let reads_air = compiler.reads_air();
        // What is imported may well be there for other effects.
        let unused = description.unused.iter().chain(compiler.unused());
        let warnings = unused.filter(|span| span.source.name == file).map(|span| {
            span.problem("this is never used, so it has not been checked", "Use it, or remove it.")
        });
        let warnings = warnings.chain(compiler.idle_moments()).collect();
        let tables = std::mem::take(&mut compiler.tables);
        let Linked { shaders, systems, order } = compiler.link()?;
        let distances = description.fields.iter().enumerate().flat_map(|(number, field)| {
            field.baked().map(move |(part, samples)| (samples_name(number, part), samples.clone()))
        });
        let distances = distances.filter(|(name, _)| shaders.iter().any(|it| it.uses(name)));
        Ok(Self {
            distances: distances.collect(),
            simulation: description.simulation,
            params: description.params.clone(),
            tables,
            row_fields: description.row_fields.clone(),
            characters: description.cast.list.clone(),
            character_texels: description.character_texels.clone(),
            systems,
            order,
            volumes,
            only_sampled,
            volume_names: description.volumes.iter().map(|volume| volume.name.clone()).collect(),
            origins: description.volumes.iter().map(|volume| volume.origin).collect(),
            sources: description.volumes.iter().map(|volume| volume.source).collect(),
            splats,
            grids,
            reads_air,
            media,
            drawings,
            surfaces,
            bodies,
            survey,
            shaders,
            warnings,
        })
    }
}

impl Effect {
    /// Reads an effect file, and the files that it names beside it.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Ok(Self::new(&Document::open(path)?, &Folder::of(path))?)
    }

    /// Reads the effect in `document`. The error also has any faults reported to it earlier.
    pub fn new(document: &Document, resolver: &dyn Resolver) -> Result<Self, Problems> {
        Self::with_assets(document, &Assets::new(document, resolver))
    }

    /// The same from the contents of a file, which messages call `name`.
    pub fn from_bytes(name: &str, bytes: &[u8], resolver: &dyn Resolver) -> Result<Self, Error> {
        let text = str::from_utf8(bytes).map_err(|error| {
            Error::Request(format!("{name}: {error}. An effect is UTF-8 text."))
        })?;
        Ok(Self::new(&Document::parse(name, text)?, resolver)?)
    }

    pub(crate) fn with_assets(document: &Document, assets: &Assets) -> Result<Self, Problems> {
        let sources = Sources::open(document, assets);
        sources.check_size()?;
        let program = Program::compile(&Description::read(&sources, assets), document.name())
            .map_err(|problems| problems.into_iter().for_each(|problem| document.report(problem)));
        sources.finish()?;
        Ok(Self(Arc::new(program.expect("a program fails only with a fault"))))
    }

    /// What is allowed, but probably not meant.
    pub fn warnings(&self) -> &[Problem] {
        &self.0.warnings
    }

    /// Its parameters, in the order of the file.
    pub fn params(&self) -> &[Param] {
        &self.0.params
    }

    /// The name of each `points` node, with its file if it has one.
    pub fn points(&self) -> impl Iterator<Item = (&str, Option<&Pack>)> + Clone {
        let points = self.0.systems.iter().filter(|system| system.role == Role::Points);
        points.map(|system| (system.name.as_str(), system.layout.pack.as_ref()))
    }

    /// The name of each `points` node that is searched for neighbours.
    pub fn neighbour_grids(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.systems.iter().filter(|system| system.grid.is_some()).map(|it| it.name.as_str())
    }

    /// The name of each `volume`.
    pub fn volumes(&self) -> impl Iterator<Item = &str> {
        self.0.volume_names.iter().map(String::as_str).filter(|name| !name.is_empty())
    }

    /// The name of each `volume` that has a `surface`.
    pub fn surfaces(&self) -> impl Iterator<Item = &str> {
        let volumes = self.0.surfaces.iter().flat_map(|program| &program.volumes);
        volumes.map(|volume| self.0.volume_names[*volume].as_str())
    }

    /// The name of each `volume` that has a `fog`.
    pub fn fogs(&self) -> impl Iterator<Item = &str> {
        let volumes = self.0.volume_names.iter().zip(&self.0.volumes);
        volumes.filter(|(name, it)| it.is_fog && !name.is_empty()).map(|(name, _)| name.as_str())
    }

    /// The name of each distance field that it reads.
    pub fn fields(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.survey.iter().flat_map(|survey| &survey.fields).map(String::as_str)
    }

    /// Whether a `fog` node draws any of its volumes.
    pub fn has_fog(&self) -> bool {
        self.0.volumes.iter().any(|volume| volume.is_fog)
    }

    /// Whether it draws meshes, tubes, surfaces or bodies.
    pub fn has_solids(&self) -> bool {
        self.0.surfaces.is_some()
            || !self.0.bodies.is_empty()
            || self.0.drawings.iter().any(|program| program.drawing.is_solid())
    }

    /// Whether it draws sprites, ribbons or lines, which need a view with [`Slices`](crate::Slices).
    pub fn has_transparents(&self) -> bool {
        self.0.drawings.iter().any(|program| !program.drawing.is_solid())
    }

    /// The complete WGSL generated for it, one shader at a time.
    pub fn shaders(&self) -> impl Iterator<Item = &str> {
        self.0.shaders.iter().map(Shader::source)
    }
}
