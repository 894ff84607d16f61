//! `usva export --what surface`

use usva_runtime::Effect;

use super::export::{choose_instance, choose_name, open_volumes, write_volumes};
use crate::Result;
use crate::cli::Export;
use crate::scene::{Contents, Scene};

/// For a volume with no `surface` node.
const USUAL_ISO: f32 = 0.5;

pub fn run(arguments: &Export) -> Result {
    let Export { playing, quality, .. } = arguments;
    let input = open_volumes(arguments)?;
    let mut scene = match input.contents {
        Contents::Scene(effect, stage) => {
            // A wrong name is refused before anything is compiled.
            choose_volume(&effect, arguments)?;
            Scene::new(&effect, *stage, playing, *quality)?
        }
        Contents::Bare(pack) => Scene::of_volume(pack, arguments)?,
        Contents::Voxels(_) => {
            let remedy = "Name it in an effect's `volume`, and export that.";
            return Err(format!("{}: this is a VDB. {remedy}", arguments.file.display()).into());
        }
    };
    let effect = scene.playback.effect.clone();
    let name = choose_volume(&effect, arguments)?;
    let has_node = effect.surfaces().any(|known| known == name);
    let iso = arguments.iso.map(|iso| iso as f32).or((!has_node).then_some(USUAL_ISO));
    let instance = choose_instance(&scene.stage, arguments)?;

    let if_empty = "the surface is empty: no density reaches its level. Try a lower --iso, a larger radius or a later --time.";
    write_volumes(arguments, &input.files, if_empty, |time, path| {
        scene.play_to(time, playing)?;
        if let Some(voxels) = arguments.smooth {
            scene.playback.runtime.set_smoothing(scene.playback.loaded, name, voxels)?;
        }
        let mesh = scene.director.surface(&mut scene.playback, instance, name, iso)?;
        mesh.write(path)?;
        Ok((mesh.triangles.is_empty(), scene.playback.warnings()))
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
