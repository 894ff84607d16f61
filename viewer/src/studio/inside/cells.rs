//! The occupied cells of a grid of neighbours, coloured by how many points each holds.

use std::collections::BTreeMap;

use glam::{IVec3, Mat4, Vec3};

use super::canvas::Canvas;
use super::{Target, colors};
use crate::Result;
use crate::playback::Playback;
use crate::studio::{Legend, Picture};

/// For the picture's own points, which are called `name`.
pub fn draw(playback: &mut Playback, target: Target, name: &str, picture: &mut Picture) -> Result {
    let Playback { gpu, runtime, .. } = playback;
    let width =
        gpu.run(|encoder| Ok(runtime.download_cell(encoder, target.id, name)?))?.finish()?;
    let Some((width, points)) = width.zip(picture.points.clone()) else { return Ok(()) };
    let mut counts = BTreeMap::<[i32; 3], f32>::new();
    for position in points.positions() {
        *counts.entry((Vec3::from(*position) / width).floor().as_ivec3().into()).or_default() +=
            1.0;
    }
    let mut cells: Vec<_> = counts.into_iter().collect();
    // The fullest lie on top.
    cells.sort_by(|a, b| a.1.total_cmp(&b.1));
    let range = [0.0, cells.last().map_or(1.0, |cell| cell.1)];
    picture.legends.push(Legend { title: format!("points in a cell of {width:.3} m"), range });

    let (mut canvas, to_world) =
        (Canvas::on(picture), target.to_world * Mat4::from_scale(Vec3::splat(width)));
    for (cell, count) in cells {
        let corner = Mat4::from_translation(IVec3::from(cell).as_vec3());
        canvas.cube(to_world * corner, colors::heat_within(count, range));
    }
    Ok(())
}
