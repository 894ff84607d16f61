//! Shadow maps for suns and spot lights, which the fog and the surfaces share.

use glam::{Mat4, Vec3};
use usva_runtime::{Lighting, ShadowMap, Source};
use wgpu::TextureViewDimension::{D2, D2Array};

use super::mesh::Mesh;
use super::solids::{Solids, Uploaded};
use super::targets::{DEPTH, layered_target};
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

    /// Draws the maps, and gives them to `lighting`.
    pub fn cast(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        solids: &Solids,
        (mesh, uploaded): (&Mesh, &Uploaded),
        lighting: &mut Lighting,
    ) {
        if mesh.casting == 0 {
            return;
        }
        lighting.shadow_maps = Some(self.maps.clone());
        let casting =
            lighting.lights.iter_mut().filter_map(|light| Some((fit(light.source, mesh)?, light)));
        for ((clip_from_world, light), (map, layer)) in casting.zip(self.layers.iter().zip(0..)) {
            solids.draw_shadow(encoder, uploaded, clip_from_world, map);
            light.shadow = Some(ShadowMap { layer, clip_from_world, is_reversed: true });
        }
    }
}

/// A sun's map hugs the casters: whatever lies beside them is lit, and needs no texels.
fn fit(source: Source, mesh: &Mesh) -> Option<Mat4> {
    let look = |position, direction| {
        let [_, up, forward] = Camera::axes(direction);
        Mat4::look_to_rh(position, forward, up)
    };
    match source {
        Source::Directional { direction } => {
            let view = look(Vec3::ZERO, direction);
            let casters = mesh.vertices[..mesh.casting].iter();
            let (low, high) = casters
                .map(|vertex| view.transform_point3(vertex.position))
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
