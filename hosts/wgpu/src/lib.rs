//! A small engine with a floor, pillars, a shadow map and a glass pane, in a window or a screenshot.
//!
//! Only [`weather`] knows of Usva. All else that a host adds is in the two programs in `bin/`.

mod glass;
mod passes;
mod renderer;
mod screenshot;
pub mod weather;
mod window;

use std::path::PathBuf;
use std::process::ExitCode;

pub use glass::Glass;
pub use renderer::Renderer;

/// Any error ends the program.
pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// What a program adds to the renderer.
pub trait Scene {
    /// Moves time on.
    fn step(&mut self, encoder: &mut wgpu::CommandEncoder, seconds: f64) -> Result;
    /// Draws a whole frame into the renderer's colour, whose size may have changed.
    fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, renderer: &Renderer) -> Result;
}

/// Where the frames go.
#[derive(Debug, clap::Args)]
pub struct Output {
    /// Saves one frame instead of opening a window
    #[arg(long, value_name = "OUT.png")]
    screenshot: Option<PathBuf>,
    /// In pixels
    #[arg(long, value_name = "WxH", default_value = "960x540", value_parser = size)]
    size: [u32; 2],
    /// The moment of the screenshot, in seconds
    #[arg(long, default_value_t = 2.5, value_parser = seconds)]
    time: f64,
}

impl Output {
    /// Shows the scene that `start` makes, and reports any error.
    pub fn show<S: Scene>(&self, start: impl Fn(&Renderer) -> Result<S>) -> ExitCode {
        let shown = match &self.screenshot {
            Some(path) => screenshot::take(path, self.size, self.time, start),
            None => window::open(self.size, start),
        };
        shown.inspect_err(|error| eprintln!("error: {error}")).map_or(1, |()| 0).into()
    }
}

fn size(text: &str) -> std::result::Result<[u32; 2], &'static str> {
    let side = |text: &str| text.parse().ok().filter(|side| (1..=8192).contains(side));
    let sides = text.split_once('x').and_then(|(x, y)| Some([side(x)?, side(y)?]));
    sides.ok_or("give a width and a height from 1 to 8192, as in 960x540")
}

fn seconds(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse().ok().filter(|time| (0.0..=3600.0).contains(time)).ok_or("give 0 to 3600 seconds")
}
