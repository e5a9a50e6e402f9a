//! Logging in to a host: whether to, what ssh asks, and what the far side says meanwhile.

use std::sync::Arc;

use eframe::egui::{Id, Label, RichText, ScrollArea, TextEdit, Ui};

use super::session::{Event, Notice, Opening, Session};
use super::theme::{self, GAP, Palette};
use super::widgets::{Button, dialog, dialog_buttons, entered, field, progress_bar, subdued};
use crate::remote::Connection;
use crate::remote::askpass::{Prompt, PromptKind};
use crate::view::ViewDescription;

const WIDTH: f32 = 620.0;
const TALLEST_TRANSCRIPT: f32 = 220.0;
const MOST_RUNS_NAMED: usize = 5;

#[derive(Default)]
pub struct LoginDialog {
    /// The question that `secret` is being typed for.
    asked: Option<Arc<Prompt>>,
    secret: String,
}

impl LoginDialog {
    pub fn show(&mut self, ui: &Ui, session: &Session) {
        if let Some(view) = &session.awaiting_consent {
            ask_for_consent(ui, session, view);
        }
        let connection = session.hosts.logging_in();
        let prompt = connection
            .as_ref()
            .and_then(|connection| connection.prompt());
        let is_new = self.asked.as_ref().map(Arc::as_ptr) != prompt.as_ref().map(Arc::as_ptr);
        if is_new {
            self.forget_secret(ui);
            self.asked = prompt;
        }
        let Some(connection) = connection else {
            return;
        };
        let title = format!("Log in to {}", connection.host());
        let is_open = dialog(ui, &title, WIDTH, |ui| {
            transcript(ui, &connection);
            match self.asked.clone() {
                Some(prompt) => self.question(ui, &prompt),
                None => waiting(ui),
            }
        });
        if !is_open {
            connection.hang_up();
        }
    }

    /// egui keeps what was typed, for undo.
    fn forget_secret(&mut self, ui: &Ui) {
        self.secret = String::new();
        TextEdit::store_state(ui, secret_id(), Default::default());
    }

    fn question(&mut self, ui: &mut Ui, prompt: &Prompt) {
        let text =
            RichText::new(prompt.text.trim().replace('\r', "")).color(Palette::of(ui).emphasis);
        ui.add(Label::new(text).wrap().selectable(true));
        let mut is_submitted = false;
        if prompt.kind == PromptKind::Secret {
            let edit = field(&mut self.secret, "", ui.available_width())
                .password(true)
                .id(secret_id());
            let response = ui.add(edit).accessible_name("Answer to ssh");
            is_submitted = entered(&response);
            if !response.has_focus() && !ui.input(|input| input.pointer.any_down()) {
                response.request_focus();
            }
        }
        dialog_buttons(ui, |ui| {
            match prompt.kind {
                PromptKind::Secret => {
                    if ui.add(Button::primary("Continue")).clicked() || is_submitted {
                        prompt.answer(&self.secret);
                        ui.request_repaint();
                    }
                }
                PromptKind::Confirmation => {
                    for (label, answer) in [("Yes", "yes"), ("No", "no")] {
                        if ui.add(Button::new(label)).clicked() {
                            prompt.answer(answer);
                        }
                    }
                }
                PromptKind::Notice => {}
            }
            cancel_button(ui);
        });
    }
}

fn secret_id() -> Id {
    Id::unique("answer to ssh")
}

fn transcript(ui: &mut Ui, connection: &Connection) {
    let text = connection.transcript().join("\n");
    if text.trim().is_empty() {
        return;
    }
    ScrollArea::both()
        .max_height(TALLEST_TRANSCRIPT)
        .auto_shrink([false, true])
        .stick_to_bottom(true)
        .show(ui, |ui| {
            let text = RichText::new(text.trim_matches('\n')).font(theme::code());
            ui.add(Label::new(text).wrap().selectable(true));
        });
    ui.add_space(GAP);
}

fn waiting(ui: &mut Ui) {
    subdued(ui, "Waiting for rankscope to start there…");
    progress_bar(ui, None, ui.available_width());
    dialog_buttons(ui, cancel_button);
}

fn cancel_button(ui: &mut Ui) {
    if ui.add(Button::new("Cancel")).clicked() {
        ui.close();
    }
}

fn ask_for_consent(ui: &Ui, session: &Session, view: &ViewDescription) {
    let Some(host) = &view.host else { return };
    let is_open = dialog(ui, &format!("Connect to {host}?"), WIDTH, |ui| {
        ui.label(
            "The runs of this saved view are on that host. Opening it logs in there with your ssh.",
        );
        for run in view.study.runs.iter().take(MOST_RUNS_NAMED) {
            subdued(ui, &run.path.to_string_lossy());
        }
        dialog_buttons(ui, |ui| {
            if ui.add(Button::primary("Connect")).clicked() {
                session.act(Opening::Described(Box::new(view.clone())));
            }
            cancel_button(ui);
        });
    });
    if !is_open {
        session.act(Event::Dismiss(Notice::Consent));
    }
}
