//! A file, built into a scene.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use usva_ingest::{ImportOptions, Pack};
use usva_runtime::document::Document;
use usva_runtime::{Effect, Folder};

use super::files::{Shelf, Subject, Trail};
use super::script::{Edits, Reach, Script, Source};
use super::{Catalog, Wishes};
use crate::Result;
use crate::cli::{Playing, Quality};
use crate::commands::STARTER;
use crate::scene::auto::{self, Picks, Scan};
use crate::scene::{Cache, Scene, Stage, is_effect};

const QUALITY: &str = "stage quality";
/// Seconds that the timeline has at least, and after the stage's last change.
const SHORTEST_TIMELINE: f64 = 10.0;
const AFTERMATH: f64 = 2.0;

pub struct Show {
    pub subject: Subject,
    pub scene: Scene,
    pub script: Script,
    pub kept: Kept,
    scan: Scan,
    picks: Option<Picks>,
    /// Of its longest sequence.
    duration: f64,
}

/// What the next build of the same file can reuse.
#[derive(Clone, Default)]
pub struct Kept {
    /// A bare file's points, and how they were read.
    pub bare: Option<(Pack, ImportOptions)>,
    /// The camera and lights that were picked, and whether the file had a camera and lights.
    stage: Option<(String, [bool; 2])>,
}

/// The wishes that need a new build.
#[derive(Clone, PartialEq)]
pub struct Recipe {
    scan: Scan,
    quality: Option<Quality>,
}

impl Recipe {
    pub fn of(wishes: &Wishes) -> Self {
        let quality = wishes.edits.get(QUALITY).map(|rank| Quality::ALL[rank[0] as usize]);
        Self { scan: wishes.scan.clone(), quality }
    }
}

impl Show {
    pub fn open(subject: Subject, wishes: &Wishes, mut kept: Kept, trail: &Trail) -> Result<Self> {
        let (source, picks, duration) = read(&subject, wishes, &mut kept, trail)?;
        let bare = kept.bare.as_ref().map(|(pack, _)| pack);
        let build = |has_live_media| build(&subject, source.clone(), has_live_media, bare, trail);
        // Faults are shown in the text as it was written.
        let (mut script, effect, stage) = build(true).or_else(|_| build(false))?;

        let Recipe { scan, quality } = Recipe::of(wishes);
        let (has, playing) =
            ([stage.camera.is_some(), stage.is_lit()], Playing::whole(wishes.seed));
        let mut scene = Scene::new(&effect, stage, &playing, quality)?;
        kept.stage = match kept.stage.filter(|(_, had)| *had == has) {
            None => scene.pick_stage(&playing, wishes.aspect())?.map(|text| (text, has)),
            same => same,
        };
        let picked = kept.stage.as_ref().map(|(text, _)| text.as_str());
        picked.iter().try_for_each(|text| scene.add_to_stage(text))?;
        script.complete(&effect, picked);
        let files = effect.points().filter_map(|(_, pack)| pack);
        let duration = files.map(Pack::duration).fold(duration, f64::max);
        Ok(Self { subject, scene, script, kept, scan, picks, duration })
    }

    pub fn suits(&self, wishes: &Wishes) -> bool {
        let (Recipe { scan, quality }, Scene { stage, playback, .. }) =
            (Recipe::of(wishes), &self.scene);
        scan == self.scan && quality.or(stage.quality).unwrap_or_default() == playback.quality
    }

    /// Seconds that the timeline shows at first.
    pub fn length(&self) -> f64 {
        match self.duration {
            0.0 => (self.scene.stage.last_change() + AFTERMATH).ceil().max(SHORTEST_TIMELINE),
            duration => duration,
        }
    }

    /// Whether nothing in it changes with time.
    pub fn is_still(&self) -> bool {
        let is_bare = self.subject.path.is_some() && !self.script.is_saved();
        is_bare && self.duration == 0.0
    }

    /// Those that `--set` asks for.
    pub fn first_edits(&self) -> Result<Edits> {
        let effect = &self.scene.playback.effect;
        let edit = |(name, text): &(String, String)| {
            let value =
                effect.parse_param(name, text).map_err(|it| format!("--set {name}: {it}"))?;
            let own = effect.params().iter().find(|param| param.name == *name);
            let width = own.map_or(1, |param| param.default.len());
            Ok((format!("param {name}"), value.into_iter().cycle().take(width).collect()))
        };
        self.subject.set.iter().map(edit).collect()
    }

