//! Tells whether a file's normals describe a surface, and picks the radius that closes it.

use glam::Vec3;
use usva_ingest::Pack;

use super::sample::{Sample, quantile};

/// With this many inside the radius, even random points leave next to no holes.
const NEIGHBOURS: usize = 28;
const PROBES: usize = 300;

pub struct Sheet {
    pub radius: f32,
    /// Why the normals are not to be trusted, if they are not.
    pub doubt: Option<&'static str>,
}

/// What lies around one point.
struct Probe {
    reach: f32,
    /// The reach over that of a quarter as many neighbours: 2 in a sheet, and 4 on a line.
    growth: f32,
    /// The typical sine of a neighbour's angle to the tangent plane: 0.5 in a solid of points.
    tilt: f32,
    /// The cosine to the nearest neighbour's normal.
    agreement: f32,
}

impl Sheet {
    /// Nothing unless at least two points have a normal with a direction.
    pub fn of(pack: &Pack) -> Option<Self> {
        let sample = Sample::of(&[pack])?;
        let normals = sample.values(pack, "N", 3)?;
        let points = sample.positions.iter().zip(normals.as_chunks().0);
        let points: Vec<_> = points
            .filter_map(|(place, normal)| Some((*place, Vec3::from(*normal).try_normalize()?)))
            .collect();
        let probed = points.iter().step_by(points.len().div_ceil(PROBES).max(1));
        let probes: Vec<_> = probed.filter_map(|point| Probe::around(*point, &points)).collect();
        let share = |share, value: fn(&Probe) -> f32| quantile(probes.iter().map(value), share);
        let doubt = if 2 * points.len() < sample.positions.len() {
            Some("most normals have no direction")
        } else if points.len() <= NEIGHBOURS
            || share(0.5, |it| it.tilt) > 0.35
            || share(0.5, |it| it.growth) > 3.0
        {
            Some("the points do not lie on a surface across their normals")
        } else if share(0.2, |it| it.agreement) < 0.0 {
            Some("neighbouring normals point to opposite sides")
        } else {
            None
        };
        // The sparse parts must close too, but a few strays must not blur the rest.
        let reach = share(0.95, |it| it.reach).min(3.0 * share(0.5, |it| it.reach));
        (!probes.is_empty()).then(|| Self { radius: reach / sample.weight.sqrt(), doubt })
    }
}

impl Probe {
    fn around((centre, normal): (Vec3, Vec3), points: &[(Vec3, Vec3)]) -> Option<Self> {
        let squares = points.iter().map(|point| point.0.distance_squared(centre));
        let mut near: Vec<_> = squares.zip(points).filter(|(square, _)| *square > 0.0).collect();
        let last = near.len().checked_sub(1)?.min(NEIGHBOURS);
        near.select_nth_unstable_by(last, |a, b| a.0.total_cmp(&b.0));
        near.truncate(last + 1);
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        let tilts = near.iter().map(|(square, it)| normal.dot(it.0 - centre).abs() / square.sqrt());
        Some(Self {
            reach: near[last].0.sqrt(),
            growth: (near[last].0 / near[last / 4].0).sqrt(),
            tilt: quantile(tilts, 0.5),
            agreement: normal.dot(near[0].1.1),
        })
    }
}
