//! The renderer's camera and sun in Usva's terms, and the fog in its air.

use glam::{Vec3, vec3};
use usva_fog::{
    Atmosphere, Camera, Light, Lighting, Medium, ShadowMap, Sky, Slices, View, ViewSettings,
};

use crate::renderer::SUN;
use crate::{Renderer, Result};

/// This frame's.
pub fn camera(renderer: &Renderer) -> Camera {
    Camera::new(renderer.view_from_world, renderer.clip_from_view)
}

/// The sun's.
pub fn shadow_map(renderer: &Renderer) -> ShadowMap {
    ShadowMap::new(0, renderer.sun_clip_from_world, false)
}

/// The sun and the sky.
pub fn lighting(renderer: &Renderer) -> Lighting {
    let mut sun = Light::directional(SUN, vec3(2.2, 3.2, 4.7));
    sun.shadow = Some(shadow_map(renderer));
    let mut lighting = Lighting::new(vec![sun], Sky::new(vec3(0.03, 0.05, 0.1), Vec3::splat(0.01)));
    lighting.shadow_maps = Some(renderer.shadow_map.texture().clone());
    lighting
}

/// Haze, and banks of fog on the floor.
pub fn atmosphere() -> Atmosphere {
    let mut air = Atmosphere::new(Medium {
        scattering: Vec3::ONE,
        g1: 0.5,
        multiple_scattering: 0.4,
        translucency: 0.5,
        ..Default::default()
    });
    (air.density, air.distance, air.shadow_distance) = (0.008, 30.0, 4.0);
    (air.height.density, air.height.falloff) = (0.7, 0.18);
    (air.noise.amount, air.noise.scale) = (0.6, 1.8);
    air
}

/// A view of the renderer's size, which also finds the fog's shadow on its geometry.
pub fn view(renderer: &Renderer) -> Result<View> {
    let [width, height] = renderer.size();
    let grid =
        |pixels: u32| [width.div_ceil(pixels).min(240), height.div_ceil(pixels).min(240), 64];
    let mut settings = ViewSettings::new(width, height);
    (settings.froxels, settings.shadow_light) = (Some(grid(8)), Some(0));
    settings.slices = Some(Slices::new(grid(16), 1.0, 30.0));
    Ok(View::new(&renderer.device, settings)?)
}
