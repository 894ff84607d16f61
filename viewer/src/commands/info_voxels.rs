//! `usva info` and `usva check`, for a bare VDB.

use std::fmt::Write;

use glam::DVec3;
use serde_json::{Value, json};
use usva_ingest::vdb::Grid;

use crate::Result;
use crate::scene::Cache;

/// The grids of the first frame that has any, as text and as JSON.
pub fn describe(cache: &Cache) -> Result<(String, Value)> {
    let mut frames = (0..cache.frames.len()).map(|number| cache.frame(number));
    let frame =
        frames.find(|frame| !frame.as_ref().is_ok_and(|it| it.entries.is_empty())).transpose()?;
    let (mut text, mut grids, mut warnings) =
        (format!("frames: {}\n", cache.frames.len()), Vec::new(), Vec::new());
    for (frame, entry) in
        frame.iter().flat_map(|it| it.entries.iter().map(move |entry| (it, entry)))
    {
        let grid = match frame.grid(&entry.name) {
            Ok(grid) => grid,
            Err(error) => {
                warnings.push(error.to_string());
                continue;
            }
        };
        let (name, class, count) = (&grid.name, grid.class.name(), grid.active_count());
        let (voxel, bounds) = (grid.placement.sides().map(|it| it as f32), bounds(&grid));
        let values = grid.active_values().flat_map(|it| it.2).map(|it| [*it; 2]);
        let range = values.reduce(|[a, b], [c, d]| [a.min(c), b.max(d)]);
        writeln!(
            text,
            "grid \"{name}\": {}, {class}, {count} active voxels of {voxel:?}",
            entry.kind
        )?;
        if let Some(([low, high], [least, most])) = bounds.zip(range) {
            writeln!(text, "    values from {least} to {most}, between {low:.4?} and {high:.4?}")?;
        }
        grids.push(json!({
            "name": name, "type": entry.kind, "class": class, "voxels": count, "voxel": grid.placement.sides(),
            "min": range.map(|it| it[0]), "max": range.map(|it| it[1]),
            "bounds_min": bounds.map(|it| it[0]), "bounds_max": bounds.map(|it| it[1]),
        }));
    }
    if grids.is_empty() && !warnings.is_empty() {
        return Err(warnings.swap_remove(0).into());
    }
    warnings.iter().try_for_each(|warning| writeln!(text, "warning: {warning}"))?;
    let report = json!({
        "points": 0, "curves": 0, "frames": cache.frames.len(), "attributes": [], "source": null,
        "warnings": warnings, "grids": grids,
    });
    Ok((text, report))
}

/// Reads every grid of floats or vectors, in every frame.
pub fn verify(cache: &Cache) -> Result {
    for number in 0..cache.frames.len() {
        let frame = cache.frame(number)?;
        let mut readable = frame.entries.iter().filter(|entry| entry.width.is_some());
        readable.try_for_each(|entry| frame.grid(&entry.name).map(drop))?;
    }
    Ok(())
}

/// Around the active voxels, in the file's coordinates.
fn bounds(grid: &Grid) -> Option<[[f64; 3]; 2]> {
    let ends = grid.active_bounds()?;
    let corners = (0..8).map(|corner: usize| {
        let place = |axis: usize| {
            f64::from(ends[corner >> axis & 1][axis]) + (corner >> axis & 1) as f64 - 0.5
        };
        DVec3::from(grid.placement.position([0, 1, 2].map(place)))
    });
    Some([corners.clone().reduce(DVec3::min)?.into(), corners.reduce(DVec3::max)?.into()])
}
