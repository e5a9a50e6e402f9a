//! Choosing among few or very many metrics: their hierarchy, groups and descriptions, and a search.

use eframe::egui::{Label, Popup, ScrollArea, Ui};

use super::runs::letter;
use crate::analysis::metrics::{SharedMetric, SharedMetrics};
use crate::app::command::Command;
use crate::app::session::{Action, Session};
use crate::app::theme::{CONTROL, GAP, TIGHT};
use crate::app::widgets::{
    Button, Icon, Item, ListCursor, checkbox, contains_words, dropdown, group_title, note, rule, search_field,
    section_title, subdued,
};
use crate::figure::number::Style::Typeset;
use crate::model::{Content, unit};
use crate::query::jobs::Asked;
use crate::query::window::summary::Totals;

pub struct Entry<'a> {
    pub shared: &'a SharedMetric,
    /// In the shared list.
    pub position: usize,
    pub depth: usize,
    /// The title of the group that it is the first of.
    pub heading: Option<&'a str>,
}

impl Entry<'_> {
    pub fn title(&self) -> &str {
        unit::split_suffix(self.shared.metric.title()).0
    }

    pub fn is_usable(&self) -> bool {
        !matches!(self.shared.metric.content, Content::Unavailable(_))
    }

    /// Its unit, or what is special about it.
    pub fn note(&self) -> String {
        let Self { shared, .. } = self;
        let runs = (0..shared.runs.len()).filter(|&run| shared.runs[run].is_some());
        match &shared.metric.content {
            Content::Unavailable(_) => "unavailable".into(),
            Content::Empty => "empty".into(),
            _ if !shared.is_common() => format!("only in {}", runs.map(letter).collect::<Vec<_>>().join(", ")),
            _ => shared.metric.unit.clone(),
        }
    }

    pub fn describe(&self, ui: &mut Ui) {
        let metric = &self.shared.metric;
        section_title(ui, metric.title());
        if !metric.description.is_empty() {
            ui.add(Label::new(&metric.description).wrap());
        }
        if let Content::Unavailable(reason) = &metric.content {
            ui.add(Label::new(format!("Unavailable: {reason}")).wrap());
        }
        if metric.name != metric.title() {
            subdued(ui, &format!("In formulas and commands: {}", metric.name));
        }
    }
}

/// Which of the metrics a list shows.
#[derive(Default)]
pub struct MetricList {
    pub typed: String,
    shows_all: bool,
}

fn is_minor(shared: &SharedMetric) -> bool {
    shared.metric.hidden || matches!(shared.metric.content, Content::Empty)
}

impl MetricList {
    /// Group by group, each metric before those that it includes. A search also finds the empty ones.
    pub fn entries<'a>(&self, SharedMetrics(metrics): &'a SharedMetrics) -> Vec<Entry<'a>> {
        let is_listed = |shared: &SharedMetric| {
            let metric = &shared.metric;
            let words =
                || [&metric.name, metric.title(), metric.group.as_deref().unwrap_or(""), &metric.description].join(" ");
            if self.typed.trim().is_empty() {
                self.shows_all || !is_minor(shared)
            } else {
                contains_words(&words(), &self.typed)
            }
        };
        let mut children = vec![Vec::new(); metrics.len()];
        let mut roots = Vec::new();
        for (position, shared) in metrics.iter().enumerate() {
            shared.metric.parent.map_or(&mut roots, |parent| &mut children[parent.index()]).push(position);
        }
        let group = |position: usize| metrics[position].metric.group.as_deref();
        roots.sort_by_cached_key(|&root| {
            group(root).and_then(|own| (0..metrics.len()).position(|other| group(other) == Some(own)))
        });

        let (mut entries, mut current) = (Vec::new(), None);
        for root in roots {
            let mut pending = vec![(root, 0)];
            while let Some((position, depth)) = pending.pop() {
                let listed = is_listed(&metrics[position]);
                if listed {
                    let heading = group(root).filter(|&title| current.replace(title) != Some(title));
                    entries.push(Entry { shared: &metrics[position], position, depth, heading });
                }
                pending.extend(children[position].iter().rev().map(|&child| (child, depth + usize::from(listed))));
            }
        }
        entries
    }

    pub fn offer_the_rest(&mut self, ui: &mut Ui, metrics: &SharedMetrics) {
        let count = metrics.0.iter().filter(|shared| is_minor(shared)).count();
        if count > 0 {
            checkbox(ui, &mut self.shows_all, &format!("Show {count} empty or hidden"));
        }
    }
}

