//! The menus, and the choices that hold for every pane: runs, metric, ranks and search.

use eframe::egui::{Popup, Response, ScrollArea, Ui};

use super::metric_chooser::MetricChooser;
use super::rank_chooser::RankChooser;
use super::search::SearchField;
use super::{command_button, command_items, runs};
use crate::app::command::{Command, MENUS};
use crate::app::session::Session;
use crate::app::theme::{BAR, CONTROL, GAP, TIGHT};
use crate::app::widgets::{Button, at_right, bar, boxed, divider};

/// What the bar needs besides the names of the runs.
const OTHER_CONTROLS: f32 = 740.0;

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
            if session.summary().runs.iter().any(|run| run.ranks > 1) {
                self.ranks.show(ui, session);
            }
            at_right(ui, |ui| {
                if ui.available_width() > 260.0 {
                    pane_switches(ui, session);
                }
                self.search.show(ui, session);
            });
        });
    }
}

/// In a tab without those panes they leave a gap, so that the search field stays where it is.
fn pane_switches(ui: &mut Ui, session: &Session) {
    let mut switches = vec![Command::ToggleSource, Command::ToggleRanks];
    switches.retain(|&command| session.offers_command(command));
    if switches.is_empty() {
        return;
    }
    if !session.tab().has_details() {
        return ui.add_space(switches.len() as f32 * (CONTROL + TIGHT) + GAP + 1.0 + TIGHT);
    }
    for command in switches {
        command_button(ui, session, command, false);
    }
    divider(ui);
}

fn menus(ui: &mut Ui, session: &Session) {
    let spacing = std::mem::replace(&mut ui.spacing_mut().item_spacing.x, 0.0);
    let mut menus = MENUS.to_vec();
    menus.retain(|(_, groups)| {
        let mut commands = groups.iter().copied().flatten();
        commands.any(|&command| session.offers_command(command))
    });
    let buttons: Vec<Response> = menus
        .iter()
        .map(|(title, _)| ui.add(Button::quiet(title)))
        .collect();
    ui.spacing_mut().item_spacing.x = spacing;
    let is_open = |button: &Response| Popup::is_id_open(ui, Popup::default_response_id(button));
    let is_any_open = buttons.iter().any(is_open);
    for (button, (_, groups)) in buttons.iter().zip(menus) {
        if is_any_open
            && button.hovered()
            && !is_open(button)
            && !button.is_pointer_button_down_on()
            && !button.clicked()
        {
            Popup::open_id(ui, Popup::default_response_id(button));
        }
        Popup::menu(button).gap(4.0).show(boxed(|ui| {
            // In a low window the menu would otherwise cover its own bar, or lose its last items.
            let height = ui.content_rect().height() - 2.0 * BAR;
            ScrollArea::vertical()
                .max_height(height)
                .min_scrolled_height(height)
                .show(ui, |ui| command_items(ui, session, groups));
        }));
    }
}
