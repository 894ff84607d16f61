//! What `--quality` buys for a stage.

use glam::Vec2;
use usva_runtime::{Effect, Slices, ViewSettings};

use crate::cli::{Quality, Render};
use crate::scene::Stage;

/// Sample patterns in sixteenths of a pixel, with one sample in each row and each column.
const FOUR: [[i8; 2]; 4] = [[-2, -6], [6, -2], [-6, 2], [2, 6]];
const EIGHT: [[i8; 2]; 8] =
    [[7, -7], [-7, -1], [3, 7], [-3, -5], [-5, 5], [5, 1], [1, -3], [-1, 3]];

pub struct Plan {
    pub view: ViewSettings,
    /// Whether the stage or the effect has any.
    pub has_solids: bool,
    /// Texels across a shadow map.
    pub shadow_side: u32,
    /// A picture is the mean of one exposure for each of these shifts, in pixels. That smooths
    /// edges, and no frame depends on the one before it.
    pub shifts: Vec<Vec2>,
}

impl Plan {
    pub fn new(stage: &Stage, effect: &Effect, arguments: &Render) -> Self {
        let (froxel_pixels, most_froxels, slices, shadow_side, pattern): (_, u32, _, _, &[_]) =
            match arguments.quality {
                Quality::Low => (4, 112, 80, 1024, &FOUR),
                Quality::Medium => (4, 160, 128, 2048, &FOUR),
                Quality::High => (3, 192, 180, 2048, &EIGHT),
            };
        let [width, height] = arguments.size;
        let mut view = ViewSettings::new(width, height);
        view.quality = arguments.quality.into();
        view.downscale = arguments.downscale;
        view.count_samples = true;

        // `most_froxels` is the width of a 16:9 grid; other shapes get as many in all.
        let fitting = ((width * height) as f32 * 16.0 / 9.0).sqrt() / most_froxels as f32;
        let pixels = fitting.max((froxel_pixels * view.downscale) as f32);
        let across = |side: u32| ((side as f32 / pixels).ceil() as u32).min(512);
        view.froxels = stage.air.as_ref().map(|_| [across(width), across(height), slices]);

        let camera = stage.camera_at(0.0);
        let distance = camera.position.distance(camera.target).max(1e-9);
        view.slices = effect.has_transparents().then(|| Slices {
            size: [across(width).div_ceil(2), across(height).div_ceil(2), slices],
            near: distance / 16.0,
            far: distance * 8.0,
        });

        let has_solids = stage.has_solids() || effect.has_solids();
        let has_casters = stage.has_props() || effect.has_solids();
        let key_light = stage.lamps.iter().position(|lamp| lamp.is_sun()).unwrap_or(0);
        view.shadow_light = (has_solids && !stage.lamps.is_empty()).then_some(key_light as u32);

        let pattern = if stage.has_scenery() || has_solids { pattern } else { &[[0, 0]] };
        Self {
            view,
            has_solids,
            shadow_side: if has_casters { shadow_side } else { 1 },
            shifts: pattern.iter().map(|shift| Vec2::from(shift.map(f32::from)) / 16.0).collect(),
        }
    }
}
