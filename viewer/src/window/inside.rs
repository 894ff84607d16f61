//! The panel that chooses what to see inside a scene.

use eframe::egui::{DragValue, Slider, Ui};

use super::{Desk, choose};
use crate::studio::{Axis, Catalog, Inside, Map, Quantity, Report};

pub fn show(ui: &mut Ui, catalog: &Catalog, desk: &mut Desk) {
    let inside = &mut desk.wishes.inside;
    if catalog.instances > 1 {
        ui.add(
            DragValue::new(&mut inside.instance)
                .range(0..=catalog.instances - 1)
                .prefix("Instance "),
        );
        ui.separator();
    }
    if !catalog.points.is_empty() {
        points(ui, catalog, desk.report, inside);
        ui.separator();
    }
    ui.strong("Outlines");
    ui.horizontal_wrapped(|ui| {
        ui.checkbox(&mut inside.shows_bricks, "Bricks");
        if catalog.grids.contains(&inside.points) {
            ui.checkbox(&mut inside.shows_cells, "Neighbour grid");
        }
        ui.checkbox(&mut inside.shows_colliders, "Colliders")
            .on_hover_text("The stage's solids. A slice shows a field");
    });
    ui.separator();
    map(ui, catalog, inside);
    ui.separator();
    fog(ui, catalog, inside);
}

fn points(ui: &mut Ui, catalog: &Catalog, report: &Report, inside: &mut Inside) {
    ui.horizontal(|ui| {
        ui.strong("Points");
        choose(ui, "points", &mut inside.points, catalog.points.iter().map(|it| (it.clone(), it)));
    });
    ui.horizontal(|ui| {
        ui.checkbox(&mut inside.shows_dots, "Dots");
        ui.checkbox(&mut inside.shows_curves, "Curves");
        ui.checkbox(&mut inside.shows_sheet, "Spreadsheet");
    });
    let points = report.picture.as_ref().and_then(|picture| picture.points.as_ref());
    if let Some(points) = points.filter(|_| inside.shows_dots) {
        ui.horizontal(|ui| {
            ui.label("Colour by");
            let plain = points.point_attributes().filter(|it| !it.is_array());
            let names = plain.map(|it| (it.name().to_owned(), it.name()));
            let choices = [(String::new(), "Nothing")].into_iter().chain(names);
            choose(ui, "attribute", &mut inside.attribute, choices);
        });
    }
}

fn map(ui: &mut Ui, catalog: &Catalog, inside: &mut Inside) {
    let slice = |quantity, label| (Map::Slice(quantity), label);
    let mut maps = vec![(Map::None, "None".to_owned())];
    for name in &catalog.volumes {
        maps.push(slice(Quantity::Density(name.clone()), format!("Slice: density of {name}")));
        maps.push(slice(Quantity::Velocity(name.clone()), format!("Slice: speed of {name}")));
    }
    let distance = |name: &String| {
        slice(Quantity::Distance(name.clone()), format!("Slice: distance to {name}"))
    };
    maps.extend(catalog.fields.iter().map(distance));
    maps.push(slice(Quantity::Light, "Slice: light".to_owned()));
    maps.push((Map::SamplesPerRay, "Samples per ray".to_owned()));
    if catalog.has_atmosphere {
        maps.push((Map::FroxelDensity, "Froxels: density".to_owned()));
        maps.push((Map::FroxelLight, "Froxels: light".to_owned()));
    }
    ui.horizontal(|ui| {
        ui.strong("Map");
        choose(ui, "map", &mut inside.map, maps);
    });
    ui.spacing_mut().slider_width = 200.0;
    if matches!(inside.map, Map::Slice(_)) {
        ui.horizontal(|ui| {
            ui.label("Across");
            for (axis, label) in
                [(Axis::View, "The view"), (Axis::X, "X"), (Axis::Y, "Y"), (Axis::Z, "Z")]
            {
                ui.selectable_value(&mut inside.axis, axis, label);
            }
        });
    }
    if !matches!(inside.map, Map::None | Map::SamplesPerRay) {
        ui.add(Slider::new(&mut inside.offset, -1.0..=1.0).text("Depth"));
    }
}

fn fog(ui: &mut Ui, catalog: &Catalog, inside: &mut Inside) {
    ui.horizontal(|ui| {
        ui.strong("Fog");
        if ui.small_button("All").clicked() {
            (inside.hides_atmosphere, inside.hidden_volumes) = Default::default();
        }
        if catalog.has_atmosphere && ui.small_button("Ray-marched alone").clicked() {
            (inside.hides_atmosphere, inside.hidden_volumes) = (true, Default::default());
        }
    });
    let air = catalog.has_atmosphere.then_some(None);
    for volume in air.into_iter().chain(catalog.fogs.iter().map(Some)) {
        let mut is_shown =
            volume.map_or(!inside.hides_atmosphere, |it| !inside.hidden_volumes.contains(it));
        ui.horizontal(|ui| {
            ui.checkbox(&mut is_shown, volume.map_or("The atmosphere's froxels", String::as_str));
            if ui.small_button("Alone").clicked() {
                inside.hidden_volumes = catalog.fogs.iter().cloned().collect();
                (inside.hides_atmosphere, is_shown) = (true, true);
            }
        });
        match volume {
            None => inside.hides_atmosphere = !is_shown,
            Some(name) if is_shown => drop(inside.hidden_volumes.remove(name)),
            Some(name) => drop(inside.hidden_volumes.insert(name.clone())),
        }
    }
}
