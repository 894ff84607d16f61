//! `usva export`

use std::path::{Path, PathBuf};

use usva_ingest::PointTable;

use super::check_output;
use crate::cli::Export;
use crate::moments::moments;
use crate::scene::{Contents, Input, Scene, Stage};
use crate::{Result, terminal};

pub fn run(arguments: &Export) -> Result {
    let Export { file, playing, reading, .. } = arguments;
    let input = Input::open(file, reading)?;
    input.warn();
    let names = input.points().iter().map(|(name, _)| *name).collect();
    let name = choose_name("`points`", names, arguments)?.to_owned();
    match input.contents {
        Contents::Scene(effect, stage) => {
            let instance = choose_instance(&stage, arguments)?;
            let mut scene = Scene::new(&effect, *stage, playing, arguments.quality)?;
            write_each(arguments, &input.files, |time, path| {
                scene.play_to(time, playing)?;
                let points = scene.director.points(&mut scene.playback, instance, &name)?;
                points.clone().into_pack()?.warnings().iter().for_each(terminal::warn);
                Ok(points.write(path)?)
            })?;
            scene.playback.warnings().iter().for_each(terminal::warn);
            Ok(())
        }
        // A bare file has nothing to simulate, so it needs no GPU.
        Contents::Bare(pack) if playing.variant.set.is_empty() && arguments.instance.is_none() => {
            write_each(arguments, &input.files, |time, path| {
                Ok(PointTable::from_pack(&pack.at_time(time)?).write(path)?)
            })
        }
        Contents::Bare(_) | Contents::Voxels(_) => Err(format!(
            "{}: --set and --instance are for an effect, and this is not one",
            file.display()
        )
        .into()),
    }
}

/// Opens the input of fog or a surface, and refuses the flags that do not suit it.
pub(super) fn open_volumes(arguments: &Export) -> Result<Input> {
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
pub(super) fn write_volumes(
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
pub(super) fn choose_instance(stage: &Stage, arguments: &Export) -> Result<(usize, usize)> {
    let count = stage.instances();
    let wanted = arguments.instance.or((count == 1).then_some(0));
    wanted.and_then(|wanted| stage.find_instance(wanted)).ok_or_else(|| {
        let (file, last) = (arguments.file.display(), count - 1);
        format!("{file}: the stage has {count} instance(s). Choose one with --instance, from 0 to {last}.").into()
    })
}

/// The one of `names` that `--name` means. `kind` is in the plural.
pub(super) fn choose_name<'a>(
    kind: &str,
    names: Vec<&'a str>,
    arguments: &Export,
) -> Result<&'a str> {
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
