//! `usva bake`

use super::check_output;
use crate::cli::{Bake, Grain};
use crate::image_file::write_texels;
use crate::moments::moments;
use crate::scene::{Input, Opening, Scene};
use crate::six_way::{Booth, Maps, Window, grid};
use crate::{Result, terminal};

/// As many as a sprite's two maps can have, and as wide.
const MOST_FRAMES: usize = 128;
const WIDEST: u32 = 8192;

pub fn run(arguments: Bake) -> Result {
    let Bake { ref file, ref output, size: side, follow, quality, ref playing, ref reading } =
        arguments;
    let moments = moments(playing, output)?;
    if moments.len() > MOST_FRAMES {
        return Err(format!(
            "a six-way flipbook has at most {MOST_FRAMES} frames. Choose fewer --frames."
        )
        .into());
    }
    let times: Vec<_> = moments.map(|(time, _)| time).collect();
    let [columns, rows] = grid(times.len() as u32);
    if columns * side > WIDEST {
        let cause = format!("{columns}x{rows} frames of {side} pixels are wider than {WIDEST}");
        return Err(format!(
            "{cause}. Lower --size, or choose a number of frames such as 16 or 64."
        )
        .into());
    }
    let input = Input::open(file, reading)?;
    input.warn();
    let paths = ["positive.png", "negative.png"].map(|it| output.with_extension(it));
    paths.iter().try_for_each(|path| check_output(path, &input.files))?;
    let (grain, aspect) = (Grain::default(), 1.0);
    let opening = Opening { file, reading, playing, quality, grain, aspect, is_quiet: false };
    let mut scene = Scene::start(input, &opening)?;
    let booth = Booth::new(&scene, side)?;

    let mut windows = Vec::new();
    for time in &times {
        scene.play_to(*time, playing)?;
        windows.push(scene.smoke()?.map(|smoke| booth.window_around(smoke.positions())));
    }
    let whole = windows.iter().flatten().copied().reduce(Window::union).ok_or(
        "there is no fog to bake. Check that a `volume` has a `fog`, or try a later --time or --frames.",
    )?;
    let windows: Vec<_> =
        windows.iter().map(|own| own.filter(|_| follow).unwrap_or(whole)).collect();

    scene.rewind(playing.variant.seed)?;
    let (bar, mut frames) = (terminal::progress("baking", times.len() as u64), Vec::new());
    for (time, window) in times.iter().zip(&windows) {
        scene.play_to(*time, playing)?;
        frames.push(booth.shoot(&mut scene, *window)?);
        bar.inc(1);
    }
    bar.finish_and_clear();
    scene.playback.warnings().iter().for_each(terminal::warn);

    let maps = Maps::new(&frames, side)
        .ok_or("the volumes cannot be seen. Give them a `fog` that scatters, absorbs or glows.")?;
    for (path, texels) in paths.iter().zip(&maps.texels) {
        write_texels(path, [columns * side, rows * side], png::ColorType::Rgba, texels)?;
        terminal::wrote(path);
    }
    let [positive, negative] =
        paths.each_ref().map(|it| it.file_name().unwrap_or_default().to_string_lossy());
    let last = windows[windows.len() - 1];
    let [color, emission, centre] = [maps.color, maps.emission, booth.centre(last)]
        .map(|it| format!("{:.3}, {:.3}, {:.3}", it.x, it.y, it.z));
    terminal::say(format_args!(
        "// With its point at {centre}, this matches the last frame.\n\
         sprites \"NAME\" texture={positive:?} negative={negative:?} flipbook=\"{columns}, {rows}\" \
         radius={:.4} color=\"{color}\" emission=\"{emission}\"",
        last.radius()
    ));
    Ok(())
}
