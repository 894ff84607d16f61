//! One step of a flock: the grid, and then cohesion, alignment and separation.

use std::error::Error;
use std::path::Path;

use glam::Mat4;
use serde_json::json;
use usva_ingest::{Pack, PointTable};
use usva_runtime::document::Document;
use usva_runtime::{Effect, Runtime, Settings};
use usva_tests::{Gpu, Random};

use crate::{Report, fastest};

/// Each step starts from the file's state, so that all do the same work.
const FLOCK: &str = r#"usva 1
    points agents {
        from "agents"
        neighbours cell=0.0368
        attribute count 0 type=i32
        attribute next_P type=vec3f
        attribute next_v type=vec3f
        update {
            wgsl """
                var pull = vec3f();
                var separation = vec3f();
                p.count = 0;
                for q in points.self.near(p.P, 0.0368) {
                    let offset = q.P - p.P;
                    pull += offset + q.flight;
                    separation -= offset / (dot(offset, offset) + 1e-6);
                    p.count++;
                }
                p.next_v = p.flight + f32(p.count > 0) * dt * (pull / f32(max(p.count, 1)) - p.flight + 0.001 * separation);
                p.next_P = p.P + dt * p.next_v;
                """
        }
        attribute flight "p.v" type=vec3f
        spawn { set v=0 }
    }"#;

/// The seconds of a step, and the ordered pairs that it found.
fn measure(agents: &Pack) -> Result<(f64, i64), Box<dyn Error>> {
    let gpu = Gpu::default();
    let mut runtime = Runtime::new(&gpu.device, Settings::default())?;
    let effect = runtime.load(&Effect::new(&Document::parse("flock.kdl", FLOCK)?, agents)?, 1)?;
    let instance = runtime.spawn(effect, Mat4::IDENTITY, 0)?;
    let mut result = Ok(());
    let seconds = fastest(|| result = gpu.run(|encoder| runtime.simulate(encoder, 1.0 / 60.0)));
    result?;
    let points = gpu
        .run(|encoder| runtime.download_points(encoder, instance, "agents"))?
        .finish()?
        .into_pack()?;
    let counts = points
        .point_attribute("count")
        .ok_or("there are no counts")?
        .to_i32(0..points.point_count());
    Ok((seconds, counts.iter().copied().map(i64::from).sum()))
}

pub fn of_file(path: &Path) -> Report {
    let agents = usva_ingest::load(path, &Default::default())?;
    let (seconds, pairs) = measure(&agents)?;
    Ok(
        json!({ "seconds": seconds, "output": { "agents": agents.point_count(), "neighbours": pairs } }),
    )
}

/// Ten and a hundred times the agents, at the same density.
pub fn scaling() -> Report {
    let run = |count: usize| -> Report {
        let (mut random, side) = (Random(4), (count as f32 / 1e5).cbrt());
        let mut agents = PointTable::new(count);
        agents.set_f32("P", 3, (0..3 * count).map(|_| random.between(0.0, side)).collect())?;
        let (seconds, pairs) = measure(&agents.into_pack()?)?;
        Ok(json!({ "agents": count, "seconds": seconds, "neighbours": pairs }))
    };
    Ok(json!({ "output": [run(10_000)?, run(100_000)?, run(1_000_000)?] }))
}
