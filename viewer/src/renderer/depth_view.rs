//! The depth of the stage's solids, for effects that collide with it.

use usva_runtime::Camera;

use super::mesh::Mesh;
use super::solids::Solids;
use super::targets::{DEPTH, target};
use crate::Result;
use crate::scene::Stage;

/// Not the picture's, so that every `--size`, and an export, has the same collisions.
const SIZE: [u32; 2] = [1024, 512];

pub struct DepthView {
    solids: Solids,
    depth: wgpu::TextureView,
}

impl DepthView {
    pub fn new(device: &wgpu::Device) -> Result<Self> {
        Ok(Self { solids: Solids::new(device)?, depth: target(device, "depth", SIZE, DEPTH) })
    }

    pub fn draw(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        stage: &Stage,
        time: f32,
    ) -> (Camera, &wgpu::TextureView) {
        let (camera, mut mesh) = (stage.camera_at(time).matrices(SIZE), Mesh::of(stage, time));
        // A shadow map of everything, from the eye.
        mesh.casting = mesh.vertices.len();
        let clip_from_world = camera.clip_from_view * camera.view_from_world;
        self.solids.draw_shadow(encoder, &self.solids.upload(&mesh), clip_from_world, &self.depth);
        (camera, &self.depth)
    }
}
