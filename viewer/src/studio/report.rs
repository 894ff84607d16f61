//! What the window is told.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use usva_ingest::Pack;

use super::{Edits, Knob};
use crate::scene::Camera;
use crate::scene::auto::{Picks, Scan};

#[derive(Clone, Default)]
pub struct Report {
    pub catalog: Option<Arc<Catalog>>,
    pub picture: Option<Arc<Picture>>,
    /// The moment that is shown, or that is being played to.
    pub time: f64,
    /// How far the simulation has come towards it.
    pub reached: f64,
    /// The name of what is being loaded.
    pub loading: Option<String>,
    /// Whether the picture is final.
    pub is_settled: bool,
    pub has_acts: bool,
    pub error: Option<String>,
    /// What has been saved, until the file has loaded again.
    pub saved: Option<(Edits, Scan)>,
    /// What was last done, and when.
    pub notice: Option<(String, Instant)>,
}

impl Report {
    pub fn notify(&mut self, text: impl Into<String>) {
        self.notice = Some((text.into(), Instant::now()));
    }
}

/// What a loaded scene has.
pub struct Catalog {
    pub name: String,
    /// The file that was opened, if any.
    pub path: Option<PathBuf>,
    /// Whether that is KDL, to be saved into.
    pub is_saved: bool,
    pub adapter: String,
    pub knobs: Vec<Knob>,
    /// For bare points.
    pub picks: Option<Picks>,
    pub points: Vec<String>,
    /// Those that have a grid of neighbours.
    pub grids: Vec<String>,
    pub volumes: Vec<String>,
    pub fogs: Vec<String>,
    pub surfaces: Vec<String>,
    pub fields: Vec<String>,
    pub events: Vec<String>,
    pub instances: u32,
    pub has_atmosphere: bool,
    /// Whether anything in it meets the probe or a shot's blast.
    pub is_stirred: bool,
    pub warnings: Vec<String>,
}

pub struct Picture {
    pub size: [u32; 2],
    /// The window's pixels across one of its own.
    pub coarseness: u32,
    /// 8-bit sRGB with alpha, from the top row down.
    pub texels: Vec<u8>,
    pub camera: Camera,
    pub legends: Vec<Legend>,
    /// The map's number in each pixel, if there is a map. NaN where it has none.
    pub values: Vec<f32>,
    /// The points that are looked into, if any are.
    pub points: Option<Pack>,
    pub statistics: Statistics,
}

impl Picture {
    /// Repeats a draft's pixels up to the window's, so that what is drawn over it is sharp.
    pub fn enlarge(&mut self) {
        let ([width, _], times) = (self.size, std::mem::replace(&mut self.coarseness, 1));
        if times > 1 {
            self.texels = enlarged(self.texels.as_chunks::<4>().0, width, times).into_flattened();
            self.values = enlarged(&self.values, width, times);
            self.size = self.size.map(|side| side * times);
        }
    }
}

fn enlarged<T: Copy>(pixels: &[T], width: u32, times: u32) -> Vec<T> {
    let mut larger = Vec::with_capacity(pixels.len() * (times * times) as usize);
    for row in pixels.chunks(width as usize) {
        let start = larger.len();
        row.iter().for_each(|pixel| larger.resize(larger.len() + times as usize, *pixel));
        let wide = start..larger.len();
        (1..times).for_each(|_| larger.extend_from_within(wide.clone()));
    }
    larger
}

/// What the colours of [`heat`](super::heat) stand for.
#[derive(Debug, Clone, PartialEq)]
pub struct Legend {
    pub title: String,
    pub range: [f32; 2],
}

#[derive(Clone, Default)]
pub struct Statistics {
    /// The pixels that were drawn.
    pub size: [u32; 2],
    /// Of the newest step and exposure.
    pub passes: Vec<(&'static str, Duration)>,
    pub counts: Vec<(&'static str, String)>,
    /// Each overflow, with its cure.
    pub warnings: Vec<String>,
}
