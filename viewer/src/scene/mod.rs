//! An effect playing on a stage. Whatever a file leaves out is picked from its data.

pub mod auto;
mod director;
mod input;
mod stage;
mod survey;

pub use input::{Contents, Input};
pub use stage::{Camera, Finish, Form, MAX_LAMPS, Prop, Stage};
use usva_ingest::Pack;
use usva_runtime::Effect;
use usva_runtime::document::Document;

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
    /// A bare file with several frames, and the effect that draws each of them.
    sequence: Option<(Pack, Document)>,
}

impl Scene {
    /// Fills in what `input` lacks. The picks are printed as KDL, ready to be saved as a scene.
    pub fn start(input: Input, arguments: &Render) -> Result<Self> {
        match input.contents {
            Contents::Bare(pack) => Self::from_points(pack, arguments),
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
        let playback = Playback::start(effect, stage.instances(), quality)?;
        let director = Director::new(&playback, &stage, playing)?;
        Ok(Self { playback, stage, director, time: 0.0, sequence: None })
    }

    pub fn play_to(&mut self, time: f64, playing: &Playing) -> Result {
        self.time = time as f32;
        let Some((pack, document)) = &self.sequence else {
            while !self.director.play_to(&mut self.playback, &self.stage, time)? {
                self.restart(playing)?;
            }
            return Ok(());
        };
        self.playback.reload(Effect::new(document, &pack.at_time(time)?)?)?;
        self.director = Director::new(&self.playback, &self.stage, playing)?;
        self.director.play_to(&mut self.playback, &self.stage, 0.0).map(drop)
    }

    fn restart(&mut self, playing: &Playing) -> Result {
        self.playback.reset()?;
        self.director = Director::new(&self.playback, &self.stage, playing)?;
        Ok(())
    }

    fn from_points(pack: Pack, arguments: &Render) -> Result<Self> {
        let file = &arguments.file;
        let (pack, options) = auto::densified(pack, file, arguments.reading.options());
        let moments = auto::moments(&pack)?;
        let text = auto::whole_scene(&moments, file, &options, arguments);
        let text = text.ok_or_else(|| auto::no_points(file))?;
        terminal::say(format_args!(
            "// Picked from the data. Save this as a .kdl file to change it.\n{text}"
        ));
        let document = Document::parse(&file.display().to_string(), &text)?;
        let stage = Stage::read(&document);
        let effect = Effect::new(&document, &moments[0])?;
        let scene = Self::new(&effect, stage, &arguments.playing, arguments.quality)?;
        Ok(Self { sequence: (pack.frame_count() > 1).then_some((pack, document)), ..scene })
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
