//! What a host does with surfaces, apart from drawing them.

use glam::Vec3;
use usva_ingest::{Transform, TriangleMesh};
use usva_rasterizer::{Channels, MeshBuffers, Mesher, PendingMesh};

use super::Runtime;
use crate::draw::Meshed;
use crate::{Error, InstanceId};

/// A surface on its way from the GPU. It arrives once that has run the submission that asked for it.
#[derive(Debug)]
pub struct PendingSurface {
    mesh: PendingMesh,
    volume: u32,
    origin: Vec3,
    channels: Channels,
    transform: Transform,
}

impl PendingSurface {
    /// Whether it has arrived.
    pub fn is_ready(&self) -> bool {
        self.mesh.is_ready()
    }

    /// The surface in the space of the simulation. It is written in the coordinates of the first
    /// file whose points are splatted into its volume.
    pub fn finish(self) -> Result<TriangleMesh, Error> {
        let mesh = self.mesh.of_volume(self.volume).ok_or_else(|| {
            Error::NotReady(
                "the surface has not arrived; submit the encoder and poll the device".into(),
            )
        })?;
        let kept = |is_kept, values| if is_kept { bytemuck::cast_vec(values) } else { Vec::new() };
        let mut whole = TriangleMesh::default();
        whole.positions = mesh.positions.iter().map(|at| (at + self.origin).to_array()).collect();
        whole.normals = kept(true, mesh.normals);
        whole.colors = kept(self.channels.color, mesh.colors);
        whole.velocities = kept(self.channels.velocity, mesh.velocities);
        (whole.triangles, whole.transform) = (mesh.triangles, self.transform);
        Ok(whole)
    }
}

impl Runtime {
    /// The mesh of all surfaces that the last [`rasterize`](Self::rasterize) made, if there were
    /// any, for a host's own material. [`volumes_to_world`](Self::volumes_to_world) places it.
    pub fn surface_buffers(&self) -> Option<MeshBuffers<'_>> {
        let surfaces = self.painter.surfaces.as_ref()?;
        (surfaces.meshed == Meshed::Surfaces).then(|| surfaces.mesher.buffers())
    }

    /// For each volume of the last [`rasterize`](Self::rasterize), the transform from its own
    /// space to the world.
    pub fn volumes_to_world(&self) -> &[glam::Mat4] {
        &self.placements
    }

    /// The largest triangle budget that the device's limits allow.
    pub fn max_triangles(&self) -> u32 {
        Mesher::max_triangles(&self.device)
    }

    /// Changes the triangle budget. There are no surfaces until the next [`rasterize`](Self::rasterize).
    pub fn set_triangles(&mut self, triangles: u32) -> Result<(), Error> {
        self.painter.set_triangles(triangles)
    }

    /// Asks for a copy of the surface of the instance's `volume` called `name`, as the last
    /// [`rasterize`](Self::rasterize) filled it.
    ///
    /// With `iso`, the volume is meshed at that density and needs no `surface` node. That mesh
    /// takes the place of all others until the next `rasterize`, and is not drawn.
    pub fn download_surface(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        instance: InstanceId,
        name: &str,
        iso: Option<f32>,
    ) -> Result<PendingSurface, Error> {
        let volume = self.volume_number(instance, name)?;
        let loaded = &self.effects[&instance.effect];
        let program = &loaded.effect.0;
        let own = (volume - loaded.first_volume) as usize % program.volumes.len();
        let is_meshed =
            self.surface_buffers().is_some() && loaded.effect.surfaces().any(|it| it == name);
        match iso {
            Some(iso) if !(iso.is_normal() && iso > 0.0) => {
                return Err(Error::Request(format!("`iso` is {iso}, but must be above zero")));
            }
            None if !is_meshed => {
                return Err(Error::Request(format!(
                    "`{name}` has no mesh; give it a `surface` node and rasterize, or give an iso level"
                )));
            }
            _ => {}
        }
        let mut commands = self.recorder.record(encoder);
        let surfaces = self.painter.need_surfaces()?;
        if let Some(iso) = iso {
            let levels = (0..=volume).map(|number| if number == volume { iso } else { 0.0 });
            surfaces.mesher.set_levels(&mut commands, &levels.collect::<Vec<_>>());
            surfaces.mesher.extract(&mut commands, &self.rasterizer)?;
            surfaces.meshed = Meshed::Export;
        }
        Ok(PendingSurface {
            mesh: surfaces.mesher.download(&mut commands),
            volume,
            origin: loaded.instances.origin(instance.slot, own),
            channels: program.volumes[own].channels,
            transform: program.sources[own],
        })
    }
}
