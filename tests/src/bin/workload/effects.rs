//! Whole effects through the runtime, at default limits.

use std::error::Error;

use glam::{Mat4, Vec3};
use serde_json::{Value, json};
use usva_runtime::document::Document;
use usva_runtime::{Effect, Folder, Runtime, Settings};
use usva_tests::Gpu;

use crate::{Report, fastest};

/// Times a step and a rasterization of `instances` copies, after `warm_steps`.
fn measure(text: &str, instances: u32, warm_steps: u32) -> Result<Value, Box<dyn Error>> {
    let document = Document::parse("workload.kdl", &format!("usva 1\n{text}"))?;
    let gpu = Gpu::default();
    let mut runtime = Runtime::new(&gpu.device, Settings::default())?;
    let effect = runtime.load(&Effect::new(&document, &Folder(".".into()))?, instances)?;
    for index in 0..instances {
        let place = Vec3::new((index % 32) as f32, 0.0, (index / 32) as f32);
        runtime.spawn(effect, Mat4::from_translation(place), index)?;
    }
    let mut result = Ok(());
    let mut step = |runtime: &mut Runtime| result = gpu.run(|it| runtime.simulate(it, 1.0 / 60.0));
    (0..warm_steps).for_each(|_| step(&mut runtime));
    let before = runtime.stats().dispatches;
    step(&mut runtime);
    gpu.run(|encoder| runtime.rasterize(encoder))?;
    let dispatches = runtime.stats().dispatches - before;
    let simulate = fastest(|| step(&mut runtime));
    result?;
    let mut result = Ok(());
    let rasterize = fastest(|| result = gpu.run(|encoder| runtime.rasterize(encoder)));
    result?;
    let stats = runtime.stats();
    Ok(json!({
        "instances": instances, "points": stats.points, "simulate_seconds": simulate,
        "rasterize_seconds": rasterize, "dispatches": dispatches, "bricks": stats.pool.bricks,
        "dropped": stats.dropped(), "gpu_bytes": stats.gpu_bytes,
    }))
}

/// Room for a million points, with a hundred alive and with all.
pub fn idle_capacity() -> Report {
    let runs = [100, 1_000_000].map(|alive| {
        let text = format!(
            "points p capacity=1000000 {{ emit burst={alive}; spawn {{ sphere 1; set life=60 }}; update {{ gravity 0.1; drag }} }}
            volume v voxel=0.02 {{ splat p radius=0.03 }}"
        );
        measure(&text, 1, 1)
    });
    Ok(json!({ "output": runs.into_iter().collect::<Result<Vec<_>, _>>()? }))
}

/// Sixteen stored attributes, collisions that send events, and a coloured splat.
pub fn four_million() -> Report {
    let text = r#"
        event landed capacity=100000
        points rain capacity=4000000 {
            emit burst=4000000
            attribute heat "rand(0)"; attribute wet 0; attribute phase "rand(1)"; attribute kind 2 type=i32
            attribute home "p.P" type=vec3f; attribute uv "rand3(2).xy" type=vec2f
            spawn {
                box "2, 1, 2" "0, 0.5, 0"
                set life=60 Cd="rand3(3)" pscale=0.03 density=0.01 mass=2 orient="0, 0, 0, 1" v="0, -0.3, 0"
            }
            update { gravity 1; drag; collide-plane; set heat="0.99 * p.heat" }
            send landed on=collision
        }
        points spray capacity=500000 { emit from=landed burst=1; spawn { launch spread=40; set life=0.1 } }
        volume v voxel=0.02 { splat rain; splat spray }"#;
    Ok(json!({ "output": measure(text, 1, 2)? }))
}

/// A small fountain with events and fog, once and a thousand times.
pub fn instances() -> Report {
    let text = r#"
        event landed
        points sparks { emit rate=100; spawn { launch 1.5 spread=20; set life=0.4 }; update { gravity; collide-plane }; send landed on=collision }
        points smoke { emit from=landed burst=1; spawn { set life=0.2 v="0, 0.3, 0" } }
        volume v voxel=0.05 { splat smoke }
        fog v"#;
    Ok(json!({ "output": [measure(text, 1, 36)?, measure(text, 1000, 36)?] }))
}
