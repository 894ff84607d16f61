//! The stage's solids in the picture: their shadow maps, their depth and their shading.

use usva_runtime::{Lighting, Runtime};
use usva_shaders::{Commands, Resources, ScreenPass, checked};

use super::mesh::Mesh;
use super::plan::shadow_side;
use super::shadows::Shadows;
use super::solids::Solids;
use super::solids::Uploaded;
use crate::Result;
use crate::scene::{Camera, Scene, Stage};

/// The textures of a film that describe them.
pub const SURFACES: [&str; 3] = ["solid_normal", "solid_color", "solid_emission"];

pub struct Scenery {
    solids: Solids,
    shade: ScreenPass,
    shadows: Shadows,
    resources: Resources,
}

impl Scenery {
    pub fn new(scene: &Scene, shade: ScreenPass) -> Result<Self> {
        let (device, lighting) = (&scene.playback.gpu.device, scene.stage.lighting_at(0.0));
        let shadows = checked(device, "the shadow maps; lower --quality", || {
            Shadows::new(device, &lighting, shadow_side(scene))
        })?;
        let resources = Resources::new().with("shadow_maps", shadows.maps.clone());
        Ok(Self { solids: Solids::new(device)?, shade, shadows, resources })
    }

    /// Poses the solids, and gives their shadows and the effect's to `lighting`.
    pub fn pose(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        (stage, time): (&Stage, f32),
        runtime: &mut Runtime,
        camera: &Camera,
        lighting: &mut Lighting,
    ) -> Result<Uploaded> {
        let mesh = Mesh::of(stage, time);
        let uploaded = self.solids.upload(&mesh);
        self.shadows.cast(encoder, (&self.solids, &mesh, &uploaded), runtime, camera, lighting)?;
        Ok(uploaded)
    }

    pub fn draw_depth(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        mesh: &Uploaded,
        camera: &usva_runtime::Camera,
        film: &Resources,
    ) {
        let (surfaces, depth) = (SURFACES.map(|it| film.texture(it)), film.texture("solid_depth"));
        let clip_from_world = camera.clip_from_view * camera.view_from_world;
        self.solids.draw_surfaces(encoder, mesh, clip_from_world, surfaces, depth);
    }

    /// Comes after the fog is drawn, because the fog shadows the solids.
    pub fn shade(
        &self,
        commands: &mut Commands,
        sets: [&Resources; 2],
        target: &wgpu::TextureView,
    ) {
        commands.cover(&[&self.shade], &[sets[0], sets[1], &self.resources], target);
    }
}
