//! Brings one instance's volume back to the CPU.

use usva_ingest::vdb::Fog;
use usva_rasterizer::{Channels, GridVelocity, Voxel, Voxels};

use super::Runtime;
use crate::language::decimal;
use crate::{Error, InstanceId};

/// A volume on its way from the GPU. It arrives once that has run the submission that asked for it.
#[derive(Debug)]
pub struct PendingVolume {
    fog: Fog,
    pool: Voxels,
    number: u32,
    channels: Channels,
    /// A stepped volume's velocity is not in the pool.
    flow: Option<GridVelocity>,
}

impl Runtime {
    /// From the next [`rasterize`](Self::rasterize) on, volumes of plain splats keep the density
    /// under their `threshold`, as an export should. Off at first.
    pub fn set_exact_density(&mut self, is_exact: bool) {
        self.is_exact = is_exact;
    }

    /// Asks for a copy of the instance's `volume` called `name`, as the last
    /// [`rasterize`](Self::rasterize) left it.
    pub fn download_volume(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        instance: InstanceId,
        name: &str,
    ) -> Result<PendingVolume, Error> {
        let number = self.volume_number(instance, name)?;
        let loaded = &self.effects[&instance.effect];
        let program = &loaded.effect.0;
        let own = (number - loaded.first_volume) as usize % program.volumes.len();
        let (volume, corner) = (program.volumes[own], loaded.instances.origin(instance.slot, own));
        let mut commands = self.recorder.record(encoder);
        let stepped = loaded.grids.iter().find(|grid| grid.name == name && grid.is_drawn);
        Ok(PendingVolume {
            fog: Fog::new(corner.as_dvec3().into(), decimal(volume.voxel), &program.sources[own]),
            pool: self.rasterizer.download(&mut commands),
            number,
            channels: volume.channels,
            flow: stepped
                .and_then(|it| it.grid.download_velocity(&mut commands, instance.slot as u32)),
        })
    }
}

impl PendingVolume {
    /// Whether it has arrived.
    pub fn is_ready(&self) -> bool {
        self.pool.is_ready() && self.flow.as_ref().is_none_or(GridVelocity::is_ready)
    }

    /// The voxels that are drawn, with their velocity if the volume has any.
    pub fn voxels(self) -> Result<Vec<Voxel>, Error> {
        let early = || {
            Error::NotReady("the volume has not arrived; rasterize before asking for it, submit the encoder and poll the device".into())
        };
        let mut voxels = self.pool.of_volume(self.number).ok_or_else(early)?;
        if let Some(flow) = self.flow {
            let velocity_at = flow.finish().ok_or_else(early)?;
            voxels.iter_mut().for_each(|voxel| voxel.velocity = velocity_at(voxel.index));
        }
        Ok(voxels)
    }

    /// The same in the space of the simulation, ready to be written in the coordinates of the
    /// volume's source.
    pub fn finish(self) -> Result<Fog, Error> {
        let (mut fog, channels) = (self.fog.clone(), self.channels);
        let moves = channels.velocity || self.flow.is_some();
        for Voxel { index, density, color, velocity, .. } in self.voxels()? {
            let color = channels.color.then_some(color.into());
            fog.set(index.into(), density, color, moves.then_some(velocity.into()));
        }
        Ok(fog)
    }
}
