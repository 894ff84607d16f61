//! Every attribute of every point, as a table.

use eframe::egui::{ScrollArea, TextStyle, TextWrapMode, Ui};
use usva_ingest::Attribute;

use super::short;
use crate::studio::Report;

/// Characters in a cell.
const WIDTH: usize = 11;
/// Past this, the scroll position no longer tells rows apart.
const MOST_ROWS: usize = 500_000;

pub fn show(ui: &mut Ui, report: &Report) {
    ui.take_available_space();
    let Some(points) = report.picture.as_ref().and_then(|picture| picture.points.as_ref()) else {
        return;
    };
    let attributes: Vec<_> = points.point_attributes().filter(|it| !it.is_array()).collect();
    let (count, height) = (points.point_count(), ui.text_style_height(&TextStyle::Monospace));
    let first = first_row(ui, count);
    ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
    ScrollArea::horizontal().auto_shrink(false).show(ui, |ui| {
        let heading = line("row".to_owned(), attributes.iter().flat_map(titles));
        ui.label(eframe::egui::RichText::new(heading).monospace().strong());
        let rows = (count - first).min(MOST_ROWS);
        ScrollArea::vertical().auto_shrink(false).show_rows(ui, height, rows, |ui, rows| {
            for row in rows.map(|row| first + row) {
                ui.monospace(line(
                    row.to_string(),
                    attributes.iter().flat_map(|it| cells(it, row)),
                ));
            }
        });
    });
}

/// The user's choice, if there are too many to scroll through.
fn first_row(ui: &mut Ui, count: usize) -> usize {
    let id = ui.id().with("first row");
    let mut first = ui.data(|data| data.get_temp(id)).filter(|_| count > MOST_ROWS).unwrap_or(0);
    ui.horizontal(|ui| {
        ui.label(format!("{count} points"));
        if count > MOST_ROWS {
            let drag = eframe::egui::DragValue::new(&mut first).range(0..=count - 1);
            ui.add(drag.speed(1000).prefix("from row "));
        }
    });
    ui.data_mut(|data| data.insert_temp(id, first));
    first
}

/// A long title widens its column.
fn line(first: String, cells: impl Iterator<Item = (usize, String)>) -> String {
    cells.fold(format!("{first:>8}"), |line, (width, it)| format!("{line} {it:>width$.width$}"))
}

fn titles(attribute: &Attribute) -> Vec<(usize, String)> {
    let (name, width) = (attribute.name(), attribute.width());
    let title = |part: usize| match width {
        1 => name.to_owned(),
        2..=4 => format!("{name}.{}", ['x', 'y', 'z', 'w'][part]),
        _ => format!("{name}.{part}"),
    };
    (0..width).map(|part| (cell_width(attribute), title(part))).collect()
}

fn cells(attribute: &Attribute, row: usize) -> Vec<(usize, String)> {
    let text = |value: f64| match attribute.string(value as i32) {
        Some(text) if attribute.is_string() => text.to_owned(),
        _ if attribute.is_integer() => value.to_string(),
        _ => short(value),
    };
    attribute.to_f64(row..row + 1).into_iter().map(|it| (cell_width(attribute), text(it))).collect()
}

fn cell_width(attribute: &Attribute) -> usize {
    WIDTH.max(attribute.name().chars().count() + 3)
}
