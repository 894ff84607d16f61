//! Sliders for parameters, media, lights and the picture, and the picks for bare points.

use eframe::egui::{self, DragValue, Grid, RichText, Slider, SliderClamping, Ui};

use super::{choose, short};
use crate::scene::auto::{Mode, Picks, Scan};
use crate::studio::{Catalog, Edits, Kind, Knob, Section, Wishes};

const NAME_WIDTH: f32 = 112.0;
const SLIDER_WIDTH: f32 = 125.0;
/// With more nodes than this in a section, each starts folded.
const OPEN_GROUPS: usize = 2;

pub fn show(ui: &mut Ui, catalog: &Catalog, wishes: &mut Wishes) {
    ui.spacing_mut().slider_width = SLIDER_WIDTH;
    if let Some(picks) = &catalog.picks {
        section(ui, "Points", |ui| scan(ui, picks, &mut wishes.scan));
    }
    for (wanted, title) in [
        (Section::Parameters, "Parameters"),
        (Section::Medium, "Medium"),
        (Section::Lights, "Lights"),
        (Section::Picture, "Picture"),
    ] {
        let knobs: Vec<_> = catalog.knobs.iter().filter(|knob| knob.section == wanted).collect();
        if !knobs.is_empty() {
            section(ui, title, |ui| groups(ui, &knobs, wishes));
        }
    }
}

fn section(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    let header = egui::CollapsingHeader::new(RichText::new(title).strong());
    header.default_open(true).show_unindented(ui, contents);
    ui.separator();
}

fn rows(ui: &mut Ui, id: &str, contents: impl FnOnce(&mut Ui)) {
    Grid::new(id).num_columns(2).min_col_width(NAME_WIDTH).show(ui, contents);
}

fn groups(ui: &mut Ui, knobs: &[&Knob], wishes: &mut Wishes) {
    let groups: Vec<_> = knobs.chunk_by(|a, b| a.group == b.group).collect();
    for (number, knobs) in groups.iter().enumerate() {
        let name = knobs[0].group.as_str();
        let mut contents = |ui: &mut Ui| {
            rows(ui, name, |ui| knobs.iter().for_each(|knob| row(ui, knob, &mut wishes.edits)));
            if name == "camera" {
                keep_view(ui, knobs, wishes);
            }
        };
        if ["param", "stage"].contains(&name) {
            contents(ui);
        } else {
            let is_open = number == 0 || groups.len() <= OPEN_GROUPS;
            egui::CollapsingHeader::new(name).default_open(is_open).show_unindented(ui, contents);
        }
    }
}

fn keep_view(ui: &mut Ui, knobs: &[&Knob], wishes: &mut Wishes) {
    let find = |name| knobs.iter().find(|knob| knob.name == name);
    let Some((position, target)) = find("position").zip(find("target")) else { return };
    let button = egui::Button::new("Move it to this view");
    if ui.add_enabled(wishes.camera.is_some(), button).clicked()
        && let Some(camera) = wishes.camera.take()
    {
        let scale = 10f64.powf(3.0 - f64::from(camera.distance()).log10().floor());
        for (knob, place) in [(position, camera.position), (target, camera.target)] {
            let rounded =
                place.to_array().map(|it| ((f64::from(it) * scale).round() / scale) as f32);
            wishes.edits.insert(knob.id(), rounded.into());
        }
    }
}

fn row(ui: &mut Ui, knob: &Knob, edits: &mut Edits) {
    let (id, [least, most]) = (knob.id(), knob.limits);
    let before = edits.get(&id).unwrap_or(&knob.value).clone();
    let mut value = before.clone();
    if name(ui, &knob.name, &hint(knob), before != knob.value) {
        value.clone_from(&knob.value);
    }
    ui.horizontal(|ui| match (&knob.kind, &mut value[..]) {
        (Kind::Choice(names), [row]) => choose(ui, &id, row, (0..).map(|it| it as f32).zip(names)),
        (Kind::Flag, flags) => flags.iter_mut().for_each(|flag| {
            let mut is_set = *flag != 0.0;
            ui.checkbox(&mut is_set, "");
            *flag = is_set.into();
        }),
        (_, [only]) => drop(ui.add(slider(knob, only))),
        (_, numbers) => vector(ui, knob, numbers),
    });
    ui.end_row();
    if value != before {
        for (new, old) in value.iter_mut().zip(&before).filter(|(new, old)| **new != **old) {
            *new = if new.is_finite() { new.clamp(least, most) } else { *old };
        }
        edits.insert(id.clone(), value);
        edits.retain(|known, value| *known != id || *value != knob.value);
    }
}

