//! Builds a player on a thread of its own, while the last good one plays on.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::JoinHandle;

use super::Wishes;
use super::files::{Subject, Trail};
use super::player::Player;
use super::script::Script;
use super::show::{Kept, Show};
use super::watch::located;
use crate::Result;
use crate::scene::Acts;

pub struct Order {
    pub subject: Subject,
    pub wishes: Wishes,
    /// Nothing if another file is being opened.
    pub earlier: Option<Earlier>,
}

/// What a reload takes over.
pub struct Earlier {
    pub kept: Kept,
    pub script: Script,
    pub acts: Acts,
    pub time: f64,
}

pub struct Delivery {
    pub ticket: u64,
    pub subject: Subject,
    pub is_reload: bool,
    pub player: std::result::Result<Box<Player>, String>,
    /// All that it read, or tried to.
    pub files: Vec<PathBuf>,
}

#[derive(Default)]
pub struct Loader {
    tickets: u64,
    /// Of the order that is still wanted.
    cancel: Option<Arc<AtomicBool>>,
    threads: Vec<JoinHandle<()>>,
}

impl Loader {
    /// Gives up any earlier order.
    pub fn start(&mut self, order: Order, deliver: impl FnOnce(Delivery) + Send + 'static) {
        self.give_up();
        self.tickets += 1;
        let (ticket, cancel) = (self.tickets, Arc::clone(self.cancel.insert(Arc::default())));
        self.threads.retain(|thread| !thread.is_finished());
        self.threads.push(std::thread::spawn(move || {
            let (subject, is_reload) = (order.subject.clone(), order.earlier.is_some());
            let trail = Trail::default();
            let player = guarded(|| load(order, &trail, &cancel));
            let files = trail.take().iter().map(|file| located(file)).collect();
            deliver(Delivery { ticket, subject, is_reload, player, files });
        }));
    }

    pub fn is_busy(&self) -> bool {
        self.cancel.is_some()
    }

    /// Whether this is the order that was wanted, which is then done.
    pub fn accepts(&mut self, delivery: &Delivery) -> bool {
        delivery.ticket == self.tickets && self.cancel.take().is_some()
    }

    fn give_up(&mut self) {
        self.cancel.take().inspect(|cancel| cancel.store(true, Relaxed));
    }
}

impl Drop for Loader {
    fn drop(&mut self) {
        self.give_up();
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
    }
}

/// Each loader's thread gets another of glibc's arenas, which would all keep their freed pages.
pub fn release_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        // SAFETY: it takes a number, and may be called from any thread at any time.
        #[expect(unsafe_code)]
        unsafe extern "C" {
            safe fn malloc_trim(pad: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}

/// A panic becomes an error, so that the window and its unsaved values live on.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> std::result::Result<T, String> {
    let fault = "Usva failed by a fault of its own, which the terminal names. Reload to go on.";
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| fault)?.map_err(|error| error.to_string())
}

/// It comes at the right time and with its shaders compiled, so that the swap does not stall.
fn load(order: Order, trail: &Trail, cancel: &AtomicBool) -> Result<Box<Player>> {
    let Order { subject, mut wishes, earlier } = order;
    let go_on = || if cancel.load(Relaxed) { Err("it is no longer wanted") } else { Ok(()) };
    let kept = earlier.as_ref().map(|it| it.kept.clone()).unwrap_or_default();
    let mut show = Show::open(subject, &wishes, kept, trail)?;
    let time = match earlier {
        Some(Earlier { script, acts, time, .. }) => {
            wishes.edits = show.script.surviving(&wishes.edits, &script);
            show.scene.change_acts(|own| *own = acts);
            time
        }
        None => {
            wishes.edits = show.first_edits()?;
            show.subject.time
        }
    };
    go_on()?;
    let mut player = Box::new(Player::new(show, &wishes)?);
    player.seek(time);
    while !player.catch_up()? {
        go_on()?;
    }
    player.warm_up()?;
    Ok(player)
}