    /// Moves from the edits `before` to those `now`.
    pub fn edit(&mut self, before: &Edits, now: &Edits) -> Result {
        self.scene.director.set_overrides(&mut self.scene.playback, self.script.params(now))?;
        let of_stage = |edits| self.script.only(edits, |knob| knob.reach == Reach::Stage);
        if of_stage(before) != of_stage(now) {
            let document = Document::parse(&self.subject.name(), &self.script.scene_text(now))?;
            let stage = Stage::read(&document);
            document.finish()?;
            self.scene.stage.relight(stage);
        }
        Ok(())
    }

    /// The file that a bare scene draws.
    pub fn data(&self) -> Option<PathBuf> {
        std::path::absolute(self.subject.path.as_ref()?).ok()
    }

    pub fn catalog(&self) -> Catalog {
        let Scene { playback, stage, .. } = &self.scene;
        let effect = &playback.effect;
        let packs = effect.points().filter_map(|(_, pack)| pack);
        let doubts = effect.warnings().iter().chain(effect.fits().filter_map(|fit| fit.2));
        let mut events: Vec<_> = effect.events().map(|(name, _)| name.to_owned()).collect();
        let cues = || stage.cast.iter().flat_map(|role| &role.cues);
        events.sort_by_key(|name| cues().all(|cue| cue.event != *name));
        Catalog {
            name: self.subject.name(),
            path: self.subject.path.clone(),
            is_saved: self.script.is_saved(),
            adapter: playback.gpu.adapter.clone(),
            knobs: self.script.knobs.clone(),
            picks: self.picks.clone(),
            points: effect.points().map(|(name, _)| name.to_owned()).collect(),
            grids: effect.neighbour_grids().map(str::to_owned).collect(),
            volumes: effect.volumes().map(str::to_owned).collect(),
            fogs: effect.fogs().map(str::to_owned).collect(),
            surfaces: effect.surfaces().map(str::to_owned).collect(),
            fields: effect
                .fields()
                .filter(|it| *it != "host" || stage.field.is_some())
                .map(str::to_owned)
                .collect(),
            events,
            instances: stage.instances(),
            has_atmosphere: stage.air.is_some(),
            is_stirred: stage.air.is_some() || effect.needs_air() || effect.needs_colliders(),
            warnings: (doubts.chain(stage.warnings()).map(ToString::to_string))
                .chain(packs.flat_map(Pack::warnings).cloned())
                .collect(),
        }
    }
}

/// The scene's text, with what was picked for bare points, and the seconds that bare voxels last.
fn read(
    subject: &Subject,
    wishes: &Wishes,
    kept: &mut Kept,
    trail: &Trail,
) -> Result<(Source, Option<Picks>, f64)> {
    let Some(path) = &subject.path else {
        return Ok((Source::unsaved(STARTER.to_owned()), None, 0.0));
    };
    trail.note(path);
    if is_effect(path) {
        let text = std::fs::read_to_string(path).map_err(|error| {
            format!("{}: {error}. An effect must be a readable file of UTF-8 text.", path.display())
        })?;
        return Ok((Source::read(path.clone(), text), None, 0.0));
    }
    let (path, aspect) = (&std::path::absolute(path)?, wishes.aspect());
    if let Some(cache) = Cache::open(path, &subject.options)? {
        let text = auto::voxel_scene(&cache, path, None, aspect)?;
        return Ok((Source::unsaved(text + "\n"), None, cache.duration()));
    }
    let (pack, options) = match kept.bare.take() {
        Some(known) => known,
        None => {
            auto::densified(trail.points(path, &subject.options)?, path, subject.options.clone())
        }
    };
    pack.source_files().iter().for_each(|file| trail.note(file));
    let picked = auto::whole_scene(&auto::moments(&pack)?, path, &options, &wishes.scan, aspect);
    let (text, picks) = picked.ok_or_else(|| auto::no_points(path))?;
    kept.bare = Some((pack, options));
    Ok((Source::unsaved(text + "\n"), Some(picks), 0.0))
}

fn build(
    subject: &Subject,
    source: Source,
    has_live_media: bool,
    bare: Option<&Pack>,
    trail: &Trail,
) -> Result<(Script, Effect, Stage)> {
    let path = subject.path.as_deref().unwrap_or(Path::new("campfire.kdl"));
    let mut script = Script::new(has_live_media);
    let document = Document::parse(&path.display().to_string(), &script.add(source))?;
    let shelf = Shelf { folder: Folder::of(path), trail, script: RefCell::new(script), bare };
    let (effect, stage) = Stage::with_effect(&document, &shelf)?;
    Ok((shelf.script.into_inner(), effect, stage))
}
