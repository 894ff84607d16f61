//! Turns an effect into files that need no importer and no baking.

use std::collections::BTreeMap;

use kdl::KdlValue;

use super::{Assets, Resolver};
use crate::document::Document;
use crate::{Effect, Problems};

/// An effect for a game to ship: a text, and the files that belong in one folder with it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Build {
    /// The effect as it was written, and then a `built` node that names the files.
    pub text: String,
    /// By name. A name follows from its file's contents, so builds can share a folder.
    pub files: BTreeMap<String, Vec<u8>>,
    /// What they open as.
    pub effect: Effect,
}

impl Build {
    /// Reads the effect in `document`, and keeps all that it took from `resolver` or baked.
    /// What `read_stage` takes from the resolver that it is given is kept too, for [`Document::resolver`].
    pub fn new(
        document: &Document,
        resolver: &dyn Resolver,
        read_stage: impl FnOnce(&Effect, &dyn Resolver),
    ) -> Result<Self, Problems> {
        if let Some(node) = document.nodes().find(|node| node.name() == "built") {
            node.fail("the effect is built already", "Copy its folder, or build its source.");
        }
        document.finish()?;
        let assets = Assets { host: resolver, built: None, recording: Some(Default::default()) };
        let effect = Effect::with_assets(document, &assets)?;
        read_stage(&effect, &assets);
        document.finish()?;

        let Recording { recipes, files } = assets.recording.unwrap_or_default().into_inner();
        let quoted = |text: &String| KdlValue::String(text.clone()).to_string();
        let line = |(recipe, file)| format!("    {} {}\n", quoted(recipe), quoted(file));
        let lines: String = recipes.iter().map(line).collect();
        let text = format!(
            "{}\n\n// Written by `usva build`.\nbuilt {{\n{lines}}}\n",
            document.text().trim_end()
        );
        Ok(Self { text, files, effect })
    }
}

#[derive(Default)]
pub(super) struct Recording {
    recipes: BTreeMap<String, String>,
    files: BTreeMap<String, Vec<u8>>,
}

impl Recording {
    pub fn has(&self, recipe: &str) -> bool {
        self.recipes.contains_key(recipe)
    }

    pub fn add(&mut self, recipe: &str, (source, extension): (&str, &str), bytes: Vec<u8>) {
        let plain = |text: &str| -> String {
            let is_plain = |it: &char| it.is_ascii_alphanumeric() || *it == '_' || *it == '-';
            text.chars().take_while(is_plain).take(32).collect::<String>().to_lowercase()
        };
        let stem = plain(source.rsplit(['/', '\\']).next().unwrap_or_default());
        let stem = if stem.is_empty() { "file" } else { &stem };
        let name = format!("{stem}-{:016x}.{}", fingerprint(&bytes), plain(extension));
        self.recipes.insert(recipe.to_owned(), name.clone());
        self.files.insert(name, bytes);
    }
}

/// FNV-1a, which is the same in every release.
fn fingerprint(bytes: &[u8]) -> u64 {
    let mix = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, mix)
}
