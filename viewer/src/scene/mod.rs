//! An effect playing on a stage. Whatever a file leaves out is picked from its data.

pub mod auto;
mod cache;
mod director;
mod input;
mod stage;
mod survey;

pub use cache::Cache;
pub use input::{Contents, Input};
pub use stage::{Camera, Finish, Form, MAX_LAMPS, Model, Prop, Stage};
use usva_ingest::Pack;
use usva_runtime::document::Document;
use usva_runtime::{Effect, Folder};

use self::director::Director;
use crate::cli::{Playing, Quality, Render};
use crate::playback::Playback;
use crate::{Result, terminal};

pub struct Scene {
    pub playback: Playback,
    pub stage: Stage,
    pub director: Director,
    /// Seconds along the stage's timeline.
    pub time: f32,
    sequence: Option<Sequence>,
}

/// For a bare file: gives the effect that draws a moment as its time zero.
type Sequence = Box<dyn Fn(f64) -> Result<Effect>>;

impl Scene {
    /// Fills in what `input` lacks. The picks are printed as KDL, ready to be saved as a scene.
    pub fn start(input: Input, arguments: &Render) -> Result<Self> {
        match input.contents {
            Contents::Bare(pack) => Self::from_points(pack, arguments),
            Contents::Voxels(cache) => Self::from_voxels(cache, arguments),
            Contents::Scene(..) if arguments.voxel.is_some() || arguments.radius.is_some() => {
                let remedy = "Set them on the effect's `volume` and `splat`.";
                Err(format!(
                    "{}: --voxel and --radius are for bare files. {remedy}",
                    arguments.file.display()
                )
                .into())
            }
            Contents::Scene(effect, stage) => Self::from_effect(&effect, *stage, arguments),
        }
    }

    /// With the stage as it is.
    pub fn new(effect: &Effect, stage: Stage, playing: &Playing, quality: Quality) -> Result<Self> {
        let mut playback = Playback::start(effect, stage.instances(), quality)?;
        let director = Director::new(&mut playback, &stage, playing)?;
        Ok(Self { playback, stage, director, time: 0.0, sequence: None })
    }

    pub fn play_to(&mut self, mut time: f64, playing: &Playing) -> Result {
        self.time = time as f32;
        if let Some(effect_at) = &self.sequence {
            self.playback.reload(effect_at(std::mem::take(&mut time))?)?;
            self.director = Director::new(&mut self.playback, &self.stage, playing)?;
        }
        while !self.director.play_to(&mut self.playback, &self.stage, time)? {
            self.restart(playing)?;
        }
        Ok(())
    }

    fn restart(&mut self, playing: &Playing) -> Result {
        self.playback.reset()?;
        self.director = Director::new(&mut self.playback, &self.stage, playing)?;
        Ok(())
    }

    fn from_points(pack: Pack, arguments: &Render) -> Result<Self> {
        let file = &arguments.file;
        let (pack, options) = auto::densified(pack, file, arguments.reading.options());
        let moments = auto::moments(&pack)?;
        let text = auto::whole_scene(&moments, file, &options, arguments);
        let text = text.ok_or_else(|| auto::no_points(file))?;
        let (document, stage) = Self::picked(&text, arguments)?;
        let effect = Effect::new(&document, &moments[0])?;
        Ok(Self::new(&effect, stage, &arguments.playing, arguments.quality)?
            .with_frames(pack, document))
    }

    /// Loads the effect anew for each moment, if `pack` has several.
    fn with_frames(self, pack: Pack, document: Document) -> Self {
        let has_frames = pack.frame_count() > 1;
        let sequence: Sequence =
            Box::new(move |time| Ok(Effect::new(&document, &pack.at_time(time)?)?));
        Self { sequence: has_frames.then_some(sequence), ..self }
    }

    fn from_voxels(cache: Cache, arguments: &Render) -> Result<Self> {
        if arguments.radius.is_some() {
            return Err(format!(
                "{}: voxels have no radius. Leave out --radius.",
                arguments.file.display()
            )
            .into());
        }
        let (document, stage) = Self::picked(&auto::voxel_scene(&cache, arguments)?, arguments)?;
        // Each moment loads its own frame, so this stands in until the first.
        let nothing = Effect::new(&Document::parse("", "usva 1")?, &Folder::of(&arguments.file))?;
        let scene = Self::new(&nothing, stage, &arguments.playing, arguments.quality)?;
        let sequence: Sequence =
            Box::new(move |time| Ok(Effect::new(&document, &cache.frame_at(time)?)?));
        Ok(Self { sequence: Some(sequence), ..scene })
    }

    fn picked(text: &str, arguments: &Render) -> Result<(Document, Stage)> {
        terminal::say(format_args!(
            "// Picked from the data. Save this as a .kdl file to change it.\n{text}"
        ));
        let document = Document::parse(&arguments.file.display().to_string(), text)?;
        let stage = Stage::read(&document);
        Ok((document, stage))
    }

    fn from_effect(effect: &Effect, stage: Stage, arguments: &Render) -> Result<Self> {
        let Render { file, playing, quality, .. } = arguments;
        let mut scene = Self::new(effect, stage, playing, *quality)?;
        if scene.stage.camera.is_none() || !scene.stage.is_lit() {
            let points = scene.survey(playing)?;
            let text = auto::rest_of_stage(&points, &scene.stage, arguments.aspect());
            terminal::say(format_args!(
                "// Picked from the data. Add this to the file to change it.\n{text}"
            ));
            scene
                .stage
                .add(&Document::parse(&file.display().to_string(), &format!("usva 1\n{text}"))?);
            if effect.needs_scene_depth() {
                scene.restart(playing)?;
            }
        }
        Ok(scene)
    }
}
