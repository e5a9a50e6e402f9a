//! The tabs that the open runs can fill, and undo.

use eframe::egui::Ui;

use super::command_button;
use crate::app::command::Command;
use crate::app::session::Session;
use crate::app::theme::{self, GAP};
use crate::app::widgets::{at_right, bar, tabs};
use crate::figure::font::Font;
use crate::order::OrderBy;
use crate::view::Tab;

fn choices(session: &Session) -> Vec<(Tab, &'static str)> {
    let offered = Tab::ALL
        .into_iter()
        .filter(|tab| session.open_view().offers(*tab));
    let mut choices: Vec<(Tab, &str)> = offered.map(|tab| (tab, tab.title())).collect();
    // The runs lead to all other tabs, whose keys stay the same with and without them.
    choices.order_by_key(|&(tab, _)| tab != Tab::Runs);
    choices
}

/// What the tabs need.
pub fn width(session: &Session) -> f32 {
    let font = Font::regular(theme::body().size);
    let choices = choices(session).into_iter();
    choices
        .map(|(_, title)| font.width(title) + 2.0 * GAP)
        .sum()
}

pub fn show(ui: &mut Ui, session: &Session) {
    bar(ui, |ui| {
        let mut tab = session.tab();
        if tabs(ui, &mut tab, &choices(session)) {
            session.act(Command::Show(tab));
        }
        at_right(ui, |ui| {
            if ui.available_width() > 56.0 {
                command_button(ui, session, Command::Redo, false);
                command_button(ui, session, Command::Undo, false);
            }
        });
    });
}
