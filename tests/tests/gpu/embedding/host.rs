//! A host whose conventions can be changed, and a scene with one of everything.

use glam::{Mat4, Vec3, vec3};
use usva_runtime::{
    Atmosphere, Camera, EffectId, Error, Frame, InstanceId, Light, Lighting, Medium, Runtime,
    Settings, ShadowMap, Sky, Slices, Up, View, ViewSettings,
};
use usva_tests::{Gpu, Image};
use wgpu::TextureFormat::{self, Depth32Float, Rgba16Float};
use wgpu::TextureView;

use crate::targets::{clear, picture_of, target};
use crate::world::{ball, effect};

pub const SIDE: u32 = 64;

/// Nothing in it is symmetrical, so a turn or a flip shows.
pub const SCENE: &str = r#"points p { from x; update { gravity 2.0; curl-noise 1.0 } }
    volume smoke voxel=0.1 { splat p radius=0.35 color="1, 0.6, 0.3" }
    fog smoke scattering=0.6
    points q { emit burst=5; spawn { set P="vec3f(3.0, 2.0, 2.0) * (rand3(0) - 0.5)" } }
    volume goo voxel=0.1 { splat q radius=0.5 position="p.P + vec3f(0.0, 0.7, -0.5)" }
    surface goo color="0.2, 0.7, 0.3" roughness=1
    meshes q mesh=cube size=0.2 roughness=1 color="rand3(1)"
    sprites q radius=0.4 alpha=0.6 position="p.P - 0.5" color="rand3(2)""#;

/// One view's targets.
pub struct Screen {
    pub view: View,
    pub color: TextureView,
    pub depth: TextureView,
}

pub struct Host {
    pub gpu: Gpu,
    pub runtime: Runtime,
    pub screen: Screen,
    pub clip_from_view: Mat4,
    pub viewport: Option<[u32; 4]>,
    /// From the scene's own axes to the host's world.
    pub placement: Mat4,
    pub atmosphere: Option<Atmosphere>,
    pub is_cut: bool,
    /// With a colour beside it to clear it by.
    shadow: [TextureView; 2],
}

impl Screen {
    pub fn new(gpu: &Gpu, side: u32, [color, depth]: [TextureFormat; 2], samples: u32) -> Self {
        let mut settings = ViewSettings::new(side, side);
        (settings.target_format, settings.target_samples) = (color, samples);
        settings.froxels = Some([side / 8, side / 8, side]);
        settings.slices = Some(Slices::new([side / 8, side / 8, side], 1.0, 10.0));
        let [color, depth] = [color, depth].map(|format| target(gpu, [side; 2], format, samples));
        Self { view: View::new(&gpu.device, settings).unwrap(), color, depth }
    }

    pub fn plain(gpu: &Gpu, side: u32) -> Self {
        Self::new(gpu, side, [Rgba16Float, Depth32Float], 1)
    }
}

impl Host {
    pub fn new() -> Self {
        Self::on(Gpu::default(), Up::Y)
    }

    pub fn on(gpu: Gpu, up: Up) -> Self {
        let mut settings = Settings::default();
        (settings.bricks, settings.triangles, settings.up) = (256, 10_000, up);
        // Dark, so that it does not outshine what is in it.
        let (scattering, absorption) = (Vec3::splat(0.1), Vec3::splat(0.9));
        let mut air = Atmosphere::new(Medium { scattering, absorption, ..Default::default() });
        (air.density, air.distance, air.height.density, air.noise.amount) = (0.01, 10.0, 0.02, 0.7);
        let shadow = [Depth32Float, Rgba16Float].map(|format| target(&gpu, [128; 2], format, 1));
        Self {
            runtime: Runtime::new(&gpu.device, settings).unwrap(),
            screen: Screen::plain(&gpu, SIDE),
            clip_from_view: Mat4::perspective_rh(0.9, 1.0, 0.1, 100.0),
            viewport: None,
            placement: up.turn(),
            atmosphere: Some(air),
            is_cut: true,
            shadow,
            gpu,
        }
    }

    /// The instance lies at the scene's origin.
    pub fn start(&mut self, text: &str) -> (EffectId, InstanceId) {
        let loaded = self.runtime.load(&effect(text, &ball(40)), 2).unwrap();
        let place = Mat4::from_translation(self.placement.w_axis.truncate());
        (loaded, self.runtime.spawn(loaded, place, 3).unwrap())
    }

    pub fn play(&mut self, steps: u32) {
        let mut step = |encoder: &mut _| self.runtime.simulate(encoder, 1.0 / 60.0);
        self.gpu.run(|encoder| (0..steps).try_for_each(|_| step(encoder))).unwrap();
    }

    /// It looks along -Z, from 5 m.
    pub fn camera(&self) -> Camera {
        let view_from_world = Mat4::from_translation(Vec3::Z * -5.0) * self.placement.inverse();
        let mut camera = Camera::new(view_from_world, self.clip_from_view);
        camera.viewport = self.viewport;
        camera
    }

    /// Records the shadow map and one view. `after` may add to it.
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        after: impl FnOnce(&mut wgpu::CommandEncoder, &mut Runtime, &Screen, &Frame),
    ) -> Result<(), Error> {
        let (camera, way) = (self.camera(), vec3(0.5, -0.7, -0.4).normalize());
        let is_reversed = camera.is_reversed()?;
        let [near, far] = if is_reversed { [8.0, -8.0] } else { [-8.0, 8.0] };
        let clip_from_world = Mat4::orthographic_rh(-4.0, 4.0, -4.0, 4.0, near, far)
            * Mat4::look_to_rh(Vec3::ZERO, way, Vec3::Y)
            * self.placement.inverse();
        let map = ShadowMap::new(0, clip_from_world, is_reversed);
        let mut sun = Light::directional(self.placement.transform_vector3(way), Vec3::splat(2.0));
        sun.shadow = Some(map);
        let mut lighting = Lighting::new(vec![sun], Sky::new(Vec3::splat(0.3), Vec3::ZERO));
        lighting.shadow_maps = Some(self.shadow[0].texture().clone());
        let mut frame = Frame::new(camera, &lighting);
        (frame.depth, frame.atmosphere) = (Some(&self.screen.depth), self.atmosphere.as_ref());
        frame.is_cut = self.is_cut;

        let (Screen { view, color, depth }, nothing) = (&self.screen, f32::from(!is_reversed));
        clear(encoder, &self.shadow[1], &self.shadow[0], nothing);
        self.runtime.draw_shadow(encoder, &map, &camera, &self.shadow[0])?;
        clear(encoder, color, depth, nothing);
        self.runtime.draw(encoder, view, &frame, color)?;
        after(encoder, &mut self.runtime, &self.screen, &frame);
        Ok(())
    }

    /// Records a whole frame that lasts `seconds`.
    pub fn record(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        seconds: f64,
    ) -> Result<(), Error> {
        self.runtime.simulate(encoder, seconds)?;
        self.runtime.rasterize(encoder)?;
        self.draw(encoder, |_, _, _, _| ())
    }

    pub fn frame(&mut self, seconds: f64) {
        self.gpu.clone().run(|encoder| self.record(encoder, seconds)).unwrap();
    }

    pub fn picture(&mut self) -> Image {
        self.frame(0.0);
        picture_of(&self.gpu, &self.screen.color)
    }
}
