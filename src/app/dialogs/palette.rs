//! The command palette: every action, found by typing part of its name.

use eframe::egui::{Align2, Frame, Id, Modal, ScrollArea, Ui, vec2};

use crate::app::command::Command;
use crate::app::session::Session;
use crate::app::theme::{CONTROL, GAP};
use crate::app::widgets::{Item, ListCursor, contains_words, group_title, modal, search_field};
use crate::order::OrderBy;

#[derive(Default)]
pub struct PaletteDialog {
    typed: String,
    cursor: ListCursor,
}

impl PaletteDialog {
    pub fn show(&mut self, ui: &Ui, session: &Session) -> bool {
        let id = Id::unique("palette");
        let area = Modal::default_area(id).anchor(Align2::CENTER_TOP, vec2(0.0, 80.0));
        let frame = Frame::window(ui.style()).inner_margin(GAP);
        !modal(ui, id)
            .area(area)
            .frame(frame)
            .show(ui, |ui| self.content(ui, session))
            .should_close()
    }

    fn content(&mut self, ui: &mut Ui, session: &Session) {
        ui.set_width(440.0);
        let mut commands = Command::all();
        commands.extend(Command::of_runs(session.study().runs.len()));
        let words = |command: Command| format!("{} {}", command.label(), command.synonyms());
        commands.retain(|&command| {
            command != Command::Palette
                && session.offers_command(command)
                && contains_words(&words(command), &self.typed)
        });
        commands.order_by_cached_key(|&command| {
            let label = command.label().to_lowercase();
            let typed = self.typed.to_lowercase();
            // A tab's name alone leads to the tab.
            let name = label
                .strip_prefix("go to ")
                .filter(|name| name.starts_with(&typed))
                .unwrap_or(&label);
            (
                !session.allows(command),
                !name.starts_with(&typed),
                !contains_words(&label, &typed),
            )
        });
        let mut chosen = self.cursor.listen(ui, commands.len());
        let field = search_field(ui, &mut self.typed, "Type a command", f32::INFINITY);
        field.request_focus();
        if field.changed() {
            self.cursor = ListCursor::at(0);
            ui.request_repaint();
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        let height = 12.0 * CONTROL;
        ScrollArea::vertical()
            .max_height(height)
            .min_scrolled_height(height)
            .show(ui, |ui| {
                for (position, command) in commands.iter().enumerate() {
                    let label = command.label();
                    let keys = command.keys(ui);
                    let item = Item::new(&label).icon(command.icon()).note(&keys);
                    let item = match session.is_on(*command) {
                        _ if !session.allows(*command) => {
                            item.dimmed(true).detail("does not apply here")
                        }
                        Some(is_on) => item.checked(is_on),
                        None => item,
                    };
                    if self.cursor.add(ui, position, item).clicked() {
                        chosen = Some(position);
                    }
                }
                if commands.is_empty() {
                    group_title(ui, "No command has that name");
                }
            });
        if let Some(position) = chosen.filter(|&position| session.allows(commands[position])) {
            session.act(commands[position]);
            ui.close();
        }
    }
}
