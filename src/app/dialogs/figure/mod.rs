//! Exports any figure: a live preview, its size and words, and the command that remakes it.

mod form;
mod preview;

use std::path::PathBuf;

use eframe::egui::{Align, Label, Layout, RichText, ScrollArea, Ui, vec2};
use preview::{Preview, Rendered, image};

use super::files::would_replace;
use crate::app::browse::{PathField, Purpose};
use crate::app::session::Session;
use crate::app::theme;
use crate::app::theme::{GAP, PADDING, Palette};
use crate::app::widgets::{
    Button, Icon, dialog, dialog_buttons, form_row, notice, segmented, subdued,
};
use crate::cli::plot::{ExportFigure, PlotCommandOf, Setup};
use crate::engine::jobs::Asked;
use crate::error::Error;
use crate::figure::file::Format;
use crate::figure::{Look, Stretch, Zoom};
use crate::protocol::plot::{Plot, PlotKind, Use};

const FORM_WIDTH: f32 = 340.0;
const PREVIEW_HEIGHT: f32 = 560.0;
/// The height of the rest of the dialog, with room for a notice.
const AROUND_PREVIEW: f32 = 280.0;

pub struct FigureDialog {
    plot: Plot,
    setup: Setup,
    /// As the window showed the plot.
    zoom: [Option<Stretch>; 2],
    was_log: bool,
    is_zoomed: bool,
    path: PathField,
    preview: Preview,
    writing: Option<ExportFigure>,
    copying: Option<Rendered>,
    outcome: Option<Outcome>,
}

/// What the last export or copy came to.
enum Outcome {
    Done(&'static str),
    /// The file is written, with this flaw.
    Flawed(String),
    Failed(Error),
}

impl FigureDialog {
    /// The size is that of the last export, and the words are the figure's own.
    pub fn new(plot: Plot, zoom: Zoom, session: &Session, last: &LastFigure) -> Self {
        let log = match plot.kind() {
            PlotKind::Matrix | PlotKind::Sizes => session.state().matrix.log,
            kind if kind.uses(Use::ManyRuns) => session
                .state()
                .runs
                .as_ref()
                .is_some_and(|runs| runs.choices.log),
            kind => session.state().rank_plot.log && kind == session.rank_plot_kind(),
        };

        let zoom @ [x_zoom, y_zoom] =
            zoom.map(|stretch| (stretch != Stretch::default()).then(|| stretch.rounded()));
        let setup = Setup {
            title: None,
            x_label: None,
            y_label: None,
            log,
            x_zoom,
            y_zoom,
            ..last.setup.clone()
        };
        let name = plot.kind().name();
        let extension = last
            .path
            .extension()
            .unwrap_or(Format::Svg.extension().as_ref());
        let mut path = PathField::new(Purpose::Save);
        let suggested = last.path.with_file_name(name).with_extension(extension);
        path.set_path(&std::path::absolute(&suggested).unwrap_or(suggested));
        Self {
            plot,
            setup,
            zoom,
            was_log: log,
            is_zoomed: true,
            path,
            preview: Preview::default(),
            writing: None,
            copying: None,
            outcome: None,
        }
    }

    fn look(&self) -> Look {
        self.setup.look(self.plot.kind())
    }

    pub fn show(&mut self, ui: &Ui, session: &Session, last: &mut LastFigure) -> bool {
        let is_written = self.follow_writing(session, last);
        self.follow_copying(ui, session);
        let is_open = dialog(ui, "Export figure", 1040.0, |ui| {
            let height = PREVIEW_HEIGHT
                .min(ui.content_rect().height() - AROUND_PREVIEW)
                .max(120.0);
            ui.horizontal_top(|ui| {
                let size = vec2(
                    (ui.available_width() - FORM_WIDTH - PADDING).max(120.0),
                    height,
                );
                ui.allocate_ui_with_layout(size, Layout::top_down(Align::Center), |ui| {
                    self.preview
                        .show(ui, size, session, &self.plot, self.look())
                });
                ui.add_space(GAP / 2.0);
                ui.vertical(|ui| {
                    form::show(
                        ui,
                        &mut self.setup,
                        &mut self.plot,
                        self.preview.millimetres_high(),
                    );
                    // On another scale, the same fractions are other values.
                    let is_rescaled =
                        self.setup.log != self.was_log && self.plot.kind().uses(Use::LogAxis);
                    form::zoom(
                        ui,
                        &mut self.setup,
                        [self.zoom[0], if is_rescaled { None } else { self.zoom[1] }],
                        &mut self.is_zoomed,
                    );
                });
            });
            ui.add_space(GAP);
            self.show_destination(ui, session);
        });
        is_open && !is_written
    }

