//! Writing the table as CSV.

use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui::Ui;

use super::files::would_replace;
use crate::analysis::table::Column;
use crate::app::browse::{PathField, Purpose};
use crate::app::session::Session;
use crate::app::widgets::{
    Button, describe_progress, dialog, dialog_buttons, fault, form_row, segmented, subdued,
};
use crate::bytes::sink::write_file;
use crate::engine::jobs::{Asked, Task};
use crate::error::{Error, Result};
use crate::figure::number::Style::Typeset;
use crate::progress::Progress;
use crate::protocol::Backend;
use crate::protocol::blocks::{CsvBlockOf, RowSet};
use crate::protocol::listing::Listing;
use crate::protocol::plot::CheckExportPath;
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
            let exists = would_replace(session, self.path.path());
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
                self.running = Some(ExportTable {
                    listing,
                    columns,
                    path,
                });
                self.failure = None;
                ui.request_repaint();
            }
        })
    }

    fn follow(&mut self, ui: &mut Ui, session: &Session) {
        let Some(export) = self.running.clone() else {
            return;
        };
        match session.jobs.ask("export", export.clone()) {
            Asked::Pending { progress, .. } => drop(subdued(ui, &describe_progress(&progress))),
            Asked::Failed(error) => {
                self.running = None;
                self.failure = Some(error);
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

/// Writes the listing's rows to a file and counts them.
#[derive(Clone, PartialEq)]
struct ExportTable {
    listing: Listing,
    columns: Vec<Column>,
    path: PathBuf,
}

impl Task for ExportTable {
    type Output = usize;

    fn run(&self, backend: &dyn Backend, progress: &Progress) -> Result<Arc<usize>> {
        let check = CheckExportPath {
            study: Some(self.listing.study.clone()),
            path: self.path.clone(),
        };
        backend.ask(check, progress)?;
        write_file(&self.path, |out| {
            let mut row_count = 0;
            let mut next = Some(0);
            while let Some(first) = next {
                let request = CsvBlockOf {
                    rows: RowSet::Listed(self.listing.clone()),
                    columns: self.columns.clone(),
                    first,
                };
                let block = backend.ask(request, progress)?;
                out.put(&block.text)?;
                row_count += block.row_count;
                next = block.next;
            }
            Ok(Arc::new(row_count))
        })
    }
}
