//! `usva export --what fog`

use std::path::PathBuf;

use usva_ingest::Pack;
use usva_ingest::vdb::{Fog, Packing};
use usva_runtime::Effect;

use super::export::{choose_instance, choose_name, write_each};
use crate::cli::Export;
use crate::scene::{Contents, Input, Scene, Stage, auto};
use crate::tiles::Tiler;
use crate::{Result, terminal};

pub fn run(arguments: &Export) -> Result {
    let input = Input::open(&arguments.file, &arguments.reading)?;
    input.warn();
    let Export { file, playing, name, instance, voxel, radius, bricks, .. } = arguments;
    let refusal = match input.contents {
        Contents::Scene(..) if voxel.or(*radius).is_some() || bricks.is_some() => {
            "--voxel, --radius and --bricks are for bare files. Set them on the effect's `volume` and `splat`."
        }
        Contents::Scene(effect, stage) => {
            return of_effect(&effect, *stage, arguments, &input.files);
        }
        Contents::Bare(_) if !playing.set.is_empty() || name.is_some() || instance.is_some() => {
            "--set, --name and --instance are for an effect, and this is not one"
        }
        Contents::Voxels(_) => {
            "this is a VDB already. To change it, name it in an effect's `volume`, and export that."
        }
        Contents::Bare(pack) => return of_points(pack, arguments, &input.files),
    };
    Err(format!("{}: {refusal}", file.display()).into())
}

fn of_effect(effect: &Effect, stage: Stage, arguments: &Export, inputs: &[PathBuf]) -> Result {
    let name = choose_name("`volume` nodes", effect.volumes().collect(), arguments)?;
    let instance = choose_instance(&stage, arguments)?;
    let mut scene = Scene::new(effect, stage, &arguments.playing, arguments.quality)?;
    write_all(arguments, inputs, |time| {
        scene.play_to(time, &arguments.playing)?;
        let fog = scene.director.fog(&mut scene.playback, instance, name)?;
        Ok((fog, scene.playback.warnings()))
    })
}

fn of_points(mut pack: Pack, arguments: &Export, inputs: &[PathBuf]) -> Result {
    let Export { file, voxel, radius, .. } = arguments;
    if voxel.or(*radius).is_none() {
        pack = auto::densified(pack, file, arguments.reading.options()).0;
    }
    let splat = auto::plain_splat(&pack, *radius, *voxel)?.ok_or_else(|| auto::no_points(file))?;
    let radius = splat.radius.map_or("pscale".to_owned(), |radius| radius.to_string());
    terminal::say(format_args!("voxel {}, radius {radius}", splat.voxel));
    let mut tiler = Tiler::new(splat, arguments.bricks)?;
    write_all(arguments, inputs, |time| {
        let filled = tiler.fill(&pack.at_time(time)?);
        Ok(filled.map_err(|error| format!("{}: {error}", file.display()))?)
    })
}

/// `fog_at` also says what is missing.
fn write_all(
    arguments: &Export,
    inputs: &[PathBuf],
    mut fog_at: impl FnMut(f64) -> Result<(Fog, Vec<String>)>,
) -> Result {
    let (mut warnings, mut is_empty) = (Vec::new(), true);
    write_each(arguments, inputs, |time, path| {
        let (fog, missing) = fog_at(time)?;
        is_empty &= fog.is_empty();
        if !missing.is_empty() {
            warnings = missing;
        }
        Ok(fog.write(path, Packing::Zip)?)
    })?;
    warnings.iter().for_each(terminal::warn);
    if is_empty {
        terminal::warn(
            "the fog is empty. Check its sources and their density, or try a later --time.",
        );
    }
    Ok(())
}
