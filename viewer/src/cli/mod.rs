//! The command line's grammar. Anything refused here exits with 2.

mod shared;
mod values;

use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{Args, Parser, Subcommand, ValueEnum};
use usva_ingest::ImportOptions;

pub use self::shared::{Grain, InputsAs, Picture, Playing, Quality, Reading, Variant, What};
pub use self::values::MAX_SECONDS;
use self::values::{positive, seconds, smoothing, with_extension};

#[derive(Debug, Parser)]
#[command(
    version,
    about,
    after_help = "FILE is a scene or effect (.kdl), a pack (.usva), a volume (.vdb) or any file that `usva import` reads."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Write a commented effect to start from
    New(New),
    /// Convert exports and scans into a pack, which opens at once
    Import(Import),
    /// Describe a file's points and attributes
    Info(Info),
    /// Look for faults in an effect or damage in a pack, without a GPU
    Check(Check),
    /// Open a window in which to look, play and tune, and that follows the files on disk
    View(View),
    /// Draw a picture or a sequence
    Render(Render),
    /// Write the simulated points, fog as OpenVDB, or a surface as a mesh
    Export(Export),
    /// Bake the fog into the two flipbooks that six-way lit sprites read
    Bake(Bake),
    /// Time each pass of a frame on this adapter, with counts and memory
    Bench(Bench),
    /// Resolve all that an effect needs into a folder that a game ships
    Build(Build),
}

#[derive(Debug, Args)]
pub struct Build {
    /// A .kdl file
    pub effect: PathBuf,
    /// Where to write it and its packs; it is created if need be. FOLDER/NAME.kdl also renames the effect
    #[arg(short, long, value_name = "FOLDER")]
    pub output: PathBuf,
}

#[derive(Debug, Args)]
pub struct New {
    /// Where to write scene.kdl; it is created if need be
    pub folder: PathBuf,
}

#[derive(Debug, Args)]
pub struct Import {
    /// The files to read, or a sequence such as 'smoke.$F4.bgeo.sc' or smoke.%04d.ply
    #[arg(required = true)]
    pub input: Vec<PathBuf>,
    /// The pack to write
    #[arg(short, long, value_name = "OUT.usva")]
    pub output: PathBuf,
    /// Whether several files are frames or tiles [default: frames if their names differ only in a
    /// number, unless they are scans]
    #[arg(long = "as", value_name = "KIND")]
    pub inputs_as: Option<InputsAs>,
    /// The frame rate of a sequence of files
    #[arg(long, value_name = "N", default_value_t = 24.0, value_parser = positive)]
    pub fps: f64,
    /// Attach the points to this mesh at rest, report the fit, and keep the binding in the pack
    #[arg(long, value_name = "CHARACTER")]
    pub bind: Option<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
}

impl Import {
    pub fn options(&self) -> ImportOptions {
        let mut options = self.reading.options();
        options.fps = Some(self.fps);
        options.inputs_as = self.inputs_as.map(|kind| match kind {
            InputsAs::Frames => usva_ingest::InputsAs::Frames,
            InputsAs::Tiles => usva_ingest::InputsAs::Tiles,
        });
        options
    }
}

#[derive(Debug, Args)]
pub struct Info {
    pub file: PathBuf,
    /// Print JSON, for scripts
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Debug, Args)]
pub struct Check {
    pub file: PathBuf,
}

#[derive(Debug, Args)]
pub struct View {
    /// [default: a built-in campfire]
    pub file: Option<PathBuf>,
    /// Start paused at this moment, in seconds
    #[arg(long, value_name = "S", value_parser = seconds, allow_negative_numbers = true)]
    pub time: Option<f64>,
    #[command(flatten)]
    pub variant: Variant,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Debug, Args)]
pub struct Render {
    pub file: PathBuf,
    /// A tone-mapped .png, or a linear .exr with alpha and depth
    #[arg(short, long, value_name = "OUT", value_parser = |text: &str| with_extension(text, &["png", "exr"]))]
    pub output: PathBuf,
    #[command(flatten)]
    pub picture: Picture,
    /// Write counts, memory and time per pass for the last frame
    #[arg(long, value_name = "OUT.json")]
    pub stats: Option<PathBuf>,
    #[command(flatten)]
    pub grain: Grain,
    #[command(flatten)]
    pub playing: Playing,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Debug, Args)]
