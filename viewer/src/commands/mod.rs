//! One module for each command.

mod bake;
mod bench;
mod build;
mod check;
mod export;
mod import;
mod info;
mod info_voxels;
mod new;
mod render;
mod view;

use usva_ingest::check_output;

pub use self::new::STARTER;
use crate::Result;
use crate::cli::Command;

pub fn run(command: Command) -> Result {
    match command {
        Command::New(arguments) => new::run(&arguments),
        Command::Import(arguments) => import::run(&arguments),
        Command::Info(arguments) => info::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Render(arguments) => render::run(&arguments),
        Command::View(arguments) => view::run(arguments),
        Command::Bake(arguments) => bake::run(arguments),
        Command::Bench(arguments) => bench::run(arguments),
        Command::Build(arguments) => build::run(&arguments),
        Command::Export(arguments) => export::run(&arguments),
    }
}
