//! What `--quality` buys for a stage.

use glam::Vec2;
use usva_runtime::{Slices, ViewSettings};

use crate::cli::Quality;
use crate::scene::Scene;

/// Sample patterns in sixteenths of a pixel, with one sample in each row and each column.
const FOUR: [[i8; 2]; 4] = [[-2, -6], [6, -2], [-6, 2], [2, 6]];
const EIGHT: [[i8; 2]; 8] =
    [[7, -7], [-7, -1], [3, 7], [-3, -5], [-5, 5], [5, 1], [1, -3], [-1, 3]];

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Format {
    pub size: [u32; 2],
    pub quality: Quality,
    pub downscale: u32,
    /// The camera is about four to this power times as far from its target as the stage's first is.
    pub zoom: i32,
}

pub struct Plan {
    pub view: ViewSettings,
    /// A picture is the mean of one exposure for each of these shifts, in pixels. That smooths
    /// edges, and no frame depends on the one before it.
    pub shifts: Vec<Vec2>,
}

impl Plan {
    pub fn new(scene: &Scene, format: Format, has_solids: bool) -> Self {
        let (stage, effect) = (&scene.stage, &scene.playback.effect);
        let (froxel_pixels, most_froxels, slices, pattern): (_, u32, _, &[_]) = match format.quality
        {
            Quality::Low => (4, 112, 80, &FOUR),
            Quality::Medium => (4, 160, 128, &FOUR),
            Quality::High => (3, 192, 180, &EIGHT),
        };
        let [width, height] = format.size;
        let mut view = ViewSettings::new(width, height);
        view.quality = format.quality.into();
        view.downscale = format.downscale;
        view.count_samples = true;

        // `most_froxels` is the width of a 16:9 grid; other shapes get as many in all.
        let fitting = ((width * height) as f32 * 16.0 / 9.0).sqrt() / most_froxels as f32;
        let pixels = fitting.max((froxel_pixels * view.downscale) as f32);
        let across = |side: u32| ((side as f32 / pixels).ceil() as u32).min(512);
        view.froxels = stage.air.as_ref().map(|_| [across(width), across(height), slices]);

        let distance = stage.camera_at(0.0).distance().max(1e-9) * 4f32.powi(format.zoom);
        view.slices = effect.has_transparents().then(|| {
            Slices::new(
                [across(width).div_ceil(2), across(height).div_ceil(2), slices],
                distance / 16.0,
                distance * 8.0,
            )
        });

        let key_light = stage.lamps.iter().position(|lamp| lamp.is_sun()).unwrap_or(0);
        view.shadow_light = (has_solids && !stage.lamps.is_empty()).then_some(key_light as u32);

        let pattern = if stage.has_scenery() || has_solids { pattern } else { &[[0, 0]] };
        Self {
            view,
            shifts: pattern.iter().map(|shift| Vec2::from(shift.map(f32::from)) / 16.0).collect(),
        }
    }
}

/// Texels across a shadow map.
pub fn shadow_side(scene: &Scene) -> u32 {
    match scene.playback.quality {
        _ if !scene.stage.has_props() && !scene.playback.effect.has_solids() => 1,
        Quality::Low => 1024,
        Quality::Medium | Quality::High => 2048,
    }
}
