//! The flags and the choices that several commands have.

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;

use clap::{Args, ValueEnum};
use usva_ingest::ImportOptions;

use super::values::{assignment, frames, positive, seconds, size};

#[derive(Debug, Args)]
pub struct Picture {
    /// Width and height in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    pub size: [u32; 2],
    /// Trades time for accuracy, and picks the effect's `quality` tier [default: the stage's, else medium]
    #[arg(long)]
    pub quality: Option<Quality>,
    /// March one ray of fog for each square of this many pixels a side
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=8))]
    pub downscale: u32,
}

impl Picture {
    pub fn aspect(&self) -> f32 {
        self.size[0] as f32 / self.size[1] as f32
    }
}

#[derive(Debug, Clone, Copy, Default, Args)]
pub struct Grain {
    /// For a bare file: the width of a voxel in metres [default: from the data]
    #[arg(long, value_name = "M", value_parser = positive)]
    pub voxel: Option<f64>,
    /// For a bare file: the radius of every point in metres [default: from the data]
    #[arg(long, value_name = "M", value_parser = positive)]
    pub radius: Option<f64>,
}

impl Grain {
    pub fn is_given(self) -> bool {
        self.voxel.or(self.radius).is_some()
    }
}

#[derive(Debug, Args)]
pub struct Variant {
    /// Another seed gives other noise and other random numbers
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u32,
    /// Set a parameter of the effect; a vector as NAME=X,Y,Z, and a table's row by its name
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub set: Vec<(String, String)>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Time and parameters")]
pub struct Playing {
    /// The moment, in seconds
    #[arg(long, value_name = "S", default_value_t = 0.0, value_parser = seconds, allow_negative_numbers = true)]
    pub time: f64,
    /// Write frames A to B, both included; frame N lies at N / fps. Its number replaces $F4, %04d
    /// or #### in OUT, or else goes before the extension
    #[arg(long, value_name = "A..B", conflicts_with = "time", value_parser = frames)]
    pub frames: Option<RangeInclusive<u32>>,
    /// Frames a second; the simulation's own step never changes
    #[arg(long, value_name = "N", default_value_t = 24.0, value_parser = positive)]
    pub fps: f64,
    #[command(flatten)]
    pub variant: Variant,
    /// Whether it may be looked into, so that volumes must keep their velocity.
    #[arg(skip)]
    pub is_inspected: bool,
}

impl Playing {
    /// For the window, which shows no one moment.
    pub fn whole(seed: u32) -> Self {
        Self {
            time: 0.0,
            frames: Some(0..=240),
            fps: 24.0,
            variant: Variant { seed, set: Vec::new() },
            is_inspected: true,
        }
    }
}

#[derive(Debug, Default, Args)]
#[command(next_help_heading = "Reading exports")]
pub struct Reading {
    /// The file's up axis [default: z for LAS, else y]
    #[arg(long)]
    pub up: Option<Up>,
    /// Metres per unit of the file [default: what the file says, else 1]
    #[arg(long, value_name = "S", value_parser = positive)]
    pub scale: Option<f64>,
    /// Space the points of every curve evenly, about this many metres apart
    #[arg(long, value_name = "M", value_parser = positive)]
    pub resample: Option<f64>,
    /// Replace a mesh with this many points, spread evenly over its faces
    #[arg(long, value_name = "N")]
    pub scatter: Option<NonZeroUsize>,
    /// Read faces as closed curves
    #[arg(long, conflicts_with = "scatter")]
    pub outlines: bool,
    /// Keep only these LAS classifications, as in 2,3,4,5
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub classes: Option<Vec<u8>>,
    /// Leave out these LAS classifications, as in 7,18
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub drop_classes: Vec<u8>,
    /// Thin the points to this many
    #[arg(long, value_name = "N")]
    pub thin: Option<NonZeroUsize>,
    /// Thin the points to one in each cube this many metres wide
    #[arg(long, value_name = "M", value_parser = positive)]
    pub spacing: Option<f64>,
}

impl Reading {
    pub fn options(&self) -> ImportOptions {
        let mut options = ImportOptions::default();
        options.scale = self.scale;
        options.resample = self.resample;
        options.scatter = self.scatter.map(NonZeroUsize::get);
        options.outlines = self.outlines;
        options.classes = self.classes.clone();
        options.drop_classes = self.drop_classes.clone();
        options.thin_count = self.thin.map(NonZeroUsize::get);
        options.thin_spacing = self.spacing;
        options.up = self.up.map(|up| match up {
            Up::Y => usva_ingest::Up::Y,
            Up::Z => usva_ingest::Up::Z,
        });
        options
    }

    pub fn is_default(&self) -> bool {
        self.options() == ImportOptions::default()
    }
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub enum Up {
    Y,
    Z,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub enum InputsAs {
    Frames,
    Tiles,
}

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
pub enum What {
    Points,
    Fog,
    Surface,
}

impl What {
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Points => &["csv", "ply"],
            Self::Fog => &["vdb"],
            Self::Surface => &["ply", "obj", "glb"],
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Quality {
    Low,
    #[default]
    Medium,
    High,
}

impl Quality {
    pub const ALL: [Self; 3] = [Self::Low, Self::Medium, Self::High];
    pub const NAMES: [&str; 3] = ["low", "medium", "high"];
}

impl From<Quality> for usva_runtime::Quality {
    fn from(quality: Quality) -> Self {
        match quality {
            Quality::Low => Self::Low,
            Quality::Medium => Self::Medium,
            Quality::High => Self::High,
        }
    }
}
