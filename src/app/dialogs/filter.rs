//! Hiding frames by a pattern.

use eframe::egui::{ScrollArea, Ui};

use crate::analysis::filter::{Filter, Hide};
use crate::app::frame::filter_chips;
use crate::app::session::Session;
use crate::app::theme::{GAP, Palette};
use crate::app::widgets::{
    Button, Icon, dialog, dialog_buttons, entered, fault, field, form_row, notice, section_title,
    segmented, subdued,
};
use crate::engine::jobs::Asked;
use crate::figure::number::Style::Typeset;
use crate::protocol::summary::SummaryOf;

const HIDES: [(Hide, &str); 3] = [
    (Hide::Row, "The frame"),
    (Hide::Callees, "Its callees"),
    (Hide::RowAndCallees, "Both"),
];

pub struct FilterDialog {
    filter: Filter,
    /// Enter was pressed, and the filter is added as soon as it is known to hide something.
    is_submitted: bool,
}

impl Default for FilterDialog {
    fn default() -> Self {
        Self {
            filter: Filter {
                pattern: String::new(),
                hide: Hide::Callees,
                literal: false,
            },
            is_submitted: false,
        }
    }
}

impl FilterDialog {
    pub fn show(&mut self, ui: &Ui, session: &Session) -> bool {
        dialog(ui, "Filter", 520.0, |ui| {
            self.form(ui);
            let filter = Filter {
                pattern: self.filter.pattern.trim().to_owned(),
                ..self.filter.clone()
            };
            let hides_rows = ui.allocate_ui([ui.available_width(), 0.0].into(), |ui| {
                ui.set_min_height(32.0);
                effect(ui, session, &filter)
            });
            in_force(ui, session);
            dialog_buttons(ui, |ui| {
                self.is_submitted |= ui
                    .add_enabled(hides_rows.inner, Button::primary("Add filter"))
                    .clicked();
            });
            if self.is_submitted && hides_rows.inner {
                session.change_study(|study| study.filters.push(filter));
                ui.close();
            }
        })
    }

    fn form(&mut self, ui: &mut Ui) {
        let edit = field(
            &mut self.filter.pattern,
            "A whole name, with * and ? as wildcards: MPI_*",
            f32::INFINITY,
        );
        let pattern = form_row(ui, "Name", |ui| ui.add(edit)).accessible_name("Pattern");
        self.is_submitted = self.is_submitted && !pattern.changed() || entered(&pattern);
        if ui.memory(|memory| memory.focused().is_none()) {
            pattern.request_focus();
        }
        self.is_submitted &= !form_row(ui, "Hide", |ui| {
            segmented(ui, &mut self.filter.hide, &HIDES)
        });
        let explanation = match self.filter.hide {
            Hide::Row => "Its own cost and its callees go to its caller.",
            Hide::Callees => "All cost below it becomes its own.",
            Hide::RowAndCallees => "All its cost becomes its caller's own.",
        };
        form_row(ui, "", |ui| {
            subdued(ui, &format!("{explanation} No total changes."))
        });
    }
}

/// Says what the filter would do. True if that is anything.
fn effect(ui: &mut Ui, session: &Session, filter: &Filter) -> bool {
    if filter.pattern.is_empty() {
        return false;
    }
    let mut study = session.study().clone();
    study.filters.push(filter.clone());
    let palette = Palette::of(ui);
    match session.jobs.ask("filter", SummaryOf(study)) {
        Asked::Pending { .. } => {}
        Asked::Failed(error) => fault(ui, &error.to_string()),
        Asked::Ready(after) => {
            let [before, after] = [session.summary(), &after]
                .map(|summary| summary.runs.iter().map(|run| run.contexts).sum::<usize>());
            if after < before {
                let text = format!(
                    "Hides {} of {}.",
                    Typeset.count(before - after),
                    Typeset.counted(before, "context")
                );
                notice(ui, Icon::CHECK, palette.accent, &text);
                return true;
            }
            let text = format!(
                "This hides nothing. To match part of a name, write *{}*",
                filter.pattern.trim_matches('*')
            );
            let is_open = filter.pattern.starts_with('*') && filter.pattern.ends_with('*');
            notice(
                ui,
                Icon::WARNING,
                palette.warning,
                if is_open {
                    "This hides nothing."
                } else {
                    &text
                },
            );
        }
    }
    false
}

fn in_force(ui: &mut Ui, session: &Session) {
    if session.study().filters.is_empty() {
        return;
    }
    ui.add_space(GAP / 2.0);
    section_title(ui, "In force");
    ScrollArea::vertical().max_height(140.0).show(ui, |ui| {
        ui.horizontal_wrapped(|ui| filter_chips(ui, session))
    });
}
