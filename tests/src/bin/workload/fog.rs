//! Fog alone, without the runtime.

use glam::{Mat4, Vec3};
use serde_json::json;
use usva_fog::{Atmosphere, Fluid, Stirrer};
use usva_fog::{Camera, Frame, Light, Lighting, Medium, Sky, View, ViewSettings};
use usva_rasterizer::Volume;
use usva_tests::{Point, Random, Studio};

use crate::{Report, fastest};

/// One cloud lies behind the other and the sun behind both, so every ray crosses the gap.
pub fn two_clouds() -> Report {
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
    Ok(json!({ "output": runs }))
}

/// Lamps of 4 m range along 40 m of a street, with their range and without.
pub fn lights() -> Report {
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
    Ok(json!({ "output": runs }))
}

pub fn fluid() -> Report {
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
    Ok(json!({ "seconds": seconds, "output": { "gpu_bytes": fluid.gpu_bytes() } }))
}
