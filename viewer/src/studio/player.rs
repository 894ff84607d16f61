//! Moves one show through time, in pieces so short that new wishes are soon heard.

use std::path::Path;
use std::time::{Duration, Instant};

use glam::Vec2;
use usva_ingest::vdb::Packing;

use super::easel::{Easel, Motif};
use super::hands::Hands;
use super::inside::Inspector;
use super::show::Show;
use super::{Edits, Picture, Section, Statistics, Wishes};
use crate::Result;
use crate::cli::{Playing, What};
use crate::scene::{Camera, STEPS_PER_SECOND, Scene};

/// How long one piece of catching up should take.
const PIECE: Duration = Duration::from_millis(100);
/// On a slow adapter, time slows rather than the picture leaping.
const LONGEST_FRAME: f64 = 0.1;

pub struct Player {
    pub show: Show,
    /// The moment that is wanted, and the one that the simulation is at.
    pub goal: f64,
    pub time: f64,
    pub edits: Edits,
    playing: Playing,
    /// Whether a parameter changed on the way here, so that playing again would differ.
    is_mixed: bool,
    /// Whether the runtime has yet to go back to the start, to hear of a change, and to rasterize.
    needs_rewind: bool,
    needs_pose: bool,
    needs_rasterizing: bool,
    /// Counts the changes to what is drawn.
    version: u64,
    steps_in_piece: f64,
    last_tick: Option<Instant>,
    hidden: Vec<bool>,
    passes: Vec<(&'static str, Duration)>,
    easel: Easel,
    inspector: Inspector,
    hands: Hands,
}

pub enum Progress {
    CatchingUp,
    Drew(Box<Picture>),
    /// There is nothing to do until then, or until something changes.
    Waits(Option<Instant>),
}

impl Player {
    pub fn new(mut show: Show, wishes: &Wishes) -> Result<Self> {
        show.edit(&Edits::new(), &wishes.edits)?;
        show.scene.playback.measure_time();
        Ok(Self {
            easel: Easel::new(&show.scene)?,
            show,
            goal: 0.0,
            time: 0.0,
            edits: wishes.edits.clone(),
            playing: Playing::whole(wishes.seed),
            is_mixed: false,
            needs_rewind: false,
            needs_pose: true,
            needs_rasterizing: true,
            version: 0,
            steps_in_piece: 1.0,
            last_tick: None,
            hidden: Vec::new(),
            passes: Vec::new(),
            inspector: Inspector::default(),
            hands: Hands::default(),
        })
    }

    /// It lands on what playing from the start gives, since that is how it gets there.
    pub fn seek(&mut self, time: f64) {
        (self.goal, self.last_tick) = (time, None);
        if time < self.time || self.is_mixed {
            self.rewind();
        }
    }

    /// Carries on from the player that it replaces, which has been used meanwhile. If that has only
    /// played on, going back to the moment of the change is better than a wait.
    pub fn take_over(&mut self, old: &Self, is_playing: bool) {
        let acts = &old.show.scene.stage.acts;
        self.is_mixed |= self.show.scene.stage.acts != *acts;
        self.show.scene.change_acts(|own| own.clone_from(acts));
        self.seek(if is_playing { old.goal.min(self.time) } else { old.goal });
    }

    /// Simulates one piece. True once it is at its goal.
    pub fn catch_up(&mut self) -> Result<bool> {
        if self.time == self.goal && !self.needs_pose {
            return Ok(true);
        }
        if std::mem::take(&mut self.needs_rewind) {
            self.show.scene.rewind(self.playing.variant.seed)?;
        }
        let (start, scene) = (Instant::now(), &mut self.show.scene);
        let end_of_piece = (scene.director.step() as f64 + self.steps_in_piece) / STEPS_PER_SECOND;
        let (next, first_step) = (self.goal.min(end_of_piece), scene.director.step());
        self.hands.record(scene, next);
        scene.playback.begin_frame();
        scene.play_to(next, &self.playing)?;
        let steps = scene.director.step().saturating_sub(first_step);
        if steps > 0 {
            let fitting = steps as f64 * PIECE.div_duration_f64(start.elapsed());
            self.steps_in_piece = fitting.min(2.0 * self.steps_in_piece).clamp(1.0, 30.0).floor();
            let passes = scene.playback.runtime.take_timings().into_iter();
            self.passes = passes.map(|(pass, time)| (pass, time / steps as u32)).collect();
        }
        (self.time, self.needs_pose, self.needs_rasterizing) = (next, false, true);
        Ok(self.time == self.goal)
    }