    fn show_destination(&mut self, ui: &mut Ui, session: &Session) {
        let is_entered = form_row(ui, "File", |ui| {
            let mut format = self.path.path().and_then(|path| Format::of(&path).ok());
            let choices = [
                (Format::Svg, "SVG"),
                (Format::Pdf, "PDF"),
                (Format::Png, "PNG"),
                (Format::Csv, "CSV data"),
            ];
            if segmented(
                ui,
                &mut format,
                &choices.map(|(format, name)| (Some(format), name)),
            ) && let Some(format) = format
            {
                self.path.set_path(
                    &self
                        .path
                        .path()
                        .unwrap_or("figure".into())
                        .with_extension(format.extension()),
                );
            }
            let before = self.path.path();
            // A path that was picked by browsing only fills the field.
            self.path
                .show(ui, &session.hosts, "File to write")
                .is_some_and(|path| Some(path) == before)
        });
        let path = self.path.path();
        self.show_command(ui, session, path.clone().unwrap_or("figure.svg".into()));
        match &self.outcome {
            Some(Outcome::Failed(error)) => {
                notice(ui, Icon::ERROR, Palette::of(ui).error, &error.to_string())
            }
            Some(Outcome::Flawed(flaw)) => {
                notice(
                    ui,
                    Icon::WARNING,
                    Palette::of(ui).warning,
                    &format!("The file is written, but {flaw}."),
                );
            }
            _ => {}
        }
        let exists = would_replace(session, path.clone());
        dialog_buttons(ui, |ui| {
            let can_write = path.is_some() && self.writing.is_none();
            let is_clicked = ui
                .add_enabled(
                    can_write,
                    Button::primary(if exists { "Replace" } else { "Export" }),
                )
                .clicked();
            if can_write
                && (is_clicked || is_entered)
                && let Some(path) = path
            {
                self.writing = Some(ExportFigure {
                    plot: self.plot.clone(),
                    look: self.look(),
                    dpi: self.setup.dpi,
                    path,
                });
            }
            if ui
                .add(Button::new("Copy image").icon(Icon("copy")))
                .clicked()
            {
                self.copying = Some(Rendered {
                    plot: self.plot.clone(),
                    look: self.look(),
                    dpi: self.setup.dpi,
                });
            }
            match &self.outcome {
                _ if self.writing.is_some() => _ = subdued(ui, "Writing…"),
                Some(Outcome::Done(done)) => _ = subdued(ui, done),
                _ if exists => _ = subdued(ui, "This file exists."),
                _ => {}
            }
        });
    }

    fn show_command(&mut self, ui: &mut Ui, session: &Session, path: PathBuf) {
        let command = match session.jobs.ask((), PlotCommandOf(self.plot.clone())) {
            Asked::Failed(error) => Err(error),
            asked => asked.latest().map_or(Ok(String::new()), |command| {
                command.line(session.state().host.as_ref(), &self.setup, &path)
            }),
        };
        form_row(ui, "Command", |ui| {
            ui.allocate_ui_with_layout(
                vec2(ui.available_width(), 48.0),
                Layout::right_to_left(Align::Min),
                |ui| {
                    let button = ui.add_enabled(
                        command.is_ok(),
                        Button::icon_only(Icon("copy"), "Copy command"),
                    );
                    let text = command.unwrap_or_else(|error| error.to_string());
                    if button.clicked() {
                        ui.copy_text(text.clone());
                        self.outcome = Some(Outcome::Done("The command is copied."));
                    }
                    ScrollArea::vertical()
                        .id_salt("command")
                        .min_scrolled_height(48.0)
                        .max_height(48.0)
                        .auto_shrink(false)
                        .show(ui, |ui| {
                            ui.vertical(|ui| {
                                ui.add_space(4.0);
                                ui.add(
                                    Label::new(RichText::new(text).font(theme::code()))
                                        .wrap()
                                        .selectable(true),
                                );
                            });
                        });
                },
            );
        });
    }

    /// True once the file is written, unless there is more to say.
    fn follow_writing(&mut self, session: &Session, last: &mut LastFigure) -> bool {
        let Some(export) = self.writing.take() else {
            return false;
        };
        match session.jobs.ask((), export.clone()) {
            Asked::Pending { .. } => self.writing = Some(export),
            Asked::Failed(error) => self.outcome = Some(Outcome::Failed(error)),
            Asked::Ready(flaw) => {
                session.say(format!("Wrote {}", export.path.display()));
                *last = LastFigure {
                    setup: self.setup.clone(),
                    path: export.path,
                };
                self.outcome = (*flaw).clone().map(Outcome::Flawed);
                return flaw.is_none();
            }
        }
        false
    }

    fn follow_copying(&mut self, ui: &Ui, session: &Session) {
        let Some(rendered) = self.copying.take() else {
            return;
        };
        match session.jobs.ask("copy", rendered.clone()) {
            Asked::Pending { .. } => self.copying = Some(rendered),
            Asked::Failed(error) => self.outcome = Some(Outcome::Failed(error)),
            Asked::Ready(picture) => {
                ui.copy_image(image(&picture));
                self.outcome = Some(Outcome::Done("The image is copied."));
            }
        }
    }
}

/// Figures for one paper share their size and their folder.
#[derive(Default)]
pub struct LastFigure {
    setup: Setup,
    path: PathBuf,
}
