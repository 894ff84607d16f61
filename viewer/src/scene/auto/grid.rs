//! Picks radius, voxel size and density.

use std::collections::{BTreeMap, HashSet};

use glam::Vec3;
use usva_ingest::Pack;

use super::sample::{Sample, quantile};
use crate::scene::stage::Camera;

/// With this many neighbours inside its radius, a point blends in instead of showing as a dot.
const NEIGHBOURS: usize = 12;
/// Voxels grow until the points lie in no more bricks than this.
const MOST_BRICKS: usize = 6000;
/// Even a few large points get about this many voxels across the whole.
const FEWEST_VOXELS: f32 = 160.0;
/// Optical depth through a typical point: enough to show form, and still soft at the edges.
const OPTICAL_DEPTH: f32 = 3.5;
/// The wisps' radius against the size of the whole, and their mass against the body's.
const WISP_RADIUS: f32 = 0.014;
const WISP_MASS: f32 = 0.3;
/// The kernel's integral for a point of unit radius and density.
pub const KERNEL_MASS: f32 = 64.0 * std::f32::consts::PI / 315.0;

pub struct Grid {
    /// The typical one, if `own_radii`.
    pub radius: f32,
    /// What all but the very largest points stay within.
    pub margin: f32,
    pub own_radii: bool,
    pub voxel: f32,
    /// A factor, if `own_densities`.
    pub density: f32,
    pub own_densities: bool,
    pub threshold: f32,
}

impl Grid {
    pub fn pick(
        pack: &Pack,
        sample: &Sample,
        forward: Vec3,
        radius: Option<f64>,
        voxel: Option<f64>,
    ) -> Self {
        let usable =
            |name| sample.values(pack, name, 1).filter(|values| typical(values, 0.5) > 0.0);
        let (radii, densities) = (usable("pscale").filter(|_| radius.is_none()), usable("density"));
        let given_radius = radius
            .map(|radius| radius as f32)
            .or(radii.as_deref().map(|radii| typical(radii, 0.5)));
        let wanted_radius = given_radius.unwrap_or_else(|| radius_from_spacing(sample));
        let large_radius = radii.as_deref().map_or(wanted_radius, |radii| typical(radii, 0.998));

        let voxel = voxel
            .map_or_else(|| voxel_for(sample, wanted_radius, large_radius), |voxel| voxel as f32);
        let radius = given_radius.unwrap_or(wanted_radius.clamp(2.0 * voxel, 16.0 * voxel));
        let mass = |index: usize| {
            let radius = radii.as_ref().map_or(radius, |radii| radii[index]);
            sample.weight
                * KERNEL_MASS
                * radius.powi(3)
                * densities.as_ref().map_or(1.0, |densities| densities[index])
        };
        let column = typical_column(sample, forward, 1.3 * radius.max(voxel), mass);
        // Land has nothing behind it to see, and its trees are sparser than its ground.
        let optical_depth = if sample.is_land() { 2.0 * OPTICAL_DEPTH } else { OPTICAL_DEPTH };
        Self {
            radius,
            margin: radii.as_deref().map_or(radius, |radii| typical(radii, 0.998)),
            own_radii: radii.is_some(),
            voxel,
            density: (optical_depth / column).clamp(1e-30, 1e30),
            own_densities: densities.is_some(),
            // Too thin to see even across the whole cloud.
            threshold: 0.01 / (sample.size() + 2.0 * radius),
        }
    }

    /// A thin, blurred copy of the points, to drift off them. A fine scan looks solid without one.
    pub fn wisps(&self, sample: &Sample) -> Option<Self> {
        let radius = WISP_RADIUS * sample.size();
        (!self.own_radii && !sample.is_land() && radius > 1.5 * self.radius).then(|| Self {
            radius,
            voxel: radius / 2.0,
            density: WISP_MASS * self.density * (self.radius / radius).powi(3),
            ..*self
        })
    }
}

pub fn typical(values: &[f32], share: f32) -> f32 {
    quantile(values.iter().copied().filter(|value| value.is_normal() && *value > 0.0), share)
}

/// The radius that holds [`NEIGHBOURS`] points of the whole file, around a typical point.
fn radius_from_spacing(sample: &Sample) -> f32 {
    let points = &sample.positions;
    let (mut near, mut far) = (Vec::new(), Vec::new());
    for centre in points.iter().step_by(points.len().div_ceil(200)) {
        let mut squares: Vec<_> = points
            .iter()
            .map(|point| point.distance_squared(*centre))
            .filter(|square| *square > 0.0)
            .collect();
        let Some(last) = squares.len().checked_sub(1) else { return 0.5 };
        far.push(squares.select_nth_unstable_by(last.min(4 * NEIGHBOURS), f32::total_cmp).1.sqrt());
        squares.truncate(4 * NEIGHBOURS + 1);
        near.push(squares.select_nth_unstable_by(last.min(NEIGHBOURS), f32::total_cmp).1.sqrt());
    }
    let (near, far) = (quantile(near, 0.6), quantile(far, 0.6));
    // Points that were not sampled lie closer, by how much depends on whether they fill a line, a sheet or a solid.
    let dimension = (4f32.ln() / (far / near).ln()).clamp(1.0, 3.0);
    let radius = near / sample.weight.powf(dimension.recip());
    // A solid of points is a cloud, which should look smooth as long as it keeps its shape.
    let radius = (radius * (dimension - 1.2)).min(sample.size() / 16.0).max(radius);
    // A handful of points should stay a handful of puffs.
    if sample.size() > 0.0 { radius.min(0.3 * sample.size()) } else { radius }
}

fn voxel_for(sample: &Sample, radius: f32, large_radius: f32) -> f32 {
    let across = sample.size() + 2.0 * radius;
    let mut voxel = (across / FEWEST_VOXELS)
        .clamp(radius / 16.0, radius / 2.0)
        .max(large_radius / 24.0)
        .max(across / 2000.0);
    let bricks = |voxel: f32| {
        let cells = sample
            .positions
            .iter()
            .map(|point| ((*point - sample.low) / (8.0 * voxel)).floor().as_ivec3());
        cells.collect::<HashSet<_>>().len()
    };
    while bricks(voxel) > MOST_BRICKS {
        voxel *= 1.15;
    }
    voxel.clamp(1e-9, 1e9)
}

/// The mass per area, seen along `forward`, that half of all the mass lies behind. Counting by mass
/// and not by area leaves a sparse fringe thin.
fn typical_column(
    sample: &Sample,
    forward: Vec3,
    least_cell: f32,
    mass: impl Fn(usize) -> f32,
) -> f32 {
    let [right, up, _] = Camera::axes(forward);
    // Cells must hold several sampled points each, or their median says nothing.
    let cell = least_cell.max(sample.size() / 150.0);
    let mut columns = BTreeMap::<[i32; 2], f32>::new();
    for (index, point) in
        sample.positions.iter().enumerate().filter(|(index, _)| mass(*index).is_finite())
    {
        *columns
            .entry([right, up].map(|axis| ((*point - sample.low).dot(axis) / cell).floor() as i32))
            .or_default() += mass(index).max(0.0);
    }
    let mut columns: Vec<_> = columns.into_values().collect();
    columns.sort_by(f32::total_cmp);
    let mut rest = columns.iter().sum::<f32>() / 2.0;
    let median = columns.into_iter().find(|column| {
        rest -= column;
        rest <= 0.0
    });
    median.unwrap_or_default() / (cell * cell)
}