    /// Drivers compile a shader when it first runs.
    pub fn warm_up(&mut self) -> Result {
        self.show.scene.playback.rasterize()?;
        self.easel.warm_up(&mut self.show.scene)
    }

    /// Does the next piece of what `wishes` needs.
    pub fn work(&mut self, wishes: &Wishes) -> Result<Progress> {
        self.follow(wishes)?;
        self.tick(wishes);
        if !self.catch_up()? {
            return Ok(Progress::CatchingUp);
        }
        self.rasterize(wishes)?;
        let motif = Motif {
            version: self.version,
            camera: self.camera(wishes),
            size: wishes.size,
            inside: wishes.inside.clone(),
        };
        let is_moving = wishes.is_adjusting || (wishes.is_playing && !self.show.is_still());
        let scene = &mut self.show.scene;
        scene.playback.runtime.take_timings();
        let Some(mut picture) = self.easel.paint(scene, motif, is_moving)? else {
            return Ok(Progress::Waits(self.easel.next_work().filter(|_| !is_moving)));
        };
        picture.statistics = self.statistics();
        let scene = &mut self.show.scene;
        self.inspector.inspect(scene, &self.easel, &wishes.inside, &mut picture)?;
        self.hands.draw(&self.show.scene, &mut picture);
        Ok(Progress::Drew(Box::new(picture)))
    }

    /// Works until the picture is final. Nothing if it was already.
    pub fn settle(&mut self, wishes: &Wishes) -> Result<Option<Box<Picture>>> {
        let still =
            Wishes { is_playing: false, is_adjusting: false, probe: None, ..wishes.clone() };
        let mut last = None;
        loop {
            match self.work(&still)? {
                Progress::CatchingUp => {}
                Progress::Drew(picture) => last = Some(picture),
                Progress::Waits(Some(due)) => {
                    std::thread::sleep(due.saturating_duration_since(Instant::now()))
                }
                Progress::Waits(None) => return Ok(last),
            }
        }
    }

    pub fn is_settled(&self) -> bool {
        self.time == self.goal && !self.needs_rasterizing && self.easel.next_work().is_none()
    }

    pub fn camera(&self, wishes: &Wishes) -> Camera {
        wishes.camera.unwrap_or_else(|| self.show.scene.camera())
    }

    /// The camera in the same place, turned to what the picture shows at `place`.
    pub fn focused(&mut self, place: Vec2) -> Result<Option<Camera>> {
        let hit = self.easel.hit(&mut self.show.scene, place)?;
        Ok(hit.map(|(camera, target)| Camera { target, ..camera }))
    }

    pub fn shoot(&mut self, place: Vec2, event: Option<String>) -> Result {
        self.catch_up()?;
        if let Some((camera, target)) = self.easel.hit(&mut self.show.scene, place)? {
            Hands::shoot(&mut self.show.scene, &camera, target, event);
        }
        Ok(())
    }

    pub fn forget_acts(&mut self) {
        self.show.scene.change_acts(|acts| *acts = Default::default());
        self.rewind();
    }

