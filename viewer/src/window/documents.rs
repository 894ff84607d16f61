//! The File menu: opening, saving, screenshots and exports, and the questions that they raise.

use std::path::{Path, PathBuf};

use eframe::egui::{self, Key, KeyboardShortcut, Modifiers, Ui, ViewportCommand};

use super::chooser::Chooser;
use super::{Desk, choose};
use crate::cli::What;
use crate::scene::auto::Scan;
use crate::studio::{Catalog, Request, Subject};

#[derive(Default)]
pub struct Documents {
    choosing: Option<(Purpose, Chooser)>,
    /// It waits for a word on the unsaved values, or for their saving.
    leaving: Option<Leave>,
    is_saving: bool,
    may_close: bool,
}

#[derive(Clone, PartialEq)]
enum Purpose {
    Open,
    Save,
    Screenshot,
    Export(What, String),
}

enum Leave {
    Open(PathBuf),
    Quit,
}

#[derive(Clone, Copy)]
enum Item {
    Open,
    Reload,
    Save,
    Screenshot,
    Export,
    Quit,
}

const ITEMS: [(Item, &str, Key); 6] = [
    (Item::Open, "Open…", Key::O),
    (Item::Reload, "Reload", Key::R),
    (Item::Save, "Save", Key::S),
    (Item::Screenshot, "Screenshot…", Key::P),
    (Item::Export, "Export…", Key::E),
    (Item::Quit, "Quit", Key::Q),
];

/// A star marks unsaved values.
pub fn title(desk: &Desk) -> String {
    let star = if has_unsaved(desk) { "*" } else { "" };
    desk.report.catalog.as_ref().map_or("Usva".to_owned(), |it| format!("{}{star} - Usva", it.name))
}

fn has_unsaved(desk: &Desk) -> bool {
    let (edits, scan) = (&desk.wishes.edits, &desk.wishes.scan);
    let is_bare = desk.report.catalog.as_ref().is_some_and(|catalog| catalog.picks.is_some());
    match &desk.report.saved {
        Some(saved) => (&saved.0, &saved.1) != (edits, scan),
        None => !edits.is_empty() || (is_bare && *scan != Scan::default()),
    }
}

impl Documents {
    pub fn is_asking(&self) -> bool {
        self.choosing.is_some() || self.leaving.is_some()
    }

    pub fn menu(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let shortcut = |key| KeyboardShortcut::new(Modifiers::COMMAND, key);
        let is_pressed = |key| ui.input_mut(|input| input.consume_shortcut(&shortcut(key)));
        let mut chosen = ITEMS.iter().find(|item| is_pressed(item.2)).map(|item| item.0);
        ui.menu_button("File", |ui| {
            for (item, label, key) in ITEMS {
                let keys = ui.ctx().format_shortcut(&shortcut(key));
                if ui.add(egui::Button::new(label).shortcut_text(keys)).clicked() {
                    chosen = Some(item);
                }
            }
        });
        let catalog = desk.report.catalog.clone();
        match (chosen, catalog.as_deref()) {
            (Some(Item::Open), catalog) => self.ask(Purpose::Open, catalog),
            (Some(Item::Quit), _) => self.leaving = Some(Leave::Quit),
            (Some(Item::Reload), _) => desk.requests.push(Request::Reload),
            (Some(Item::Save), _) => self.save(desk),
            (Some(Item::Screenshot), Some(catalog)) => self.ask(Purpose::Screenshot, Some(catalog)),
            (Some(Item::Export), Some(catalog)) => match exports(catalog).next() {
                Some((first, _)) => self.ask(first, Some(catalog)),
                None => desk.report.notify("There are no points or volumes to export."),
            },
            _ => {}
        }
    }

    pub fn dialogs(&mut self, ui: &Ui, desk: &mut Desk) {
        let dropped =
            ui.input(|input| input.raw.dropped_files.iter().find_map(|it| it.path.clone()));
        self.leaving = dropped.map(Leave::Open).or(self.leaving.take());
        if ui.input(|input| input.viewport().close_requested())
            && has_unsaved(desk)
            && !self.may_close
        {
            ui.ctx().send_viewport_cmd(ViewportCommand::CancelClose);
            self.leaving = Some(Leave::Quit);
        }
        self.choose_file(ui, desk);
        if self.leaving.is_some() && self.choosing.is_none() && self.may_leave(ui, desk) {
            self.is_saving = false;
            match self.leaving.take() {
                Some(Leave::Open(path)) => desk.requests.push(Request::Open(Subject::of(path))),
                Some(Leave::Quit) => {
                    self.may_close = true;
                    ui.ctx().send_viewport_cmd(ViewportCommand::Close);
                }
                None => {}
            }
        }
    }

