//! The dialog that is open, if any. A new one takes a variant and two lines here.

mod columns;
mod export_table;
mod figure;
mod files;
mod filter;
mod formula;
mod keys;
mod open;
mod pair_metrics;
mod palette;
mod save_view;
mod warnings;
mod workers;

use eframe::egui::Ui;

use super::command::Command;
use super::session::Session;
use crate::figure::Zoom;
use crate::protocol::plot::Plot;

pub use open::recent;

enum Dialog {
    Open(open::OpenDialog),
    Figure(Box<figure::FigureDialog>),
    Palette(palette::PaletteDialog),
    Columns(columns::ColumnsDialog),
    Filter(filter::FilterDialog),
    Formula(formula::FormulaDialog),
    ExportTable(Box<export_table::ExportTableDialog>),
    PairMetrics(pair_metrics::PairMetricsDialog),
    Workers(workers::WorkersDialog),
    SaveView(Box<save_view::SaveViewDialog>),
    Keys,
    Warnings,
}

#[derive(Default)]
pub struct Dialogs {
    open: Option<Dialog>,
    last_figure: figure::LastFigure,
}

impl Dialogs {
    /// Opens the command's dialog, if it has one.
    pub fn run(&mut self, command: Command, session: &Session) {
        if let Some(dialog) = Dialog::of(command, session) {
            self.open = Some(dialog);
        }
    }

    pub fn export_figure(&mut self, plot: Plot, zoom: Zoom, session: &Session) {
        self.open = Some(Dialog::Figure(Box::new(figure::FigureDialog::new(
            plot,
            zoom,
            session,
            &self.last_figure,
        ))));
    }

    pub fn show(&mut self, ui: &Ui, session: &Session) {
        if let Some(dialog) = &mut self.open
            && !dialog.show(ui, session, &mut self.last_figure)
        {
            self.open = None;
            ui.request_repaint();
        }
    }
}

impl Dialog {
    fn of(command: Command, session: &Session) -> Option<Self> {
        Some(match command {
            Command::Open | Command::AddRun => {
                Self::Open(open::OpenDialog::new(session, command == Command::AddRun))
            }
            Command::Palette => Self::Palette(Default::default()),
            Command::Columns => Self::Columns(Default::default()),
            Command::Filter => Self::Filter(Default::default()),
            Command::Formula => Self::Formula(Default::default()),
            Command::ExportTable => {
                Self::ExportTable(Box::new(export_table::ExportTableDialog::new(session)))
            }
            Command::PairMetrics => Self::PairMetrics(Default::default()),
            Command::Workers => Self::Workers(workers::WorkersDialog::new(session, None)),
            Command::Scaling(kind) if session.must_ask_for_workers() => {
                Self::Workers(workers::WorkersDialog::new(session, Some(kind)))
            }
            Command::SaveView => Self::SaveView(Box::new(save_view::SaveViewDialog::new(session))),
            Command::Keys => Self::Keys,
            Command::Warnings => Self::Warnings,
            _ => return None,
        })
    }

    /// False once it is closed.
    fn show(&mut self, ui: &Ui, session: &Session, last_figure: &mut figure::LastFigure) -> bool {
        match self {
            Self::Open(dialog) => dialog.show(ui, session),
            Self::Palette(dialog) => dialog.show(ui, session),
            Self::Columns(dialog) => dialog.show(ui, session),
            Self::Filter(dialog) => dialog.show(ui, session),
            Self::Formula(dialog) => dialog.show(ui, session),
            Self::ExportTable(dialog) => dialog.show(ui, session),
            Self::Figure(dialog) => dialog.show(ui, session, last_figure),
            Self::PairMetrics(dialog) => dialog.show(ui, session),
            Self::Workers(dialog) => dialog.show(ui, session),
            Self::SaveView(dialog) => dialog.show(ui, session),
            Self::Keys => keys::show(ui),
            Self::Warnings => warnings::show(ui, session),
        }
    }
}
