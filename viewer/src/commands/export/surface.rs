//! `usva export --what surface`

use std::path::PathBuf;

use usva_ingest::{Pack, TriangleMesh};
use usva_runtime::Effect;

use super::{choose_instance, choose_name, open_volumes, write_volumes};
use crate::Result;
use crate::cli::Export;
use crate::scene::{Contents, Input, Scene, Stage, USUAL_ISO, auto};
use crate::tiles::{SurfaceTiler, Tiler};

pub fn run(arguments: &Export) -> Result {
    let Input { contents, files } = open_volumes(arguments)?;
    match contents {
        Contents::Scene(effect, stage) => of_effect(&effect, *stage, arguments, &files),
        Contents::Bare(pack) => of_points(pack, arguments, &files),
        Contents::Voxels(_) => {
            let remedy = "Name it in an effect's `volume`, and export that.";
            Err(format!("{}: this is a VDB. {remedy}", arguments.file.display()).into())
        }
    }
}

fn of_effect(effect: &Effect, stage: Stage, arguments: &Export, inputs: &[PathBuf]) -> Result {
    let name = choose_volume(effect, arguments)?;
    let iso = arguments.iso.map(|iso| iso as f32);
    let instance = choose_instance(&stage, arguments)?;
    let mut scene = Scene::new(effect, stage, &arguments.playing, arguments.quality)?;
    write_all(arguments, inputs, |time| {
        scene.play_to(time, &arguments.playing)?;
        if let Some(voxels) = arguments.smooth {
            scene.playback.runtime.set_smoothing(scene.playback.loaded, name, voxels)?;
        }
        let mesh = scene.director.surface(&mut scene.playback, instance, name, iso)?;
        Ok((mesh, scene.playback.warnings()))
    })
}

fn of_points(pack: Pack, arguments: &Export, inputs: &[PathBuf]) -> Result {
    let (pack, splat) = auto::for_export(pack, arguments)?;
    let iso = arguments.iso.map_or(USUAL_ISO, |iso| iso as f32);
    let mut tiler = SurfaceTiler::new(Tiler::new(splat, arguments.bricks)?, iso)?;
    write_all(arguments, inputs, |time| {
        let meshed = tiler.mesh(&pack.at_time(time)?);
        Ok(meshed.map_err(|error| format!("{}: {error}", arguments.file.display()))?)
    })
}

/// `mesh_at` also says what is missing.
fn write_all(
    arguments: &Export,
    inputs: &[PathBuf],
    mut mesh_at: impl FnMut(f64) -> Result<(TriangleMesh, Vec<String>)>,
) -> Result {
    let if_empty = "the surface is empty: no density reaches its level. Try a lower --iso, a larger radius or a later --time.";
    write_volumes(arguments, inputs, if_empty, |time, path| {
        let (mesh, missing) = mesh_at(time)?;
        mesh.write(path)?;
        Ok((mesh.triangles.is_empty(), missing))
    })
}

/// Any volume can be named, but those with a `surface` come first.
fn choose_volume<'a>(effect: &'a Effect, arguments: &Export) -> Result<&'a str> {
    let mut names: Vec<_> = effect.surfaces().collect();
    if names.is_empty() || arguments.name.is_some() {
        names = effect.volumes().collect();
    }
    choose_name("`volume` nodes", names, arguments)
}
