//! What is written over the picture: errors, warnings, progress and legends.

use std::time::Duration;

use eframe::egui::text::{LayoutJob, TextFormat};
use eframe::egui::{self, Align, Color32, Layout, Rect, RichText, Sense, Ui, UiBuilder, vec2};

use super::viewport::place_in;
use super::{Desk, short};
use crate::studio::{Legend, Picture, Report, heat};

const ERROR: Color32 = Color32::from_rgb(110, 20, 28);
const WARNING: Color32 = Color32::from_rgb(92, 70, 12);
const PLAIN: Color32 = Color32::from_black_alpha(170);
const NOTICE_TIME: Duration = Duration::from_secs(4);
const LEGEND_STEPS: u32 = 48;

pub fn show(ui: &mut Ui, area: Rect, desk: &mut Desk) {
    let corner = |ui: &mut Ui, layout| {
        ui.new_child(UiBuilder::new().max_rect(area.shrink(8.0)).layout(layout))
    };
    let report = &mut *desk.report;
    let top = &mut corner(ui, Layout::top_down(Align::Min));
    if let Some(error) = &report.error
        && is_dismissed(top, error, 0.5 * area.height())
    {
        report.error = None;
    }
    if let Some((notice, since)) = &report.notice
        && let Some(left) = NOTICE_TIME.checked_sub(since.elapsed())
    {
        label(top, PLAIN, notice);
        top.ctx().request_repaint_after(left);
    }
    progress(report).inspect(|text| label(top, PLAIN, text));

    let Some(picture) = &report.picture else { return };
    let bottom = &mut corner(ui, Layout::bottom_up(Align::Min));
    picture.statistics.warnings.iter().take(3).for_each(|text| label(bottom, WARNING, text));
    picture.legends.iter().for_each(|it| legend(bottom, it));
    let pointer = ui.input(|input| input.pointer.hover_pos()).filter(|it| area.contains(*it));
    let value = pointer.and_then(|pointer| value_at(picture, place_in(area, pointer)));
    value.inspect(|value| label(bottom, PLAIN, &format!("{} here", short((*value).into()))));
}

fn progress(report: &Report) -> Option<String> {
    match report {
        Report { loading: Some(name), .. } => Some(format!("Loading {name}…")),
        Report { time, reached, .. } if *time > reached + 0.2 => {
            Some(format!("Simulating… {reached:.1} of {time:.1} s"))
        }
        Report { catalog: None, .. } => Some("Open a file with Ctrl + O, or drop one here.".into()),
        _ => None,
    }
}

fn card(fill: Color32) -> egui::Frame {
    egui::Frame::new().fill(fill).corner_radius(4).inner_margin(6)
}

fn label(ui: &mut Ui, fill: Color32, text: &str) {
    let label = egui::Label::new(RichText::new(text).color(Color32::WHITE)).selectable(false);
    card(fill).show(ui, |ui| ui.add(label));
}

fn is_dismissed(ui: &mut Ui, text: &str, tallest: f32) -> bool {
    let shown = card(ERROR).show(ui, |ui| {
        ui.horizontal_top(|ui| {
            let is_closed = ui.small_button("×").clicked();
            let text = egui::Label::new(marked(text));
            let area = egui::ScrollArea::vertical().max_height(tallest);
            area.show(ui, |ui| ui.add(text.wrap()));
            is_closed
        })
    });
    shown.inner.inner
}

/// A line of carets would part from its words when they wrap, so the words are lit instead.
fn marked(text: &str) -> LayoutJob {
    let plain = TextFormat::simple(egui::FontId::monospace(12.0), Color32::WHITE);
    let lit = TextFormat { color: Color32::BLACK, background: Color32::GOLD, ..plain.clone() };
    let (mut job, mut lines) = (LayoutJob::default(), text.lines().peekable());
    while let Some(line) = lines.next() {
        let is_carets =
            |next: &&str| next.ends_with('^') && next.trim_start().chars().all(|it| it == '^');
        let carets = lines.next_if(is_carets).unwrap_or_default();
        let [start, end] = [carets.trim_end_matches('^'), carets]
            .map(|lead| line.char_indices().nth(lead.len()).map_or(line.len(), |(at, _)| at));
        job.append(&line[..start], 0.0, plain.clone());
        job.append(&line[start..end], 0.0, lit.clone());
        job.append(&line[end..], 0.0, plain.clone());
        job.append(if lines.peek().is_some() { "\n" } else { "" }, 0.0, plain.clone());
    }
    job
}

fn legend(ui: &mut Ui, Legend { title, range }: &Legend) {
    let [low, high] = range.map(|end| short(end.into()));
    card(PLAIN).show(ui, |ui| {
        ui.horizontal(|ui| {
            ui.strong(title);
            ui.label(low);
            let (bar, _) =
                ui.allocate_exact_size(vec2(3.0 * LEGEND_STEPS as f32, 12.0), Sense::hover());
            for step in 0..LEGEND_STEPS {
                let [red, green, blue] = heat(step as f32 / (LEGEND_STEPS - 1) as f32);
                let part = bar.with_min_x(bar.min.x + 3.0 * step as f32);
                ui.painter().rect_filled(part, 0.0, Color32::from_rgb(red, green, blue));
            }
            ui.label(high);
        });
    });
}

fn value_at(picture: &Picture, place: glam::Vec2) -> Option<f32> {
    let [width, height] = picture.size;
    let [x, y] = [(place.x, width), (place.y, height)]
        .map(|(it, side)| ((it * side as f32) as u32).min(side - 1));
    picture.values.get((y * width + x) as usize).copied().filter(|value| !value.is_nan())
}
