//! What the user wants to see.

use std::collections::BTreeSet;

use glam::Vec2;

use super::{Catalog, Edits};
use crate::scene::Camera;
use crate::scene::auto::Scan;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Wishes {
    /// In pixels. Nothing is done while either side is zero.
    pub size: [u32; 2],
    pub is_playing: bool,
    pub loops: bool,
    pub speed: f64,
    pub seed: u32,
    /// Whether a control is being dragged, so that slow work should wait.
    pub is_adjusting: bool,
    /// Where on the picture the probe is held.
    pub probe: Option<Vec2>,
    /// A time to go to. The engine takes it.
    pub seek: Option<f64>,
    /// In seconds. From here on, all is set anew when another file opens.
    pub end: f64,
    /// Nothing for the stage's own.
    pub camera: Option<Camera>,
    pub edits: Edits,
    pub scan: Scan,
    pub inside: Inside,
    /// The event that a shot sends.
    pub event: Option<String>,
}

impl Wishes {
    pub fn for_another_file(&self) -> Self {
        let Self { size, is_playing, loops, speed, seed, .. } = *self;
        Self { size, is_playing, loops, speed, seed, ..Self::default() }
    }

    /// Forgets the names that a scene lacks.
    pub fn keep_within(&mut self, catalog: &Catalog) {
        let Self { inside, event, .. } = self;
        inside.instance = inside.instance.min(catalog.instances.saturating_sub(1));
        if !catalog.points.contains(&inside.points) {
            inside.points = catalog.points.first().cloned().unwrap_or_default();
        }
        let has_subject = match &inside.map {
            Map::Slice(Quantity::Density(it) | Quantity::Velocity(it)) => {
                catalog.volumes.contains(it)
            }
            Map::Slice(Quantity::Distance(name)) => catalog.fields.contains(name),
            _ => true,
        };
        if !has_subject {
            inside.map = Map::None;
        }
        *event = event
            .take()
            .filter(|it| catalog.events.contains(it))
            .or(catalog.events.first().cloned());
    }

    pub fn aspect(&self) -> f32 {
        let [width, height] = self.size;
        if width.min(height) == 0 { 16.0 / 9.0 } else { width as f32 / height as f32 }
    }
}

/// What is laid over the picture, or taken out of it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Inside {
    /// Of all on the stage.
    pub instance: u32,
    /// The `points` of the dots, the curves and the sheet.
    pub points: String,
    /// The attribute that colours the dots.
    pub attribute: String,
    pub shows_dots: bool,
    pub shows_curves: bool,
    pub shows_sheet: bool,
    pub shows_cells: bool,
    pub shows_bricks: bool,
    pub shows_colliders: bool,
    pub hides_atmosphere: bool,
    pub hidden_volumes: BTreeSet<String>,
    pub map: Map,
    /// The slice's normal.
    pub axis: Axis,
    /// From -1 to 1: the slice's way from the camera's target, or the place among the froxels.
    pub offset: f32,
}

/// A number for each pixel, shown as a colour.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Map {
    #[default]
    None,
    Slice(Quantity),
    SamplesPerRay,
    FroxelDensity,
    FroxelLight,
}

/// With the name of its `volume` or `field`.
#[derive(Debug, Clone, PartialEq)]
pub enum Quantity {
    Density(String),
    Velocity(String),
    Distance(String),
    Light,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Axis {
    #[default]
    View,
    X,
    Y,
    Z,
}
