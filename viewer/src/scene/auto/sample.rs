//! A random sample of a file's points, without its outliers.

use glam::Vec3;
use usva_ingest::Pack;

const MOST_POINTS: usize = 200_000;
/// A point this many times further out than nine in ten of the points is an outlier.
const OUTLIER_DISTANCE: f32 = 3.0;

/// Never empty.
pub struct Sample {
    pub positions: Vec<Vec3>,
    /// Each one's number in its file.
    indices: Vec<usize>,
    /// The file's points for each sampled one.
    pub weight: f32,
    /// The box around all but the outermost few.
    pub low: Vec3,
    pub high: Vec3,
}

impl Sample {
    pub fn of(packs: &[&Pack]) -> Option<Self> {
        let total: usize = packs.iter().map(|pack| pack.point_count()).sum();
        let stride = total.div_ceil(MOST_POINTS).max(1);
        let picked = packs.iter().flat_map(|pack| {
            // A fixed stride would beat against the rows of a scan.
            let indices = (0..pack.point_count())
                .step_by(stride)
                .map(move |start| start + scramble(start) % stride);
            indices.filter_map(|index| Some((index, Vec3::from(*pack.positions().get(index)?))))
        });
        let mut points: Vec<_> =
            picked.filter(|(_, position)| position.abs().cmplt(Vec3::splat(1e15)).all()).collect();
        if points.is_empty() {
            return None;
        }
        let along_axes = |points: &[(usize, Vec3)], share| {
            Vec3::from(std::array::from_fn(|axis| {
                quantile(points.iter().map(|point| point.1[axis]), share)
            }))
        };
        let centre = along_axes(&points, 0.5);
        let typical = quantile(points.iter().map(|point| point.1.distance(centre)), 0.9);
        points.retain(|point| point.1.distance(centre) <= OUTLIER_DISTANCE * typical);

        let (low, high) = (along_axes(&points, 0.002), along_axes(&points, 0.998));
        let (indices, positions) = points.into_iter().unzip();
        Some(Self { positions, indices, weight: stride as f32, low, high })
    }

    /// The longest side of the box.
    pub fn size(&self) -> f32 {
        (self.high - self.low).max_element()
    }

    /// Whether the points are wide and low.
    pub fn is_land(&self) -> bool {
        let extent = self.high - self.low;
        extent.y < 0.3 * extent.x.min(extent.z)
    }

    /// The sampled points' values of an attribute, if `pack` has it with this width.
    pub fn values(&self, pack: &Pack, name: &str, width: usize) -> Option<Vec<f32>> {
        let attribute = pack
            .point_attribute(name)
            .filter(|found| found.width() == width && !found.is_array())?;
        let mut values = Vec::with_capacity(width * self.indices.len());
        self.indices
            .iter()
            .for_each(|&index| values.extend_from_slice(&attribute.to_f32(index..index + 1)));
        Some(values)
    }
}

/// The value that this share of `values` lies below; zero if there are none.
pub fn quantile(values: impl IntoIterator<Item = f32>, share: f32) -> f32 {
    let mut values: Vec<_> = values.into_iter().collect();
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by((last as f32 * share).round() as usize, f32::total_cmp).1
}

fn scramble(number: usize) -> usize {
    let mixed = (number as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 33) as usize
}
