//! From a file to columns in memory.

use std::hint::black_box;
use std::path::Path;

use serde_json::json;
use usva_ingest::{ImportOptions, Pack, import, load};

use crate::{Report, fastest};

fn describe(pack: &Pack) -> Report {
    Ok(json!({ "points": pack.point_count(), "bytes": pack.to_bytes()?.len() }))
}

pub fn file(path: &Path) -> Report {
    let options = ImportOptions::default();
    let output = describe(&load(path, &options)?)?;
    Ok(json!({ "seconds": fastest(|| load(path, &options)), "output": output }))
}

/// A pack is only mapped when it opens, so it is also timed with a read from each page of its positions.
pub fn pack_of(source: &Path) -> Report {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("points.usva");
    let output =
        describe(&import(&[source.to_owned()], &path, &Default::default(), &mut |_, _| {})?)?;
    let touch = |pack: &Pack| {
        black_box(pack.positions().iter().step_by(4096 / 12).map(|it| it[0]).sum::<f32>());
    };
    Ok(json!({
        "seconds": fastest(|| Pack::open(&path)),
        "touched_seconds": fastest(|| Pack::open(&path).inspect(touch)),
        "output": output,
    }))
}
