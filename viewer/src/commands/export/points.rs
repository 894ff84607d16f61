//! `usva export --what points`

use usva_ingest::PointTable;

use super::{choose_instance, choose_name, write_each};
use crate::cli::Export;
use crate::scene::{Contents, Input, Scene};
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
