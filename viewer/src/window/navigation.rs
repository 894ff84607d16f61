//! Moves the camera, with the bindings of Houdini, Maya and game editors.

use eframe::egui::{self, Key, PointerButton, Response, Ui};
use glam::{Quat, Vec2, Vec3};

use crate::scene::Camera;

/// Radians for a drag over the picture's height.
const TURN: f32 = 3.0;
/// From the horizon. At the poles, up has no direction.
const STEEPEST: f32 = 1.55;
/// For each point of the wheel, as a logarithm.
const WHEEL: f32 = 0.003;
/// In distances to the target a second.
const FLIGHT: f32 = 0.7;
const FLIGHT_KEYS: [[Key; 2]; 3] = [[Key::A, Key::D], [Key::Q, Key::E], [Key::S, Key::W]];

const KEYS: [(&str, &str); 14] = [
    ("Orbit", "Left drag; with another tool, Alt + left drag"),
    ("Pan", "Middle drag, or Shift + left drag"),
    ("Zoom", "Wheel, or Alt + right drag"),
    ("Fly", "Hold the right button: W A S D, Q and E; Shift is faster"),
    ("Orbit about a place", "Double click"),
    ("Frame the effect", "F"),
    ("The stage's camera", "C"),
    ("Look, shoot, probe", "1, 2, 3"),
    ("Play or pause", "Space"),
    ("Step", "Left and right arrows; ten with Shift"),
    ("To the start", "Home"),
    ("Open, save, reload", "Ctrl + O, S, R"),
    ("Screenshot, export", "Ctrl + P, E"),
    ("A slider's value from the file", "Click its name"),
];

pub fn help(ui: &mut Ui) {
    egui::Grid::new("keys").striped(true).show(ui, |ui| {
        for (action, keys) in KEYS {
            ui.label(action);
            ui.add(egui::Label::new(egui::RichText::new(keys).strong()).extend());
            ui.end_row();
        }
    });
}

/// Nothing if the user does not move it. `has_left` says whether a plain left drag is the camera's.
pub fn moved(ui: &Ui, area: &Response, mut camera: Camera, has_left: bool) -> Option<Camera> {
    let (before, modifiers) = (camera, ui.input(|input| input.modifiers));
    let drag = Vec2::from(<[f32; 2]>::from(area.drag_delta())) / area.rect.height().max(1.0);
    let [left, middle, right] =
        [PointerButton::Primary, PointerButton::Middle, PointerButton::Secondary]
            .map(|button| area.dragged_by(button) && drag != Vec2::ZERO);
    let is_flying = area.is_pointer_button_down_on() && ui.input(|it| it.pointer.secondary_down());
    if middle || (left && modifiers.shift) {
        pan(&mut camera, drag);
    } else if left && (has_left || modifiers.alt) {
        camera.position = camera.target - turned(camera.target - camera.position, drag);
    } else if right && modifiers.alt {
        zoom(&mut camera, -2.0 * (drag.x + drag.y));
    } else if right {
        camera.target = camera.position + turned(camera.target - camera.position, 0.4 * drag);
    }
    if is_flying {
        fly(ui, &mut camera);
    }
    let wheel = ui.input(|input| WHEEL * input.smooth_scroll_delta.y + input.zoom_delta().ln());
    if area.hovered() && wheel != 0.0 {
        zoom(&mut camera, -wheel);
    }
    (camera != before && camera.distance().is_normal()).then_some(camera)
}

fn turned(forward: Vec3, drag: Vec2) -> Vec3 {
    let [right, _, ahead] = Camera::axes(forward);
    let pitch = ahead.y.clamp(-1.0, 1.0).asin();
    let tilt = (pitch - TURN * drag.y).clamp(-STEEPEST, STEEPEST) - pitch;
    Quat::from_rotation_y(-TURN * drag.x) * Quat::from_axis_angle(right, tilt) * forward
}

/// What lies at the target follows the pointer.
fn pan(camera: &mut Camera, drag: Vec2) {
    let [right, up, _] = Camera::axes(camera.target - camera.position);
    shift(camera, camera.height_at(camera.distance()) * (drag.y * up - drag.x * right));
}

fn zoom(camera: &mut Camera, logarithm: f32) {
    // Any nearer, and an `f32` no longer tells the two apart.
    let nearest = 1e-4 * (1.0 + camera.target.length());
    let distance = (camera.distance() * logarithm.exp()).clamp(nearest, nearest.max(1e7));
    camera.position = camera.target + distance * (camera.position - camera.target).normalize();
}

fn fly(ui: &Ui, camera: &mut Camera) {
    let [right, _, ahead] = Camera::axes(camera.target - camera.position);
    let way = ui.input(|input| {
        let along = |([back, on], axis): ([Key; 2], Vec3)| {
            (f32::from(input.key_down(on)) - f32::from(input.key_down(back))) * axis
        };
        let way: Vec3 = FLIGHT_KEYS.into_iter().zip([right, Vec3::Y, ahead]).map(along).sum();
        way * input.stable_dt.min(0.1) * if input.modifiers.shift { 3.0 } else { 1.0 }
    });
    if way != Vec3::ZERO {
        shift(camera, FLIGHT * camera.distance() * way);
        ui.ctx().request_repaint();
    }
}

fn shift(camera: &mut Camera, way: Vec3) {
    camera.position += way;
    camera.target += way;
}

#[test]
fn a_drag_carries_the_scene_along_and_stops_short_of_the_poles() {
    let mut camera = Camera::default();
    let forward = turned(camera.target - camera.position, Vec2::new(0.1, 9.0));
    assert!((forward.length() - 5.0).abs() < 1e-4 && forward.x > 0.0);
    assert!(((forward.y / 5.0).asin() + STEEPEST).abs() < 1e-3);

    pan(&mut camera, Vec2::new(0.25, 0.1));
    let seen = camera.position + 5.0 * camera.ray(Vec2::new(0.75, 0.6), [100, 100]);
    assert!(seen.length() < 1e-5, "{seen}");
}