    /// The moment that is shown, of one instance.
    pub fn export(&mut self, what: What, name: &str, instance: u32, path: &Path) -> Result {
        while !self.catch_up()? {}
        let Scene { playback, director, stage, .. } = &mut self.show.scene;
        let instance = stage.find_instance(instance as usize).unwrap_or_default();
        self.needs_rasterizing = true;
        match what {
            What::Points => director.points(playback, instance, name)?.write(path)?,
            What::Fog => director.fog(playback, instance, name)?.write(path, Packing::Zip)?,
            What::Surface => director.surface(playback, instance, name, None)?.write(path)?,
        }
        Ok(())
    }

    fn rewind(&mut self) {
        (self.time, self.is_mixed, self.needs_rewind, self.needs_pose) = (0.0, false, true, true);
    }

    /// A new value acts at once. When it is let go in a pause, all is played again with it.
    fn follow(&mut self, wishes: &Wishes) -> Result {
        if self.edits != wishes.edits {
            let before = std::mem::replace(&mut self.edits, wishes.edits.clone());
            let steering = |it| self.show.script.only(it, |it| it.section == Section::Parameters);
            self.is_mixed |= steering(&before) != steering(&self.edits);
            self.needs_pose = true;
            self.show.edit(&before, &self.edits)?;
        }
        let is_reseeded =
            std::mem::replace(&mut self.playing.variant.seed, wishes.seed) != wishes.seed;
        if is_reseeded || (self.is_mixed && !wishes.is_playing && !wishes.is_adjusting) {
            self.rewind();
        }
        self.hands.follow(&mut self.show.scene, &mut self.easel, wishes.probe)
    }

    fn tick(&mut self, wishes: &Wishes) {
        if !wishes.is_playing || self.show.is_still() {
            self.last_tick = None;
        } else if self.time == self.goal {
            let last = self.last_tick.replace(Instant::now());
            let passed = last.map_or(0.0, |last| last.elapsed().as_secs_f64()).min(LONGEST_FRAME);
            if self.time >= wishes.end && wishes.loops {
                return self.seek(0.0);
            }
            self.goal = (self.time + passed * wishes.speed).min(wishes.end).max(self.time);
            self.needs_pose = true;
        }
    }

    fn rasterize(&mut self, wishes: &Wishes) -> Result {
        let playback = &mut self.show.scene.playback;
        let (effect, inside) = (playback.effect.clone(), &wishes.inside);
        let hidden: Vec<_> =
            effect.volumes().map(|it| inside.hidden_volumes.contains(it)).collect();
        let is_prepared = self.inspector.prepare(playback, inside)?;
        if self.needs_rasterizing || hidden != self.hidden || !is_prepared {
            for (name, is_hidden) in effect.volumes().zip(&hidden) {
                playback.runtime.hide_fog(playback.loaded, name, *is_hidden)?;
            }
            playback.runtime.set_exact_density(false);
            playback.rasterize()?;
            self.passes.retain(|(pass, _)| *pass == "simulate");
            self.passes.extend(playback.runtime.take_timings());
            (self.hidden, self.needs_rasterizing) = (hidden, false);
            self.version += 1;
            self.inspector.forget();
        }
        Ok(())
    }

    fn statistics(&mut self) -> Statistics {
        let playback = &mut self.show.scene.playback;
        let (stats, (samples, film_bytes)) = (playback.runtime.stats(), self.easel.usage());
        let megabytes = (stats.gpu_bytes + film_bytes) as f64 / 1e6;
        Statistics {
            size: self.easel.size(),
            passes: self.passes.iter().copied().chain(playback.runtime.take_timings()).collect(),
            counts: vec![
                ("Points", stats.points.to_string()),
                ("Bricks", stats.pool.bricks.to_string()),
                ("Bricks of fog", stats.pool.visible_bricks.to_string()),
                ("Triangles", stats.mesh.triangles.to_string()),
                ("Samples per ray", format!("{samples:.1}")),
                ("GPU memory", format!("{megabytes:.0} MB")),
                ("Dropped", stats.dropped().to_string()),
            ],
            warnings: playback.warnings(),
        }
    }
}
