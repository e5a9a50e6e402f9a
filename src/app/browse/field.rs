//! A path field with completion, and its Browse… button.

use std::path::{Path, PathBuf};

use eframe::egui::{Align, Key, Layout, Modifiers, Popup, Response, Ui, vec2};

use super::chooser::Chooser;
use super::entry_list;
use super::purpose::Purpose;
use super::typed::{TypedPath, was_submitted};
use crate::app::theme::CONTROL;
use crate::app::widgets::{Button, subdued};
use crate::remote::Hosts;

const SUGGESTION_ROWS: usize = 8;

pub struct PathField {
    typed: TypedPath,
    chooser: Chooser,
    /// From the first typed letter until the user turns away.
    is_completing: bool,
}

impl PathField {
    pub fn new(purpose: Purpose) -> Self {
        Self {
            typed: TypedPath::new(purpose),
            chooser: Chooser::new(purpose),
            is_completing: false,
        }
    }

    /// `None` while the field is empty.
    pub fn path(&self) -> Option<PathBuf> {
        self.typed.path()
    }

    pub fn set_path(&mut self, path: &Path) {
        self.typed.set_path(path);
    }

    /// Starts in this folder, with its entries listed.
    pub fn offer(&mut self, folder: &Path) {
        self.typed.set_path(&folder.join(""));
        self.is_completing = true;
    }

    pub fn focus(&mut self) {
        self.typed.wants_focus = true;
    }

    /// Takes the available width. Returns the path on Enter, or when it is picked in a dialog or a list.
    pub fn show(&mut self, ui: &mut Ui, hosts: &Hosts, label: &str) -> Option<PathBuf> {
        let size = vec2(ui.available_width(), CONTROL);
        let row = ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
            if ui.add(Button::new("Browse…")).clicked() {
                self.chooser.open(ui, hosts, self.path().as_deref());
            }
            self.typed
                .edit(ui, hosts, label, ui.available_width(), self.is_completing)
        });
        let mut is_submitted = was_submitted(ui, &row.inner);
        // A bare `HOST:` is the way to look around there.
        if is_submitted
            && self
                .typed
                .host()
                .is_some_and(|host| self.path() == Some(host.spell(Path::new(""))))
        {
            is_submitted = false;
            self.chooser.open(ui, hosts, self.path().as_deref());
        }
        is_submitted |= self.suggest(ui, hosts, &row.inner);
        let picked = self
            .chooser
            .show(ui, hosts)
            .inspect(|path| self.set_path(path));
        if picked.is_none() && is_submitted {
            self.path()
        } else {
            picked
        }
    }

    /// True if a run to open was clicked among the suggestions.
    fn suggest(&mut self, ui: &mut Ui, hosts: &Hosts, field: &Response) -> bool {
        self.is_completing |= field.changed();
        if !self.is_completing {
            self.typed.listing = None;
            return false;
        }
        self.typed.follow_folder(ui, hosts);
        if hosts.logging_in().is_some() {
            return false;
        }
        if self.typed.host().is_some()
            && let Some(Err(error)) = self
                .typed
                .listing
                .as_ref()
                .and_then(|listing| listing.entries())
            && !error.is_cancelled()
        {
            subdued(ui, &error.to_string());
        }
        let matches = self.typed.matches();
        let is_whole =
            matches!(matches[..], [only] if !only.is_folder && only.name == self.typed.name());
        let height = matches.len().min(SUGGESTION_ROWS) as f32 * CONTROL;
        let is_open = height > 0.0 && !is_whole;
        let is_dismissed = ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape));
        let popup = Popup::from_response(field)
            .open(is_open)
            .width(field.rect.width())
            .accessible_name("Suggestions");
        let shown = popup.show(|ui| entry_list::show(ui, &self.typed, height));
        // Pressing on a suggestion takes the focus before the click is complete.
        let is_pressed_on = |position| {
            shown
                .as_ref()
                .is_some_and(|shown| shown.response.rect.contains(position))
        };
        let is_in_use = ui.input(|input| {
            (input.pointer.any_down() || input.pointer.any_released())
                && input.pointer.interact_pos().is_some_and(is_pressed_on)
        });
        self.is_completing = !is_dismissed
            && (field.has_focus() || self.typed.wants_focus || is_in_use || ui.is_sizing_pass());
        let Some(click) = shown.and_then(|shown| shown.inner) else {
            return false;
        };
        self.typed.set_name(&click.name);
        if self.typed.names_run_to_open() {
            self.is_completing = false;
            return true;
        }
        self.typed.complete();
        field.request_focus();
        false
    }
}
