//! The picture, and what the pointer does in it.

use std::sync::Arc;

use eframe::egui::{self, Color32, CursorIcon, Key, Pos2, Rect, Response, Sense, Ui};
use glam::Vec2;

use super::{Desk, choose, navigation};
use crate::studio::{Picture, Request};

/// Pixels a side, which every device supports.
const LARGEST: f32 = 4096.0;

#[derive(Default)]
pub struct Viewport {
    tool: Tool,
    shown: Option<(Arc<Picture>, egui::TextureHandle)>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Tool {
    #[default]
    Look,
    Shoot,
    Probe,
}

impl Viewport {
    pub fn tools(&mut self, ui: &mut Ui, desk: &mut Desk) {
        for (tool, key, label, hint) in [
            (Tool::Look, Key::Num1, "Look", "Drag to orbit (1)"),
            (Tool::Shoot, Key::Num2, "Shoot", "Click to send an event and blast the air (2)"),
            (Tool::Probe, Key::Num3, "Probe", "Drag a ball through the fog (3)"),
        ] {
            let button = ui.selectable_label(self.tool == tool, label).on_hover_text(hint);
            if button.clicked() || desk.pressed(ui, key) {
                self.tool = tool;
            }
        }
        ui.separator();
        if ui.button("Frame").on_hover_text("Fit the effect (F)").clicked()
            || desk.pressed(ui, Key::F)
        {
            desk.requests.push(Request::Frame);
        }
        let own = ui.selectable_label(desk.wishes.camera.is_none(), "Stage camera");
        if own.on_hover_text("Look through the file's camera (C)").clicked()
            || desk.pressed(ui, Key::C)
        {
            desk.wishes.camera = None;
        }
        ui.separator();
        if desk.report.has_acts {
            let button =
                ui.button("Forget shots").on_hover_text("Shots and the probe replay until then");
            desk.requests.extend(button.clicked().then_some(Request::ForgetActs));
        }
        let Some(catalog) = desk.report.catalog.clone() else { return };
        if self.tool == Tool::Shoot && !catalog.events.is_empty() {
            ui.label("Sends");
            let events = catalog.events.iter().map(|name| (Some(name.clone()), name));
            choose(ui, "event", &mut desk.wishes.event, events);
        } else if self.tool != Tool::Look && !catalog.is_stirred {
            ui.weak("Nothing feels it")
                .on_hover_text("Add an atmosphere, collide-world or air_velocity.");
        }
    }

    /// Returns where it lies.
    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk) -> Rect {
        let area = ui.allocate_rect(ui.max_rect(), Sense::CLICK | Sense::DRAG);
        let pixels = area.rect.size() * ui.pixels_per_point();
        let largest = LARGEST.min(ui.input(|input| input.max_texture_side) as f32);
        let pixels = pixels * (largest / pixels.max_elem()).min(1.0);
        desk.wishes.size = [pixels.x, pixels.y].map(|side| side.round() as u32);

        ui.painter().rect_filled(area.rect, 0.0, Color32::BLACK);
        if let Some(picture) = desk.report.picture.clone() {
            self.paint(ui, area.rect, &picture);
            let camera = desk.wishes.camera.unwrap_or(picture.camera);
            let moved = navigation::moved(ui, &area, camera, self.tool != Tool::Probe);
            desk.wishes.camera = moved.or(desk.wishes.camera);
            self.use_tool(ui, &area, desk);
        }
        area.rect
    }

    fn paint(&mut self, ui: &Ui, area: Rect, picture: &Arc<Picture>) {
        let (size, filter) = (picture.size.map(|side| side as usize), egui::TextureOptions::LINEAR);
        let image = || egui::ColorImage::from_rgba_premultiplied(size, &picture.texels);
        let (known, texture) = self.shown.get_or_insert_with(|| {
            (Arc::clone(picture), ui.ctx().load_texture("picture", image(), filter))
        });
        if !Arc::ptr_eq(known, picture) {
            *known = Arc::clone(picture);
            texture.set(image(), filter);
        }
        let whole = Rect::from_min_max(Pos2::ZERO, Pos2::new(1.0, 1.0));
        ui.painter().image(texture.id(), area, whole, Color32::WHITE);
    }

    fn use_tool(&self, ui: &Ui, area: &Response, desk: &mut Desk) {
        let place = area.interact_pointer_pos().map(|pointer| place_in(area.rect, pointer));
        let is_held = area.is_pointer_button_down_on()
            && ui.input(|input| input.pointer.primary_down() && input.modifiers.is_none());
        desk.wishes.probe = place.filter(|_| self.tool == Tool::Probe && is_held);
        let shot = place.filter(|_| self.tool == Tool::Shoot && area.clicked());
        let focus = place.filter(|_| self.tool == Tool::Look && area.double_clicked());
        desk.requests.extend(shot.map(Request::Shoot).into_iter().chain(focus.map(Request::Focus)));
        desk.wishes.is_playing |= shot.or(desk.wishes.probe).is_some();
        if self.tool != Tool::Look && area.hovered() {
            ui.ctx().set_cursor_icon(CursorIcon::Crosshair);
        }
    }
}

/// From 0 to 1.
pub fn place_in(area: Rect, pointer: Pos2) -> Vec2 {
    let share = (pointer - area.min) / area.size();
    Vec2::new(share.x, share.y).clamp(Vec2::ZERO, Vec2::ONE)
}
