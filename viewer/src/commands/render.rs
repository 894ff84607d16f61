//! `usva render`

use std::io::Write;
use std::path::Path;

use serde_json::json;

use super::check_output;
use crate::cli::Render;
use crate::counters::{counters, take_pass_times};
use crate::image_file::{write_exr, write_png};
use crate::moments::moments;
use crate::playback::Playback;
use crate::renderer::{Film, Format, Output, Renderer};
use crate::scene::{Input, Opening, Scene};
use crate::{Result, terminal};

pub fn run(arguments: &Render) -> Result {
    let input = Input::open(&arguments.file, &arguments.reading)?;
    input.warn();
    let mut taken = input.files.clone();
    if let Some(stats) = &arguments.stats {
        check_output(stats, &taken)?;
        taken.push(stats.clone());
    }
    let moments = moments(&arguments.playing, &arguments.output)?;
    usva_ingest::check_outputs(moments.clone().map(|(_, path)| path), &taken)?;
    let Render { file, reading, playing, picture, grain, .. } = arguments;
    let (quality, aspect) = (picture.quality, picture.aspect());
    let opening =
        Opening { file, reading, playing, quality, grain: *grain, aspect, is_quiet: false };
    let mut scene = Scene::start(input, &opening)?;

    if arguments.stats.is_some() {
        scene.playback.measure_time();
    }
    let (size, downscale, quality) = (picture.size, picture.downscale, scene.playback.quality);
    let mut renderer = Renderer::new(&scene)?;
    let film = renderer.film(&scene, Format { size, quality, downscale, zoom: 0 })?;

    let bar = terminal::progress("rendering", moments.len() as u64);
    let mut warned = Vec::new();
    for (time, path) in moments {
        // Only the last frame is reported.
        scene.playback.begin_frame();
        scene.play_to(time, playing)?;
        draw(&mut scene, &mut renderer, &film, &path)?;
        let warnings = warnings(&scene, &film);
        bar.suspend(|| {
            warnings.iter().filter(|warning| !warned.contains(*warning)).for_each(terminal::warn);
            terminal::wrote(&path);
        });
        warned = warnings;
        bar.inc(1);
    }
    arguments.stats.as_ref().map_or(Ok(()), |path| write_stats(path, &mut scene.playback, &film))
}

fn draw(scene: &mut Scene, renderer: &mut Renderer, film: &Film, path: &Path) -> Result {
    let is_exr = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("exr"));
    let output = if is_exr { Output::Layers } else { Output::Picture };
    scene.playback.rasterize()?;
    let mut sitting = renderer.pose(scene, film, scene.camera(), output)?;
    while !sitting.is_done() {
        renderer.expose(scene, film, &mut sitting)?;
    }
    if is_exr {
        let [rgba, depth] = renderer.layers(scene, film)?;
        write_exr(path, film.format.size, &rgba, &depth)
    } else {
        write_png(path, film.format.size, &renderer.picture(scene, film)?)
    }
}

fn warnings(scene: &Scene, film: &Film) -> Vec<String> {
    let (stats, effect) = (scene.playback.runtime.stats(), &scene.playback.effect);
    let why_blank = match (stats.points, stats.pool.visible_bricks, film.view.stats().samples) {
        _ if scene.stage.has_scenery() => None,
        (0, ..) if stats.volumes.is_empty() => {
            Some("there are no points at this time. Try a later --time")
        }
        _ if effect.has_solids() || effect.has_transparents() => None,
        (_, 0, _) if effect.has_fog() || stats.pool.bricks == 0 => Some(
            "the volumes are empty. Check each source, its density, and the volume's threshold, or try a later --time",
        ),
        (.., 0) => Some(
            "the camera sees no fog. Check the camera, and that a `fog` node gives each volume some scattering",
        ),
        _ => None,
    };
    let is_drawn = effect.has_volumes() || effect.has_solids() || effect.has_transparents();
    let undrawn = effect.points().next().filter(|_| !is_drawn).map(|(name, _)| {
        format!(
            "nothing draws the points. Add `sprites \"{name}\"`, or for fog, \
             `volume \"smoke\" voxel=0.05 {{ splat \"{name}\" }}` and `fog \"smoke\"`."
        )
    });
    let blank = why_blank.map(|why| format!("the picture is blank: {why}."));
    scene.playback.warnings().into_iter().chain(undrawn.or(blank)).collect()
}

fn write_stats(path: &Path, playback: &mut Playback, film: &Film) -> Result {
    let mut report = counters(playback, film);
    report["pass_ms"] = json!(take_pass_times(playback));
    Ok(usva_ingest::write_atomically(path, |file| writeln!(file, "{report:#}"))?)
}
