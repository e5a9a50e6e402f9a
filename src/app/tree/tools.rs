//! The strips above a tree: its tools, how runs are compared, and the way back out of a zoom.

use eframe::egui::Ui;

use crate::analysis::view::{FlatLevel, ViewKind};
use crate::app::command::Command;
use crate::app::frame::{command_button, measures};
use crate::app::session::Session;
use crate::app::widgets::{at_right, breadcrumbs, divider, segmented, tool_bar};
use crate::protocol::listing::Page;
use crate::view::Action;

const LEVELS: [(FlatLevel, &str); 4] = [
    (FlatLevel::Module, "Modules"),
    (FlatLevel::File, "Files"),
    (FlatLevel::Function, "Functions"),
    (FlatLevel::Loop, "Loops"),
];

/// The widths of the tools as icons, of the two buttons that flatten, and of the name of a level.
const BARE_TOOLS: f32 = 225.0;
const FLATTEN_BUTTONS: f32 = 66.0;
const LEVEL_WIDTH: f32 = 64.0;

pub fn show(ui: &mut Ui, session: &Session, page: Option<&Page>) {
    let spacing = std::mem::replace(&mut ui.spacing_mut().item_spacing.y, 0.0);
    let measures_width = room_for_measures(ui.available_width(), session);
    tool_bar(ui, |ui| {
        tools(ui, session, measures_width.unwrap_or(0.0));
        if measures_width.is_some() {
            divider(ui);
            measures::show(ui, session);
        }
        last_button(ui, session, Command::ExportTable);
    });
    if session.is_comparison() && measures_width.is_none() {
        tool_bar(ui, |ui| measures::show(ui, session));
    }
    if let Some(page) = page.filter(|page| page.breadcrumbs.len() > 1) {
        tool_bar(ui, |ui| way_out(ui, session, page));
    }
    ui.spacing_mut().item_spacing.y = spacing;
}

/// What the controls of a comparison get of the tools' strip. `None` where they need a strip of their own.
fn room_for_measures(width: f32, session: &Session) -> Option<f32> {
    if !session.is_comparison() {
        return None;
    }
    let spare = width - BARE_TOOLS - levels_width(session);
    let unfolded = measures::width(session);
    if spare >= unfolded {
        Some(unfolded)
    } else if width < unfolded && spare >= measures::FOLDED {
        Some(measures::FOLDED)
    } else {
        None
    }
}

/// Those that the runs record, in the flat view.
fn levels(session: &Session) -> Vec<(FlatLevel, &'static str)> {
    let ViewKind::Flat(current) = session.view() else {
        return Vec::new();
    };
    let mut levels = LEVELS.to_vec();
    levels.retain(|&(level, _)| level == current || session.has_level(level));
    levels
}

fn levels_width(session: &Session) -> f32 {
    match levels(session).len() {
        0 | 1 => 0.0,
        count => FLATTEN_BUTTONS + count as f32 * LEVEL_WIDTH,
    }
}

/// `reserved` is for what follows in the strip.
fn tools(ui: &mut Ui, session: &Session, reserved: f32) {
    let spare = ui.available_width() - reserved - levels_width(session);
    ui.spacing_mut().item_spacing.x = 2.0;
    command_button(ui, session, Command::HotPath, spare > 290.0);
    command_button(ui, session, Command::ZoomIn, spare > 560.0);
    command_button(ui, session, Command::ZoomOut, false);
    divider(ui);
    for command in [Command::Filter, Command::Formula, Command::Columns] {
        command_button(ui, session, command, spare > 480.0);
    }
    let levels = levels(session);
    if let ViewKind::Flat(mut level) = session.view()
        && levels.len() > 1
    {
        divider(ui);
        command_button(ui, session, Command::Unflatten, false);
        command_button(ui, session, Command::Flatten, false);
        let fits = ui.available_width() > levels.len() as f32 * LEVEL_WIDTH;
        if fits && segmented(ui, &mut level, &levels) {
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
