//! A dialog that picks a file. It needs no desktop service, so it works on any display.

use std::path::{MAIN_SEPARATOR, Path, PathBuf, is_separator};

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{Button, Key, ScrollArea, TextEdit, Ui};

pub struct Chooser {
    text: String,
    /// Of a file to write, with the usual one first. None for a file to read.
    extensions: &'static [&'static str],
    listing: Option<Listing>,
    /// The characters to select when the text is next shown.
    selection: Option<[usize; 2]>,
    /// The file that the user has been told exists.
    to_replace: Option<PathBuf>,
}

struct Listing {
    folder: PathBuf,
    /// Folders come first, and end in a separator.
    names: Vec<String>,
}

impl Chooser {
    /// Typing replaces all of `start`, or just the name of a file to write.
    pub fn new(start: &Path, extensions: &'static [&'static str]) -> Self {
        let text = start.display().to_string();
        let (folder, length) = (split(&text).0.chars().count(), text.chars().count());
        let selection = Some([if extensions.is_empty() { 0 } else { folder }, length]);
        Self { text, extensions, listing: None, selection, to_replace: None }
    }

    /// Returns the file once it is chosen.
    pub fn show(&mut self, ui: &mut Ui, verb: &str) -> Option<PathBuf> {
        let mut is_entered = self.field(ui);
        is_entered |= self.list(ui);
        let path = self.path();
        let is_warned = self.to_replace.as_ref() == Some(&path);
        if is_warned {
            ui.colored_label(ui.visuals().warn_fg_color, "That file exists already.");
        } else if !self.extensions.is_empty() {
            ui.weak(format!("As .{}", self.extensions.join(" or .")));
        }
        is_entered |= ui.button(if is_warned { "Replace" } else { verb }).clicked();
        if !is_entered || self.text.trim().is_empty() {
            return None;
        }
        if Path::new(&self.text).is_dir() {
            self.set(Path::new(&self.text).join("").display().to_string());
            return None;
        }
        if !self.extensions.is_empty() && path.exists() && !is_warned {
            self.to_replace = Some(path);
            self.set(self.text.clone());
            return None;
        }
        Some(path)
    }

    fn path(&self) -> PathBuf {
        let (text, known) = (self.text.trim(), self.extensions);
        let home = text.strip_prefix("~/").zip(std::env::home_dir());
        let path = home.map_or_else(|| PathBuf::from(text), |(rest, home)| home.join(rest));
        let has_known = path
            .extension()
            .is_some_and(|it| known.iter().any(|known| it.eq_ignore_ascii_case(known)));
        known
            .first()
            .filter(|_| !has_known)
            .map_or(path.clone(), |it| path.with_added_extension(it))
    }

    fn set(&mut self, text: String) {
        self.selection = Some([text.chars().count(); 2]);
        self.text = text;
    }

    /// True when Enter is pressed in it.
    fn field(&mut self, ui: &mut Ui) -> bool {
        let mut field = TextEdit::singleline(&mut self.text).desired_width(f32::INFINITY).show(ui);
        // A dialog's first pass only measures it.
        if let Some(ends) = self.selection.take_if(|_| !ui.is_sizing_pass()) {
            let [first, last] = ends.map(CCursor::new);
            field.state.cursor.set_char_range(Some(CCursorRange::two(first, last)));
            field.state.store(ui.ctx(), field.response.id);
            field.response.request_focus();
        }
        field.response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
    }

    /// True on a double click.
    fn list(&mut self, ui: &mut Ui) -> bool {
        let (folder, typed) = split(&self.text);
        self.listing.take_if(|listing| listing.folder != Path::new(folder));
        let listing = self.listing.get_or_insert_with(|| Listing::of(folder.into()));
        let is_whole = !self.extensions.is_empty() || listing.names.iter().any(|it| it == typed);
        let start = if is_whole { String::new() } else { typed.to_lowercase() };
        let names: Vec<_> =
            listing.names.iter().filter(|it| it.to_lowercase().starts_with(&start)).collect();
        let (mut clicked, height) = (None, ui.spacing().interact_size.y);
        let area = ScrollArea::vertical().auto_shrink(false).max_height(280.0);
        area.show_rows(ui, height, names.len(), |ui, rows| {
            for name in &names[rows] {
                let row = ui.add(Button::selectable(*name == typed, name.as_str()));
                clicked = row.clicked().then_some((*name, row.double_clicked())).or(clicked);
            }
        });
        let Some((name, is_double)) = clicked else { return false };
        let is_folder = name.ends_with(MAIN_SEPARATOR);
        let mut path = Path::new(folder).join(name);
        if is_folder {
            let kept = if self.extensions.is_empty() { "" } else { typed };
            path = path.canonicalize().unwrap_or(path).join(kept);
        }
        self.set(path.display().to_string());
        is_double && !is_folder
    }
}

impl Listing {
    fn of(folder: PathBuf) -> Self {
        let entries = std::fs::read_dir(folder.join(".")).into_iter().flatten().flatten();
        let named = entries.filter_map(|entry| {
            Some((!entry.path().is_dir(), entry.file_name().into_string().ok()?))
        });
        let mut all: Vec<_> = named.filter(|(_, name)| !name.starts_with('.')).collect();
        all.push((false, "..".to_owned()));
        all.sort_by_cached_key(|(is_file, name)| (*is_file, name.to_lowercase()));
        let shown =
            |(is_file, name)| if is_file { name } else { format!("{name}{MAIN_SEPARATOR}") };
        Self { folder, names: all.into_iter().map(shown).collect() }
    }
}

/// The folder with its last separator, and what follows.
fn split(text: &str) -> (&str, &str) {
    text.split_at(text.rfind(is_separator).map_or(0, |at| at + 1))
}
