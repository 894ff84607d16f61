//! Writes the scene that a bare VDB stands for.

use std::collections::HashSet;
use std::path::Path;

use glam::{DVec3, IVec3};
use usva_ingest::vdb::{self, Grid};
use usva_ingest::{Pack, PointTable, Transform, Up};

use super::grid::{self, KERNEL_MASS};
use super::sample::Sample;
use super::{LOOK, camera_line, framing, light_lines, mean_brightness, short};
use crate::Result;
use crate::scene::cache::Cache;

/// Than a cloud of points. Billows show their form only if they shade each other.
const THICKER: f32 = 2.5;
const MOMENTS: usize = 9;
/// From one frame.
const MOST_POINTS: f64 = 200_000.0;
/// Of a frame's peak density.
const FAINTEST: f32 = 0.005;
/// Voxels grow until a frame fills no more bricks, and is no more voxels wide.
const MOST_BRICKS: f64 = 30_000.0;
const WIDEST: f64 = 20_000.0;
/// Metres. Further away than this, an `f32` no longer resolves a fine voxel.
const FAR: f64 = 1000.0;

/// Points that stand for a frame's visible voxels.
struct Moment {
    points: Pack,
    /// That of a point with the mass of the voxels that it stands for.
    radius: f64,
    mass: f64,
    /// The file's, and the finest that fits.
    voxels: [f64; 2],
}

pub fn voxel_scene(cache: &Cache, file: &Path, voxel: Option<f64>, aspect: f32) -> Result<String> {
    let (file, count) = (file.display(), cache.frames.len());
    let (mut source, mut moments) = (cache.source, Vec::new());
    for moment in 0..count.min(MOMENTS) {
        let frame = cache.frame(moment * (count - 1) / (count.min(MOMENTS) - 1).max(1))?;
        let Some(entry) = vdb::main_grid(&frame.entries) else { continue };
        let density = frame.grid(&entry.name)?.into_field();
        let color = frame.entries.iter().find(|it| it.name == "Cd" && it.width == Some(3));
        let color = color.map(|it| frame.grid(&it.name)).transpose()?;
        if moments.is_empty() {
            source.origin = far_origin(&density, &cache.source);
        }
        moments.extend(Moment::of(&density, color.as_ref(), &source)?);
    }
    moments.sort_by(|a, b| b.mass.total_cmp(&a.mass));
    let empty = || {
        format!(
            "{file}: no grid of floats has a value above zero. Export it with its density; `usva info` lists what it has."
        )
    };
    let whole =
        Sample::of(&moments.iter().map(|it| &it.points).collect::<Vec<_>>()).ok_or_else(empty)?;
    let Moment { points, radius, voxels: [own_voxel, _], .. } = &moments[0];
    let (sample, forward) =
        (Sample::of(&[points]).ok_or_else(empty)?, framing::view_direction(&whole));
    let density =
        grid::Grid::pick(points, &sample, forward, Some(*radius), Some(*own_voxel)).density;
    let camera = framing::fit_camera(&whole, forward, 2.0 * *radius as f32, aspect);

    let coarser = moments.iter().map(|it| it.voxels).filter(|[own, fitting]| fitting > own);
    let voxel = voxel.or(coarser.map(|it| it[1]).reduce(f64::max));
    let voxel = voxel.map_or(String::new(), |voxel| format!(" voxel={:?}", voxel as f32));
    let mut from = format!("{:?}", file.to_string());
    let (scale, [x, y, z]) = (source.scale[0], source.origin);
    from.extend((source.up == Up::Z).then_some(" up=\"z\""));
    from.extend((scale != 1.0).then(|| format!(" scale={scale:?}")));
    from.extend((source.origin != [0.0; 3]).then(|| format!(" origin=\"{x}, {y}, {z}\"")));
    let (albedo, grey) =
        mean_brightness(points, &sample).map_or((0.84, " albedo=0.84"), |it| (it, ""));
    Ok(format!(
        "usva 1\nvolume \"cache\"{voxel} {{ from {from} }}\nfog \"cache\" density={}{grey} {LOOK}\nstage {{\n{}{}}}",
        short(THICKER * density),
        camera_line(&camera),
        light_lines(forward, sample.is_land(), albedo, 1.0)
    ))
}

