//! The cards that a comparison leads with: the run time, the changes against their noise, and what else differs.

use eframe::egui::{Grid, Label, RichText, Ui, vec2};

use super::changes::headlines;
use super::line::{Line, STYLE};
use super::parts::{colour_of_change, footnote, go_to, titled};
use crate::analysis::compare::differences::Difference;
use crate::app::frame::run_letter;
use crate::app::session::Session;
use crate::app::theme::{GAP, Palette, TIGHT};
use crate::protocol::compare::{BY_FUNCTION, Changes};
use crate::protocol::contrast::RunTime;

const MOST_DIFFERENCES: usize = 12;
const MOST_FUNCTIONS: usize = 6;

pub fn run_time(ui: &mut Ui, session: &Session, time: RunTime, later: usize) {
    let subject = if time.noise.is_some() {
        "Mean of the repetitions"
    } else {
        ""
    };
    titled(ui, &time.title(session.study()), subject, |ui| {
        let colour = colour_of_change(ui, time.change.difference());
        headlines(ui, session, (time.change, time.noise), "s", colour, later);
    });
}

/// Left out without repetitions.
pub fn noise(ui: &mut Ui, session: &Session, changes: &Changes) {
    let Some(noise) = &changes.noise else {
        return;
    };
    titled(ui, "Change or noise", "With 95\u{2009}% intervals", |ui| {
        let listed = changes.functions.iter().zip(&noise.functions);
        for ((label, change), own) in listed.take(noise.distinct.max(MOST_FUNCTIONS)) {
            let is_distinct = own.is_some_and(|own| own.is_distinct);
            let mut aside = STYLE.interval(*own);
            let mut colour = colour_of_change(ui, session.worsening(change.difference()));
            if !is_distinct {
                aside += "  ·  not distinguishable";
                colour = Palette::of(ui).faint;
            }
            let line = Line {
                name: &label.short_name,
                aside: &aside,
                value: &STYLE.relative(*change),
                colour: Some(colour),
                ..Line::default()
            };
            if line.show(ui).on_hover_text(&label.full_name).clicked() {
                go_to(
                    session,
                    BY_FUNCTION,
                    label.key,
                    &changes.metric.name,
                    changes.scope,
                );
            }
        }
        footnote(ui, Some(noise.describe(STYLE)));
    });
}

pub fn differences(ui: &mut Ui, differences: &[Difference], later: usize) {
    if differences.is_empty() {
        return;
    }
    titled(ui, "What else differs", "", |ui| {
        let subdued = Palette::of(ui).subdued;
        let width = (ui.available_width() - 4.0 * GAP) / 3.0;
        let grid = Grid::new("differences")
            .spacing(vec2(2.0 * GAP, TIGHT))
            .min_row_height(0.0)
            .min_col_width(width)
            .max_col_width(width);
        grid.show(ui, |ui| {
            for heading in [String::new(), run_letter(0), run_letter(later)] {
                ui.label(RichText::new(heading).color(subdued));
            }
            ui.end_row();
            for difference in differences.iter().take(MOST_DIFFERENCES) {
                ui.add(Label::new(RichText::new(&difference.key).color(subdued)).truncate());
                for value in difference.brief_values() {
                    ui.add(Label::new(value).wrap());
                }
                ui.end_row();
            }
        });
        if differences.len() > MOST_DIFFERENCES {
            let more = differences.len() - MOST_DIFFERENCES;
            let note = format!("And {more} more, which “rankscope diff --format json” lists.");
            footnote(ui, Some(note));
        }
    });
}
