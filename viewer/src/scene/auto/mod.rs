//! Writes, as KDL, the scene that a bare file stands for.

mod framing;
mod grid;
mod sample;

use glam::Vec3;
use usva_ingest::Pack;
use usva_runtime::Effect;

use self::grid::Grid;
use self::sample::Sample;
use super::stage::{Camera, PartialStage};
use crate::cli::Render;

/// Nothing if the file has no usable point.
pub fn whole_scene(pack: &Pack, arguments: &Render, aspect: f32) -> Option<String> {
    let sample = Sample::of(&[pack])?;
    let forward = framing::view_direction(&sample);
    let grid = Grid::pick(pack, &sample, forward, arguments.radius, arguments.voxel);
    let camera = framing::fit_camera(&sample, forward, grid.radius, aspect);

    let mut from = format!("{:?}", arguments.file.display().to_string());
    from.extend(arguments.reading.up.map(|up| format!(" up=\"{up:?}\"").to_lowercase()));
    from.extend(arguments.reading.scale.map(|scale| format!(" scale={scale:?}")));
    let (color, albedo) = match mean_brightness(pack, &sample) {
        Some(brightness) => ("p.Cd", brightness),
        None => ("0.8, 0.84, 0.9", 0.84),
    };
    let mut text = format!("usva 1\npoints \"points\" {{ from {from} }}\n");
    text += &fog_lines("body", &grid, &format!("color=\"{color}\""));
    if let Some(wisps) = grid.wisps(&sample) {
        let [eddy, reach, grey] =
            [10.0 * wisps.radius, 4.0 * wisps.radius, 1.5 * albedo.min(0.6)].map(short);
        let position = format!("p.P + {reach} * pow(rand(0), 1.5) * (curl(p.P / {eddy}) + up)");
        let look = format!(
            "color=\"mix(vec3f({color}), vec3f({grey}), 0.4)\" \\\n        position=\"{position}\""
        );
        text += &fog_lines("wisps", &wisps, &look);
    }
    let exposure = short((0.2 / albedo).clamp(0.4, 6.0));
    Some(format!(
        "{text}stage {{\n{}{}    exposure {exposure}\n}}",
        camera_line(&camera),
        light_lines(forward, sample.is_land())
    ))
}

fn fog_lines(name: &str, grid: &Grid, look: &str) -> String {
    let [voxel, threshold, radius, density] =
        [grid.voxel, grid.threshold, grid.radius, grid.density].map(short);
    let radius = if grid.own_radii { "\"p.pscale\"".to_owned() } else { radius };
    let density = if grid.own_densities { format!("\"{density} * p.density\"") } else { density };
    format!(
        "volume \"{name}\" voxel={voxel} threshold={threshold} {{\n    \
             splat \"points\" radius={radius} density={density} {look}\n\
         }}\n\
         fog \"{name}\" scattering=1.0 g1=0.55 g2=-0.3 blend=0.6 multiple-scattering=0.35\n"
    )
}

/// A `stage` with the camera or the lights that `given` lacks, if it lacks either.
pub fn rest_of_stage(effect: &Effect, given: &PartialStage, aspect: f32) -> Option<String> {
    let mut lines = String::new();
    let camera = given.camera.unwrap_or_else(|| {
        let packs: Vec<_> = effect.points().map(|(_, pack)| pack).collect();
        // The margin leaves room for the points' size and for some motion.
        let fit = |sample: Sample| {
            framing::fit_camera(
                &sample,
                framing::view_direction(&sample),
                0.15 * sample.size().max(1e-3),
                aspect,
            )
        };
        let camera =
            Sample::of(&packs).filter(|sample| sample.size() > 0.0).map(fit).unwrap_or_default();
        lines += &camera_line(&camera);
        camera
    });
    if given.lighting.is_none() {
        lines += &light_lines(camera.target - camera.position, false);
    }
    (!lines.is_empty()).then(|| format!("stage {{\n{lines}}}"))
}

fn camera_line(Camera { position, target, fov }: &Camera) -> String {
    let decimals = (3.0 - position.distance(*target).log10().floor()).clamp(0.0, 30.0) as usize;
    let place = |Vec3 { x, y, z }| format!("\"{x:.decimals$}, {y:.decimals$}, {z:.decimals$}\"");
    format!("    camera position={} target={} fov={fov}\n", place(*position), place(*target))
}

/// A warm key from the upper left to show form, a cool rim from behind, and a sky to fill shadows.
/// Over land the key is low and from the side, so that what stands on it casts shadows into view.
fn light_lines(forward: Vec3, land: bool) -> String {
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
