//! Gathers Bevy's lights and shadow maps for `lights.wgsl`.

use bevy::camera::visibility::RenderLayers;
use bevy::ecs::system::SystemParam;
use bevy::math::DMat4;
use bevy::pbr::{
    ExtractedDirectionalLight, ExtractedPointLight, GlobalClusterableObjectMeta, LightEntity,
    PointAndSpotLightViewEntities, ViewLightEntities, ViewShadowBindings,
};
use bevy::prelude::*;
use bevy::render::view::ExtractedView;
use bytemuck::{Pod, Zeroable};
use usva_runtime::Resources;
use usva_shaders::uniform_buffer;

/// Of lights, and of shadow maps.
const MOST: usize = 256;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct BevyLight {
    position: Vec3,
    range: f32,
    color: Vec3,
    cone_scale: f32,
    axis: Vec3,
    cone_offset: f32,
    first_map: u32,
    maps: u32,
    first_layer: u32,
    padding: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct BevyLights {
    ambient: Vec3,
    count: u32,
    all: [BevyLight; MOST],
    clip_from_view: [Mat4; MOST],
}

#[test]
fn the_shader_has_the_same_sizes() {
    let wgsl = include_str!("lights.wgsl");
    let shader = usva_shaders::Composer::new().with("lights", wgsl).compose("lights").unwrap();
    let module = wgpu::naga::front::wgsl::parse_str(shader.source()).unwrap();
    let size = |name| {
        let (_, ty) = module.types.iter().find(|it| it.1.name.as_deref() == Some(name)).unwrap();
        ty.inner.size(module.to_ctx()) as usize
    };
    assert_eq!(
        ["BevyLight", "BevyLights"].map(size),
        [size_of::<BevyLight>(), size_of::<BevyLights>()]
    );
}

/// What one camera binds.
pub(crate) struct CameraLights {
    pub resources: Resources,
    pub has_local_lights: bool,
    pub has_ambient: bool,
    /// Bevy makes new views of its shadow maps in every frame, and each would need new bind groups.
    maps: Option<[wgpu::Texture; 2]>,
}

impl CameraLights {
    pub fn new(device: &wgpu::Device) -> Self {
        let buffer = uniform_buffer::<BevyLights>(device, "usva lights");
        let resources = Resources::new().with("bevy_lights", buffer);
        Self { resources, has_local_lights: false, has_ambient: false, maps: None }
    }

    fn follow(&mut self, bindings: &ViewShadowBindings) {
        let maps = [&bindings.directional_light_depth_texture, &bindings.point_light_depth_texture];
        let maps = maps.map(|texture| wgpu::Texture::clone(texture));
        if self.maps.as_ref() != Some(&maps) {
            let dimension = Some(wgpu::TextureViewDimension::D2Array);
            let layers = wgpu::TextureViewDescriptor { dimension, ..default() };
            self.resources.set("bevy_flat_maps", maps[0].create_view(&layers));
            self.resources.set("bevy_cube_maps", maps[1].create_view(&layers));
            self.maps = Some(maps);
        }
    }
}

/// What decides a camera's lights.
pub(crate) struct Viewer<'a> {
    pub view: &'a ExtractedView,
    /// It goes into the lights, so that emission looks the same at any exposure, as Bevy's own does.
    pub exposure: f32,
    pub layers: &'a RenderLayers,
    pub ambient: Option<&'a AmbientLight>,
    pub cascades: &'a ViewLightEntities,
    pub shadows: &'a ViewShadowBindings,
}

type Local = (
    Entity,
    &'static ExtractedPointLight,
    &'static PointAndSpotLightViewEntities,
    &'static RenderLayers,
);

#[derive(SystemParam)]
pub(crate) struct Lights<'w, 's> {
    ambient: Res<'w, GlobalAmbientLight>,
    order: Res<'w, GlobalClusterableObjectMeta>,
    suns: Query<'w, 's, (Entity, &'static ExtractedDirectionalLight, &'static RenderLayers)>,
    locals: Query<'w, 's, Local>,
    maps: Query<'w, 's, (&'static ExtractedView, &'static LightEntity)>,
}

