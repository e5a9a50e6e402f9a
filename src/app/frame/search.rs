//! The search field, with its count and its steps.

use crate::view::Gesture;
use crate::view::SearchResult;
use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{Key, Modifiers, RichText, TextEdit, Ui};

use super::command_button;
use crate::app::command::Command;
use crate::app::session::Session;
use crate::app::theme::Palette;
use crate::app::widgets::{entered, search_field, subdued};
use crate::figure::number::Style::Typeset;
use crate::view::Action;

#[derive(Default)]
pub struct SearchField {
    wants_focus: bool,
}

impl SearchField {
    pub fn focus(&mut self) {
        self.wants_focus = true;
    }

    /// Laid out from right to left.
    pub fn show(&mut self, ui: &mut Ui, session: &Session) {
        let mut text = session.search().to_owned();
        let width = (ui.available_width() - 130.0).clamp(90.0, 220.0);
        let field = ui
            .push_id("search", |ui| search_field(ui, &mut text, "Search", width))
            .inner;
        if std::mem::take(&mut self.wants_focus) {
            field.request_focus();
            let mut state = TextEdit::load_state(ui, field.id).unwrap_or_default();
            state.cursor.set_char_range(Some(CCursorRange::two(
                CCursor::new(0),
                CCursor::new(text.chars().count()),
            )));
            state.store(ui, field.id);
        }
        if field.changed() {
            session.act_within(Some(Gesture::Typing), Action::Search(text));
        }
        let backwards = (field.has_focus() || field.lost_focus())
            && ui.input_mut(|input| input.consume_key(Modifiers::SHIFT, Key::Enter));
        if backwards || entered(&field) {
            session.act(if backwards {
                Command::FindPrevious
            } else {
                Command::FindNext
            });
            field.request_focus();
        }
        if session.search().is_empty() || ui.available_width() < 110.0 {
            return;
        }
        command_button(ui, session, Command::FindNext, false);
        command_button(ui, session, Command::FindPrevious, false);
        match session.search_result() {
            Some(SearchResult::Match(found)) => drop(subdued(
                ui,
                &format!(
                    "{} of {}",
                    Typeset.count(found.index + 1),
                    Typeset.count(found.count)
                ),
            )),
            Some(SearchResult::NoMatch) => {
                drop(ui.label(RichText::new("No match").color(Palette::of(ui).warning)))
            }
            None => {}
        }
    }
}
