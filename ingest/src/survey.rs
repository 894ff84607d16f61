//! Where positions lie, gathered while they stream past.

use bytemuck::{cast_slice, pod_read_unaligned};
use serde::{Deserialize, Serialize};

use crate::numbers::Storage;

/// The sample holds between half of this and all of it, once there are enough positions.
const SAMPLE_SIZE: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Bounds {
    pub min: [f64; 3],
    pub max: [f64; 3],
}

impl Bounds {
    /// Grows `bounds` to hold `position`, if that is finite, and tells whether it was.
    pub(crate) fn include(bounds: &mut Option<Self>, position: [f64; 3]) -> bool {
        if !position.iter().all(|value| value.is_finite()) {
            return false;
        }
        let Self { min, max } = bounds.get_or_insert(Self { min: position, max: position });
        for (axis, value) in position.into_iter().enumerate() {
            min[axis] = min[axis].min(value);
            max[axis] = max[axis].max(value);
        }
        true
    }
}

#[derive(Default)]
pub(crate) struct Survey {
    /// Of the finite positions.
    pub bounds: Option<Bounds>,
    non_finite: usize,
    /// Evenly spaced positions, for statistics that outliers do not disturb.
    sample: Vec<[f64; 3]>,
    /// The sample holds every position whose number is a multiple of `1 << halvings`.
    halvings: u32,
    seen: usize,
}

impl Survey {
    pub(crate) fn add(&mut self, storage: Storage, bytes: &[u8]) {
        let size = 3 * storage.size();
        for piece in bytes.chunks(4096 * size) {
            let finite_range = match storage {
                Storage::F32 => finite_range::<f32>(cast_slice(piece)),
                Storage::F64 => finite_range::<f64>(cast_slice(piece)),
                _ => None,
            };
            let positions = finite_range.unwrap_or_else(|| storage.to_f64(piece));
            for &position in positions.as_chunks().0 {
                self.non_finite += usize::from(!Bounds::include(&mut self.bounds, position));
            }
        }

        let end = self.seen + bytes.len() / size;
        while self.sample.len() << self.halvings < end {
            let start = ((self.sample.len() << self.halvings) - self.seen) * size;
            self.sample
                .push(pod_read_unaligned(cast_slice(&storage.to_f64(&bytes[start..start + size]))));
            if self.sample.len() == SAMPLE_SIZE {
                self.sample = self.sample.iter().step_by(2).copied().collect();
                self.halvings += 1;
            }
        }
        self.seen = end;
    }

    pub(crate) fn warning(&self) -> Option<String> {
        let count = self.non_finite;
        (count > 0).then(|| {
            format!(
                "positions that are not finite: {count}; they are kept, but left out of the bounds"
            )
        })
    }

    pub(crate) fn finite_sample(&self) -> impl Iterator<Item = [f64; 3]> {
        self.sample.iter().copied().filter(|position| position.iter().all(|v| v.is_finite()))
    }
}

/// A few positions with the same bounds as `values`, or `None` if any value is not finite.
/// Four positions at a time and without branches, so that it vectorises.
#[expect(clippy::eq_op, reason = "x - x is zero for finite x only")]
fn finite_range<T>(values: &[T]) -> Option<Vec<f64>>
where
    T: Copy + PartialOrd + Into<f64> + std::ops::Sub<Output = T> + std::ops::AddAssign,
{
    let (groups, rest) = values.as_chunks::<12>();
    let mut min = *groups.first()?;
    let mut max = min;
    let mut zero = min.map(|value| value - value);
    for group in groups {
        for (lane, &value) in group.iter().enumerate() {
            min[lane] = if value < min[lane] { value } else { min[lane] };
            max[lane] = if value > max[lane] { value } else { max[lane] };
            zero[lane] += value - value;
        }
    }
    let all_finite = zero.iter().all(|&sum| sum.into() == 0.0);
    all_finite.then(|| min.iter().chain(&max).chain(rest).map(|&value| value.into()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_result_does_not_depend_on_the_batches() {
        let mut positions: Vec<_> = (0..10_001).map(|i| [i as f32, -(i as f32), 1.0]).collect();
        positions[77] = [1e9, f32::NAN, 0.0];
        let survey = |batch: usize| {
            let mut survey = Survey::default();
            positions.chunks(batch).for_each(|batch| survey.add(Storage::F32, cast_slice(batch)));
            (survey.bounds, survey.non_finite, survey.sample)
        };
        let whole = survey(usize::MAX);
        assert_eq!(whole.0, Some(Bounds { min: [0.0, -1e4, 1.0], max: [1e4, 0.0, 1.0] }));
        assert_eq!(whole.1, 1);
        assert_eq!(whole, survey(7));
    }
}
