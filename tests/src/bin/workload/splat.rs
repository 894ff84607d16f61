//! Points of one radius into density, and on into a mesh.

use std::path::Path;

use serde_json::json;
use usva_rasterizer::{Column, Field, Mesher, PointLayout, Points, Volume};
use usva_shaders::filled_buffer;
use usva_tests::{Studio, closed_volume};

use crate::{Report, Result, fastest};

const VOXEL: f32 = 1.0 / 256.0;
const ISO: f32 = 0.5;

fn upload(studio: &Studio, path: &Path) -> Result<Points> {
    let (pack, device) = (usva_ingest::load(path, &Default::default())?, &studio.gpu.device);
    let buffer = filled_buffer(device, "positions", pack.positions(), wgpu::BufferUsages::STORAGE);
    let layout = PointLayout::new(Column { offset: 0, stride: 12 }, Field::Constant(2.0 * VOXEL));
    Ok(Points::new(device, &buffer, layout, pack.point_count() as u32)?)
}

/// Up to the atlas that fog is drawn from.
pub fn density(path: &Path) -> Report {
    let mut studio = Studio::new(8192);
    let points = upload(&studio, path)?;
    let seconds = fastest(|| studio.rasterize(&[Volume::new(VOXEL)], &[&points]));
    let (stats, voxels) = (studio.rasterizer.stats(), studio.voxels(0));
    let sum: f64 = voxels.iter().map(|voxel| f64::from(voxel.density)).sum();
    let output = json!({ "voxels": voxels.len(), "sum": sum, "bytes": 2048 * stats.bricks });
    Ok(json!({ "seconds": seconds, "output": output }))
}

pub fn surface(path: &Path) -> Report {
    let studio = Studio::new(8192);
    let points = upload(&studio, path)?;
    let Studio { gpu, mut recorder, mut rasterizer, .. } = studio;
    let mut mesher = Mesher::new(&gpu.device, 1_000_000)?;
    mesher.set_shaded(false);
    let mut volume = Volume::new(VOXEL);
    volume.is_fog = false;
    let mut run = || {
        gpu.run(|encoder| {
            let mut commands = recorder.record(encoder);
            rasterizer.rasterize(&mut commands, &[volume], &[&points])?;
            mesher.set_levels(&mut commands, &[ISO]);
            mesher.extract(&mut commands, &rasterizer)
        })
    };
    run()?;
    let seconds = fastest(run);
    let mesh = gpu.run(|encoder| mesher.download(&mut recorder.record(encoder)));
    let mesh = mesh.of_volume(0).ok_or("the mesh did not arrive")?;
    let enclosed = closed_volume(&mesh.positions, &mesh.triangles)? / f64::from(VOXEL).powi(3);
    let output = json!({
        "vertices": mesh.positions.len(),
        "triangles": mesh.triangles.len(),
        "enclosed_voxels": enclosed.round(),
    });
    Ok(json!({ "seconds": seconds, "output": output }))
}
