//! The Overview: the shape of what is open, and a card per finding. Every finding leads to its row.

mod cards;
mod changes;
mod comparison;
mod contrast;
mod findings;
mod line;
mod one_run;
mod pairing;
mod parts;
mod questions;
mod scaling;

use crate::app::ranks::RankPane;
use eframe::egui::{ScrollArea, Ui, UiBuilder, vec2};

pub use line::Line;

use super::session::Session;
use super::widgets::padded;

use comparison::ComparisonOverview;

/// In a wider window the cards stand in the middle, or names would be far from their numbers.
const WIDEST: f32 = 1640.0;

#[derive(Default)]
pub struct OverviewPane {
    comparison: ComparisonOverview,
}

impl OverviewPane {
    /// Exports the chart of a comparison, or else the selected row's ranks.
    pub fn export(&self, session: &Session) {
        if session.is_comparison() {
            self.comparison.export(session)
        } else {
            RankPane::export(session)
        }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &Session) {
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            let margin = ((ui.available_width() - WIDEST) / 2.0).max(0.0).floor();
            let column = UiBuilder::new()
                .max_rect(ui.available_rect_before_wrap().shrink2(vec2(margin, 0.0)));
            ui.scope_builder(column, |ui| {
                padded(ui, |ui| match session.is_comparison() {
                    true => self.comparison.show(ui, session),
                    false => one_run::show(ui, session),
                });
            });
        });
    }
}