pub struct Bench {
    pub file: PathBuf,
    /// Print JSON, for scripts
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub picture: Picture,
    /// The moment at which timing starts, in seconds
    #[arg(long, value_name = "S", default_value_t = 2.0, value_parser = seconds, allow_negative_numbers = true)]
    pub time: f64,
    /// How many frames to time, at 60 a second [default: 60, or 5 on a software driver]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    pub count: Option<u32>,
    #[command(flatten)]
    pub variant: Variant,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Debug, Args)]
pub struct Bake {
    pub file: PathBuf,
    /// For OUT.png it writes OUT.positive.png and OUT.negative.png
    #[arg(short, long, value_name = "OUT.png", value_parser = |text: &str| with_extension(text, &["png"]))]
    pub output: PathBuf,
    /// Pixels along each side of one frame
    #[arg(long, value_name = "N", default_value_t = 128, value_parser = clap::value_parser!(u32).range(8..=2048))]
    pub size: u32,
    /// Frame each moment by itself, so that a puff which rises and grows fills all its frames
    #[arg(long)]
    pub follow: bool,
    /// Trades time for accuracy, and picks the effect's `quality` tier [default: the stage's, else medium]
    #[arg(long)]
    pub quality: Option<Quality>,
    #[command(flatten)]
    pub playing: Playing,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Debug, Args)]
pub struct Export {
    pub file: PathBuf,
    /// What to write
    #[arg(long)]
    pub what: What,
    /// A .csv or .ply file for points, .vdb for fog, or .ply, .obj or .glb for a surface
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// Which `points` or `volume` to write, if the effect has several
    #[arg(long)]
    pub name: Option<String>,
    /// Which instance to write, from 0, if the stage has several
    #[arg(long, value_name = "N")]
    pub instance: Option<usize>,
    /// The effect's `quality` tier [default: the stage's, else medium]
    #[arg(long)]
    pub quality: Option<Quality>,
    #[command(flatten)]
    pub grain: Grain,
    /// For a surface: the density at which it lies [default: its `surface` node's, else 0.5]
    #[arg(long, value_name = "V", value_parser = positive)]
    pub iso: Option<f64>,
    /// For a surface: blurs the density over this many voxels, up to 8 [default: its volume's `smooth`]
    #[arg(long, value_name = "N", value_parser = smoothing)]
    pub smooth: Option<f32>,
    /// For a bare file's surface: what its points stand for [default: oriented if it has sound normals and --iso is not given]
    #[arg(long)]
    pub shape: Option<Shape>,
    /// For a bare file: the most bricks on the GPU at once. More are made in tiles [default: 65536]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(64..))]
    pub bricks: Option<u32>,
    #[command(flatten)]
    pub playing: Playing,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
pub enum Shape {
    /// Soft balls, which give a closed shell around the points
    Ball,
    /// Tangent planes, which give one surface through the points
    Oriented,
}

impl Export {
    /// Exits if the other flags do not suit `--what`.
    pub fn check(&self) {
        let has_grid = self.grain.is_given() || self.bricks.is_some();
        let output = self.output.to_string_lossy();
        let checked = match self.what {
            What::Points | What::Fog if self.iso.is_some() => Err("--iso is for a surface".into()),
            What::Points | What::Fog if self.smooth.is_some() => {
                Err("--smooth is for a surface".into())
            }
            What::Points | What::Fog if self.shape.is_some() => {
                Err("--shape is for a surface".into())
            }
            What::Surface if self.iso.is_some() && self.shape == Some(Shape::Oriented) => {
                Err("--iso is for --shape ball; an oriented surface lies on its points".into())
            }
            What::Points if has_grid => Err("points have no --voxel, --radius or --bricks".into()),
            what => with_extension(&output, what.extensions()),
        };
        if let Err(cause) = checked {
            clap::Error::raw(ErrorKind::ArgumentConflict, format!("{output}: {cause}\n")).exit();
        }
    }
}
