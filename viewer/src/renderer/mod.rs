//! Draws a stage's camera view, and brings the picture back.

mod depth_view;
mod mesh;
mod plan;
mod scenery;
mod shadows;
mod solids;
mod targets;
mod uniforms;

use glam::{Mat4, UVec2, Vec2};
use usva_runtime::{Frame, View};
use usva_shaders::{
    Commands, Composer, Groups, Kernel, Latest, Recorder, Resources, ScreenPass, checked,
    storage_texture, uniform_buffer,
};
use wgpu::TextureFormat::{R32Float, Rgba8Unorm};

pub use self::depth_view::DepthView;
use self::plan::Plan;
use self::scenery::Scenery;
use self::targets::{COLOR, DEPTH, clear, target};
use self::uniforms::{Lamp, Shot};
use crate::Result;
use crate::cli::Render;
use crate::playback::Playback;
use crate::scene::{MAX_LAMPS, Scene};

pub struct Renderer {
    pub view: View,
    shifts: Vec<Vec2>,
    scenery: Option<Scenery>,
    recorder: Recorder,
    expose_toned: ScreenPass,
    expose_linear: ScreenPass,
    develop: Kernel,
    find_nearest: Kernel,
    resources: Resources,
}

#[derive(Clone, Copy)]
enum Output {
    Picture,
    Layers,
}

/// Texels as the GPU stores them, from the top row down.
pub type Texels = Vec<u8>;

impl Renderer {
    pub fn new(scene: &Scene, arguments: &Render) -> Result<Self> {
        let (device, stage) = (&scene.playback.gpu.device, &scene.stage);
        let plan = Plan::new(stage, &scene.playback.effect, arguments);
        let (view, size) = (View::new(device, plan.view)?, plan.view.size);
        let composer = Composer::new()
            .with("shot", include_str!("shot.wgsl"))
            .with("shade", include_str!("shade.wgsl"))
            .with("develop", include_str!("develop.wgsl"));
        let scenery =
            plan.has_solids.then(|| Scenery::new(device, &composer, stage, &plan)).transpose()?;
        let resources = checked(device, "the picture; lower --size", || {
            let depth = scenery.as_ref().map(|scenery| scenery.depth.clone());
            Resources::new()
                .with("shot", uniform_buffer::<Shot>(device, "shot"))
                .with("lamps", uniform_buffer::<[Lamp; MAX_LAMPS]>(device, "lamps"))
                .with(
                    "solid_depth",
                    depth.unwrap_or_else(|| target(device, "depth", [1, 1], DEPTH)),
                )
                .with("transmittance", view.transmittance().clone())
                .with("fog_depth", view.depth().clone())
                // Without lights it is bound, but never read.
                .with("fog_shadow", view.surface_shadow().unwrap_or(view.transmittance()).clone())
                .with("radiance", target(device, "radiance", size, COLOR))
                .with("film", target(device, "film", size, COLOR))
                .with("picture", storage_texture(device, "picture", size, Rgba8Unorm))
                .with("nearest_depth", storage_texture(device, "nearest depth", size, R32Float))
        })?;
        let shader = composer.compose("develop")?;
        let add = wgpu::BlendComponent {
            dst_factor: wgpu::BlendFactor::One,
            ..wgpu::BlendComponent::REPLACE
        };
        let blend = Some(wgpu::BlendState { color: add, alpha: add });
        let film = wgpu::ColorTargetState { blend, ..COLOR.into() };
        let expose = |entry| ScreenPass::new(device, &shader, entry, film.clone(), 1);
        Ok(Self {
            view,
            shifts: plan.shifts,
            scenery,
            recorder: Recorder::new(device),
            expose_toned: expose("expose_toned")?,
            expose_linear: expose("expose_linear")?,
            develop: Kernel::new(device, &shader, "develop")?,
            find_nearest: Kernel::new(device, &shader, "find_nearest")?,
            resources,
        })
    }

    /// Everything over the sky or the backdrop, tone-mapped to 8-bit sRGB with alpha.
    pub fn picture(&mut self, scene: &mut Scene) -> Result<Texels> {
        let [picture] = self.render(scene, Output::Picture, ["picture"])?;
        Ok(picture)
    }

