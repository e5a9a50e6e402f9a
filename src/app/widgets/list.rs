//! Choosing from a list with the keyboard while typing in a field above it.

use eframe::egui::{Key, Modifiers, Response, Ui};

use super::Item;

#[derive(Clone, Copy, Default)]
pub struct ListCursor {
    pub position: usize,
    moved: bool,
}

impl ListCursor {
    pub fn at(position: usize) -> Self {
        Self {
            position,
            moved: true,
        }
    }

    /// Takes the arrows and Enter, so call it before the field. Gives the position that Enter chose.
    pub fn listen(&mut self, ui: &Ui, count: usize) -> Option<usize> {
        let last = count.checked_sub(1)?;
        let presses = |key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key));
        let down = presses(Key::ArrowDown);
        let up = presses(Key::ArrowUp);
        self.moved |= down != up;
        self.position = (self.position + down).saturating_sub(up).min(last);
        if presses(Key::Enter) > 0 {
            Some(self.position)
        } else {
            None
        }
    }

    pub fn add(&mut self, ui: &mut Ui, position: usize, item: Item<'_>) -> Response {
        let response = ui.add(item.highlighted(position == self.position));
        if position == self.position && !ui.is_sizing_pass() && std::mem::take(&mut self.moved) {
            response.scroll_to_me(None);
        }
        response
    }
}

/// Whether every typed word is somewhere in the text, in any case.
pub fn contains_words(text: &str, typed: &str) -> bool {
    let text = text.to_lowercase();
    typed
        .to_lowercase()
        .split_whitespace()
        .all(|word| text.contains(word))
}
