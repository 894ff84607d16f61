//! The calls that a host's frame makes for each view and each shadow map.

use std::collections::BTreeMap;

use usva_fog::{Camera, Frame, ShadowMap, Veil, View};
use usva_shaders::{Canvas, check_device};
use wgpu::{CommandEncoder, TextureView};

use super::frame::splats;
use super::{Runtime, is_shown};
use crate::draw::{Eye, Pass, Purpose, Subjects};
use crate::simulation::LoadedEffect;
use crate::{Effect, EffectId, Error, Motion};

impl Runtime {
    /// Draws everything into a view, over the host's opaque picture in `color` and the frame's depth. It is
    /// [`draw_depth`](Self::draw_depth), [`draw_fog`](Self::draw_fog), [`draw_solids`](Self::draw_solids),
    /// [`composite`](Self::composite) and [`draw_transparents`](Self::draw_transparents), in that order.
    pub fn draw(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &View,
        frame: &Frame,
        color: &TextureView,
    ) -> Result<(), Error> {
        self.check_device()?;
        self.is_device_checked = true;
        let result = self.draw_in_order(encoder, view, frame, color);
        self.is_device_checked = false;
        result
    }

    fn draw_in_order(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &View,
        frame: &Frame,
        color: &TextureView,
    ) -> Result<(), Error> {
        view.check_target(frame, color)?;
        if self.shows(Effect::has_solids) {
            self.draw_depth(encoder, &frame.camera, depth_beside(frame.depth, color)?)?;
        }
        self.draw_fog(encoder, view, frame)?;
        self.draw_solids(encoder, view, frame, color)?;
        self.composite(encoder, view, frame, color)?;
        self.draw_transparents(encoder, view, frame, color)
    }

    /// Adds meshes, tubes, surfaces and bodies to a light's shadow map. `target` is that layer alone, already
    /// cleared. `camera` chooses their levels of detail.
    pub fn draw_shadow(
        &mut self,
        encoder: &mut CommandEncoder,
        map: &ShadowMap,
        camera: &Camera,
        target: &TextureView,
    ) -> Result<(), Error> {
        let (purpose, eye) =
            (depth_purpose(target, map.is_reversed, true)?, Eye::of_light(map, camera, target)?);
        self.paint_plain(encoder, purpose, eye, Canvas { depth: Some(target), ..Canvas::default() })
    }

    /// Adds them to the camera's depth buffer. It comes before [`draw_fog`](Self::draw_fog), so that the fog stops at them.
    pub fn draw_depth(
        &mut self,
        encoder: &mut CommandEncoder,
        camera: &Camera,
        depth: &TextureView,
    ) -> Result<(), Error> {
        let purpose = depth_purpose(depth, camera.is_reversed()?, false)?;
        let canvas = Canvas { color: None, depth: Some(depth), viewport: camera.viewport };
        self.paint_plain(encoder, purpose, Eye::of_camera(camera, depth)?, canvas)
    }

    /// Writes their motion vectors, where [`draw_depth`](Self::draw_depth) with the same `camera` left them in `depth`.
    /// Each is this frame's texture coordinate less the last frame's, in the red and green of a float `target`.
    pub fn draw_motion(
        &mut self,
        encoder: &mut CommandEncoder,
        camera: &Camera,
        motion: &Motion,
        target: &TextureView,
        depth: &TextureView,
    ) -> Result<(), Error> {
        self.check_device()?;
        let (format, samples) = (target.texture().format(), target.texture().sample_count());
        let depth = depth_beside(Some(depth), target)?;
        let purpose =
            Purpose::Solid { format, samples, depth: depth_format(depth)?, is_motion: true };
        let canvas = Canvas { color: Some(target), depth: Some(depth), viewport: camera.viewport };
        self.painter.set_motion(&mut self.recorder.record(encoder), motion.seen_from(camera));
        self.paint_plain(encoder, purpose, Eye::of_camera(camera, depth)?, canvas)
    }

    /// Lights and draws the volumes and the frame's atmosphere into the textures of `view`.
    pub fn draw_fog(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &View,
        frame: &Frame,
    ) -> Result<(), Error> {
        self.check_device()?;
        let mut mist = splats(&self.effects, true);
        mist.extend(frame.mist);
        let mut frame = *frame;
        (frame.mist, frame.space) = (&mist, self.around.space);
        self.last_drawn = None;
        let commands = &mut self.recorder.record(encoder);
        self.fog.draw(commands, &self.rasterizer, &self.placements, view, &frame)?;
        self.last_drawn = Some((view.depth().clone(), frame.camera));
        Ok(())
    }

    /// Shades the meshes, tubes, surfaces and bodies that [`draw_depth`](Self::draw_depth) left in the frame's depth.
    /// It comes after the view's [`draw_fog`](Self::draw_fog), with the same frame, and before its [`composite`](Self::composite).
    pub fn draw_solids(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &View,
        frame: &Frame,
        color: &TextureView,
    ) -> Result<(), Error> {
        if !self.shows(Effect::has_solids) {
            return Ok(());
        }
        let (format, samples) = (view.settings().target_format, view.settings().target_samples);
        let depth = depth_beside(frame.depth, color)?;
        let purpose =
            Purpose::Solid { format, samples, depth: depth_format(depth)?, is_motion: false };
        self.paint_lit(encoder, view, frame, purpose, color, Some(depth))
    }

