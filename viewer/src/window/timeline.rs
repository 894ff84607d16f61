//! Play, pause, step, loop, speed, seed and the scrubber.

use eframe::egui::{self, Align, DragValue, Key, Layout, Slider, Ui};

use super::Desk;
use crate::cli::MAX_SECONDS;
use crate::scene::STEPS_PER_SECOND;

pub fn show(ui: &mut Ui, desk: &mut Desk) {
    ui.add_space(4.0);
    ui.horizontal(|ui| {
        let mut time = desk.report.time;
        transport(ui, desk, &mut time);
        ui.add_sized(
            [64.0, 18.0],
            DragValue::new(&mut time).speed(0.01).fixed_decimals(2).suffix(" s"),
        );
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let wishes = &mut *desk.wishes;
            ui.add(DragValue::new(&mut wishes.seed).speed(0.05).prefix("Seed "));
            ui.add(
                DragValue::new(&mut wishes.speed).range(0.01..=8.0).speed(0.01).prefix("Speed "),
            );
            ui.toggle_value(&mut wishes.loops, "Loop");
            let end = DragValue::new(&mut wishes.end).range(0.1..=MAX_SECONDS);
            ui.add(end.clamp_existing_to_range(false).speed(0.1).prefix("of ").suffix(" s"));
            ui.spacing_mut().slider_width = ui.available_width().max(0.0);
            let scrubber = Slider::new(&mut time, 0.0..=wishes.end.max(0.01))
                .clamping(egui::SliderClamping::Edits);
            ui.add(scrubber.smart_aim(false).show_value(false));
        });
        if time != desk.report.time {
            let time = (time.clamp(0.0, MAX_SECONDS) * STEPS_PER_SECOND).round() / STEPS_PER_SECOND;
            desk.wishes.end = desk.wishes.end.max(time);
            desk.wishes.is_playing &= time == 0.0;
            desk.report.time = time;
            desk.wishes.seek = Some(time);
        }
    });
    ui.add_space(2.0);
}

fn transport(ui: &mut Ui, desk: &mut Desk, time: &mut f64) {
    let steps = if ui.input(|input| input.modifiers.shift) { 10.0 } else { 1.0 };
    let play = if desk.wishes.is_playing { "⏸" } else { "▶" };
    let [start, back, play, on] = [
        ("⏮", Key::Home, "To the start (Home)"),
        ("⏴", Key::ArrowLeft, "A step back (left arrow)"),
        (play, Key::Space, "Play or pause (Space)"),
        ("⏵", Key::ArrowRight, "A step on (right arrow)"),
    ]
    .map(|(label, key, hint)| {
        let button = ui.add_sized([28.0, 18.0], egui::Button::new(label)).on_hover_text(hint);
        button.clicked() || desk.pressed(ui, key)
    });
    *time += (f64::from(on) - f64::from(back)) * steps / STEPS_PER_SECOND;
    desk.wishes.is_playing ^= play;
    if start || (play && desk.wishes.is_playing && *time >= desk.wishes.end) {
        *time = 0.0;
    }
}