impl Lights<'_, '_> {
    pub fn upload(&self, queue: &wgpu::Queue, viewer: &Viewer, bound: &mut CameraLights) {
        let world_from_view = viewer.view.world_from_view.to_matrix().as_dmat4();
        let global = (self.ambient.color, self.ambient.brightness);
        let (color, brightness) = viewer.ambient.map_or(global, |it| (it.color, it.brightness));
        let ambient = color.to_linear().to_vec3() * brightness * viewer.exposure;
        let (mut uniform, mut maps_used) = (BevyLights { ambient, ..Zeroable::zeroed() }, 0);

        let mut locals = self.local_lights(viewer);
        (bound.has_local_lights, bound.has_ambient) = (!locals.is_empty(), ambient != Vec3::ZERO);
        let eye = viewer.view.world_from_view.translation();
        let gap = |light: &BevyLight| light.position.distance(eye) - light.range;
        locals.sort_by(|a, b| gap(&a.0).total_cmp(&gap(&b.0)));
        let all = self.sun_lights(viewer).into_iter().chain(locals);
        for (slot, (light, mut maps)) in uniform.all.iter_mut().zip(all) {
            maps.truncate(if maps_used + maps.len() > MOST { 0 } else { MOST });
            let (first_map, color) = (maps_used as u32, light.color * viewer.exposure);
            *slot = BevyLight {
                first_map,
                maps: maps.len() as u32,
                color,
                ..in_view(light, world_from_view)
            };
            for map in maps {
                uniform.clip_from_view[maps_used] = (map.as_dmat4() * world_from_view).as_mat4();
                maps_used += 1;
            }
            uniform.count += 1;
        }
        queue.write_buffer(bound.resources.buffer("bevy_lights"), 0, bytemuck::bytes_of(&uniform));
        bound.follow(viewer.shadows);
    }

    /// Each in the world, with its maps. A camera's cascades take the first layers, in order.
    fn sun_lights(&self, viewer: &Viewer) -> Vec<(BevyLight, Vec<Mat4>)> {
        let seen = self.suns.iter().filter(|(_, _, layers)| layers.intersects(viewer.layers));
        let gather = |(entity, sun, _): (Entity, &ExtractedDirectionalLight, _)| {
            let is_own = |light: &LightEntity| matches!(light, LightEntity::Directional { light_entity, .. } if *light_entity == entity);
            let cascades = self.maps.iter_many(&viewer.cascades.lights).zip(0..);
            let cascades: Vec<_> = cascades.filter(|((_, light), _)| is_own(light)).collect();
            let light = BevyLight {
                position: sun.transform.back().into(),
                color: sun.color.to_vec3() * sun.illuminance,
                first_layer: cascades.first().map_or(0, |(_, layer)| *layer),
                ..default()
            };
            (light, cascades.iter().map(|((view, _), _)| clip_from_world(view)).collect())
        };
        seen.map(gather).collect()
    }

    /// The same for the others. Bevy numbers bulbs before spots, and gives spots the last flat layers.
    fn local_lights(&self, viewer: &Viewer) -> Vec<(BevyLight, Vec<Mat4>)> {
        let spots =
            || self.locals.iter().map(|it| it.1).filter(|it| it.spot_light_angles.is_some());
        let bulbs = self.locals.iter().len() - spots().count();
        let layers =
            viewer.shadows.directional_light_depth_texture.depth_or_array_layers() as usize;
        let first_spot = layers.saturating_sub(spots().filter(|it| it.shadow_maps_enabled).count());
        let seen =
            self.locals.iter().filter(|it| it.1.range > 0.0 && it.3.intersects(viewer.layers));
        let gather = |(entity, local, maps, _): (
            _,
            &ExtractedPointLight,
            &PointAndSpotLightViewEntities,
            _,
        )| {
            let number = *self.order.entity_to_index.get(&entity)?;
            let (cone_scale, cone_offset, first_layer) = match local.spot_light_angles {
                Some((inner, outer)) => {
                    let scale = (inner.cos() - outer.cos()).max(1e-4).recip();
                    (scale, -outer.cos() * scale, (first_spot + number).saturating_sub(bulbs))
                }
                None => (0.0, 1.0, 6 * number),
            };
            let light = BevyLight {
                position: local.transform.translation(),
                range: local.range.min(1e8),
                color: local.color.to_vec3() * local.intensity,
                axis: local.transform.forward().into(),
                cone_scale,
                cone_offset,
                first_layer: first_layer as u32,
                ..default()
            };
            Some((
                light,
                self.maps.iter_many(maps.iter()).map(|it| clip_from_world(it.0)).collect(),
            ))
        };
        seen.filter_map(gather).collect()
    }
}

fn in_view(light: BevyLight, world_from_view: DMat4) -> BevyLight {
    let to_view =
        |vector: Vec3, w| (world_from_view.inverse() * vector.as_dvec3().extend(w)).xyz().as_vec3();
    let position = to_view(light.position, f64::from(light.range > 0.0));
    BevyLight { position, axis: to_view(light.axis, 0.0), ..light }
}

pub(crate) fn clip_from_world(view: &ExtractedView) -> Mat4 {
    view.clip_from_world
        .unwrap_or_else(|| view.clip_from_view * view.world_from_view.to_matrix().inverse())
}
