//! The dialog that is open, if any. A new one takes a variant and two lines here.

mod columns;
mod export_table;
mod figure;
mod filter;
mod formula;
mod keys;
mod open;
mod pair_metrics;
mod palette;
mod warnings;
mod workers;

use eframe::egui::Ui;

pub use figure::LastFigure;
pub use open::recent;

use super::command::Command;
use super::session::Session;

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
    Keys,
    Warnings,
}

#[derive(Default)]
pub struct Dialogs(Option<Dialog>);

impl Dialogs {
    pub fn show(&mut self, ui: &Ui, session: &mut Session) {
        if let Some(dialog) = session.just_run().iter().find_map(|&command| Dialog::of(command, session)) {
            self.0 = Some(dialog);
        }
        if let Some((plot, zoom)) = session.figure_to_export.take() {
            self.0 = Some(Dialog::Figure(Box::new(figure::FigureDialog::new(plot, zoom, session))));
        }
        if self.0.take_if(|dialog| !dialog.show(ui, session)).is_some() {
            ui.request_repaint();
        }
    }
}

impl Dialog {
    fn of(command: Command, session: &Session) -> Option<Self> {
        Some(match command {
            Command::Open | Command::AddRun => Self::Open(open::OpenDialog::new(session, command == Command::AddRun)),
            Command::Palette => Self::Palette(Default::default()),
            Command::Columns => Self::Columns(Default::default()),
            Command::Filter => Self::Filter(Default::default()),
            Command::Formula => Self::Formula(Default::default()),
            Command::ExportTable => Self::ExportTable(Box::new(export_table::ExportTableDialog::new(session))),
            Command::ExportPlot => Self::Figure(Box::new(figure::FigureDialog::new(
                session.rank_options.plot(session),
                Default::default(),
                session,
            ))),
            Command::PairMetrics => Self::PairMetrics(Default::default()),
            Command::Workers => Self::Workers(workers::WorkersDialog::new(session, None)),
            Command::Scaling(kind) if session.must_ask_for_workers() => {
                Self::Workers(workers::WorkersDialog::new(session, Some(kind)))
            }
            Command::Keys => Self::Keys,
            Command::Warnings => Self::Warnings,
            _ => return None,
        })
    }

    /// False once it is closed.
    fn show(&mut self, ui: &Ui, session: &mut Session) -> bool {
        match self {
            Self::Open(dialog) => dialog.show(ui, session),
            Self::Palette(dialog) => dialog.show(ui, session),
            Self::Columns(dialog) => dialog.show(ui, session),
            Self::Filter(dialog) => dialog.show(ui, session),
            Self::Formula(dialog) => dialog.show(ui, session),
            Self::ExportTable(dialog) => dialog.show(ui, session),
            Self::Figure(dialog) => dialog.show(ui, session),
            Self::PairMetrics(dialog) => dialog.show(ui, session),
            Self::Workers(dialog) => dialog.show(ui, session),
            Self::Keys => keys::show(ui),
            Self::Warnings => warnings::show(ui, session),
        }
    }
}
