//! The window of `usva view`. It only shows a report and edits wishes; `studio` does the work.

mod chooser;
mod controls;
mod documents;
mod inside;
mod navigation;
mod notices;
mod sheet;
mod statistics;
mod timeline;
mod viewport;

use eframe::egui::{self, CentralPanel, Key, Panel, ScrollArea, Ui, ViewportCommand};
use eframe::egui_wgpu::{WgpuSetup, WgpuSetupCreateNew};

use self::documents::Documents;
use self::viewport::Viewport;
use crate::Result;
use crate::studio::{Board, Request, Studio, Subject, Wishes};

const FIRST_SIZE: [f32; 2] = [1280.0, 760.0];
const PANEL_WIDTH: f32 = 330.0;

/// Returns when the window has closed.
pub fn open(subject: Subject, wishes: Wishes) -> Result {
    crate::gpu::adapter()?;
    let mut setup = WgpuSetupCreateNew::without_display_handle();
    setup.instance_descriptor.flags = wgpu::InstanceFlags::empty();
    let mut options = eframe::NativeOptions::default();
    options.viewport =
        options.viewport.with_title("Usva").with_app_id("usva").with_inner_size(FIRST_SIZE);
    options.wgpu_options.wgpu_setup = WgpuSetup::CreateNew(setup);
    // The picture has its own.
    options.dithering = false;
    let create = |context: &eframe::CreationContext| {
        let context = context.egui_ctx.clone();
        context.set_theme(egui::Theme::Dark);
        context.all_styles_mut(|style| {
            style.animation_time = 0.0;
            style.visuals.slider_trailing_fill = true;
            style.visuals.text_cursor.blink = false;
        });
        let studio = Studio::start(wishes, move || context.request_repaint());
        let (viewport, documents, title) = Default::default();
        let first = Some(subject);
        Ok(Box::new(Window { studio, first, viewport, documents, title, tab: Tab::Controls }) as _)
    };
    Ok(eframe::run_native("usva", options, Box::new(create)).map_err(|error| error.to_string())?)
}

struct Window {
    studio: Studio,
    /// It opens once the picture's shape is known, for which it may be framed.
    first: Option<Subject>,
    viewport: Viewport,
    documents: Documents,
    tab: Tab,
    title: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Controls,
    Inside,
    Statistics,
}

/// What every part of the window works on.
struct Desk<'a> {
    wishes: &'a mut Wishes,
    report: &'a mut crate::studio::Report,
    requests: Vec<Request>,
    /// False while a dialog or a text field takes the keys.
    has_keys: bool,
}

impl Desk<'_> {
    fn pressed(&self, ui: &Ui, key: Key) -> bool {
        self.has_keys && ui.input(|input| input.key_pressed(key) && !input.modifiers.command)
    }
}

impl eframe::App for Window {
    fn logic(&mut self, context: &egui::Context, _: &mut eframe::Frame) {
        if context.input(|input| input.viewport().visible() == Some(false)) {
            self.studio.board.lock().wishes.size = [0; 2];
        }
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let board = self.studio.board.clone();
        let Board { wishes, report } = &mut *board.lock();
        let before = wishes.clone();
        let has_keys = !ui.ctx().egui_wants_keyboard_input() && !self.documents.is_asking();
        let mut desk = Desk { wishes, report, requests: Vec::new(), has_keys };
        desk.wishes.is_adjusting = ui.ctx().dragged_id().is_some();
        self.lay_out(ui, &mut desk);

        let title = documents::title(&desk);
        if std::mem::replace(&mut self.title, title.clone()) != title {
            ui.ctx().send_viewport_cmd(ViewportCommand::Title(title));
        }
        let requests = self.first.take().map(Request::Open).into_iter().chain(desk.requests);
        requests.for_each(|request| self.studio.request(request));
        if *wishes != before {
            self.studio.wake();
        }
    }
}

impl Window {
    fn lay_out(&mut self, ui: &mut Ui, desk: &mut Desk) {
        Panel::top("menu").show(ui, |ui| {
            egui::MenuBar::new().ui(ui, |ui| {
                self.documents.menu(ui, desk);
                ui.menu_button("Keys", navigation::help);
                ui.separator();
                self.viewport.tools(ui, desk);
                if desk.report.picture.is_some()
                    && !desk.report.is_settled
                    && !desk.wishes.is_playing
                {
                    ui.weak("Refining…");
                }
            });
        });
        Panel::bottom("timeline").show(ui, |ui| timeline::show(ui, desk));
        Panel::right("panel")
            .default_size(PANEL_WIDTH)
            .min_size(PANEL_WIDTH)
            .show(ui, |ui| self.panel(ui, desk));
        if desk.wishes.inside.shows_sheet {
            let panel = Panel::bottom("sheet").resizable(true).default_size(200.0).min_size(120.0);
            panel.show(ui, |ui| sheet::show(ui, desk.report));
        }
        CentralPanel::no_frame().show(ui, |ui| {
            let area = self.viewport.show(ui, desk);
            notices::show(ui, area, desk);
        });
        self.documents.dialogs(ui, desk);
    }

    fn panel(&mut self, ui: &mut Ui, desk: &mut Desk) {
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            ui.selectable_value(&mut self.tab, Tab::Controls, "Controls");
            ui.selectable_value(&mut self.tab, Tab::Inside, "Inside");
            ui.selectable_value(&mut self.tab, Tab::Statistics, "Statistics");
        });
        ui.separator();
        let area = ScrollArea::vertical().id_salt(self.tab as u8).auto_shrink(false);
        area.show(ui, |ui| match (self.tab, desk.report.catalog.clone()) {
            (_, None) => {}
            (Tab::Controls, Some(catalog)) => controls::show(ui, &catalog, desk.wishes),
            (Tab::Inside, Some(catalog)) => inside::show(ui, &catalog, desk),
            (Tab::Statistics, Some(catalog)) => statistics::show(ui, &catalog, desk.report),
        });
    }
}

/// A drop-down list. Each choice comes with its label.
fn choose<T: PartialEq, L: AsRef<str>>(
    ui: &mut Ui,
    id: &str,
    chosen: &mut T,
    choices: impl IntoIterator<Item = (T, L)>,
) {
    let choices: Vec<_> = choices.into_iter().collect();
    let label = choices.iter().find(|(it, _)| it == chosen).map(|(_, it)| it.as_ref().to_owned());
    let list = egui::ComboBox::from_id_salt(id).selected_text(label.unwrap_or_default());
    list.height(400.0).show_ui(ui, |ui| {
        for (value, label) in choices {
            ui.selectable_value(chosen, value, label.as_ref());
        }
    });
}

/// At most four significant digits.
fn short(number: f64) -> String {
    let rounded: f64 = format!("{number:.3e}").parse().unwrap_or(number);
    let is_plain = rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs());
    if is_plain { rounded.to_string() } else { format!("{rounded:e}") }
}
