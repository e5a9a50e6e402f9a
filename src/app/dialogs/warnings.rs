//! What is missing or damaged in the open runs.

use eframe::egui::{ScrollArea, Ui};

use crate::app::session::Session;
use crate::app::theme::Palette;
use crate::app::widgets::{Icon, capitalised, dialog, notice, section_title};

pub fn show(ui: &Ui, session: &Session) -> bool {
    dialog(ui, "Warnings", 600.0, |ui| {
        ScrollArea::vertical()
            .max_height(ui.content_rect().height() * 0.6)
            .show(ui, |ui| {
                for (position, run) in session.summary().runs.iter().enumerate() {
                    if session.warnings(position).is_empty() {
                        continue;
                    }
                    section_title(ui, &run.label);
                    for warning in session.warnings(position) {
                        notice(
                            ui,
                            Icon::WARNING,
                            Palette::of(ui).warning,
                            &capitalised(warning),
                        );
                    }
                }
            });
    })
}
