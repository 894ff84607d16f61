//! What an effect takes from files: from a host's resolver, or from the folder that was built for it.
//!
//! Each request has a recipe: a text that names its file and all that shapes the result. A built
//! effect ends in a `built` node, which gives the file that holds each recipe's result.

mod baked;
mod build;
mod resolver;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::error::Error;

use usva_ingest::{ImportOptions, Pack, Up};

pub(crate) use self::baked::{Baked, Words};
pub use self::build::Build;
use self::build::Recording;
pub use self::resolver::{Folder, Resolver};
use crate::document::{Document, Node};

type Answer<T> = Result<T, Box<dyn Error>>;

pub(crate) struct Assets<'a> {
    host: &'a dyn Resolver,
    /// The file of each recipe, if the effect is built.
    built: Option<BTreeMap<&'a str, &'a str>>,
    recording: Option<RefCell<Recording>>,
}

impl<'a> Assets<'a> {
    pub fn new(document: &'a Document, host: &'a dyn Resolver) -> Self {
        let entry = |line: Node<'a>| {
            line.allow(1, &[]);
            Some((line.name(), line.subject("\"from rock.obj\" \"rock-0123.usva\"")?.text()?))
        };
        let built = document.nodes().find(|node| node.name() == "built");
        let built = built.map(|node| node.children().filter_map(entry).collect());
        Self { host, built, recording: None }
    }

    /// What `bake` makes of the host's files, or else the same from a built folder.
    pub fn baked<T: Baked>(
        &self,
        recipe: &str,
        bake: impl FnOnce(&dyn Resolver) -> Answer<T>,
    ) -> Answer<T> {
        if let Some(file) = self.built_file(recipe)? {
            return baked::unpack(&self.built_pack(file)?, file);
        }
        let made = bake(self.host)?;
        self.record(recipe, (T::KIND, "usva"), || Ok(baked::pack(&made)?.to_bytes()?))?;
        Ok(made)
    }

    fn built_pack(&self, file: &str) -> Answer<Pack> {
        let pack = self.host.points(file, &Default::default())?;
        pack.verify().map_err(|_| {
            format!("`{file}` is damaged. Copy it again, or run `usva build` again.")
        })?;
        Ok(pack)
    }

    fn built_file(&self, recipe: &str) -> Answer<Option<&'a str>> {
        let missing = || {
            format!(
                "The built folder has nothing for `{recipe}`. Make the change in the effect's source, and run `usva build` again."
            )
        };
        Ok(self.built.as_ref().map(|it| it.get(recipe).copied().ok_or_else(missing)).transpose()?)
    }

    fn record(
        &self,
        recipe: &str,
        name: (&str, &str),
        bytes: impl FnOnce() -> Answer<Vec<u8>>,
    ) -> Answer<()> {
        if let Some(recording) = self.recording.as_ref().filter(|it| !it.borrow().has(recipe)) {
            recording.borrow_mut().add(recipe, name, bytes()?);
        }
        Ok(())
    }
}

impl Resolver for Assets<'_> {
    fn bytes(&self, name: &str) -> Answer<Vec<u8>> {
        let recipe = format!("file {name}");
        let bytes = self.host.bytes(self.built_file(&recipe)?.unwrap_or(name))?;
        let extension = name.rsplit_once('.').map_or("bin", |parts| parts.1);
        self.record(&recipe, (name, extension), || Ok(bytes.clone()))?;
        Ok(bytes)
    }

    fn points(&self, name: &str, options: &ImportOptions) -> Answer<Pack> {
        let recipe = format!("points {name}{}", settings_of(options));
        if let Some(file) = self.built_file(&recipe)? {
            return self.built_pack(file);
        }
        let pack = self.host.points(name, options)?;
        self.record(&recipe, (name, "usva"), || Ok(pack.to_bytes()?))?;
        Ok(pack)
    }
}

impl Document {
    /// Finds the files that a host's own nodes name: with `host`, or in the folder if the effect is built.
    pub fn resolver<'a>(&'a self, host: &'a dyn Resolver) -> impl Resolver + 'a {
        Assets::new(self, host)
    }
}

/// The part of a recipe that comes from these settings of a node.
pub(crate) fn settings(node: Node, names: &[&str]) -> String {
    let given = |name: &&str| Some(format!(" {name}={}", node.expression(name)?.text));
    names.iter().filter_map(given).collect()
}

/// The same for the options that an effect can set.
fn settings_of(options: &ImportOptions) -> String {
    let text = |number: Option<f64>| number.map(|it| it.to_string());
    let all = [
        ("up", options.up.map(|up| if up == Up::Z { "z" } else { "y" }.to_owned())),
        ("scale", text(options.scale)),
        ("resample", text(options.resample)),
        ("scatter", options.scatter.map(|it| it.to_string())),
        ("fps", text(options.fps)),
    ];
    all.into_iter().filter_map(|(name, value)| Some(format!(" {name}={}", value?))).collect()
}
