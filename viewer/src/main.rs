//! The `usva` command. It is a host like any other, and uses only the runtime's public API.

mod cli;
mod commands;
mod gpu;
mod image_file;
mod moments;
mod playback;
mod renderer;
mod scene;
mod terminal;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

/// Every error's text already names its place, cause and remedy.
type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    match commands::run(cli::Cli::parse().command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(std::io::stderr(), "error: {error}");
            ExitCode::FAILURE
        }
    }
}
