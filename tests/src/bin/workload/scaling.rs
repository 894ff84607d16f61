//! What ten times the points, the bricks or the pixels cost, in a whole frame.

use glam::{Mat4, Vec3};
use serde_json::json;
use usva_runtime::document::Document;
use usva_runtime::{Camera, Effect, Folder, Frame, Light, Lighting, Runtime, Settings, Sky};
use usva_runtime::{View, ViewSettings};
use usva_tests::Gpu;

use crate::{Report, Result, fastest};

/// Each case makes what grows the largest part of its frame.
#[derive(Clone, Copy)]
struct Case {
    clouds: u32,
    /// In each cloud.
    points: u32,
    /// A cloud is a ball one metre in radius.
    voxel: f32,
    /// Of a point, in voxels.
    radius: f32,
    bricks: u32,
    size: [u32; 2],
}

/// Seconds, bytes and bricks.
fn measure(Case { clouds, points, voxel, radius, bricks, size }: Case) -> Result<(f64, u64, u32)> {
    let radius = radius * voxel;
    let density = 6.6 / (points as f32 * radius.powi(3));
    let text = format!(
        "usva 1
        points p capacity={points} {{ emit burst={points}; spawn {{ sphere 1; set life=60 }}; update {{ gravity 0.01; drag }} }}
        volume v voxel={voxel} {{ splat p radius={radius} density={density} }}
        fog v scattering=2"
    );
    let effect = Effect::new(&Document::parse("scaling.kdl", &text)?, &Folder(".".into()))?;
    let (gpu, mut settings) = (Gpu::default(), Settings::default());
    settings.bricks = bricks;
    let mut runtime = Runtime::new(&gpu.device, settings)?;
    let effect = runtime.load(&effect, clouds)?;
    for number in 0..clouds {
        runtime.spawn(effect, Mat4::from_translation(-3.0 * number as f32 * Vec3::Z), number)?;
    }

    let view = View::new(&gpu.device, ViewSettings::new(size[0], size[1]))?;
    let sun = Light::directional(Vec3::new(0.6, -0.8, 0.0), Vec3::ONE);
    let lighting = Lighting::new(vec![sun], Sky::new(Vec3::ONE, Vec3::ONE));
    let projection = Mat4::perspective_rh(0.6, 1.0, 0.1, 10.0);
    let frame =
        Frame::new(Camera::new(Mat4::from_translation(-4.0 * Vec3::Z), projection), &lighting);
    let mut run = || {
        gpu.run(|encoder| {
            runtime.simulate(encoder, 1.0 / 60.0)?;
            runtime.rasterize(encoder)?;
            runtime.draw_fog(encoder, &view, &frame)
        })
    };
    run()?;
    let (seconds, stats) = (fastest(run), runtime.stats());
    match stats.warnings().pop() {
        Some(warning) => Err(warning.into()),
        None => Ok((seconds, stats.gpu_bytes + view.gpu_bytes(), stats.pool.bricks)),
    }
}

fn compare(small: Case, large: Case) -> Report {
    let (small, large) = (measure(small)?, measure(large)?);
    Ok(
        json!({ "seconds": [small.0, large.0], "bytes": [small.1, large.1], "bricks": [small.2, large.2] }),
    )
}

pub fn run() -> Report {
    let base =
        Case { clouds: 1, points: 2000, voxel: 0.05, radius: 2.0, bricks: 256, size: [32; 2] };
    // Enough that both sides are splatted in bundles.
    let crowd = Case { points: 200_000, ..base };
    let wide = Case { voxel: 0.033, radius: 3.0, bricks: 600, ..base };
    let finer = Case { points: 20_000, voxel: 0.0133, bricks: 6000, ..wide };
    let output = json!({
        "points": compare(crowd, Case { points: 2_000_000, ..crowd })?,
        "bricks, more clouds": compare(wide, Case { clouds: 10, bricks: 6000, ..wide })?,
        "bricks, finer": compare(wide, finer)?,
        "pixels": compare(Case { size: [256; 2], ..base }, Case { size: [810; 2], ..base })?,
    });
    Ok(json!({ "output": output }))
}