#[derive(Default)]
pub struct MetricChooser {
    list: MetricList,
    cursor: ListCursor,
    was_open: bool,
}

impl MetricChooser {
    pub fn show(&mut self, ui: &mut Ui, session: &Session) {
        let title = session
            .shared_metric(session.metric())
            .map_or("No metric", |shared| unit::split_suffix(shared.metric.title()).0);
        let button = ui
            .add(Button::new(title).icon(Command::ChooseMetric.icon()).caret().max_width(190.0))
            .accessible_name("Metric");
        if session.was_run(Command::ChooseMetric) {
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
        let totals = (!session.is_comparison()).then(|| session.jobs.ask("totals", Totals(session.study().clone())));
        let totals = totals.and_then(Asked::ready);
        let mut chosen = self.cursor.listen(ui, entries.len());
        if !std::mem::replace(&mut self.was_open, true) {
            self.cursor = ListCursor::at(
                entries.iter().position(|entry| entry.shared.metric.name == session.metric()).unwrap_or(0),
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
        ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
            for (position, entry) in entries.iter().enumerate() {
                entry.heading.into_iter().for_each(|heading| group_title(ui, heading));
                let total = totals.as_ref().and_then(|totals| *totals.get(entry.position)?);
                let note =
                    total.map_or_else(|| entry.note(), |total| Typeset.quantity(total, &entry.shared.metric.unit));
                let item = Item::new(entry.title())
                    .detail(&entry.shared.metric.description)
                    .note(&note)
                    .depth(entry.depth)
                    .checked(entry.shared.metric.name == session.metric());
                let row = self.cursor.add(ui, position, item.dimmed(!entry.is_usable()));
                if row.on_hover_ui(|ui| entry.describe(ui)).clicked() {
                    chosen = Some(position);
                }
            }
            if entries.is_empty() {
                note(ui, "No metric has these words in its name or description");
            }
        });
        if let Some(entry) = chosen.map(|position| &entries[position]).filter(|entry| entry.is_usable()) {
            session.act(Action::Metric(entry.shared.metric.name.clone()));
            ui.close();
        }
        rule(ui);
        ui.horizontal(|ui| {
            if ui.add(Button::quiet("New formula…").icon(Icon("function"))).clicked() {
                session.act(Action::Run(Command::Formula));
                ui.close();
            }
            ui.add_space(GAP);
            self.list.offer_the_rest(ui, metrics);
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Metric, MetricId};

    #[test]
    fn metrics_are_listed_by_group_and_below_their_parents_and_empty_ones_only_when_sought() {
        let metric = |name: &str, parent: Option<usize>, group: Option<&str>, content| SharedMetric {
            metric: Metric {
                name: name.into(),
                parent: parent.map(MetricId::new),
                group: group.map(Into::into),
                content,
                ..Metric::default()
            },
            runs: Vec::new(),
        };
        let metrics = SharedMetrics(vec![
            metric("time", None, None, Content::Stored),
            metric("kernel", None, Some("GPU"), Content::Stored),
            metric("visits", None, None, Content::Stored),
            metric("late sender", Some(4), None, Content::Stored),
            metric("mpi", Some(0), None, Content::Stored),
            metric("omp", Some(0), None, Content::Empty),
        ]);
        let listed = |typed: &str| -> Vec<_> {
            let entries = MetricList { typed: typed.into(), shows_all: false }.entries(&metrics);
            entries.iter().map(|entry| (entry.heading, entry.depth, &*entry.shared.metric.name)).collect()
        };
        let all = [
            (None, 0, "time"),
            (None, 1, "mpi"),
            (None, 2, "late sender"),
            (None, 0, "visits"),
            (Some("GPU"), 0, "kernel"),
        ];
        assert_eq!(listed(""), all);
        assert_eq!(listed("OMP"), [(None, 0, "omp")]);
    }
}
