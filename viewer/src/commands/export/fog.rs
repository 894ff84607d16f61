//! `usva export --what fog`

use std::path::PathBuf;

use usva_ingest::Pack;
use usva_ingest::vdb::{Fog, Packing};
use usva_runtime::Effect;

use super::{choose_instance, choose_name, open_volumes, write_volumes};
use crate::Result;
use crate::cli::Export;
use crate::scene::{Contents, Input, Scene, Stage, auto};
use crate::tiles::Tiler;

pub fn run(arguments: &Export) -> Result {
    let Input { contents, files } = open_volumes(arguments)?;
    match contents {
        Contents::Scene(effect, stage) => of_effect(&effect, *stage, arguments, &files),
        Contents::Bare(pack) => of_points(pack, arguments, &files),
        Contents::Voxels(_) => {
            let remedy = "To change it, name it in an effect's `volume`, and export that.";
            Err(format!("{}: this is a VDB already. {remedy}", arguments.file.display()).into())
        }
    }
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

fn of_points(pack: Pack, arguments: &Export, inputs: &[PathBuf]) -> Result {
    let (pack, splat) = auto::for_export(pack, arguments)?;
    let mut tiler = Tiler::new(splat, arguments.bricks)?;
    write_all(arguments, inputs, |time| {
        let filled = tiler.fill(&pack.at_time(time)?);
        Ok(filled.map_err(|error| format!("{}: {error}", arguments.file.display()))?)
    })
}

/// `fog_at` also says what is missing.
fn write_all(
    arguments: &Export,
    inputs: &[PathBuf],
    mut fog_at: impl FnMut(f64) -> Result<(Fog, Vec<String>)>,
) -> Result {
    let if_empty = "the fog is empty. Check its sources and their density, or try a later --time.";
    write_volumes(arguments, inputs, if_empty, |time, path| {
        let (fog, missing) = fog_at(time)?;
        let is_empty = fog.is_empty();
        fog.write(path, Packing::Zip)?;
        Ok((is_empty, missing))
    })
}
