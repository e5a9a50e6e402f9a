//! The button and the list that choose the metric.

use eframe::egui::{Popup, ScrollArea, Ui};

use super::MetricList;
use crate::app::command::Command;
use crate::app::session::Session;
use crate::app::theme::{CONTROL, GAP, TIGHT};
use crate::app::widgets::{
    Button, Icon, Item, ListCursor, boxed, dropdown, group_title, note, rule, search_field,
};
use crate::engine::jobs::Asked;
use crate::figure::number::Style::Typeset;
use crate::model::unit;
use crate::protocol::summary::Totals;
use crate::view::Action;

#[derive(Default)]
pub struct MetricChooser {
    list: MetricList,
    cursor: ListCursor,
    was_open: bool,
    is_to_open: bool,
}

impl MetricChooser {
    pub fn open(&mut self) {
        self.is_to_open = true;
    }

    pub fn show(&mut self, ui: &mut Ui, session: &Session) {
        let title = session
            .shared_metric(session.metric())
            .map_or("No metric", |shared| {
                unit::split_suffix(shared.metric.title()).0
            });
        let button = ui
            .add(
                Button::new(title)
                    .icon(Command::ChooseMetric.icon())
                    .caret()
                    .max_width(190.0),
            )
            .accessible_name("Metric");
        if std::mem::take(&mut self.is_to_open) {
            Popup::open_id(ui, Popup::default_response_id(&button));
        }
        if dropdown(&button, 480.0, |ui| self.list(ui, session)).is_none() {
            self.list.typed.clear();
            self.was_open = false;
            button.on_hover_text("The metric that sorts the trees and that plots show");
        }
    }

    fn list(&mut self, ui: &mut Ui, session: &Session) {
        let metrics = &session.summary().metrics;
        let entries = self.list.entries(metrics);
        let totals = (!session.is_comparison())
            .then(|| session.jobs.ask("totals", Totals(session.study().clone())));
        let totals = totals.and_then(Asked::ready);
        let mut chosen = self.cursor.listen(ui, entries.len());
        if !std::mem::replace(&mut self.was_open, true) {
            self.cursor = ListCursor::at(
                entries
                    .iter()
                    .position(|entry| entry.shared.metric.name == session.metric())
                    .unwrap_or(0),
            );
        }
        let field = search_field(ui, &mut self.list.typed, "Search metrics", f32::INFINITY);
        field.request_focus();
        if field.changed() {
            self.cursor = ListCursor::at(0);
            ui.request_repaint();
        }
        ui.add_space(TIGHT);
        let height = (ui.content_rect().height() - 190.0).min(20.0 * CONTROL);
        ScrollArea::vertical()
            .max_height(height)
            .min_scrolled_height(height)
            .show(ui, |ui| {
                for (position, entry) in entries.iter().enumerate() {
                    entry
                        .heading
                        .into_iter()
                        .for_each(|heading| group_title(ui, heading));
                    let total = totals
                        .as_ref()
                        .and_then(|totals| *totals.get(entry.position)?);
                    let note = total.map_or_else(
                        || entry.note(),
                        |total| Typeset.quantity(total, &entry.shared.metric.unit),
                    );
                    let item = Item::new(entry.title())
                        .detail(&entry.shared.metric.description)
                        .note(&note)
                        .depth(entry.depth)
                        .checked(entry.shared.metric.name == session.metric());
                    let row = self
                        .cursor
                        .add(ui, position, item.dimmed(!entry.is_usable()));
                    if row.on_hover_ui(boxed(|ui| entry.describe(ui))).clicked() {
                        chosen = Some(position);
                    }
                }
                if entries.is_empty() {
                    note(ui, "No metric has these words in its name or description");
                }
            });
        if let Some(entry) = chosen
            .map(|position| &entries[position])
            .filter(|entry| entry.is_usable())
        {
            session.act(Action::Metric(entry.shared.metric.name.clone()));
            ui.close();
        }
        rule(ui);
        ui.horizontal(|ui| {
            if ui
                .add(Button::quiet("New formula…").icon(Icon("function")))
                .clicked()
            {
                session.act(Command::Formula);
                ui.close();
            }
            ui.add_space(GAP);
            self.list.offer_the_rest(ui, metrics);
        });
    }
}
