//! The stage's solids in the picture: their shadow maps, their depth and their shading.

use glam::Mat4;
use usva_runtime::{Lighting, Runtime};
use usva_shaders::{Commands, Composer, Resources, ScreenPass, checked};

use super::mesh::Mesh;
use super::plan::Plan;
use super::shadows::Shadows;
use super::solids::{Solids, Uploaded};
use super::targets::{COLOR, DEPTH, target};
use crate::Result;
use crate::scene::Stage;

const SURFACES: [&str; 3] = ["solid_normal", "solid_color", "solid_emission"];

pub struct Scenery {
    pub depth: wgpu::TextureView,
    solids: Solids,
    shadows: Shadows,
    shade: ScreenPass,
    resources: Resources,
}

impl Scenery {
    pub fn new(
        device: &wgpu::Device,
        composer: &Composer,
        stage: &Stage,
        plan: &Plan,
    ) -> Result<Self> {
        let (depth, shadows, resources) =
            checked(device, "the props' picture; lower --size", || {
                let shadows = Shadows::new(device, &stage.lighting_at(0.0), plan.shadow_side);
                let mut resources = Resources::new().with("shadow_maps", shadows.maps.clone());
                for name in SURFACES {
                    resources.set(name, target(device, name, plan.view.size, COLOR));
                }
                (target(device, "depth", plan.view.size, DEPTH), shadows, resources)
            })?;
        let shade = ScreenPass::new(device, &composer.compose("shade")?, "shade", COLOR.into(), 1)?;
        Ok(Self { depth, solids: Solids::new(device)?, shadows, shade, resources })
    }

    /// Poses the solids, and gives their shadows and the effect's to `lighting`.
    pub fn pose(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        stage: &Stage,
        runtime: &mut Runtime,
        time: f32,
        lighting: &mut Lighting,
    ) -> Result<Uploaded> {
        let mesh = Mesh::of(stage, time);
        let uploaded = self.solids.upload(&mesh);
        let solids = (&self.solids, &mesh, &uploaded);
        self.shadows.cast(encoder, solids, runtime, &stage.camera_at(time), lighting)?;
        Ok(uploaded)
    }

    pub fn draw_depth(&self, encoder: &mut wgpu::CommandEncoder, mesh: &Uploaded, camera: Mat4) {
        let surfaces = SURFACES.map(|name| self.resources.texture(name));
        self.solids.draw_surfaces(encoder, mesh, camera, surfaces, &self.depth);
    }

    /// Comes after the fog is drawn, because the fog shadows the solids.
    pub fn shade(&self, commands: &mut Commands, shot: &Resources, target: &wgpu::TextureView) {
        commands.cover(&[&self.shade], &[&self.resources, shot], target);
    }
}
