//! Draws a view of a stage, one exposure at a time, and brings the picture back.

mod depth_view;
mod film;
mod mesh;
mod passes;
mod plan;
mod scenery;
mod shadows;
mod sitting;
mod solids;
mod targets;
mod uniforms;

use usva_shaders::{Commands, Groups, Latest, Recorder, Resources, uniform_buffer};

pub use self::depth_view::DepthView;
pub use self::film::Film;
use self::passes::Passes;
pub use self::plan::Format;
use self::scenery::Scenery;
pub use self::sitting::{Output, Sitting};
use self::targets::clear;
use self::uniforms::{Lamp, Shot};
use crate::Result;
use crate::playback::Playback;
use crate::scene::{Camera, MAX_LAMPS, Scene};

/// It serves films of any size.
pub struct Renderer {
    scenery: Option<Scenery>,
    recorder: Recorder,
    passes: Passes,
    uniforms: Resources,
}

/// Texels as the GPU stores them, from the top row down.
pub type Texels = Vec<u8>;

impl Renderer {
    pub fn new(scene: &Scene) -> Result<Self> {
        let device = &scene.playback.gpu.device;
        let passes = Passes::new(device)?;
        let has_solids = scene.stage.has_solids() || scene.playback.effect.has_solids();
        Ok(Self {
            scenery: has_solids.then(|| Scenery::new(scene, passes.shade.clone())).transpose()?,
            passes,
            recorder: Recorder::new(device),
            uniforms: Resources::new()
                .with("shot", uniform_buffer::<Shot>(device, "shot"))
                .with("lamps", uniform_buffer::<[Lamp; MAX_LAMPS]>(device, "lamps")),
        })
    }

    pub fn film(&self, scene: &Scene, format: Format) -> Result<Film> {
        Film::new(scene, format, self.scenery.is_some())
    }

    /// Clears the film, and draws the shadow maps.
    pub fn pose(
        &self,
        scene: &mut Scene,
        film: &Film,
        camera: Camera,
        output: Output,
    ) -> Result<Sitting> {
        let Scene { playback: Playback { gpu, runtime, .. }, stage, time, .. } = scene;
        let mut lighting = stage.lighting_at(*time);
        let mesh = gpu.run(|encoder| {
            clear(encoder, film.resources.texture("film"));
            let pose =
                |it: &Scenery| it.pose(encoder, (stage, *time), runtime, &camera, &mut lighting);
            self.scenery.as_ref().map(pose).transpose()
        })?;
        let (atmosphere, exposures) =
            (stage.air.as_ref().map(|it| it.at(*time)), film.shifts.len());
        Ok(Sitting {
            atmosphere,
            follows_last: false,
            camera,
            lighting,
            mesh,
            output,
            begun: 0,
            exposures,
        })
    }

    /// Adds the sitting's next exposure to the film.
    pub fn expose(&mut self, scene: &mut Scene, film: &Film, sitting: &mut Sitting) -> Result {
        let Scene { playback: Playback { gpu, runtime, .. }, stage, director, .. } = scene;
        sitting.begun += 1;
        let (frame, view) = (sitting.frame(film, director.fluid.as_ref()), &film.view);
        let shot = Shot::new(stage, &frame, view.settings(), 1.0 / sitting.exposures as f32);
        let lamps: Vec<_> = sitting.lighting.lights.iter().map(Lamp::new).collect();
        let (sets, radiance) =
            ([&film.resources, &self.uniforms], film.resources.texture("radiance"));
        let solids = self.scenery.as_ref().zip(sitting.mesh.as_ref()).zip(frame.depth);
        let add_to_film = match sitting.output {
            Output::Picture => &self.passes.expose_toned,
            Output::Layers => &self.passes.expose_linear,
        };
        gpu.run(|encoder| {
            match solids {
                Some(((scenery, mesh), depth)) => {
                    scenery.draw_depth(encoder, mesh, &frame.camera, &film.resources);
                    runtime.draw_depth(encoder, &frame.camera, depth)?;
                }
                None => clear(encoder, radiance),
            }
            runtime.draw_fog(encoder, view, &frame)?;
            let mut commands = self.recorder.record(encoder);
            commands.write(self.uniforms.buffer("shot"), 0, &[shot]);
            commands.write(self.uniforms.buffer("lamps"), 0, &lamps);
            if let Some(((scenery, _), _)) = solids {
                scenery.shade(&mut commands, sets, radiance);
                runtime.draw_solids(commands.encoder(), view, &frame, radiance)?;
            }
            view.composite(&mut commands, &frame, radiance)?;
            runtime.draw_transparents(commands.encoder(), view, &frame, radiance)?;
            commands.cover(&[add_to_film], &sets, film.resources.texture("film"));
            Ok(())
        })
    }

    /// The mean of the exposures so far, in 8-bit sRGB with alpha.
    pub fn picture(&mut self, scene: &Scene, film: &Film) -> Result<Texels> {
        let [picture] = self.finish(scene, film, Output::Picture, ["picture"])?;
        Ok(picture)
    }

    /// The film as it is, in premultiplied f16, and the last exposure's depth in f32.
    pub fn layers(&mut self, scene: &Scene, film: &Film) -> Result<[Texels; 2]> {
        self.finish(scene, film, Output::Layers, ["film", "nearest_depth"])
    }

    fn finish<const N: usize>(
        &mut self,
        scene: &Scene,
        film: &Film,
        output: Output,
        textures: [&str; N],
    ) -> Result<[Texels; N]> {
        let [across, down] = film.format.size.map(|side| side.div_ceil(8));
        let finish = match output {
            Output::Picture => &self.passes.develop,
            Output::Layers => &self.passes.find_nearest,
        };
        let textures = scene.playback.gpu.run(|encoder| {
            let mut commands = self.recorder.record(encoder);
            commands.dispatch(
                finish,
                &[&film.resources, &self.uniforms],
                Groups::Grid(across, down),
            );
            Ok(textures.map(|name| download(&mut commands, film.resources.texture(name))))
        })?;
        Ok(textures.map(|texels| std::mem::take(&mut *texels.lock())))
    }
}

pub fn download(commands: &mut Commands, texture: &wgpu::TextureView) -> Latest<Texels> {
    let texels = Latest::default();
    let target = texels.clone();
    commands.download_texture(texture.texture(), move |bytes| *target.lock() = bytes);
    texels
}
