//! `usva build`

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::Path;

use usva_ingest::write_atomically;
use usva_runtime::document::Document;

use super::check_output;
use crate::cli::Build;
use crate::scene::{Noting, Stage, is_effect};
use crate::{Result, terminal};

pub fn run(Build { effect: path, output }: &Build) -> Result {
    if !is_effect(path) && path.exists() {
        let remedy = "Give a .kdl file, or make a pack of an export with `usva import`.";
        return Err(format!("{}: this is not an effect. {remedy}", path.display()).into());
    }
    let resolver = Noting::beside(path);
    let build = Stage::build(&Document::open(path)?, &resolver)?;
    let fits = build.effect.fits().filter_map(|fit| fit.2);
    build.effect.warnings().iter().chain(fits).for_each(terminal::warn);
    let packs = build.effect.points().filter_map(|points| points.1);
    packs.flat_map(|pack| pack.warnings()).for_each(terminal::warn);

    let main = match output.extension() == Some("kdl".as_ref()) {
        true => output.clone(),
        false => output.join(path.file_name().unwrap_or_default()).with_extension("kdl"),
    };
    let folder = main.parent().filter(|it| *it != "").unwrap_or(".".as_ref());
    fs::create_dir_all(folder).map_err(|error| {
        format!("{}: {error}. Choose a folder that you can write to.", folder.display())
    })?;
    check_output(&main, &resolver.files.take())?;
    let earlier = files_of(&main);
    if earlier.is_none() && main.symlink_metadata().is_ok() {
        let cause = "this exists, and is not a built effect. Choose another folder.";
        return Err(format!("{}: {cause}", main.display()).into());
    }
    // The effect comes last, so that an earlier build stays whole until this one is.
    for (name, bytes) in &build.files {
        write_atomically(&folder.join(name), |file| file.write_all(bytes))?;
    }
    write_atomically(&main, |file| file.write_all(build.text.as_bytes()))?;
    if let Some(earlier) = earlier {
        terminal::say(format_args!(
            "replaced the earlier build; to keep both, name another .kdl file in -o"
        ));
        remove_unused(folder, earlier)?;
    }

    terminal::wrote(&main);
    let bytes = build.text.len() + build.files.values().map(Vec::len).sum::<usize>();
    let (count, megabytes) = (build.files.len() + 1, bytes as f64 / 1e6);
    terminal::say(format_args!("files to ship: {count}, of {megabytes:.2} MB in all"));
    Ok(())
}

/// The names that a built effect lists.
fn files_of(effect: &Path) -> Option<BTreeSet<String>> {
    let document = Document::open(effect).ok()?;
    let lines = document.nodes().find(|node| node.name() == "built")?.children();
    Some(lines.filter_map(|line| Some(line.arguments().next()?.text()?.to_owned())).collect())
}

/// Removes those of `names` that no effect in the folder lists any more.
fn remove_unused(folder: &Path, mut names: BTreeSet<String>) -> Result {
    let files: Vec<_> = fs::read_dir(folder)?.flatten().collect();
    let effects = files.iter().map(fs::DirEntry::path);
    for used in
        effects.filter(|it| it.extension() == Some("kdl".as_ref())).filter_map(|it| files_of(&it))
    {
        names.retain(|name| !used.contains(name));
    }
    for file in files.iter().filter(|it| names.contains(&*it.file_name().to_string_lossy())) {
        if let Err(error) = fs::remove_file(file.path()) {
            terminal::warn(format_args!("{} is unused, but stays: {error}", file.path().display()));
        }
    }
    Ok(())
}
