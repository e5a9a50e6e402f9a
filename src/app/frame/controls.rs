//! Commands as buttons and as menu items.

use eframe::egui::{Response, Ui};

use super::what_if;
use crate::app::command::Command;
use crate::app::session::Session;
use crate::app::widgets::{Button, Icon, Item, rule};

pub fn command_button(
    ui: &mut Ui,
    session: &Session,
    command: Command,
    labelled: bool,
) -> Response {
    let label = command.label();
    let keys = command.keys(ui);
    let button = Button::quiet(&label)
        .icon(command.icon())
        .labelled(labelled)
        .keys(&keys);
    let response = ui.add_enabled(
        session.allows(command),
        button.selected(session.is_on(command) == Some(true)),
    );
    if response.clicked() {
        session.act(command);
    }
    response
}

/// Groups of items with hairlines between them, without those that the open runs cannot use.
pub fn command_items(ui: &mut Ui, session: &Session, groups: &[&[Command]]) {
    ui.set_width(248.0);
    ui.spacing_mut().item_spacing.y = 0.0;
    let offered = |group: &&[Command]| {
        let mut commands = group.to_vec();
        commands.retain(|&command| session.offers_command(command));
        commands
    };
    let groups = groups.iter().map(offered).filter(|group| !group.is_empty());
    for (position, group) in groups.enumerate() {
        if position > 0 {
            rule(ui);
        }
        for command in group {
            if command == Command::IfBalanced
                && let Some(run) = session.communicating_run()
            {
                what_if::prepare(session, run);
            }
            let label = command.label();
            let keys = command.keys(ui);
            let item = Item::new(&label).icon(command.icon()).note(&keys);
            let item = if let Some(is_on) = session.is_on(command) {
                item.checked(is_on)
            } else {
                item
            };
            if ui.add_enabled(session.allows(command), item).clicked() {
                session.act(command);
                ui.close();
            }
        }
    }
}

/// The cross of a pane that `toggle` opens and closes.
pub fn close_button(ui: &mut Ui, session: &Session, toggle: Command) {
    if ui
        .add(Button::icon_only(
            Icon::CLOSE,
            &format!("Close the {}", toggle.label().to_lowercase()),
        ))
        .clicked()
    {
        session.act(toggle);
    }
}
