//! Shadow maps for suns and spot lights, which the fog and the surfaces share.

use glam::{Mat4, Vec3};
use usva_runtime::{Lighting, Runtime, ShadowMap, Source};
use wgpu::TextureViewDimension::{D2, D2Array};

use super::mesh::Mesh;
use super::solids::{Solids, Uploaded};
use super::targets::{DEPTH, layered_target};
use crate::Result;
use crate::scene::Camera;

/// Later lights cast no shadows.
const MAX_MAPS: usize = 8;
/// One perspective map cannot cover much more.
const WIDEST_SPOT: f32 = 160_f32.to_radians();

pub struct Shadows {
    pub maps: wgpu::TextureView,
    layers: Vec<wgpu::TextureView>,
}

impl Shadows {
    pub fn new(device: &wgpu::Device, lighting: &Lighting, side: u32) -> Self {
        let casting =
            lighting.lights.iter().filter(|light| !matches!(light.source, Source::Point { .. }));
        let count = casting.count().clamp(1, MAX_MAPS) as u32;
        let texture = layered_target(device, "shadow maps", [side, side, count], DEPTH);
        let view = |dimension, base_array_layer, count| {
            texture.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(dimension),
                base_array_layer,
                array_layer_count: Some(count),
                ..Default::default()
            })
        };
        let layers = (0..count).map(|layer| view(D2, layer, 1)).collect();
        Self { maps: view(D2Array, 0, count), layers }
    }

    /// Draws the maps of the stage's solids and the effect's, and gives them to `lighting`.
    pub fn cast(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        (solids, mesh, uploaded): (&Solids, &Mesh, &Uploaded),
        runtime: &mut Runtime,
        camera: &Camera,
        lighting: &mut Lighting,
    ) -> Result {
        let of_stage = mesh.vertices[..mesh.casting].iter().map(|vertex| vertex.position);
        let casters: Vec<_> = of_stage.chain(effect_corners(runtime, camera)).collect();
        if casters.is_empty() {
            return Ok(());
        }
        lighting.shadow_maps = Some(self.maps.texture().clone());
        let casting = lighting
            .lights
            .iter_mut()
            .filter_map(|light| Some((fit(light.source, &casters)?, light)));
        for ((clip_from_world, light), (target, layer)) in casting.zip(self.layers.iter().zip(0..))
        {
            let map = ShadowMap::new(layer, clip_from_world, true);
            solids.draw_shadow(encoder, uploaded, clip_from_world, target);
            runtime.draw_shadow(encoder, &map, &camera.matrices([1, 1]), target)?;
            light.shadow = Some(map);
        }
        Ok(())
    }
}

/// The box around the effect's solids, cut so that strays cannot spread a map thin.
fn effect_corners(runtime: &Runtime, camera: &Camera) -> impl Iterator<Item = Vec3> {
    let reach = 2.0 * camera.position.distance(camera.target);
    let cut = |corner: Vec3| corner.max(camera.target - reach).min(camera.target + reach);
    let bounds = runtime.solid_bounds().map(|bounds| bounds.map(cut));
    let corners = |[low, high]: [Vec3; 2]| {
        (0..8).map(move |corner| {
            Vec3::select([1, 2, 4].map(|bit| corner & bit == 0).into(), low, high)
        })
    };
    bounds.filter(|[low, high]| low != high).into_iter().flat_map(corners)
}

/// A sun's map hugs the casters: whatever lies beside them is lit, and needs no texels.
fn fit(source: Source, casters: &[Vec3]) -> Option<Mat4> {
    let look = |position, direction| {
        let [_, up, forward] = Camera::axes(direction);
        Mat4::look_to_rh(position, forward, up)
    };
    match source {
        Source::Directional { direction } => {
            let view = look(Vec3::ZERO, direction);
            let (low, high) = (casters.iter())
                .map(|position| view.transform_point3(*position))
                .fold((Vec3::MAX, Vec3::MIN), |(low, high), at| (low.min(at), high.max(at)));
            let margin = 0.01 * low.distance(high);
            let (low, high) = (low - margin, high + margin);
            Some(Mat4::orthographic_rh(low.x, high.x, low.y, high.y, -low.z, -high.z) * view)
        }
        Source::Spot { position, direction, outer_angle, .. } => {
            let angle = (2.0 * outer_angle).clamp(0.01, WIDEST_SPOT);
            Some(
                Mat4::perspective_infinite_reverse_rh(angle, 1.0, 0.05) * look(position, direction),
            )
        }
        _ => None,
    }
}
