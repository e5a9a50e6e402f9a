//! The menus, and the choices that hold for every pane: runs, metric, ranks and search.

use eframe::egui::{Popup, Response, Ui};

use super::metric_chooser::MetricChooser;
use super::rank_chooser::RankChooser;
use super::search::SearchField;
use super::{command_button, command_items, runs};
use crate::app::command::{Command, MENUS};
use crate::app::session::Session;
use crate::app::widgets::{Button, at_right, bar, divider};

/// What the bar needs besides the names of the runs.
const OTHER_CONTROLS: f32 = 780.0;

#[derive(Default)]
pub struct TopBar {
    metrics: MetricChooser,
    ranks: RankChooser,
    search: SearchField,
}

impl TopBar {
    pub fn run(&mut self, command: Command) {
        match command {
            Command::ChooseMetric => self.metrics.open(),
            Command::ChooseRanks => self.ranks.open(),
            Command::Find => self.search.focus(),
            _ => {}
        }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &Session) {
        let spare = ui.available_width() - OTHER_CONTROLS;
        bar(ui, |ui| {
            menus(ui, session);
            if session.is_empty() {
                return;
            }
            divider(ui);
            runs::show(ui, session, spare.max(140.0));
            divider(ui);
            self.metrics.show(ui, session);
            self.ranks.show(ui, session);
            at_right(ui, |ui| {
                if ui.available_width() > 260.0 {
                    command_button(ui, session, Command::ToggleSource, false);
                    command_button(ui, session, Command::ToggleRanks, false);
                    divider(ui);
                }
                self.search.show(ui, session);
            });
        });
    }
}

fn menus(ui: &mut Ui, session: &Session) {
    let spacing = std::mem::replace(&mut ui.spacing_mut().item_spacing.x, 0.0);
    let buttons: [Response; MENUS.len()] = MENUS.map(|(title, _)| ui.add(Button::quiet(title)));
    ui.spacing_mut().item_spacing.x = spacing;
    let is_open = |button: &Response| Popup::is_id_open(ui, Popup::default_response_id(button));
    let is_any_open = buttons.iter().any(is_open);
    for (button, (_, groups)) in buttons.iter().zip(MENUS) {
        if is_any_open
            && button.hovered()
            && !is_open(button)
            && !button.is_pointer_button_down_on()
            && !button.clicked()
        {
            Popup::open_id(ui, Popup::default_response_id(button));
        }
        Popup::menu(button)
            .gap(4.0)
            .show(|ui| command_items(ui, session, groups));
    }
}