    /// The fog and the solids alone: linear premultiplied RGBA in f16, and depth in f32.
    pub fn layers(&mut self, scene: &mut Scene) -> Result<[Texels; 2]> {
        self.render(scene, Output::Layers, ["film", "nearest_depth"])
    }

    fn render<const N: usize>(
        &mut self,
        scene: &mut Scene,
        output: Output,
        textures: [&str; N],
    ) -> Result<[Texels; N]> {
        self.expose(scene, output)?;
        let [across, down] = self.view.settings().size.map(|side| side.div_ceil(8));
        let finish = match output {
            Output::Picture => &self.develop,
            Output::Layers => &self.find_nearest,
        };
        let textures = scene.playback.gpu.run(|encoder| {
            let mut commands = self.recorder.record(encoder);
            commands.dispatch(finish, &[&self.resources], Groups::Grid(across, down));
            Ok(textures.map(|name| download(&mut commands, self.resources.texture(name))))
        })?;
        Ok(textures.map(|texels| std::mem::take(&mut *texels.lock())))
    }

    /// Sums one exposure for each shift on the film.
    fn expose(&mut self, scene: &mut Scene, output: Output) -> Result {
        let Scene { playback: Playback { gpu, runtime, .. }, stage, director, time, .. } = scene;
        let (settings, resources) = (self.view.settings(), &self.resources);
        let [radiance, film] = ["radiance", "film"].map(|name| resources.texture(name));
        let add_to_film = match output {
            Output::Picture => &self.expose_toned,
            Output::Layers => &self.expose_linear,
        };
        let mut lighting = stage.lighting_at(*time);
        let mut atmosphere = stage.air.as_ref().map(|air| air.at(*time));
        // No picture depends on the one before it.
        atmosphere.iter_mut().for_each(|atmosphere| atmosphere.history = 0.0);
        let posed = gpu.run(|encoder| {
            clear(encoder, film);
            let scenery = self.scenery.as_ref();
            let pose =
                scenery.map(|scenery| scenery.pose(encoder, stage, runtime, *time, &mut lighting));
            Ok(scenery.zip(pose.transpose()?))
        })?;
        let lamps: Vec<_> = lighting.lights.iter().map(Lamp::new).collect();

        for (index, shift) in self.shifts.iter().enumerate() {
            let mut camera = stage.camera_at(*time).matrices(settings.size);
            let shift = 2.0 * *shift / UVec2::from(settings.size).as_vec2();
            camera.clip_from_view =
                Mat4::from_translation(shift.extend(0.0)) * camera.clip_from_view;
            let mut frame = Frame::new(camera, &lighting);
            frame.depth = self.scenery.as_ref().map(|scenery| &scenery.depth);
            frame.atmosphere = atmosphere.as_ref();
            frame.fluid = director.fluid.as_ref();
            (frame.is_cut, frame.is_repeat) = (index == 0, index > 0);
            let shot = Shot::new(stage, &frame, settings, 1.0 / self.shifts.len() as f32);

            gpu.run(|encoder| {
                match &posed {
                    Some((scenery, mesh)) => {
                        let clip_from_world = camera.clip_from_view * camera.view_from_world;
                        scenery.draw_depth(encoder, mesh, clip_from_world);
                        runtime.draw_depth(encoder, &camera, &scenery.depth)?;
                    }
                    None => clear(encoder, radiance),
                }
                runtime.draw(encoder, &self.view, &frame)?;
                let mut commands = self.recorder.record(encoder);
                commands.write(resources.buffer("shot"), 0, &[shot]);
                commands.write(resources.buffer("lamps"), 0, &lamps);
                if let Some((scenery, _)) = &posed {
                    scenery.shade(&mut commands, resources, radiance);
                    runtime.draw_solids(
                        commands.encoder(),
                        &self.view,
                        &frame,
                        radiance,
                        &scenery.depth,
                    )?;
                }
                self.view.composite(&mut commands, radiance);
                runtime.draw_transparents(commands.encoder(), &self.view, &frame, radiance)?;
                commands.cover(&[add_to_film], &[resources], film);
                Ok(())
            })?;
        }
        Ok(())
    }
}

fn download(commands: &mut Commands, texture: &wgpu::TextureView) -> Latest<Texels> {
    let texels = Latest::default();
    let target = texels.clone();
    commands.download_texture(texture.texture(), move |bytes| *target.lock() = bytes);
    texels
}
