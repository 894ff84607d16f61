//! What the window shows, made on other threads and on devices of their own, so that it never waits.
//!
//! ```text
//! window ──wishes, requests──▶ engine ──orders──▶ loader
//!        ◀───────report───────        ◀──shows───
//! ```

mod easel;
mod engine;
mod files;
mod hands;
mod inside;
mod loader;
mod player;
mod report;
mod script;
mod show;
#[cfg(test)]
mod tests;
mod watch;
mod wishes;

use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;

use glam::Vec2;
use usva_shaders::Latest;

use self::engine::{Engine, Message};
pub use self::files::Subject;
pub use self::inside::heat;
pub use self::report::{Catalog, Legend, Picture, Report, Statistics};
pub use self::script::{Edits, Kind, Knob, Section};
pub use self::watch::is_sequence;
pub use self::wishes::{Axis, Inside, Map, Quantity, Wishes};
use crate::cli::What;

/// What both sides read and write. Neither does slow work while it holds this.
#[derive(Default)]
pub struct Board {
    pub wishes: Wishes,
    pub report: Report,
}

/// Places on the picture run from 0 to 1, from the top left.
pub enum Request {
    Open(Subject),
    Reload,
    /// Fits the camera to the effect.
    Frame,
    /// Turns the camera to what lies there, and orbits about that.
    Focus(Vec2),
    Shoot(Vec2),
    ForgetActs,
    /// A scene that has no file yet needs a path.
    Save(Option<PathBuf>),
    Screenshot(PathBuf),
    Export(What, String, PathBuf),
}

pub struct Studio {
    pub board: Latest<Board>,
    engine: Sender<Message>,
    thread: Option<JoinHandle<()>>,
}

impl Studio {
    /// `announce` is called whenever the report has changed.
    pub fn start(wishes: Wishes, announce: impl Fn() + Send + 'static) -> Self {
        let (board, (engine, inbox)) = (Latest::<Board>::default(), mpsc::channel());
        board.lock().wishes = wishes;
        let (shared, own) = (board.clone(), engine.clone());
        let run = move || Engine::new(shared, own, Box::new(announce)).run(&inbox);
        Self { board, engine, thread: Some(std::thread::spawn(run)) }
    }

    pub fn request(&self, request: Request) {
        let _ = self.engine.send(Message::Request(request));
    }

    /// Call it after changing the wishes.
    pub fn wake(&self) {
        let _ = self.engine.send(Message::Wake);
    }
}

impl Drop for Studio {
    /// A driver crashes if the process ends while it works.
    fn drop(&mut self) {
        let _ = self.engine.send(Message::Quit);
        let _ = self.thread.take().map(JoinHandle::join);
    }
}
