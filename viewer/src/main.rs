//! The `usva` command. It is a host like any other, and uses only the runtime's public API.

mod cli;
mod commands;
mod counters;
mod gpu;
mod image_file;
mod memory;
mod moments;
mod playback;
mod renderer;
mod scene;
mod six_way;
mod studio;
mod terminal;
mod tiles;
mod window;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

/// Every error's text already names its place, cause and remedy.
type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    quieten_mesa();
    match commands::run(cli::Cli::parse().command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(std::io::stderr(), "error: {error}");
            ExitCode::FAILURE
        }
    }
}

/// Outside a desktop, Mesa's device-select layer looks for Wayland and prints "error:" lines.
#[expect(unsafe_code)]
fn quieten_mesa() {
    let wanted = ["XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"];
    if cfg!(target_os = "linux") && wanted.iter().all(|name| std::env::var_os(name).is_none()) {
        // SAFETY: no other thread exists yet, so nothing reads the environment meanwhile.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}
