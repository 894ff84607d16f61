//! What a host tells all effects about its world.

use glam::{Mat4, Vec3};
use usva_ingest::DistanceField;

use super::Runtime;
use crate::{Camera, Collider, Error, FieldPlacement, Quality};

impl Runtime {
    /// Moves the world's origin to what is now `by`, between two frames. All that the runtime holds stays
    /// where it is, with no trail and no jump. From then on the host gives places in the new coordinates.
    pub fn shift_origin(&mut self, by: Vec3) -> Result<(), Error> {
        self.around.space.origin += finite("shift", by)?.as_dvec3();
        self.around.colliders.shift_origin(by);
        self.around.lookout.sights.iter_mut().for_each(|it| *it *= Mat4::from_translation(by));
        self.placements.iter_mut().for_each(|it| it.w_axis -= by.extend(0.0));
        self.effects.values_mut().for_each(|loaded| loaded.shift_origin(by));
        Ok(())
    }

    /// Sets `world.gravity`, in m/s². It is 9.81 downwards at first.
    pub fn set_gravity(&mut self, gravity: Vec3) -> Result<(), Error> {
        self.around.gravity = finite("gravity", gravity)?;
        Ok(())
    }

    /// Sets `world.wind`, in m/s, which `drag` brings points to. There is none at first.
    pub fn set_wind(&mut self, wind: Vec3) -> Result<(), Error> {
        self.around.wind = finite("wind", wind)?;
        Ok(())
    }

    /// Chooses each effect's `quality` tier, for the points that are born from now on.
    pub fn set_quality(&mut self, quality: Quality) {
        self.around.quality = quality;
    }

    /// Replaces the solids that `collide-world` meets, up to 256. They are as they will lie when the
    /// next [`simulate`](Self::simulate) ends; its steps see each on its way there.
    pub fn set_colliders(&mut self, colliders: &[Collider]) -> Result<(), Error> {
        self.around.colliders.set(colliders)
    }

    /// Replaces the distance field that effects read in `field.world`, and that `collide-world`
    /// meets. It makes a texture, so call it only when the field has changed. There is none at first.
    pub fn set_world_field(&mut self, field: Option<&DistanceField>) -> Result<(), Error> {
        self.around.colliders.field.set(&self.device, field)
    }

    /// The same for a 3D texture that the host fills, with metres in its red channel. The first texel's
    /// distance is measured at `origin`, and the others `voxel` apart. The format need not be filterable.
    pub fn set_world_field_texture(
        &mut self,
        distances: &wgpu::TextureView,
        origin: Vec3,
        voxel: f32,
    ) -> Result<(), Error> {
        self.around.colliders.field.set_texture(distances, origin, voxel)
    }

    /// Puts the world's field, and any that replaces it, where it will lie when the next
    /// [`simulate`](Self::simulate) ends. At first its coordinates are the world's.
    pub fn place_world_field(&mut self, placement: FieldPlacement) -> Result<(), Error> {
        self.around.colliders.field.place(placement)
    }

    /// Gives `collide-depth` the depth buffer of the last frame, and the camera that drew it. Every
    /// later [`simulate`](Self::simulate) reads it, until another or `None` is set. It has one sample a pixel.
    pub fn set_scene_depth(
        &mut self,
        scene: Option<(Camera, &wgpu::TextureView)>,
    ) -> Result<(), Error> {
        self.around.colliders.depth.set(scene)
    }

    /// Puts the drawn moment between the step before the newest, at 0, and the newest, at 1. It is
    /// for a host that simulates whole steps itself, which sets 1 again before the next.
    pub fn set_blend(&mut self, blend: f32) -> Result<(), Error> {
        if !(0.0..=1.0).contains(&blend) {
            return Err(Error::Request(format!("the blend must be from 0 to 1, not {blend}")));
        }
        self.around.clock.set_blend(blend);
        Ok(())
    }
}

fn finite(name: &str, vector: Vec3) -> Result<Vec3, Error> {
    let refusal = || Error::Request(format!("the {name} must be finite, not {vector}"));
    vector.is_finite().then_some(vector).ok_or_else(refusal)
}
