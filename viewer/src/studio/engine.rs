//! The thread that hears the window, the disk and the loader, and keeps a player at work.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant};

use usva_ingest::check_output;
use usva_shaders::Latest;

use super::loader::{Delivery, Earlier, Loader, Order, guarded, release_freed_memory};
use super::player::{Player, Progress};
use super::show::Recipe;
use super::watch::{Watch, concerns, located};
use super::{Board, Request, Subject, Wishes};
use crate::Result;
use crate::image_file::write_png;

/// A file is read once nothing has been written for this long.
const QUIET: Duration = Duration::from_millis(200);
/// So that a fast adapter does not draw what no display shows.
const SHORTEST_FRAME: Duration = Duration::from_millis(8);

pub enum Message {
    Wake,
    Request(Request),
    Changed(Vec<PathBuf>),
    Loaded(Delivery),
    Quit,
}

pub struct Engine {
    board: Latest<Board>,
    announce: Box<dyn Fn() + Send>,
    own: Sender<Message>,
    player: Option<Box<Player>>,
    /// What the player was built from, and what else its last failed reload asked for.
    files: Vec<PathBuf>,
    /// Another file that did not open, and what that asked for. It opens once it is mended.
    refused: Option<(Subject, Vec<PathBuf>)>,
    /// When to reload, and whether it is that other file.
    reload: Option<(Instant, bool)>,
    /// Neither is tried twice: what did not build, and what could not be drawn.
    ordered: Option<Recipe>,
    stalled: Option<Wishes>,
    /// It waits for the build that has the settings to be saved.
    deferred: Option<Request>,
    watch: Watch,
    loader: Loader,
}

impl Engine {
    pub fn new(board: Latest<Board>, own: Sender<Message>, announce: Box<dyn Fn() + Send>) -> Self {
        let sender = own.clone();
        Self {
            board,
            announce,
            own,
            player: None,
            files: Vec::new(),
            refused: None,
            reload: None,
            ordered: None,
            stalled: None,
            deferred: None,
            watch: Watch::new(move |paths| drop(sender.send(Message::Changed(paths)))),
            loader: Loader::default(),
        }
    }

    pub fn run(mut self, inbox: &Receiver<Message>) {
        let mut due: Option<Instant> = None;
        loop {
            let first = match due {
                Some(due) => inbox.recv_timeout(due.saturating_duration_since(Instant::now())).ok(),
                None => inbox.recv().ok(),
            };
            for message in first.into_iter().chain(inbox.try_iter()) {
                match message {
                    Message::Quit => return,
                    Message::Wake => {}
                    Message::Changed(paths) => self.note_changes(&paths),
                    Message::Loaded(delivery) => self.receive(delivery),
                    Message::Request(request) => drop(self.attempt(|it| it.serve(request))),
                }
            }
            due = [self.order_reload(), self.play()].into_iter().flatten().min();
        }
    }

    fn wishes(&self) -> Wishes {
        self.board.lock().wishes.clone()
    }

    fn update(&self, change: impl FnOnce(&mut Board)) {
        change(&mut self.board.lock());
        (self.announce)();
    }

    fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        let result = guarded(|| work(self));
        result.map_err(|error| self.update(|board| board.report.error = Some(error))).ok()
    }

    fn serve(&mut self, request: Request) -> Result {
        self.stalled = None;
        match request {
            Request::Open(subject) => self.order(subject, None),
            Request::Reload => self.reload = Some((Instant::now(), self.player.is_none())),
            other => return self.serve_player(other),
        }
        Ok(())
    }

    fn serve_player(&mut self, request: Request) -> Result {
        let wishes = self.current_wishes();
        let Some(player) = &mut self.player else { return Ok(()) };
        match request {
            Request::Open(_) | Request::Reload => {}
            Request::Frame => {
                let camera = player.camera(&wishes);
                let framed = player.show.scene.framed(&camera, wishes.aspect())?;
                self.update(|board| board.wishes.camera = framed.or(wishes.camera));
            }
            Request::Focus(place) => {
                let focused = player.focused(place)?;
                self.update(|board| board.wishes.camera = focused.or(wishes.camera));
            }
            Request::Shoot(place) => player.shoot(place, wishes.event)?,
            Request::ForgetActs => player.forget_acts(),
            Request::Save(Some(_)) | Request::Export(..) if !player.show.suits(&wishes) => {
                if !self.loader.is_busy() && self.ordered == Some(Recipe::of(&wishes)) {
                    return Err(
                        "these settings did not build, so nothing was written. Choose others."
                            .into(),
                    );
                }
                self.deferred = Some(request);
            }
            Request::Save(None) => {
                player.show.script.save(&wishes.edits)?;
                self.tell_saved(wishes, "Saved".to_owned());
            }
            Request::Save(Some(path)) => {
                check_output(&path, &self.files)?;
                player.show.script.save_as(&wishes.edits, &path, player.show.data().as_deref())?;
                let mut earlier = earlier(player);
                earlier.kept = Default::default();
                self.tell_saved(wishes, format!("Saved {}", path.display()));
                self.order(Subject::of(path), Some(earlier));
            }
            Request::Screenshot(path) => {
                check_output(&path, &self.files)?;
                let refined = player.settle(&wishes)?.map(Arc::from);
                let picture = refined.or_else(|| self.board.lock().report.picture.clone());
                let picture = picture.ok_or("there is no picture yet")?;
                write_png(&path, picture.size, &picture.texels)?;
                self.update(|Board { report, .. }| {
                    (report.picture, report.is_settled) = (Some(picture), true)
                });
                self.tell_written(&path);
            }
            Request::Export(what, name, path) => {
                check_output(&path, &self.files)?;
                player.export(what, &name, wishes.inside.instance, &path)?;
                self.tell_written(&path);
            }
        }
        Ok(())
    }

    fn tell_saved(&self, wishes: Wishes, notice: String) {
        self.update(|board| {
            board.report.saved = Some((wishes.edits, wishes.scan));
            board.report.notify(notice);
        });
    }

    fn tell_written(&self, path: &Path) {
        self.update(|board| board.report.notify(format!("Wrote {}", path.display())));
    }

    fn note_changes(&mut self, paths: &[PathBuf]) {
        let touches = |files: &[PathBuf]| paths.iter().any(|it| concerns(&located(it), files));
        let is_refused = self.refused.as_ref().is_some_and(|(_, files)| touches(files));
        if is_refused || touches(&self.files) {
            self.reload = Some((Instant::now() + QUIET, is_refused));
        }
    }

    /// Returns when to ask again.
    fn order_reload(&mut self) -> Option<Instant> {
        if self.loader.is_busy() {
            return None;
        }
        let (changed, wishes) = (self.reload.take_if(|it| it.0 <= Instant::now()), self.wishes());
        match (changed, &self.refused, &self.player) {
            (Some((_, true)), Some((subject, _)), _) => self.order(subject.clone(), None),
            (Some(_), _, Some(player)) => {
                let mut earlier = earlier(player);
                earlier.kept.bare = None;
                self.order(player.show.subject.clone(), Some(earlier));
            }
            (None, _, Some(player)) if player.show.suits(&wishes) => self.ordered = None,
            (None, _, Some(player)) if self.ordered != Some(Recipe::of(&wishes)) => {
                self.order(player.show.subject.clone(), Some(earlier(player)));
            }
            _ => {}
        }
        self.reload.map(|(due, _)| due)
    }

    fn order(&mut self, subject: Subject, earlier: Option<Earlier>) {
        let wishes =
            if earlier.is_some() { self.wishes() } else { self.wishes().for_another_file() };
        self.ordered = Some(Recipe::of(&wishes));
        self.update(|board| board.report.loading = Some(subject.name()));
        let own = self.own.clone();
        let deliver = move |delivery| drop(own.send(Message::Loaded(delivery)));
        self.loader.start(Order { subject, wishes, earlier }, deliver);
    }

    fn receive(&mut self, delivery: Delivery) {
        if !self.loader.accepts(&delivery) {
            return;
        }
        let Delivery { subject, is_reload, player, files, .. } = delivery;
        let error = match player {
            Ok(player) => {
                (self.files, self.refused, self.stalled) = (files, None, None);
                self.install(player, is_reload);
                None
            }
            Err(error) if is_reload => {
                self.files.extend(files);
                self.files.sort();
                self.files.dedup();
                Some(error)
            }
            Err(error) => {
                self.refused = Some((subject, files));
                Some(error)
            }
        };
        release_freed_memory();
        let followed = self.files.iter().chain(self.refused.iter().flat_map(|(_, files)| files));
        let error = error.or(self.watch.follow(followed).err());
        self.update(|board| (board.report.loading, board.report.error) = (None, error));
        if let Some(request) = self.deferred.take().filter(|_| is_reload) {
            self.attempt(|engine| engine.serve(request));
        }
    }

    fn install(&mut self, mut player: Box<Player>, is_reload: bool) {
        let (catalog, old) = (player.show.catalog(), self.player.take());
        let mut board = self.board.lock();
        let Board { wishes, report } = &mut *board;
        let old = old.filter(|_| is_reload);
        match &old {
            Some(old) => {
                wishes.edits = player.show.script.surviving(&wishes.edits, &old.show.script);
                // A camera that was picked would follow the data.
                wishes.camera =
                    wishes.camera.or(catalog.picks.as_ref().map(|_| old.camera(wishes)));
                if wishes.end == old.show.length() {
                    wishes.end = player.show.length();
                }
            }
            None => {
                let (end, edits) = (player.show.length().max(player.time), player.edits.clone());
                *wishes = Wishes { end, edits, ..wishes.for_another_file() };
                report.notice = None;
            }
        }
        wishes.keep_within(&catalog);
        (report.catalog, report.saved) = (Some(Arc::new(catalog)), None);
        old.inspect(|old| player.take_over(old, wishes.is_playing));
        drop(board);
        self.player = Some(player);
    }

    /// Returns when there is more to do.
    fn play(&mut self) -> Option<Instant> {
        let wishes = self.current_wishes();
        if wishes.size.contains(&0) || self.stalled.as_ref() == Some(&wishes) {
            return None;
        }
        let start = Instant::now();
        let progress = self.attempt(|it| it.player.as_mut().map(|it| it.work(&wishes)).transpose());
        self.stalled = progress.is_none().then(|| wishes.clone());
        let (progress, player) = (progress??, self.player.as_ref()?);
        let (is_settled, has_ended) = (player.is_settled(), player.time >= wishes.end);
        let due = match progress {
            Progress::CatchingUp => Some(start),
            Progress::Drew(_) => Some(start + SHORTEST_FRAME),
            Progress::Waits(due) => due,
        };
        if !matches!(progress, Progress::Waits(_)) {
            self.update(|Board { wishes, report }| {
                (report.time, report.reached) = (wishes.seek.unwrap_or(player.goal), player.time);
                report.is_settled = is_settled;
                report.has_acts = !player.show.scene.stage.acts.is_empty();
                wishes.is_playing &= wishes.loops || !has_ended;
                if let Progress::Drew(picture) = progress {
                    report.picture = Some(picture.into());
                }
            });
        }
        due
    }

    /// The player first goes to the time that the user has asked for.
    fn current_wishes(&mut self) -> Wishes {
        let wishes = &mut self.board.lock().wishes;
        if let Some((time, player)) = wishes.seek.take().zip(self.player.as_mut()) {
            player.seek(time);
            self.stalled = None;
        }
        wishes.clone()
    }
}

fn earlier(player: &Player) -> Earlier {
    let show = &player.show;
    let (script, acts) = (show.script.clone(), show.scene.stage.acts.clone());
    Earlier { kept: show.kept.clone(), script, acts, time: player.goal }
}
