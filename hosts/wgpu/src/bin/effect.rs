//! Runs a built effect in the renderer's frame. It links no importer.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use glam::{Mat4, vec3};
use usva_runtime::{Effect, Frame, Runtime, Settings, Veil, View};
use usva_wgpu_host::{Glass, Output, Renderer, Result, Scene, weather};

/// Runs an effect inside a small wgpu renderer
#[derive(Parser)]
struct Arguments {
    /// An effect from `usva build`
    #[arg(default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/built/ring.kdl"), hide_default_value = true)]
    effect: PathBuf,
    #[command(flatten)]
    output: Output,
}

fn main() -> ExitCode {
    let Arguments { effect, output } = Arguments::parse();
    output.show(|renderer| Effects::new(renderer, &effect))
}

struct Effects {
    runtime: Runtime,
    view: View,
    veil: Veil,
    glass: Glass,
}

impl Effects {
    fn new(renderer: &Renderer, path: &Path) -> Result<Self> {
        let mut runtime = Runtime::new(&renderer.device, Settings::default())?;
        let effect = runtime.load(&Effect::open(path)?, 1)?;
        runtime.spawn(effect, Mat4::from_translation(vec3(0.0, 0.0, 1.5)), 1)?;
        let veil = Veil::new(&renderer.device)?;
        let glass = Glass::new(renderer, &veil.wgsl(1), veil.layout());
        Ok(Self { runtime, view: weather::view(renderer)?, veil, glass })
    }
}

impl Scene for Effects {
    fn step(&mut self, encoder: &mut wgpu::CommandEncoder, seconds: f64) -> Result {
        Ok(self.runtime.simulate(encoder, seconds)?)
    }

    fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, renderer: &Renderer) -> Result {
        let Self { runtime, view, veil, glass } = self;
        if view.settings().size != renderer.size() {
            *view = weather::view(renderer)?;
        }
        let (lighting, atmosphere) = (weather::lighting(renderer), weather::atmosphere());
        let mut frame = Frame::new(weather::camera(renderer), &lighting);
        (frame.depth, frame.atmosphere) = (Some(&renderer.depth), Some(&atmosphere));
        let sun = weather::shadow_map(renderer);

        // `Runtime::draw` would do for all of this, but the fog is to shadow the renderer's own geometry.
        runtime.rasterize(encoder)?;
        renderer.draw_shadow_map_and_depth(encoder);
        runtime.draw_shadow(encoder, &sun, &frame.camera, &renderer.shadow_map)?;
        runtime.draw_depth(encoder, &frame.camera, &renderer.depth)?;
        runtime.draw_fog(encoder, view, &frame)?;
        renderer.shade(encoder, view.surface_shadow().ok_or("the view has no `shadow_light`")?);
        runtime.draw_solids(encoder, view, &frame, &renderer.color)?;
        runtime.composite(encoder, view, &frame, &renderer.color)?;
        runtime.draw_transparents(encoder, view, &frame, &renderer.color)?;
        glass.draw(encoder, renderer, &runtime.bind_veil(veil, view, &frame)?);
        Ok(())
    }
}
