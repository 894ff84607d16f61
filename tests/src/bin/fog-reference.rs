//! Draws a single-scattering scene, and compares it with its path-traced picture.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use usva_tests::reference::{Error, FROXEL_FRAMES, Scene};
use usva_tests::{Gpu, Studio, npy};

const QUADRATURE_STEPS: u32 = 96;

/// Draws a scene in the form of those in tests/data. If the folder has a radiance.npy, prints the
/// error against it and the ratio of the means.
#[derive(Parser)]
#[command(name = "fog-reference")]
struct Arguments {
    /// The folder with scene.json
    dir: PathBuf,
    /// Where to write the picture: float32, rows by columns by RGB
    #[arg(short, long, value_name = "OUT.npy")]
    output: PathBuf,
    /// Which fog system draws it
    #[arg(long, value_enum, default_value_t = System::March)]
    path: System,
    /// Trades time for accuracy
    #[arg(long, value_enum, default_value_t = Quality::High)]
    quality: Quality,
}

#[derive(Clone, Copy, ValueEnum)]
enum System {
    March,
    Froxel,
    /// No fog system, but a slow integration on the CPU to compare them with
    Quadrature,
}

#[derive(Clone, Copy, ValueEnum)]
enum Quality {
    Low,
    Medium,
    High,
}

fn main() -> ExitCode {
    match run(&Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &Arguments) -> Result<(), Error> {
    let scene = Scene::load(&arguments.dir)?;
    let quality = match arguments.quality {
        Quality::Low => usva_fog::Quality::Low,
        Quality::Medium => usva_fog::Quality::Medium,
        Quality::High => usva_fog::Quality::High,
    };
    let studio = || Gpu::adapter().map(|_| Studio::new(1));
    let picture = match arguments.path {
        System::March => scene.march(&mut studio()?, quality)?.inscatter,
        System::Froxel => scene.froxels(&mut studio()?, quality, FROXEL_FRAMES)?.inscatter,
        System::Quadrature => scene.integrate(QUADRATURE_STEPS),
    };
    std::fs::write(&arguments.output, npy::encode(&picture, scene.size))
        .map_err(|error| format!("{}: {error}", arguments.output.display()))?;
    if let Some(radiance) = &scene.radiance {
        let ratio = picture.mean().element_sum() / radiance.mean().element_sum();
        println!("error {:.2}%, mean ratio {ratio:.4}", 100.0 * picture.error(radiance));
    }
    Ok(())
}
