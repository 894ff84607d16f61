//! An effect playing on a stage. Whatever a file leaves out is picked from its data.

pub mod auto;
mod cache;
mod director;
mod input;
mod stage;
mod survey;

use std::path::Path;

pub use cache::Cache;
pub use director::USUAL_ISO;
pub use input::{Contents, Input, Noting, check_reading, is_effect};
pub use stage::{Acts, Ball, STEPS_PER_SECOND, Shot};
pub use stage::{Camera, Finish, Form, MAX_LAMPS, Model, Prop, Stage};
use usva_ingest::Pack;
use usva_runtime::document::Document;
use usva_runtime::{Effect, Folder};

use self::director::Director;
use crate::cli::{Grain, Playing, Quality, Reading};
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

/// What a command says of the scene that it opens.
pub struct Opening<'a> {
    pub file: &'a Path,
    pub reading: &'a Reading,
    pub playing: &'a Playing,
    pub quality: Option<Quality>,
    pub grain: Grain,
    /// Of the picture that a picked camera frames.
    pub aspect: f32,
    /// Whether standard output is taken, so that what was picked from the data is not printed.
    pub is_quiet: bool,
}

/// For a bare file: gives the effect that draws a moment as its time zero.
type Sequence = Box<dyn Fn(f64) -> Result<Effect> + Send>;

impl Scene {
    /// Fills in what `input` lacks. The picks are printed as KDL, ready to be saved as a scene.
    pub fn start(input: Input, opening: &Opening) -> Result<Self> {
        match input.contents {
            Contents::Bare(pack) => Self::from_points(pack, opening),
            Contents::Voxels(cache) => Self::from_voxels(cache, opening),
            Contents::Scene(..) if opening.grain.is_given() => {
                let remedy = "Set them on the effect's `volume` and `splat`.";
                Err(format!(
                    "{}: --voxel and --radius are for bare files. {remedy}",
                    opening.file.display()
                )
                .into())
            }
            Contents::Scene(effect, stage) => Self::from_effect(&effect, *stage, opening),
        }
    }

    /// With the stage as it is, and at the stage's quality unless another is given.
    pub fn new(
        effect: &Effect,
        stage: Stage,
        playing: &Playing,
        quality: Option<Quality>,
    ) -> Result<Self> {
        let quality = quality.or(stage.quality).unwrap_or_default();
        let mut playback =
            Playback::start(effect, stage.instances(), quality, playing.is_inspected)?;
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
            self.restart()?;
        }
        Ok(())
    }

    /// Back to the start. It compiles only if losses must be forgotten.
    pub fn rewind(&mut self, seed: u32) -> Result {
        let has_lost = self.playback.runtime.stats().dropped() > 0;
        self.playback.runtime.clear();
        self.director.rewind(seed);
        if has_lost { self.restart() } else { Ok(()) }
    }

    /// The stage's, as it is now.
    pub fn camera(&self) -> Camera {
        self.stage.camera_at(self.time)
    }

    /// A shot keeps its event only if the effect has it.
    pub fn change_acts(&mut self, change: impl FnOnce(&mut Acts)) {
        let (effect, acts) = (&self.playback.effect, &mut self.stage.acts);
        change(acts);
        for shot in &mut acts.shots {
            shot.event.take_if(|name| effect.events().all(|(known, _)| known != name));
        }
        if effect.needs_air() || self.stage.air.is_some() {
            self.stage.make_room_for_acts();
        }
    }

    /// A `stage` with the camera and the lights that this one lacks, if it lacks any.
    pub fn pick_stage(&mut self, playing: &Playing, aspect: f32) -> Result<Option<String>> {
        let is_whole = self.stage.camera.is_some() && self.stage.is_lit();
        let points = (!is_whole).then(|| self.survey(playing)).transpose()?;
        Ok(points.map(|points| auto::rest_of_stage(&points, &self.stage, aspect)))
    }

    pub fn add_to_stage(&mut self, text: &str) -> Result {
        self.stage.add(&Document::parse("the picked stage", &format!("usva 1\n{text}"))?);
        if self.playback.effect.needs_scene_depth() { self.restart() } else { Ok(()) }
    }

    /// Back to the start, with nothing counted as lost.
    fn restart(&mut self) -> Result {
        self.playback.reset()?;
        self.director = self.director.renewed(&mut self.playback, &self.stage)?;
        Ok(())
    }

    fn from_points(pack: Pack, opening: &Opening) -> Result<Self> {
        let file = opening.file;
        let (pack, options) = auto::densified(pack, file, opening.reading.options());
        let moments = auto::moments(&pack)?;
        let scan = auto::Scan {
            radius: opening.grain.radius,
            voxel: opening.grain.voxel,
            ..Default::default()
        };
        let text = auto::whole_scene(&moments, file, &options, &scan, opening.aspect);
        let (text, _) = text.ok_or_else(|| auto::no_points(file))?;
        let (document, stage) = Self::picked(&text, opening)?;
        let effect = Effect::new(&document, &moments[0])?;
        Ok(Self::new(&effect, stage, opening.playing, opening.quality)?.with_frames(pack, document))
    }

    /// Loads the effect anew for each moment, if `pack` has several.
    fn with_frames(self, pack: Pack, document: Document) -> Self {
        let has_frames = pack.frame_count() > 1;
        let sequence: Sequence =
            Box::new(move |time| Ok(Effect::new(&document, &pack.at_time(time)?)?));
        Self { sequence: has_frames.then_some(sequence), ..self }
    }

    fn from_voxels(cache: Cache, opening: &Opening) -> Result<Self> {
        if opening.grain.radius.is_some() {
            return Err(format!(
                "{}: voxels have no radius. Leave out --radius.",
                opening.file.display()
            )
            .into());
        }
        let text = auto::voxel_scene(&cache, opening.file, opening.grain.voxel, opening.aspect)?;
        let (document, stage) = Self::picked(&text, opening)?;
        // Each moment loads its own frame, so this stands in until the first.
        let nothing = Effect::new(&Document::parse("", "usva 1")?, &Folder::of(opening.file))?;
        let scene = Self::new(&nothing, stage, opening.playing, opening.quality)?;
        let sequence: Sequence =
            Box::new(move |time| Ok(Effect::new(&document, &cache.frame_at(time)?)?));
        Ok(Self { sequence: Some(sequence), ..scene })
    }

    fn picked(text: &str, opening: &Opening) -> Result<(Document, Stage)> {
        say_picks("Save this as a .kdl file", text, opening);
        let document = Document::parse(&opening.file.display().to_string(), text)?;
        let stage = Stage::read(&document);
        Ok((document, stage))
    }

    fn from_effect(effect: &Effect, stage: Stage, opening: &Opening) -> Result<Self> {
        let mut scene = Self::new(effect, stage, opening.playing, opening.quality)?;
        if let Some(text) = scene.pick_stage(opening.playing, opening.aspect)? {
            say_picks("Add this to the file", &text, opening);
            scene.add_to_stage(&text)?;
        }
        Ok(scene)
    }
}

fn say_picks(how: &str, text: &str, opening: &Opening) {
    if !opening.is_quiet {
        terminal::say(format_args!("// Picked from the data. {how} to change it.\n{text}"));
    }
}
