//! Writes, as KDL, the scene that a bare file stands for.

mod framing;
mod grid;
mod sample;
mod scan;
mod sheet;
mod voxels;

use std::path::Path;

use glam::Vec3;
use usva_ingest::{ImportOptions, Pack};

use self::grid::Grid;
use self::sample::Sample;
pub use self::scan::{Mode, Picks, Scan, whole_scene};
use self::sheet::Sheet;
pub use self::voxels::voxel_scene;
use super::stage::{Camera, Stage};
use crate::cli::{Export, Grain, Shape, What};
use crate::tiles::Splat;

/// Fine enough for all that tangent planes of that radius can show.
const VOXELS_PER_SHEET_RADIUS: f64 = 3.6;

const LOOK: &str = "scattering=1.0 g1=0.55 g2=-0.3 blend=0.6 multiple-scattering=0.35";

/// A few of a file's moments, from the one with the most points down.
pub fn moments(pack: &Pack) -> usva_ingest::Result<Vec<Pack>> {
    let count = pack.frame_count().min(9);
    let moment =
        |index: usize| pack.at_time(pack.duration() * index as f64 / (count - 1).max(1) as f64);
    let mut moments = (0..count).map(moment).collect::<Result<Vec<_>, _>>()?;
    moments.sort_by_key(|moment| std::cmp::Reverse(moment.point_count()));
    Ok(moments)
}

pub fn no_points(file: &Path) -> String {
    let remedy = "Export the file again with its points.";
    format!("{}: there are no points with a finite position to draw. {remedy}", file.display())
}

/// The points that an export fills its volume from, and how. It prints the picks.
pub fn for_export(mut pack: Pack, arguments: &Export) -> crate::Result<(Pack, Splat)> {
    let Export { file, grain: Grain { voxel, radius }, .. } = arguments;
    if voxel.or(*radius).is_none() {
        pack = densified(pack, file, arguments.reading.options()).0;
    }
    let splat = match oriented_splat(&pack, arguments)? {
        Some(splat) => splat,
        None => plain_splat(&pack, *radius, *voxel)?.ok_or_else(|| no_points(file))?,
    };
    let radius = splat.radius.map_or("pscale".to_owned(), |radius| radius.to_string());
    crate::terminal::say(format_args!("voxel {}, radius {radius}", splat.voxel));
    Ok((pack, Splat { smoothing: arguments.smooth.unwrap_or(0.0), ..splat }))
}

/// Nothing if the export is to come from density. It prints its choice if there was one.
fn oriented_splat(pack: &Pack, arguments: &Export) -> crate::Result<Option<Splat>> {
    let Export { file, what, shape, iso, grain: Grain { voxel, radius }, .. } = arguments;
    if !matches!(what, What::Surface) || iso.is_some() || *shape == Some(Shape::Ball) {
        return Ok(None);
    }
    let (sheet, say) = (moments(pack)?.first().and_then(Sheet::of), crate::terminal::say);
    let picked = match (sheet, shape) {
        (None, None) => return Ok(None),
        (None, Some(_)) => {
            let remedy = "Export the file again with its normals, or leave out --shape.";
            return Err(format!("{}: the points have no normals. {remedy}", file.display()).into());
        }
        (Some(Sheet { doubt: Some(doubt), .. }), None) => {
            say(format!(
                "a shell around the points, since {doubt}; --shape oriented uses the normals anyway"
            ));
            return Ok(None);
        }
        (Some(sheet), _) => sheet.radius,
    };
    say("one surface from the normals; --shape ball gives a shell around the points".to_owned());
    let rounded = |length: f64| short(length as f32).parse().unwrap_or(length);
    let radius = radius.unwrap_or(rounded(picked.into()));
    let voxel = voxel.unwrap_or(rounded(radius / VOXELS_PER_SHEET_RADIUS));
    Ok(Some(Splat {
        voxel,
        radius: Some(radius),
        own_densities: false,
        is_oriented: true,
        smoothing: 0.0,
    }))
}

/// The voxel and the radius that a picture would have, for an export that keeps the file's density.
fn plain_splat(
    pack: &Pack,
    radius: Option<f64>,
    voxel: Option<f64>,
) -> usva_ingest::Result<Option<Splat>> {
    let moments = moments(pack)?;
    Ok(moments.first().and_then(|pack| {
        let sample = Sample::of(&[pack])?;
        let grid = Grid::pick(pack, &sample, framing::view_direction(&sample), radius, voxel);
        let or_picked = |given: Option<f64>, picked| given.or(short(picked).parse().ok());
        Some(Splat {
            voxel: or_picked(voxel, grid.voxel)?,
            radius: or_picked(radius, grid.radius).filter(|_| !grid.own_radii),
            own_densities: grid.own_densities,
            is_oriented: false,
            smoothing: 0.0,
        })
    }))
}

/// With enough points to read as fog, and the options that gave them. A pack cannot be read again
/// with other options, and stays as it is.
pub fn densified(pack: Pack, file: &Path, options: ImportOptions) -> (Pack, ImportOptions) {
    let denser = densify(&pack, &options);
    let read = denser.and_then(|denser| Some((usva_ingest::load(file, &denser).ok()?, denser)));
    read.unwrap_or((pack, options))
}

