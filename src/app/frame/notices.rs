//! What stands above the panes until it is dismissed: errors, runs that changed on disk, and a saved view's note.

use eframe::egui::{Color32, Frame, Label, RichText, ScrollArea, Ui};

use crate::app::command::Command;
use crate::app::session::{Event, Notice, Session};
use crate::app::theme::{BAR, GAP, Palette};
use crate::app::widgets::{Button, ICON_SIZE, Icon, at_right, capitalised, explain, padded};

/// A long note scrolls, and leaves the panes their room.
const TALLEST_TEXT: f32 = 96.0;

pub fn show(ui: &mut Ui, session: &Session) {
    let palette = Palette::of(ui);
    if let Some(error) = &session.problem {
        banner(
            ui,
            session,
            Notice::Problem,
            Icon::ERROR,
            palette.error,
            |ui| explain(ui, error),
        );
    }
    if let Some(error) = &session.settings.problem {
        banner(
            ui,
            session,
            Notice::SettingsProblem,
            Icon::WARNING,
            palette.warning,
            |ui| explain(ui, error),
        );
    }
    lost_link(ui, session);
    changed_on_disk(ui, session);
    if !session.not_restored.is_empty() {
        banner(
            ui,
            session,
            Notice::NotRestored,
            Icon::WARNING,
            palette.warning,
            |ui| {
                ui.label(
                    RichText::new("Part of the view could not be restored").color(palette.emphasis),
                );
                text(ui, "not restored", &session.not_restored.join("\n"));
            },
        );
    }
    let note = session.state().note.trim();
    if session.shows_note && !note.is_empty() {
        banner(
            ui,
            session,
            Notice::Note,
            Icon("note"),
            palette.accent,
            |ui| text(ui, "note", note),
        );
    }
}

/// It cannot be dismissed, since nothing new can be shown until the link is back.
fn lost_link(ui: &mut Ui, session: &Session) {
    let (Some(error), Some(host)) = (session.lost_link(), &session.state().host) else {
        return;
    };
    let palette = Palette::of(ui);
    strip(ui, session, Icon("plugs"), palette.warning, |ui| {
        ui.horizontal(|ui| {
            at_right(ui, |ui| {
                if ui
                    .add_enabled(!session.is_opening(), Button::primary("Reconnect"))
                    .clicked()
                {
                    session.act(Event::Reconnect);
                }
                ui.vertical(|ui| {
                    let headline =
                        format!("{host} no longer answers. What you see is from before that.");
                    ui.add(Label::new(RichText::new(headline).color(palette.emphasis)).wrap());
                    let cause = RichText::new(capitalised(error.cause())).color(palette.subdued);
                    ui.add(Label::new(cause).truncate());
                });
            });
        });
    });
}

fn changed_on_disk(ui: &mut Ui, session: &Session) {
    let changed = session.changed_runs();
    let Some((_, file)) = changed.first() else {
        return;
    };
    let runs = &session.summary().runs;
    let labels: Vec<&str> = changed
        .iter()
        .map(|&(position, _)| &*runs[position].label)
        .collect();
    let palette = Palette::of(ui);
    banner(
        ui,
        session,
        Notice::ChangedOnDisk,
        Icon::WARNING,
        palette.warning,
        |ui| {
            ui.horizontal(|ui| {
                at_right(ui, |ui| {
                    ui.add_space(GAP);
                    if ui
                        .add(Button::primary("Read again").icon(Command::ReadAgain.icon()))
                        .clicked()
                    {
                        session.act(Event::ReadAgain(
                            changed
                                .iter()
                                .map(|&(position, _)| runs[position].id)
                                .collect(),
                        ));
                    }
                    ui.vertical(|ui| {
                        let headline = format!(
                            "{} changed on disk. What you see is from before that.",
                            labels.join(", ")
                        );
                        ui.add(Label::new(RichText::new(headline).color(palette.emphasis)).wrap());
                        ui.add(
                            Label::new(
                                RichText::new(file.to_string_lossy()).color(palette.subdued),
                            )
                            .truncate(),
                        );
                    });
                });
            });
        },
    );
}

fn text(ui: &mut Ui, id: &str, text: &str) {
    ScrollArea::vertical()
        .id_salt(id)
        .max_height(TALLEST_TEXT)
        .show(ui, |ui| {
            ui.add(Label::new(text).wrap().selectable(true));
        });
}

fn banner(
    ui: &mut Ui,
    session: &Session,
    notice: Notice,
    icon: Icon,
    colour: Color32,
    content: impl FnOnce(&mut Ui),
) {
    strip(ui, session, icon, colour, |ui| {
        ui.vertical(|ui| {
            ui.set_width(ui.available_width() - BAR);
            content(ui);
        });
        if ui.add(Button::icon_only(Icon::CLOSE, "Dismiss")).clicked() {
            session.act(Event::Dismiss(notice));
        }
    });
}

fn strip(
    ui: &mut Ui,
    session: &Session,
    icon: Icon,
    colour: Color32,
    content: impl FnOnce(&mut Ui),
) {
    let corner_radius = if session.is_empty() { 8 } else { 0 };
    let frame = Frame::new()
        .fill(colour.gamma_multiply(0.12))
        .corner_radius(corner_radius);
    frame.show(ui, |ui| {
        padded(ui, |ui| {
            ui.horizontal_top(|ui| {
                icon.show(ui, ICON_SIZE + 2.0, colour);
                content(ui);
            });
        });
    });
}
