//! An effect as an asset. It loads again when it, or any file that it names, changes.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, AssetPath, LoadContext};
use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use usva_runtime::{Effect, Resolver};

/// A `.kdl` file, built or not. One that is not built may need the feature `import`.
#[derive(Asset, TypePath, Debug, Clone)]
#[non_exhaustive]
pub struct UsvaEffect {
    /// What was read.
    pub effect: Effect,
    /// As [`UsvaLoaderSettings::instances`].
    pub instances: u32,
}

impl From<Effect> for UsvaEffect {
    fn from(effect: Effect) -> Self {
        Self { effect, instances: UsvaLoaderSettings::default().instances }
    }
}

/// How an effect is loaded.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct UsvaLoaderSettings {
    /// The instances that can start at once. Further ones wait while more room is compiled. 1 by default.
    pub instances: u32,
}

impl Default for UsvaLoaderSettings {
    fn default() -> Self {
        Self { instances: 1 }
    }
}

#[derive(TypePath)]
pub(crate) struct Loader;

impl AssetLoader for Loader {
    type Asset = UsvaEffect;
    type Settings = UsvaLoaderSettings;
    type Error = BevyError;

    /// Bevy reads asynchronously and a resolver does not, so each attempt notes what it lacked.
    async fn load(
        &self,
        reader: &mut dyn Reader,
        settings: &UsvaLoaderSettings,
        context: &mut LoadContext<'_>,
    ) -> Result<UsvaEffect> {
        let (mut text, mut files) = (Vec::new(), Files::default());
        reader.read_to_end(&mut text).await?;
        loop {
            let effect = Effect::from_bytes(&context.path().to_string(), &text, &files);
            let lacking = files.lacking.take();
            if lacking.is_empty() {
                let effect = effect?;
                effect.warnings().iter().for_each(|warning| warn!("{warning}"));
                return Ok(UsvaEffect { effect, instances: settings.instances });
            }
            for name in lacking {
                let bytes = read_beside(context, &name).await;
                files.read.insert(name, bytes);
            }
        }
    }

    fn extensions(&self) -> &[&str] {
        &["kdl"]
    }
}

async fn read_beside(context: &mut LoadContext<'_>, name: &str) -> Result<Vec<u8>, String> {
    let path = context.path().resolve_embed(&AssetPath::from_path_buf(name.into()));
    if path.is_unapproved() {
        return Err(format!(
            "`{name}` lies outside the asset folder. Move it, or run `usva build`."
        ));
    }
    let bytes = context.read_asset_bytes(path).await;
    bytes.map_err(|error| format!("{error}. A name is relative to the file that it stands in."))
}

#[derive(Default)]
struct Files {
    read: BTreeMap<String, Result<Vec<u8>, String>>,
    lacking: RefCell<BTreeSet<String>>,
}

impl Resolver for Files {
    fn bytes(&self, name: &str) -> Result<Vec<u8>, Box<dyn Error>> {
        let bytes = self.read.get(name).ok_or_else(|| {
            self.lacking.borrow_mut().insert(name.to_owned());
            "It has not been read yet."
        })?;
        Ok(bytes.clone()?)
    }
}
