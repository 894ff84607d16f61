//! Benchmarks of the shipped code. Each prints one line of JSON.
//!
//! `workload splat --data DIR [--density D]` splats `DIR/splat_1m.ply`, and `workload two-clouds`
//! draws two clouds that are adjacent and then 2,000 voxels apart. `workload lights` lights an
//! atmosphere with 1 and with 64 local lights, and `workload fluid` takes one step of the fluid.
//! `workload idle-capacity`, `four-million` and `instances` simulate effects. `workload neighbours --data DIR`
//! steps the flock in `DIR/boids_100k.ply`, and `neighbour-scaling` flocks of three sizes.
//! `workload race` times the runtime's own calls for twelve cars and 500 props.

mod effects;
mod neighbours;
mod race;

use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use glam::{Mat4, Vec3};
use serde_json::{Value, json};
use usva_fog::{Atmosphere, Fluid, Stirrer};
use usva_fog::{Camera, Frame, Light, Lighting, Medium, Sky, View, ViewSettings};
use usva_rasterizer::Volume;
use usva_tests::{Point, Random, Studio};

const USAGE: &str = "usage: workload splat --data DIR [--density D] | two-clouds | lights | fluid \
    | idle-capacity | four-million | instances | neighbours --data DIR | neighbour-scaling | race";

type Report = Result<Value, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let report = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["splat", "--data", folder] => splat(folder.as_ref(), "1"),
        ["splat", "--data", folder, "--density", density] => splat(folder.as_ref(), density),
        ["neighbours", "--data", folder] => neighbours::of_file(folder.as_ref()),
        ["neighbour-scaling"] => neighbours::scaling(),
        ["race"] => race::run(),
        ["two-clouds"] => two_clouds(),
        ["lights"] => lights(),
        ["fluid"] => fluid(),
        ["idle-capacity"] => effects::idle_capacity(),
        ["four-million"] => effects::four_million(),
        ["instances"] => effects::instances(),
        _ => Err(USAGE.into()),
    };
    match report {
        Ok(report) => println!("{report}"),
        Err(error) => {
            eprintln!("{error}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

/// Seconds for the fastest of five runs, after one to warm up.
fn fastest(mut run: impl FnMut()) -> f64 {
    let times = (0..6).map(|_| {
        let start = Instant::now();
        run();
        start.elapsed().as_secs_f64()
    });
    times.collect::<Vec<_>>().into_iter().skip(1).fold(f64::INFINITY, f64::min)
}

fn splat(folder: &Path, density: &str) -> Report {
    const VOXEL: f32 = 1.0 / 256.0;
    let (pack, density) =
        (usva_ingest::load(&folder.join("splat_1m.ply"), &Default::default())?, density.parse()?);
    let points = pack
        .positions()
        .iter()
        .map(|position| Point::new(Vec3::from(*position), 2.0 * VOXEL, density));
    let mut studio = Studio::new(8192);
    let points = studio.upload(&points.collect::<Vec<_>>());
    let seconds = fastest(|| _ = studio.rasterize(&[Volume::new(VOXEL)], &[&points]));
    let (stats, voxels) = (studio.rasterizer.stats(), studio.voxels(0));
    let sum: f64 = voxels.iter().map(|voxel| f64::from(voxel.density)).sum();
    let output = json!({ "sum": sum, "voxels": voxels.len(), "bricks": stats.bricks, "dropped": stats.dropped_bricks });
    Ok(json!({ "workload": "splat", "seconds": seconds, "output": output }))
}

/// One cloud lies behind the other and the sun behind both, so every ray crosses the gap.
fn two_clouds() -> Report {
    let mut studio = Studio::new(1024);
    let view = View::new(&studio.gpu.device, ViewSettings::new(256, 256))?;
    let medium = Medium { scattering: Vec3::splat(0.002), ..Default::default() };
    let lighting =
        Lighting::new(vec![Light::directional(Vec3::Z, Vec3::ONE)], Sky::new(Vec3::ONE, Vec3::ONE));
    let projection = Mat4::orthographic_rh(-30.0, 30.0, -30.0, 30.0, 1.0, 5000.0);
    let frame =
        Frame::new(Camera::new(Mat4::from_translation(-100.0 * Vec3::Z), projection), &lighting);
    let runs = [50.0, 2000.0].map(|gap| {
        let mut random = Random(2);
        let place = |index: u32| 20.0 * random.in_ball() - (index % 2) as f32 * gap * Vec3::Z;
        let points = studio.upload(&(0..20_000).map(place).map(|place| Point::new(place, 2.0, 1.0)).collect::<Vec<_>>());
        let seconds = fastest(|| {
            studio.rasterize(&[Volume::new(1.0)], &[&points]);
            studio.draw_into(&[(medium, Mat4::IDENTITY)], &view, &frame);
        });
        let stats = studio.rasterizer.stats();
        json!({ "gap": gap, "seconds": seconds, "bricks": stats.bricks, "nodes": stats.nodes, "pool_bytes": studio.rasterizer.gpu_bytes() })
    });
    Ok(json!({ "workload": "two-clouds", "output": runs }))
}

/// Lamps of 4 m range along 40 m of a street, with their range and without.
fn lights() -> Report {
    let (mut studio, mut random) = (Studio::new(1), Random(3));
    let mut settings = ViewSettings::new(320, 180);
    settings.froxels = Some([80, 45, 64]);
    let view = View::new(&studio.gpu.device, settings)?;
    let mut air = Atmosphere::new(Medium { scattering: Vec3::ONE, ..Default::default() });
    air.density = 0.03;
    let camera = Camera::new(Mat4::IDENTITY, Mat4::perspective_rh(0.9, 16.0 / 9.0, 0.1, 100.0));
    let places = [(); 64].map(|()| Vec3::new(8.0, 3.0, 20.0) * random.in_cube() - 22.0 * Vec3::Z);
    let runs = [(1, 4.0), (64, 4.0), (64, f32::INFINITY)].map(|(count, range)| {
        let mut lamps: Vec<_> = places[..count].iter().map(|place| Light::point(*place, Vec3::ONE)).collect();
        lamps.iter_mut().for_each(|lamp| lamp.range = range);
        let lighting = Lighting::new(lamps, Sky::default());
        let mut frame = Frame::new(camera, &lighting);
        frame.atmosphere = Some(&air);
        json!({ "lights": count, "range": range, "seconds": fastest(|| studio.draw_into(&[], &view, &frame)) })
    });
    Ok(json!({ "workload": "lights", "output": runs }))
}

fn fluid() -> Report {
    let Studio { gpu, mut recorder, .. } = Studio::new(1);
    let mut fluid = Fluid::new(&gpu.device, Default::default())?;
    let mut walker = Stirrer::new(Vec3::ZERO, 1.8 * Vec3::Y, 0.4);
    walker.velocity = Vec3::X;
    let mut result = Ok(());
    let seconds = fastest(|| {
        result = gpu.run(|encoder| {
            fluid.step(&mut recorder.record(encoder), 1.0 / 60.0, Vec3::ZERO, &[walker])
        })
    });
    result?;
    Ok(
        json!({ "workload": "fluid", "seconds": seconds, "output": { "gpu_bytes": fluid.gpu_bytes() } }),
    )
}
