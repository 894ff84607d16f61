//! `usva bench`

use std::collections::BTreeMap;
use std::time::Instant;

use serde_json::{Value, json};

use crate::cli::{Bench, Grain, Playing, Quality};
use crate::counters::{counters, take_pass_times};
use crate::renderer::{Film, Format, Output, Renderer};
use crate::scene::{Input, Opening, Scene};
use crate::{Result, terminal};

/// They compile the pipelines, grow the budgets and start the atmosphere's history.
const WARM_FRAMES: u32 = 2;

pub fn run(arguments: Bench) -> Result {
    let Bench { file, json: is_json, picture, time, count, variant, reading } = arguments;
    let (file, reading) = (&file, &reading);
    let playing = &Playing { time, frames: None, fps: 60.0, variant, is_inspected: false };
    let input = Input::open(file, reading)?;
    input.warn();
    let (quality, grain, aspect) = (picture.quality, Grain::default(), picture.aspect());
    let opening = Opening { file, reading, playing, quality, grain, aspect, is_quiet: true };
    let mut scene = Scene::start(input, &opening)?;
    scene.playback.measure_time();
    let (size, downscale, quality) = (picture.size, picture.downscale, scene.playback.quality);
    let mut renderer = Renderer::new(&scene)?;
    let film = renderer.film(&scene, Format { size, quality, downscale, zoom: 0 })?;

    let count = count.unwrap_or(if scene.playback.gpu.is_software { 5 } else { 60 });
    let bar = terminal::progress("timing", (WARM_FRAMES + count).into());
    let (mut frames, mut totals) = (Vec::new(), Vec::new());
    let mut passes = BTreeMap::<_, Vec<f64>>::new();
    for number in 0..WARM_FRAMES + count {
        let milliseconds = frame(&mut scene, &mut renderer, &film, playing, number)?;
        let times = take_pass_times(&mut scene.playback);
        if number >= WARM_FRAMES {
            frames.push(milliseconds);
            totals.push(times.values().sum());
            times.into_iter().for_each(|(pass, time)| passes.entry(pass).or_default().push(time));
        }
        bar.inc(1);
    }
    drop(bar);
    scene.playback.warnings().iter().for_each(terminal::warn);

    let passes: BTreeMap<_, _> =
        passes.into_iter().map(|(pass, all)| (pass, median(all, count))).collect();
    let mut report = counters(&scene.playback, &film);
    report["size"] = json!(size);
    report["quality"] = json!(Quality::NAMES[quality as usize]);
    report["downscale"] = json!(downscale);
    report["time"] = json!(time);
    report["frames"] = json!(count);
    report["frame_ms"] = json!(median(frames, count));
    report["gpu_ms"] = json!((!passes.is_empty()).then(|| median(totals, count)));
    report["pass_ms"] = json!(passes);
    terminal::say(if is_json { format!("{report:#}") } else { table(&report, &passes) });
    Ok(())
}

/// One step and one exposure, as a game would have them. Returns the milliseconds that passed.
fn frame(
    scene: &mut Scene,
    renderer: &mut Renderer,
    film: &Film,
    playing: &Playing,
    number: u32,
) -> Result<f64> {
    let start = Instant::now();
    scene.playback.begin_frame();
    scene.play_to(playing.time + f64::from(number) / playing.fps, playing)?;
    scene.playback.rasterize()?;
    let mut sitting = renderer.pose(scene, film, scene.camera(), Output::Picture)?;
    sitting.follows_last = number > 0;
    renderer.expose(scene, film, &mut sitting)?;
    Ok(1e3 * start.elapsed().as_secs_f64())
}

/// A pass took no time in the frames that left it out.
fn median(mut times: Vec<f64>, frames: u32) -> f64 {
    times.resize(frames as usize, 0.0);
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn table(report: &Value, passes: &BTreeMap<&str, f64>) -> String {
    let number = |key: &str| report[key].as_f64().unwrap_or_default();
    let word = |key: &str| report[key].as_str().unwrap_or_default();
    let (size, frames, total) = (&report["size"], &report["frames"], number("gpu_ms"));
    let mut lines = vec![
        word("adapter").to_owned(),
        format!(
            "{}x{} at {} quality and downscale {}; medians of {frames} frame(s) from {} s\n",
            size[0],
            size[1],
            word("quality"),
            report["downscale"],
            report["time"]
        ),
    ];
    let mut slowest_first: Vec<_> = passes.iter().collect();
    slowest_first.sort_by(|a, b| b.1.total_cmp(a.1));
    let share = |time: f64| 100.0 * time / total.max(1e-9);
    lines.extend(
        slowest_first
            .into_iter()
            .map(|(pass, &time)| format!("{pass:<24}{time:>12.3} ms{:>6.0}%", share(time))),
    );
    lines.push(match passes.is_empty() {
        true => "This adapter has no timestamps, so passes are not timed.".to_owned(),
        false => format!("{:<24}{total:>12.3} ms", "all passes"),
    });
    lines.push(format!("{:<24}{:>12.3} ms\n", "frame, with the stage", number("frame_ms")));
    for key in ["points", "bricks", "visible_bricks", "triangles", "dispatches", "dropped"] {
        lines.push(format!("{:<24}{:>12}", key.replace('_', " "), number(key)));
    }
    for key in ["samples_per_ray", "lookups_per_ray"] {
        lines.push(format!("{:<24}{:>12.1}", key.replace('_', " "), number(key)));
    }
    lines.push(format!("{:<24}{:>12.1} MB", "GPU memory", number("gpu_bytes") / 1e6));
    lines.join("\n")
}