    fn save(&mut self, desk: &mut Desk) {
        match desk.report.catalog.as_deref() {
            Some(catalog) if !catalog.is_saved => self.ask(Purpose::Save, Some(catalog)),
            _ => desk.requests.push(Request::Save(None)),
        }
    }

    fn ask(&mut self, purpose: Purpose, catalog: Option<&Catalog>) {
        let file = catalog.and_then(|it| it.path.as_deref()).unwrap_or(Path::new("campfire"));
        let file = std::path::absolute(file).unwrap_or_else(|_| file.to_owned());
        let stem = file.file_prefix().unwrap_or_default().display().to_string();
        let (name, extensions): (_, &[_]) = match &purpose {
            Purpose::Open => (String::new(), &[]),
            Purpose::Save => (stem, &["kdl"]),
            Purpose::Screenshot => (stem, &["png"]),
            Purpose::Export(what, name) => (format!("{stem}-{name}"), what.extensions()),
        };
        let name = extensions.first().map_or(String::new(), |it| format!("{name}.{it}"));
        self.choosing = Some((purpose, Chooser::new(&file.with_file_name(name), extensions)));
    }

    fn choose_file(&mut self, ui: &Ui, desk: &mut Desk) {
        let Some((purpose, chooser)) = &mut self.choosing else { return };
        let (mut wanted, catalog) = (purpose.clone(), desk.report.catalog.clone());
        let verb = match purpose {
            Purpose::Open => "Open",
            Purpose::Save => "Save",
            Purpose::Screenshot => "Save the picture",
            Purpose::Export(..) => "Export",
        };
        let dialog = egui::Modal::new("chooser".into()).show(ui.ctx(), |ui| {
            ui.set_width(520.0);
            ui.horizontal(|ui| {
                ui.heading(verb);
                if let Some(catalog) = catalog.as_ref().filter(|_| verb == "Export") {
                    choose(ui, "export", &mut wanted, exports(catalog));
                }
                let at_right = egui::Layout::right_to_left(egui::Align::Center);
                if ui.with_layout(at_right, |ui| ui.button("Cancel")).inner.clicked() {
                    ui.close();
                }
            });
            chooser.show(ui, verb)
        });
        if wanted != *purpose {
            return self.ask(wanted, catalog.as_deref());
        }
        if dialog.should_close() {
            (self.choosing, self.leaving, self.is_saving) = (None, None, false);
        }
        let Some(path) = dialog.inner else { return };
        self.choosing = None;
        match wanted {
            Purpose::Open => self.leaving = Some(Leave::Open(path)),
            Purpose::Save => desk.requests.push(Request::Save(Some(path))),
            Purpose::Export(what, name) => desk.requests.push(Request::Export(what, name, path)),
            Purpose::Screenshot => {
                desk.wishes.is_playing = false;
                desk.requests.push(Request::Screenshot(path));
            }
        }
    }

    /// Asks what to do with the unsaved values, if there are any.
    fn may_leave(&mut self, ui: &Ui, desk: &mut Desk) -> bool {
        if !has_unsaved(desk) {
            return true;
        }
        if self.is_saving {
            if desk.report.error.is_some() {
                (self.leaving, self.is_saving) = (None, false);
            }
            return false;
        }
        let dialog = egui::Modal::new("unsaved".into()).show(ui.ctx(), |ui| {
            ui.label("Some values have been changed, and not saved.");
            ui.horizontal(|ui| ["Save", "Discard", "Cancel"].map(|it| ui.button(it).clicked()))
                .inner
        });
        let [save, discard, cancel] = dialog.inner;
        if save {
            (self.is_saving, desk.report.error) = (true, None);
            self.save(desk);
        } else if cancel || dialog.should_close() {
            self.leaving = None;
        }
        discard
    }
}

fn exports(catalog: &Catalog) -> impl Iterator<Item = (Purpose, String)> {
    let meshed = catalog.volumes.iter().filter(|name| !catalog.surfaces.contains(name));
    let all = (catalog.surfaces.iter().map(|name| (What::Surface, "Surface", name)))
        .chain(catalog.volumes.iter().map(|name| (What::Fog, "Fog", name)))
        .chain(catalog.points.iter().map(|name| (What::Points, "Points", name)))
        .chain(meshed.map(|name| (What::Surface, "Surface", name)));
    all.map(|(what, kind, name)| (Purpose::Export(what, name.clone()), format!("{kind}: {name}")))
}
