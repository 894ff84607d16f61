//! `usva export`, and what its three kinds share.

mod fog;
mod points;
mod surface;

use std::path::{Path, PathBuf};

use super::check_output;
use crate::cli::{Export, What};
use crate::moments::moments;
use crate::scene::{Contents, Input, Stage};
use crate::{Result, terminal};

pub fn run(arguments: &Export) -> Result {
    arguments.check();
    match arguments.what {
        What::Points => points::run(arguments),
        What::Fog => fog::run(arguments),
        What::Surface => surface::run(arguments),
    }
}

/// Opens the input of fog or a surface, and refuses the flags that do not suit it.
fn open_volumes(arguments: &Export) -> Result<Input> {
    let Export { file, playing, name, instance, grain, bricks, shape, .. } = arguments;
    let input = Input::open(file, &arguments.reading)?;
    input.warn();
    let refusal = match input.contents {
        Contents::Scene(..) if grain.is_given() || bricks.is_some() || shape.is_some() => {
            "--voxel, --radius, --shape and --bricks are for bare files. Set them on the effect's `volume` and `splat`."
        }
        Contents::Bare(_)
            if !playing.variant.set.is_empty() || name.is_some() || instance.is_some() =>
        {
            "--set, --name and --instance are for an effect, and this is not one"
        }
        _ => return Ok(input),
    };
    Err(format!("{}: {refusal}", file.display()).into())
}

/// `write` says whether the moment was empty, and what was missing from it.
fn write_volumes(
    arguments: &Export,
    inputs: &[PathBuf],
    if_empty: &str,
    mut write: impl FnMut(f64, &Path) -> Result<(bool, Vec<String>)>,
) -> Result {
    let (mut warnings, mut are_empty) = (Vec::new(), true);
    write_each(arguments, inputs, |time, path| {
        let (is_empty, missing) = write(time, path)?;
        are_empty &= is_empty;
        if !missing.is_empty() {
            warnings = missing;
        }
        Ok(())
    })?;
    warnings
        .iter()
        .map(String::as_str)
        .chain(are_empty.then_some(if_empty))
        .for_each(terminal::warn);
    Ok(())
}

fn write_each(
    arguments: &Export,
    inputs: &[PathBuf],
    mut write: impl FnMut(f64, &Path) -> Result,
) -> Result {
    let moments = moments(&arguments.playing, &arguments.output)?;
    let bar = terminal::progress("exporting", moments.len() as u64);
    for (time, path) in moments {
        check_output(&path, inputs)?;
        write(time, &path)?;
        bar.suspend(|| terminal::wrote(&path));
        bar.inc(1);
    }
    Ok(())
}

/// Its `effect` node, and its place in that node's grid.
fn choose_instance(stage: &Stage, arguments: &Export) -> Result<(usize, usize)> {
    let count = stage.instances();
    let wanted = arguments.instance.or((count == 1).then_some(0));
    wanted.and_then(|wanted| stage.find_instance(wanted)).ok_or_else(|| {
        let (file, last) = (arguments.file.display(), count - 1);
        format!("{file}: the stage has {count} instance(s). Choose one with --instance, from 0 to {last}.").into()
    })
}

/// The one of `names` that `--name` means. `kind` is in the plural.
fn choose_name<'a>(kind: &str, names: Vec<&'a str>, arguments: &Export) -> Result<&'a str> {
    let cause = match (arguments.name.as_deref(), &names[..]) {
        (_, []) => format!("there are no {kind} to export"),
        (None, [only]) => return Ok(only),
        (None, _) => {
            format!("there are several {kind}. Choose one with --name: {}", names.join(", "))
        }
        (Some(wanted), _) => match names.iter().find(|name| **name == wanted) {
            Some(name) => return Ok(name),
            None => {
                format!("there are no {kind} named `{wanted}`. Choose from: {}", names.join(", "))
            }
        },
    };
    Err(format!("{}: {cause}", arguments.file.display()).into())
}
