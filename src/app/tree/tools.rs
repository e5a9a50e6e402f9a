//! The strips above a tree: its tools, how runs are compared, and the way back out of a zoom.

use eframe::egui::Ui;

use crate::analysis::view::{FlatLevel, ViewKind};
use crate::app::command::Command;
use crate::app::frame::{command_button, measures};
use crate::app::session::Session;
use crate::app::widgets::{at_right, breadcrumbs, divider, segmented, tool_bar};
use crate::protocol::listing::Page;
use crate::view::{Action, Tab};

const LEVELS: [(FlatLevel, &str); 4] = [
    (FlatLevel::Module, "Modules"),
    (FlatLevel::File, "Files"),
    (FlatLevel::Function, "Functions"),
    (FlatLevel::Loop, "Loops"),
];

pub fn show(ui: &mut Ui, session: &Session, page: Option<&Page>) {
    let spacing = std::mem::replace(&mut ui.spacing_mut().item_spacing.y, 0.0);
    let needed = if session.tab() == Tab::Flat {
        1590.0
    } else {
        1260.0
    };
    let shares_strip = session.is_comparison() && ui.available_width() > needed;
    tool_bar(ui, |ui| {
        tools(ui, session);
        if shares_strip {
            divider(ui);
            measures::show(ui, session);
        }
        last_button(ui, session, Command::ExportTable);
    });
    if session.is_comparison() && !shares_strip {
        tool_bar(ui, |ui| measures::show(ui, session));
    }
    if let Some(page) = page.filter(|page| page.breadcrumbs.len() > 1) {
        tool_bar(ui, |ui| way_out(ui, session, page));
    }
    ui.spacing_mut().item_spacing.y = spacing;
}

fn tools(ui: &mut Ui, session: &Session) {
    let level = if let ViewKind::Flat(level) = session.view() {
        Some(level)
    } else {
        None
    };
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
            session.act(Command::FlattenTo(level));
        }
    }
}

/// At the right end, as far as there is room. The menus have it too.
fn last_button(ui: &mut Ui, session: &Session, command: Command) {
    if ui.available_width() > 28.0 {
        at_right(ui, |ui| {
            command_button(ui, session, command, ui.available_width() > 130.0)
        });
    }
}

fn way_out(ui: &mut Ui, session: &Session, page: &Page) {
    let path = page.breadcrumbs.iter().filter(|label| !label.key.is_root());
    if let Some(row) = breadcrumbs(
        ui,
        &path
            .map(|label| (label.key, &*label.short_name))
            .collect::<Vec<_>>(),
    ) {
        session.act(Action::Zoom(session.view(), row));
    }
}