/// A place in the file that is near `grid`, if that lies far off. It has so few digits that a
/// `from` line keeps them all.
fn far_origin(grid: &Grid, source: &Transform) -> [f64; 3] {
    let Some((corner, _)) = grid.blocks().next() else { return [0.0; 3] };
    let place = DVec3::from(grid.placement.position(corner.map(f64::from)));
    let is_far = place.abs().max_element() * source.scale[0] > FAR;
    let rounded =
        place.round().as_vec3().to_array().map(|it| it.to_string().parse().unwrap_or(0.0));
    if is_far { rounded } else { [0.0; 3] }
}

impl Moment {
    fn of(density: &Grid, color: Option<&Grid>, source: &Transform) -> Result<Option<Self>> {
        let placement = density.placement.to_usva(source);
        let all: f64 = density.blocks().map(|it| f64::from(it.1.size).powi(3)).sum();
        let stride = (all / MOST_POINTS).cbrt().ceil().max(1.0) as i32;
        let values = density.blocks().flat_map(|it| &it.1.values);
        let faintest = FAINTEST * values.copied().fold(0.0, f32::max);
        let (mut positions, mut densities, mut colors) = (Vec::new(), Vec::new(), Vec::new());
        for (corner, block) in density.blocks() {
            let along = |axis: usize| {
                let first = corner[axis].wrapping_neg().rem_euclid(stride);
                (first..block.size).step_by(stride as usize).map(move |it| corner[axis] + it)
            };
            let rows = along(0).flat_map(|x| along(1).map(move |y| (x, y)));
            for index in rows.flat_map(|(x, y)| along(2).map(move |z| [x, y, z])) {
                if let &[value] = density.value(index)
                    && value > faintest
                {
                    positions.extend(placement.position(index.map(f64::from)).map(|it| it as f32));
                    densities.push(value);
                    colors.extend(color.into_iter().flat_map(|it| it.value(index)));
                }
            }
        }
        if densities.is_empty() {
            return Ok(None);
        }
        let volume = placement.volume() * f64::from(stride).powi(3);
        let mass = volume * densities.iter().copied().map(f64::from).sum::<f64>();
        let mut table = PointTable::new(densities.len());
        table.set_f32("P", 3, positions)?;
        table.set_f32("density", 1, densities)?;
        if color.is_some() {
            table.set_f32("Cd", 3, colors)?;
        }
        let own = DVec3::from(placement.sides()).min_element();
        Ok(Some(Self {
            points: table.into_pack()?,
            radius: (volume / f64::from(KERNEL_MASS)).cbrt(),
            mass,
            voxels: [own, own * coarsening(density, placement.volume() / own.powi(3))],
        }))
    }
}

/// How many times larger voxels must be for the grid to fit. Each of its own is as large as `share`
/// of the finest cubes.
fn coarsening(grid: &Grid, share: f64) -> f64 {
    let corners = || grid.blocks().map(|it| IVec3::from(it.0).as_dvec3());
    let [low, high] =
        [DVec3::min, DVec3::max].map(|pick| corners().reduce(pick).unwrap_or_default());
    let mut factor = ((high - low).max_element() / WIDEST).ceil().max(1.0);
    loop {
        let (brick, mut cells, mut in_tiles) = (8.0 * factor, HashSet::new(), 0.0);
        for (corner, block) in grid.blocks() {
            let across = f64::from(block.size) / brick;
            if across > 1.0 {
                in_tiles += across.powi(3);
            } else {
                cells.insert((IVec3::from(corner).as_dvec3() / brick).floor().as_ivec3());
            }
        }
        if share.min(MOST_BRICKS / 8.0) * (cells.len() as f64 + in_tiles) <= MOST_BRICKS {
            return factor;
        }
        factor = (1.25 * factor).ceil();
    }
}