/// True if it is clicked, which takes a change back.
fn name(ui: &mut Ui, name: &str, hint: &str, is_changed: bool) -> bool {
    let color = if is_changed { ui.visuals().warn_fg_color } else { ui.visuals().text_color() };
    let label = egui::Label::new(RichText::new(name).color(color)).selectable(false);
    let undo = if is_changed { "\nClick to take the change back." } else { "" };
    let (label, hint) = (ui.add(label.sense(egui::Sense::CLICK)), format!("{hint}{undo}"));
    if hint.is_empty() { label.clicked() } else { label.on_hover_text(hint.trim()).clicked() }
}

fn hint(knob: &Knob) -> String {
    let range = match knob.limits {
        _ if matches!(knob.kind, Kind::Choice(_) | Kind::Flag) => String::new(),
        [f32::MIN, f32::MAX] => String::new(),
        [least, f32::MAX] => format!("{least} or more"),
        [f32::MIN, most] => format!("{most} or less"),
        [least, most] => format!("From {least} to {most}"),
    };
    format!("{}\n{range}", knob.doc).trim().to_owned()
}

/// Where a value has no limit, its slider ends at a few times the file's. Any may be typed.
fn slider<'a>(knob: &Knob, value: &'a mut f32) -> Slider<'a> {
    const OPEN: f32 = 1e7;
    let ([least, most], own) = (knob.limits, knob.value[0]);
    let reach = if own == 0.0 { 4.0 } else { 4.0 * own.abs() };
    let open_low = if own > 0.0 { 0.0 } else { -reach };
    let low = if least > -OPEN { least } else { open_low };
    let high = if most < OPEN { most } else { reach.max(low + 1e-6) };
    let slider = Slider::new(value, low..=high).clamping(SliderClamping::Never);
    let slider = slider.custom_formatter(|number, _| short(number));
    if knob.kind == Kind::Whole { slider.integer() } else { slider }
}

fn vector(ui: &mut Ui, knob: &Knob, numbers: &mut [f32]) {
    let size = knob.value.iter().fold(0.0, |size, number| number.abs().max(size));
    ui.spacing_mut().item_spacing.x = 3.0;
    if let (Kind::Color, Ok(color)) = (&knob.kind, <&mut [f32; 3]>::try_from(&mut *numbers)) {
        // The picker stops at one, so it keeps the brightness of a light that is above that.
        let gain = color.iter().copied().fold(1.0, f32::max);
        let mut hue = color.map(|channel| channel / gain);
        if ui.color_edit_button_rgb(&mut hue).changed() {
            *color = hue.map(|it| short((it * gain).into()).parse().unwrap_or(it));
        }
    }
    for number in numbers {
        let drag = DragValue::new(number).speed(if size > 0.0 { 0.005 * size } else { 0.01 });
        let drag = drag.custom_formatter(|number, _| short(number));
        ui.add(if knob.kind == Kind::Whole { drag.max_decimals(0) } else { drag });
        if knob.kind == Kind::Whole {
            *number = number.round();
        }
    }
}

fn scan(ui: &mut Ui, picks: &Picks, scan: &mut Scan) {
    ui.horizontal(|ui| {
        for (mode, label) in
            [(Mode::Points, "Points"), (Mode::Fog, "Fog"), (Mode::Surface, "Surface")]
        {
            ui.selectable_value(&mut scan.mode, mode, label);
        }
    });
    let size = f64::from(picks.size.max(picks.radius));
    rows(ui, "scan", |ui| {
        for (label, hint, chosen, picked, range) in [
            (
                "radius",
                "Metres. A dot has 0.4 of it",
                &mut scan.radius,
                picks.radius,
                3e-4 * size..=0.3 * size,
            ),
            ("voxel", "Metres", &mut scan.voxel, picks.voxel, 5e-4 * size..=0.05 * size),
            ("density", "Times what was picked", &mut scan.density, 1.0, 0.03..=30.0),
        ] {
            if scan.mode == Mode::Points && label != "radius" {
                continue;
            }
            if name(ui, label, hint, chosen.is_some()) {
                *chosen = None;
            }
            let mut value = chosen.unwrap_or(picked.into());
            let slider =
                Slider::new(&mut value, range).logarithmic(true).clamping(SliderClamping::Never);
            if ui.add(slider.custom_formatter(|number, _| short(number))).changed() && value > 0.0 {
                *chosen = Some(value.clamp(1e-9, 1e9));
            }
            ui.end_row();
        }
        ui.label("colour");
        let names = picks.attributes.iter().map(|name| (Some(name.clone()), name.as_str()));
        let plain = [(None, "The file's own"), (Some(String::new()), "None")];
        choose(ui, "colour", &mut scan.color, plain.into_iter().chain(names));
    });
}
