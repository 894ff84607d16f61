//! What the newest frame took, as `render --stats` and `bench` report it.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::playback::Playback;
use crate::renderer::Film;

/// All but the time.
pub fn counters(playback: &Playback, film: &Film) -> Value {
    let stats = playback.runtime.stats();
    json!({
        "adapter": playback.gpu.adapter,
        "points": stats.points,
        "bricks": stats.pool.bricks,
        "visible_bricks": stats.pool.visible_bricks,
        "nodes": stats.pool.nodes,
        "triangles": stats.mesh.triangles,
        "gpu_bytes": stats.gpu_bytes + film.view.gpu_bytes(),
        "dispatches": playback.dispatches(),
        "dropped": stats.dropped(),
        "invalid_points": stats.pool.invalid_points,
        "samples_per_ray": film.samples_per_ray(),
        "lookups_per_ray": film.view.stats().lookups as f64 / film.rays(),
    })
}

/// Milliseconds on the GPU, by pass. Empty if the adapter has no timestamps.
pub fn take_pass_times(playback: &mut Playback) -> BTreeMap<&'static str, f64> {
    let mut times = BTreeMap::new();
    for (pass, time) in playback.timings.drain(..).chain(playback.runtime.take_timings()) {
        *times.entry(pass).or_default() += 1e3 * time.as_secs_f64();
    }
    times
}
