//! A scene's KDL files, and the values in them that the panel can change.
//!
//! A `fog` node's settings are compiled into WGSL. So that their sliders need no compiling, the
//! effect is built from a text in which each is a parameter.

mod knob;
mod search;
mod settings;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use usva_runtime::Effect;

pub use self::knob::{Kind, Knob, Reach, Section};
use crate::Result;

/// New values, by the [`Knob::id`].
pub type Edits = BTreeMap<String, Vec<f32>>;

#[derive(Debug, Clone)]
pub struct Source {
    /// Nothing until it is saved.
    path: Option<PathBuf>,
    text: String,
    /// The end of the text, which is not in the file.
    picked: String,
    /// As it was last read or saved.
    on_disk: String,
}

impl Source {
    pub fn read(path: PathBuf, text: String) -> Self {
        Self { path: Some(path), ..Self::unsaved(text) }
    }

    pub fn unsaved(text: String) -> Self {
        Self { path: None, picked: String::new(), on_disk: text.clone(), text }
    }
}

/// The first source is the scene, and the others are its imports.
#[derive(Debug, Clone, Default)]
pub struct Script {
    sources: Vec<Source>,
    has_live_media: bool,
    saved: Edits,
    pub knobs: Vec<Knob>,
}

impl Script {
    pub fn new(has_live_media: bool) -> Self {
        Self { has_live_media, ..Self::default() }
    }

    /// Returns the text to build from. Its lines keep their numbers.
    pub fn add(&mut self, source: Source) -> String {
        let mut media = search::media(self.sources.len(), &source.text);
        media.retain(|new| self.has_live_media && self.knobs.iter().all(|it| it.id() != new.id()));
        let params = media.iter().filter_map(|knob| Some((knob, knob.param()?)));
        let uses = params.clone().map(|(knob, param)| (knob, format!("\"param.{param}\"")));
        let mut text = knob::rewritten(&source.text, uses);
        text.extend(params.map(|(it, param)| format!("\nparam {param} {}", it.written(&it.value))));
        self.knobs.extend(media);
        self.sources.push(source);
        text
    }

    /// Finds the other knobs, once it is known what the scene lacked.
    pub fn complete(&mut self, effect: &Effect, picked_stage: Option<&str>) {
        let scene = &mut self.sources[0];
        scene.picked.extend(picked_stage.map(|stage| format!("\n{stage}\n")));
        scene.text += &scene.picked;
        let is_medium = |name: &str| self.knobs.iter().any(|knob| knob.param() == Some(name));
        let params = effect.params().iter().filter(|param| !is_medium(&param.name));
        let texts: Vec<_> = self.sources.iter().map(|source| source.text.as_str()).collect();
        let mut found = search::params(&texts, params, effect);
        found.extend(search::stage(texts[0]));
        self.knobs.extend(found);
    }

    pub fn is_saved(&self) -> bool {
        self.sources[0].path.is_some()
    }

    /// The values of the parameters that `edits` changes.
    pub fn params(&self, edits: &Edits) -> Vec<(String, Vec<f32>)> {
        let edited = self.edited(edits);
        edited.filter_map(|(it, value)| Some((it.param()?.to_owned(), value.clone()))).collect()
    }

    /// Those of `edits` that `wanted` chooses.
    pub fn only(&self, edits: &Edits, wanted: impl Fn(&Knob) -> bool) -> Edits {
        let edited = self.edited(edits).filter(|(knob, _)| wanted(knob));
        edited.map(|(knob, value)| (knob.id(), value.clone())).collect()
    }

    /// The edits that outlast a reload. Where one was saved, or the file has a new value, the file wins.
    pub fn surviving(&self, edits: &Edits, earlier: &Self) -> Edits {
        self.only(edits, |knob| {
            let is_saved = earlier.saved.get(&knob.id()) == edits.get(&knob.id());
            !is_saved && earlier.knobs.iter().any(|old| old.is_like(knob))
        })
    }

    pub fn scene_text(&self, edits: &Edits) -> String {
        self.text(0, edits)
    }

    /// Writes the edits into their files, and changes no other byte.
    pub fn save(&mut self, edits: &Edits) -> Result {
        let texts: Vec<_> = (0..self.sources.len()).map(|it| self.text(it, edits)).collect();
        let mut changed = Vec::new();
        for (source, text) in self.sources.iter_mut().zip(&texts) {
            let Source { path, picked, on_disk, .. } = source;
            // What was picked is worth keeping only if it has been changed.
            let text = text.strip_suffix(picked.as_str()).unwrap_or(text);
            let Some(path) = path.as_ref().filter(|_| text != on_disk) else { continue };
            if std::fs::read_to_string(path).is_ok_and(|now| now != *on_disk) {
                let remedy = "Mend it, or let it load, and save again.";
                let cause = "this has changed since it last loaded, so nothing was saved";
                return Err(format!("{}: {cause}. {remedy}", path.display()).into());
            }
            changed.push((path, text, on_disk));
        }
        for (path, text, on_disk) in changed {
            write(path, text)?;
            text.clone_into(on_disk);
        }
        self.saved.clone_from(edits);
        Ok(())
    }

    /// For a scene that has no file yet. Its data is named from `path`, if it lies below it.
    pub fn save_as(&self, edits: &Edits, path: &Path, data: Option<&Path>) -> Result {
        let mut text = self.scene_text(edits);
        let quoted = |path: &Path| format!("{:?}", path.display().to_string());
        let folder = std::path::absolute(path)?.with_file_name("");
        if let Some((data, near)) = data.and_then(|it| Some((it, it.strip_prefix(folder).ok()?))) {
            text = text.replace(&quoted(data), &quoted(near));
        }
        write(path, &text)
    }

    fn text(&self, source: usize, edits: &Edits) -> String {
        let own = self.edited(edits).filter(|(knob, _)| knob.site.source == source);
        knob::rewritten(&self.sources[source].text, own.map(|(it, new)| (it, it.written(new))))
    }

    fn edited<'a>(&'a self, edits: &'a Edits) -> impl Iterator<Item = (&'a Knob, &'a Vec<f32>)> {
        self.knobs.iter().filter_map(|knob| Some((knob, edits.get(&knob.id())?)))
    }
}

fn write(path: &Path, text: &str) -> Result {
    Ok(usva_ingest::write_atomically(path, |file| file.write_all(text.as_bytes()))?)
}

#[cfg(test)]
mod tests;
