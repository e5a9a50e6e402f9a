//! Writing the table as CSV.

use eframe::egui::Ui;

use crate::app::browse::{PathField, Purpose};
use crate::app::session::Session;
use crate::app::widgets::{
    Button, describe_progress, dialog, dialog_buttons, fault, form_row, segmented, subdued,
};
use crate::engine::export::rows::{Exists, ExportTable};
use crate::engine::jobs::Asked;
use crate::error::Error;
use crate::figure::number::Style::Typeset;
use crate::view::Tab;

pub struct ExportTableDialog {
    path: PathField,
    has_all_rows: bool,
    running: Option<ExportTable>,
    failure: Option<Error>,
}

impl ExportTableDialog {
    pub fn new(session: &Session) -> Self {
        let mut path = PathField::new(Purpose::Save);
        let name = format!("{}.csv", Tab::of(session.view()).title().to_lowercase());
        path.set_path(&std::env::current_dir().unwrap_or_default().join(name));
        path.focus();
        Self {
            path,
            has_all_rows: true,
            running: None,
            failure: None,
        }
    }

    pub fn show(&mut self, ui: &Ui, session: &Session) -> bool {
        dialog(ui, "Export table", 560.0, |ui| {
            subdued(
                ui,
                "CSV with the columns that are shown, at full precision and in the file's own units.",
            );
            form_row(ui, "Rows", |ui| {
                segmented(
                    ui,
                    &mut self.has_all_rows,
                    &[(true, "All"), (false, "Only the expanded ones")],
                )
            });
            let mut path = form_row(ui, "File", |ui| self.path.show(ui, &session.hosts, "File"));
            if let Some(error) = &self.failure {
                fault(ui, &error.to_string());
            }
            let exists = self
                .path
                .path()
                .and_then(|path| session.jobs.ask_directly("table", Exists(path)).latest())
                .is_some_and(|exists| *exists);
            dialog_buttons(ui, |ui| {
                if ui
                    .add_enabled(
                        self.running.is_none() && self.path.path().is_some(),
                        Button::primary(if exists { "Replace" } else { "Export" }),
                    )
                    .clicked()
                {
                    path = self.path.path();
                }
                if exists && self.running.is_none() {
                    subdued(ui, "This file exists.");
                }
                self.follow(ui, session);
            });
            if let Some(path) = path {
                let listing = if self.has_all_rows {
                    session.listing().fully_open()
                } else {
                    session.listing()
                };
                let columns = session
                    .columns()
                    .into_iter()
                    .map(|shown| shown.column)
                    .collect();
                (self.running, self.failure) = (
                    Some(ExportTable {
                        listing,
                        columns,
                        path,
                    }),
                    None,
                );
                ui.request_repaint();
            }
        })
    }

    fn follow(&mut self, ui: &mut Ui, session: &Session) {
        let Some(export) = self.running.clone() else {
            return;
        };
        match session.jobs.ask_directly("export", export.clone()) {
            Asked::Pending { progress, .. } => drop(subdued(ui, &describe_progress(&progress))),
            Asked::Failed(error) => {
                (self.running, self.failure) = (None, Some(error));
                ui.request_repaint();
            }
            Asked::Ready(rows) => {
                session.say(format!(
                    "Wrote {} to {}",
                    Typeset.counted(*rows, "row"),
                    export.path.display()
                ));
                ui.close();
            }
        }
    }
}
