//! Brings back the box around what each instance draws.

use glam::{Mat3A, Mat4, Vec3};
use usva_shaders::{Commands, Latest, storage_buffer};

const BOX_BYTES: usize = 24;
/// So many fit a recycled staging buffer.
const BOXES_PER_DOWNLOAD: usize = 2048;

/// One instance's box, in the space of its simulation. It has none if it drew nothing.
#[derive(Debug)]
pub(super) struct Measured {
    pub slot: usize,
    pub run: u32,
    pub corners: Option<[Vec3; 2]>,
}

#[derive(Debug)]
pub(super) struct Boxes {
    /// `instance_boxes` in `effect/boxes`.
    pub buffer: wgpu::Buffer,
    arrived: Latest<Vec<Measured>>,
}

impl Boxes {
    pub fn new(device: &wgpu::Device, room: u32) -> Self {
        let buffer = storage_buffer(device, "boxes", BOX_BYTES as u64 * u64::from(room));
        Self { buffer, arrived: Latest::default() }
    }

    /// `runs` has the run of each slot that has been measured.
    pub fn download(&self, commands: &mut Commands, runs: &[Option<u32>]) {
        for (runs, first) in runs.chunks(BOXES_PER_DOWNLOAD).zip((0..).step_by(BOXES_PER_DOWNLOAD))
        {
            let [start, end] = [first, first + runs.len()].map(|slot| (slot * BOX_BYTES) as u64);
            let (runs, arrived) = (runs.to_vec(), self.arrived.clone());
            commands.download(&self.buffer, start..end, move |bytes| {
                let boxes = bytes.chunks_exact(BOX_BYTES).map(bytemuck::pod_read_unaligned);
                let measured = boxes.zip(runs).zip(first..).filter_map(|((sides, run), slot)| {
                    Some(Measured { slot, run: run?, corners: decode_box(sides) })
                });
                arrived.lock().extend(measured);
            });
        }
        commands.encoder().clear_buffer(&self.buffer, 0, None);
    }

    pub fn take(&self) -> Vec<Measured> {
        std::mem::take(&mut self.arrived.lock())
    }
}

/// From the sortable bits of the largest x, y and z, and then of the largest negated ones.
pub(crate) fn decode_box(sortable: [u32; 6]) -> Option<[Vec3; 2]> {
    let sides =
        sortable.map(|bits| f32::from_bits(if bits >> 31 == 1 { bits ^ 1 << 31 } else { !bits }));
    (sortable[0] != 0).then(|| [-Vec3::from_slice(&sides[3..]), Vec3::from_slice(&sides)])
}

/// The box around a box that has been moved.
pub(super) fn transform_box(matrix: Mat4, [low, high]: [Vec3; 2]) -> [Vec3; 2] {
    let centre = matrix.transform_point3(low.midpoint(high));
    let reach = Mat3A::from_mat4(matrix).abs() * (0.5 * (high - low));
    [centre - reach, centre + reach]
}