    /// Puts a view's fog over `color`, as [`View::composite`] does.
    pub fn composite(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &View,
        frame: &Frame,
        color: &TextureView,
    ) -> Result<(), Error> {
        self.check_device()?;
        Ok(view.composite(&mut self.recorder.record(encoder), frame, color)?)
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
        if !self.shows(Effect::has_transparents) {
            return Ok(());
        }
        if view.slices().is_none() {
            return Err(Error::Request(
                "sprites, ribbons and lines need a view whose settings have `slices`".into(),
            ));
        }
        let depth =
            depth_beside(frame.depth, color).ok().filter(|it| it.texture().sample_count() > 1);
        let test = depth.map(depth_format).transpose()?.zip(Some(frame.camera.is_reversed()?));
        self.paint_lit(
            encoder,
            view,
            frame,
            Purpose::transparent(view.settings(), test),
            color,
            depth,
        )
    }

    /// The bind group with which a host's transparents use `veil`. Ask after the view's
    /// [`draw_fog`](Self::draw_fog) in each frame, and draw them before that of any other view.
    pub fn bind_veil(
        &self,
        veil: &Veil,
        view: &View,
        frame: &Frame,
    ) -> Result<wgpu::BindGroup, Error> {
        self.check_drawn(view, frame)?;
        Ok(self.fog.bind_veil(veil, &self.rasterizer, view)?)
    }

    /// The fog's lights and volumes are in the space of the last view that it drew.
    pub(super) fn check_drawn(&self, view: &View, frame: &Frame) -> Result<(), Error> {
        self.check_device()?;
        if self.last_drawn != Some((view.depth().clone(), frame.camera)) {
            return Err(Error::Request(
                "solids, transparents and inspections follow their view's own `draw_fog`, with the same camera; finish one view before drawing the next".into(),
            ));
        }
        Ok(())
    }

    fn check_device(&self) -> Result<(), Error> {
        if self.is_device_checked { Ok(()) } else { Ok(check_device(&self.device)?) }
    }

    fn shows(&self, kind: fn(&Effect) -> bool) -> bool {
        self.effects.values().any(|loaded| kind(&loaded.effect) && is_shown(loaded))
    }

    fn paint_plain(
        &mut self,
        encoder: &mut CommandEncoder,
        purpose: Purpose,
        eye: Eye,
        canvas: Canvas,
    ) -> Result<(), Error> {
        self.check_device()?;
        let pass = Pass { purpose, eye, canvas, view: None, sets: &[] };
        self.painter.draw(&mut self.recorder.record(encoder), subjects(&mut self.effects), &pass)
    }

    fn paint_lit(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &View,
        frame: &Frame,
        purpose: Purpose,
        color: &TextureView,
        depth: Option<&TextureView>,
    ) -> Result<(), Error> {
        self.check_drawn(view, frame)?;
        view.check_target(frame, color)?;
        let of_frame = view.bind_shadow_maps(frame.lighting)?;
        let of_fog = self.fog.resources(&self.rasterizer, view);
        let sets: Vec<_> =
            frame.light_resources.into_iter().chain([&of_frame]).chain(of_fog).collect();
        let canvas = Canvas { color: Some(color), depth, viewport: frame.camera.viewport };
        let eye = Eye::of_camera(&frame.camera, color)?;
        let pass = Pass { purpose, eye, canvas, view: Some(view.depth()), sets: &sets };
        self.painter.draw(&mut self.recorder.record(encoder), subjects(&mut self.effects), &pass)
    }
}

fn subjects(effects: &mut BTreeMap<EffectId, LoadedEffect>) -> Subjects<'_> {
    let mut subjects = Subjects::default();
    for loaded in effects.values_mut().filter(|loaded| is_shown(loaded)) {
        loaded.drawings.add_to(&mut subjects, &loaded.resources);
    }
    subjects
}

fn depth_purpose(
    target: &TextureView,
    is_reversed: bool,
    is_shadow: bool,
) -> Result<Purpose, Error> {
    let (format, samples) = (depth_format(target)?, target.texture().sample_count());
    Ok(Purpose::Depth { format, samples, is_reversed, is_shadow })
}

fn depth_format(target: &TextureView) -> Result<wgpu::TextureFormat, Error> {
    let (format, usage) = (target.texture().format(), target.texture().usage());
    let is_fit =
        format.has_depth_aspect() && usage.contains(wgpu::TextureUsages::RENDER_ATTACHMENT);
    is_fit.then_some(format).ok_or_else(|| {
        Error::Request(format!("a depth target needs a depth format and the usage RENDER_ATTACHMENT, not {format:?} and {usage:?}"))
    })
}

fn depth_beside<'a>(
    depth: Option<&'a TextureView>,
    color: &TextureView,
) -> Result<&'a TextureView, Error> {
    let shape = |it: &TextureView| {
        (it.texture().width(), it.texture().height(), it.texture().sample_count())
    };
    depth.filter(|depth| shape(depth) == shape(color)).ok_or_else(|| {
        Error::Request("meshes, tubes, surfaces and bodies need a depth with the size and the samples of the colour target".into())
    })
}
