//! An effect playing on a stage. Whatever a file leaves out is picked from its data.

mod auto;
mod input;
mod stage;
mod wind;

pub use input::{Contents, Input};
pub use stage::{Camera, Finish, Form, MAX_LAMPS, Prop, Stage};
use usva_ingest::Pack;
use usva_runtime::Effect;
use usva_runtime::document::Document;

use self::wind::Wind;
use crate::cli::Render;
use crate::playback::Playback;
use crate::{Result, terminal};

pub struct Scene {
    pub playback: Playback,
    pub stage: Stage,
    pub wind: Option<Wind>,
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

    pub fn play_to(&mut self, time: f64, arguments: &Render) -> Result {
        self.time = time as f32;
        if let Some(wind) = &mut self.wind {
            wind.play_to(&mut self.playback, &self.stage, time)?;
        }
        self.playback.place(self.stage.effect_at(self.time))?;
        match &self.sequence {
            Some((pack, document)) => self
                .playback
                .restart(&Effect::new(document, &pack.at_time(time)?)?, &arguments.playing),
            None => self.playback.play_to(time),
        }
    }

    fn from_points(mut pack: Pack, arguments: &Render) -> Result<Self> {
        let (file, mut options) = (&arguments.file, arguments.reading.options());
        // A pack cannot be read again with other options, and is then drawn as it is.
        if let Some(denser) = auto::densify(&pack, &options)
            && let Ok(points) = usva_ingest::load(file, &denser)
        {
            (pack, options) = (points, denser);
        }
        let moments = auto::moments(&pack)?;
        let text = auto::whole_scene(&moments, file, &options, arguments).ok_or_else(|| {
            format!("{}: there are no points with a finite position to draw. Export the file again with its points.", file.display())
        })?;
        terminal::say(format_args!(
            "// Picked from the data. Save this as a .kdl file to change it.\n{text}"
        ));
        let document = Document::parse(&file.display().to_string(), &text)?;
        let stage = Stage::read(&document);
        let playback = Playback::start(&Effect::new(&document, &moments[0])?, &arguments.playing)?;
        let sequence = (pack.frame_count() > 1).then_some((pack, document));
        Ok(Self { playback, stage, wind: None, time: 0.0, sequence })
    }

    fn from_effect(effect: &Effect, mut stage: Stage, arguments: &Render) -> Result<Self> {
        let mut playback = Playback::start(effect, &arguments.playing)?;
        if stage.camera.is_none() || !stage.is_lit() {
            let spawned =
                effect.points().map(|(name, _)| Ok(playback.points(name)?.into_pack()?));
            let text = auto::rest_of_stage(
                &spawned.collect::<Result<Vec<_>>>()?,
                &stage,
                arguments.aspect(),
            );
            terminal::say(format_args!(
                "// Picked from the data. Add this to the file to change it.\n{text}"
            ));
            let picked =
                Document::parse(&arguments.file.display().to_string(), &format!("usva 1\n{text}"))?;
            stage.add(&picked);
        }
        let wind = Wind::start(&playback.gpu.device, &stage)?;
        Ok(Self { playback, stage, wind, time: 0.0, sequence: None })
    }
}
