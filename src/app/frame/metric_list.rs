//! Few or very many metrics as a list: their hierarchy, groups and descriptions, and a search.

use eframe::egui::{Label, Ui};
use rustc_hash::FxHashSet;

use super::run_letter;
use crate::analysis::metrics::{SharedMetric, SharedMetrics};
use crate::app::widgets::{checkbox, contains_words, section_title, subdued};
use crate::model::{Content, unit};
use crate::order::OrderBy;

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
            _ if !shared.is_common() => format!(
                "only in {}",
                runs.map(run_letter).collect::<Vec<_>>().join(", ")
            ),
            _ if unit::is_count(&shared.metric.unit) => "count".into(),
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

/// For each, whether it is empty or hidden. What another metric is read with counts as shown.
fn minor(metrics: &[SharedMetric]) -> Vec<bool> {
    let companions = metrics.iter().flat_map(|shared| &shared.metric.companions);
    let companions: FxHashSet<&str> = companions.map(|companion| &*companion.metric).collect();
    let is_minor = |SharedMetric { metric, .. }: &SharedMetric| {
        metric.hidden && !companions.contains(&*metric.name)
            || matches!(metric.content, Content::Empty)
    };
    metrics.iter().map(is_minor).collect()
}

impl MetricList {
    /// For each, whether it is listed. A search falls back on the empty and hidden ones.
    fn listed(&self, metrics: &[SharedMetric]) -> Vec<bool> {
        let matches = |SharedMetric { metric, .. }: &SharedMetric| {
            let words = [
                &metric.name,
                metric.title(),
                metric.group.as_deref().unwrap_or(""),
                &metric.description,
            ];
            contains_words(&words.join(" "), &self.typed)
        };
        let found: Vec<bool> = metrics.iter().map(matches).collect();
        let major: Vec<bool> = found
            .iter()
            .zip(minor(metrics))
            .map(|(&found, minor)| found && !minor)
            .collect();
        if self.shows_all || !major.contains(&true) {
            found
        } else {
            major
        }
    }

    /// Group by group, each metric before those that it includes.
    pub fn entries<'a>(&self, metrics: &'a SharedMetrics) -> Vec<Entry<'a>> {
        let metrics = &metrics.0;
        let is_listed = self.listed(metrics);
        let mut children = vec![Vec::new(); metrics.len()];
        let mut roots = Vec::new();
        for (position, shared) in metrics.iter().enumerate() {
            shared
                .metric
                .parent
                .map_or(&mut roots, |parent| &mut children[parent.index()])
                .push(position);
        }
        let group = |position: usize| metrics[position].metric.group.as_deref();
        roots.order_by_cached_key(|&root| {
            group(root)
                .and_then(|own| (0..metrics.len()).position(|other| group(other) == Some(own)))
        });

        let mut entries = Vec::new();
        let mut current = None;
        for root in roots {
            let mut pending = vec![(root, 0)];
            while let Some((position, depth)) = pending.pop() {
                let listed = is_listed[position];
                if listed {
                    let heading =
                        group(root).filter(|&title| current.replace(title) != Some(title));
                    entries.push(Entry {
                        shared: &metrics[position],
                        position,
                        depth,
                        heading,
                    });
                }
                pending.extend(
                    children[position]
                        .iter()
                        .rev()
                        .map(|&child| (child, depth + usize::from(listed))),
                );
            }
        }
        entries
    }

    pub fn offer_the_rest(&mut self, ui: &mut Ui, metrics: &SharedMetrics) {
        let count = minor(&metrics.0)
            .into_iter()
            .filter(|&is_minor| is_minor)
            .count();
        if count > 0 {
            checkbox(
                ui,
                &mut self.shows_all,
                &format!("Show {count} empty or hidden"),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Metric, MetricId};

    #[test]
    fn metrics_are_listed_by_group_and_below_their_parents_and_empty_ones_only_when_sought() {
        let metric =
            |name: &str, parent: Option<usize>, group: Option<&str>, content| SharedMetric {
                across_runs: None,
                metric: Metric {
                    name: name.into(),
                    parent: parent.map(MetricId::new),
                    group: group.map(Into::into),
                    content,
                    ..Metric::default()
                },
                runs: Vec::new(),
            };
        let metrics = SharedMetrics::from(vec![
            metric("time", None, None, Content::Stored),
            metric("kernel", None, Some("GPU"), Content::Stored),
            metric("visits", None, None, Content::Stored),
            metric("late sender", Some(4), None, Content::Stored),
            metric("mpi", Some(0), None, Content::Stored),
            metric("omp", Some(0), None, Content::Empty),
        ]);
        let listed = |typed: &str| -> Vec<_> {
            let entries = MetricList {
                typed: typed.into(),
                shows_all: false,
            }
            .entries(&metrics);
            entries
                .iter()
                .map(|entry| (entry.heading, entry.depth, &*entry.shared.metric.name))
                .collect()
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
