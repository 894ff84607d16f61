//! Time per pass, counts, memory and warnings.

use eframe::egui::{Grid, ProgressBar, Ui};

use crate::studio::{Catalog, Report, Statistics};

pub fn show(ui: &mut Ui, catalog: &Catalog, report: &Report) {
    let Some(picture) = &report.picture else { return };
    let Statistics { size: [width, height], passes, counts, warnings } = &picture.statistics;
    ui.label(&catalog.adapter);
    ui.label(format!(
        "{width} x {height} pixels{}",
        if report.is_settled { "" } else { ", a draft" }
    ));
    ui.separator();
    let total: f32 = passes.iter().map(|(_, time)| time.as_secs_f32()).sum();
    Grid::new("passes").num_columns(3).min_col_width(70.0).show(ui, |ui| {
        for (pass, time) in passes {
            ui.label(*pass);
            ui.monospace(format!("{:8.2} ms", 1e3 * time.as_secs_f32()));
            let bar = ProgressBar::new(time.as_secs_f32() / total.max(1e-9));
            ui.add(bar.desired_height(8.0).corner_radius(0));
            ui.end_row();
        }
    });
    ui.weak(match passes[..] {
        [] => "This adapter does not time its passes.",
        _ => "GPU time of one step and one exposure.",
    });
    ui.separator();
    Grid::new("counts").num_columns(2).min_col_width(120.0).show(ui, |ui| {
        for (name, count) in counts {
            ui.label(*name);
            ui.monospace(count);
            ui.end_row();
        }
    });
    for warning in warnings.iter().chain(&catalog.warnings) {
        ui.separator();
        ui.colored_label(ui.visuals().warn_fg_color, warning);
    }
}
