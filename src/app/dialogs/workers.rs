//! The kind of a scaling study, and the number of workers of each run.

use eframe::egui::{Label, ScrollArea, Ui};

use crate::analysis::table::ScalingKind;
use crate::app::frame::{run_letter, run_title};
use crate::app::session::Session;
use crate::app::widgets::{
    Button, dialog, dialog_buttons, entered, fault, field, form_row, segmented, subdued,
};
use crate::protocol::Study;
use crate::protocol::study::ScalingChoice;
use crate::protocol::summary::WorkersOf;

pub struct WorkersDialog {
    kind: ScalingKind,
    /// For each run. An empty one takes the counted workers.
    typed: Vec<String>,
}

impl WorkersDialog {
    pub fn new(session: &Session, kind: Option<ScalingKind>) -> Self {
        let choice = session.study().scaling.as_ref();
        let corrected = |run| {
            choice?
                .workers
                .iter()
                .find(|(id, _)| *id == run)
                .map(|(_, count)| count.to_string())
        };
        Self {
            kind: kind
                .or(choice.map(|choice| choice.kind))
                .unwrap_or(ScalingKind::Strong),
            typed: session
                .summary()
                .runs
                .iter()
                .map(|run| corrected(run.id).unwrap_or_default())
                .collect(),
        }
    }

    pub fn show(&mut self, ui: &Ui, session: &Session) -> bool {
        let runs = &session.summary().runs;
        let counted = session
            .jobs
            .ask(
                "workers",
                WorkersOf(Study {
                    scaling: None,
                    ..session.study().clone()
                }),
            )
            .ready();
        let counted = |run: usize| *counted.as_ref()?.get(run)?;
        self.typed.resize(runs.len(), String::new());
        dialog(ui, "Scaling study", 480.0, |ui| {
            self.kind_rows(ui);
            let mut is_submitted = false;
            ScrollArea::vertical()
                .max_height(ui.content_rect().height() * 0.5)
                .show(ui, |ui| {
                    for (position, typed) in self.typed.iter_mut().enumerate() {
                        form_row(ui, if position == 0 { "Workers" } else { "" }, |ui| {
                            let hint = counted(position)
                                .map_or("unknown".to_owned(), |count| count.to_string());
                            let name = format!("Workers of {}", run_letter(position));
                            is_submitted |=
                                entered(&ui.add(field(typed, &hint, 72.0)).accessible_name(name));
                            ui.add(Label::new(run_title(session, position)).truncate());
                        });
                    }
                });
            let corrections = self.corrections();
            let is_complete = (0..runs.len())
                .all(|run| counted(run).is_some() || !self.typed[run].trim().is_empty());
            form_row(ui, "", |ui| match corrections {
                Some(_) => drop(subdued(
                    ui,
                    "Grey counts are the CPU threads that did any work.",
                )),
                None => fault(ui, "a count is a whole number from 1 up"),
            });
            let corrections = if is_complete { corrections } else { None };
            is_submitted |= dialog_buttons(ui, |ui| {
                ui.add_enabled(corrections.is_some(), Button::primary("Apply"))
                    .clicked()
            });
            if is_submitted && let Some(corrections) = corrections {
                let workers = corrections
                    .into_iter()
                    .map(|(run, count)| (runs[run].id, count))
                    .collect();
                session.change_study(|study| {
                    (study.scaling, study.per_process) = (
                        Some(ScalingChoice {
                            kind: self.kind,
                            workers,
                            axis: study.scaling.take().and_then(|earlier| earlier.axis),
                            found_in: Vec::new(),
                        }),
                        false,
                    )
                });
                ui.close();
            }
        })
    }

    fn kind_rows(&mut self, ui: &mut Ui) {
        let kinds = [ScalingKind::Strong, ScalingKind::Weak].map(|kind| (kind, kind.title()));
        form_row(ui, "Kind", |ui| segmented(ui, &mut self.kind, &kinds));
        let meaning = match self.kind {
            ScalingKind::Strong => "The runs solve the same problem.",
            ScalingKind::Weak => "The problem grows with the number of workers.",
            ScalingKind::Sweep => "The runs are held against no ideal.",
        };
        form_row(ui, "", |ui| subdued(ui, meaning));
    }

    /// The runs with a typed count. `None` if some text is no count.
    fn corrections(&self) -> Option<Vec<(usize, usize)>> {
        let typed = self
            .typed
            .iter()
            .map(|text| text.trim())
            .enumerate()
            .filter(|(_, text)| !text.is_empty());
        typed
            .map(|(run, text)| Some((run, text.parse().ok().filter(|&count| count > 0)?)))
            .collect()
    }
}
