//! The strips above a tree: its tools, how runs are compared, and the way back out of a zoom.

use eframe::egui::Ui;

use crate::analysis::table::ScalingKind;
use crate::analysis::view::{FlatLevel, ViewKind};
use crate::app::command::Command;
use crate::app::frame::command_button;
use crate::app::session::{Action, Session, Tab};
use crate::app::theme::GAP;
use crate::app::widgets::{at_right, breadcrumbs, divider, segmented, tool_bar};
use crate::query::window::page::Page;

const LEVELS: [(FlatLevel, &str); 4] = [
    (FlatLevel::Module, "Modules"),
    (FlatLevel::File, "Files"),
    (FlatLevel::Function, "Functions"),
    (FlatLevel::Loop, "Loops"),
];

pub fn show(ui: &mut Ui, session: &Session, page: Option<&Page>) {
    let spacing = std::mem::replace(&mut ui.spacing_mut().item_spacing.y, 0.0);
    let needed = if session.tab() == Tab::Flat { 1590.0 } else { 1260.0 };
    let shares_strip = session.is_comparison() && ui.available_width() > needed;
    tool_bar(ui, |ui| {
        tools(ui, session);
        if shares_strip {
            divider(ui);
            comparison(ui, session);
        }
        last_button(ui, session, Command::ExportTable);
    });
    if session.is_comparison() && !shares_strip {
        tool_bar(ui, |ui| comparison(ui, session));
    }
    if let Some(page) = page.filter(|page| page.breadcrumbs.len() > 1) {
        tool_bar(ui, |ui| way_out(ui, session, page));
    }
    ui.spacing_mut().item_spacing.y = spacing;
}

fn tools(ui: &mut Ui, session: &Session) {
    let level = if let ViewKind::Flat(level) = session.view() { Some(level) } else { None };
    let spare = ui.available_width() - level.map_or(0.0, |_| 330.0);
    ui.spacing_mut().item_spacing.x = 2.0;
    command_button(ui, session, Command::HotPath, spare > 290.0);
    command_button(ui, session, Command::ZoomIn, spare > 560.0);
    command_button(ui, session, Command::ZoomOut, false);
    divider(ui);
    for command in [Command::Filter, Command::Formula, Command::Columns] {
        command_button(ui, session, command, spare > 480.0);
    }
    if let Some(mut level) = level {
        divider(ui);
        command_button(ui, session, Command::Unflatten, false);
        command_button(ui, session, Command::Flatten, false);
        if ui.available_width() > 250.0 && segmented(ui, &mut level, &LEVELS) {
            session.act(Action::Run(Command::FlattenTo(level)));
        }
    }
}

/// At the right end, as far as there is room. The menus have it too.
fn last_button(ui: &mut Ui, session: &Session, command: Command) {
    if ui.available_width() > 28.0 {
        at_right(ui, |ui| command_button(ui, session, command, ui.available_width() > 130.0));
    }
}

fn comparison(ui: &mut Ui, session: &Session) {
    let run = |command| session.act(Action::Run(command));
    ui.spacing_mut().item_spacing.x = GAP;
    ui.add_enabled_ui(session.allows(Command::SideBySide), |ui| {
        if segmented(ui, &mut session.is_side_by_side(), &[(false, "Merged"), (true, "Side by side")]) {
            run(Command::SideBySide);
        }
    });
    measures_of_comparison(ui, session);
}

/// Sums or means, change or loss, and the dialog that goes with them.
pub fn measures_of_comparison(ui: &mut Ui, session: &Session) {
    let run = |command| session.act(Action::Run(command));
    ui.add_enabled_ui(session.allows(Command::PerProcess), |ui| {
        let mut per_process = session.study().per_process;
        if segmented(ui, &mut per_process, &[(false, "Sums"), (true, "Per process")]) {
            run(Command::PerProcess);
        }
    });
    let before = session.study().scaling.as_ref().map(|scaling| scaling.kind);
    let kinds =
        [(None, "Change"), (Some(ScalingKind::Strong), "Strong scaling"), (Some(ScalingKind::Weak), "Weak scaling")];
    let mut kind = before;
    if segmented(ui, &mut kind, &kinds) {
        kind.or(before).into_iter().for_each(|kind| run(Command::Scaling(kind)));
    }
    if ui.available_width() > 28.0 {
        let command = if before.is_some() { Command::Workers } else { Command::PairMetrics };
        command_button(ui, session, command, ui.available_width() > 160.0);
    }
}

fn way_out(ui: &mut Ui, session: &Session, page: &Page) {
    let path = page.breadcrumbs.iter().filter(|label| !label.key.is_root());
    if let Some(row) = breadcrumbs(ui, &path.map(|label| (label.key, &*label.short_name)).collect::<Vec<_>>()) {
        session.act(Action::Zoom(session.view(), row));
    }
}
