//! Draws the effects into Bevy's shadow maps and cameras.

use bevy::camera::MainPassResolutionOverride;
use bevy::camera::visibility::RenderLayers;
use bevy::core_pipeline::prepass::ViewPrepassTextures;
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::query::QueryData;
use bevy::pbr::{ShadowView, ViewLightEntities, ViewShadowBindings};
use bevy::prelude::*;
use bevy::render::camera::{ExtractedCamera, TemporalJitter};
use bevy::render::renderer::{RenderContext, RenderDevice, RenderQueue, ViewQuery};
use bevy::render::view::{ExtractedView, RenderShadowLodOrigin, ViewDepthTexture, ViewTarget};
use usva_runtime::{Camera, Error, Frame, Lighting, Motion, ShadowMap, View};

use crate::UsvaFog;
use crate::lights::{CameraLights, Lights, Viewer, clip_from_world};
use crate::simulation::Simulation;

/// By their entities in the render world.
#[derive(Resource, Default)]
pub(crate) struct Cameras(EntityHashMap<Prepared>);

struct Prepared {
    view: View,
    lights: CameraLights,
    /// With its jitter.
    camera: Camera,
    motion: Motion,
}

#[derive(QueryData)]
pub(crate) struct Extracted {
    entity: Entity,
    fog: &'static UsvaFog,
    camera: &'static ExtractedCamera,
    view: &'static ExtractedView,
    msaa: &'static Msaa,
    cascades: &'static ViewLightEntities,
    shadows: &'static ViewShadowBindings,
    jitter: Option<&'static TemporalJitter>,
    resolution: Option<&'static MainPassResolutionOverride>,
    layers: Option<&'static RenderLayers>,
    ambient: Option<&'static AmbientLight>,
}

impl ExtractedItem<'_, '_> {
    fn prepare(&self, device: &wgpu::Device, earlier: Option<Prepared>) -> Result<Prepared, Error> {
        let size = self.resolution.map_or(self.view.viewport.zw(), |size| size.0);
        let (_, turn, place) = self.view.world_from_view.to_scale_rotation_translation();
        let view_from_world = Mat4::from_rotation_translation(turn, place).inverse();
        let mut now = Camera::new(view_from_world, self.view.clip_from_view);
        now.viewport = Some([self.view.viewport.x, self.view.viewport.y, size.x, size.y]);
        let mut camera = now;
        self.jitter.inspect(|it| it.jitter_projection(&mut camera.clip_from_view, size.as_vec2()));

        let settings = self.fog.view_settings(size, *self.msaa);
        let (view, lights, last) = match earlier.filter(|it| *it.view.settings() == settings) {
            Some(Prepared { view, lights, motion, .. }) => (view, lights, motion.now),
            None => (View::new(device, settings)?, CameraLights::new(device), now),
        };
        Ok(Prepared { view, lights, camera, motion: Motion::new(now, last) })
    }
}

pub(crate) fn prepare_cameras(
    mut simulation: ResMut<Simulation>,
    mut cameras: ResMut<Cameras>,
    (device, queue): (Res<RenderDevice>, Res<RenderQueue>),
    extracted: Query<Extracted>,
    lights: Lights,
) {
    let Simulation { runtime, log, shift, .. } = &mut *simulation;
    let mut earlier = std::mem::take(&mut cameras.0);
    for camera in earlier.values_mut().flat_map(|it| [&mut it.camera, &mut it.motion.now]) {
        camera.view_from_world *= Mat4::from_translation(*shift);
    }
    // `collide-depth` meets what the first camera saw last.
    let first =
        extracted.iter().min_by_key(|it| it.camera.order).and_then(|it| earlier.get(&it.entity));
    let whole = |camera: Camera| Camera::new(camera.view_from_world, camera.clip_from_view);
    log.check(runtime.set_scene_depth(first.map(|it| (whole(it.camera), it.view.scene_depth()))));

    for it in &extracted {
        let prepared = it.prepare(device.wgpu_device(), earlier.remove(&it.entity));
        let Some(mut prepared) = log.check(prepared) else { continue };
        let viewer = Viewer {
            view: it.view,
            exposure: it.camera.exposure,
            layers: it.layers.unwrap_or_default(),
            ambient: it.ambient,
            cascades: it.cascades,
            shadows: it.shadows,
        };
        lights.upload(&queue, &viewer, &mut prepared.lights);
        cameras.0.insert(it.entity, prepared);
    }
}

/// Bevy's view is either the shadow map of a local light, or a camera with cascades of its own.
pub(crate) fn draw_shadows(
    view: ViewQuery<Option<&ViewLightEntities>>,
    maps: Query<(&ShadowView, &ExtractedView)>,
    (cameras, origin): (Res<Cameras>, Res<RenderShadowLodOrigin>),
    mut simulation: ResMut<Simulation>,
    mut context: RenderContext,
) {
    if cameras.0.is_empty() {
        return;
    }
    let (own, Simulation { runtime, log, .. }) = ([view.entity()], &mut *simulation);
    let (targets, camera) = match (view.into_inner(), cameras.0.get(&own[0])) {
        (Some(cascades), Some(prepared)) => (&cascades.lights[..], prepared.camera),
        _ => (&own[..], Camera::new(Mat4::from_translation(-origin.0), Mat4::IDENTITY)),
    };
    for (target, view) in maps.iter_many(targets) {
        let map = ShadowMap::new(0, clip_from_world(view), true);
        let target = &target.depth_attachment.view;
        log.check(runtime.draw_shadow(context.command_encoder(), &map, &camera, target));
    }
}

/// After Bevy's opaque pass, and before its transparent ones.
pub(crate) fn draw_view(
    view: ViewQuery<(&UsvaFog, &ViewTarget, &ViewDepthTexture, Option<&ViewPrepassTextures>)>,
    cameras: Res<Cameras>,
    mut simulation: ResMut<Simulation>,
    mut context: RenderContext,
) {
    let Some(prepared) = cameras.0.get(&view.entity()) else { return };
    let (fog, target, depth, prepass) = view.into_inner();
    let (Simulation { runtime, log, .. }, encoder) = (&mut *simulation, context.command_encoder());
    let unused = Lighting::default();
    let mut frame = Frame::new(prepared.camera, &unused);
    (frame.depth, frame.light_resources) =
        (Some(&**depth.view()), Some(&prepared.lights.resources));
    frame.has_own_local_lights = prepared.lights.has_local_lights;
    frame.has_own_sky = prepared.lights.has_ambient;
    (frame.atmosphere, frame.is_cut) = (fog.atmosphere.as_ref(), fog.is_cut);

    let color = target.get_color_attachment();
    log.check(runtime.draw(encoder, &prepared.view, &frame, color.view));
    let motion = prepass.and_then(|it| it.motion_vectors.as_ref()).map(|it| it.get_attachment());
    if let Some(motion) = &motion {
        log.check(runtime.draw_motion(
            encoder,
            &frame.camera,
            &prepared.motion,
            motion.view,
            depth.view(),
        ));
    }
    // An empty pass resolves the samples.
    for attachment in motion.into_iter().chain([color]).filter(|it| it.resolve_target.is_some()) {
        let color_attachments = &[Some(attachment)];
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..default() });
    }
}
