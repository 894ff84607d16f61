//! A copy of the pool on the CPU.

use glam::{IVec3, UVec3, Vec3};
use usva_shaders::{Commands, Latest};

use crate::Volume;
use crate::pool::{AXES, Brick, Pool, VolumeSurvey};
use crate::stats::PoolCounts;

// As in `bricks/layout.wgsl`.
pub(crate) const ORIGIN_CELL: i32 = 2340;
const FIXED_POINT_BITS: i32 = 30;

// Places in the download.
const COUNTS: usize = 0;
const SURVEYS: usize = 1;
const BRICKS: usize = 2;
const DENSITY: usize = 3;
const COLOR: usize = 4;
const VELOCITY: usize = 7;
const PARTS: usize = 10;

/// One voxel that holds density.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Voxel {
    /// Its centre lies at `(index + 0.5) * voxel`.
    pub index: IVec3,
    /// The sum of the points' kernels.
    pub density: f32,
    /// The points' colour, averaged by density.
    pub color: Vec3,
    /// The points' velocity, averaged by density.
    pub velocity: Vec3,
}

/// A copy of the pool, which arrives once the GPU has run the submission that asked for it.
#[derive(Debug)]
pub struct Voxels {
    volumes: Vec<Volume>,
    parts: Latest<[Vec<u32>; PARTS]>,
}

impl Voxels {
    pub(crate) fn download(commands: &mut Commands, pool: &Pool, volumes: &[Volume]) -> Self {
        let parts = Latest::<[Vec<u32>; PARTS]>::default();
        let shared = ["counts", "surveys", "bricks", "density_sums"].into_iter().chain(AXES);
        let buffers = shared
            .map(|name| pool.shared.buffer(name))
            .chain(AXES.map(|name| pool.velocity.buffer(name)));
        download_all(commands, buffers, &parts);
        Self { volumes: volumes.to_vec(), parts }
    }

    /// Whether it has arrived.
    pub fn is_ready(&self) -> bool {
        !self.parts.lock().iter().any(Vec::is_empty)
    }

    /// The threshold that a volume is drawn with: its own, or what the budget raised it to. `None`
    /// until the copy has arrived, and for an unknown volume.
    pub fn threshold(&self, volume: u32) -> Option<f32> {
        let own = self.volumes.get(volume as usize)?.threshold;
        let parts = self.is_ready().then(|| self.parts.lock())?;
        Some(own.max(record::<VolumeSurvey>(&parts[SURVEYS], volume as usize).raised_threshold))
    }

    /// The volume and the lowest voxel of each brick, which is eight voxels a side. None until the copy has arrived.
    pub fn bricks(&self) -> Vec<(u32, IVec3)> {
        let (has_arrived, parts) = (self.is_ready(), self.parts.lock());
        let count = if has_arrived { record::<PoolCounts>(&parts[COUNTS], 0).bricks } else { 0 };
        let bricks = (0..count as usize).map(|number| record::<Brick>(&parts[BRICKS], number));
        bricks.map(|brick| (brick.volume, first_voxel(&brick))).collect()
    }

    /// The voxels of one volume that hold density, at or above its threshold. `None` until they
    /// have arrived, and for an unknown volume.
    pub fn of_volume(&self, volume: u32) -> Option<Vec<Voxel>> {
        let threshold = self.threshold(volume)?;
        let (parts, settings) = (self.parts.lock(), &self.volumes[volume as usize]);
        let counts: PoolCounts = record(&parts[COUNTS], 0);
        let survey: VolumeSurvey = record(&parts[SURVEYS], volume as usize);

        let mut voxels = Vec::new();
        let bricks = (0..counts.bricks as usize)
            .map(|number| (number, record::<Brick>(&parts[BRICKS], number)));
        for (number, brick) in bricks.filter(|(_, brick)| brick.volume == volume) {
            let corner = first_voxel(&brick);
            let unit = 2f64.powi(brick.exponent - FIXED_POINT_BITS);
            for slot in 0..512 {
                let at = number * 512 + slot as usize;
                let sum = parts[DENSITY][at];
                let density = (f64::from(sum) * unit) as f32;
                if sum == 0 || density < threshold {
                    continue;
                }
                let mean = |first: usize| {
                    Vec3::from([0, 1, 2].map(|axis| parts[first + axis][at] as i32 as f32))
                        / sum as f32
                };
                voxels.push(Voxel {
                    index: corner + IVec3::new(slot % 8, slot / 8 % 8, slot / 64),
                    density,
                    color: if settings.channels.color {
                        mean(COLOR) * survey.max_color
                    } else {
                        Vec3::ONE
                    },
                    velocity: if settings.channels.velocity {
                        mean(VELOCITY) * survey.max_speed
                    } else {
                        Vec3::ZERO
                    },
                });
            }
        }
        Some(voxels)
    }
}

fn first_voxel(brick: &Brick) -> IVec3 {
    (UVec3::from(brick.cell).as_ivec3() - ORIGIN_CELL) * 8
}

/// Each of `parts` is empty until its buffer has arrived.
pub(crate) fn download_all<'a, const N: usize>(
    commands: &mut Commands,
    buffers: impl IntoIterator<Item = &'a wgpu::Buffer>,
    parts: &Latest<[Vec<u32>; N]>,
) {
    for (part, buffer) in buffers.into_iter().enumerate() {
        let parts = parts.clone();
        commands.download(buffer, 0..buffer.size(), move |bytes| {
            parts.lock()[part] = bytemuck::pod_collect_to_vec(bytes);
        });
    }
}

pub(crate) fn record<T: bytemuck::Pod>(words: &[u32], index: usize) -> T {
    let bytes: &[u8] = bytemuck::cast_slice(words);
    bytemuck::pod_read_unaligned(&bytes[index * size_of::<T>()..][..size_of::<T>()])
}
