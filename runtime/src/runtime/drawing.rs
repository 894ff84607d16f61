//! What a host calls to draw sprites, meshes, ribbons, tubes and lines.

use std::collections::BTreeMap;

use glam::Vec3;
use usva_fog::{Camera, Frame, ShadowMap, View};
use usva_shaders::Resources;
use wgpu::{CommandEncoder, TextureView};

use super::{Runtime, is_running};
use crate::draw::{Eye, Pass, Purpose, Subjects};
use crate::simulation::LoadedEffect;
use crate::{EffectId, Error};

impl Runtime {
    /// Adds meshes, tubes, surfaces and bodies to a light's shadow map. `target` is that layer alone, already
    /// cleared. `camera` chooses their levels of detail.
    pub fn draw_shadow(
        &mut self,
        encoder: &mut CommandEncoder,
        map: &ShadowMap,
        camera: &Camera,
        target: &TextureView,
    ) -> Result<(), Error> {
        self.paint_depth(
            encoder,
            Eye::of_light(map, camera, target)?,
            target,
            map.is_reversed,
            true,
        )
    }

    /// Adds meshes, tubes, surfaces and bodies to the camera's depth buffer. It comes before [`draw`](Self::draw), so
    /// that the fog stops at them.
    pub fn draw_depth(
        &mut self,
        encoder: &mut CommandEncoder,
        camera: &Camera,
        depth: &TextureView,
    ) -> Result<(), Error> {
        self.paint_depth(
            encoder,
            Eye::of_camera(camera, depth)?,
            depth,
            camera.is_reversed()?,
            false,
        )
    }

    /// Shades the meshes, tubes, surfaces and bodies that [`draw_depth`](Self::draw_depth) left in `depth`. It comes
    /// after the view's [`draw`](Self::draw), with the same frame, and before its
    /// [`composite`](Self::composite).
    pub fn draw_solids(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &View,
        frame: &Frame,
        color: &TextureView,
        depth: &TextureView,
    ) -> Result<(), Error> {
        let shape = |view: &TextureView| {
            (view.texture().width(), view.texture().height(), view.texture().sample_count())
        };
        if shape(color) != shape(depth) {
            return Err(Error::Request(
                "the colour and depth targets must have the same size and samples".into(),
            ));
        }
        let settings = view.settings();
        let (format, samples) = (settings.target_format, settings.target_samples);
        let purpose = Purpose::Solid { format, samples, depth: depth_format(depth)? };
        self.paint_color(encoder, view, frame, purpose, color, Some(depth))
    }

    /// Draws sprites, ribbons and lines over `color`, inside its fog. It comes after the view's
    /// [`composite`](Self::composite), with the same frame, and needs [`Slices`](crate::Slices).
    pub fn draw_transparents(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &View,
        frame: &Frame,
        color: &TextureView,
    ) -> Result<(), Error> {
        let settings = view.settings();
        if settings.slices.is_none()
            && self.effects.values().any(|loaded| loaded.effect.has_transparents())
        {
            return Err(Error::Request(
                "sprites, ribbons and lines need a view whose settings have `slices`".into(),
            ));
        }
        let purpose = Purpose::Transparent {
            format: settings.target_format,
            samples: settings.target_samples,
        };
        self.paint_color(encoder, view, frame, purpose, color, None)
    }

    /// The lowest and highest corner of a box around all meshes, tubes, surfaces and bodies in the world, to fit shadow
    /// maps to. It is from the newest frame that the GPU has finished.
    pub fn solid_bounds(&self) -> Option<[Vec3; 2]> {
        self.painter.solid_bounds()
    }

    /// The fog's lights and volumes are in the space of the last view that it drew.
    pub(super) fn check_drawn(&self, view: &View, frame: &Frame) -> Result<(), Error> {
        if self.last_drawn != Some((view.inscatter().clone(), frame.camera)) {
            return Err(Error::Request(
                "solids, transparents and inspections follow their view's own `draw`, with the same camera; finish one view before drawing the next".into(),
            ));
        }
        Ok(())
    }

    fn paint_depth(
        &mut self,
        encoder: &mut CommandEncoder,
        eye: Eye,
        target: &TextureView,
        is_reversed: bool,
        is_shadow: bool,
    ) -> Result<(), Error> {
        let (format, samples) = (depth_format(target)?, target.texture().sample_count());
        let purpose = Purpose::Depth { format, samples, is_reversed, is_shadow };
        let pass = Pass { purpose, eye, color: None, depth: Some(target), view: None, sets: &[] };
        self.painter.draw(&mut self.recorder.record(encoder), subjects(&mut self.effects), &pass)
    }

    fn paint_color(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &View,
        frame: &Frame,
        purpose: Purpose,
        color: &TextureView,
        depth: Option<&TextureView>,
    ) -> Result<(), Error> {
        self.check_drawn(view, frame)?;
        let mut of_frame = Resources::new();
        let [inscatter, transmittance] = view.slices().map_or([None; 2], |slices| slices.map(Some));
        for (name, texture) in [
            ("scene_depth", frame.depth),
            ("shadow_maps", frame.lighting.shadow_maps.as_ref()),
            ("inscatter_slices", inscatter),
            ("transmittance_slices", transmittance),
        ] {
            texture.inspect(|texture| of_frame.set(name, (*texture).clone()));
        }
        let of_fog = self.fog.resources(&self.rasterizer, view);
        let sets: Vec<_> =
            frame.light_resources.into_iter().chain([&of_frame]).chain(of_fog).collect();
        let eye = Eye::of_camera(&frame.camera, color)?;
        let pass = Pass {
            purpose,
            eye,
            color: Some(color),
            depth,
            view: Some(view.inscatter()),
            sets: &sets,
        };
        self.painter.draw(&mut self.recorder.record(encoder), subjects(&mut self.effects), &pass)
    }
}

fn subjects(effects: &mut BTreeMap<EffectId, LoadedEffect>) -> Subjects<'_> {
    let mut subjects = Subjects::default();
    for loaded in effects.values_mut().filter(|loaded| is_running(loaded)) {
        loaded.drawings.add_to(&mut subjects, &loaded.resources);
    }
    subjects
}

fn depth_format(target: &TextureView) -> Result<wgpu::TextureFormat, Error> {
    let format = target.texture().format();
    let refusal = || Error::Request(format!("a depth target needs a depth format, not {format:?}"));
    format.has_depth_aspect().then_some(format).ok_or_else(refusal)
}
