//! A number for each pixel, as a colour: slices, froxels and the march's work.

use glam::{Vec2, Vec3};
use usva_runtime::Inspection;

use super::canvas::dim;
use super::sampled::Sampled;
use super::{Target, colors};
use crate::Result;
use crate::playback::Playback;
use crate::scene::Scene;
use crate::studio::easel::Easel;
use crate::studio::{Axis, Inside, Legend, Map, Picture, Quantity};

/// A distance is shown this far to either side of the surface, in heights of the picture.
const DISTANCE_RANGE: f32 = 0.15;
const CONTOURS: f32 = 8.0;

/// `volume` keeps what a slice has downloaded.
pub fn draw(
    scene: &mut Scene,
    easel: &Easel,
    (inside, target): (&Inside, Option<Target>),
    volume: &mut Option<Sampled>,
    picture: &mut Picture,
) -> Result {
    let (plane, share) = (plane(inside, picture), 0.5 + 0.5 * inside.offset);
    let mut inspect =
        |title: &str, what| easel.inspect(scene, what).map(|it| (title.to_owned(), it));
    let (title, values) = match (&inside.map, target) {
        (Map::SamplesPerRay, _) => inspect("Samples per ray", Inspection::Samples)?,
        (Map::FroxelDensity, _) => inspect("Froxel density", Inspection::FroxelDensity { share })?,
        (Map::FroxelLight, _) => inspect("Froxel light", Inspection::FroxelLight { share })?,
        (Map::Slice(Quantity::Light), _) => {
            let (point, normal) = plane;
            inspect("Light scattered towards the eye", Inspection::Light { point, normal })?
        }
        (Map::Slice(Quantity::Distance(name)), Some(target)) => {
            let values = distances(&mut scene.playback, target, name, &places(plane, picture))?;
            (format!("Distance to {name}, m"), values)
        }
        (Map::Slice(quantity @ (Quantity::Density(name) | Quantity::Velocity(name))), Some(it)) => {
            let volume = match volume {
                Some(known) => known,
                None => volume.insert(Sampled::download(&mut scene.playback, it.id, name)?),
            };
            let (title, part) = match quantity {
                Quantity::Density(_) => (format!("Density of {name}"), 0),
                _ => (format!("Speed of {name}, m/s"), 1),
            };
            let value =
                |it: Option<Vec3>| it.map_or(f32::NAN, |it| volume.density_and_speed(it)[part]);
            (title, places(plane, picture).into_iter().map(value).collect())
        }
        (Map::None | Map::Slice(_), _) => return Ok(()),
    };
    let is_distance = matches!(inside.map, Map::Slice(Quantity::Distance(_)));
    let reach = DISTANCE_RANGE * picture.camera.height_at(picture.camera.distance());
    let range = if is_distance { [-reach, reach] } else { [0.0, colors::range(&values)[1]] };
    dim(picture);
    for (texel, value) in picture.texels.chunks_exact_mut(4).zip(&values) {
        if is_distance && value.abs() < reach {
            texel[..3].copy_from_slice(&contoured(value / reach));
        } else if !is_distance && !value.is_nan() {
            texel[..3].copy_from_slice(&colors::heat_within(*value, range));
        }
    }
    picture.legends.push(Legend { title, range });
    picture.values = values;
    Ok(())
}

/// A point on it, and its normal.
fn plane(inside: &Inside, picture: &Picture) -> (Vec3, Vec3) {
    let camera = &picture.camera;
    let normal = match inside.axis {
        Axis::View => (camera.target - camera.position).normalize_or(Vec3::Z),
        Axis::X => Vec3::X,
        Axis::Y => Vec3::Y,
        Axis::Z => Vec3::Z,
    };
    (camera.target + inside.offset * camera.height_at(camera.distance()) * normal, normal)
}

/// Where each pixel's ray meets the plane, if it does.
fn places((point, normal): (Vec3, Vec3), picture: &Picture) -> Vec<Option<Vec3>> {
    let (camera, [width, height]) = (&picture.camera, picture.size);
    let [corner, right, below] =
        [Vec2::ZERO, Vec2::X, Vec2::Y].map(|it| camera.ray(it, picture.size));
    let place = |pixel: u32| {
        let across = ((pixel % width) as f32 + 0.5) / width as f32;
        let down = ((pixel / width) as f32 + 0.5) / height as f32;
        let ray = corner + across * (right - corner) + down * (below - corner);
        let depth = (point - camera.position).dot(normal) / ray.dot(normal);
        (depth > 0.0 && depth.is_finite()).then(|| camera.position + depth * ray)
    };
    (0..width * height).map(place).collect()
}

fn distances(
    playback: &mut Playback,
    Target { id, to_world }: Target,
    name: &str,
    places: &[Option<Vec3>],
) -> Result<Vec<f32>> {
    let (Playback { gpu, runtime, .. }, from_world) = (playback, to_world.inverse());
    let positions: Vec<_> =
        places.iter().flatten().map(|it| from_world.transform_point3(*it)).collect();
    let pending =
        gpu.run(|encoder| Ok(runtime.download_distances(encoder, id, name, &positions)?))?;
    let mut found = pending.finish()?.into_iter();
    Ok(places.iter().map(|place| place.and_then(|_| found.next()).unwrap_or(f32::NAN)).collect())
}

/// `share` runs from -1 to 1. The surface is white.
fn contoured(share: f32) -> [u8; 3] {
    let from_contour = (CONTOURS * share - (CONTOURS * share).round()).abs();
    match colors::heat(0.5 + 0.5 * share) {
        _ if (CONTOURS * share).abs() < 0.12 => [255; 3],
        color if from_contour < 0.08 => color.map(|channel| channel / 2),
        color => color,
    }
}
