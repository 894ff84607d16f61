//! The runtime's own CPU time for the samples' tyres and smashables, as a racing game would drive them.

use std::error::Error;
use std::path::Path;
use std::time::Instant;

use glam::{Mat4, Vec3, vec3};
use serde_json::json;
use usva_runtime::{
    Camera, Collider, Effect, Frame, InstanceId, Light, Lighting, Runtime, Settings, Sky,
};
use usva_runtime::{Slices, View, ViewSettings};
use usva_tests::{Gpu, target};
use wgpu::TextureFormat::{Depth32Float, Rgba16Float};

use crate::Report;

const SURFACES: u32 = 120;
const FRAMES: u32 = 60;
/// The picture's size does not bear on the CPU's time.
const SIDE: u32 = 32;

pub fn run() -> Report {
    Ok(json!({ "output": [measure(1, 1)?, measure(12, 500)?] }))
}

struct Race {
    runtime: Runtime,
    cars: Vec<InstanceId>,
    props: Vec<InstanceId>,
}

impl Race {
    fn new(gpu: &Gpu, cars: u32, props: u32) -> Result<Self, Box<dyn Error>> {
        let mut settings = Settings::default();
        settings.bricks = 16_384;
        let mut runtime = Runtime::new(&gpu.device, settings)?;
        let mut start = |file: &str, count: u32| -> Result<_, Box<dyn Error>> {
            let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../samples");
            let effect = runtime.load(&Effect::open(&samples.join(file))?, count)?;
            let place = |number| Mat4::from_translation(vec3(-4.0, 0.0, number as f32));
            let instances = (0..count).map(|number| runtime.spawn(effect, place(number), number));
            Ok((effect, instances.collect::<Result<Vec<_>, _>>()?))
        };
        let ((tyres, cars), (_, props)) =
            (start("tyre/tyres.kdl", cars)?, start("smash/smash.kdl", props)?);
        let rows: String = (1..SURFACES)
            .map(|row| format!("dirt {row},#806040,0.1,0.5,stone,100,0.02,0\n"))
            .collect();
        let table = format!(
            "name,color,depth,dust,debris,count,size,tier\ntarmac,0,0,0,none,0,0,0\n{rows}"
        );
        runtime.set_table(tyres, "surfaces", table.as_bytes())?;
        runtime.set_colliders(&[Collider::plane(Vec3::ZERO, Vec3::Y)])?;
        Ok(Self { runtime, cars, props })
    }

    /// Every number of every wheel changes, and a prop breaks.
    fn drive(&mut self, frame: u32) -> Result<(), usva_runtime::Error> {
        let (runtime, time) = (&mut self.runtime, frame as f32 / 60.0);
        for (car, lane) in self.cars.iter().zip(0..) {
            runtime.set_transform(
                *car,
                Mat4::from_translation(vec3(3.0 * lane as f32, 0.0, 10.0 * time)),
            )?;
            runtime.set_param(*car, "rpm", &[280.0, 280.0, 400.0, 400.0].map(|it| it + time))?;
            runtime.set_param(*car, "slip", &[0.02, 0.02, 0.3, 0.3].map(|it| it + 0.01 * time))?;
            runtime.set_param(*car, "temperature", &[150.0 + time; 4])?;
            runtime.set_param(*car, "suspension", &[0.02 * time.sin(); 4])?;
            runtime.set_param(*car, "steering", &[time.sin()])?;
            for (name, wheel) in
                ["surface-fl", "surface-fr", "surface-rl", "surface-rr"].into_iter().zip(0..)
            {
                runtime.set_param(
                    *car,
                    name,
                    &[((frame / 15 + 10 * lane + wheel) % SURFACES) as f32],
                )?;
            }
        }
        let fields = [
            ("material", &[(frame % 6) as f32][..]),
            ("P", &[-4.0, 0.5, frame as f32]),
            ("energy", &[3000.0]),
        ];
        runtime.send(self.props[frame as usize % self.props.len()], "smash", &fields)
    }
}

/// Medians over the frames. wgpu encodes the recorded commands only when the encoder is finished.
fn measure(cars: u32, props: u32) -> Report {
    let gpu = Gpu::default();
    let mut race = Race::new(&gpu, cars, props)?;
    let mut settings = ViewSettings::new(SIDE, SIDE);
    settings.slices = Some(Slices::new([8, 8, 16], 1.0, 100.0));
    let view = View::new(&gpu.device, settings)?;
    let [color, depth] =
        [Rgba16Float, Depth32Float].map(|format| target(&gpu, [SIDE; 2], format, 1));
    let lighting = Lighting::new(vec![Light::directional(Vec3::NEG_Y, Vec3::ONE)], Sky::default());
    let eye = Mat4::look_at_rh(vec3(15.0, 10.0, -30.0), vec3(15.0, 0.0, 0.0), Vec3::Y);
    let mut picture = Frame::new(
        Camera::new(eye, Mat4::perspective_infinite_reverse_rh(1.2, 1.0, 0.1)),
        &lighting,
    );
    picture.depth = Some(&depth);

    let (mut times, mut dispatches) = ([Vec::new(), Vec::new(), Vec::new()], 0);
    let mut recorded = Vec::new();
    for frame in 0..FRAMES {
        let before = race.runtime.stats().dispatches;
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let start = Instant::now();
        race.drive(frame)?;
        race.runtime.simulate(&mut encoder, 1.0 / 60.0)?;
        race.runtime.rasterize(&mut encoder)?;
        race.runtime.draw(&mut encoder, &view, &picture, &color)?;
        let own = start.elapsed();
        times[recorded.len()].push(own);
        recorded.push(encoder.finish());
        times[2].push(start.elapsed() - own);
        dispatches = race.runtime.stats().dispatches - before;
        // A software driver empties the CPU's caches. Every second frame is recorded before it runs.
        if recorded.len() == 2 {
            gpu.queue.submit(recorded.drain(..));
            gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
        }
    }
    let [cold_ms, warm_ms, finish_ms] = times.map(|mut times| {
        times.sort();
        1e3 * times[times.len() / 2].as_secs_f64()
    });
    let stats = race.runtime.stats();
    Ok(json!({
        "cars": cars, "props": props, "cold_ms": cold_ms, "warm_ms": warm_ms, "finish_ms": finish_ms,
        "dispatches": dispatches, "points": stats.points, "dropped": stats.dropped(),
    }))
}
