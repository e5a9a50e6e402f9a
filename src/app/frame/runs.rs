//! The open runs, each with a menu: which of a path's runs, the baseline, closing.

use eframe::egui::{Color32, ScrollArea, Ui};

use super::command_button;
use crate::app::command::Command;
use crate::app::session::Session;
use crate::app::theme::{self, Palette};
use crate::app::widgets::{Button, Icon, Item, badge, dropdown, group_title, note, rule};
use crate::figure::color;
use crate::query::Source;
use crate::query::export::table::run_letter;

/// With more runs than this, their buttons show only letters.
const MOST_NAMED: usize = 4;

/// `A`, `B`, …
pub fn letter(run: usize) -> String {
    run_letter(run).to_uppercase()
}

pub fn colour(run: usize) -> Color32 {
    theme::colour_of(color::run(run))
}

pub fn show(ui: &mut Ui, session: &Session, room: f32) {
    let runs = &session.summary().runs;
    for (position, run) in runs.iter().enumerate() {
        let label = match runs.len() {
            1 if run.origin.runs.len() > 1 => {
                format!("{} · {} of {}", run.label, run.origin.run + 1, run.origin.runs.len())
            }
            1 => run.label.clone(),
            2..=MOST_NAMED => format!("{}  {}", letter(position), run.label),
            _ => letter(position),
        };
        let button = Button::new(&label).caret().max_width((room / runs.len() as f32).clamp(76.0, 280.0));
        let button = ui.add(if runs.len() > 1 { button.dot(colour(position)) } else { button });
        dropdown(&button, 340.0, |ui| menu(ui, session, position));
        if position == 0 && runs.len() == 2 {
            command_button(ui, session, Command::SwapRuns, false);
        }
    }
    command_button(ui, session, Command::AddRun, runs.len() == 1 && room > 340.0);
    if session.study().runs.iter().any(|source| session.is_simulated(source)) && room > 300.0 {
        badge(ui, "simulated", Palette::of(ui).warning).on_hover_text("The demo's numbers come from a simulation");
    }
}

fn menu(ui: &mut Ui, session: &Session, position: usize) {
    let (source, origin) = (&session.study().runs[position], &session.summary().runs[position].origin);
    note(ui, &source.path.to_string_lossy());
    rule(ui);
    if origin.runs.len() > 1 {
        runs_in_path(ui, session, position);
        rule(ui);
    }
    let mut item = |label, icon, enabled| {
        let clicked = ui.add_enabled(enabled, Item::new(label).icon(Icon(icon))).clicked();
        if clicked {
            ui.close();
        }
        clicked
    };
    if session.is_comparison() && item("Use as the baseline", "anchor-simple", position > 0) {
        session.change_study(|study| study.runs[..=position].rotate_right(1));
    }
    if item("Read again", "arrow-clockwise", true) {
        session.change_study(|study| study.runs[position].generation += 1);
    }
    if item("Close this run", "x", true) {
        session.change_study(|study| drop(study.runs.remove(position)));
    }
}

fn runs_in_path(ui: &mut Ui, session: &Session, position: usize) {
    let (source, origin) = (&session.study().runs[position], &session.summary().runs[position].origin);
    group_title(ui, "Runs in this path");
    ScrollArea::vertical().max_height(12.0 * theme::CONTROL).show_rows(
        ui,
        theme::CONTROL,
        origin.runs.len(),
        |ui, range| {
            for index in range {
                let (label, other) = (&origin.runs[index], Source { run: Some(index), ..source.clone() });
                ui.horizontal(|ui| {
                    ui.spacing_mut().item_spacing.x = 0.0;
                    let item = Item::new(label).checked(index == origin.run);
                    if ui.add_sized([ui.available_width() - theme::CONTROL, theme::CONTROL], item).clicked() {
                        session.change_study(|study| study.runs[position] = other.clone());
                        ui.close();
                    }
                    let compare = format!("Compare with {label}");
                    if index != origin.run && ui.add(Button::icon_only(Command::AddRun.icon(), &compare)).clicked() {
                        session.change_study(|study| study.runs.push(other));
                        ui.close();
                    }
                });
            }
        },
    );
}
