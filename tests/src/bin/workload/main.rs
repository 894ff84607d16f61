//! Benchmarks of the shipped code. Each prints one line of JSON; `docs/performance.md` describes them.

mod dense;
mod effects;
mod fog;
mod import;
mod neighbours;
mod race;
mod scaling;
mod splat;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use clap::{Parser, ValueEnum};
use serde_json::Value;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
type Report = Result<Value>;

#[derive(Parser)]
struct Arguments {
    name: Name,
    /// The folder that `scripts/bench` writes the inputs into
    #[arg(long, value_name = "DIR", default_value = ".")]
    data: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "snake_case")]
enum Name {
    ImportPly,
    ImportLaz,
    OpenPack,
    Splat,
    Surface,
    Neighbours,
    DenseMarch,
    Scaling,
    NeighbourScaling,
    TwoClouds,
    Lights,
    Fluid,
    Instances,
    IdleCapacity,
    FourMillion,
    Race,
}

fn main() -> ExitCode {
    let Arguments { name, data } = Arguments::parse();
    let report = match name {
        Name::ImportPly => import::file(&data.join("import_5m.ply")),
        Name::ImportLaz => import::file(&data.join("import_2m.laz")),
        Name::OpenPack => import::pack_of(&data.join("import_5m.ply")),
        Name::Splat => splat::density(&data.join("splat_1m.ply")),
        Name::Surface => splat::surface(&data.join("surface_250k.ply")),
        Name::Neighbours => neighbours::of_file(&data.join("boids_100k.ply")),
        Name::DenseMarch => dense::compare(&data, "steam.vdb"),
        Name::Scaling => scaling::run(),
        Name::NeighbourScaling => neighbours::scaling(),
        Name::TwoClouds => fog::two_clouds(),
        Name::Lights => fog::lights(),
        Name::Fluid => fog::fluid(),
        Name::Instances => effects::instances(),
        Name::IdleCapacity => effects::idle_capacity(),
        Name::FourMillion => effects::four_million(),
        Name::Race => race::run(),
    };
    match report {
        Ok(mut report) => {
            report["workload"] = name.to_possible_value().map(|it| it.get_name().to_owned()).into();
            println!("{report}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

/// Seconds for the fastest of five runs, after one to warm up. What a run returns is dropped untimed.
fn fastest<T>(mut run: impl FnMut() -> T) -> f64 {
    run();
    let times = (0..5).map(|_| {
        let start = Instant::now();
        let _output = run();
        start.elapsed().as_secs_f64()
    });
    times.fold(f64::INFINITY, f64::min)
}
