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

use std::path::Path;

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

/// Fails before long work, rather than after it, if `output` cannot be written or is one of `inputs`.
pub fn check_output(output: &Path, inputs: &[impl AsRef<Path>]) -> Result {
    let name = output.display();
    if let Some(folder) =
        output.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir())
    {
        return Err(
            format!("{name}: there is no folder {}. Create it first.", folder.display()).into()
        );
    }
    let existing = output.canonicalize().ok();
    if existing.is_some()
        && inputs.iter().any(|input| input.as_ref().canonicalize().ok() == existing)
    {
        return Err(format!(
            "{name}: this is an input, and would be overwritten. Choose another name."
        )
        .into());
    }
    Ok(())
}
