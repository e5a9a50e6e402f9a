//! The field in which a formula is typed, with its faults marked and its completions beneath.

use std::ops::Range;

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{
    EventFilter, Id, Key, Modifiers, Popup, PopupKind, Response, TextBuffer, TextEdit, Ui,
};

use crate::analysis::metrics::SharedMetrics;
use crate::analysis::metrics::completion::{Completion, complete, name_before};
use crate::analysis::metrics::formulas::parse;
use crate::app::theme;
use crate::app::widgets::{Item, ListCursor, field, marked};

#[derive(Default)]
pub struct Editor {
    pub text: String,
    /// A name is half typed, which is no fault yet.
    pub is_offering: bool,
    cursor: ListCursor,
    /// The last thing that happened was typing, so completions are wanted.
    is_completing: bool,
}

fn id() -> Id {
    Id::unique("formula")
}

impl Editor {
    pub fn set_text(&mut self, ui: &Ui, text: &str) {
        self.replace(ui, 0..self.text.len(), text);
    }

    pub fn show(&mut self, ui: &mut Ui, metrics: &SharedMetrics) -> Response {
        let (_, offered) = self.completions(ui, metrics);
        let pressed = |key| {
            !offered.is_empty() && ui.input_mut(|input| input.consume_key(Modifiers::NONE, key))
        };
        self.is_completing &= !pressed(Key::Escape);
        let mut chosen = self
            .cursor
            .listen(ui, offered.len())
            .or(pressed(Key::Tab).then_some(self.cursor.position));

        let mut layouter = |ui: &Ui, text: &dyn TextBuffer, _| {
            let fault = parse(text.as_str(), metrics)
                .err()
                .map(|error| error.span)
                .filter(|_| offered.is_empty());
            ui.painter()
                .layout_job(marked(ui, text.as_str(), theme::code(), fault))
        };
        let is_open = !offered.is_empty();
        let keys = EventFilter {
            tab: is_open,
            escape: is_open,
            horizontal_arrows: true,
            vertical_arrows: true,
        };
        let edit = field(&mut self.text, "Such as 16 * cycles - flops", f32::INFINITY)
            .id(id())
            .event_filter(keys);
        let response = ui
            .add(edit.layouter(&mut layouter))
            .accessible_name("Formula");
        if response.changed() {
            self.is_completing = true;
            self.cursor = ListCursor::default();
            ui.request_repaint();
        }

        let (name, offered) = self.completions(ui, metrics);
        self.is_offering = !offered.is_empty();
        Popup::from_response(&response)
            .kind(PopupKind::Tooltip)
            .open(!offered.is_empty())
            .gap(2.0)
            .show(|ui| {
                ui.set_width(300.0);
                ui.spacing_mut().item_spacing.y = 0.0;
                for (position, completion) in offered.iter().enumerate() {
                    if self
                        .cursor
                        .add(
                            ui,
                            position,
                            Item::new(&completion.text).note(&completion.note),
                        )
                        .clicked()
                    {
                        chosen = Some(position);
                    }
                }
            });
        if let Some(completion) = chosen.and_then(|position| offered.get(position)) {
            self.replace(ui, name, &completion.text);
        }
        response
    }

    fn completions(&self, ui: &Ui, metrics: &SharedMetrics) -> (Range<usize>, Vec<Completion>) {
        let letters = TextEdit::load_state(ui, id())
            .and_then(|state| state.cursor.char_range())
            .map(|range| range.primary.index);
        let cursor = letters
            .and_then(|letters| self.text.char_indices().nth(letters.into()))
            .map_or(self.text.len(), |(byte, _)| byte);
        let name = name_before(&self.text, cursor);
        (
            name.clone(),
            if self.is_completing {
                complete(&self.text[name], metrics)
            } else {
                Vec::new()
            },
        )
    }

    /// Leaves the cursor after the new text.
    fn replace(&mut self, ui: &Ui, bytes: Range<usize>, text: &str) {
        let end = self.text[..bytes.start].chars().count() + text.chars().count();
        self.text.replace_range(bytes, text);
        self.is_completing = false;
        let mut state = TextEdit::load_state(ui, id()).unwrap_or_default();
        state
            .cursor
            .set_char_range(Some(CCursorRange::one(CCursor::new(end))));
        TextEdit::store_state(ui, id(), state);
        ui.memory_mut(|memory| memory.request_focus(id()));
        ui.request_repaint();
    }
}
