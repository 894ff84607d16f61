//! A volume on the CPU.

use std::collections::HashMap;

use glam::{IVec3, Mat4, Vec3};
use usva_runtime::InstanceId;

use crate::Result;
use crate::playback::Playback;

pub struct Sampled {
    /// Each voxel's density and speed.
    voxels: HashMap<IVec3, [f32; 2]>,
    from_world: Mat4,
}

impl Sampled {
    pub fn download(playback: &mut Playback, instance: InstanceId, name: &str) -> Result<Self> {
        let Playback { gpu, runtime, .. } = playback;
        let pending = gpu.run(|encoder| Ok(runtime.download_volume(encoder, instance, name)?))?;
        let number = runtime.volume_number(instance, name)?;
        let voxels = pending.voxels()?.into_iter();
        Ok(Self {
            voxels: voxels.map(|it| (it.index, [it.density, it.velocity.length()])).collect(),
            from_world: runtime
                .voxels_to_world()
                .nth(number as usize)
                .unwrap_or_default()
                .inverse(),
        })
    }

    /// Those of the nearest voxel, so that the grid shows. NaN where it is empty.
    pub fn density_and_speed(&self, position: Vec3) -> [f32; 2] {
        let index = self.from_world.transform_point3(position).round().as_ivec3();
        self.voxels.get(&index).copied().unwrap_or([f32::NAN; 2])
    }
}
