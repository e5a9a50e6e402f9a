//! Saving the view, with a note for whoever opens it.

use std::path::PathBuf;

use eframe::egui::{Margin, TextEdit, Ui};

use crate::app::browse::{PathField, Purpose};
use crate::app::session::{ReadView, SaveView, Session};
use crate::app::theme::Palette;
use crate::app::widgets::{Button, Icon, dialog, dialog_buttons, fault, form_row, notice, subdued};
use crate::engine::jobs::Asked;
use crate::error::Error;
use crate::view::Action;
use crate::view::saved::{EXTENSION, is_saved_view};

pub struct SaveViewDialog {
    path: PathField,
    note: String,
    saving: Option<SaveView>,
    failure: Option<Error>,
}

impl SaveViewDialog {
    pub fn new(session: &Session) -> Self {
        let label = session
            .summary()
            .runs
            .first()
            .map_or("view", |run| &run.label);
        let name: String = label
            .chars()
            .map(|letter| {
                if letter.is_alphanumeric() {
                    letter
                } else {
                    '-'
                }
            })
            .collect();
        let mut path = PathField::new(Purpose::Save);
        path.set_path(
            &std::env::current_dir()
                .unwrap_or_default()
                .join(format!("{name}.{EXTENSION}")),
        );
        path.focus();
        Self {
            path,
            note: session.state().note.clone(),
            saving: None,
            failure: None,
        }
    }

    pub fn show(&mut self, ui: &Ui, session: &Session) -> bool {
        dialog(ui, "Save view", 600.0, |ui| {
            subdued(
                ui,
                "The runs' paths and all that you have chosen, but no values. The window and every command open it.",
            );
            let before = self.path.path();
            // A path that was picked by browsing only fills the field.
            let is_entered = form_row(ui, "File", |ui| self.path.show(ui, &session.hosts, "File"))
                .is_some_and(|path| Some(path) == before);
            form_row(ui, "Note", |ui| {
                let edit = TextEdit::multiline(&mut self.note)
                    .margin(Margin::symmetric(7, 4))
                    .desired_rows(4)
                    .desired_width(f32::INFINITY);
                ui.add(edit.hint_text("What to look at, and why"))
                    .accessible_name("Note");
            });
            if session.shows_simulation() {
                let text = "These runs are gone when the window closes. `rankscope demo FOLDER` writes lasting ones.";
                notice(ui, Icon::WARNING, Palette::of(ui).warning, text);
            }
            if let Some(error) = &self.failure {
                fault(ui, &error.to_string());
            }
            dialog_buttons(ui, |ui| self.buttons(ui, session, is_entered));
        })
    }

    fn buttons(&mut self, ui: &mut Ui, session: &Session, is_entered: bool) {
        let path = self.path.path().map(with_extension);
        let exists =
            path.clone()
                .is_some_and(|path| match session.jobs.ask("save view", ReadView(path)) {
                    Asked::Failed(_) => true,
                    asked => asked.latest().is_some_and(|view| view.is_some()),
                });
        let can_save = path.is_some() && self.saving.is_none();
        let is_clicked = ui
            .add_enabled(
                can_save,
                Button::primary(if exists { "Replace" } else { "Save" }),
            )
            .clicked();
        if exists {
            subdued(ui, "This file exists.");
        }
        if let Some(path) = path
            && can_save
            && (is_clicked || is_entered)
        {
            let mut view = session.open_view().clone();
            view.state.note = self.note.trim().to_owned();
            self.saving = Some(SaveView { view, path });
        }
        self.follow_saving(ui, session);
    }

    fn follow_saving(&mut self, ui: &mut Ui, session: &Session) {
        let Some(saving) = self.saving.take() else {
            return;
        };
        match session.jobs.ask("save view", saving.clone()) {
            Asked::Pending { .. } => self.saving = Some(saving),
            Asked::Failed(error) => {
                self.failure = Some(error);
                ui.request_repaint();
            }
            Asked::Ready(_) => {
                session.act(Action::Note(saving.view.state.note));
                session.say(format!("Saved the view as {}", saving.path.display()));
                session.change_settings(move |settings| settings.remember(None, &saving.path));
                ui.close();
            }
        }
    }
}

fn with_extension(mut path: PathBuf) -> PathBuf {
    if !is_saved_view(&path) {
        path.add_extension(EXTENSION);
    }
    path
}
