//! The `from` line: a system's file, and how its frames play.

use std::sync::Arc;

use usva_ingest::{Class, ImportOptions, Pack, Tracks, Up};

use super::binding::BIND_SETTINGS;
use crate::Resolver;
use crate::codegen::Snippet;
use crate::document::Node;

/// In all frames together, which one texture must hold.
const MAX_SAMPLES: usize = 1 << 26;

/// Of a file with several frames.
#[derive(Debug, Clone)]
pub(crate) struct Playback {
    pub tracks: Arc<Tracks>,
    /// Seconds after the first frame. The instance's `time` by default.
    pub time: Option<Snippet>,
    pub is_looping: bool,
}

pub(super) fn read_file(node: Node, resolver: &dyn Resolver) -> Option<(Pack, Option<Playback>)> {
    let own = ["up", "scale", "resample", "scatter", "fps", "time", "loop", "frame"];
    node.allow(1, &[&own[..], &BIND_SETTINGS].concat());
    let file = node.subject("from \"scan.ply\"")?;
    let amount = |name| node.property(name).and_then(|value| value.number(1e-9..=1e9)).map(decimal);
    let mut options = read_axes(node);
    (options.resample, options.fps) = (amount("resample"), amount("fps"));
    options.scatter =
        node.property("scatter").and_then(|value| Some(value.count(1..=10_000_000)? as usize));
    let unreadable = |remedy: String| file.fail("these points cannot be read", remedy);
    let pack = resolver.points(&file.file_name()?, &options);
    let pack = pack.map_err(|error| unreadable(error.to_string())).ok()?;

    if let Some(frame) = node.property("frame") {
        if let Some(other) = node.property("time").or(node.property("loop")) {
            other.fail("one `frame` does not play", "Remove this, or `frame`.");
        }
        let frame = pack.frame(frame.count(0..=pack.frame_count() as u32 - 1)? as usize)?;
        let still = pack.at_time(frame.time() - pack.frame(0)?.time());
        return Some((still.map_err(|error| unreadable(error.to_string())).ok()?, None));
    }
    let frames = (0..pack.frame_count()).filter_map(|index| pack.frame(index));
    let samples: usize = frames.map(|frame| frame.count(Class::Point)).sum();
    let is_looping = node.property("loop").and_then(|value| value.flag()).unwrap_or(false);
    if pack.frame_count() == 1 || samples == 0 {
        return Some((pack, None));
    }
    if samples > MAX_SAMPLES {
        let cause = format!("its frames have {samples} points in all, but {MAX_SAMPLES} can play");
        file.fail(cause, "Import fewer frames, or fewer points with `usva import --thin`.");
        return None;
    }
    let time = node.property("time").map(|value| value.snippet());
    let playback = Playback { tracks: Arc::new(Tracks::new(&pack)), time, is_looping };
    Some((pack, Some(playback)))
}

/// The node's `up` and `scale`.
pub(super) fn read_axes(node: Node) -> ImportOptions {
    let mut options = ImportOptions::default();
    options.up =
        node.property("up").and_then(|it| it.choice("axis", &[("y", Up::Y), ("z", Up::Z)]));
    options.scale = node.property("scale").and_then(|it| it.number(1e-9..=1e9)).map(decimal);
    options
}

/// The `f64` that the author wrote, so that 0.01 scales as it does in `usva import`.
pub(crate) fn decimal(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(number.into())
}
