//! Marches a scene's volumes under a light from each side, with parallel rays.

use exr::prelude::f16;
use glam::{Mat3, Mat4, Vec3};
use usva_runtime::{Frame, Light, Lighting, Sky, View, ViewSettings};
use usva_shaders::Recorder;

use super::maps::Texel;
use crate::Result;
use crate::playback::Playback;
use crate::renderer::download;
use crate::scene::{Camera, Scene};

/// Where each light lies as the camera sees it: right, top and behind, and then their opposites.
const SIDES: [Vec3; 6] = [Vec3::X, Vec3::Y, Vec3::NEG_Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::Z];
/// Leaves room for the faint rim of the fog, and for filtering.
const MARGIN: f32 = 1.12;

/// A box along the camera's axes.
#[derive(Clone, Copy)]
pub struct Window {
    low: Vec3,
    high: Vec3,
}

impl Window {
    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// From the middle of a square frame to its side.
    pub fn radius(self) -> f32 {
        (0.5 * MARGIN * (self.high - self.low).truncate().max_element()).max(1e-4)
    }
}

pub struct Booth {
    view: View,
    /// The stage's camera's, as it starts.
    to_world: Mat3,
}

impl Booth {
    pub fn new(scene: &Scene, side: u32) -> Result<Self> {
        let mut settings = ViewSettings::new(side, side);
        settings.quality = scene.playback.quality.into();
        let camera = scene.stage.camera_at(0.0);
        let [right, up, forward] = Camera::axes(camera.target - camera.position);
        let view = View::new(&scene.playback.gpu.device, settings)?;
        Ok(Self { view, to_world: Mat3::from_cols(right, up, -forward) })
    }

    pub fn window_around(&self, positions: &[[f32; 3]]) -> Window {
        let seen = positions.iter().map(|it| self.to_world.transpose() * Vec3::from(*it));
        let nothing = Window { low: Vec3::INFINITY, high: Vec3::NEG_INFINITY };
        seen.map(|it| Window { low: it, high: it }).fold(nothing, Window::union)
    }

    /// In the world.
    pub fn centre(&self, window: Window) -> Vec3 {
        self.to_world * window.low.midpoint(window.high)
    }

    /// From the top row down.
    pub fn shoot(&self, scene: &mut Scene, window: Window) -> Result<Vec<Texel>> {
        scene.playback.rasterize()?;
        let (radius, depth) = (window.radius(), window.high.z - window.low.z + window.radius());
        let camera = usva_runtime::Camera::new(
            Mat4::from_mat3(self.to_world.transpose())
                * Mat4::from_translation(-self.centre(window)),
            Mat4::orthographic_rh(-radius, radius, -radius, radius, -depth, depth),
        );
        let [glow, passed] = self.expose(&mut scene.playback, camera, None)?;
        let unlit = |(glow, passed): (&Vec3, &Vec3)| Texel {
            lit: [Vec3::ZERO; 6],
            glow: *glow,
            cover: 1.0 - passed.element_sum() / 3.0,
        };
        let mut texels: Vec<_> = glow.iter().zip(&passed).map(unlit).collect();
        for (number, side) in SIDES.into_iter().enumerate() {
            let light =
                Light::directional(self.to_world * -side, Vec3::splat(std::f32::consts::PI));
            let [lit, _] = self.expose(&mut scene.playback, camera, Some(light))?;
            for (texel, lit) in texels.iter_mut().zip(lit) {
                texel.lit[number] = (lit - texel.glow).max(Vec3::ZERO);
            }
        }
        Ok(texels)
    }

    /// The fog's light, and its transmittance.
    fn expose(
        &self,
        Playback { gpu, runtime, .. }: &mut Playback,
        camera: usva_runtime::Camera,
        light: Option<Light>,
    ) -> Result<[Vec<Vec3>; 2]> {
        let lighting = Lighting::new(light.into_iter().collect(), Sky::default());
        let mut frame = Frame::new(camera, &lighting);
        frame.is_cut = true;
        let mut recorder = Recorder::new(&gpu.device);
        let pictures = gpu.run(|encoder| {
            runtime.draw_fog(encoder, &self.view, &frame)?;
            let mut commands = recorder.record(encoder);
            Ok([self.view.inscatter(), self.view.transmittance()]
                .map(|it| download(&mut commands, it)))
        })?;
        Ok(pictures.map(|bytes| {
            let texels: Vec<[u16; 4]> = bytemuck::pod_collect_to_vec(&bytes.lock());
            texels
                .iter()
                .map(|it| Vec3::from_slice(&it.map(|half| f16::from_bits(half).to_f32())))
                .collect()
        }))
    }
}
