//! The host's distance field, which effects read as `field.world` and meet through `collide-world`.

use glam::{Quat, Vec3};
use usva_ingest::DistanceField;
use usva_shaders::{Commands, Resources, checked, shared_struct};
use wgpu::{TextureDimension, TextureSampleType, TextureUsages, TextureView};

use super::distances::{self, DistanceUpload};
use crate::Error;

shared_struct! {
    pub(super) struct HostField in "effect/collider" {
        position: Vec3,
        is_set: u32,
        rotation: Quat,
        velocity: Vec3,
        bounce: f32,
        spin: Vec3,
        friction: f32,
        origin: Vec3,
        voxel: f32,
    }
}

/// Where the host's field lies. It is still, with a bounce of 0.4 and a friction of 0.3, unless told otherwise.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FieldPlacement(HostField);

impl FieldPlacement {
    /// Turns the field about its own zero, and puts that at `position`.
    pub fn new(position: Vec3, rotation: Quat) -> Self {
        Self(HostField { position, rotation: rotation.normalize(), ..Default::default() })
            .material(0.4, 0.3)
    }

    /// How it moves: in metres a second, and in radians a second about its position.
    #[must_use]
    pub fn moving(self, velocity: Vec3, spin: Vec3) -> Self {
        Self(HostField { velocity, spin, ..self.0 })
    }

    /// The share of a point's speed into it that comes back, and Coulomb's coefficient.
    #[must_use]
    pub fn material(self, bounce: f32, friction: f32) -> Self {
        Self(HostField { bounce, friction, ..self.0 })
    }
}

impl Default for FieldPlacement {
    fn default() -> Self {
        Self::new(Vec3::ZERO, Quat::IDENTITY)
    }
}

#[derive(Debug)]
pub(crate) struct WorldField {
    texture: TextureView,
    empty: TextureView,
    /// Of the texture, unless it is the host's own.
    pub gpu_bytes: u64,
    uploads: Vec<DistanceUpload>,
    settings: HostField,
    is_sent: bool,
}

impl WorldField {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        let empty = distances::create(device, [2; 3]).create_view(&Default::default());
        let (texture, settings) = (empty.clone(), FieldPlacement::default().0);
        Self { texture, empty, gpu_bytes: 0, uploads: Vec::new(), settings, is_sent: false }
    }

    pub fn set(
        &mut self,
        device: &wgpu::Device,
        field: Option<&DistanceField>,
    ) -> Result<(), Error> {
        let Some(field) = field else {
            self.replace(self.empty.clone(), None);
            return Ok(());
        };
        let what = "the world's field; use a larger voxel";
        let (texture, uploads) = checked(device, what, || distances::load(device, field))??;
        self.replace(texture, Some((field.origin().into(), field.voxel())));
        (self.uploads, self.gpu_bytes) = (uploads, size_of_val(field.values()) as u64);
        Ok(())
    }

    pub fn set_texture(
        &mut self,
        view: &TextureView,
        origin: Vec3,
        voxel: f32,
    ) -> Result<(), Error> {
        if !(origin.is_finite() && voxel.is_finite() && voxel > 0.0) {
            return Err(Error::Request(format!(
                "the world's field needs a finite origin and a voxel above zero, not {origin} and {voxel}"
            )));
        }
        if !is_readable(view.texture()) {
            return Err(Error::Request(
                "the world's field must be a 3D texture of floats, with at least 2 texels a side and the usage TEXTURE_BINDING".into(),
            ));
        }
        self.replace(view.clone(), Some((origin, voxel)));
        Ok(())
    }

    pub fn place(&mut self, FieldPlacement(placed): FieldPlacement) -> Result<(), Error> {
        let numbers: &[f32] = bytemuck::cast_slice(std::slice::from_ref(&placed));
        if !numbers.iter().all(|it| it.is_finite()) || placed.bounce.min(placed.friction) < 0.0 {
            return Err(Error::Request(
                "the placement of the world's field must be finite, with a rotation that is not zero, and no negative bounce or friction".into(),
            ));
        }
        let HostField { is_set, origin, voxel, .. } = self.settings;
        (self.settings, self.is_sent) = (HostField { is_set, origin, voxel, ..placed }, false);
        Ok(())
    }

    pub(super) fn shift_origin(&mut self, by: Vec3) {
        (self.settings.position, self.is_sent) = (self.settings.position - by, false);
    }

    /// The settings go to `offset` in `buffer`.
    pub(super) fn upload(&mut self, commands: &mut Commands, buffer: &wgpu::Buffer, offset: u64) {
        self.uploads.drain(..).for_each(|upload| upload.record(commands));
        if !std::mem::replace(&mut self.is_sent, true) {
            commands.write(buffer, offset, &[self.settings]);
        }
    }

    pub(super) fn bind(&self, effect: &mut Resources) {
        effect.set("host_distances", self.texture.clone());
    }

    /// What [`bind`](Self::bind) has added to the memory that `effect` counts.
    pub(super) fn lent_bytes(effect: &Resources) -> u64 {
        Resources::new().with("", effect.texture("host_distances").clone()).bytes()
    }

    fn replace(&mut self, texture: TextureView, lattice: Option<(Vec3, f32)>) {
        self.settings.is_set = lattice.is_some().into();
        (self.settings.origin, self.settings.voxel) = lattice.unwrap_or_default();
        (self.texture, self.gpu_bytes, self.is_sent) = (texture, 0, false);
        self.uploads.clear();
    }
}

fn is_readable(texture: &wgpu::Texture) -> bool {
    matches!(texture.format().sample_type(None, None), Some(TextureSampleType::Float { .. }))
        && texture.dimension() == TextureDimension::D3
        && texture.width().min(texture.height()).min(texture.depth_or_array_layers()) >= 2
        && texture.usage().contains(TextureUsages::TEXTURE_BINDING)
}
