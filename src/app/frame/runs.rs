//! The open runs, each with a menu: which of a path's runs, the baseline, closing.

use eframe::egui::{Color32, ScrollArea, Ui};

use super::command_button;
use crate::app::command::Command;
use crate::app::session::{Event, Session};
use crate::app::theme;
use crate::app::theme::Palette;
use crate::app::widgets::{Button, Icon, Item, badge, divider, dropdown, group_title, note, rule};
use crate::figure::color;
use crate::figure::font::Font;
use crate::figure::words::shared_beginning;
use crate::protocol::Source;
use crate::protocol::summary::TraceFacts;

pub use crate::protocol::compare::run_name as letter;

/// The room that a run's button needs to show its name, and to show its letter alone.
const NAMED: f32 = 96.0;
const LETTERED: f32 = 58.0;
const WIDEST: f32 = 280.0;
/// The dot, the caret and the padding.
const AROUND_NAME: f32 = 50.0;

/// In a comparison.
pub fn colour(run: usize) -> Color32 {
    theme::colour_of(color::run(run, 2))
}

/// `A  before`
pub fn title(session: &Session, run: usize) -> String {
    format!("{}  {}", letter(run), session.summary().runs[run].label)
}

/// Names that do not all fit lose the beginning that they share, and not the end that tells them apart.
fn fitting_title(session: &Session, run: usize, room: f32) -> String {
    let runs = &session.summary().runs;
    let font = Font::regular(theme::body().size);
    let fits = |run| font.width(&title(session, run)) <= room - AROUND_NAME;
    let shared = shared_beginning(runs.iter().map(|run| &*run.label));
    if shared == 0 || (0..runs.len()).all(fits) {
        return title(session, run);
    }
    format!("{}  …{}", letter(run), &runs[run].label[shared..])
}

pub fn show(ui: &mut Ui, session: &Session, room: f32) {
    let count = session.summary().runs.len();
    if count > 2 && room < count as f32 * LETTERED {
        dropdown(
            &ui.add(Button::new(&format!("{count} runs")).caret()),
            340.0,
            |ui| list(ui, session),
        );
    } else {
        (0..count).for_each(|position| button(ui, session, position, room / count as f32));
    }
    command_button(ui, session, Command::AddRun, count == 1 && room > 340.0);
    if session.shows_simulation() && room > 300.0 {
        badge(ui, "simulated", Palette::of(ui).warning)
            .on_hover_text("The demo’s numbers come from a simulation");
    }
}

fn button(ui: &mut Ui, session: &Session, position: usize, room: f32) {
    let runs = &session.summary().runs;
    let run = &runs[position];
    let is_named = runs.len() == 1 || room >= NAMED;
    let label = match runs.len() {
        1 if run.origin.runs.len() > 1 => {
            format!(
                "{} · {} of {}",
                run.label,
                run.origin.run + 1,
                run.origin.runs.len()
            )
        }
        1 => run.label.clone(),
        _ if is_named => fitting_title(session, position, room.min(WIDEST)),
        _ => letter(position),
    };
    let button = Button::new(&label)
        .caret()
        .max_width(room.clamp(NAMED, WIDEST));
    let button = ui.add(if runs.len() > 1 {
        button.dot(colour(position))
    } else {
        button
    });
    let button = if is_named {
        button
    } else {
        button.on_hover_text(&run.label)
    };
    dropdown(&button, 340.0, |ui| menu(ui, session, position));
    if position == 0 && runs.len() == 2 {
        command_button(ui, session, Command::SwapRuns, false);
    }
}

/// In place of more buttons than the bar has room for.
fn list(ui: &mut Ui, session: &Session) {
    group_title(ui, "Click a run to use it as the baseline");
    ScrollArea::vertical()
        .max_height(16.0 * theme::CONTROL)
        .show(ui, |ui| {
            for position in 0..session.summary().runs.len() {
                let label = title(session, position);
                match item_with_button(
                    ui,
                    Item::new(&label).checked(position == 0),
                    Icon::CLOSE,
                    &format!("Close {label}"),
                ) {
                    (true, _) => session.act(Command::UseAsBaseline(position)),
                    (_, true) => session.act(Command::CloseRun(position)),
                    _ => {}
                }
            }
        });
}

/// Whether the item was clicked, and whether the button was.
fn item_with_button(ui: &mut Ui, item: Item<'_>, icon: Icon, action: &str) -> (bool, bool) {
    let shown = ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        let item = ui.add_sized(
            [ui.available_width() - theme::CONTROL, theme::CONTROL],
            item,
        );
        (
            item.clicked(),
            !action.is_empty() && ui.add(Button::icon_only(icon, action)).clicked(),
        )
    });
    shown.inner
}

/// In a comparison, offers the runs whose traces suit a pane. The timeline, the waits and the messages all follow.
pub fn choose_traced(ui: &mut Ui, session: &Session, shown: usize, suits: fn(TraceFacts) -> bool) {
    if !session.is_comparison() {
        return;
    }
    let label = title(session, shown);
    let button = ui.add(
        Button::new(&label)
            .dot(colour(shown))
            .caret()
            .max_width(180.0),
    );
    dropdown(&button.accessible_name("Traced run"), 260.0, |ui| {
        for (position, run) in session.summary().runs.iter().enumerate() {
            let label = title(session, position);
            let item = ui.add_enabled(
                run.trace.is_some_and(suits),
                Item::new(&label).checked(position == shown),
            );
            if item
                .on_disabled_hover_text("This run has no such trace")
                .clicked()
            {
                session.act(Command::ShowRun(position));
                ui.close();
            }
        }
    });
    divider(ui);
}

fn menu(ui: &mut Ui, session: &Session, position: usize) {
    let source = &session.study().runs[position];
    let origin = &session.summary().runs[position].origin;
    note(ui, &session.address_of(&source.path).to_string_lossy());
    rule(ui);
    if origin.runs.len() > 1 {
        runs_in_path(ui, session, position);
        rule(ui);
    }
    let mut item = |label, icon, enabled| {
        let clicked = ui
            .add_enabled(enabled, Item::new(label).icon(Icon(icon)))
            .clicked();
        if clicked {
            ui.close();
        }
        clicked
    };
    if session.is_comparison() && item("Use as the baseline", "anchor-simple", position > 0) {
        session.act(Command::UseAsBaseline(position));
    }
    if item("Read again", "arrow-clockwise", true) {
        session.act(Event::ReadAgain(vec![source.id()]));
    }
    if item("Close this run", "x", true) {
        session.act(Command::CloseRun(position));
    }
}

fn runs_in_path(ui: &mut Ui, session: &Session, position: usize) {
    let source = &session.study().runs[position];
    let origin = &session.summary().runs[position].origin;
    group_title(ui, "Runs at this path");
    ScrollArea::vertical()
        .max_height(12.0 * theme::CONTROL)
        .show_rows(ui, theme::CONTROL, origin.runs.len(), |ui, range| {
            for index in range {
                let label = &origin.runs[index];
                let other = Source {
                    run: Some(index),
                    ..source.clone()
                };
                let is_shown = index == origin.run;
                let compare = if is_shown {
                    String::new()
                } else {
                    format!("Compare with {label}")
                };
                match item_with_button(
                    ui,
                    Item::new(label).checked(is_shown),
                    Command::AddRun.icon(),
                    &compare,
                ) {
                    (true, _) => session.change_study(|study| study.runs[position] = other),
                    (_, true) => session.change_study(|study| study.runs.push(other)),
                    _ => continue,
                }
                ui.close();
            }
        });
}