/// The options that give a sparse mesh or sparse curves enough points to read as fog, if it is one.
fn densify(pack: &Pack, options: &ImportOptions) -> Option<ImportOptions> {
    const PLENTY: usize = 200_000;
    let (frame, mut options) = (pack.frame(0)?, options.clone());
    if pack.point_count() > PLENTY / 2
        || pack.frame_count() > 1
        || options.scatter.is_some()
        || options.resample.is_some()
    {
        return None;
    }
    if frame.triangles().count() > pack.curve_count() {
        options.scatter = Some(PLENTY);
    } else {
        let place = |point: u32| {
            pack.positions().get(point as usize).map_or(Vec3::NAN, |position| Vec3::from(*position))
        };
        let segments = frame.curves().flat_map(|curve| curve.points.windows(2));
        let length: f32 = segments
            .map(|ends| place(ends[0]).distance(place(ends[1])))
            .filter(|length| length.is_finite())
            .sum();
        let spacing = (Sample::of(&[pack])?.size() / 600.0).max(length / PLENTY as f32);
        options.resample = Some(short(spacing).parse().ok().filter(|_| length > 0.0)?);
    }
    Some(options)
}

/// A `stage` with the camera or the lights that `given` lacks. `packs` are the effect's points.
pub fn rest_of_stage(packs: &[Pack], given: &Stage, aspect: f32) -> String {
    let samples = || packs.iter().filter_map(|pack| Some((pack, Sample::of(&[pack])?)));
    let sample = Sample::of(&packs.iter().collect::<Vec<_>>());
    let mut lines = String::new();
    let camera = given.camera.as_ref().map(|path| path.at(0.0, Vec3::ZERO)).unwrap_or_else(|| {
        let radii = samples().filter_map(|(pack, sample)| sample.values(pack, "pscale", 1));
        let radius = radii.map(|radii| grid::typical(&radii, 0.998)).fold(0.0, f32::max);
        let camera = sample.as_ref().map(|sample| {
            // There must be room for the points' size, and for some motion.
            let margin =
                Some(radius + 0.1 * sample.size()).filter(|margin| *margin > 0.0).unwrap_or(1.0);
            framing::fit_camera(sample, framing::view_direction(sample), margin, aspect)
        });
        lines += &camera_line(&camera.unwrap_or_default());
        camera.unwrap_or_default()
    });
    if !given.is_lit() {
        let albedo =
            samples().find_map(|(pack, sample)| mean_brightness(pack, &sample)).unwrap_or(1.0);
        lines += &light_lines(
            camera.target - camera.position,
            sample.is_some_and(|sample| sample.is_land()),
            albedo,
            1.0,
        );
    }
    format!("stage {{\n{lines}}}")
}

/// Looking the same way as `camera`, and as wide.
pub fn reframed(packs: &[Pack], camera: &Camera, aspect: f32) -> Option<Camera> {
    let sample = Sample::of(&packs.iter().collect::<Vec<_>>())?;
    let margin = Some(0.06 * sample.size()).filter(|margin| *margin > 0.0).unwrap_or(1.0);
    let fitted = framing::fit_camera(&sample, camera.target - camera.position, margin, aspect);
    let away = (fitted.position - fitted.target) * fitted.height_at(1.0) / camera.height_at(1.0);
    Some(Camera { position: fitted.target + away, fov: camera.fov, ..fitted })
}

fn camera_line(Camera { position, target, fov }: &Camera) -> String {
    let decimals = (3.0 - position.distance(*target).log10().floor()).clamp(0.0, 30.0) as usize;
    let place = |Vec3 { x, y, z }| format!("\"{x:.decimals$}, {y:.decimals$}, {z:.decimals$}\"");
    format!("    camera position={} target={} fov={fov}\n", place(*position), place(*target))
}

/// A warm key from the upper left to show form, a cool rim from behind, and a sky to fill shadows.
/// Over land the key is low and from the side, so that what stands on it casts shadows into view.
/// What is lit is `gain` times as bright as fog.
fn light_lines(forward: Vec3, land: bool, albedo: f32, gain: f32) -> String {
    let [right, ..] = Camera::axes(forward);
    let ahead = Vec3::Y.cross(right);
    let sun = |direction: Vec3, rest: &str| {
        let Vec3 { x, y, z } = direction.normalize();
        format!("    sun direction=\"{x:.2}, {y:.2}, {z:.2}\" {rest}\n")
    };
    let key = if land {
        right - 0.45 * Vec3::Y - 0.1 * ahead
    } else {
        0.8 * right - 0.7 * Vec3::Y + 0.45 * ahead
    };
    sun(key, "color=\"1.0, 0.9, 0.76\" intensity=20")
        + &sun(
            -0.6 * right - 0.35 * Vec3::Y - 0.75 * ahead,
            "color=\"0.55, 0.72, 1.0\" intensity=4",
        )
        + "    sky top=\"0.4, 0.5, 0.7\" bottom=\"0.12, 0.11, 0.1\"\n"
        + &format!("    exposure {}\n", short((0.2 / albedo).clamp(0.55, 6.0) / gain))
}

/// Nothing if the file has no colour, or only black, as scans without a camera do.
fn mean_brightness(pack: &Pack, sample: &Sample) -> Option<f32> {
    let colors = sample.values(pack, "Cd", 3)?;
    let finite: Vec<_> = colors.into_iter().filter(|value| value.is_finite()).collect();
    Some(finite.iter().sum::<f32>() / finite.len() as f32).filter(|mean| *mean > 1e-4)
}

/// Three significant digits.
fn short(number: f32) -> String {
    format!("{:?}", format!("{number:.2e}").parse().unwrap_or(number))
}
